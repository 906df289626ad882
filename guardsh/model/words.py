"""Words as values: known text, with gaps where a glob or something unknown stands."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Origin = Any  # a `Part`, which is itself made of words

# What a gap may hold.
ANY = "any"  # any text at all
NUMBER = "number"  # one or more digits
NAME = "name"  # text within one file name, picked by something else than a glob
BELOW = "below"  # any number of folders, none of them `..`
HERE = "here"  # the working directory of a call that does not name it
SPAN = "span"  # a rule's `*`, which spans folders
STAR = "*"  # a glob's `*`
ONE = "?"  # a glob's `?`, or with `characters` its `[…]`
GLOB_KINDS = (STAR, ONE)
NAME_KINDS = (*GLOB_KINDS, NAME, BELOW)  # what the names of files fill

# What unknown text is, where it is no code.
DATA = "data"  # a value that a program prints, such as a path or names of files
OVERRIDE = "override"  # the value in `${NAME:-default}` of a variable that only a start-up file could have set
LABEL = "label"  # a version, a date, a hash or a ref: it may be empty, but has no `..` and does not start at the root
FRESH = "fresh"  # the part of a name that `mktemp` makes up
SHELL_MARKS = frozenset(";&|`<>()'\"\\")


class Gap:
    """A stretch of a word whose text is not settled. `origins` are the parts whose output it is."""

    __slots__ = ("kind", "label", "unknown", "origins", "characters", "negated", "nature")

    def __init__(
        self,
        kind: str,
        label: str,
        origins: tuple[Origin, ...] = (),
        *,
        unknown: bool = False,
        characters: frozenset[str] | None = None,
        negated: bool = False,
        nature: str = "",
    ) -> None:
        self.kind = kind
        self.label = label
        self.unknown = unknown or kind == ANY  # False where the kind says all that there is to know
        self.origins = origins
        self.characters = characters
        self.negated = negated
        self.nature = nature

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Gap)
            and (self.kind, self.label, self.unknown) == (other.kind, other.label, other.unknown)
            and (self.characters, self.negated, self.origins) == (other.characters, other.negated, other.origins)
            and self.nature == other.nature
        )

    def __hash__(self) -> int:
        return hash(self.label)


class Word:
    """`text` is None unless all of the word is known. `prefix` is the known text at its start.

    `many`: it stands for any number of words of this shape, as a glob does.
    `splits`: it holds an unquoted unknown, so any words at all may follow the first.
    """

    __slots__ = ("pieces", "text", "prefix", "many", "splits")

    def __init__(self, pieces: tuple[str | Gap, ...], many: bool = False, splits: bool = False) -> None:
        self.pieces = pieces
        first = pieces[0] if pieces else ""
        self.prefix = first if isinstance(first, str) else ""
        self.text = self.prefix if self.prefix is first and len(pieces) < 2 else None
        self.many = many or splits
        self.splits = splits

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Word):
            return False
        if self.text is not None:
            return self.text == other.text and self.many == other.many
        return self.pieces == other.pieces and self.many == other.many and self.splits == other.splits

    def __hash__(self) -> int:
        return hash(self.pieces if self.text is None else self.text)

    def __repr__(self) -> str:
        return f"<Word {self.shown()!r}>"

    @property
    def suffix(self) -> str:
        return self.pieces[-1] if self.pieces and isinstance(self.pieces[-1], str) else ""

    @property
    def gaps(self) -> list[Gap]:
        return [] if self.text is not None else [piece for piece in self.pieces if isinstance(piece, Gap)]

    @property
    def unknown(self) -> bool:
        return self.text is None and any(gap.unknown for gap in self.gaps)

    @property
    def nature(self) -> str:
        """DATA if nothing in the word may be shell syntax or a command with arguments, and else ""."""
        for piece in self.pieces:
            if isinstance(piece, str):
                if not SHELL_MARKS.isdisjoint(piece) or (piece.strip() and piece.split() != [piece.rstrip("\n")]):
                    return ""
            elif piece.kind == ANY and not piece.nature:
                return ""
        return DATA

    def has(self, *kinds: str) -> bool:
        return self.text is None and any(gap.kind in kinds for gap in self.gaps)

    @property
    def origins(self) -> list[Origin]:
        return list(dict.fromkeys(part for gap in self.gaps for part in gap.origins))

    def after(self, length: int) -> Word:
        """The word without the first `length` characters of its prefix."""
        if not length:
            return self
        return joined((self.prefix[length:], *self.pieces[1:]), self.many, self.splits)

    def single(self) -> Word:
        """One of the words that this stands for."""
        if self.splits:
            return unknown(self.shown(), self.origins, self.nature)
        return Word(self.pieces) if self.many else self

    def shown(self) -> str:
        if self.text is not None:
            return self.text
        return "".join(piece if isinstance(piece, str) else piece.label for piece in self.pieces)


EMPTY = Word(())


def known(text: str) -> Word:
    return Word((text,))


def unknown(label: str, origins: Iterable[Origin] = (), nature: str = "") -> Word:
    return Word((Gap(ANY, label, tuple(dict.fromkeys(origins)) if origins else (), nature=nature),))


def any_words(label: str, origins: Iterable[Origin] = (), nature: str = "") -> Word:
    return Word(unknown(label, origins, nature).pieces, splits=True)


def number(label: str) -> Word:
    return Word((Gap(NUMBER, label),))


def joined(pieces: Iterable[str | Gap], many: bool = False, splits: bool = False) -> Word:
    """A word of these pieces, with neighbouring texts made one."""
    merged: list[str | Gap] = []
    texts: list[str] = []
    for piece in pieces:
        if not isinstance(piece, str):
            if texts:
                merged.append("".join(texts))
                texts = []
            merged.append(piece)
        elif piece:
            texts.append(piece)
    if texts:
        merged.append("".join(texts))
    return Word(tuple(merged), many, splits)


def origins_of(words: Iterable[Word]) -> list[Origin]:
    return [origin for word in words for origin in word.origins]


def join_words(words: Iterable[Word], separator: str) -> Word:
    pieces: list[str | Gap] = []
    for word in words:
        pieces += (separator, *word.pieces)
    return joined(pieces[1:])


def split_word(word: Word, separator: str) -> list[Word]:
    """The word cut at each `separator` in its known text."""
    groups: list[list[str | Gap]] = [[]]
    for piece in word.pieces:
        if isinstance(piece, str):
            first, *others = piece.split(separator)
            groups[-1].append(first)
            groups += ([other] for other in others)
        else:
            groups[-1].append(piece)
    return [joined(group) for group in groups]


class PastBound(Exception):
    """The work on one command has passed its bound."""


class Budget:
    """Work counted in steps, never in time, so that load changes no verdict. A step is about a microsecond."""

    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise PastBound
