"""Scripts that are run or sourced. One that the command wrote is read in full, and one on disk leniently."""

from __future__ import annotations

from guardsh.model.call import MAX_COMMAND_BYTES
from guardsh.model.parts import Part
from guardsh.model.paths import file_name
from guardsh.model.words import ANY, GLOB_KINDS, Word, joined, split_word
from guardsh.reader.flow.code import attempt, calling, read_code
from guardsh.reader.state import files
from guardsh.reader.state.process import Jumps
from guardsh.reader.state.shell import State, Value, union
from guardsh.reader.state.streams import INHERITED
from guardsh.reader.state.walker import TOO_MANY_STEPS, Walker
from guardsh.syntax import tree
from guardsh.system.files import as_bytes, as_text
from guardsh.system.hints import Sequence

MAX_SCRIPT_BYTES = 256 * 1024
_ACTIVATION = "/activate"  # a virtual environment's, which leaves the caller's own variables alone
_LAST_STEPS = 30_000  # for its traps and uncalled functions, however many its lines took


def read_script(walker: Walker, part: Part, path: Word, *, sourced: bool = False) -> None:
    """Reads the shell script at `path` in the present shell."""
    contents = script_contents(walker, path)
    if not any(isinstance(text, Word) for text in contents):
        if (path.splits and not path.nature) or file_name(path).has(ANY):
            part.unreadable = "the script that it runs cannot be known"
            part.code_from += tuple(path.origins)
        elif path.text and "/" not in path.text:
            contents += on_search_path(walker, path.text)
    elif sourced and path.text and "/" not in path.text:
        contents += [text for text in on_search_path(walker, path.text) if isinstance(text, Word)]
    read_contents(walker, part, contents, sourced=sourced)


def script_contents(walker: Walker, path: Word) -> list[Word | str]:
    """One name out of a glob, as a loop's variable holds it, may be any file that the glob names."""
    if walker.context.lenient and file_name(path).has(ANY):
        path = path.single()  # it would match every file that the script wrote, and only a definite match counts
    found = files.contents(walker, Word(path.pieces, many=True) if path.has(*GLOB_KINDS) else path)
    # What the disk lacks may come out of a fetched archive. Code in other languages is more often the project's own,
    # and a build from source is ordinary work.
    name = path.suffix.rpartition("/")[2]
    if walker.state.files and name != "configure" and (name.endswith("sh") or "." not in name):
        missing = [key for key in found if isinstance(key, str) and not walker.host.kind(key)]
        for folder, texts in walker.state.files.items():
            if folder.endswith("/**") and any(key.startswith(folder[:-2]) for key in missing):
                found += texts
    return found


def on_search_path(walker: Walker, name: str) -> list[Word | str]:
    """Bash also looks for a script without a slash in the folders of PATH."""
    paths = [value.words[0] for value in walker.state.values("PATH") if value.words]
    found: list[Word | str] = []
    for folder in [folder for path in paths for folder in split_word(path, ":")][:100]:
        if folder.text and folder.text.startswith("/") and "/./" not in f"{folder.text}/".replace("/../", "/./"):
            key = f"{folder.text.rstrip('/')}/{name}"
            found += walker.state.files.get(key, (key,))
        else:
            found += files.contents(walker, joined((*(folder.pieces or "."), "/", name)))
    return found


def read_sourced(walker: Walker, part: Part, path: Word, arguments: tuple[Word, ...]) -> None:
    outer = {name: walker.state.values(name) for name in ("@", "BASH_SOURCE")}
    state = walker.state.with_variable("BASH_SOURCE", (Value((path.single(),), "a"),))
    walker.settle(state.with_variable("@", (Value(arguments, "a"),)) if arguments else state)
    given = walker.state.values("@")
    returns = Jumps()
    walker.process.calls.append(returns)
    read_script(walker, part, path, sourced=True)
    walker.process.calls.pop()
    state = walker.join(walker.either(), *returns.out).with_variable("BASH_SOURCE", outer["BASH_SOURCE"])
    if arguments:
        left = state.values("@")
        state = state.with_variable("@", outer["@"] if left == given else union(outer["@"], left))
    walker.settle(state)


