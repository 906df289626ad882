"""`guardsh policy suggest`: narrow Allows for the asks that people keep approving."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from datetime import datetime

import click

from guardsh.approval.waiting import waiting_requests
from guardsh.audit.log import HARNESS, NO, OBSERVED
from guardsh.audit.reading import Entry, read_log
from guardsh.audit.redaction import MARK, Redaction
from guardsh.cli.log import since_option
from guardsh.cli.review.allows import is_exact, narrowest_allows
from guardsh.cli.review.trials import with_rules
from guardsh.cli.shared import counted, echo_json, examples, json_option, policies_for, policy_option
from guardsh.harnesses.recognition import judge_in_harness
from guardsh.model.call import Call
from guardsh.model.decision import ALLOW, ASK
from guardsh.model.printable import shortened
from guardsh.model.verdict import Verdict
from guardsh.policy.editing import rule_text
from guardsh.policy.model import Policy, Rule
from guardsh.system.host import Host
from guardsh.system.process import this_caller


@click.command(
    "suggest",
    epilog=examples(
        "guardsh policy suggest",
        "guardsh policy suggest --min 5 --since 30d > suggested.toml",
    ),
)
@click.option(
    "--min", "least", type=click.IntRange(1), default=2, show_default=True, help="How many approvals make a habit."
)
@since_option
@policy_option
@json_option
def command(least: int, since: datetime | None, policy_paths: tuple[str, ...], as_json: bool) -> None:
    """Propose narrow Allows for the asks that people keep approving. It prints a policy file and changes nothing.

    Each is verified by judging the command again. None is proposed that would cover a command that someone declined.
    """
    asks = [entry for entry in read_log(os.environ) if entry.decision == ASK and entry.outcome != OBSERVED]
    habits = _habits(asks, since, least, policies_for(policy_paths))
    if as_json:
        echo_json([{"decision": ALLOW, "pattern": one, "approved": n, "command": text} for one, n, text in habits])
        return
    for pattern, count, sample in habits:
        click.echo(f"# As in: {shortened(sample, 200)}")
        justification = f"People approved this {counted(count, 'time')}."
        click.echo(rule_text({"decision": ALLOW, "pattern": pattern, "justification": justification}))
    if not habits:
        click.echo(f"No ask that a narrow Allow can lift was approved {counted(least, 'time')} or more.", err=True)


def _habits(
    asks: list[Entry], since: datetime | None, least: int, policy_at: Callable[[str | None], Policy]
) -> list[tuple[str, int, str]]:
    """Each pattern, how often it would have saved an approval, and a command for it."""
    host = Host(this_caller())
    approvals: Counter[str] = Counter()
    samples: dict[str, tuple[Rule, str]] = {}
    known: dict[tuple[object, ...], list[tuple[Rule, str]]] = {}
    declined = [Call(one.command, one.cwd) for one in waiting_requests(host.environment, "declined")]
    declined += [entry.call() for entry in asks if entry.outcome == NO]
    unanswered: dict[str, Call] = {}  # a harness's own question leaves a second entry only after a yes
    for entry in (entry for entry in asks if entry.ran or entry.outcome == HARNESS):
        call = entry.call()
        key = (call.command, call.cwd, call.arguments)
        if key not in known:
            known[key] = [] if entry.fields.get("truncated") else _exact_allows(call, policy_at(call.cwd), host)
        for rule, text in known[key]:
            samples[rule.pattern] = rule, text
            earlier = unanswered.pop(rule.pattern, None)
            if entry.ran:
                approvals[rule.pattern] += entry.time >= (since or entry.time)
            else:
                unanswered[rule.pattern] = call
                declined += [earlier] if earlier else []
    calls = {(call.command, call.cwd): call for call in (*declined, *unanswered.values())}.values()
    return [
        (pattern, count, samples[pattern][1])
        for pattern, count in approvals.most_common()
        if count >= least and not any(_lifts(samples[pattern][0], call, policy_at(call.cwd), host) for call in calls)
    ]


def _exact_allows(call: Call, policy: Policy, host: Host) -> list[tuple[Rule, str]]:
    rules = narrowest_allows(policy, lambda trial: _verdict(call, trial, host))
    redaction = Redaction.of(_verdict(call, policy, host), call.command)
    # An Allow writes its words out, so one for a command with a secret in it would hold the secret, or miss.
    return [(rule, redaction.text) for rule in rules if is_exact(rule) and MARK not in redaction.hide(rule.pattern)]


def _lifts(rule: Rule, call: Call, policy: Policy, host: Host) -> bool:
    """Whether the Allow would let through a part that is now stopped."""
    before, after = (_verdict(call, one, host).decisions.values() for one in (policy, with_rules(policy, [rule])))
    return list(after).count(ALLOW) > list(before).count(ALLOW)


def _verdict(call: Call, policy: Policy, host: Host) -> Verdict:
    return judge_in_harness(call, policy, host).verdict
