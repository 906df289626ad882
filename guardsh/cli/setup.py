"""guardsh setup: wires a harness to guardsh, or takes the wiring out."""

from __future__ import annotations

import difflib
import os

import click

from guardsh.cli.shared import examples
from guardsh.harnesses.descriptor import all_harnesses
from guardsh.harnesses.wiring.changes import Change, changes_to_undo, changes_to_wire, remove_empty_folders
from guardsh.harnesses.wiring.documents import WiringError
from guardsh.harnesses.wiring.plan import Wiring, wiring_of
from guardsh.judge.loading import compile_ahead
from guardsh.model.printable import printable

DIFF_COLOURS = {"+": "green", "-": "red"}


class HarnessName(click.Choice[str]):
    def __init__(self) -> None:
        super().__init__([harness.name for harness in all_harnesses()], case_sensitive=False)

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        name = next((harness.name for harness in all_harnesses() if value.lower() in harness.other_names), value)
        return super().convert(name, param, ctx)


@click.command(
    "setup",
    epilog=f"HARNESS is one of: {', '.join(HarnessName().choices)}.\n\n"
    + examples("guardsh setup claude --dry-run", "guardsh setup codex", "guardsh setup codex --undo"),
)
@click.argument("harness", type=HarnessName(), metavar="HARNESS")
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option("--undo", is_flag=True, help="Take back what set-up did.")
def command(harness: str, dry_run: bool, undo: bool) -> None:
    """Put guardsh under an agent harness, for this account.

    Writes the launchers, settings and hook that the harness needs, and shows each change. The rest of its settings
    stay as they are, and repeating it changes nothing.
    """
    wiring = wiring_of(harness, os.environ)
    try:
        (_undo if undo else _wire)(wiring, dry_run)
    except WiringError as error:
        raise click.ClickException(f"{printable(str(error))}. Nothing was changed.") from None


def _wire(wiring: Wiring, dry_run: bool) -> None:
    plan = wiring.plan()
    changes = changes_to_wire(wiring, plan)
    to_do = [*plan.missing, *wiring.conflicts(plan)]
    _make(changes, dry_run)
    if not dry_run:
        compile_ahead()  # pip and pipx leave this undone
    for note in plan.notes:
        click.echo(f"Note: {printable(note)}")
    for step in to_do:
        click.echo(f"{click.style('To do', fg='yellow', bold=True)}: {printable(step)}")
    if to_do:
        click.echo(f"{wiring.title} is not guarded until that is done.")
    elif not changes:
        click.echo(f"{wiring.title} is already set up: nothing to change.")
    elif not dry_run:
        click.echo(f"{wiring.title} is set up. Restart it, and run `guardsh doctor` to check.")


def _undo(wiring: Wiring, dry_run: bool) -> None:
    changes = changes_to_undo(wiring)
    _make(changes, dry_run)
    if not changes:
        click.echo(f"{wiring.title} is not set up: nothing to undo.")
    elif not dry_run:
        remove_empty_folders(wiring)
        click.echo(f"{wiring.title} no longer runs under guardsh. Restart it.")


def _make(changes: list[Change], dry_run: bool) -> None:
    for change in changes:
        _show(change)
        if not dry_run:
            _apply(change)
    if dry_run and changes:
        click.echo("This was a dry run: nothing was changed.")


def _apply(change: Change) -> None:
    try:
        change.apply()
    except OSError as error:
        by_hand = "" if change.own_mode else ", or make the change above by hand"
        raise click.ClickException(
            f"{printable(str(change.path))} cannot be written: {error.strerror}. Mend that{by_hand}, and try again."
        ) from None


def _show(change: Change) -> None:
    verb = "create" if change.before is None else "remove" if change.after is None else "change"
    click.secho(f"{verb} {printable(str(change.path))}", bold=True)
    if change.own_mode:
        return
    # No lines of context: they may hold the user's keys.
    diff = difflib.unified_diff((change.before or "").splitlines(), (change.after or "").splitlines(), n=0)
    for line in list(diff)[2:]:
        if line[0] in DIFF_COLOURS:
            click.secho(f"  {line[0]} {printable(line[1:].expandtabs(2))}", fg=DIFF_COLOURS[line[0]])
