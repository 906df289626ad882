"""One call of a hook, in Claude Code's protocol. Other harnesses follow it, and override where they differ."""

from __future__ import annotations

from guardsh.model.caller import Caller
from guardsh.programs.shell_line import SHELLS
from guardsh.system.files import normal_path
from guardsh.system.hints import Any
from guardsh.system.process import process_text
from guardsh.system.real_bash import is_guardsh

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.harnesses.descriptor import Harness, HookFacts

DENY = "deny"
ASK = "ask"
PATCH_HEADINGS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")


class ToolCall:
    def __init__(self, harness: Harness, facts: HookFacts, fields: Any, caller: Caller) -> None:
        self.harness, self.facts, self.fields, self.caller = harness, facts, self.translated(fields), caller
        self.tool = _text_at(self.fields, "tool_name")

    @staticmethod
    def translated(fields: Any) -> Any:
        """The hook's input, under Claude Code's names."""
        return fields

    @staticmethod
    def sample(tool: str, command: str, cwd: str) -> dict[str, object]:
        """The least input that asks about `command`."""
        return {"cwd": cwd, "tool_name": tool, "tool_input": {"command": command}}

    def argument(self, name: str) -> str:
        return _text_at(self.fields.get("tool_input"), name)

    def commands(self) -> list[str]:
        """What will run, and then whatever else the call may turn out to mean."""
        has_none = self.tool in self.facts.command_optional and "command" not in self.fields["tool_input"]
        return [self.argument("command")] if self.tool in self.facts.shell_tools and not has_none else []

    def is_input(self) -> bool:
        """Whether the text is typed at a running program. The shell gets what that leaves unread."""
        return False

    def as_bash(self, command: str) -> str:
        """The text by which bash would do what the harness does with `command`."""
        shell = login_shell(self.caller.uid) if self.facts.for_login_shell else "bash"
        if shell == "bash" or shell not in SHELLS:
            return command
        from guardsh.harnesses.envelopes import quoted

        return f"{shell} -c -- {quoted(command)}"

    def edited_paths(self) -> list[str]:
        if self.tool not in self.facts.file_tools:
            return []
        given, name = self.fields.get("tool_input"), self.facts.file_tools[self.tool]
        text = given if isinstance(given, str) else self.argument(name)
        if name.endswith("path") and not isinstance(given, str):
            return [text]  # also where it is spelt like a patch
        lines = [line.strip().partition(":") for line in text.split("\n")]
        return [path.strip() for heading, _, path in lines if heading in PATCH_HEADINGS] or [text]

    def cwd(self) -> str:
        name = self.facts.directory_argument
        named = name and self.tool in self.facts.shell_tools and self.fields["tool_input"].get(name)
        if not named:
            return self.given_cwd()
        return normal_path(named if named.startswith("/") else f"{self.given_cwd()}/{named}")

    def given_cwd(self) -> str:
        return normal_path(_text_at(self.fields, "cwd") if "cwd" in self.fields else self.caller.directory or ".")

    def start_directory(self) -> str | None:
        if self.harness.project_variable:
            return self.caller.environment.get(self.harness.project_variable)
        pid = self.process()
        return self.harness.project_of(pid) if self.harness.runs_as(pid) else None

    def process(self) -> int:
        """The nearest ancestor that is not a shell, on Linux."""
        pid = self.caller.parent
        while process_text(pid, "comm").strip() in SHELLS:
            pid = int(process_text(pid, "stat").rpartition(")")[2].split()[1])
        return pid

    def can_ask(self) -> bool:
        """Whether the harness's own question is known to stop the call until a person agrees."""
        return self.fields.get("permission_mode", "default") in self.facts.asking_modes

    def is_attended(self) -> bool:
        """Whether that question will certainly reach a person. If not, its text may be all that the model gets."""
        return self.caller.environment.get(self.facts.attended_variable) == "1"

    def shell_is_guarded(self) -> bool:
        """Whether guardsh will certainly see the command again, as the shell."""
        if self.harness.wiring.variable == "PATH":
            # guardsh has already taken its link off the hook's own PATH.
            path = f"\0{process_text(self.process(), 'environ')}".partition("\0PATH=")[2].partition("\0")[0]
            return any(is_guardsh(f"{folder}/bash") for folder in path.split(":"))
        return any(is_guardsh(self.caller.environment.get(name, "")) for name in self.harness.shell_variables)

    @staticmethod
    def reply(event: str, decision: str, reason: str, arguments: dict[str, object] | None) -> dict[str, object]:
        """`arguments` take the place of the call's own."""
        details = {"hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {**details, **({"updatedInput": arguments} if arguments else {})}}


def login_shell(uid: int) -> str:
    import pwd

    try:
        return pwd.getpwuid(uid).pw_shell.rpartition("/")[2]
    except KeyError:
        return "bash"


def _text_at(fields: object, name: str) -> str:
    value = fields.get(name) if isinstance(fields, dict) else None
    if not isinstance(value, str):
        raise ValueError(f"the hook's input has no text at {name}")
    return value
