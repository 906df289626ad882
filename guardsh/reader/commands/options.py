"""Options that hold a command or change the working directory, as their program's table lists them."""

from __future__ import annotations

from guardsh.model.arguments import Arguments
from guardsh.model.parts import Part
from guardsh.model.paths import resolve
from guardsh.model.words import Word
from guardsh.reader.flow.site import Site
from guardsh.reader.state.streams import INHERITED
from guardsh.reader.state.walker import Walker


def read_options(site: Site, part: Part) -> None:
    own = moved = part.cwds
    for folder in part.arguments.directories():
        moved = tuple(resolve(folder.single(), cwd) for cwd in moved)
    # Some of its paths may still be read from where it started.
    part.cwds = tuple(dict.fromkeys((*moved, *own)))
    for code in dict.fromkeys(code for arguments in part.readings for _, code in held_commands(arguments)):
        read_side_command(site.walker, part, code)


def read_side_command(walker: Walker, part: Part, code: Word) -> None:
    """Reads a command that the part runs beside its own work, with input and output of its own."""
    from guardsh.reader.commands.children import run_shell_code

    start = walker.state.with_streams({0: (INHERITED,), 1: (INHERITED,)}).changed(cwds=part.cwds)
    run_shell_code(walker, part, walker.nested(), start, code)


def held_commands(arguments: Arguments) -> list[tuple[str, Word]]:
    """Each command that an option holds, with the option as the table spells it."""
    found = []
    valued = [(flag.spec.key, flag.value) for flag in arguments.flags if flag.spec and flag.value]
    for entry in arguments.program.lineage if valued else ():
        for item in entry.table.get("commands", ()):
            spelling, _, start = item.partition(" ")
            spec = entry.flag(spelling)
            for key, value in valued:
                if spec and key == spec.key:
                    code = _after_start(value.single(), start)
                    found += [(spelling, code)] if code is not None and code.text != "none" else []
    return found


def _after_start(value: Word, start: str) -> Word | None:
    """What follows `start` in the value. The start may hold a `*`, and its `=` may be white space."""
    if not start:
        return value
    wanted_key, equals, mark = start.lower().partition("=")
    text = value.prefix.lstrip(" \t=")
    key = text.replace("\t", " ").replace("=", " ").partition(" ")[0] if equals else text[: len(start)]
    head, star, tail = wanted_key.partition("*")
    plain = key.lower().replace('"', "")  # ssh lets any stretch of a key stand in quotes
    if not (plain.startswith(head) and plain.endswith(tail) if star else plain == wanted_key):
        return None
    rest = text[len(key) :].lstrip(" \t=")
    return value.after(len(value.prefix) - len(rest) + len(mark)) if rest.lower().startswith(mark) else None
