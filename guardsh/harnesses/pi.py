"""pi takes a shell from its settings, and passes the model's command unchanged."""

from __future__ import annotations

from pathlib import Path

from guardsh.harnesses.wiring.documents import WiringError
from guardsh.harnesses.wiring.plan import OneRun, Plan, Setting, Wiring, launcher_at


class PiWiring(Wiring):
    name = "pi"
    title = "pi"
    package = "@mariozechner/pi-coding-agent"

    @property
    def settings_folder(self) -> Path:
        return self.moved("PI_CODING_AGENT_DIR", self.home / ".pi/agent")

    def plan(self) -> Plan:
        setting = Setting(self.settings_folder / "settings.json", "json", ("shellPath",), str(self.launcher))
        return Plan([launcher_at(self.launcher)], [setting])

    def one_run(self) -> OneRun:
        raise WiringError("it takes its shell only from shellPath in its settings, and otherwise starts /bin/bash")

    def overriding_files(self, cwd: Path) -> list[Path]:
        return [cwd / ".pi/settings.json"]
