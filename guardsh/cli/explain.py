"""`guardsh explain`: how a command was read, what decided it, and what would let it run."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict

import click

from guardsh.audit.redaction import Redaction
from guardsh.cli.judging import JudgingCommand, call_from, call_options
from guardsh.cli.policy.listing import add_command
from guardsh.cli.reporting import STATUSES, would_save
from guardsh.cli.review.allows import MAX_ALLOWS, is_exact, narrowest_allows
from guardsh.cli.review.explanation import FlagReading, PartReading, WordReading, reading_of
from guardsh.cli.review.trials import with_rules
from guardsh.cli.review.warnings import lifted_defaults
from guardsh.cli.shared import COLOURS, counted, echo_json, examples, policies_for, styled
from guardsh.harnesses.recognition import judge_in_harness
from guardsh.judge.judging import Judge
from guardsh.model.decision import ALLOW
from guardsh.model.parts import Part
from guardsh.model.printable import printable, shortened
from guardsh.model.verdict import FLOOR, GUARD, Reason, Verdict
from guardsh.policy.model import Policy, Rule
from guardsh.system.host import Host
from guardsh.system.process import this_caller

_MAX_PARTS_SHOWN = 20
_MAX_VALUES_SHOWN = 12
_CONTEXT = 60  # characters of the command on each side of the deciding part
_ONLY_OBSERVED = "This stop is only observed: the command would run, and the log would say so."
_NEEDS_SECRET = "An Allow for this would have to write out a secret. Give it one with * in that place."

Row = tuple[str, str]
Hide = Callable[[str], str]


@click.command(
    "explain",
    cls=JudgingCommand,
    epilog=examples(
        "guardsh explain 'cd .. && sudo rm -rf old'",
        "guardsh explain --policy proposed.toml --json 'git push -f origin main'",
        "guardsh explain - < script.sh",
    ),
)
@call_options
def command(
    text: str | None,
    as_json: bool,
    policy_paths: tuple[str, ...],
    cwd: str | None,
    no_cwd: bool,
    variables: tuple[str, ...],
) -> None:
    """Show why a command is decided as it is.

    It also gives the narrowest Allow that would let the command run.
    It runs nothing, and exits as `check` does: 0 for allow, 3 for ask, 4 for refuse and 1 for an error.
    """
    call = call_from(text, cwd, no_cwd, variables)
    policy, host = policies_for(policy_paths)(call.cwd), Host(this_caller())
    judged = judge_in_harness(call, policy, host)
    verdict, judge = judged.verdict, Judge(call, policy, host)
    unread = judge.read().unread  # reading also tells the judge of the links that the command makes
    redaction = Redaction.of(verdict, judged.command)
    hide = redaction.hide
    allows = narrowest_allows(policy, lambda trial: judge_in_harness(call, trial, host).verdict)
    needs_secret = any(hide(rule.pattern) != rule.pattern for rule in allows)
    allows = [] if needs_secret else allows
    saves, save_lines = would_save(verdict, call, policy, host)
    if as_json:
        ends = [{"script": path, "line": line, "why": why} for path, (line, why) in unread.items()]
        fields = {**_as_json(verdict, judge, allows), "unread": ends, **saves}
        echo_json({"command": redaction.text, **redaction.hide_within(fields)})
    else:
        notes = [f"Reading of {path} ended at line {line}: {why}." for path, (line, why) in unread.items()]
        blocks = [
            _marked(judged.command, verdict, redaction),
            *_part_blocks(verdict, judge, hide),
            [printable(hide(note)) for note in notes],
            save_lines,
            [_ONLY_OBSERVED] * (verdict.decision != ALLOW and policy.enforced(verdict).decision == ALLOW),
            [_NEEDS_SECRET] if needs_secret else _way_on(verdict, allows, policy),
        ]
        click.echo("\n\n".join("\n".join(lines) for lines in blocks if lines))
    sys.exit(STATUSES[verdict.decision])


def _as_json(verdict: Verdict, judge: Judge, allows: list[Rule]) -> dict[str, object]:
    proposals = [
        {key: value for key, value in (("pattern", rule.pattern), ("over", rule.over), ("class", rule.class_)) if value}
        | {"exact": is_exact(rule), "add": add_command(rule, judge.policy)}
        for rule in allows
    ]
    return {
        **verdict.as_json(),
        "parts": [
            {**part.as_json(), "decision": decision, **asdict(reading_of(part, decision, judge))}
            for part, decision in verdict.decisions.items()
        ],
        "deciding_part": None if verdict.decision == ALLOW else verdict.parts.index(verdict.reasons[0].part),
        "suggested_allows": proposals,
    }


def _marked(text: str, verdict: Verdict, redaction: Redaction) -> list[str]:
    """The verdict, and the line of the command in which the deciding part stands."""
    if verdict.decision == ALLOW:
        return [f"{styled(ALLOW)}  {shortened(redaction.text.strip(), 3 * _CONTEXT)}"]
    start, end = map(redaction.offset_of, verdict.reasons[0].part.span)
    line, text = text.count("\n", 0, verdict.reasons[0].part.span[0]) + 1, redaction.text
    before, (marked, cut, _) = text[:start].rpartition("\n")[2], text[start:end].partition("\n")
    after = "…" if cut else text[end:].partition("\n")[0]
    place = f"line {line}: " if "\n" in text.strip() else ""
    before = place + printable(before if len(before) <= _CONTEXT else f"…{before[-_CONTEXT:]}")
    after = printable(after if len(after) <= _CONTEXT else f"{after[:_CONTEXT]}…")
    marked, indent = shortened(marked, 2 * _CONTEXT), " " * (len(verdict.decision) + 2 + len(before))
    return [
        f"{styled(verdict.decision)}  {before}{click.style(marked, bold=True)}{after}",
        indent + click.style("^" * max(len(marked), 1), fg=COLOURS[verdict.decision]),
    ]


def _part_blocks(verdict: Verdict, judge: Judge, hide: Hide) -> Iterator[list[str]]:
    numbers = {part: number for number, part in enumerate(verdict.parts, 1)}
    telling = [reason.part for reason in verdict.reasons if reason.decision != ALLOW]
    telling += [part for part in verdict.parts if not part.script]
    shown = list(dict.fromkeys(telling))[:_MAX_PARTS_SHOWN]
    for part in sorted(shown, key=numbers.__getitem__):
        decision = verdict.decisions[part]
        reading = reading_of(part, decision, judge)
        rows = [*_reading_rows(reading, part, judge), *_decision_rows(reading, part, verdict)]
        title = f"{numbers[part]}. {styled(decision)}  {click.style(shortened(hide(reading.text), 200), bold=True)}"
        yield [title, *(_row_line(label, hide(text)) for label, text in rows if text)]
    if len(shown) < len(verdict.parts):
        yield [f"{counted(len(verdict.parts) - len(shown), 'more part')}; --json lists them all."]


def _row_line(label: str, text: str) -> str:
    return f"   {click.style(label.ljust(10), dim=True)}{shortened(text, 400)}"


def _reading_rows(reading: PartReading, part: Part, judge: Judge) -> Iterator[Row]:
    def value_rows(label: str, values: list[WordReading], as_paths: bool = True) -> Iterator[Row]:
        yield from ((label, _value_text(value, judge.host, as_paths)) for value in values[:_MAX_VALUES_SHOWN])
        yield label, f"and {len(values) - _MAX_VALUES_SHOWN} more" * (len(values) > _MAX_VALUES_SHOWN)

    yield "script", reading.script
    yield "wrappers", ", ".join(reading.wrappers)
    yield "runs", reading.command if reading.command != part.path.shown() else ""
    moved = judge.call.cwd is not None and reading.folders != [judge.call.cwd]
    yield "in", "another host or a container" if reading.elsewhere else " or ".join(reading.folders) * moved
    yield "variables", ", ".join(reading.variables)
    yield "flags", ", ".join(_flag_text(flag, judge.host) for flag in reading.flags)
    takes_names = " " in reading.command or reading.command in ("echo", "printf")
    yield from value_rows("operand", reading.operands, as_paths=not takes_names)
    yield from value_rows("reads", reading.inputs)
    yield from value_rows("output", reading.outputs)
    yield from (("fed by", feeder) for feeder in reading.feeders[:_MAX_VALUES_SHOWN])
    yield "unknown", ", ".join(reading.unknown_words)


def _flag_text(flag: FlagReading, host: Host) -> str:
    longest = max(flag.names, key=len, default=flag.spelling)
    name = flag.spelling if longest == flag.spelling else f"{flag.spelling} ({longest})"
    return f"{name} = {_value_text(flag.value, host, as_path=False)}" if flag.value else name


def _value_text(value: WordReading, host: Host, as_path: bool) -> str:
    """A rule can read any word as a path. Unless `as_path`, it is shown as one only where it looks like one."""
    if not (as_path or "/" in value.text or any(map(host.kind, value.paths))):
        return " ".join([value.text or "''", *(name for name in value.classes if not name.endswith("-workdir]"))])
    paths = f" -> {' or '.join(value.paths)}" if value.known and value.paths not in ([], [value.text]) else ""
    return " ".join([(value.text or "''") + paths, *value.classes])


def _decision_rows(reading: PartReading, part: Part, verdict: Verdict) -> Iterator[Row]:
    for reason in (reason for reason in verdict.reasons if reason.part is part):
        origin = (reason.origin or "a default") + ", only observed" * reason.on_trial
        yield "rule", f"{reason.decision} by {reason.rule} ({origin})"
        yield "why", reason.justification
        yield "found", "" if reason.rule == "unmatched" else reason.detail
        yield "safer", reason.safer
    for near in reading.near_allows:
        yield "not by", f"allow {near.pattern} ({near.origin}): {near.why_not}"


def _way_on(verdict: Verdict, allows: list[Rule], policy: Policy) -> list[str]:
    if verdict.decision == ALLOW:
        return []
    if not allows:
        return [f"No Allow would let this run: {_why_no_allow(verdict.reasons)}."]
    lines = [f"The narrowest {'Allow' if len(allows) == 1 else 'Allows'} with which it is judged allow:"]
    for rule in allows:
        lines.append(f"  {add_command(rule, policy)}")
        if not is_exact(rule):
            example = next((warning.command for warning in lifted_defaults(rule, with_rules(policy, [rule]))), "")
            caution = "It covers other commands too" + (f", such as: {printable(example)}" if example else ".")
            lines.append(click.style(f"    {caution}", fg="yellow"))
    return lines


def _why_no_allow(reasons: list[Reason]) -> str:
    stops = [reason for reason in reasons if reason.decision != ALLOW]
    if any(reason.rule == GUARD for reason in stops):
        return "guardsh refuses to be changed by the commands that it guards"
    if rule := next((reason for reason in stops if reason.origin and reason.rule != "unmatched"), None):
        return f"a stricter rule comes first. Change that rule, or give it an except ({printable(rule.origin)})"
    if any(reason.rule == FLOOR for reason in stops):
        return "what cannot be read is always asked about. Write the command out"
    if len(stops) > MAX_ALLOWS:
        return f"more than {MAX_ALLOWS} parts are stopped. Explain a shorter command"
    return "an Allow covers no unknown word, supplied variable or output file"
