"""Words: their quotes, and where their expansions begin."""

from __future__ import annotations

from guardsh.syntax.errors import ParseError
from guardsh.syntax.scanner import END, JOIN, Scanner, stop_table
from guardsh.syntax.tree import DollarQuoted, DoubleQuoted, Parameter, Piece, RawWord, Text, Unparsed

NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
ONE_CHARACTER_PARAMETERS = "0123456789@*#?-$!"
_EXPANDING = frozenset("{~*?[(")
_QUOTED_STOPS = stop_table('"\\$`' + END)
_BACKQUOTE_STOPS = stop_table("`\\" + END)
_DOCUMENT_STOPS = stop_table("\\$`" + END)


def read_word(scanner: Scanner) -> RawWord:
    """The word that begins here. It is empty if none does."""
    start = scanner.pos
    end = scanner.word_stops.find(1, start)
    if scanner.text[end] in " \n;|&)\0" and end > start:
        scanner.spend()
        scanner.pos = end
        text = scanner.text[start:end]
        plain = text if _EXPANDING.isdisjoint(text) or text == "[" else None
        return RawWord([Text(text, False)], plain, scanner.base + start, scanner.base + end)
    return finish_word(scanner, [], start)


def expect_word(scanner: Scanner) -> RawWord:
    scanner.skip_blanks()
    if not scanner.at_word():
        raise scanner.unexpected("a word")
    return read_word(scanner)


def finish_word(scanner: Scanner, pieces: list[Piece], start: int, extglob: bool = False) -> RawWord:
    """Read on to the end of a word that began at `start` with `pieces`."""
    text, stops = scanner.text, scanner.word_stops
    while True:
        scanner.spend()
        pos = stops.find(1, scanner.pos)
        if pos > scanner.pos:
            pieces.append(Text(text[scanner.pos : pos], False))
            scanner.pos = pos
        char = text[pos]
        if char in "\\'\"$`" or scanner.at_process_substitution(pos):
            read_unquoted_piece(scanner, pieces)
        elif char == "(" and _opens_extglob(pieces) and (extglob or scanner.source.extglob):
            pieces += scanner.read_group()
        else:
            return make_word(pieces, scanner.base + start, scanner.base + pos)


def _opens_extglob(pieces: list[Piece]) -> bool:
    last = pieces[-1] if pieces else None
    if isinstance(last, Parameter):
        return last.name in ("?", "*", "@", "!")
    return isinstance(last, Text) and not last.quoted and last.text[-1] in "?*+@!"


def make_word(pieces: list[Piece], start: int, end: int) -> RawWord:
    pieces = merged(pieces)
    if len(pieces) == 1:
        only = pieces[0]
        if isinstance(only, Text) and not only.quoted and (_EXPANDING.isdisjoint(only.text) or only.text == "["):
            return RawWord(pieces, only.text, start, end)
    return RawWord(pieces, None, start, end)


def merged(pieces: list[Piece]) -> list[Piece]:
    """The same pieces, with each run of Text that is quoted alike as one."""
    if len(pieces) < 2:
        return pieces
    result: list[Piece] = []
    run: list[str] = []
    quoted = False
    for piece in pieces:
        if run and not (type(piece) is Text and piece.quoted == quoted):
            result.append(Text("".join(run), quoted))
            run = []
        if type(piece) is Text:
            run.append(piece.text)
            quoted = piece.quoted
        else:
            result.append(piece)
    if run:
        result.append(Text("".join(run), quoted))
    return result


def read_unquoted_piece(scanner: Scanner, pieces: list[Piece]) -> None:
    """Add the escape, quoted string or expansion that begins here, outside any quotes."""
    text, pos = scanner.text, scanner.pos
    char = text[pos]
    if char == "'":
        end = text.find("'", pos + 1)
        if end < 0:
            raise scanner.unclosed(pos)
        pieces.append(Text(text[pos + 1 : end], True))
        scanner.pos = end + 1
    elif char == '"' or (char == "$" and scanner.take('$"')):
        if char == "$":
            scanner.pos -= 1
            pieces.append(DollarQuoted("", "$"))
        pieces.append(read_double_quoted(scanner))
    elif char == "\\":
        escaped = text[pos + 1]
        scanner.pos += 1 if escaped == END else 2
        if escaped != "\n":
            pieces.append(Text(char if escaped == END else escaped, True))
    elif char == "$" and scanner.take("$'"):
        from guardsh.syntax.ansi_c import read_ansi_c

        start = scanner.pos
        pieces.append(DollarQuoted(read_ansi_c(scanner), "$" + text[start : scanner.pos - 1]))
    elif char == "$":
        pieces.append(read_dollar(scanner, quoted=False) or Text("$", False))
    else:
        pieces.append(scanner.read_backquoted(in_double_quotes=False) if char == "`" else scanner.read_substitution())


