"""Wrappers, by their tables: finds the command that one runs, and how it runs it."""

from __future__ import annotations

from guardsh.model.arguments import Arguments, Program
from guardsh.model.parts import Context, Part
from guardsh.model.paths import TOP, Path, resolve
from guardsh.model.words import EMPTY, Word, join_words, joined, known, split_word, unknown
from guardsh.programs.reading import read_arguments
from guardsh.reader.commands import children
from guardsh.reader.commands.options import held_commands, read_side_command
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import State, Value


def read_wrapper(site: Site, part: Part) -> bool:
    """Says whether the part is dealt with. If not, it runs no command here, and is a program like any other."""
    readings = _wrapping_readings(part)
    wraps = readings[0].program.wraps if readings else None
    if wraps is None:
        return False
    if _values(readings[0], "split"):
        _read_split_string(site, part, readings[0])
        return True
    transparent = wraps["kind"] == "transparent" and site.is_installed(part)
    if not transparent:
        part.needs_allow &= wraps["kind"] == "own" or not site.is_installed(part)
        part = site.add(part)
    with site.walker.inside(branches=len(readings) > 1):
        ran = [_read_wrapped(site, part, arguments) for arguments in readings]
    if transparent and not any(ran):
        return False
    if transparent:
        if part.unreadable or part.code_from or wraps.get("joined"):
            site.finish_wrapper(part)
    elif not any(ran) or wraps["kind"] == "own":
        part.needs_allow = site.walker.context.needs_allow
        if not any(ran) and site.is_captured():
            from guardsh.reader.commands.outputs import read_output

            read_output(site, part)
        else:
            site.print_unknown(part)
    return True


def _wrapping_readings(part: Part) -> list[Arguments]:
    readings = [arguments for arguments in part.readings if arguments.program.wraps]
    if readings or not part.entry.wraps or part.arguments.program.is_described:
        return readings
    # The word where a subcommand would stand is none, so it is the command.
    entry = Program(part.entry.name, part.entry.table | {"subcommands": False}, None, part.entry.catalog)
    return read_arguments(entry, part.words)


def _given(arguments: Arguments, key: str) -> bool:
    return arguments.surely_has(*(arguments.program.wraps or {}).get(key, "").split())


def _values(arguments: Arguments, key: str) -> list[Word]:
    return arguments.values(*(arguments.program.wraps or {}).get(key, "").split())


