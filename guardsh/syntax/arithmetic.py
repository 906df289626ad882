"""Arithmetic, and telling it from a subshell that merely begins with the same two parentheses."""

from __future__ import annotations

from guardsh.syntax.brackets import IN_ARITHMETIC, find_closer
from guardsh.syntax.operands import read_operand
from guardsh.syntax.scanner import Scanner, stop_table
from guardsh.syntax.tree import Arithmetic, Piece, RawWord, Text, Unparsed
from guardsh.syntax.words import make_word
from guardsh.system.hints import Callable

_BALANCE_STOPS = stop_table("()'\"\\")


def read_arithmetic_or_commands(
    scanner: Scanner, sign: str, opener: int, read_deferred: Callable[[Scanner, str], Piece]
) -> Piece:
    """`$[…]`, `$((…))`, or a substitution such as `$((a) | b)` or `<((a))`."""
    closer = find_closer(scanner, opener, IN_ARITHMETIC)
    if scanner.text[opener] == "[":
        return Arithmetic(_read_expression(scanner, opener + 1, closer), in_brackets=True)
    scanner.pos = opener
    expression = read_double_parentheses(scanner) if sign == "$" else None
    scanner.pos = closer + 1
    inner = scanner.part(opener + 1, closer)
    if expression is None:
        return read_deferred(inner, sign)
    if _may_look_unbalanced(inner):
        return Unparsed("bash may run this arithmetic as commands", [read_deferred(inner, sign)])
    return Arithmetic(expression)


def _may_look_unbalanced(scanner: Scanner) -> bool:
    """Bash checks `$((…))` again when it expands it, and then counts the parentheses in nested commands too."""
    text, stops = scanner.text, scanner.mask(_BALANCE_STOPS)
    if "`" not in text and "$" not in text:
        return False
    if "esac" in text:  # by then its patterns have lost any opening parenthesis
        return True
    depth = 0
    pos = stops.find(1, text.index("(") + 1)
    while depth >= 0 and pos >= 0:
        scanner.spend()
        char = text[pos]
        depth += (char == "(") - (char == ")")
        if char in "'\"":
            pos = max(pos, text.find(char, pos + 1))
        pos = stops.find(1, pos + 1 + (char == "\\"))
    return depth >= 0 or pos >= 0


def read_double_parentheses(scanner: Scanner) -> RawWord | None:
    """The expression of the `((…))` that begins here. None, with nothing taken, if the two close apart."""
    start = scanner.pos
    if scanner.take("(("):
        opener = scanner.pos - 1
        closer = find_closer(scanner, opener, IN_ARITHMETIC)
        if scanner.take(")"):
            return _read_expression(scanner, opener + 1, closer)
    scanner.pos = start
    return None


def read_arithmetic_command(scanner: Scanner) -> RawWord | None:
    """As `read_double_parentheses`, at the start of a command."""
    expression = read_double_parentheses(scanner)
    if expression is None:
        # Bash puts the text back to read it as subshells, and then runs a here-document's lines as commands.
        start = scanner.pos
        closer = find_closer(scanner, scanner.past_joins(start + 1), IN_ARITHMETIC)
        scanner.pos = start
        newline = scanner.text.rfind("\n", start, closer)
        if newline >= 0 and (scanner.here_documents or "<<" in scanner.text[start:newline].replace("<<<", "")):
            raise scanner.error("a here-document inside (( needs a space between those parentheses")
    return expression


def _read_expression(scanner: Scanner, start: int, end: int) -> RawWord:
    word = read_operand(scanner.part(start, end), quoted=True)
    pieces = [Text(piece.text, True) if isinstance(piece, Text) else piece for piece in word.pieces]
    return make_word(pieces, word.start, word.end)
