"""`guardsh policy remove`: take a rule out."""

from __future__ import annotations

from collections.abc import Iterable

import click

from guardsh.cli.policy.target import EditedFile, target_options
from guardsh.cli.shared import echo_json, examples, json_option
from guardsh.model.printable import printable
from guardsh.policy.compiler import CONDITIONS, DECISIONS
from guardsh.policy.document import Document, TomlTable
from guardsh.policy.editing import without_rules
from guardsh.policy.sources import PolicyText

_ELSEWHERE = "`guardsh policy show` lists the rules with their layers; for another layer, give --layer."


@click.command(
    "remove",
    epilog=examples(
        "guardsh policy remove prod-cluster",
        "guardsh policy remove 'terraform destroy **'",
        "guardsh policy remove allow cmd.download-run",
        "guardsh policy remove policy.toml:12",
    ),
)
@click.argument("words", metavar="[DECISION] RULE", nargs=-1, required=True)
@target_options
@json_option
def command(words: tuple[str, ...], layer: str | None, file: str | None, as_json: bool) -> None:
    """Remove a rule.

    RULE is its id, its pattern, one of its globs, the default that it is over, or FILE:LINE as `policy show` gives it.
    """
    *decisions, name = words
    if len(decisions) > 1 or (decisions and decisions[0].lower() not in DECISIONS):
        raise click.UsageError("Give the pattern as one quoted argument.")
    decision = DECISIONS[decisions[0].lower()] if decisions else None
    chosen = EditedFile.chosen(layer, file)
    target = _holder([chosen] if file else chosen.whole_layer(), decision, name)
    with target.editing():
        source = target.read()
        entries = _named(source, decision, name)
        content = without_rules(source, [int(entry.place[-1]) for entry in entries])
        target.validate(content)
        target.save(content)
    if as_json:
        echo_json({"removed": [{**entry.values, "path": target.path, "line": entry.line()} for entry in entries]})
        return
    for entry in entries:
        click.echo(f"Removed from {_described(entry)}")


def _holder(targets: list[EditedFile], decision: str | None, name: str) -> EditedFile:
    """The one file that holds the one rule meant. Copies of a rule count as one."""
    found = [(target, entry) for target in targets for entry in _named(target.read(), decision, name)]
    if not found:
        places = ", ".join(target.path for target in targets) or "this layer, which has no file"
        raise click.ClickException(printable(f"No such rule in {places}. {_ELSEWHERE}"))
    target, first = found[0]
    if any(other is not target or entry.values != first.values for other, entry in found):
        listed = "".join(f"\n  {_described(entry)}" for _, entry in found)
        raise click.ClickException(f"That names more than one rule. Give one of them as FILE:LINE.{listed}")
    return target


def _named(source: PolicyText, decision: str | None, name: str) -> list[TomlTable]:
    """Read as plain TOML, so that a rule which makes its file invalid can be removed too."""
    entries = Document(source.path, source.content, source.layer).root().tables("rule")
    return [
        entry
        for entry in entries
        if decision in (None, DECISIONS.get(_value(entry, "decision").lower())) and _goes_by(entry, name)
    ]


def _goes_by(entry: TomlTable, name: str) -> bool:
    names = (_value(entry, "id"), _value(entry, "pattern"), _value(entry, "over").lower(), *_globs(entry))
    origin = f"/{entry.document.path}:{entry.line()}"
    return any(known and known.split() == name.split() for known in names) or origin.endswith(f"/{name}")


def _value(entry: TomlTable, key: str) -> str:
    return str(entry.values.get(key, "")).strip()


def _globs(entry: TomlTable, keys: Iterable[str] = CONDITIONS) -> list[str]:
    values = [entry.values[key] for key in keys if key in entry]
    values = [one for value in values for one in (value.values() if isinstance(value, dict) else [value])]
    return [str(glob) for value in values for glob in (value if isinstance(value, list) else [value])]


def _described(entry: TomlTable) -> str:
    over = f"over {_value(entry, 'over')} {_value(entry, 'class')}".strip()
    conditions = "; ".join(f"{key} {', '.join(_globs(entry, [key]))}" for key in CONDITIONS if key in entry)
    subject = _value(entry, "pattern") or conditions or over
    return printable(f"{entry.document.path}:{entry.line()}: {_value(entry, 'decision').lower()} {subject}")
