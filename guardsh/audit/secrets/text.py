"""A text's commands, words and quotes. Unlike the parser it takes any text, since what is not bash is logged too."""

from __future__ import annotations

from guardsh.audit.clues import ALPHANUMERIC, NAME_CHARACTERS
from guardsh.model.words import Budget, PastBound

Span = tuple[int, int]
BLANKS = " \t"
_DEEPEST = 40


class Region:
    """A word, or with `quoted` the inside of quotes, a comment or the body of a here-document."""

    __slots__ = ("start", "end", "quoted")

    def __init__(self, start: int, end: int, quoted: bool) -> None:
        self.start, self.end, self.quoted = start, end, quoted


class RoughCommand:
    __slots__ = ("words", "inputs", "outputs", "feeder")

    def __init__(self, feeder: RoughCommand | None = None) -> None:
        self.words: list[Span] = []
        self.inputs: list[Span] = []  # its here-strings, and the lines of its here-documents
        self.outputs: list[Span] = []
        self.feeder = feeder


class RoughText:
    """`text[span]` is a piece of it. Raises PastBound where it is too tangled."""

    def __init__(self, text: str, budget: Budget) -> None:
        self.text, self.budget = text, budget
        self.commands: list[RoughCommand] = []
        self.regions: list[Region] = []
        self._syntax: dict[int, int] = {}  # where each quote mark and expansion starts, and ends
        self._scan_commands(0, len(text), "", 0)
        self._region_at = [Region(0, 0, False)] * (len(text) + 1)
        for region in sorted(self.regions, key=lambda region: (region.start, -region.end)):
            self._region_at[region.start : region.end] = [region] * (region.end - region.start)

    def __getitem__(self, span: Span) -> str:
        return self.text[max(span[0], 0) : span[1]]

    def past(self, at: int, characters: str) -> int:
        """The first offset from `at` on that has none of the characters."""
        start, text = at, self.text
        while at < len(text) and text[at] in characters:
            at += 1
        self.budget.spend(at - start)
        return at

    def find(self, piece: str, at: int, end: int) -> int:
        """The offset of `piece`, or else `end`."""
        found = self.text.find(piece, at, end)
        return end if found < 0 else found

    def lines(self, at: int, end: int) -> list[Span]:
        spans = []
        while at < end:
            spans.append((at, self.find("\n", at, end)))
            at = spans[-1][1] + 1
        return spans

    def region_at(self, at: int) -> Region:
        return self._region_at[min(at, len(self.text))]

    def line_end(self, at: int) -> int:
        """Within the quotes that `at` is in."""
        region = self.region_at(at)
        end = self.find("\n", at, region.end if region.quoted else len(self.text))
        self.budget.spend((end - at) // 50)
        return end

    def value_at(self, at: int) -> Span:
        """The value that begins at `at`: the rest of a word, or within quotes a value as data formats write it."""
        region, text = self.region_at(at), self.text
        if not region.quoted:
            return at, max(at, region.end)
        at += text[at : at + 1] in "bfruEN" and text.startswith(("'", '"'), at + 1)  # a kind of string
        limit, start = self.line_end(at), self.past(at, "\\") + 1 + 2 * text.startswith(('"""', "'''"), at)
        if text[start - 1 : start] in ("'", '"') and start <= limit:
            mark, end = text[at:start], start
            while end < limit and not text.startswith(mark, end):
                end += 1 + (text[end] == "\\")
        else:
            start = end = at
            while end < limit and not self._ends_bare_value(end):
                end = self._syntax.get(end, end + 1)
        self.budget.spend(end - at)
        return start, min(end, limit)

    def _ends_bare_value(self, at: int) -> bool:
        text = self.text
        if text[at] in "&;," and text.startswith("=", self.past(at + 1, NAME_CHARACTERS)):
            return True  # the next field of a query or a connection string
        if text[at] in ",;)}]":
            after = self.past(at, ",;)}]")
            return after >= self.region_at(at).end or text[after].isspace()
        return text[at].isspace() or text.startswith(("'", '"', "\\'", '\\"', "\\n", "</", "&&", "||"), at)

    def literal_pieces(self, span: Span) -> list[Span]:
        """`span` without its quote marks and without what the shell expands in it, which is code."""
        pieces = []
        start, end = span
        self.budget.spend(end - start)
        for at in range(start, end):
            if at >= start and at in self._syntax:
                pieces.append((start, at))
                start = self._syntax[at]
        return [(first, last) for first, last in (*pieces, (start, end)) if first < last]

    def _scan_commands(self, at: int, end: int, closer: str, depth: int) -> int:
        if depth > _DEEPEST:
            raise PastBound
        text, command, redirection, brackets = self.text, RoughCommand(), "", 0
        waiting: list[tuple[str, bool, RoughCommand]] = []
        self.commands.append(command)
        while at < end and (text[at] != closer or brackets):
            start, char = at, text[at]
            if char in BLANKS or text.startswith("\\\n", at):
                at += 1 + (char == "\\")
            elif char == "#":
                at = self.find("\n", at, end)
                self.regions.append(Region(start, at, True))
            elif char in "<>":
                at = self.past(at, "<>&") + text.startswith("<<-", at)
                redirection = text[start:at]
            elif char in ";&|()\n":
                at += 1 + text.startswith("||", at)
                brackets = max(0, brackets + (char == "(") - (char == ")"))
                while char == "\n" and waiting:
                    at = self._scan_body(at, end, *waiting.pop(0), depth)
                if command.words or command.inputs or text[start:at] == "|":
                    command, redirection = RoughCommand(command if text[start:at] == "|" else None), ""
                    self.commands.append(command)
            else:
                at = self._scan_word(at, end, closer, depth)
                if redirection in ("<<", "<<-"):
                    delimiter = text[start:at].strip("\\'\"")
                    waiting.append((delimiter, len(delimiter) == at - start, command))
                elif redirection in ("", "<<<", ">", ">>"):
                    {"": command.words, "<<<": command.inputs}.get(redirection, command.outputs).append((start, at))
                redirection = ""
        return min(at, end)

    def _scan_word(self, start: int, end: int, closer: str, depth: int) -> int:
        text, at = self.text, start
        while at < end and text[at] not in " \t\n;&|<>()" and text[at] != closer:
            mark = "$'" if text.startswith("$'", at) else text[at]
            if mark in ("'", '"', "$'"):
                inside = self._syntax[at] = at + len(mark)
                at = self.find(mark, inside, end) if mark == "'" else self._scan_quoted(inside, end, mark, depth)
                self.regions.append(Region(inside, at, True))
                self._syntax[at] = at + 1
                at += 1
            else:
                at = self._step(at, end, depth)
        self.regions.append(Region(start, min(at, end), False))
        return min(at, end)

    def _scan_quoted(self, at: int, end: int, mark: str, depth: int) -> int:
        text, closer = self.text, mark[-1:]
        while at < end and text[at] != closer:
            at = self._step(at, end, depth) if text[at] in ("\\" if mark == "$'" else "\\$`") else at + 1
        return min(at, end)

    def _scan_body(self, start: int, end: int, delimiter: str, expands: bool, command: RoughCommand, depth: int) -> int:
        at = start
        while at < end and self.text[at : (stop := self.find("\n", at, end))].lstrip("\t") != delimiter:
            command.inputs.append((at, stop))
            at = stop + 1
        at = min(at, end)
        self.regions.append(Region(start, at, True))
        if expands:
            self._scan_quoted(start, at, "", depth)
        return min(self.find("\n", at, end) + 1, end)

    def _step(self, at: int, end: int, depth: int) -> int:
        """Past one character, escape or expansion."""
        text = self.text
        if text[at] not in "$`":
            return at + 1 + (text[at] == "\\")
        if text.startswith(("$(", "`"), at):
            inside = at + 1 + (text[at] == "$")
            stop = self._scan_commands(inside, end, ")" if text[at] == "$" else "`", depth + 1) + 1
            self.regions.append(Region(inside, stop - 1, False))
        elif text.startswith("${", at):
            stop = self.find("}", at, end) + 1
        elif text.startswith(tuple("0123456789@*"), at + 1):
            stop = at + 2
        elif (stop := self.past(at + 1, ALPHANUMERIC + "_")) == at + 1:
            return stop
        self._syntax[at] = min(stop, end)
        return min(stop, end)
