"""Bash's command line, read as bash reads it."""

from __future__ import annotations

import posix
import stat

from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.errors import ShellError
from guardsh.model.words import known
from guardsh.policy.store import shipped
from guardsh.programs.shell_line import ShellLine
from guardsh.system.files import file_mode
from guardsh.system.hints import Mapping

USAGE_ERROR = 2


class Invocation:
    """What one command line asks bash to do. With neither `command` nor `script`, the commands are on stdin."""

    __slots__ = (
        "name", "words", "operands_at", "command", "script", "arguments", "options", "startup_files",
        "interactive", "has_no_comments", "only_prints", "only_checks",
    )  # fmt: skip

    def __init__(self, shell_name: str, words: list[str], environment: Mapping[str, str]) -> None:
        self.name = shell_name if shell_name in ("sh", "rbash") else "bash"  # bash acts on these two names
        self.words = ["-c", *words] if _is_prefixed_command(words, environment) else words
        line = ShellLine([known(word) for word in self.words], ["posix"] * (self.name == "sh"))
        if line.error:
            raise ShellError(f"{line.error} (see guardsh --help)", USAGE_ERROR)
        self.only_prints = line.only_prints and "--" + line.only_prints.lstrip("-")  # after which bash exits
        self.options = line.options | _inherited_options(environment)
        self.startup_files = tuple(word.shown() for word in line.startup_files)
        self.interactive, self.has_no_comments = line.interactive, line.has_no_comments
        # An interactive shell ignores -n.
        self.only_checks = "noexec" in line.options and not (line.interactive or (line.reads_stdin and posix.isatty(0)))
        self.operands_at = len(self.words) - len(line.operands)
        operands = self.words[self.operands_at :]
        self.command = operands[0] if line.has_command and operands else None
        self.script = None if line.has_command or line.reads_stdin else operands[0]
        if line.reads_stdin:
            self.arguments = (self.name, *operands)
        else:
            self.arguments = tuple(operands[line.has_command :]) or (self.name,)

    def call(self, caller: Caller, workdir: str | None, text: str = "", unseen: str = "") -> Call:
        """`text` is the script, where there is no command."""
        if self.interactive and self.command is None and not unseen:
            unseen = "an interactive shell (-i) runs commands that guardsh cannot see"
        return Call(
            text if self.command is None else self.command,
            caller.directory,
            workdir=workdir,
            arguments=self.arguments,
            options=frozenset(self.options),
            startup_files=self.startup_files,
            unseen=unseen,
        )


def _inherited_options(environment: Mapping[str, str]) -> set[str]:
    names = {*environment.get("SHELLOPTS", "").split(":"), *environment.get("BASHOPTS", "").split(":")}
    if "POSIXLY_CORRECT" in environment or "POSIX_PEDANTIC" in environment:
        names.add("posix")
    return names - {""}


def _is_prefixed_command(words: list[str], environment: Mapping[str, str]) -> bool:
    """Whether a harness has given the command as the only argument, without -c."""
    if len(words) != 1 or words[0].startswith(("-", "+")):
        return False
    if not any(environment.get(facts.get("prefix_variable", "")) for facts in shipped()["harnesses"].values()):
        return False
    # A hook's command may be just the path of a program. Any other file is a script for this shell.
    word = words[0]
    return not file_mode(word) or stat.S_ISDIR(file_mode(word)) or ("/" in word and posix.access(word, posix.X_OK))
