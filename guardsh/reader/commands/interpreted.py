"""Code in other languages: where an interpreter gets it from, and the parts that its actions come to."""

from __future__ import annotations

from guardsh import languages
from guardsh.model.arguments import Arguments
from guardsh.model.call import MAX_COMMAND_BYTES
from guardsh.model.parts import PAST_LIMIT, Context, Part
from guardsh.model.paths import file_name
from guardsh.model.words import ANY, STAR, Gap, Word, join_words, joined, known
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import State
from guardsh.reader.state.streams import INHERITED
from guardsh.reader.state.walker import TOO_MANY_STEPS
from guardsh.system.hints import Sequence

MAX_FILE_BYTES = 128 * 1024

# The languages whose files are read from disk, with the endings that a file may be named without.
FILE_ENDINGS = {"python": ("", "/__main__.py"), "node": ("", ".js")}
_NOTICES = {
    "download-run": ("cmd.download-run", "its code runs text that it downloads"),
    "remote-shell": ("cmd.remote-shell", "its code ties a shell to a network connection"),
    "decoded-run": ("cmd.fed-code", "its code runs text that it decodes"),
    "drop-data": ("cmd.drop-data", "its code empties a table or a store"),
    "destroy-infra": ("cmd.destroy-infra", "its code deletes a cloud's resource"),
    "fork-bomb": ("cmd.halt", "its code starts copies of itself without end"),
}


def read_interpreted(site: Site, part: Part) -> None:
    arguments, entry = part.arguments, part.entry
    operands, language, code_flags = arguments.operands, entry.table.get("language", "node"), entry.listed("code")
    code: Sequence[Word | str] = arguments.values(*code_flags)
    script: list[Word] = []  # the file that it runs, and the arguments of that
    if entry.has_form("filter"):
        inline = code or ([] if arguments.has("-f") else operands[:1])
        code = [*inline, *_held_in(site, part, arguments.values("-f"))]
    elif entry.has_form("editor"):
        marked = [word.after(1) for word in operands if word.prefix[:1] in code_flags and word.prefix[:1] != "-"]
        code = [*code, *marked, *(text for text in part.inputs if not text.origins)]
    elif entry.has_form("console"):
        code = _console_code(part, arguments)
    elif entry.has_form("command-line") and operands and not code:
        start = next((at for at, word in enumerate(part.words) if word.prefix[:1] not in ("/", "-")), 0)
        code = [join_words(part.words[start:], " ")]
        script = operands * (operands[0].suffix.endswith(".ps1") or operands[0].text == "-")
    elif entry.has_form("node"):
        code = arguments.values("-e", "--eval", "-p") + (operands[:1] if arguments.path == ["eval"] else [])
        if not code:
            script = operands if arguments.path in ([], ["run"]) else [known(arguments.path[0]), *operands]
    elif language == "python" and arguments.has("-m"):
        _read_module(site, part)
        return
    elif arguments.has(*code_flags) and (code or operands[:1]) != [known("-")]:
        code = [join_words([word for word in code if isinstance(word, Word)], "\n")] if code else operands[:1]
    elif arguments.has(*entry.listed("needs_no_code")):
        return
    elif operands and operands[0].text != "-":
        script = operands
    else:
        part.takes_commands = True
        passing = [one for one in part.feeders if "passes-whole" in one.entry.listed("roles")]
        passed = [word for one in passing for word in one.arguments.operands]
        on_disk = [text for text in _held_in(site, part, [known("/dev/stdin"), *passed]) if isinstance(text, str)]
        code = [*part.inputs, *on_disk]
    if script:
        _read_file(site, part, language, script)
    else:
        after_code = [] if entry.has_form("filter") else operands if arguments.values(*code_flags) else operands[1:]
        read_foreign_contents(site, part, language, code, after_code)


def _console_code(part: Part, arguments: Arguments) -> Sequence[Word]:
    """`rails runner CODE`, `artisan tinker --execute CODE`, or the input of `manage.py shell`."""
    listed, operands = arguments.program.listed("code"), [*map(known, arguments.path), *arguments.operands]
    for index, word in enumerate(operands[:2]):
        if word.text in listed:
            given = arguments.values(*(flag for flag in listed if flag.startswith("-")))
            return given or part.inputs or operands[index + 1 : index + 2]
    return []


def _read_file(site: Site, part: Part, language: str, words: list[Word]) -> None:
    catalog, path = site.walker.catalog, words[0]
    console = catalog.program(file_name(path).text or "")
    if console.has_form("console"):
        code = _console_code(part, catalog.read(console, words[1:])[0])
        read_foreign_contents(site, part, console.table["language"], code)
    endings = FILE_ENDINGS.get(language, ("",))[: 1 if "." in file_name(path).suffix or path.text == "-" else None]
    paths = [joined((*path.pieces, ending), path.many) for ending in endings]
    read_foreign_contents(site, part, language, _held_in(site, part, paths), words[1:])