def _read_wrapped(site: Site, part: Part, arguments: Arguments) -> bool:
    """Reads what the wrapper runs in this reading, and says whether it runs anything."""
    walker, entry = site.walker, arguments.program
    wraps = entry.wraps or {}
    skipped, words = _split_operands(part, arguments)
    assignments = _values(arguments, "variables")
    if wraps.get("elsewhere"):  # a name alone passes on the value that it has here
        passed = [(word.text, part.variable(word.text)[0]) for word in assignments if word.text]
        assignments += [joined((name, "=", *value.pieces)) for name, value in passed if value]
    while wraps.get("assignments") and words and (given := _as_assignments(site, words[0])):
        assignments, words = assignments + given, words[1:]
    before = (*skipped, *assignments, *arguments.overflow)
    if wraps["kind"] == "transparent" and any(word.splits and not word.nature for word in before):
        part.unreadable = "a word before its command may split, so the program cannot be known"
    if wraps.get("packages") and words and _names_source(words[0]):
        assignments.append(words[0])  # it counts as supplied, so no Allow of the program covers it
    context, start = _how_it_runs(site, part, arguments, assignments)
    held = held_commands(arguments)
    for spelling, code in held:
        if wraps.get("elsewhere") and spelling not in wraps.get("unless", "").split():
            read_side_command(walker, part, code)  # a ProxyCommand runs on this side
        else:
            children.run_shell_code(walker, part, context, start, code)
    if held and wraps["kind"] == "transparent":
        site.add_redirections()
    lacks_flag = "only_with" in wraps and not _given(arguments, "only_with")
    lacks_operand = "with" in wraps and not any(word.text in wraps["with"].split() for word in skipped)
    if lacks_flag or lacks_operand or _given(arguments, "unless") or arguments.asks_for_help():
        return bool(held)
    if entry.has_form("xargs", "parallel"):
        from guardsh.reader.commands.batching import read_batches

        read_batches(site, part, arguments, context, start)
        return True
    for program in _values(arguments, "program")[-1:] * _given(arguments, "program"):
        words[:0] = [program] if program.text is None else map(known, program.text.split())
    if "prefix" in wraps and (words or not wraps.get("after_dashes")):
        rest = words if wraps.get("after_dashes") else _after_subcommand(part, arguments)
        words = [*map(known, wraps["prefix"].split()), *rest]
    if not words:
        # A local `./script` or `./watch` is hardly the wrapper of that name.
        return bool(held) or (site.is_installed(part) and _read_without_command(site, arguments, context, start))
    if wraps.get("packages"):
        words[0] = _without_version(words[0])
    if "interpreter" in wraps:
        from guardsh.reader.commands.tools import read_script_operand

        read_script_operand(site, part, context, start, wraps["interpreter"], words)
    joining = False if _given(arguments, "unjoined") else _given(arguments, "joins") or wraps.get("joined", False)
    if joining is True or joining == "each" or (joining == "single" and len(words) == 1):
        for code in words if joining == "each" else [join_words(words, " ")]:
            children.run_shell_code(walker, part, context, start, code)
    else:
        children.run_words(site, context, start, tuple(words))
    return True


def _as_assignments(site: Site, word: Word) -> list[Word]:
    if len(word.pieces) != 1 or not word.origins:
        return [word] * ("=" in word.prefix)
    from guardsh.programs.env_files import assigned_by

    names = assigned_by(word.origins, site.walker.host, site.walker.budget)
    value = word.single()
    return [] if names is None else [value, *(joined((name, "=", *value.pieces)) for name in names)]


def _split_operands(part: Part, arguments: Arguments) -> tuple[list[Word], list[Word]]:
    """The operands before the command, and the command."""
    wraps = arguments.program.wraps or {}
    skip = wraps.get("skip", 0)
    if "ends_flags" in arguments.program.table or (
        wraps.get("after_dashes") and any(word.text == "--" for word in part.words)
    ):
        skip = arguments.flags_end
    elif wraps.get("skip_first") and part.words and part.words[0].prefix.startswith("-"):
        skip = 0
    words = arguments.operands[skip:]
    return arguments.operands[:skip], words[1:] if words and words[0].text == "--" else words


def _after_subcommand(part: Part, arguments: Arguments) -> tuple[Word, ...]:
    texts = [word.shown() for word in part.words]
    words = part.words[texts.index(arguments.path[-1]) + 1 :] if arguments.path else part.words
    return words[1:] if words and words[0].text == "--" else words


