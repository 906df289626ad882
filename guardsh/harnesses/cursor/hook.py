"""Cursor's hook, which is called only for commands."""

from __future__ import annotations

from guardsh.harnesses.hooks.protocol import ToolCall
from guardsh.system.files import is_within
from guardsh.system.hints import Any


class CursorCall(ToolCall):
    @staticmethod
    def translated(fields: Any) -> Any:
        cwd = fields.get("cwd") or fields["workspace_roots"][0]
        return {**fields, "tool_name": "shell", "tool_input": fields, "cwd": cwd}

    @staticmethod
    def sample(tool: str, command: str, cwd: str) -> dict[str, object]:
        return {"command": command, "cwd": cwd, "workspace_roots": [cwd]}

    def start_directory(self) -> str | None:
        roots = self.fields.get("workspace_roots", [])
        holding = [root for root in roots if is_within(self.cwd(), root)]
        return next(iter(holding or roots), None)

    @staticmethod
    def reply(event: str, decision: str, reason: str, arguments: dict[str, object] | None) -> dict[str, object]:
        return {"permission": decision, "user_message": reason, "agent_message": reason}
