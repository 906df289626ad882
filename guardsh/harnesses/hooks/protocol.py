"""What the three hook protocols have in common."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

DENY = "deny"
ASK = "ask"
SHELLS = ("sh", "bash", "dash", "zsh")


class HookInputError(ValueError):
    pass


class ToolCall(ABC):
    """The input of one hook call."""

    harness: str
    shell_tools: tuple[str, ...]
    file_tools: tuple[str, ...] = ()

    def __init__(self, fields: Any, environment: Mapping[str, str]) -> None:
        if not isinstance(fields, dict):
            raise HookInputError("the hook's input is not a JSON object")
        self.fields = fields
        self.environment = environment
        self.tool = text_at(fields, "tool_name")

    def argument(self, name: str) -> str:
        return text_at(self.fields.get("tool_input"), name)

    def command(self) -> str | None:
        return self.argument("command") if self.tool in self.shell_tools else None

    def edited_paths(self) -> list[str]:
        return [self.argument("file_path")] if self.tool in self.file_tools else []

    def cwd(self) -> str:
        return os.path.abspath(text_at(self.fields, "cwd") if "cwd" in self.fields else ".")

    def session(self) -> str:
        """What the hook and the shell can both tell this run of the harness by."""
        return str(self.fields.get("session_id", ""))

    def can_ask(self) -> bool:
        """Whether the harness's own question is known to stop the call until a person agrees."""
        return False

    def is_attended(self) -> bool:
        """Whether that question will certainly reach a person. If not, its text may be all that the model gets."""
        return False

    @abstractmethod
    def start_directory(self) -> str | None: ...

    @abstractmethod
    def shell_is_guarded(self) -> bool:
        """Whether guardsh will see the command again, as the shell. Only the audit log depends on it."""

    @staticmethod
    def reply(decision: str, reason: str) -> dict[str, object]:
        details = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": details}


def text_at(fields: object, name: str) -> str:
    value = fields.get(name) if isinstance(fields, dict) else None
    if not isinstance(value, str):
        raise HookInputError(f"the hook's input has no text at {name}")
    return value


def harness_process() -> psutil.Process | None:
    """The nearest ancestor that is not a shell."""
    import psutil

    try:
        return next((parent for parent in psutil.Process().parents() if parent.name() not in SHELLS), None)
    except psutil.Error:
        return None
