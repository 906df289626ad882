"""The one reader of flags and operands, for every program and for the patterns of rules."""

from __future__ import annotations

from guardsh.model.arguments import (
    ATTACHED_VALUE,
    COMMAND_WORDS,
    NO_VALUE,
    TWO_VALUES,
    Arguments,
    Flag,
    FlagSpec,
    Program,
    may_be_flag,
)
from guardsh.model.words import PastBound, Word, any_words, joined
from guardsh.system.hints import Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    Route = list[tuple[int, Program]]  # each subcommand: its index among the words, and its entry

MAX_READINGS = 32

# For each value of `switch_values`, what turns a switch off.
_FALSE = {"attached": ("false", "False", "FALSE", "f", "F", "0"), "either": ("false",)}


def read_arguments(program: Program, words: Sequence[Word], *, literal: bool = False) -> list[Arguments]:
    """Every reading of the words, the literal one first.

    There are several only where a flag or a word that is not known may shift a subcommand or an operand whose place
    counts, or where a switch is taken back, which the program may not heed.
    """
    readings: list[Arguments] = []
    doubtful: list[Arguments] = []
    for route, at in _routes(program, words, literal) if program.subcommands else [([], None)]:
        choices: list[frozenset[int]] = [frozenset()]
        for valued in choices:
            reader = _Reader(program, words, valued)
            reading = reader.read(route, at)
            found = readings if reader.consistent else doubtful
            found.append(reading)
            if literal or not program.table or not reading.flags:
                break
            if _take_back(reading.flags):
                found.append(_Reader(program, words, valued).read(route, at))
            if reader.followers:
                choices += [choice for index in reader.shifting() if (choice := valued | {index}) not in choices]
            if len(choices) > MAX_READINGS:
                raise PastBound
    return readings or doubtful


def _take_back(flags: list[Flag]) -> bool:
    """Turns off each switch that a later `--no-name` or `--name=false` undoes, and says whether there was one."""
    if not [flag for flag in flags if flag.off or flag.spelling.startswith("--no-")]:
        return False
    undone: set[str] = set()
    whole = {"--" + flag.spelling[5:] for flag in flags if flag.spec and flag.spelling in flag.spec.names}
    found = False
    for flag in reversed(flags):
        if flag.spec and flag.off:
            undone.update(flag.spec.names)
        elif flag.spelling.startswith("--no-") and flag.value is None:
            undone.add("--" + (flag.spec.names[-1] if flag.spec else flag.spelling).removeprefix("--no-"))
        elif undone and flag.spec and flag.spec.takes in (NO_VALUE, ATTACHED_VALUE):
            # Only a start that is long enough to be one flag's counts as a shortened name.
            starts = (name[:end] for name in flag.spec.names for end in range(min(5, len(name)), len(name) + 1))
            flag.off = any(start in flag.spec.names or start not in whole for start in undone.intersection(starts))
            found |= flag.off
    return found


def _places_that_count(arguments: Arguments) -> list[Word]:
    """The operands that the table gives a meaning by their place."""
    entry, operands = arguments.program, arguments.operands
    if entry.wraps is not None:
        return operands[: entry.wraps.get("skip", 0) + 1]
    clauses = [one for above in entry.lineage for key in ("effects", "contacts") for one in above.table.get(key, ())]
    places = " ".join(one["to"] or "last" * (one["does"] != "unknown") for one in clauses).split()
    awaits_operation = len(arguments.path) < 2 and "operations" in entry.listed("roles")
    front = 2 if "second" in places else "first" in places or awaits_operation
    if "last" in places and len(operands) == 3:  # with one source less, the target need be no folder
        return operands
    return operands[:front] + operands[-1:] * ("last" in places)


def _routes(program: Program, words: Sequence[Word], literal: bool) -> list[tuple[Route, int | None]]:
    """The ways to pick subcommands out of the words, each with the index of an unknown word that ended it."""
    routes: list[tuple[Route, int | None]] = []
    pending: list[tuple[int, Program, Route]] = [(0, program, [])]
    seen: set[tuple[int, str]] = set()
    while pending:
        index, entry, route = pending.pop(0)
        stopped_at = None
        while entry.subcommands and index < len(words) and (index, entry.name) not in seen:
            seen.add((index, entry.name))
            word = words[index]
            forks: tuple[int, ...] = ()
            if word.text == "--":
                index += 1
            elif is_flag(word):
                scout = _Reader(entry, words)
                after = scout.flag_word(entry, index)
                if word.splits or words[after - 1].splits:
                    routes.append((route, after - 1))
                if scout.arguments.flags and scout.arguments.flags[-1].follower:
                    forks = (after + 1,)
                index = after
            elif word.text is None:
                forks = (index + 1, index + 2) if may_be_flag(word) else (index + 1,) if word.many else ()
                stopped_at = index
            else:
                forks = (index + 1,) if word.text.startswith("+") else ()  # cargo +nightly
            if not literal:
                pending += [(fork, entry, route) for fork in forks]
            if stopped_at is not None:
                break
            if word.text is not None and word.text != "--" and not is_flag(word):
                entry = entry.child(word.text)
                route = [*route, (index, entry)]
                index += 1
        if (route, stopped_at) not in routes:
            routes.append((route, stopped_at))
        if len(routes) > MAX_READINGS:
            raise PastBound
    return routes


