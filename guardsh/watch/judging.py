"""What becomes of each exec beneath a watch."""

from __future__ import annotations

import errno
import os
import shlex
import signal
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from guardsh.approval.messages import failure_message
from guardsh.audit import log
from guardsh.defaults.registry import may_destroy
from guardsh.harnesses.gate import admit
from guardsh.harnesses.invocation import Invocation
from guardsh.harnesses.leaving import is_lone_cd
from guardsh.harnesses.recognition import Judged, broken_policy, calling_harness, load_and_judge
from guardsh.judge.judging import judge
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.decision import ALLOW, ASK, REFUSE
from guardsh.model.errors import ShellError
from guardsh.model.parts import Part
from guardsh.model.verdict import FLOOR, Reason, Verdict
from guardsh.policy.model import PROJECT, Policy, PolicyError
from guardsh.programs.shell_line import SHELLS
from guardsh.reader.flow.dialects import dialect_options
from guardsh.system import folders, watch_line
from guardsh.system.files import file_mode
from guardsh.system.host import Host
from guardsh.watch import agents, lineage
from guardsh.watch.attempt import Attempt
from guardsh.watch.concerns import is_inner_step, may_concern
from guardsh.watch.lineage import AgentCommand, Lift, Lineages, set_mark
from guardsh.watch.own_files import is_new, removes_only_new
from guardsh.watch.policies import Policies
from guardsh.watch.serving import ExecRuling

START = ExecRuling()

_NO_PRIVILEGE = (
    "{} cannot gain privileges beneath the watch, which an ordinary account can start only by giving that up",
    "Ask the user to run this themselves, or to start the agent with `guardsh run --no-watch` and `watch = false`.",
)
_SCRATCH_AGE = 2_000_000_000  # nanoseconds
_OF_REMOVING = ("cmd.delete-tree", "cmd.only-copy", "cmd.discard-work")
_UNREADABLE = "the system does not let the watch read what {} is about to run, as when a process is not dumpable"


