"""One hook call, from its input to its reply. A call that may go on gets no reply, so that the harness's own
permissions still apply. Like an allowed command, it loads nothing that only a stop needs."""

from __future__ import annotations

import sys

from guardsh.audit import log
from guardsh.harnesses.descriptor import Harness, load_code
from guardsh.harnesses.hooks.protocol import ASK, DENY, ToolCall
from guardsh.harnesses.recognition import Judged, broken_policy, load_and_judge
from guardsh.judge.loading import load
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.decision import ALLOW
from guardsh.model.parts import SYNTAX_ERROR
from guardsh.model.verdict import FLOOR, Verdict
from guardsh.policy.model import Policy, PolicyError
from guardsh.policy.store import shipped
from guardsh.system.files import as_text
from guardsh.system.folders import named_paths
from guardsh.system.host import Host
from guardsh.system.process import original_environment, this_caller
from guardsh.system.quick_json import loads
from guardsh.system.watch_line import tell_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.approval.requests import Ending

    Reply = tuple[str, str, dict[str, object] | None]  # a decision, its reason, and new arguments for the call

BLOCKS = 2  # the one status that blocks the call in every harness
NOT_FOR_INPUT = ("unmatched", FLOOR)  # what is typed at a program need not be a command at all
APPROVER_SECONDS = 50  # a harness may give up on a hook after a minute, and then runs the command


def hooked() -> list[str]:
    return [name for name, facts in shipped()["harnesses"].items() if "hook" in facts]


def answer(name: str) -> int:
    """Reads the call on stdin, replies on stdout, and gives the exit status."""
    harness = Harness(name) if name in hooked() else None
    if not (harness and harness.hook):
        return _block(_failure(f"there is no hook for {name}, only for {', '.join(hooked())}"))
    protocol: type[ToolCall] = load_code(harness.hook.code)
    try:
        fields = loads(as_text(sys.stdin.buffer.read()))
        reply = _decide(protocol(harness, harness.hook, fields, this_caller(original_environment())))
    except PolicyError as error:
        reply = DENY, _failure(*broken_policy(error)), None
    except BaseException as error:
        reply = DENY, _failure(f"the hook could not judge this call: {type(error).__name__}: {error}"), None
    if reply is None:
        return 0
    import json

    decision, reason, arguments = reply
    try:
        with open(sys.stdout.fileno(), "w", closefd=False) as output:
            print(json.dumps(protocol.reply(harness.hook.event, decision, reason.rstrip(), arguments)), file=output)
    except (OSError, AttributeError):  # a closed stdout is None
        return _block(reason)
    return 0


def _decide(tool_call: ToolCall) -> Reply | None:
    commands, paths = tool_call.commands(), tool_call.edited_paths()
    if not (commands or paths):
        return None
    cwd, workdir = tool_call.cwd(), tool_call.start_directory()
    caller, environment = tool_call.caller, tool_call.caller.environment
    host = Host(Caller({**environment, "PWD": cwd}, cwd, caller.uid, caller.pid, caller.parent))
    if not commands:
        return _decide_edit(paths, cwd, workdir, host)

    calls = [Call(tool_call.as_bash(command), cwd, workdir=workdir) for command in commands]
    policy, judged = max((load_and_judge(call, host) for call in calls), key=_strictness)
    verdict, command = judged.verdict, commands[0]
    if tool_call.is_input() and all(
        one.decision == ALLOW or one.rule in NOT_FOR_INPUT or one.on_trial for one in verdict.reasons
    ):
        verdict = verdict.without(lambda one: one.rule in NOT_FOR_INPUT)
        if verdict.decision == ALLOW:
            return None
    enforced, session = policy.enforced(verdict), str(tool_call.fields.get("session_id") or "")
    reply, ending = (None, None) if enforced.decision == ALLOW else _settle(tool_call, enforced, policy, cwd, session)
    # Also before the harness's own question, and for a shell that is guarded: that one may stand in a sandbox.
    saved = judged.save_first(calls[0], policy, host) if reply is None or reply[0] != DENY else None
    if reply or not (tool_call.shell_is_guarded() or tell_watch(environment)):
        name = tool_call.harness.name
        outcome, answer = (ending.outcome, ending.answer) if ending else ("", None)
        log.record(
            verdict,
            command,
            calls[0],
            policy,
            caller,
            harness=name,
            outcome=outcome,
            saved=saved,
            answer=answer,
            session=session,
        )
    return reply


def _strictness(ruling: tuple[Policy, Judged]) -> tuple[str, str]:
    policy, judged = ruling
    return policy.enforced(judged.verdict).decision, judged.verdict.decision


def _decide_edit(paths: list[str], cwd: str, workdir: str | None, host: Host) -> Reply | None:
    from guardsh.defaults.guard import guards_path

    policy = load(host.caller, cwd, workdir=workdir, write_compiled=True)
    paths += named_paths([path for path in paths if path.startswith("~")], host.environment)
    guarded = next((path for path in paths if guards_path(path, cwd, policy, host)), None)
    if guarded is None:
        return None
    from guardsh.approval.messages import REFUSED
    from guardsh.model.printable import shortened

    reason = (
        f"guardsh: refused: a change to {shortened(guarded, 300)}\n"
        "  rule cmd.guard: This file is part of guardsh's policy, state, installation or wiring.\n"
        f"Nothing was changed, and reading the file is fine.\n{REFUSED}"
    )
    return DENY, reason, None


def _settle(
    tool_call: ToolCall, verdict: Verdict, policy: Policy, cwd: str, session: str
) -> tuple[Reply | None, Ending]:
    """The reply to a command that is not allowed, and how its ask ended."""
    from guardsh.approval.asking import unattended
    from guardsh.approval.messages import objections, question_text, stop_message
    from guardsh.approval.passes import leave_pass, new_ticket, process_session
    from guardsh.approval.requests import Ending, Request

    is_misspelt = all(reason.part.unreadable_kind == SYNTAX_ERROR for reason in objections(verdict))
    if verdict.decision != ASK or is_misspelt:
        return (DENY, stop_message(verdict), None), Ending(log.UNATTENDED if verdict.decision == ASK else "")
    harness, caller, command = tool_call.harness, tool_call.caller, tool_call.commands()[0]
    request = Request(verdict, command, cwd, caller.environment, harness.name, session=session)
    session = session if harness.session_variables else process_session(caller)
    ending = request.earlier_answer()
    if not ending and (not tool_call.can_ask() or (policy.has_approver and not tool_call.is_attended())):
        ending = unattended(request, policy, APPROVER_SECONDS)
    if ending and ending.lets_run:
        leave_pass(verdict, cwd, harness.name, session, "", caller, ending.answer)
        return None, ending
    if ending:
        return (DENY, ending.message(verdict), None), ending

    from guardsh.harnesses.wiring.plan import wiring_of

    arguments = None
    # Where only the shell is wired, a model could run the hook itself, and nobody would see the question.
    if wiring_of(harness.name, caller.environment).has_hook():
        ticket = new_ticket()
        leave_pass(verdict, cwd, harness.name, session, ticket, caller)
        arguments = {**tool_call.fields["tool_input"], "command": f"{ticket}\n{command}"}
    text = question_text(verdict, "", cwd) if tool_call.is_attended() else stop_message(verdict, request.file())
    return (ASK, text, arguments), Ending(log.HARNESS)


def _failure(cause: str, way_on: str = "") -> str:
    from guardsh.approval.messages import failure_message

    return failure_message(cause, way_on)


def _block(reason: str) -> int:
    from guardsh.approval.messages import tell

    tell(reason)
    return BLOCKS
