"""Codex's PreToolUse hook. Codex runs a command that the hook asks about, so an ask is denied."""

from __future__ import annotations

from guardsh.harnesses.hooks.protocol import ToolCall, harness_process
from guardsh.harnesses.start_directory import process_directory

PATCH_HEADINGS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")


class CodexCall(ToolCall):
    harness = "codex"
    shell_tools = ("Bash",)

    def edited_paths(self) -> list[str]:
        if self.tool != "apply_patch":
            return []
        lines = [line.strip().partition(":") for line in self.argument("command").split("\n")]
        return [path.strip() for heading, _, path in lines if heading in PATCH_HEADINGS]

    def start_directory(self) -> str | None:
        # The input's cwd is the one that the model chose for this call.
        process = harness_process()
        return process_directory("codex", process.pid) if process and process.name().startswith("codex") else None

    def shell_is_guarded(self) -> bool:
        return False  # the model may have chosen another shell, and the input does not say
