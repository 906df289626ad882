"""guardsh run: starts an agent beneath the watch, or else with guardsh as its shell. None of its files change."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

import click

from guardsh.cli.setup import HarnessName
from guardsh.cli.shared import examples
from guardsh.harnesses.descriptor import all_harnesses
from guardsh.harnesses.wiring.changes import changes_to_write, pending_changes
from guardsh.harnesses.wiring.documents import WiringError
from guardsh.harnesses.wiring.plan import OneRun, Wiring, launcher_at, naming, wiring_of
from guardsh.model.printable import printable
from guardsh.system.folders import user_data
from guardsh.system.process import original_environment
from guardsh.system.real_bash import become, find_bash
from guardsh.watch.ability import become_watched

RUNNERS = ("npx", "bunx", "pnpx", "pnpm", "yarn", "npm", "uvx", "pipx", "node", "env")


@click.command(
    "run",
    context_settings={"allow_interspersed_args": False},
    epilog=examples(
        "guardsh run -- claude",
        "guardsh run -- npx @google/gemini-cli",
        "guardsh run --harness claude -- ./start-agent",
    ),
)
@click.option("--harness", type=HarnessName(), help="Which harness AGENT starts, where its name does not say.")
@click.option("--no-watch", is_flag=True, help="Work through the environment, as where the kernel cannot watch.")
@click.argument("agent", nargs=-1, required=True, type=click.UNPROCESSED)
def command(harness: str | None, no_watch: bool, agent: tuple[str, ...]) -> None:
    """Start AGENT under guardsh, for this run only.

    On Linux every program that it starts is judged, whichever agent it is. Elsewhere, and with --no-watch, guardsh is
    named as the shell in its environment. For a harness that ignores that, run says why and starts nothing, unless
    `guardsh setup` has wired that harness.
    """
    environment = original_environment()
    program = shutil.which(agent[0], path=environment.get("PATH"))
    if program is None:
        raise click.ClickException(f"{printable(agent[0])} was not found, or cannot be run.")
    if not no_watch:
        cause = become_watched(lambda: become(program, [*agent], environment), environment)
        click.echo(f"guardsh: nothing can be watched here: {cause}. Only the agent's shell is guarded.", err=True)
    become(*_through_environment(program, agent, harness, environment))


def _through_environment(
    program: str, agent: tuple[str, ...], harness: str | None, environment: dict[str, str]
) -> tuple[str, list[str], dict[str, str]]:
    """Writes the launchers, and gives the program, words and environment that start `agent` with them."""
    name = harness or _harness_of(agent)
    run = _for_harness(name, environment) if name else _for_unknown_agent(environment)
    if not name:
        click.echo(
            f"guardsh: {printable(agent[0])} is not a known harness. It is guarded only if it takes its shell from "
            "SHELL or PATH: check that a refused command stops.",
            err=True,
        )
    for change in changes_to_write(run.files):
        change.apply()
    words = [*agent, *run.arguments]
    if _looks_for_bash_on_path(program):
        # It would find guardsh, which takes its own link off PATH before the agent starts.
        program, words = find_bash(environment), ["bash", program, *words[1:]]
    return program, words, environment | run.variables


def _harness_of(agent: tuple[str, ...]) -> str | None:
    names = {name: one.name for one in all_harnesses() for name in (one.name, one.package, *one.other_names)}
    for word in agent if Path(agent[0]).name in RUNNERS else agent[:1]:
        unversioned = re.sub(r"(?<=.)(@|==)[^/]*$", "", word)
        found = names.get(unversioned) or names.get(Path(unversioned).stem)
        if found:
            return found
    return None


def _for_harness(name: str, environment: dict[str, str]) -> OneRun:
    try:
        return wiring_of(name, environment, for_one_run=True).one_run()
    except WiringError as error:
        wiring = wiring_of(name, environment)
        if _is_set_up(wiring):
            return OneRun([], {})
        raise click.ClickException(
            f"{wiring.title} cannot be guarded through the environment: {printable(str(error))}. "
            f"Run `guardsh setup {name}` instead."
        ) from None


def _is_set_up(wiring: Wiring) -> bool:
    try:
        plan = wiring.plan()
        return not (plan.missing or pending_changes(wiring, plan) or wiring.conflicts(plan))
    except WiringError:
        return False


def _for_unknown_agent(environment: dict[str, str]) -> OneRun:
    """Every way that works through variables alone."""
    shell = Path(user_data(environment), "runs", "other", "bash")
    variables = ["SHELL", "PATH", *(one.wiring.variable for one in all_harnesses() if one.wiring.variable)]
    return OneRun([launcher_at(shell)], naming(shell, variables, environment))


def _looks_for_bash_on_path(program: str) -> bool:
    if not os.access(program, os.R_OK):
        return False
    with open(program, "rb") as file:
        return bool(re.fullmatch(rb"#! *\S*/env +bash\s*", file.readline(100)))