def read_double_quoted(scanner: Scanner) -> DoubleQuoted:
    start = scanner.pos
    scanner.pos += 1
    pieces: list[Piece] = []
    read_quoted_pieces(scanner, pieces, in_double_quotes=True)
    if scanner.text[scanner.pos] == END:
        raise scanner.unclosed(start)
    scanner.pos += 1
    return DoubleQuoted(merged(pieces))


def read_quoted_pieces(scanner: Scanner, pieces: list[Piece], in_double_quotes: bool) -> None:
    """Add all up to the closing double quote or, in a here-document, up to the end."""
    text = scanner.text
    stops = scanner.mask(_QUOTED_STOPS if in_double_quotes else _DOCUMENT_STOPS)
    escapable = '$`\\\n"' if in_double_quotes else "$`\\\n"
    while True:
        pos = stops.find(1, scanner.pos)
        while text[pos] == "\\" and text[pos + 1] not in escapable:
            pos = stops.find(1, pos + 1)
        if pos > scanner.pos:
            pieces.append(Text(text[scanner.pos : pos], True))
            scanner.pos = pos
        char = text[pos]
        if char in '"\0':
            return
        scanner.spend()
        if char == "\\":
            scanner.pos += 2
            if text[pos + 1] != "\n":
                pieces.append(Text(text[pos + 1], True))
        elif char == "$":
            pieces.append(read_dollar(scanner, quoted=True) or Text("$", True))
        else:
            pieces.append(scanner.read_backquoted(in_double_quotes))


def read_dollar(scanner: Scanner, quoted: bool) -> Piece | None:
    """The expansion that this `$` begins. None, with the `$` taken, if it begins none."""
    pos = scanner.past_joins(scanner.pos + 1)
    char = scanner.text[pos]
    if char in ONE_CHARACTER_PARAMETERS:
        scanner.pos = pos + 1
        # Bash looks for the end of a `$(` or `${` that begins at the second sign, and fails where there is none.
        may_fail = quoted and char == "$" and scanner.text[scanner.past_joins(pos + 1)] in "({"
        return Parameter(char, operator="bad" * may_fail, bare=True)
    if char in NAME_CHARACTERS:
        scanner.pos = pos
        return Parameter(read_name(scanner), bare=True)
    if char == "{":
        scanner.pos, start = pos + 1, scanner.pos
        name = read_name(scanner)
        if (name.isidentifier() or name.isdigit()) and scanner.take("}"):
            return Parameter(name)
        scanner.pos = start
        return scanner.read_braced(quoted)
    if char in "([":
        return scanner.read_substitution()
    scanner.pos += 1
    return None


def skip_backquoted(scanner: Scanner, start: int) -> list[int]:
    """Move past the backquoted text at `start`, and give the positions of its escapes."""
    text, stops = scanner.text, scanner.mask(_BACKQUOTE_STOPS)
    escapes = []
    pos = stops.find(1, start + 1)
    while text[pos] == "\\" and text[pos + 1] != END:
        scanner.spend()
        escapes.append(pos)
        pos = stops.find(1, pos + 2)
    if text[pos] != "`":
        raise scanner.unclosed(start)
    scanner.pos = pos + 1
    return escapes


def read_name(scanner: Scanner, characters: str = NAME_CHARACTERS) -> str:
    """The run of these characters that begins here; it may be empty."""
    text = scanner.text
    start = pos = scanner.pos
    while True:
        while text[pos] in characters:
            pos += 1
        if not text.startswith(JOIN, pos):
            scanner.pos = pos
            return text[start:pos].replace(JOIN, "")
        pos += 2


def written(scanner: Scanner, word: RawWord) -> str:
    """A word as it stands in the text, for the places where bash neither expands it nor removes its quotes."""
    return scanner.text[word.start - scanner.base : word.end - scanner.base].replace(JOIN, "")


def unparsed(error: ParseError, before: list[Piece]) -> Unparsed:
    """The piece for a fault that bash finds only when it expands the text. A limit is no such fault."""
    if error.past_limit:
        raise error
    return Unparsed(error.message, before)