def _how_it_runs(site: Site, part: Part, arguments: Arguments, assignments: list[Word]) -> tuple[Context, State]:
    walker, wraps = site.walker, arguments.program.wraps or {}
    outer, start = walker.context, walker.state
    context = outer.changed(
        launchers=(*outer.launchers, part),
        wrappers=(*outer.wrappers, arguments.program.lineage[0].name),
        carrier=outer.carrier if wraps["kind"] == "transparent" else part,
        elsewhere=outer.elsewhere or wraps.get("elsewhere", False),
        mounts=(*_mounts(part, arguments), *(() if wraps.get("elsewhere") else outer.mounts)),
    )
    if wraps.get("elsewhere"):
        start = children.elsewhere(start)
    elif _given(arguments, "clears"):
        start = children.cleared(start)
    if _given(arguments, "login") or ("stays" in wraps and not _given(arguments, "stays")):
        start = children.moved(start, [unknown("…")])
    if _given(arguments, "detached"):
        start = children.without_input(start)
    start = children.moved(start, arguments.directories())
    for user in () if arguments.has("--preserve-env", "--preserve-environment") else _values(arguments, "user")[-1:]:
        if user.shown().isidentifier() and not context.elsewhere:
            home = known(walker.host.home_of(user.shown()) or "/home/" + user.shown())
            start = start.with_variable("HOME", (Value((home,), "x"),))
    changes = [known(flag.spelling) for flag in arguments.listed("changes_code")]
    start = children.with_variables(walker, start, assignments + changes)
    logs = arguments.operands[:1] if wraps.get("log_operand") else []
    if outputs := tuple(word for word in _values(arguments, "outputs") + logs if word.text != "/dev/null"):
        written = walker.new_part()
        written.writes = written.outputs = outputs
        walker.add(written)
    if inputs := tuple(_values(arguments, "inputs")):
        read = walker.new_part()
        read.reads, read.needs_allow = inputs, False
        walker.add(read)
    return context, start


def _mounts(part: Part, arguments: Arguments) -> list[tuple[Path, Path]]:
    """From `-v ~:/h`, `--mount type=bind,src=/etc,dst=/x` and `--bind ~ /h`."""
    found = []
    for flag in arguments.named(*(arguments.program.wraps or {}).get("mounts", "").split()):
        value = flag.value or EMPTY
        fields = {one.prefix.partition("=")[0].lower(): split_word(one, "=")[-1] for one in split_word(value, ",")}
        keyed = [fields[key] for key in ("source", "src", "target", "destination", "dst") if key in fields]
        outside, inside, *_ = (*(keyed or split_word(value, ":")), *flag.more, EMPTY)
        is_volume = not flag.more and outside.text is not None and not outside.text.startswith(("/", "."))
        if inside.pieces and not is_volume:
            found += [(resolve(inside, TOP), resolve(outside, cwd)) for cwd in part.cwds]
    return found


def _read_without_command(site: Site, arguments: Arguments, context: Context, start: State) -> bool:
    from guardsh.reader.commands.shells import read_shell

    alone = "sh" if _given(arguments, "shell") else (arguments.program.wraps or {}).get("alone")
    if alone == "sh":
        context = context.changed(needs_allow=context.needs_allow and not context.elsewhere)
        with site.walker.inside(context):
            site.walker.subshell(start, lambda: read_shell(site, site.new_part((known("sh"),)), implied=True))
    elif alone:
        children.run_words(site, context, start, (known(alone),))
    return bool(alone)


def _names_source(package: Word) -> bool:
    """`eslint@npm:other` and `eslint@owner/repo` fetch something else under that name."""
    version = package.shown()[1:].partition("@")[2]
    return ":" in version or "/" in version


def _without_version(word: Word) -> Word:
    """`prisma@5` and `ruff==0.4` name the program before the version. A scope stays, as a folder."""
    text = word.text
    if text is None or "://" in text:
        return word
    return known(text[:1] + text[1:].partition("@")[0].partition("==")[0])


def _read_split_string(site: Site, part: Part, arguments: Arguments) -> None:
    """`env -S` splits its value into more arguments, nearly as a shell would."""
    value = _values(arguments, "split")[0]
    holder = next(index for index, word in enumerate(part.words) if word is value or word.suffix.endswith(value.suffix))
    kept = [word for word in part.words[:holder] if word.text not in ("-S", "--split-string")]
    if value.text is None or any(mark in value.text for mark in "\\$#"):
        part.unreadable = "the command in its -S cannot be known"
        site.add(part)
    from guardsh.reader.commands.batching import split_quoted

    pieces = [known(text) for text in split_quoted(value.text or "")]
    words = (part.path, *kept, *pieces, *part.words[holder + 1 :])
    children.run_words(site, site.walker.context, site.walker.state, words)
