"""Splitting at IFS, and reading what is left unquoted as a glob."""

from __future__ import annotations

from guardsh.model.words import ANY, GLOB_KINDS, ONE, Budget, Gap, Word, joined
from guardsh.reader.expand.fields import EXPANDED, QUOTED, is_glob
from guardsh.reader.state.shell import OTHER_SHELL, ZSH, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.expand.fields import Segment
    from guardsh.reader.expand.wildcards import Run

_WHITE = " \t\n"


def split_fields(segments: list[Segment], separators: str | None, state: State, budget: Budget) -> list[Word]:
    """`separators` is IFS, or None where that is not known."""
    fields = _Fields(separators, state, budget)
    for content, mode in segments:
        if content is None and mode == EXPANDED and separators and separators[0] not in _WHITE:
            fields.add_text(separators[0], mode)  # so that an empty element stays a field
        elif content is None:
            fields.end()
        elif isinstance(content, str):
            fields.add_text(content, mode)
        else:
            fields.add_value(content, mode, alone=len(segments) == 1)
    fields.end()
    return fields.done


class _Fields:
    def __init__(self, separators: str | None, state: State, budget: Budget) -> None:
        self.separators = separators
        self.state = state
        self.budget = budget
        self.done: list[Word] = []
        self.runs: list[Run] = []
        self.many = self.splits = False
        self.listed: Word | None = None  # a glob's names from a list, of which only the first and last join other text
        self.after_blank = False  # the last field ended at white space, which a separator after it joins

    def add_value(self, value: Word, mode: int, alone: bool) -> None:
        # A glob that matched nothing is still one, and without quotes is expanded again.
        self.many |= value.many or (mode == EXPANDED and value.has(*GLOB_KINDS))
        self.listed = value if is_glob(value) else self.listed
        self.splits |= value.splits or (value.many and mode == EXPANDED and not alone and bool(self.runs))
        splits_anywhere = self.separators is None or self.separators.strip(_WHITE + ":,")
        for piece in value.pieces or ("",):
            if isinstance(piece, str):
                self.add_text(piece, mode)
            elif mode == EXPANDED and (piece.kind == ANY or splits_anywhere or self._splits_as_written(piece)):
                self._add_loose(Gap(ANY, piece.label, piece.origins, nature=piece.nature))
            else:
                self.runs.append((piece, False))

    def _splits_as_written(self, gap: Gap) -> bool:
        """A glob that matched nothing has kept its text."""
        return gap.kind == ONE and any(separator in gap.label for separator in self.separators or "")

    def _add_loose(self, gap: Gap) -> None:
        self.runs.append((gap, False))
        self.splits = True

    def add_text(self, text: str, mode: int) -> None:
        self.budget.spend(1 + len(text) // 256)
        if mode == QUOTED:
            self.runs.append((text, False))
        elif not text:
            return
        elif mode == EXPANDED and self.separators is None:
            self._add_loose(Gap(ANY, text))
        elif mode == EXPANDED and self.separators and any(separator in text for separator in self.separators):
            self._split(text, self.separators)
        else:
            self.runs.append((text, True))

    def _split(self, text: str, separators: str) -> None:
        self.budget.spend(len(text) // 4)
        start = 0
        for index, character in enumerate(text):
            if character in separators:
                if index > start:
                    self.runs.append((text[start:index], True))
                start = index + 1
                blank = character in _WHITE
                if not (blank or self.runs or self.after_blank):
                    self.runs.append(("", False))
                self.after_blank = blank and (self.after_blank or bool(self.runs))
                self.end()
        if start < len(text):
            self.runs.append((text[start:], True))

    def end(self) -> None:
        runs = self.runs
        if not runs:
            return
        self.budget.spend(4)
        whole = joined([piece for piece, _ in runs])
        self.splits |= self.listed is not None and self.listed.pieces != whole.pieces
        word = Word(whole.pieces, self.many, self.splits)
        globs = any(mark in piece for piece, active in runs if active and isinstance(piece, str) for mark in "*?[(")
        # In zsh and csh, `-f` means something else.
        if globs and ("noglob" not in self.state.sure_options or not self.state.options.isdisjoint((ZSH, OTHER_SHELL))):
            from guardsh.reader.expand.wildcards import read_wildcards

            self.budget.spend(len(word.shown()) // 2)
            glob = read_wildcards(runs, paths=True)
            if glob.pieces != word.pieces:
                word = Word(glob.pieces, True, self.splits)
        self.done.append(word)
        self.runs, self.many, self.splits, self.listed = [], False, False, None
