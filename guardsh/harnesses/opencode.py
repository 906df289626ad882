"""opencode takes a shell from its settings, and passes the model's command unchanged."""

from __future__ import annotations

import json
from pathlib import Path

from guardsh.harnesses.wiring import jsonc
from guardsh.harnesses.wiring.documents import WiringError
from guardsh.harnesses.wiring.plan import OneRun, Plan, Setting, Wiring, launcher_at

FILE_NAMES = ("opencode.jsonc", "opencode.json")  # the first wins
INLINE_SETTINGS = "OPENCODE_CONFIG_CONTENT"


class OpencodeWiring(Wiring):
    name = "opencode"
    title = "opencode"
    package = "opencode-ai"

    @property
    def settings_folder(self) -> Path:
        return self.config_home() / "opencode"

    def plan(self) -> Plan:
        paths = [self.settings_folder / name for name in FILE_NAMES]
        path = next((path for path in paths if path.exists()), paths[-1])
        return Plan([launcher_at(self.launcher)], [Setting(path, "jsonc", ("shell",), str(self.launcher))])

    def one_run(self) -> OneRun:
        # A "shell" in any settings file wins over SHELL, but not over this variable.
        try:
            settings = {**jsonc.loads(self.environment.get(INLINE_SETTINGS) or "{}"), "shell": str(self.launcher)}
        except (ValueError, TypeError):
            raise WiringError(f"{INLINE_SETTINGS} does not hold a JSON object") from None
        variables = {"SHELL": str(self.launcher), INLINE_SETTINGS: json.dumps(settings)}
        return OneRun([launcher_at(self.launcher)], variables)

    def overriding_files(self, cwd: Path) -> list[Path]:
        named = [Path(path) for path in [self.environment.get("OPENCODE_CONFIG")] if path]
        return [*named, *(folder / name for folder in (cwd, cwd / ".opencode") for name in FILE_NAMES)]
