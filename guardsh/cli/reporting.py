"""What `check` prints. It does without click, whose import takes longer than all the rest of a check."""

from __future__ import annotations

import stat
import sys

from guardsh.audit.redaction import Redacted, Redaction
from guardsh.defaults.registry import may_destroy
from guardsh.harnesses.recognition import judge_in_harness
from guardsh.judge.loading import load, load_files
from guardsh.model.call import Call
from guardsh.model.decision import ALLOW, ASK, REFUSE
from guardsh.model.printable import printable, shortened
from guardsh.model.verdict import Reason, Verdict
from guardsh.policy.model import Policy
from guardsh.system.files import file_mode, normal_path
from guardsh.system.hints import Callable, Iterator
from guardsh.system.host import Host
from guardsh.system.process import this_caller

STATUSES = {ALLOW: 0, ASK: 3, REFUSE: 4}
_MAX_REASONS_SHOWN = 10


def check_plainly(arguments: list[str]) -> int | None:
    """The status of `check` as programs call it. None leaves the rarer options, and any error, to click."""
    words, as_json = iter(arguments), False
    texts: list[str] = []
    values: dict[str, list[str]] = {"--cwd": [], "--policy": []}
    for word in words:
        if word == "--json":
            as_json = True
        else:
            values.get(word, texts).append(next(words, "") if word in values else word)
    if len(texts) != 1 or texts[0].startswith("-") or sys.stdout is None or sys.stdout.isatty():
        return None
    if "" in values["--cwd"] or not all(stat.S_ISREG(file_mode(path)) for path in values["--policy"]):
        return None  # a pipe could not be read again
    try:
        caller = this_caller()
        call = Call(texts[0], normal_path(values["--cwd"][-1]) if values["--cwd"] else caller.directory)
        policy = load_files(values["--policy"]) if values["--policy"] else load(caller, call.cwd)
        text, status = report(call, policy, Host(caller), as_json, str)
        print(text, flush=True)
    except Exception:
        return None
    return status


def report(call: Call, policy: Policy, host: Host, as_json: bool, styled: Callable[[str], str]) -> tuple[str, int]:
    """The text and the exit status. `styled` makes a decision or a part stand out."""
    verdict = judge_in_harness(call, policy, host).verdict
    fields, saves = would_save(verdict, call, policy, host)
    if as_json:
        from guardsh.system.quick_json import dumps

        return dumps(Redacted(verdict).as_json() | fields), STATUSES[verdict.decision]
    lines = [*_verdict_lines(verdict, styled), *saves]
    return "\n  ".join([styled(verdict.decision), *lines]), STATUSES[verdict.decision]


def would_save(verdict: Verdict, call: Call, policy: Policy, host: Host) -> tuple[dict[str, object], list[str]]:
    """What would be saved if it ran, as fields for JSON and as lines."""
    if verdict.decision == REFUSE or not may_destroy(verdict.parts, policy, host):
        return {}, []
    from guardsh.cli.undo.preview import preview

    return preview(verdict, call, policy, host)


def _verdict_lines(verdict: Verdict, styled: Callable[[str], str]) -> Iterator[str]:
    reasons = [reason for reason in verdict.reasons if (reason.decision == ALLOW) == (verdict.decision == ALLOW)]
    hide = Redaction.of(verdict).hide
    for reason in reasons[:_MAX_REASONS_SHOWN]:
        yield from _reason_lines(reason, hide, styled)
    if len(reasons) > _MAX_REASONS_SHOWN:
        yield f"and {len(reasons) - _MAX_REASONS_SHOWN} more; --json lists them all"


def _reason_lines(reason: Reason, hide: Callable[[str], str], styled: Callable[[str], str]) -> Iterator[str]:
    yield styled(shortened(hide(reason.part.shown()), 200))
    origin = f" ({reason.origin}{', only observed' * reason.on_trial})" if reason.origin else ""
    justification = f": {reason.justification}" if reason.justification else ""
    yield f"  {styled(reason.decision)} by {printable(hide(reason.rule) + origin + justification)}"
    if reason.detail:
        yield f"  Found: {shortened(hide(reason.detail), 200)}"
    if reason.safer:
        yield f"  Safer: {shortened(hide(reason.safer), 200)}"
