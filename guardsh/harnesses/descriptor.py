"""What a descriptor may say, with the defaults, and what that tells of a running harness.

A path may begin with `~`, with `$VARIABLE`, or with `./` for the harness's folder. Code is named "module:name" in this
package. Lower layers read the same facts from the shipped bundle.
"""

from __future__ import annotations

import marshal
import posix
import stat

from guardsh.policy.store import shipped
from guardsh.system.files import file_mode, normal_path, text_or_nothing
from guardsh.system.folders import named_paths
from guardsh.system.process import process_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from guardsh.model.caller import Caller


class _Facts:
    def __init__(self, facts: Mapping[str, Any]) -> None:
        vars(self).update(facts)


class EnvelopeFacts(_Facts):
    readers: Sequence[str] = ()  # code that gives an Envelope or None, tried in turn
    starts: Sequence[str] = ()  # they load only for a text that begins with one of these,
    clues: Sequence[str] = ()  # or has one of these near its start
    traces: Sequence[str] = ()  # with one of these, a text that no reader recognises is a changed envelope
    salvage = ""  # code that takes what is still known out of such a text
    bare_by_setup = False  # once it is set up, its model's text arrives unchanged


class HookFacts(_Facts):
    code = "hooks.protocol:ToolCall"
    event: str
    shell_tools: Sequence[str]
    command_optional: Sequence[str] = ()  # those of them that may come without a command
    directory_argument = ""  # theirs that says where the command runs
    file_tools: Mapping[str, str] = {}  # each with its argument: a file if that ends in "path", else a file or a patch
    in_groups = True  # false where its settings list bare commands, with no matcher
    may_be_skipped = False  # as in a folder that is not trusted
    file = ""  # where hooks are set, if not among the other settings
    asking_modes: Sequence[str] = ()  # the permission modes in which its own question waits for a person
    attended_variable = ""  # is "1" where that question certainly reaches one
    for_login_shell = False  # the text is for the account's login shell, and not for bash


class WiringFacts(_Facts):
    code = "wiring.plan:Wiring"
    files: Sequence[str]  # its settings: the first that exists, else the last
    comments = False  # its JSON may have them
    shell = "guardsh"  # the name of the launcher that it starts
    key: Sequence[str] = ()  # the setting that names the shell
    values: Mapping[str, object] = {}  # other settings that it needs
    variable = ""  # the variable that names the shell, or PATH
    inline_settings = ""  # a variable that holds settings, which win over every file
    needs_setup = ""  # why variables alone cannot guard it
    off_switches: Mapping[str, object] = {}  # settings that turn its hooks off
    disabled_hooks: Sequence[str] = ()  # settings that list the commands of hooks to skip
    overridden_by: Sequence[str] = ()  # settings files that win over the user's
    note = ""


class Harness(_Facts):
    title: str
    package: str  # as a runner such as npx names it
    other_names: Sequence[str] = ()
    programs: Sequence[str] = ()  # the file names that it runs under, if not just its own name
    script: str  # in the path of its script, where an interpreter runs it
    runtimes: Sequence[str] = ()  # what its process is then called
    marker: str  # a variable that it gives its model's commands
    model_types = True  # false only where its model is known to have no way to type in a terminal
    session_variables: Sequence[str] = ()  # with none, its process stands for the session
    shell_variables: Sequence[str] = ()  # beside SHELL, those that may name its shell
    prefix_variable = ""  # names a program that gets the command as its only argument, without -c
    project_variable = pid_variable = temporary_variable = ""
    session_file: Mapping[str, str] = {}  # the `path` of JSON with its `cwd`, for `when` a variable hides its process
    directory_options: Sequence[str] = ()  # those that name its project
    serving_words: Sequence[str] = ()  # with one of these it works in projects other than its own directory
    folder: Sequence[str]  # of its settings: the first whose variable is set
    protects: Sequence[str]  # what cmd.guard keeps commands away from
    credentials: Sequence[str] = ()  # its files that are a [secret]
    cue = ""  # a text that all protected paths hold, if its name is not one

    def __init__(self, name: str) -> None:
        facts = shipped()["harnesses"][name]
        super().__init__(facts)
        self.name = name
        self.envelope = EnvelopeFacts(facts.get("envelope", {}))

    @property
    def hook(self) -> HookFacts | None:
        return HookFacts(marshal.loads(vars(self)["hook"])) if "hook" in vars(self) else None

    @property
    def wiring(self) -> WiringFacts:
        return WiringFacts(marshal.loads(vars(self)["wiring"]))

    def home(self, environment: Mapping[str, str]) -> str:
        return named_paths(self.folder, environment)[0]

    def runs_as(self, pid: int) -> bool:
        return process_text(pid, "comm").lstrip(".").startswith((self.name, *self.runtimes))

    def project_of(self, pid: int) -> str | None:
        """Where its process started, on Linux. A kept `cd` moves its shell, but not its project."""
        try:
            directory = posix.readlink(f"/proc/{pid}/cwd")
        except OSError:
            return None
        words = process_text(pid, "cmdline").split("\0")
        if named := _option_value(words, self.directory_options):
            return _folder(normal_path(named if named.startswith("/") else f"{directory}/{named}"))
        return _folder(directory) if set(self.serving_words).isdisjoint(words) else None

    def named_project(self, caller: Caller) -> str | None:
        """The project, by the variables that it sets."""
        environment = caller.environment
        named, pid = _folder(environment.get(self.project_variable, "")), environment.get(self.pid_variable, "")
        if named or not pid.isdigit():
            return named
        is_parent = pid == str(caller.parent)
        directory = self.project_of(caller.parent) if is_parent else None
        if directory or not (self.session_file and (is_parent or self.session_file["when"] in environment)):
            return directory
        from guardsh.system.quick_json import loads

        try:
            return _folder(
                loads(text_or_nothing(self.home(environment) + self.session_file["path"][1:].format(pid=pid)))["cwd"]
            )
        except (ValueError, LookupError, TypeError, AttributeError):
            return None


def all_harnesses() -> list[Harness]:
    return [Harness(name) for name in shipped()["harnesses"]]


def load_code(reference: str) -> Any:
    module, _, name = f"guardsh.harnesses.{reference}".partition(":")
    return getattr(__import__(module, fromlist=[name]), name)


def find_caller(names: list[str], caller: Caller) -> tuple[str, str | None]:
    """Of the harnesses whose markers are set, the one that started this shell, and its project.

    A shell that some other program started further down stands where that program put it.
    """
    # Two may run as "node". The one that tells its process id would have been known by that.
    for harness in sorted(map(Harness, names), key=lambda harness: bool(harness.pid_variable)):
        directory = harness.named_project(caller)
        if directory or harness.runs_as(caller.parent):
            return harness.name, directory or harness.project_of(caller.parent)
    return names[0], None


def _option_value(words: list[str], options: Sequence[str]) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        option, equals, attached = word.partition("=")
        if option in options:
            return attached if equals else following
        if word == "--":
            break
    return ""


def _folder(path: str) -> str | None:
    return path if path.startswith("/") and stat.S_ISDIR(file_mode(path)) else None
