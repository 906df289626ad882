"""Secrets that are known by where a program takes them: a flag, an operand, its stdin, or a file named for them."""

from __future__ import annotations

from guardsh.audit import signs
from guardsh.audit.clues import NAME_CHARACTERS, SURE, looks_random, name_grade, runs, uses_of
from guardsh.audit.secrets.text import RoughCommand, RoughText, Span
from guardsh.system.hints import Iterator

_MOST_NESTED = 3
_AROUND_A_WORD = "\\'\"[],"  # also as a list in another language has it
_PRINTERS = ("echo", "printf", "yes")
_DIVIDERS = {":": ":%,", "=": "=", "/": "/", ">": ">"}


def find(text: RoughText, depth: int = 0) -> Iterator[Span]:
    for command in text.commands:
        words = [text[word].strip(_AROUND_A_WORD) for word in command.words]
        for index, word in enumerate(words):
            name = word.rpartition("/")[2]
            if name in signs.USES and not (index and words[index - 1].endswith("name")):
                yield from _in_uses(text, command, name, index + 1, words)
        files = [text[file] for file in command.outputs] + words[1:] * any(word in signs.KEEPERS for word in words[:2])
        files += words[words.index("-v") + 1 :][:1] if "printf" in words[:2] and "-v" in words else []
        if any(map(_is_for_a_secret, files)):
            given = [span for span in _printed(text, command) if text[span].strip("'\"") not in files]
            yield from (span for span in given if not set(text[span].rstrip("=")) & set(" ="))
    for region in text.regions if depth < _MOST_NESTED else ():  # a command for another shell
        inside = text[region.start, region.end] if region.quoted else ""
        if " " in inside and not signs.USES.keys().isdisjoint(runs(inside, NAME_CHARACTERS)):
            inner = RoughText(inside, text.budget)
            for start, end in find(inner, depth + 1):
                start += len(inner[start, end]) - len(inner[start, end].lstrip(_AROUND_A_WORD))
                value = inner[start, end].partition("\n")[0].rstrip(_AROUND_A_WORD)
                yield region.start + start, region.start + start + len(value)


def _in_uses(text: RoughText, command: RoughCommand, name: str, first: int, words: list[str]) -> Iterator[Span]:
    for following, places in uses_of(name):
        text.budget.spend(10 * len(words))
        at = first
        for wanted in following:
            found = (index for index in range(at, len(words)) if _is(words[index], wanted))
            at = next(found, len(words)) + 1
        for place in places if at <= len(words) else ():
            for span in _at_place(text, command, place.rstrip(":=>/?"), at, words):
                divider = next((_DIVIDERS[mark] for mark in place if mark in _DIVIDERS), "")
                value = _second_half(text, span, divider) if divider else span
                if value and ("?" not in place or looks_random(text[value])):
                    yield value


def _is(word: str, wanted: str) -> bool:
    in_cluster = len(wanted) == 2 and wanted[0] == word[:1] == "-" and word[1:].isalpha() and wanted[1] in word
    return word == wanted or in_cluster


def _at_place(text: RoughText, command: RoughCommand, place: str, first: int, words: list[str]) -> list[Span]:
    if place == "<":
        return command.inputs + [span for feeder in _feeders(text, command) for span in _printed(text, feeder)]
    pairs = list(zip(words[first:], command.words[first:], strict=True))
    if place[0] != "-":
        operands = [span for word, span in pairs if not word.startswith("-")]
        return operands if place == "*" else operands[-1:] if place == "$" else operands[int(place) - 1 : int(place)]
    flag, values = place.rstrip("+"), []
    for index, (word, (start, end)) in enumerate(pairs):
        if word == flag or (len(word) < 7 and _is(word, flag) and word[-1] == flag[1] and word[1] != flag[1]):
            values += [span for value, span in pairs[index + 1 : index + 2] if place == flag and value[:1] != "-"]
        elif word.startswith(flag + "=" * (len(flag) > 2)):
            values.append((text.find(flag, start, end) + len(flag) + word.startswith(flag + "="), end))
    return values[:1] if flag == "-p" else values  # a later -p is that of the command which this one runs


def _second_half(text: RoughText, span: Span, dividers: str) -> Span | None:
    start, end = span
    at = min(text.find(divider, start, end) for divider in dividers)
    if at == end or text.text.startswith("://", at):
        return None
    if dividers == "/" and "@" in text[at, end]:  # USER/PASSWORD@HOST
        end = text.text.rfind("@", at, end)
    return (at + 1, end) if text[at + 1, end].strip("'\"") else (start, at)  # alone, the name is an API key


def _feeders(text: RoughText, command: RoughCommand) -> list[RoughCommand]:
    """The command before the pipe, or those of the group that ends there."""
    if not command.feeder or [text[word] for word in command.feeder.words] not in ([], ["}"]):
        return [command.feeder] if command.feeder else []
    text.budget.spend(len(text.commands))
    end = command.words[0][0]
    start = max(text.text.rfind(opener, 0, end) for opener in ("(", "{ ", "{\n"))
    return [one for one in text.commands if one.words and start <= one.words[0][0] < end]


def _printed(text: RoughText, command: RoughCommand) -> list[Span]:
    """The text that it passes on, where the command line shows it."""
    at = next((at for at, word in enumerate(command.words[:2]) if text[word].rpartition("/")[2] in _PRINTERS), None)
    if at is None:
        feeder = command.feeder
        return command.inputs + (_printed(text, feeder) if feeder and not feeder.feeder else [])
    words = command.words[at + 1 :]
    return [word for word in words if text[word].replace("%s", "").replace("\\n", "").strip("'\":")]


def _is_for_a_secret(path: str) -> bool:
    name = path.strip("'\"").rpartition("/")[2].lstrip(".").removesuffix(".txt")
    return "." not in name and name_grade(name) == SURE
