"""Commands on stdin can read the commands after them. Bash then goes on wherever they left off."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.programs.effects import touched
from guardsh.syntax.errors import ParseError
from guardsh.syntax.parser import statements

# Programs that can take part of their input and leave the rest, with the flags that make them stop within a line.
# None stands for always.
LINE_READERS = {"read": "nNdt", "mapfile": "d", "readarray": "d", "head": "c", "dd": None}
UNSEEN = "a command reads from the same stdin as the shell, so bash may go on in the middle of a later command"


def unseen_through_stdin(text: str, parts: list[Part]) -> str:
    """Why bash may run something else than `text` as it was read, or ""."""
    readers = [part for part in parts if _reads_the_shells_stdin(part)]
    if not readers:
        return ""
    first = min(part.span[0] for part in readers)
    try:
        later = [statement for statement in statements(text) if statement.start > first]
    except ParseError:
        return ""  # the floor has this already
    rest = text[later[0].start :] if later else text[first:].partition("\n")[2]
    lines = [line for line in map(str.strip, rest.split("\n")) if line]
    if any(map(_stops_within_a_line, readers)):
        return UNSEEN if lines else ""
    # Where each later command is a line of its own, losing lines makes no new command.
    return UNSEEN if later and sum(not line.startswith("#") for line in lines) != len(later) else ""


def _reads_the_shells_stdin(part: Part) -> bool:
    if part.feeders or part.reads or part.inputs or part.entry.name not in LINE_READERS:
        return False
    files = [touch.word for touch in touched(part.arguments) if touch.does == "read"]
    return all(word.text in (None, "/dev/stdin") for word in files)


def _stops_within_a_line(part: Part) -> bool:
    letters = LINE_READERS[part.entry.name]
    flags = [word.prefix for word in part.words if word.prefix.startswith("-")]
    return letters is None or any(flag.startswith("--b") or set(flag) & set(letters) for flag in flags)