def read_contents(walker: Walker, part: Part, contents: Sequence[Word | str], *, sourced: bool = False) -> None:
    """Reads each thing that a script may hold, as a branch."""
    part.runs_shell_code = True
    start, ends = walker.state, []
    versions = list(dict.fromkeys(contents))
    for version in versions:
        walker.settle(start)
        if version == "/dev/tty":
            part.unreadable = "it runs commands from the terminal, which cannot be seen"
        is_read = isinstance(version, str) and walker.reads_scripts
        text = disk_text(walker, str(version), MAX_SCRIPT_BYTES + 1) if is_read else None
        if isinstance(version, str) and text is None:
            ends += [start] * any(isinstance(other, Word) for other in versions)  # it may not have been written
            continue
        name = "script " + (version if isinstance(version, str) else version.shown())
        runs_itself = walker.open.activations_of(name)
        with walker.inside(branches=len(versions) > 1), calling(walker, name, part.words[1:]):
            if runs_itself:
                walker.settle(start.forgetting() if sourced and not walker.context.lenient else start)
            elif isinstance(version, Word):
                read_code(walker, part, version)
            else:
                _read_from_disk(walker, part, version, text or "", sourced)
        ends.append(walker.either())
    walker.settle(walker.join(*ends) if ends else start)
    if sourced and not ends:  # an earlier part may yet make the file
        walker.forget_all()
        sets_only_paths = any(str(version).endswith(_ACTIVATION) for version in versions)
        walker.settle(walker.state.changed(overriding=start.overriding) if sets_only_paths else None)


def disk_text(walker: Walker, path: str, limit: int) -> str | None:
    walker.budget.spend(20)
    return walker.host.read(path, limit) if path.startswith("/") else None


def _read_from_disk(walker: Walker, part: Part, path: str, text: str, sourced: bool) -> None:
    from guardsh.reader.flow.functions import read_uncalled

    start, defined, sizes = walker.state, len(walker.functions), walker.texts.script_sizes
    raw, last_steps = as_bytes(text), 0 if path in sizes else _LAST_STEPS
    size = sizes.setdefault(path, min(len(raw), MAX_SCRIPT_BYTES, MAX_COMMAND_BYTES - sum(sizes.values())))
    kept = text if size >= len(raw) else as_text(raw[: raw.rfind(b"\n", 0, size) + 1])
    context = walker.nested(kept.replace("\0", ""), part, path, script=walker.context.script or part)
    context = context.changed(lenient=True, needs_allow=False, is_library=sourced)
    if kept != text:
        walker.note_unread(context, len(kept), "a script is read up to 256 KiB, and all of them together up to 1 MiB")

    def read() -> None:
        before = len(walker.found.parts)
        whole = walker.run_text(context, lambda command: _read_line(walker, command, start)) and kept == text
        walker.settle(walker.either() if whole else walker.either().forgetting())
        walker.script_budget.left = max(walker.script_budget.left, last_steps)
        # A function that nothing calls by name can only be run by what was not read or is not known.
        is_open = any(one.program is None or one.unreadable or one.code_from for one in walker.found.parts[before:])
        if not sourced and (is_open or not whole or path in walker.found.unread or "export -f" in text):
            read_uncalled(walker, defined)
        elif not sourced:
            _pass_over_functions(walker, defined)

    walker.settle(start.with_streams({1: (INHERITED,)}))
    # A subshell, so that the traps of a script that is run are on its budget too.
    if not attempt(walker, read if sourced else lambda: walker.subshell(walker.state, read)):
        walker.settle(start.forgetting())
        _pass_over_functions(walker, defined)
    walker.settle(walker.either().with_streams({1: start.streams(1)}))


def _pass_over_functions(walker: Walker, since: int) -> None:
    for function in list(walker.functions.values())[since:]:
        function.called = True


def _read_line(walker: Walker, command: tree.Command, start: State) -> None:
    """A line that takes too many steps is tried again knowing less, and never keeps the next from being read."""

    def read() -> None:
        walker.run(command)
        walker.settle(walker.either())

    if attempt(walker, read):
        return
    variables = {name: values for name, values in walker.state.variables.items() if start.has(name)}
    walker.settle(walker.state.changed(variables=variables, files=start.files, exported=start.exported).forgetting())
    walker.script_budget.left = 500 + command.end - command.start
    if not attempt(walker, read):
        walker.note_unread(walker.context, command.start, TOO_MANY_STEPS)
        walker.script_budget.left = 200
