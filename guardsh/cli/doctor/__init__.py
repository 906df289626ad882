"""guardsh doctor: proves that the guard is on."""

from __future__ import annotations

import os

import click

from guardsh.cli.doctor.checks import FAILED, PASSED, WARNING
from guardsh.cli.doctor.harnesses import check_harnesses
from guardsh.cli.doctor.installation import check_installation
from guardsh.cli.setup import HarnessName
from guardsh.cli.shared import counted, echo_json, examples, json_option
from guardsh.model.printable import printable

COLOURS = {PASSED: "green", WARNING: "yellow", FAILED: "red"}


@click.command("doctor", epilog=examples("guardsh doctor", "guardsh doctor claude codex --json"))
@click.argument("harnesses", nargs=-1, type=HarnessName(), metavar="[HARNESS]...")
@json_option
def command(harnesses: tuple[str, ...], as_json: bool) -> None:
    """Check that the guard is on, and say how to mend what is not.

    For each harness found, or each one named: its wiring, and that a harmless command is refused through it. Also the
    policy files and who can write them, bash, the watch, the log, the saves, the fleet and the speed.
    The status is 1 if a check fails.
    """
    checks = [*check_installation(os.environ), *check_harnesses(harnesses, os.environ)]
    failures = sum(check.status == FAILED for check in checks)
    if as_json:
        echo_json({"ok": not failures, "checks": [check._asdict() for check in checks]})
    else:
        for check in checks:
            status = click.style(check.status.ljust(4), fg=COLOURS[check.status], bold=True)
            click.echo(f"{status}  {check.subject}: {printable(check.detail)}")
            if check.fix:
                click.echo(f"      fix: {printable(check.fix)}")
        click.echo(f"{counted(failures, 'check')} failed." if failures else "No check failed.")
    raise SystemExit(1 if failures else 0)