def _read_module(site: Site, part: Part) -> None:
    """`python -m pip` runs pip. Its Allow is the one of the `python` part."""
    from guardsh.reader.commands.tools import read_carried

    walker, module = site.walker, part.arguments.values("-m")[:1]
    name = module[0].text if module else None
    if name and "/" not in name and (walker.catalog.program(name).wraps or {}).get("kind") != "transparent":
        read_carried(site, part, walker.context, walker.state, (*module, *part.arguments.operands))
        paths = [known(name.replace(".", "/") + ending) for ending in (".py", "/__main__.py")]
        read_foreign_contents(site, part, "python", _held_in(site, part, paths), part.arguments.operands)


def _held_in(site: Site, part: Part, paths: list[Word]) -> list[Word | str]:
    """What these files may hold, of which `-` is the input."""
    if not paths:
        return []
    from guardsh.reader.state import files

    return [text for path in paths for text in (part.inputs if path.text == "-" else files.contents(site.walker, path))]


def read_foreign_contents(
    site: Site, part: Part, language: str, contents: Sequence[Word | str], arguments: Sequence[Word] = ()
) -> None:
    """Reads code that is on the command line or that the command made, and a file on disk by its path."""
    walker, given = site.walker, [_code(word) for word in arguments]
    for text in contents:
        if isinstance(text, str):
            if language in FILE_ENDINGS and text.startswith("/"):
                _read_from_disk(site, part, language, text, given)
        elif text.origins and not any(isinstance(piece, str) and piece.strip() for piece in text.pieces):
            part.code_from = tuple(dict.fromkeys((*part.code_from, *text.origins)))
            part.feeders = tuple(dict.fromkeys((*part.feeders, *text.origins)))
        elif language != "other" and (actions := languages.actions(language, _code(text), None, given)):
            walker.budget.spend(len(text.shown()) // 8)
            _read_actions(site, part, walker.nested(lenient=True, needs_allow=False), actions)


def _read_from_disk(site: Site, part: Part, language: str, path: str, arguments: list[str]) -> None:
    walker = site.walker
    walker.budget.spend(20)
    code = walker.host.read(path, MAX_FILE_BYTES + 1)
    if not code or walker.open.activations_of(path):
        return
    sizes = walker.texts.script_sizes
    sizes[path] = len(code)
    if len(code) > MAX_FILE_BYTES or sum(sizes.values()) > MAX_COMMAND_BYTES:
        del sizes[path]
        walker.found.unread[path] = (1, "such a file is read up to 128 KiB, and all scripts together up to 1 MiB")
        return
    actions = languages.actions(language, code, languages.FileRun(path, arguments))
    if not actions:
        return
    from guardsh.reader.flow.code import attempt, calling

    definite = [action for action in actions if action.kind != "unreadable"]
    context = walker.nested("", part, script=walker.context.script or part, lenient=True, needs_allow=False)
    with calling(walker, path):
        if not attempt(walker, lambda: _read_actions(site, part, context, definite)) or definite != actions:
            walker.found.unread[path] = (1, TOO_MANY_STEPS)


def _code(word: Word) -> str:
    return "".join(piece if isinstance(piece, str) else languages.UNKNOWN for piece in word.pieces)


def _read_actions(site: Site, part: Part, context: Context, actions: list[languages.Action]) -> None:
    from guardsh.reader.commands import children

    walker = site.walker
    state = walker.state.with_streams({1: (INHERITED,)})
    for action in actions:
        words = tuple(_word(site, text) for text in action.words)
        if action.kind == "unreadable":
            part.unreadable, part.unreadable_kind = "its code is past a limit", PAST_LIMIT
        elif action.kind == "chdir":
            state = children.moved(state, words)
        elif action.kind == "shell":
            children.run_shell_code(walker, walker.new_part(), context, state, words[0])
        elif action.kind == "run" and words:
            children.run_words(site.apart(), context, state, words)
        else:
            _add_effect(site, part, context, state, action.kind, words)


def _add_effect(site: Site, part: Part, context: Context, state: State, kind: str, words: tuple[Word, ...]) -> None:
    walker = site.walker
    with walker.inside(context):
        effect = walker.new_part()
    effect.cwds, effect.path = state.cwds, known(f"{part.program}:{kind}")
    if kind == "delete-tree":
        effect.removes = effect.words = words
    elif kind in ("write", "append"):
        effect.writes, effect.appends = words, words * (kind == "append")
    elif kind == "read":
        effect.reads = words
    elif kind in _NOTICES:
        effect.noticed, effect.words = (_NOTICES[kind],), words
    else:  # a table says what it does with its words
        effect.entry, effect.words = walker.catalog.program(f"code:{kind}"), words
        effect.lenient &= (
            kind != "contact" or part.lenient or context.script is not None
        )  # a host that is not known counts
    walker.add(effect)


def _word(site: Site, text: str) -> Word:
    if not any(mark in text for mark in (languages.UNKNOWN, languages.HOME, languages.STAR)):
        return known(text)
    home = site.walker.state.values("HOME")[0].words[:1]
    meanings = {
        languages.UNKNOWN: (Gap(ANY, "…"),),
        languages.STAR: (Gap(STAR, "*"),),
        languages.HOME: home[0].single().pieces if home else ("/",),
    }
    pieces = (piece for character in text for piece in meanings.get(character, (character,)))
    return joined(pieces, many=languages.STAR in text)
