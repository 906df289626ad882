"""`guardsh policy add`: append a rule."""

from __future__ import annotations

import click

from guardsh.cli.policy.listing import rule_as_json, rule_line
from guardsh.cli.policy.target import EditedFile, target_options
from guardsh.cli.review.warnings import rule_warnings, why_tighten_only
from guardsh.cli.shared import echo_json, examples, json_option
from guardsh.model.decision import ALLOW
from guardsh.model.printable import printable
from guardsh.policy.compiler import DECISIONS
from guardsh.policy.editing import RuleFields, with_rule
from guardsh.policy.model import Policy, PolicyError, Rule
from guardsh.policy.passed_over import why_passed_over
from guardsh.system.process import this_caller


@click.command(
    "add",
    epilog=examples(
        "guardsh policy add refuse 'terraform destroy **' --justification 'Use the pipeline.'",
        "guardsh policy add refuse --reads '.env*' --reads '!.env.example' -j 'It holds secrets.'",
        "guardsh policy add allow 'rm -rf /srv/cache/*' -j 'Rebuilt every night.'",
        "guardsh policy add allow --over cmd.download-run --class '[host:get.k3s.io]' -j 'Our installer.'",
    ),
)
@click.argument("decision", type=click.Choice(list(DECISIONS), case_sensitive=False), metavar="allow|ask|refuse")
@click.argument("pattern", required=False)
@click.option("--justification", "-j", required=True, help="Why. A stopped agent reads this.")
@click.option("--id", "rule_id", default="", help="A name for the rule.")
@click.option("--reads", multiple=True, metavar="GLOB", help="Ask and refuse: a file that a part reads.")
@click.option("--writes", multiple=True, metavar="GLOB", help="Ask and refuse: a file that it changes or removes.")
@click.option("--contacts", multiple=True, metavar="GLOB", help="Ask and refuse: a host that it connects to.")
@click.option("--env", multiple=True, metavar="NAME=GLOB", help="Ask and refuse: a variable's value.")
@click.option("--text", multiple=True, metavar="GLOB", help="Ask and refuse: the whole text, also with its wrappers.")
@click.option("--except", "excepts", multiple=True, metavar="PATTERN", help="What the rule leaves out.")
@click.option("--over", default="", metavar="ID", help="Decide what this default finds, in place of a PATTERN.")
@click.option("--class", "class_", default="", metavar="CLASS", help="With --over: only findings of this class.")
@click.option("--observe", is_flag=True, help="Ask and refuse: only log what the rule would stop.")
@click.option("--match", multiple=True, metavar="COMMAND", help="An example that the rule must match.")
@click.option("--not-match", multiple=True, metavar="COMMAND", help="An example that it must not match.")
@target_options
@json_option
def command(
    decision: str,
    pattern: str | None,
    justification: str,
    rule_id: str,
    excepts: tuple[str, ...],
    over: str,
    class_: str,
    observe: bool,
    match: tuple[str, ...],
    not_match: tuple[str, ...],
    layer: str | None,
    file: str | None,
    as_json: bool,
    **conditions: tuple[str, ...],
) -> None:
    """Add a rule, if the file is valid with it. Each option that takes a GLOB may be repeated, and ! excludes."""
    if not (pattern or over or any(conditions.values())):
        raise click.ClickException("Give a PATTERN, an option such as --reads, or --over with the id of a default.")
    for variable in conditions.pop("env"):
        name, equals, glob = variable.partition("=")
        if not (equals and name.isidentifier()):
            raise click.ClickException(f"--env takes NAME=GLOB, not {variable!r}.")
        conditions[f"env.{name}"] = (*conditions.get(f"env.{name}", ()), glob)
    fields: RuleFields = {
        "id": rule_id,
        "decision": DECISIONS[decision],
        "pattern": pattern or "",
        **conditions,
        "except": excepts,
        "over": over,
        "class": class_,
        "justification": justification,
        "observe": observe,
        "match": match,
        "not_match": not_match,
    }
    policy, rule, added = _add(EditedFile.chosen(layer, file), fields)
    warnings = list(rule_warnings(rule, policy))
    if as_json:
        echo_json({"added": added, "rule": rule_as_json(rule), "warnings": [one.as_json() for one in warnings]})
        return
    click.echo(f"{'Added at' if added else 'Already at'} {printable(rule.origin)}: {rule_line(rule)}")
    for warning in warnings:
        click.echo(warning.shown(), err=True)


def _add(target: EditedFile, fields: RuleFields) -> tuple[Policy, Rule, bool]:
    """The policy with the rule in it, the rule, and whether it is new."""
    if reason := why_passed_over(target.path, this_caller()):
        raise click.ClickException(printable(f"{target.path} would not count: {reason}.") + "\nNothing was changed.")
    with target.editing():
        content = with_rule(target.read(), fields)
        try:
            policy = target.validate(content)
        except PolicyError as error:
            raise click.ClickException(f"{error}\nNothing was changed.") from None
        file, tighten_only = policy.layered[-1]
        *earlier, rule = file.rules()
        for flaw in (flaw for flaw in policy.flaws if flaw.path == file.path and flaw.line >= rule.line):
            raise click.ClickException(f"{flaw}\nNothing was changed.")
        if tighten_only and rule.decision == ALLOW:
            cause = printable(why_tighten_only(file, policy))
            raise click.ClickException(f"An Allow would have no effect: {cause}.\nNothing was changed.")
        for other in earlier:
            if _effect(other) == _effect(rule):
                return policy, other, False
            if rule.id and other.id == rule.id:
                raise click.ClickException(printable(f"{other.origin} already has the id {rule.id}. Choose another."))
        target.save(content)
    return policy, rule, True


def _effect(rule: Rule) -> object:
    return rule.decision, rule.pattern, rule.conditions, rule.excepts, rule.over, rule.class_, rule.observe
