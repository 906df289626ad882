"""The harnesses that guardsh can be wired into."""

from __future__ import annotations

from guardsh.harnesses.claude.wiring import ClaudeWiring
from guardsh.harnesses.codex.wiring import CodexWiring
from guardsh.harnesses.gemini.wiring import GeminiWiring
from guardsh.harnesses.mini.wiring import MiniWiring
from guardsh.harnesses.opencode import OpencodeWiring
from guardsh.harnesses.pi import PiWiring
from guardsh.harnesses.wiring.plan import Wiring

WIRINGS: dict[str, type[Wiring]] = {
    wiring.name: wiring for wiring in (ClaudeWiring, CodexWiring, GeminiWiring, OpencodeWiring, PiWiring, MiniWiring)
}
OTHER_NAMES = {"claude-code": "claude", "gemini-cli": "gemini", "mini-swe-agent": "mini"}