class WatchJudge:
    """The policy, the log, the approvals and the saves are `owner`'s, whatever a process does to its environment."""

    def __init__(self, owner: Caller) -> None:
        self.owner = owner
        self.lineages = Lineages()
        self._policies = Policies(owner)
        self._catalog = Policy(self._policies.shipped).catalog
        self._began = time.time_ns()
        self._identity = watch_line.identity(owner.environment)
        self._own_folders = folders.pinned(owner.environment)

    def rule_on(self, attempt: Attempt) -> ExecRuling:
        if attempt.written_path == watch_line.ADDRESS:
            return self._hear(attempt)
        try:
            return self._rule_on(attempt, self.lineages.above(attempt.thread))
        except PolicyError as error:
            if attempt.is_missing():
                return ExecRuling(errno.ENOENT)
            is_way_out = error.layer == PROJECT and _may_leave(attempt)
            return START if is_way_out else ExecRuling(message=failure_message(*broken_policy(error)))

    def _rule_on(self, attempt: Attempt, above: AgentCommand) -> ExecRuling:
        workdir, since = above.workdir or self.owner.directory, partial(self._since, attempt, above)
        if attempt.name not in SHELLS:
            policy = self._policies.at(attempt.directory, workdir)
            if not may_concern(attempt, policy, self.owner, workdir, lambda path: is_new(since(), path)):
                return START
        if attempt.is_missing():
            return ExecRuling(errno.ENOENT)
        if shell := _with_command(attempt):
            if hash(shell.command) in above.digests:
                return START  # an envelope, or guardsh itself, hands on what was judged
            if above.is_the_agent and agents.only_starts_guardsh(shell.command or "", attempt):
                return START
            if above.is_the_agent or agents.is_new_agent(attempt, above):
                return self._rule_on_command(shell, attempt, above.lifts)
        return self._rule_on_program(attempt, above._replace(workdir=workdir, began=since()))

    def _since(self, attempt: Attempt, above: AgentCommand) -> int:
        """Files born after this are scratch. A script that is the agent has no command's start to go by."""
        if not above.is_the_agent:
            return above.began
        return max(self._began, time.time_ns() - _SCRATCH_AGE) if attempt.starter_names[0] in SHELLS else 0

    def _hear(self, attempt: Attempt) -> ExecRuling:
        identity, *words = attempt.words or [""]
        answer = watch_line.HEARD if identity == self._identity else errno.ENOENT
        if words == [watch_line.SESSION] and self.lineages.above(attempt.thread).is_the_agent:
            # Under whichever policy, the loop that it is about to give to bash is no command.
            return ExecRuling(answer, on_start=partial(self._mark, attempt.thread, AgentCommand(is_typed=True)))
        if len(words) < 2 or answer != watch_line.HEARD:
            return ExecRuling(answer)
        pid, command = lineage.as_seen_here(int(words[0]), attempt.thread), lineage.handed_over(words[1])
        return ExecRuling(answer, on_start=partial(self._mark, pid, command) if pid else None)

    def _mark(self, thread: int, command: AgentCommand) -> None:
        with suppress(OSError):  # it has just died
            is_typed = command.is_typed or self.lineages.above(thread).is_typed
            set_mark(thread, self.lineages.add(command._replace(is_typed=is_typed)))

    def _rule_on_command(self, shell: Invocation, attempt: Attempt, lifts: tuple[Lift, ...]) -> ExecRuling:
        caller = attempt.caller
        harness, start_directory = calling_harness(caller)
        call = shell.call(caller, start_directory)
        call.options |= dialect_options(self._catalog, attempt.name)
        policy, judged = load_and_judge(call, Host(caller), self._policies)
        command = lineage.command_of(judged, harness)
        if lifts:
            judged.verdict = judged.verdict.without(lambda reason: any(lift.covers(reason) for lift in lifts))
        is_command = not agents.starts_the_agent(call.command, attempt, policy.catalog)
        return self._gate(judged, call, policy, attempt, command.harness, command if is_command else None)

    def _rule_on_program(self, attempt: Attempt, above: AgentCommand) -> ExecRuling:
        policy = self._policies.at(attempt.directory, above.workdir)
        if policy.catalog.program(attempt.name).wraps and _would_lose_privilege(attempt):
            return ExecRuling(message=failure_message(_NO_PRIVILEGE[0].format(attempt.name), _NO_PRIVILEGE[1]))
        words = (attempt.path if "/" in attempt.path else f"./{attempt.path}", *attempt.words[1:])
        call, caller = Call(shlex.join(words), attempt.directory, workdir=above.workdir), attempt.caller
        call.words, call.is_inner_step = words, is_inner_step(attempt, policy)
        home, own_home = (one.environment.get("HOME", "") for one in (caller, self.owner))
        if home != own_home and is_new(above.began, home):  # as a test makes one: it is nobody's home
            call.supplied, caller = {"HOME": home}, caller.with_environment({**caller.environment, "HOME": own_home})
        host = Host(caller)
        verdict = judge(call, policy, host)
        if verdict.decision != ALLOW:
            verdict = verdict.without(lambda reason: _is_settled(reason, above, host))
        judged, beneath = Judged(verdict, call.command), None
        judged.within = above.text or call.command, above.id, partial(is_new, above.began)
        if above.is_the_agent and agents.is_a_command(verdict):
            beneath = lineage.command_of(judged, calling_harness(caller)[0])
        elif verdict.decision != ALLOW:
            beneath = above._replace(lifts=above.lifts + lineage.lifts_of(verdict))
        if verdict.decision != ALLOW:
            call.chain, inherited = _ancestry(caller)
            # A word may be a secret from a variable that the program itself was not given.
            verdict.environment = {**inherited, **caller.environment}
        elif not beneath and (call.is_inner_step or not may_destroy(verdict.parts, policy, host)):
            return START
        return self._gate(judged, call, policy, attempt, above.harness, beneath)

    def _gate(
        self, judged: Judged, call: Call, policy: Policy, attempt: Attempt, harness: str, beneath: AgentCommand | None
    ) -> ExecRuling:
        """`beneath` is the command that the process belongs to from now on, if that changes."""
        on_start = partial(self._mark, attempt.thread, beneath) if beneath else None
        caller = attempt.caller.with_environment({**judged.verdict.environment, **self._own_folders})
        passage = partial(admit, judged, call, policy, caller, harness)
        decision = policy.enforced(judged.verdict).decision
        if decision == ASK:
            asking = partial(_at_the_terminal_of, caller, self.lineages.above(attempt.thread).is_typed, passage)
            return ExecRuling(work=asking, on_start=on_start)
        if decision == ALLOW and judged.has_to_save(call, policy, Host(caller)):
            return ExecRuling(work=passage, on_start=on_start)
        is_logged = judged.verdict.decision != ALLOW or not call.words
        return ExecRuling(message=passage() if is_logged else "", on_start=on_start)

    def failed(self, thread: int, error: BaseException) -> str:
        caller = Caller(self.owner.environment, pid=thread, parent=thread)
        chain, _ = _ancestry(caller)
        cause = f"internal error: {type(error).__name__}: {error}"
        if isinstance(error, PermissionError):
            cause = _UNREADABLE.format(chain[-1] if chain else "a process")
        with suppress(PolicyError):
            policy, call = self._policies.at(None), Call("", None, unseen=cause)
            call.chain = chain
            part = Part(None, policy.catalog.program(""), (), ())
            verdict = Verdict(True, [Reason(FLOOR, REFUSE, "", part)], {part: REFUSE}, call, caller.environment, ())
            log.record(verdict, "", call, policy, caller)
        return failure_message(cause)


