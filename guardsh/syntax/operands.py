"""What stands inside `${…}`, arithmetic, a subscript or a pattern group, read as bash does when it expands it.

The scanners here hold just that text. A fault in it is no syntax error to bash, so it becomes `Unparsed`.
"""

from __future__ import annotations

from guardsh.syntax.brackets import IN_PATTERN, find_closer
from guardsh.syntax.errors import ParseError
from guardsh.syntax.scanner import END, JOIN, Scanner, stop_table
from guardsh.syntax.tree import DollarQuoted, Piece, RawWord, Text, Unparsed
from guardsh.syntax.words import make_word, read_dollar, read_double_quoted, read_unquoted_piece, unparsed

_STOPS = stop_table("\\'\"`$<>/:" + END)


def read_operand(scanner: Scanner, quoted: bool, until: str = END, decodes_first: bool = False) -> RawWord:
    """All up to the character `until`, or the end.

    Where `quoted`, single quotes hide no expansion. There and where `decodes_first`, nor does `$'…'`.
    """
    text, stops, start = scanner.text, scanner.mask(_STOPS), scanner.pos
    pieces: list[Piece] = []
    try:
        while True:
            scanner.spend()
            pos = stops.find(1, scanner.pos)
            if pos > scanner.pos:
                pieces.append(Text(text[scanner.pos : pos], False))
                scanner.pos = pos
            char = text[pos]
            if char in (END, until):
                break
            if (quoted or decodes_first) and scanner.take("$'"):
                pieces.append(_read_decoded(scanner, pos))
            elif quoted and char in '\\"`$':
                _read_quoted_piece(scanner, pieces)
            elif not quoted and (char in "\\'\"`$" or scanner.at_process_substitution(pos)):
                read_unquoted_piece(scanner, pieces)
            else:
                pieces.append(Text(char, False))
                scanner.pos += 1
    except ParseError as error:
        pieces = [unparsed(error, pieces)]
        scanner.pos = len(text) - 1
    return make_word(pieces, scanner.base + start, scanner.base + scanner.pos)


def _read_quoted_piece(scanner: Scanner, pieces: list[Piece]) -> None:
    text, pos = scanner.text, scanner.pos
    char = text[pos]
    if char == "\\":
        escaped = text[pos + 1]
        scanner.pos += 1 if escaped == END else 2
        if escaped in '$`"\\}':
            pieces.append(Text(escaped, True))
        elif escaped != "\n":
            pieces.append(Text(text[pos : scanner.pos], True))
    elif char == "`":
        pieces.append(scanner.read_backquoted(in_double_quotes=False))
    elif char == '"' or scanner.take('$"'):
        scanner.pos = pos if char == '"' else scanner.pos - 1
        piece: Piece = read_double_quoted(scanner)
        if text.find("`", pos, scanner.pos) >= 0 and text.find('\\"', pos, scanner.pos) >= 0:
            piece = Unparsed("an escaped quote near backquotes in nested double quotes is ambiguous", [piece])
        pieces.append(piece)
    else:
        pieces.append(read_dollar(scanner, quoted=True) or Text("$", False))


def _read_decoded(scanner: Scanner, start: int) -> Piece:
    """A `$'…'` that bash may decode first, and then expand along with what is around it."""
    from guardsh.syntax.ansi_c import read_ansi_c

    decoded = read_ansi_c(scanner)
    if not any(char in decoded for char in "$`\\\"'}(<>"):
        return DollarQuoted(decoded, scanner.text[start : scanner.pos])
    inner = scanner.rewritten(decoded[: scanner.pos - start], start)
    inner.descend()
    return Unparsed("a $'…' string here is expanded again", read_operand(inner, quoted=True).pieces)


def read_quoted_default(scanner: Scanner) -> RawWord:
    """The word of `"${name:-word}"` and its kin."""
    text = scanner.text[scanner.pos :].replace(JOIN, "")
    word = read_operand(scanner, quoted=True)
    # Bash drops the word's double quotes before it expands it, which can join a `$` to a `(`.
    bare = text.replace('"', "").replace("\\", "")
    if any(bare.count(opening) > text.count(opening) for opening in ("$(", "${", "$[")):
        return _in_doubt(word, "quotes split the start of an expansion")
    # In POSIX mode single quotes do not hide a brace here, so a double quote after that ends the string.
    hides_brace = any(isinstance(piece, Text) and not piece.quoted and "}" in piece.text for piece in word.pieces)
    if hides_brace and '"' in text.partition("}")[2]:
        return _in_doubt(word, "where this expansion ends depends on POSIX mode")
    return word


def _in_doubt(word: RawWord, message: str) -> RawWord:
    return RawWord([Unparsed(message, word.pieces)], None, word.start, word.end)


def read_subscript(scanner: Scanner, start: int, end: int) -> RawWord:
    """Quotes in a subscript are removed for an associative array, but hide no expansion for an indexed one."""
    inner = scanner.part(start, end)
    text = inner.text
    return read_operand(inner, quoted=("'" in text or "\\" in text) and ("$" in text or "`" in text))


def read_group(scanner: Scanner, nested: str = IN_PATTERN) -> list[Piece]:
    """The bracket here and all up to its partner, as part of a word in which blanks and operators are plain text."""
    start = scanner.pos
    inner = scanner.part(start, find_closer(scanner, start, nested) + 1)
    return read_operand(inner, quoted=False).pieces