def is_flag(word: Word) -> bool:
    return word.prefix[:1] == "-" and word.text != "-"


class _Reader:
    __slots__ = ("program", "words", "arguments", "consistent", "valued", "followers")

    def __init__(self, program: Program, words: Sequence[Word], valued: frozenset[int] = frozenset()) -> None:
        self.valued = valued  # the words that are taken for the value of a flag that no table has
        self.followers: list[int] = []  # those that might be, and are not
        self.program = program
        self.words = words
        self.arguments = Arguments(program)
        self.consistent = True  # False where the subcommand's own table contradicts how it was picked out

    def read(self, route: Route, open_subcommand: int | None) -> Arguments:
        arguments = self.arguments
        arguments.open_subcommand = open_subcommand
        last = arguments.program = route[-1][1] if route else self.program
        entry, index = self.program, 0
        for position, child in route:
            self._before_subcommand(last if entry.table.get("global_flags") else entry, index, position)
            arguments.path.append(self.words[position].shown())
            entry, index = child, position + 1
        if last.table.get("old_style") and index < len(self.words) and self.words[index].prefix[:1].isalpha():
            index = self._old_style(last, index)
        self._flags_and_operands(last, index)
        return arguments

    def shifting(self) -> list[int]:
        """The words which, as the value of the flag before them, would leave their place to another operand."""
        counting = _places_that_count(self.arguments)
        return [index for index in self.followers if any(self.words[index] is word for word in counting)]

    def _before_subcommand(self, entry: Program, index: int, end: int) -> None:
        flags = self.arguments.flags
        while index < end:
            word = self.words[index]
            if word.text != "--" and is_flag(word):
                index = self.flag_word(entry, index)
                continue
            if word.text is None:
                self.arguments.overflow.append(word)
            elif flags and flags[-1].spec and word.text != "--" and not self.arguments.overflow:
                self.consistent = False
            index += 1
        if index > end:
            self.consistent = False

    def _flags_and_operands(self, entry: Program, index: int) -> None:
        arguments, words, wraps = self.arguments, self.words, entry.wraps
        operands = arguments.operands
        last_free = -1  # how many operands may stand before flags end; -1 for any number
        if wraps is not None:
            skip = wraps.get("skip", 0)
            last_free = skip if wraps.get("flags_after_skip") else 0
            if wraps.get("after_dashes") and any(word.text == "--" for word in words[index:]):
                last_free = -1
            elif wraps.get("skip_first") and words[index:] and is_flag(words[index]):
                last_free = 0
        elif entry.table.get("options_first"):
            last_free = int(index < len(words) and entry.child(words[index].shown()).is_described)
        needed = wraps.get("only_with", "").split() if wraps else ()
        enders = entry.table.get("ends_flags")
        while index < len(words):
            word = words[index]
            if word.text == "-" and wraps is not None and entry.flag("-"):
                index = self._add(entry, "-", entry.flag("-"), None, index + 1)
            elif not is_flag(word):
                operands.append(word)
                index += 1
                if 0 <= last_free < len(operands) and (not needed or arguments.has(*needed)):
                    break
            elif word.text == "--":
                index += 1
                break
            else:
                index = self.flag_word(entry, index)
                if enders and arguments.flags[-1].spelling in enders.split():
                    break
        else:
            return
        arguments.flags_end = len(operands)
        operands += words[index:]

    def _old_style(self, entry: Program, index: int) -> int:
        letters = self.words[index]
        index = self._letters(entry, letters.prefix, index + 1)
        if letters.text is None:
            self._add_open(joined(("-", *letters.pieces[1:]), letters.many, letters.splits))
        return index

    def _letters(self, entry: Program, letters: str, index: int) -> int:
        for letter in letters:
            index = self._add(entry, "-" + letter, entry.flag("-" + letter), None, index)
        return index

    def flag_word(self, entry: Program, index: int) -> int:
        """Reads the flag or cluster at `index`, and gives the index after it and its values."""
        word = self.words[index]
        index += 1
        if word.splits:
            self.arguments.overflow.append(word)
        name, equals, _ = word.prefix.partition("=")
        whole = bool(equals) or word.text is not None
        attached = word.after(len(name) + 1) if equals else None
        long = name.startswith("--")
        if whole and (long or entry.single_dash or len(name) > 2):
            spec = entry.flag(name) or (entry.shortened_flag(name) if long else None)
            if spec:
                return self._add(entry, name, spec, attached, index)
        if not long and (not entry.single_dash or self._has_attached_value(entry, name)):
            return self._cluster(entry, word, index)
        if not whole:
            self._add_open(word)
            return index
        return self._add(entry, name, None, attached, index)

    @staticmethod
    def _has_attached_value(entry: Program, name: str) -> bool:
        spec = entry.flag(name[:2])
        return spec is not None and spec.takes != NO_VALUE

    def _cluster(self, entry: Program, word: Word, index: int) -> int:
        text = word.prefix
        if entry.table.get("values_follow") and word.text and text[1:].isalpha():
            return self._letters(entry, text[1:], index)
        for position in range(1, len(text)):
            spelling = "-" + text[position]
            spec = entry.flag(spelling)
            if spec is None:
                return self._unknown_letters(entry, joined(("-", *word.after(position).pieces)), index)
            rest = (
                word.after(position + 1) if spec.takes != NO_VALUE or text[position + 1 : position + 2] == "=" else None
            )
            if rest is not None:
                if rest.prefix.startswith("=") and (entry.table.get("global_flags") or spec.takes == NO_VALUE):
                    return self._add(entry, spelling, spec, rest.after(1), index)
                return self._add(entry, spelling, spec, rest if rest.pieces else None, index)
            if position > 64:
                self._add_open(joined(("-", *any_words(text[position:]).pieces)))
                return index
            if position == len(text) - 1 and word.text is not None:
                return self._add(entry, spelling, spec, None, index)
            self._add(entry, spelling, spec, None, len(self.words))
        if word.text is None:
            self._add_open(joined(("-", *word.pieces[1:])))
        return index

    def _unknown_letters(self, entry: Program, word: Word, index: int) -> int:
        name, equals, _ = word.prefix.partition("=")
        index = self._add(entry, name, None, word.after(len(name) + 1) if equals else None, index)
        flag = self.arguments.flags[-1]
        flag.clusters = True
        if word.text is None and not equals:
            flag.word = word
        return index

    def _add_open(self, word: Word) -> None:
        flag = Flag(word.prefix, None)
        flag.word = word
        self.arguments.flags.append(flag)

    def _add(self, entry: Program, spelling: str, spec: FlagSpec | None, value: Word | None, index: int) -> int:
        flag = Flag(spelling, spec, value)
        if "switch_values" in entry.table:
            index = self._set_switch(entry, flag, index)
        index = self._take_values(flag, index)
        self.arguments.flags += _with_implied(entry, flag) if "implies" in entry.keys and not flag.off else [flag]
        return index

    def _set_switch(self, entry: Program, flag: Flag, index: int) -> int:
        way, following = entry.table["switch_values"], self.words[index : index + 1]
        undone = entry.flag("--" + flag.spelling[5:]) if flag.spelling.startswith("--no-") else None
        spec = flag.spec or undone
        if spec is None or spec.takes not in (NO_VALUE, ATTACHED_VALUE):
            return index
        if way == "either" and flag.value is None and following and following[0].text in ("true", "false"):
            flag.value, index = following[0], index + 1
        if flag.value and flag.value.text in _FALSE[way]:
            flag.spec, flag.off = (undone, False) if undone else (spec, True)
        return index

    def _take_values(self, flag: Flag, index: int) -> int:
        spec, value, words = flag.spec, flag.value, self.words
        if index >= len(words):
            return index
        if spec is None:
            if value is None and not is_flag(words[index]):
                flag.follower = words[index]
                self.followers += [index] * (index not in self.valued)
            return index + (flag.follower is not None and index in self.valued)
        if spec.takes in (NO_VALUE, ATTACHED_VALUE) or (value is not None and spec.takes != TWO_VALUES):
            return index
        end = index + (2 if spec.takes == TWO_VALUES and value is None else 1)
        if spec.takes == COMMAND_WORDS:
            end = end_of_command(words, index) + 1
        taken = [*([value] if value else []), *words[index:end]]
        flag.value, flag.more = taken[0], taken[1:]
        self.arguments.overflow += [word for word in words[index:end] if word.many]
        return min(end, len(words))


def _with_implied(entry: Program, flag: Flag) -> list[Flag]:
    """The flag after those that it implies. One that stands for others by its value gives way to them."""
    for owner in entry.lineage if entry.table.get("global_flags") else [entry]:
        implies = owner.table.get("implies", {})
        for name in flag.spec.names if flag.spec and implies else ():
            if flag.value and (others := implies.get(f"{name}={flag.value.shown().lower()}")):
                return _flags_of(entry, others)
            if name in implies:
                return [*_flags_of(entry, implies[name]), flag]
    return [flag]


def _flags_of(entry: Program, text: str) -> list[Flag]:
    items = [item.partition("=") for item in text.lstrip("+").split()]
    return [Flag(name, entry.flag(name), joined((value,)) if equals else None) for name, equals, value in items]


def end_of_command(words: Sequence[Word], start: int) -> int:
    """The index of the `;` or `+` that ends the command of an `-exec`."""
    for index in range(start, len(words)):
        if words[index].text == ";" or (words[index].text == "+" and words[index - 1].text == "{}"):
            return index
    return len(words)
