"""Forks a session's judge, and becomes its bash."""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
from ast import literal_eval
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from guardsh.approval.messages import stop_message, tell
from guardsh.harnesses.envelopes.judging import USUAL_AT_STARTUP
from guardsh.harnesses.invocation import Invocation
from guardsh.harnesses.recognition import Judged, calling_harness
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.decision import ALLOW
from guardsh.model.errors import STOPPED, ShellError
from guardsh.model.verdict import Verdict
from guardsh.policy.model import Policy, PolicyError
from guardsh.shell.session import steps
from guardsh.shell.session.channel import Channel, Gone
from guardsh.shell.session.judging import Ruling
from guardsh.shell.session.reading import Surroundings
from guardsh.shell.session.serving import Session
from guardsh.system.host import Host
from guardsh.system.process import original_environment, this_caller
from guardsh.system.real_bash import become_bash, find_bash
from guardsh.system.watch_line import SESSION, tell_watch

_FINDS_THE_POLICY = ("HOME", "XDG_", "GUARDSH_")
_OWN_STARTUP_FILES = (".bashrc", ".bash_profile", ".bash_login", ".profile")


def become_session(
    invocation: Invocation, environment: dict[str, str], caller: Caller, outer_workdir: str | None = None
) -> None:
    """It never returns. `caller` has the environment that finds the policy, and `environment` is bash's."""
    find_bash(environment)
    interactive = invocation.interactive or (os.isatty(0) and os.isatty(2))
    harness, workdir = calling_harness(caller)
    workdir = outer_workdir or workdir or caller.directory
    kept = {name: text for name, text in caller.environment.items() if name.startswith(_FINDS_THE_POLICY)}
    code = f"import sys; sys.path += {sys.path!a}; from {__name__} import nested; nested()"
    nested_words = [sys.executable, "-ISc", code, ascii((kept, workdir))]
    session = Session(caller, workdir, harness, nested_words, interactive)
    try:
        policy = session.loader.at(caller.directory, workdir)
    except PolicyError:
        policy = session.loader.given([])  # each command says what is broken
    verdict = _judge_startup(session, policy, invocation, environment, is_nested=outer_workdir is not None)
    start: Callable[[], None] = partial(_become_bash, session, invocation, environment)
    is_watched = tell_watch(caller.environment, SESSION)
    if is_watched or policy.watch:
        from guardsh.watch.beneath import prepare

        session.is_watched = True
        start = prepare(Judged(verdict, ""), caller, harness, start, is_watched, is_typed=True)
    start()


def _become_bash(session: Session, invocation: Invocation, environment: dict[str, str]) -> None:
    session.caller.pid = os.getpid()  # a new watch has forked
    own_input = os.pipe() if session.interactive else None
    for_bash, for_judge = socket.socketpair()
    _fork_judge(session, Channel(for_judge, os.getpid(), own_input), for_bash)
    os.dup2(for_bash.fileno(), steps.JUDGE)
    options = [word for word in invocation.words[: invocation.operands_at] if word not in ("-", "--")]
    if own_input is None:
        become_bash([invocation.name, *options, "-c", steps.ON_A_PIPE, *invocation.arguments], environment)
    if os.isatty(0):  # bash would make it the controlling terminal, if there is none
        with suppress(OSError):
            os.close(os.open(os.ttyname(0), os.O_RDWR | os.O_NONBLOCK))
    os.write(own_input[1], os.fsencode(steps.FIRST_LINE))
    os.dup2(0, steps.STDIN)
    os.dup2(2, steps.STDERR)
    os.dup2(own_input[0], 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    become_bash([invocation.name, *options, "-is", "--", *invocation.arguments[1:]], environment)


def nested() -> None:
    """A shell that a session's command starts. It keeps that session's policy and workdir."""
    kept, workdir = literal_eval(sys.argv[1])
    environment = original_environment()
    others = {name: text for name, text in environment.items() if not name.startswith(_FINDS_THE_POLICY)}
    try:
        invocation = Invocation(sys.argv[2], sys.argv[3:], environment)
        become_session(invocation, environment, this_caller(others | kept), workdir or "/")
    except ShellError as error:
        tell(f"guardsh: {error}\n")
        os._exit(error.status)


def _judge_startup(
    session: Session, policy: Policy, invocation: Invocation, environment: dict[str, str], is_nested: bool
) -> Verdict:
    """What bash runs before its first command. A session's own commands may have written the usual start-up files."""
    files = [*invocation.startup_files, *filter(None, [environment.get("ENV")] * session.interactive)]
    if is_nested and (session.interactive or "-l" in invocation.words or "--login" in invocation.words):
        files += filter(os.path.exists, (f"{environment.get('HOME', '')}/{name}" for name in _OWN_STARTUP_FILES))
    caller = session.caller
    call = Call(
        "",
        caller.directory,
        workdir=session.workdir,
        supplied={name: text for name, text in environment.items() if caller.environment.get(name) != text},
        arguments=invocation.arguments,
        options=frozenset(invocation.options),
        startup_files=tuple(files),
    )
    verdict = Ruling(call, policy, Host(caller), Surroundings("", session.interactive)).verdict
    verdict = policy.enforced(verdict)
    if any(reason.decision != ALLOW and reason.rule not in USUAL_AT_STARTUP for reason in verdict.reasons):
        tell(stop_message(verdict, "Bash would run that as it starts, so no session was started."))
        os._exit(STOPPED)
    return verdict


def _fork_judge(session: Session, channel: Channel, for_bash: socket.socket) -> None:
    """Forks twice, so that bash has no child that it did not start.

    The judge has no terminal, so it puts no question there: whoever types the commands would answer it.
    """
    child = os.fork()
    if child:
        with suppress(ChildProcessError):  # SIGCHLD is ignored
            os.waitpid(child, 0)
        return
    try:
        os.setsid()
        if os.fork() == 0:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `pkill python` is meant for another. It ends with bash.
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.chdir("/")
            for_bash.close()
            _drop_inherited()
            gc.freeze()
            gc.set_threshold(10_000)
            with suppress(Gone):
                session.serve(channel)
    finally:
        os._exit(0)


def _drop_inherited() -> None:
    """Whoever waits for the end of the session's output must not wait for the judge."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(max(steps.DESCRIPTORS) + 1):
        if _is_inherited(descriptor):
            os.dup2(null, descriptor)


def _is_inherited(descriptor: int) -> bool:
    try:
        return os.get_inheritable(descriptor)
    except OSError:
        return False
