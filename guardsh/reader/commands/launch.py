"""A program that the shell or a wrapper starts, and whatever more its words make it run or write."""

from __future__ import annotations

from guardsh.model.parts import Part, upstream_of
from guardsh.model.paths import file_name, resolve
from guardsh.model.words import OVERRIDE, Word, join_words, known, split_word
from guardsh.programs.catalog import program_name
from guardsh.programs.shell_line import SHELLS
from guardsh.reader.flow.site import Site
from guardsh.reader.state.streams import ALL_OR_NONE, ANY_AMOUNT, SOME_LINES

_FILTERS = ("content", "input", "lines", "picked-lines", "parts", "count")  # verbs of `prints`
_SCRIPT_ENDINGS = (".sh", ".bash", ".bats", ".py", ".t", ".test")
# Each up to any dash, as in `build-arm` and `cmake-build-debug`.
_BUILD_FOLDERS = ("build", "_build", ".build", "builddir", "cmake", "target", "out", "dist", "zig", "bazel")


def read_program(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    if words[0].splits and _is_in_printed_prefix(words[0]):
        words = (Word(words[0].pieces), *words[1:])
    if walker.state.hashed and words[0].text in walker.state.hashed:
        for path in walker.state.hashed[words[0].shown()]:
            if path is not None:
                _read_part(site, site.new_part((path, *words[1:])))
    _read_part(site, part := site.new_part(words))
    walker.settle()
    for stream in walker.state.streams(0) if part.inputs else ():
        stream.take(site, _amount_taken(part))
    if part.entry.subcommands and "repository" in part.arguments.program.table:
        walker.state = walker.state.changed(succeeded=walker.state.succeeded | {part})


def _amount_taken(part: Part) -> int:
    """A filter that is given no file may stop anywhere in its input, and code that is not known after any line."""
    if not part.entry.table:
        return SOME_LINES
    if any(clause["does"] in _FILTERS for clause in part.arguments.program.table.get("prints", ())):
        from guardsh.programs.effects import touched

        return ALL_OR_NONE if any(touch.reads for touch in touched(part.arguments)) else ANY_AMOUNT
    return SOME_LINES if "language" in part.entry.table else ALL_OR_NONE


def _read_part(site: Site, part: Part) -> None:
    walker, name = site.walker, part.program
    bare = part.path.text is not None and "/" not in part.path.text
    if not bare or walker.state.files:
        from guardsh.reader.commands.executed import read_executed

        if read_executed(site, part):
            return
    if name is None and (_is_local_script(part.path) or _is_override(part.path) or _is_built(site, part)):
        site.print_unknown(site.add(part))
    elif name is None:
        _read_unknown(site, part)
    elif name in SHELLS or name.rstrip("0123456789.-") in SHELLS:
        from guardsh.reader.commands.shells import read_shell

        read_shell(site, part)
    elif part.entry.table and (part.entry.wraps or [one for one in part.readings if one.program.wraps]):
        from guardsh.reader.commands.wrappers import read_wrapper

        if not read_wrapper(site, part):
            _read_plain(site, part)
    else:
        _read_plain(site, part)


def _is_in_printed_prefix(path: Word) -> bool:
    """As in `$(python -m site --user-base)/bin/black`. What a file or a host gives may be a command with arguments."""
    from guardsh.programs.touches import files_read

    sources = list(upstream_of(path.origins))
    return (len(path.pieces) == 2 and bool(sources) and path.suffix.rpartition("/")[0].endswith("/bin")) and not any(
        {"downloads", "decodes", "socket"}.intersection(one.arguments.program.listed("roles"))
        or files_read(one)
        or any(word.unknown or "://" in word.prefix for word in one.words)
        for one in sources
    )


def _is_local_script(path: Word) -> bool:
    """Whether it is a file of `tests/*.sh` or `build/test_*`, which is no installed program whichever it is."""
    is_test = any(mark in file_name(path).shown() for mark in ("test_", "_test", "test-", "-test"))
    return not path.unknown and not path.prefix.startswith("/") and (is_test or path.suffix.endswith(_SCRIPT_ENDINGS))


def _is_built(site: Site, part: Part) -> bool:
    """Whether it is a file of `build/bin/*`, and none that is seen there has the name of a known program."""
    from guardsh.reader.state.files import written_under

    walker, (*folders, _) = site.walker, split_word(part.path, "/")
    if not folders or part.path.unknown or part.elsewhere or walker.found.links:
        return False
    folder = join_words((*folders, known(".")), "/")
    paths = [resolve(folder, cwd) for cwd in part.cwds]
    names = [name for path in paths if path.text for name, _ in walker.host.entries(path.text)]
    names += [key for key, _ in written_under(walker, folder)]
    walker.budget.spend(len(names))
    is_built = all(any(str(name).partition("-")[0] in _BUILD_FOLDERS for name in path.names[-4:]) for path in paths)
    return is_built and not any(walker.catalog.program(program_name(name)).table for name in names)


def _is_override(path: Word) -> bool:
    """Whether it is the variable of `${PYTHON:-python3}`, whose default is read as another outcome."""
    return len(path.pieces) == 1 and any(gap.nature == OVERRIDE for gap in path.gaps)


def _read_unknown(site: Site, part: Part) -> None:
    if part.path.origins:
        part.code_from = tuple(part.path.origins)
    part.unreadable = "the program that it runs cannot be known"
    site.print_unknown(site.add(part))
    if part.path.splits and part.words:
        with site.walker.inside(site.walker.context):
            site.run(part.words)  # the first word may be empty, or a wrapper


def _read_plain(site: Site, part: Part) -> None:
    """Adds the part, with what it prints, writes and runs by its options."""
    part = site.add(part)
    entry = part.arguments.program if part.entry.table else part.entry
    if site.is_captured():
        from guardsh.reader.commands.outputs import read_output

        read_output(site, part)
    if part.entry.table:
        if part.arguments.flags and ("commands" in entry.keys or "directory" in entry.keys):
            from guardsh.reader.commands.options import read_options

            read_options(site, part)
        if part.entry.has_form("git-aliases") and entry.parent and not entry.lineage[1].is_described:
            from guardsh.reader.commands.tools import read_git_alias

            read_git_alias(site, part)
        if "flags_from" in entry.table or entry.has_form("keys") or part.entry.has_form("package-tools"):
            from guardsh.reader.commands.tools import read_implied

            read_implied(site, part)
        scripts = entry.table.get("scripts") or part.entry.table.get("scripts")
        if scripts and (scripts[0] != "-" or part.arguments.has(scripts)):
            from guardsh.reader.commands.packages import read_package_scripts

            read_package_scripts(site, part)
        if part.arguments.changes_files():
            from guardsh.reader.commands.writers import read_writes

            read_writes(site, part)
    if part.entry.has_form("find", "fd"):
        from guardsh.reader.commands.find import read_search

        read_search(site, part)
    elif "language" in part.entry.table or part.entry.has_form("node"):
        from guardsh.reader.commands.interpreted import read_interpreted

        read_interpreted(site, part)
