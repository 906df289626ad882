"""Arithmetic, and telling it from a subshell that merely begins with the same two parentheses."""

from __future__ import annotations

from guardsh.syntax.brackets import IN_ARITHMETIC, find_closer
from guardsh.syntax.operands import read_operand
from guardsh.syntax.scanner import Scanner
from guardsh.syntax.substitutions import read_deferred
from guardsh.syntax.tree import Arithmetic, Piece, Text, Word
from guardsh.syntax.words import make_word


def read_arithmetic_or_commands(scanner: Scanner, sign: str, opener: int) -> Piece:
    """`$[…]`, `$((…))`, or a substitution such as `$((a) | b)` or `<((a))`."""
    closer = find_closer(scanner, opener, IN_ARITHMETIC)
    if scanner.text[opener] == "[":
        return Arithmetic(_read_expression(scanner, opener + 1, closer))
    if sign == "$":
        scanner.pos = opener
        if (expression := read_double_parentheses(scanner)) is not None:
            return Arithmetic(expression)
        scanner.pos = closer + 1
    return read_deferred(scanner.part(opener + 1, closer), sign)


def read_double_parentheses(scanner: Scanner) -> Word | None:
    """The expression of the `((…))` that begins here. None, with nothing taken, if the two close apart."""
    start = scanner.pos
    if scanner.take("(("):
        opener = scanner.pos - 1
        closer = find_closer(scanner, opener, IN_ARITHMETIC)
        if scanner.take(")"):
            return _read_expression(scanner, opener + 1, closer)
    scanner.pos = start
    return None


def _read_expression(scanner: Scanner, start: int, end: int) -> Word:
    word = read_operand(scanner.part(start, end), quoted=True)
    pieces = [Text(piece.text, True) if isinstance(piece, Text) else piece for piece in word.pieces]
    return make_word(pieces, word.start, word.end)