def _with_command(attempt: Attempt) -> Invocation | None:
    if attempt.name in SHELLS:
        with suppress(ShellError):
            shell = Invocation(attempt.name, attempt.words[1:], attempt.caller.environment)
            return shell if shell.command is not None and not shell.only_prints else None
    return None


def _may_leave(attempt: Attempt) -> bool:
    """A lone `cd` leaves a project whose policy is broken. As a shell or a hook, guardsh meets that policy itself."""
    shell = _with_command(attempt)
    if attempt.name == "guardsh":
        return bool(shell) or attempt.words[1:2] == ["hook"]
    return bool(shell and is_lone_cd(shell.command or ""))


def _would_lose_privilege(attempt: Attempt) -> bool:
    is_setuid = file_mode(f"{attempt.proc}/root{attempt.path}") & stat.S_ISUID
    return bool(is_setuid) and attempt.caller.uid != 0 and attempt.status("NoNewPrivs") == ["1"]


def _is_settled(reason: Reason, above: AgentCommand, host: Host) -> bool:
    if any(lift.covers(reason) for lift in above.lifts):
        return True
    return reason.rule in _OF_REMOVING and not reason.origin and removes_only_new(reason.part, above.began, host)


def _ancestry(caller: Caller) -> tuple[tuple[str, ...], dict[str, str]]:
    """The programs that led here, from the agent down, and all their variables."""
    import psutil

    names: list[str] = []
    variables: dict[str, str] = {}
    with suppress(psutil.Error):
        process: psutil.Process | None = psutil.Process(caller.pid)
        while process and process.pid != os.getpid():
            names.insert(0, process.name())
            with suppress(psutil.AccessDenied):
                variables = process.environ() | variables
            process = process.parent()
    return tuple(names), variables


def _at_the_terminal_of(caller: Caller, is_typed: bool, passage: Callable[[], str]) -> str:
    """The worker takes the process's place at the terminal, unless that is the model's, or another session's."""
    if not is_typed and os.getsid(caller.pid) == os.getsid(0):
        os.setpgid(0, os.getpgid(caller.pid))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTSTP])
    else:
        os.setsid()
    return passage()
