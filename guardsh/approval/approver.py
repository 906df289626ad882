"""Putting an ask to the policy's approver program, or to the fleet's, when nobody is at a terminal."""

from __future__ import annotations

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from guardsh.approval import slips
from guardsh.approval.messages import declined_by
from guardsh.approval.requests import Ending, Request
from guardsh.approval.waiting import Waiting
from guardsh.audit import log
from guardsh.model.printable import shortened
from guardsh.policy.model import Policy
from guardsh.system.children import exit_statuses

# The command's environment is the agent's to choose, and could tell a program to load or believe anything.
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
LONGEST_ANSWER = 64 * 1024
_NO_SERVER = "The approver gave no answer: the fleet's server could not be asked, and `guardsh doctor` says why."


def consult(request: Request, policy: Policy, seconds: float) -> Ending:
    """Anything but a clear answer ends as if there were no approver, with a request that waits on this machine."""
    shown, words = Waiting(**request.shown), policy.approver
    question: object = shown.as_record()
    try:
        if not words:
            slips.make_folder_for(request.stem)
            start = f"import sys; sys.path = {sys.path!a}; from guardsh.fleet.asking import main; main()"
            words = (sys.executable, "-IS", "-c", start)
            shown = shown._replace(node=policy.fleet["node"])
            question = {
                "settings": policy.fleet,
                "shown": shown.as_json(),
                "stem": request.stem,
                "shell": os.getpid(),
            }
        answer = json.loads(_output(words, json.dumps(question).encode() + b"\n", seconds))
        approve, by, note = answer["approve"], answer.get("by") or words[0], answer.get("note") or ""
        if not (isinstance(approve, bool) and isinstance(by, str) and isinstance(note, str)):
            raise ValueError
    except (TimeoutError, subprocess.TimeoutExpired):
        later = "" if policy.approver else " The ask still waits there, and a retry finds its answer."
        return request.ending(log.TIMEOUT, f"The approver did not answer in {seconds:g} s.{later} {request.file()}")
    except (OSError, ValueError, KeyError, TypeError, RecursionError, KeyboardInterrupt) as error:
        cause = f" ({shortened(error.strerror, 200)})" if isinstance(error, OSError) and error.strerror else ""
        why = f"The approver gave no answer{cause}." if policy.approver else _NO_SERVER
        return request.ending(log.UNATTENDED, f"{why} {request.file()}")
    if approve:
        return request.ending(log.APPROVED, by=by, note=note)
    return request.ending(log.NO, declined_by(by, note), by, note)


@exit_statuses()
def _output(words: Sequence[str], question: bytes, seconds: float) -> bytes:
    """What the program prints, if it ends well and in time. Otherwise it is killed, with all that it has started."""
    deadline, output = time.monotonic() + seconds, b""
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        words, bufsize=0, stdin=pipe, stdout=pipe, stderr=nothing, cwd="/", env=ENVIRONMENT, start_new_session=True
    ) as process:
        assert process.stdin and process.stdout
        try:
            while len(output) <= LONGEST_ANSWER:
                if time.monotonic() > deadline:
                    raise TimeoutError
                has_ended = process.poll() is not None  # what it left running may keep its stdout open
                readable, writable, _ = select.select([process.stdout], [process.stdin] * bool(question), [], 0.05)
                if writable:
                    try:
                        question = question[os.write(process.stdin.fileno(), question[: select.PIPE_BUF]) :]
                    except BrokenPipeError:
                        question = b""
                    if not question:
                        process.stdin.close()
                chunk = os.read(process.stdout.fileno(), LONGEST_ANSWER) if readable else b""
                output += chunk
                if not chunk and (readable or has_ended):
                    if status := process.wait(max(0, deadline - time.monotonic())):
                        raise OSError(0, f"it exited with status {status}")
                    return output
            raise ValueError
        except BaseException:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
