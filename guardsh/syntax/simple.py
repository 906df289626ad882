"""Simple commands and redirections."""

from __future__ import annotations

from guardsh.syntax.scanner import JOIN, Scanner
from guardsh.syntax.tree import Assignment, RawWord, Redirect, Simple, Text, Unparsed
from guardsh.syntax.words import NAME_CHARACTERS, expect_word, read_word, written

# By first character; each stands before any that it begins with.
_OPERATORS = {"<": ("<<<", "<<-", "<<", "<&", "<>", "<"), ">": (">>", ">&", ">|", ">"), "&": ("&>>", "&>")}
_DECLARING = ("declare", "typeset", "local", "export", "readonly")
_TAKING_ARRAYS = (*_DECLARING, "alias", "eval", "let")
_MAX_DESCRIPTOR = 2**31 - 1


def read_simple(scanner: Scanner) -> Simple:
    """The command that begins here. It is empty if none does."""
    text = scanner.text
    scanner.spend()
    command = Simple([], [], [])
    words = command.words
    start = end = scanner.pos
    at_front = True  # where subscripts may hold blanks, and arrays may be written
    program: str | None = None  # past any `command` or `builtin`
    redirects_ahead = 0  # of the program; after a later one it takes no more arrays
    while (char := scanner.skip_blanks()) not in "\n;|()\0":
        if char == "&" and text[scanner.pos + 1] not in ">\\":
            break
        if char in "<>&" and not scanner.at_process_substitution(scanner.pos):
            if not _read_redirect(scanner, None, command.redirects):
                break
            at_front = at_front and not command.assignments
        else:
            word = _read_front_word(scanner) if at_front else read_word(scanner)
            if text[scanner.pos] in "<>" and _is_descriptor(scanner, word):
                _read_redirect(scanner, word, command.redirects)
                at_front = at_front and not command.assignments
            elif words or not _take_assignment(scanner, word, command.assignments, at_front):
                at_front = False
                if program in _TAKING_ARRAYS:
                    arrays = program == words[0].plain and len(command.redirects) == redirects_ahead
                    word = _as_declaration(scanner, word, program in _DECLARING, arrays)
                elif not words or (program in ("command", "builtin") and word.plain not in ("-p", "--")):
                    program, redirects_ahead = word.plain, len(command.redirects)
                words.append(word)
        end = scanner.pos
    return scanner.placed(command, start, end)


def _read_front_word(scanner: Scanner) -> RawWord:
    end = scanner.word_stops.find(1, scanner.pos)
    if scanner.text.find("[", scanner.pos + 1, end) < 0 and not scanner.text.startswith(JOIN, end):
        return read_word(scanner)
    from guardsh.syntax.assignments import read_subscripted_word

    return read_subscripted_word(scanner)


def _take_assignment(scanner: Scanner, word: RawWord, assignments: list[Assignment], arrays: bool) -> bool:
    if scanner.text.find("=", word.start - scanner.base, scanner.pos) < 0:
        return False
    from guardsh.syntax.assignments import as_assignment, read_array

    assignment = as_assignment(scanner, word)
    if assignment is None:
        return False
    if arrays:
        read_array(scanner, word, assignment)
    assignments.append(assignment)
    return True


def _as_declaration(scanner: Scanner, word: RawWord, declaring: bool, arrays: bool) -> RawWord:
    from guardsh.syntax.assignments import as_assignment, read_array

    assignment = as_assignment(scanner, word)
    if assignment is not None:
        word = read_array(scanner, word, assignment) if arrays else word
        word.assignment = assignment if declaring else None
    return word


def read_redirects(scanner: Scanner) -> list[Redirect]:
    """The redirections after a compound command. The scanner stays at the end of the last."""
    redirects: list[Redirect] = []
    while True:
        end = scanner.pos
        char = scanner.skip_blanks()
        start = scanner.pos
        descriptor = read_word(scanner) if char in "0123456789{" else None
        numbered = descriptor is not None and scanner.text[scanner.pos] in "<>" and _is_descriptor(scanner, descriptor)
        if (numbered or not (descriptor or scanner.at_word())) and _read_redirect(scanner, descriptor, redirects):
            continue
        scanner.pos = start
        if redirects and scanner.at_word():
            raise scanner.unexpected()  # not even a reserved word may follow a redirection
        scanner.pos = end
        return redirects


def _is_descriptor(scanner: Scanner, word: RawWord) -> bool:
    """Whether a word that touches a `<` or `>` is a number, `{name}` or `{name[index]}`."""
    text = written(scanner, word)
    if text.isascii() and text.isdigit():
        return len(text.lstrip("0")) <= 10 and int(text[-10:]) <= _MAX_DESCRIPTOR
    if text[:1] != "{" or text[-1] != "}":
        return False
    name, bracket, rest = text[1:-1].partition("[")
    return name.isascii() and name.isidentifier() and (not bracket or (len(rest) > 1 and rest[-1] == "]"))


def _read_redirect(scanner: Scanner, before: RawWord | None, redirects: list[Redirect]) -> bool:
    """Add the redirection whose operator is next, if one is. `before` is its descriptor."""
    for operator in _OPERATORS.get(scanner.text[scanner.pos], ()):
        if scanner.take(operator):
            break
    else:
        return False
    target = _read_target(scanner, operator)
    if operator in ("<<", "<<-"):
        from guardsh.syntax.heredocs import announce

        target = announce(scanner, target, strip_tabs=operator == "<<-")
    descriptor: int | str | None = None
    if before is not None:
        text = written(scanner, before)
        descriptor = text[1:-1] if text[0] == "{" else int(text[-10:])
        if text.partition("[")[2][:-2].strip(NAME_CHARACTERS + "$+-"):
            # The tree has no place for this subscript, which bash expands.
            target.pieces.append(Unparsed("the subscript of a descriptor's variable is not simple", before.pieces))
            target.plain = None
    redirects.append(Redirect(descriptor, operator, target))
    return True


def _read_target(scanner: Scanner, operator: str) -> RawWord:
    duplicating = operator in ("<&", ">&")
    if scanner.skip_blanks() == "-" and duplicating:
        # This dash is a token of its own: `>&-word` closes the descriptor and runs `word`.
        scanner.pos += 1
        return RawWord([Text("-", False)], "-", scanner.base + scanner.pos - 1, scanner.base + scanner.pos)
    target = expect_word(scanner)
    if scanner.text[scanner.pos] in "<>" and _is_descriptor(scanner, target) and not (duplicating and target.plain):
        raise scanner.error("expected a word, found a redirection", target.start - scanner.base)
    return target
