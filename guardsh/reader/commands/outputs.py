"""What can be known of a program's output without running it, by the `prints` clauses of its table."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.paths import Path, absolute, file_name, resolve
from guardsh.model.words import (
    ANY,
    BELOW,
    DATA,
    FRESH,
    HERE,
    LABEL,
    NAME,
    NUMBER,
    SHELL_MARKS,
    STAR,
    Gap,
    Word,
    join_words,
    joined,
    known,
    split_word,
)
from guardsh.reader.flow.site import Site
from guardsh.reader.state.files import contents
from guardsh.reader.state.shell import PLAIN_SH
from guardsh.reader.state.streams import output_of
from guardsh.reader.state.walker import Walker
from guardsh.system.hints import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.model.arguments import Arguments, Flag, Table

    Printed = tuple[Word, ...] | None

_GLOB_MARKS = frozenset("*?[")


def read_output(site: Site, part: Part) -> None:
    walker, texts = site.walker, None
    genuine = part.entry.table and site.is_installed(part) and part.program not in walker.state.hashed
    if genuine and not any(word.text == "--help" for word in part.words):
        written = [clause for entry in part.arguments.program.lineage for clause in entry.table.get("prints", ())]
        clauses = (clause for clause in written if _surely_holds(clause, part.arguments))
        texts = next(filter(None, (_MODELS[clause["does"]](walker, part) for clause in clauses)), None)
    if not texts and [word.text for word in part.words] == ["--version"] and site.is_installed(part):
        texts = _data(part)
    site.print(part, texts or (output_of((part,)),))


def _surely_holds(clause: Table, arguments: Arguments) -> bool:
    """`Arguments.holds` settles a doubt for a clause, which warns of harm. One of `prints` excuses, so it gets none."""

    def given(item: str) -> bool:
        flag, _, value = item.partition("=")
        return [word.text for word in arguments.values(flag)] == [value] if value else arguments.has(flag)

    def is_listed(flag: Flag) -> bool:
        return flag.spelling[1:].isdecimal() or any(name in flag.names for name in clause["only"].split())

    return (
        all(any(map(given, clause[key].split())) for key in ("when", "and") if key in clause)
        and not any(map(given, clause.get("unless", "").split()))
        and ("only" not in clause or all(map(is_listed, arguments.flags)))
        and ("with" not in clause or any(word.text in clause["with"].split() for word in arguments.operands[:1]))
    )


def _line(word: Word) -> Word:
    return joined((*word.pieces, "\n"))


def _echo(walker: Walker, part: Part) -> Printed:
    from guardsh.reader.commands.printing import echoed

    return echoed(part.words, in_sh=PLAIN_SH in walker.state.options)


def _printf(walker: Walker, part: Part) -> Printed:
    from guardsh.reader.commands.printing import formatted

    text = formatted(part.words, walker.budget)
    return None if text is None else (text,)


def _cat(walker: Walker, part: Part) -> Printed:
    arguments = part.arguments
    if len(arguments.operands) > 1:
        return None
    if not arguments.operands or arguments.operands[0].text == "-":
        return _tee(walker, part)
    texts = contents(walker, arguments.operands[0])
    return tuple(text if isinstance(text, Word) else output_of((part,)) for text in texts)


def _tee(walker: Walker, part: Part) -> Printed:
    known_whole = all(stream.texts and stream.file is None for stream in walker.state.streams(0))
    return part.inputs if known_whole else (*part.inputs, output_of((part,)))


def _lines(walker: Walker, part: Part, patterns: int = 0) -> Printed:
    """A filter that passes whole lines keeps the shape of a list of paths, and leaves data data."""
    if len(part.arguments.operands) > patterns or not part.inputs or part.reads:
        return None
    if all(text.many or (not patterns and _is_one_path(text)) for text in part.inputs):
        return part.inputs
    return _piece_of_label(part) or _data(part) if _is_given_data(part) else None


def _is_one_path(text: Word) -> bool:
    return text.has(BELOW) and not text.has(ANY) and text.shown().count("\n") == 1


def _picked_lines(walker: Walker, part: Part) -> Printed:
    lines = _lines(walker, part, patterns=not part.arguments.has("-e", "-f"))
    if not lines or part.arguments.has("-v"):
        return lines
    return tuple(
        Word(tuple(Gap(NAME, "…") if gap == Gap(STAR, "*") else gap for gap in text.pieces), text.many, text.splits)
        for text in lines
        if text.text is None or len(lines) == 1
    )


def _parts(walker: Walker, part: Part) -> Printed:
    if not part.inputs or part.reads or not _is_given_data(part):
        return None
    from guardsh.programs.effects import touched

    return None if touched(part.arguments) else _piece_of_label(part) or _text(walker, part)


def _is_given_data(part: Part) -> bool:
    return all(text.nature and text.text is None for text in part.inputs)


def _piece_of_label(part: Part) -> Printed:
    pieces = [piece for text in part.inputs for piece in text.pieces if piece != "\n"]
    return _label(part) if all(map(_is_label, pieces)) else None


def _is_label(piece: str | Gap) -> bool:
    return isinstance(piece, Gap) and (piece.nature == LABEL or (piece.kind == NAME and bool(piece.origins)))


def _label(part: Part) -> Printed:
    """It may print its own words back, so each dot and slash in them must follow a letter or a digit."""
    texts = [word.text for word in part.words]
    text = " ".join(["", *filter(None, texts)]).replace("%t", " ")
    before = [piece[-1:] for piece in text.replace(".", "/").split("/")[:-1]]
    is_plain = None not in texts and all(map(str.isalnum, before)) and _GLOB_MARKS.isdisjoint(text)
    return (output_of((part,), LABEL),) if is_plain and _is_tame(part) else None


def _data(part: Part) -> Printed:
    return (output_of((part,), DATA),)


def _text(walker: Walker, part: Part) -> Printed:
    return _data(part) if _is_tame(part) else None


def _is_tame(part: Part) -> bool:
    """Whether the words, which the program may print back, hold nothing that a shell would take for a command."""
    words = [
        known(word.text.replace("print $", "").replace(", $", "").strip()) if word.text else word for word in part.words
    ]
    return all(word.nature and "%n" not in word.prefix for word in words if word.text not in ("\\n", "\\0", "\\t"))


def _files(walker: Walker, part: Part) -> Printed:
    from guardsh.reader.state.names import has_made_name

    return None if has_made_name(walker, SHELL_MARKS) else _data(part)


def _pwd(walker: Walker, part: Part) -> Printed:
    physical = [_real(walker, cwd) for cwd in part.cwds if part.words]
    return tuple(_line(cwd.word()) for cwd in dict.fromkeys((*part.cwds, *physical)))


def _real(walker: Walker, path: Path) -> Path:
    return absolute(walker.host.real_path(path.text)) if path.text and not walker.context.elsewhere else path


def _one_operand(part: Part) -> Word | None:
    operands = part.arguments.operands
    return operands[0] if len(operands) == 1 and _is_one_operand(operands[0]) else None


def _is_one_operand(word: Word) -> bool:
    may_be_negative = not word.prefix and any(gap.kind == NUMBER and gap.negated for gap in word.gaps)
    return not (word.many or word.has(ANY) or may_be_negative)


def _dirname(walker: Walker, part: Part) -> Printed:
    word = _one_operand(part)
    if word is None:
        return None
    if word.text is None:
        *folders, name = split_word(word, "/")
        if name.pieces and not name.has(BELOW, HERE) and folders and folders[-1].pieces and not folders[-1].has(BELOW):
            return (_line(join_words(folders, "/")),)
        return (_line(joined((*word.pieces, "/.."))),) if not file_name(word).has(BELOW) else None
    folder, slash, _ = (word.text.rstrip("/") or word.text[:1]).rpartition("/")
    return (known((folder.rstrip("/") or ("/" if slash else ".")) + "\n"),)


def _basename(walker: Walker, part: Part) -> Printed:
    operands = part.arguments.operands
    if len(operands) not in (1, 2) or not all(map(_is_one_operand, operands)):
        return None
    name, ending = file_name(operands[0]), operands[-1].text if len(operands) == 2 else ""
    if ending is None or name.has(BELOW) or (ending and name.text is None and not name.suffix.endswith(ending)):
        return None
    if ending and name.text != ending:
        name = joined((*name.pieces[:-1], name.suffix.removesuffix(ending)))
    return (_line(name),)


def _realpath(walker: Walker, part: Part) -> Printed:
    word = _one_operand(part)
    if word is None:
        return None
    return tuple(_line(_real(walker, resolve(word, cwd)).word()) for cwd in part.cwds)


def _mktemp(walker: Walker, part: Part) -> Printed:
    arguments = part.arguments
    template = arguments.operands[0] if arguments.operands else known("tmp.XXXXXXXXXX")
    start, _, end = template.suffix.rpartition("XXX")
    fresh = Gap(NAME, f"XXXXXX{walker.number('name', (walker.span, part.words)) or ''}", nature=FRESH)
    suffixes = [piece for value in arguments.values("--suffix")[-1:] for piece in value.pieces]
    name = (*template.pieces[:-1], start.rstrip("X"), fresh, end if "XXX" in template.suffix else "", *suffixes)
    folders = arguments.values("-p", "--tmpdir")[-1:]
    if not folders and (not arguments.operands or arguments.has("-t", "--tmpdir")):
        chosen = walker.state.has("TMPDIR")
        values = [value.words[0] for value in walker.state.values("TMPDIR") if chosen and value.words]
        folders = [value.single() for value in values if value.pieces and value.text != ""] or [known("/tmp")]
    return tuple(joined((*folder.pieces, "/", *name, "\n")) for folder in folders) or (joined((*name, "\n")),)


def _find(walker: Walker, part: Part) -> Printed:
    from guardsh.reader.commands.find import listed_paths

    return listed_paths(part)


def _top_level(walker: Walker, part: Part) -> Printed:
    from guardsh.system.repository import top_level

    alone = len(part.words) == 2 and not part.elsewhere
    return tuple(_line((top_level(walker.host, cwd) or cwd).word()) for cwd in part.cwds if alone)


def _operands(walker: Walker, part: Part) -> Printed:
    operands = part.arguments.operands
    return None if any(word.unknown for word in operands) else tuple(Word(word.pieces, many=True) for word in operands)


def _which(walker: Walker, part: Part) -> Printed:
    names = [word.text for word in part.arguments.operands]
    if len(names) != 1 or not names[0] or "/" in names[0] or not names[0].isprintable():
        return None
    if names[0] in walker.state.functions | walker.state.aliases:
        return None
    return _path_of(names[0], part)


def _path_of(program: str, part: Part) -> Printed:
    return (Word(("/", Gap(BELOW, "…", (part,), unknown=True), f"/{program}\n")),)


def _date(walker: Walker, part: Part) -> Printed:
    formats = [word.text for word in part.arguments.operands]
    if len(formats) != 1 or not formats[0] or not formats[0].startswith("+%"):
        return None
    fields = formats[0][2:].split("%")
    plain = all(field[:1] in "YymdHMSsFTjNzZ3" and field.strip("_.:-").replace("-", "").isalnum() for field in fields)
    return (Word((Gap(NAME, "$(date …)", (part,), unknown=True), "\n")),) if plain else None


def _hash(walker: Walker, part: Part) -> Printed:
    return (Word((Gap(NAME, f"$({part.shown()})", (part,), unknown=True), "\n")),)


def _name(walker: Walker, part: Part) -> Printed:
    return _hash(walker, part) if len(part.arguments.operands) < 2 and _is_tame(part) else None


def _number(walker: Walker, part: Part, *, many: bool = False, unknown: bool = True) -> Printed:
    return (Word((Gap(NUMBER, f"$({part.program} …)", (part,), unknown=unknown),), many),)


def _count(walker: Walker, part: Part) -> Printed:
    return _number(walker, part) if len(part.arguments.flags) == 1 and not part.arguments.operands else None


def _sequence(walker: Walker, part: Part) -> Printed:
    operands = part.arguments.operands
    counts = operands and all(word.has(NUMBER) or word.shown().isdecimal() for word in operands)
    return _number(walker, part, many=True, unknown=False) if counts else None


# By the verb of a clause. Where one gives nothing, the next clause is tried.
_MODELS: dict[str, Callable[[Walker, Part], Printed]] = {
    "number": _number,
    "numbers": lambda walker, part: _number(walker, part, many=True),
    "hash": _hash,
    "name": _name,
    "label": lambda walker, part: _label(part),
    "text": _text,
    "files": _files,
    "lines": _lines,
    "picked-lines": _picked_lines,
    "parts": _parts,
    "arguments": _echo,
    "formatted": _printf,
    "content": _cat,
    "input": _tee,
    "operands": _operands,
    "found": _find,
    "directory": _pwd,
    "folder": _dirname,
    "base-name": _basename,
    "real-path": _realpath,
    "temporary": _mktemp,
    "program": _which,
    "python": lambda walker, part: _path_of("python", part),
    "node": lambda walker, part: _path_of("node", part),
    "time": _date,
    "count": _count,
    "sequence": _sequence,
    "top-level": _top_level,
}
