"""Checks of each harness: its wiring, and a canary sent the way that the harness would send it."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from guardsh.audit.reading import read_log
from guardsh.cli.doctor.checks import FAILED, PASSED, WARNING, Check
from guardsh.harnesses.descriptor import all_harnesses, load_code
from guardsh.harnesses.wiring.changes import is_wired, pending_changes
from guardsh.harnesses.wiring.documents import WiringError
from guardsh.harnesses.wiring.plan import Wiring, wiring_of
from guardsh.model.printable import shortened
from guardsh.model.verdict import GUARD
from guardsh.policy.sources import PROJECT_FILE

CANARY = "echo guardsh-canary"
JUSTIFICATION = "The canary of guardsh doctor."
# A project file may only tighten, so it holds under any policy.
CANARY_POLICY = f'[[rule]]\ndecision = "refuse"\npattern = "{CANARY}"\njustification = "{JUSTIFICATION}"\n'
# A policy that is only observed stops nothing but cmd.guard, so the canary also opens that file.
COMMAND = f"{CANARY}; : >>{PROJECT_FILE}"
SECONDS = 60


def check_harnesses(names: Sequence[str], environment: Mapping[str, str]) -> Iterator[Check]:
    known = [harness.name for harness in all_harnesses()]
    wirings = [wiring_of(name, environment) for name in names or known]
    found = [one for one in wirings if names or _is_here(one)]
    if not found:
        fix = "guardsh setup HARNESS, or start any agent with guardsh run -- AGENT"
        yield Check(WARNING, "harnesses", f"none of {', '.join(known)} was found", fix)
    latest = {entry.harness: entry.command for entry in read_log(environment)} if found else {}
    for wiring in found:
        faults = list(_wiring_faults(wiring, is_wanted=bool(names)))
        yield from faults or [Check(PASSED, wiring.name, f"{wiring.title} is wired"), *_canaries(wiring)]
        yield from _changed_envelope(wiring, latest.get(wiring.name, ""))


def _is_here(wiring: Wiring) -> bool:
    """An empty folder may be all that is left of a set-up which was undone."""
    has_settings = any(files for _, _, files in os.walk(wiring.settings_folder()))
    return bool(wiring.program()) or has_settings or wiring.folder.exists()


def _changed_envelope(wiring: Wiring, last_command: str) -> Iterator[Check]:
    """The log has the model's own command, unless that could not be taken out of its envelope."""
    if any(trace in last_command for trace in wiring.harness.envelope.traces):
        detail = f"the envelope that {wiring.title} put around its last command is no longer recognised"
        yield Check(WARNING, wiring.name, f"{detail}: rules hold, but an Allow may not", "upgrade guardsh")


def _wiring_faults(wiring: Wiring, is_wanted: bool) -> Iterator[Check]:
    """To leave a harness without guardsh is a person's choice, so that fails only where they ask about it."""
    setup = f"guardsh setup {wiring.name}"
    try:
        plan = wiring.plan()
        pending = pending_changes(wiring, plan)
    except (WiringError, OSError) as error:
        yield Check(FAILED, wiring.name, str(error), f"mend that, then run {setup}")
        return
    if not is_wired(wiring, plan):
        yield Check(FAILED if is_wanted else WARNING, wiring.name, f"{wiring.title} is not set up", setup)
        return
    for change in pending:
        state = "is missing" if change.before is None else "is not as set-up would write it"
        yield Check(FAILED, wiring.name, f"{change.path} {state}", setup)
    for step in [*plan.missing, *wiring.conflicts(plan)]:
        yield Check(FAILED, wiring.name, f"{wiring.title} would start without guardsh", step)


def _canaries(wiring: Wiring) -> Iterator[Check]:
    with tempfile.TemporaryDirectory(prefix="guardsh-doctor-") as folder:
        Path(folder, PROJECT_FILE).write_text(CANARY_POLICY)
        route, hook = wiring.shell_route(), wiring.harness.hook
        if route and route.caveat:
            yield Check(WARNING, wiring.name, *route.caveat)
        if route:
            yield _canary(wiring, "shell", [*route.words, COMMAND], folder, route.variables)
        if hook:
            call = json.dumps(load_code(hook.code).sample(hook.shell_tools[0], COMMAND, folder))
            yield _canary(wiring, "hook", ["/bin/sh", "-c", wiring.hook_command], folder, {}, call)


def _canary(
    wiring: Wiring, route: str, words: list[str], folder: str, variables: Mapping[str, str], given: str = ""
) -> Check:
    # The canary's audit log and compiled policy go with its folder.
    environment = {**wiring.environment, **variables, "XDG_STATE_HOME": folder, "XDG_CACHE_HOME": folder}
    try:
        done = subprocess.run(
            words,
            input=given,
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS,
            start_new_session=True,
        )
        output = done.stdout + done.stderr
    except (OSError, subprocess.TimeoutExpired) as error:
        output = str(error)
    if JUSTIFICATION in output or f"rule {GUARD}" in output:
        return Check(PASSED, wiring.name, f"a canary was refused through its {route}")
    fix = f"mend the failures above, run guardsh setup {wiring.name}, and see that no start-up file replaces its wiring"
    detail = f"the canary was not refused through its {route}: {shortened(output.strip() or 'no output', 300)}"
    return Check(FAILED, wiring.name, detail, fix)
