"""What lies between a verdict and the run, for every way in that runs the command itself: ask, save and log."""

from __future__ import annotations

from guardsh.audit import log
from guardsh.harnesses.recognition import Judged
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.decision import ALLOW, ASK
from guardsh.model.verdict import Verdict
from guardsh.policy.model import Policy
from guardsh.system.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.approval.requests import Ending


def admit(judged: Judged, call: Call, policy: Policy, caller: Caller, harness: str = "", unapprovable: str = "") -> str:
    """The message of the stop, or "" where the command may run now. `unapprovable` is why it can run in no case."""
    verdict, harness = judged.verdict, judged.harness or harness
    enforced = verdict if unapprovable else policy.enforced(verdict)
    ending = None  # a plain refusal needs nothing of the approvals, which are slow to import
    if enforced.decision == ASK or (unapprovable and enforced.decision != ALLOW):
        ending = _settle(enforced, judged.command, call, policy, caller, harness, unapprovable)
    may_run = ending.lets_run if ending else enforced.decision == ALLOW
    saved = judged.save_first(call, policy, Host(caller)) if may_run else None
    if verdict.decision != ALLOW or not call.words:  # of the programs beneath a command, only the stops
        outcome, answer = (ending.outcome, ending.answer) if ending else ("", None)
        log.record(
            verdict, judged.command, call, policy, caller, harness=harness, outcome=outcome, saved=saved, answer=answer
        )
    if may_run:
        return ""
    from guardsh.approval.messages import stop_message

    return ending.message(enforced) if ending else stop_message(enforced)


def _settle(
    verdict: Verdict, command: str, call: Call, policy: Policy, caller: Caller, harness: str, unapprovable: str
) -> Ending:
    from guardsh.approval.requests import Ending, Request

    if unapprovable and (verdict.decision == ASK or policy.enforced(verdict).decision == ALLOW):
        return Ending(log.UNATTENDED, f"Nobody can approve this, because {unapprovable}.")
    if verdict.decision != ASK:
        return Ending()
    from guardsh.approval.asking import settle
    from guardsh.approval.passes import spend_pass
    from guardsh.system.interrupts import raise_on_interrupt

    if answer := spend_pass(verdict, command, caller):
        return Ending(log.APPROVED, "", answer)
    raise_on_interrupt()  # at the question, Ctrl-C is a no
    return settle(Request(verdict, command, call.cwd, caller.environment, harness, call.arguments), policy)
