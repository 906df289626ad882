"""What a stop says to the model, and what the question says to a person."""

from __future__ import annotations

import os

from guardsh.printable import printable, shortened
from guardsh.verdict import ALLOW, REFUSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.verdict import Reason, Verdict

NOTHING_RAN = "No part of the command ran, and the shell still works."
REFUSED = "This cannot be approved. Do not work around it: if the task needs it, tell the user which rule refused it."
MOST_REASONS = 3
PART_LENGTH = 300
QUESTION_LENGTH = 2000


def stop_message(verdict: Verdict, way_on: str = "") -> str:
    """A few lines for a model to act on. `way_on` says how an ask ended, and what to ask the person for."""
    refused = verdict.decision == REFUSE
    reasons = [reason for reason in objections(verdict) if reason.decision == verdict.decision]
    heading = "guardsh: refused" if refused else "guardsh: stopped to ask for approval"
    lines = reason_lines(reasons, heading, MOST_REASONS, PART_LENGTH)
    lines.append(NOTHING_RAN)
    safer = dict.fromkeys(reason.safer for reason in reasons[:MOST_REASONS] if reason.safer)
    lines += [f"Safer, if it does the job: {printable(command)}" for command in safer]
    lines.append(way_on or (REFUSED if refused else "If the task needs it, ask the user to run it or to allow it."))
    return "\n".join(lines) + "\n"


def failure_message(cause: str, way_on: str = "") -> str:
    return f"guardsh: {shortened(cause, 1000).rstrip('.')}. No part of the command ran. {way_on}".rstrip() + "\n"


def question_text(verdict: Verdict, command: str, cwd: str | None) -> str:
    reasons = objections(verdict)
    lines = reason_lines(reasons, "guardsh: approval needed", len(reasons), QUESTION_LENGTH)
    if command.strip() and command.strip() != reasons[0].part.shown():
        lines.append(f"  command: {shortened(command.strip(), QUESTION_LENGTH)}")
    lines.append(f"  directory: {printable(cwd or '(not known)')}")
    return "\n".join(lines) + "\n"


def objections(verdict: Verdict) -> list[Reason]:
    """The reasons against a command, each pair of rule and part once."""
    distinct: dict[tuple[str, str], Reason] = {}
    for reason in verdict.reasons:
        if reason.decision != ALLOW:
            distinct.setdefault((reason.rule, reason.part.shown()), reason)
    return list(distinct.values())


def reason_lines(reasons: list[Reason], heading: str, most: int, length: int) -> list[str]:
    lines: list[str] = []
    previous = None
    for reason in reasons[:most]:
        part = shortened(reason.part.shown(), length)
        if part != previous:
            lines.append(f"{'Also' if lines else heading}: {part}".removesuffix(": "))
        previous = part
        origin = f" ({printable(reason.origin)})" if reason.origin else ""
        lines.append(f"  rule {printable(reason.rule)}{origin}: {printable(reason.justification)}".removesuffix(": "))
        if reason.detail:
            lines.append(f"  found: {shortened(reason.detail, length)}")
    if len(reasons) > most:
        lines.append(f"  and {len(reasons) - most} more: guardsh explain lists them all")
    return lines


def tell(message: str) -> None:
    """Writes to stderr, if there is one."""
    try:
        os.write(2, message.encode())
    except OSError:
        pass
