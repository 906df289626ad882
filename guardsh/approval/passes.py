"""A hook's word to the shell that it has dealt with an ask, so that nobody is asked twice.

A hook never learns the answer to the harness's question. So that pass holds only with its ticket: a comment that the
hook puts into the call, which reaches the shell only after a yes. The hook asks afresh before each call, so a pass
does no harm where it cannot be removed, as in a sandbox.
"""

from __future__ import annotations

import os

from guardsh.approval import slips
from guardsh.approval.messages import asked_about
from guardsh.audit.origin import user_name
from guardsh.model.caller import Caller
from guardsh.model.decision import ASK
from guardsh.model.verdict import Verdict
from guardsh.policy.store import shipped
from guardsh.programs.shell_line import SHELLS
from guardsh.system.files import folder_of
from guardsh.system.hints import Iterator, Mapping

VALID_SECONDS = 10 * 60
TICKET = "# guardsh ask "


def new_ticket() -> str:
    return TICKET + os.urandom(6).hex()


def leave_pass(
    verdict: Verdict,
    cwd: str,
    harness: str,
    session: str,
    ticket: str,
    caller: Caller,
    answer: Mapping[str, str] | None = None,
) -> None:
    """`answer` is for the log. If the pass cannot be written, the shell asks again."""
    path = _path(verdict, cwd, [harness, session, ticket], caller)
    try:
        slips.write(path, answer or {})
        slips.tidy(folder_of(path), VALID_SECONDS)
    except OSError:
        pass


def spend_pass(verdict: Verdict, command: str, caller: Caller) -> dict[str, str]:
    """Who answered, if the hook of this shell's own session let this very ask through."""
    if verdict.decision != ASK or caller.directory is None:
        return {}
    tickets = (line for line in command.split("\n") if line.startswith(TICKET) and line[len(TICKET) :].isalnum())
    ticket = next(tickets, "")
    for harness, session in _sessions(caller):
        path = _path(verdict, caller.directory, [harness, session, ticket], caller) if session else ""
        if slips.is_fresh(path, VALID_SECONDS):
            # The harness's own question is put to its user.
            answer = {"by": user_name(caller.uid)} | slips.read(path)
            slips.remove(path)
            return answer
    return {}


def process_session(caller: Caller) -> str:
    """For a harness that gives its shell no session id: the nearest ancestor that is not a shell."""
    import psutil  # slow to import

    try:
        parent = psutil.Process(caller.parent)
        others = (one for one in (parent, *parent.parents()) if one.name() not in SHELLS)
        return next((f"{one.pid}@{one.create_time():.0f}" for one in others), "")
    except psutil.Error:
        return ""


def _sessions(caller: Caller) -> Iterator[tuple[str, str]]:
    for name, facts in shipped()["harnesses"].items():
        if "session_variables" in facts:
            yield name, next(filter(None, map(caller.environment.get, facts["session_variables"])), "")
        elif "hook" in facts and facts["marker"] in caller.environment:
            yield name, process_session(caller)


def _path(verdict: Verdict, cwd: str, bearer: list[str], caller: Caller) -> str:
    # Not by the command's text, which a harness may trim or rewrite between its hook and its shell.
    return slips.path_for([*bearer, os.path.realpath(cwd), asked_about(verdict)], "passes", caller.environment)
