"""The commands that would take the guard out of a session, and the shells that can be made sessions instead."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Sequence

from guardsh.model.decision import REFUSE
from guardsh.model.parts import Part, Reading
from guardsh.model.verdict import GUARD, Reason
from guardsh.model.words import Word, known
from guardsh.programs.shell_line import READS_OTHERWISE, SHELLS, ShellLine, ends_comments, switches_editor
from guardsh.reader.state.shell import State
from guardsh.shell.session.reading import is_unasked
from guardsh.shell.session.steps import DESCRIPTORS, PREFIX
from guardsh.syntax import tree
from guardsh.syntax.errors import ParseError
from guardsh.syntax.parser import parse
from guardsh.system.files import file_mode
from guardsh.system.host import Host

_JUSTIFICATION = "This would let commands run in this session without being judged."
_STOOD_IN_FOR = {"bash": "bash", "guardsh": "bash", "sh": "sh"}
_PLAIN_WRAPPERS = ("exec", "command", "env", "nice")
_THIS_SHELL = r'"?\$\{?(?:SHELL|BASH|0)\}?"?'
_KEYS_THAT_RUN = ("edit-and-execute", "shell-expand-line", "re-read-init-file", "execute-named-command")


def escapes(reading: Reading, start: State, end: State, blank: Part) -> Iterator[Reason]:
    """`blank` stands for the whole command."""
    makers = [part for part in reading.parts if part.program in ("mkfifo", "mknod")]
    pipes = {path for part in makers for word in part.arguments.operands for path in _paths(word, part)}
    found = [(part, why) for part in reading.parts if (why := _why(part, pipes))]
    assigned = {name for name, _ in reading.variables} | end.variables.keys()
    if any(name.startswith(PREFIX) for name in (*assigned, *end.functions)):
        found.append((blank, f"it changes the session's own names, which start with {PREFIX}"))
    if end.functions.get("builtin") != start.functions.get("builtin"):
        found.append((blank, "it redefines `builtin`"))
    if any(descriptor in DESCRIPTORS or descriptor < 0 for descriptor in end.descriptors):  # below 0: not known
        found.append((blank, f"the descriptors from {DESCRIPTORS[0]} to {DESCRIPTORS[-1]} are the session's own"))
    if _is_read_only(end, "IFS") and not _is_read_only(start, "IFS"):
        found.append((blank, "with IFS read-only, the session could not read a line whole"))
    if "noexec" in end.options:
        found.append((blank, "with noexec, the session could read no more commands"))
    return (Reason(GUARD, REFUSE, _JUSTIFICATION, part, why) for part, why in found)


def _is_read_only(state: State, name: str) -> bool:
    return any("r" in value.attributes for value in state.values(name))


def _why(part: Part, pipes: set[str]) -> str:
    if _takes_the_input(part):
        return "it starts a shell that guardsh cannot follow. Give it the command with -c, or start a plain `bash`"
    for word in _sources(part) if part.program in (*SHELLS, "source", ".") else ():
        if _is_a_terminal(word, part):
            return "it takes commands straight from a terminal"
        if any(path in pipes or _is_a_named_pipe(path) for path in _paths(word, part)):
            return "it takes commands from a named pipe, into which later commands could write"
    if part.program in ("enable", "fc") and part.unreadable:
        return part.unreadable
    if part.program in ("unset", "trap") and any(PREFIX in word.shown() for word in part.words):
        return "it changes the session's own names"
    if part.program == "bind" and (is_unasked(part) or not part.lenient) and any(map(_may_bind_code, part.words)):
        return "it may make a key run code"
    if part.unreadable == READS_OTHERWISE or ends_comments(part) or (switches_editor(part) and is_unasked(part)):
        return READS_OTHERWISE
    if part.program == "ulimit" and _leaves_no_descriptor(part):
        return "with no descriptors, bash could not take its own input back"
    return ""


def _sources(part: Part) -> Sequence[Word]:
    """Where a shell, or `source`, takes its commands from."""
    if part.program not in SHELLS:
        return [word for word in part.words if word.text != "--"][:1]
    line = ShellLine(part.words)
    return () if line.has_command else part.reads if line.reads_stdin else line.operands[:1]


def _paths(word: Word, part: Part) -> list[str]:
    """In each directory as it is written, and then in each through links."""
    paths = ["/" + os.path.join(cwd.shown(), word.shown()).lstrip("/") for cwd in part.cwds]
    return [*map(os.path.normpath, paths), *map(os.path.realpath, paths)]


def _is_a_named_pipe(path: str) -> bool:
    return not path.startswith(("/dev/fd/", "/dev/std", "/proc/")) and stat.S_ISFIFO(file_mode(path))


def _is_a_terminal(word: Word, part: Part) -> bool:
    paths = _paths(known(word.prefix), part)
    is_device = any(path.startswith(("/dev/tty", "/dev/pts/", "/dev/console")) for path in paths)
    is_device |= any(path.startswith("/proc/") for path in paths[: len(part.cwds)])  # resolved, /dev/fd is ours
    return is_device or any(one.program == "tty" for one in word.origins)


def _leaves_no_descriptor(part: Part) -> bool:
    return bool(re.search(r"-\w*n *0+\b", " ".join(word.shown() for word in part.words)))


def _takes_the_input(part: Part) -> bool:
    is_fed = part.feeders or part.inputs or part.reads
    return bool(part.takes_commands and part.runs_shell_code and part.unreadable and not (is_fed or part.elsewhere))


def _may_bind_code(word: Word) -> bool:
    text = word.text
    if text is None or any(name in text.lower() for name in _KEYS_THAT_RUN):
        return True
    return text.startswith("-") and ("x" in text or "f" in text)


def nested_shells(reading: Reading, host: Host) -> Iterator[tuple[Part, tuple[int, int], str]]:
    """Each shell that the command itself names plainly: its part, the place of that word, and bash's name for it."""
    for part in reading.parts:
        is_plain = part.context.span is None and all(one.program in _PLAIN_WRAPPERS for one in part.launchers)
        if not (_takes_the_input(part) and is_plain and part.program in _STOOD_IN_FOR):
            continue
        start, end = part.span
        try:
            command = parse(reading.command[start:end]).commands[0]
        except (ParseError, IndexError):
            continue
        own = [part.path, *part.words]
        words = command.words[-len(own) :] if isinstance(command, tree.Simple) else []
        if not words or [known(word.plain or "") for word in words[1:]] != own[1:]:
            continue
        is_this_shell = re.fullmatch(_THIS_SHELL, reading.command[start:end][words[0].start : words[0].end])
        is_usual = part.program == "guardsh" or host.is_installed(part.path.shown())
        if is_this_shell or (is_usual and known(words[0].plain or "") == part.path):
            yield part, (start + words[0].start, start + words[0].end), _STOOD_IN_FOR[part.program]
