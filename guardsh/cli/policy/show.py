"""`guardsh policy show`: the policy in force, and where each piece comes from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

import click

from guardsh.cli.policy.listing import rule_as_json, rule_line
from guardsh.cli.review.warnings import without_effect
from guardsh.cli.shared import current_folder, echo_json, examples, json_option, policies_for, policy_option
from guardsh.model.printable import printable
from guardsh.policy.editing import toml_value
from guardsh.policy.model import PACK, SETTINGS, Policy, Rule


@click.command(
    "show",
    epilog=examples("guardsh policy show", "guardsh policy show --cwd /srv/app --json"),
)
@policy_option
@click.option("--cwd", type=click.Path(), metavar="DIR", help="Take the project files of this folder.")
@click.option("--all", "with_packs", is_flag=True, help="Also list each Allow of the packs.")
@json_option
def command(policy_paths: tuple[str, ...], cwd: str | None, with_packs: bool, as_json: bool) -> None:
    """Show each setting and rule in force, with its origin."""
    policy = policies_for(policy_paths)(os.path.abspath(cwd) if cwd else current_folder())
    if as_json:
        echo_json(_as_json(policy))
        return
    sections = {
        "Files": list(_file_lines(policy)) or ["none; `guardsh policy init` starts one"],
        "Digest": [policy.digest],
        "Settings": list(_setting_lines(policy)),
        "Rules": list(_rule_lines(policy, with_packs)) or ["none"],
        "Without effect": [printable(f"{one.origin}: {one.message}") for one in without_effect(policy)],
        "Defaults": list(_default_lines(policy)),
    }
    shown = [(click.style(title, bold=True), *lines) for title, lines in sections.items() if lines]
    click.echo("\n\n".join("\n  ".join(lines) for lines in shown))


def _as_json(policy: Policy) -> dict[str, object]:
    return {
        "files": [{"path": file.path, "layer": file.layer, "tighten_only": only} for file, only in policy.layered],
        "digest": policy.digest,
        "settings": {name: {"value": one, "origin": policy.origins.get(name)} for name, one in _settings(policy)},
        "packs": policy.packs,
        "rules": [rule_as_json(rule) for rule in policy.all_rules()],
        "without_effect": [warning.as_json() for warning in without_effect(policy)],
        "defaults": [
            {"id": default.id, "pack": default.pack or None, "justification": default.justification}
            for default in policy.all_defaults()
        ],
    }


def _file_lines(policy: Policy) -> Iterator[str]:
    for file, tighten_only in policy.layered:
        yield f"{file.layer:8}{printable(file.path)}{_aside('may only tighten' if tighten_only else '')}"


def _settings(policy: Policy) -> Iterator[tuple[str, Any]]:
    yield from ((name, getattr(policy, name)) for name in (*SETTINGS, "approver", "approver_timeout"))
    for key, value in policy.fleet.items():
        # A server's address may hold a password.
        yield f"fleet.{key}", [re.sub(r"[^/]*@", "", one) for one in value] if key == "server" else value


def _setting_lines(policy: Policy) -> Iterator[str]:
    for name, value in _settings(policy):
        yield f"{name} = {toml_value(value)}{_aside(policy.origins.get(name.partition('.')[0], ''))}"
    yield f"packs = {toml_value(policy.packs)}"


def _rule_lines(policy: Policy, with_packs: bool) -> Iterator[str]:
    rules = policy.all_rules()
    shown = [rule for rule in rules if with_packs or rule.layer != PACK]
    for rule in shown:
        yield rule_line(rule, 6) + _aside(f"{rule.layer}, {rule.origin}")
        yield from (f"       {printable(detail)}" for detail in _details(rule))
    if len(shown) < len(rules):
        yield f"{len(rules) - len(shown)} Allows of packs; --all lists them"


def _details(rule: Rule) -> Iterator[str]:
    yield from (f"except {pattern}" for pattern in rule.excepts)
    if rule.id or rule.justification:
        yield ": ".join(filter(None, (rule.id, rule.justification)))


def _default_lines(policy: Policy) -> Iterator[str]:
    defaults = policy.all_defaults()
    width = max((len(default.id) for default in defaults), default=0)
    return (f"{default.id:{width}}  {default.justification}" for default in defaults)


def _aside(text: str) -> str:
    return click.style(f"  ({printable(text)})", dim=True) if text else ""
