"""Cline's hooks are scripts in a folder, and no setting names them."""

from __future__ import annotations

import shlex

from guardsh.harnesses.wiring.documents import WiringError, read_text
from guardsh.harnesses.wiring.plan import OwnFile, Plan, Wiring, launcher_at

HEADING = "#!/bin/sh\n# Written by `guardsh setup cline`. Cline goes on after a hook that fails, whatever its status.\n"
CANCEL = '{"cancel": true, "errorMessage": "guardsh could not judge this call. Run guardsh doctor."}'


class ClineWiring(Wiring):
    def plan(self) -> Plan:
        script = self.settings_file()
        if not (read_text(script) or HEADING).startswith(HEADING):
            raise WiringError(f"{script} is not guardsh's. Name it {script.stem}.sh, which Cline runs as well")
        text = f"{HEADING}{shlex.quote(str(self.launcher))} hook {self.name} || echo {shlex.quote(CANCEL)}\n"
        return Plan([launcher_at(self.launcher), OwnFile(script, text, 0o755)])
