"""Where something has several values, expansion goes through every outcome."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.words import Word
from guardsh.reader.expand.fields import BARE, as_glob, as_text
from guardsh.reader.state.shell import PLAIN_SH, UNSET, Value, merged_value, merged_word, unknown_value
from guardsh.reader.state.streams import Capture
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree
from guardsh.system.hints import Callable, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from guardsh.reader.expand.fields import Segment

    Result = TypeVar("Result")

MAX_OUTCOMES = 48
DEFAULT_IFS = " \t\n"

_NOT_IN_DASH = frozenset(("RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "BASHPID", "UID", "EUID", "LINENO", "SHLVL"))


class Expander:
    """The words of one command. Each substitution in them is read once, however many outcomes there are.

    The parts of expansion see this, and call back for the words within them. `Expansion` gives those two methods.
    """

    def __init__(self, walker: Walker, *, defers: bool = False, tests: bool = False) -> None:
        self.walker = walker
        self.tests = tests  # the words are those of a test
        self.feeders: list[Part] = []
        # Each `>(…)`, to be read once it is known what feeds it.
        self.readers: list[tuple[tree.Command, Capture]] | None = [] if defers else None
        # Of each substitution, with the variables that it was read with: an expansion before it may assign.
        self.results: dict[int, tuple[object, tuple[Word, ...]]] = {}
        self._picks: tuple[int, ...] = ()
        self._choices: list[int] = []
        self._chosen: dict[object, int] = {}
        self._merging = False

    def segments(self, word: tree.RawWord, mode: int = BARE, *, assignment: bool = False) -> list[Segment]:
        raise NotImplementedError

    def fields(self, word: tree.RawWord, *, element: bool = False) -> list[Word]:
        raise NotImplementedError

    def text(self, word: tree.RawWord, *, assignment: bool = False) -> Word:
        """The word as one text, neither split nor globbed."""
        return as_text(self.segments(word, assignment=assignment))

    def texts(self, word: tree.RawWord, *, assignment: bool = False) -> list[Word]:
        return self.outcomes(lambda: self.text(word, assignment=assignment))

    def globs(self, word: tree.RawWord) -> list[Word]:
        return self.outcomes(lambda: as_glob(self.segments(word)))

    def outcomes(self, compute: Callable[[], Result]) -> list[Result]:
        """Computes once for each way of choosing. Where there are too many, once, with the choices merged."""
        walker = self.walker
        start = walker.state
        results: list[Result] = []
        ends = []
        pending: list[tuple[int, ...]] = [()]
        while pending:
            self._picks, self._choices, self._chosen = pending.pop(), [], {}
            walker.state = start
            results.append(compute())
            ends.append(walker.state)
            taken = self._picks + (0,) * (len(self._choices) - len(self._picks))
            untried = sum(count - 1 for count in self._choices[len(self._picks) :])
            if len(results) + len(pending) + untried > MAX_OUTCOMES:
                walker.state, self._merging = start, True
                results, self._merging = [compute()], False
                ends.append(walker.state)
                break
            for index in range(len(self._picks), len(taken)):
                pending += [(*taken[:index], pick) for pick in range(self._choices[index] - 1, 0, -1)]
        walker.state = walker.join(*ends)
        return results if len(results) == 1 else list(dict.fromkeys(results))

    def choose(self, key: object, count: int) -> int | None:
        """Which of `count` values to take in this outcome, the same for the same key; None to merge them."""
        if count == 1:
            return 0
        if self._merging:
            return None
        if key not in self._chosen:
            index = len(self._choices)
            self._chosen[key] = self._picks[index] % count if index < len(self._picks) else 0
            self._choices.append(count)
        return self._chosen[key]

    def is_posix(self, *also: str) -> bool:
        """Whether this outcome is that of a shell without bash's additions, as `sh` may be."""
        return not self.walker.state.options.isdisjoint((PLAIN_SH, *also)) and bool(self.choose(PLAIN_SH, 2))

    def fresh_key(self) -> object:
        """A key for a choice that is tied to no other."""
        return ("choice", len(self._choices))

    def one_of(self, words: Sequence[Word], key: object, label: str) -> Word:
        pick = self.choose(key, len(words))
        return merged_word(label, words) if pick is None else words[pick]

    def separators(self) -> str | None:
        """The value of IFS, or None where it is not known."""
        if "IFS" not in self.walker.state.variables:
            return DEFAULT_IFS
        words = self.variable("IFS").words
        return words[0].text if words else DEFAULT_IFS

    def variable(self, name: str, hops: int = 0) -> Value:
        """The variable's value in this outcome, through name references."""
        if name in _NOT_IN_DASH and not self.walker.state.has(name) and self.is_posix():
            return UNSET
        values = self.walker.state.expanded(name)
        pick = 0 if len(values) == 1 else self.choose((name, values), len(values))
        value = merged_value(name, values) if pick is None else values[pick]
        if "n" not in value.attributes or not value.words:
            self.walker.found.variables.update((name, word) for word in value.words)
            return value
        from guardsh.reader.expand.variables import ALL_ELEMENTS, evaluate_subscript, split_subscript

        target, subscript = split_subscript(value.words[0])
        if target is None or subscript is not None or hops > 8:
            evaluate_subscript(self.walker, value.words[0])
            return unknown_value(name, ALL_ELEMENTS if subscript is None or subscript.text == "@" else "")
        return self.variable(target, hops + 1)
