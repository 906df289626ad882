"""Words in which nothing expands. Most commands have no others, and need not load the rest of expansion."""

from __future__ import annotations

from guardsh.model.words import Word
from guardsh.reader.state.shell import ZSH
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree
from guardsh.system.hints import Sequence


def plain_words(walker: Walker, words: Sequence[tree.RawWord]) -> tuple[Word, ...] | None:
    """None unless all of them are plain."""
    plain = [Word((text,)) for word in words if (text := word.plain or _all_quoted(word)) is not None]
    if len(plain) < len(words) or walker.texts.holes or ZSH in walker.state.options:
        return None
    walker.budget.spend(3 * len(words))
    return tuple(plain)


def _all_quoted(word: tree.RawWord) -> str | None:
    """The text of a word that is one quoted stretch, in which nothing expands."""
    pieces = word.pieces
    if len(pieces) == 1 and type(pieces[0]) is tree.DoubleQuoted:
        pieces = pieces[0].pieces
    return pieces[0].text if len(pieces) == 1 and type(pieces[0]) is tree.Text and pieces[0].quoted else None
