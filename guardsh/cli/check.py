"""`guardsh check`: judge a command without running it."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from io import BufferedReader
from select import select
from typing import cast

import click

from guardsh.audit.redaction import Redacted, without_secrets
from guardsh.cli.judging import InputError, JudgingCommand, call_from, call_options
from guardsh.cli.reporting import report
from guardsh.cli.shared import examples, policies_for, styled
from guardsh.harnesses.recognition import judge_in_harness
from guardsh.model.call import MAX_COMMAND_BYTES, Call
from guardsh.model.decision import ASK, REFUSE
from guardsh.policy.model import Policy, PolicyError
from guardsh.system.cores import map_on_cores
from guardsh.system.host import Host
from guardsh.system.process import this_caller
from guardsh.system.quick_json import dumps

MAX_LINE_BYTES = 8 * MAX_COMMAND_BYTES  # JSON may spell one byte of the command in six
_MOST_READ = 2 << 20
_FULL_PIPE = 4096  # the least that one holds


@click.command(
    "check",
    cls=JudgingCommand,
    epilog=examples(
        "guardsh check 'git push --force origin main'",
        "guardsh check --json --policy proposed.toml --cwd /srv/app 'make deploy'",
        "guardsh check - < script.sh",
        """echo '{"command": "ls", "cwd": "/srv/app"}' | guardsh check --batch""",
    ),
)
@call_options
@click.option(
    "--batch", is_flag=True, help='Judge JSON lines {"command", "cwd"?, "env"?} from stdin, one verdict each.'
)
def command(
    text: str | None,
    as_json: bool,
    policy_paths: tuple[str, ...],
    cwd: str | None,
    no_cwd: bool,
    variables: tuple[str, ...],
    batch: bool,
) -> None:
    """Judge a command without running it.

    Exits 0 for allow, 3 for ask, 4 for refuse and 1 for an error. With --batch it exits 0 whatever the verdicts.
    """
    if batch:
        if text not in (None, "-"):
            raise InputError("--batch reads its commands from stdin; give no COMMAND.")
        _check_batch(policies_for(policy_paths), call_from("", cwd, no_cwd, variables))
        return
    call = call_from(text, cwd, no_cwd, variables)
    printed, status = report(call, policies_for(policy_paths)(call.cwd), Host(this_caller()), as_json, styled)
    click.echo(printed)
    sys.exit(status)


def _check_batch(policy_at: Callable[[str | None], Policy], base: Call) -> None:
    """`base` holds the working directory and the variables for a line that gives none."""
    host = Host(this_caller())
    for lines in _arrivals():
        # A policy that is looked up from now on has every change that was made before these lines were sent.
        answer = partial(_answer, base=base, policy_at=cache(policy_at), host=host)
        sys.stdout.writelines(map_on_cores(answer, lines))
        sys.stdout.flush()


def _arrivals() -> Iterator[list[bytes]]:
    """The lines that are there to be read, each time. Of a line past the limit only the start is kept."""
    unfinished = b""
    while arrived := _read_waiting():
        first, *others = arrived.split(b"\n")
        *lines, unfinished = (unfinished + first)[: MAX_LINE_BYTES + 1], *others
        yield [line for line in lines if line.strip() or len(line) > MAX_LINE_BYTES]
    yield [unfinished] * bool(unfinished.strip() or len(unfinished) > MAX_LINE_BYTES)


def _read_waiting() -> bytes:
    """A pipe holds little, so a sender that has filled it gets a moment to go on."""
    read = partial(cast(BufferedReader, sys.stdin.buffer).read1, _MOST_READ)
    pieces = [read()]
    while len(pieces[-1]) >= _FULL_PIPE and sum(map(len, pieces)) < _MOST_READ and select([0], [], [], 0.002)[0]:
        pieces.append(read())
    return b"".join(pieces)


def _answer(line: bytes, base: Call, policy_at: Callable[[str | None], Policy], host: Host) -> str:
    try:
        call = _call_in(line, base)
    except (ValueError, RecursionError) as error:
        return dumps(_failure(ASK, "bad-input", f"The line is not a call: {error}")) + "\n"
    return dumps(_verdict_of(call, policy_at, host)) + "\n"


def _call_in(line: bytes, base: Call) -> Call:
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"it is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
    fields = json.loads(line.decode("utf-8", "surrogateescape").removeprefix("\ufeff"))
    if not isinstance(fields, dict) or not isinstance(fields.get("command"), str):
        raise ValueError('it must be an object with a string "command"')
    cwd, supplied = fields.get("cwd", base.cwd), fields.get("env")
    if not isinstance(cwd, str | None):
        raise ValueError('"cwd" must be a string, or null where it is not known')
    if not isinstance(supplied, dict | None) or not all(isinstance(value, str) for value in (supplied or {}).values()):
        raise ValueError('"env" must be an object of strings')
    return Call(fields["command"], os.path.abspath(cwd) if cwd else None, supplied=base.supplied | (supplied or {}))


def _verdict_of(call: Call, policy_at: Callable[[str | None], Policy], host: Host) -> dict[str, object]:
    try:
        return Redacted(judge_in_harness(call, policy_at(call.cwd), host).verdict).as_json()
    except PolicyError as error:
        return _failure(REFUSE, "broken-policy", str(error))
    except Exception as error:
        return _failure(REFUSE, "internal-error", without_secrets(f"{type(error).__name__}: {error}", host.environment))


def _failure(decision: str, rule: str, cause: str) -> dict[str, object]:
    reason = {"rule": rule, "decision": decision, "justification": cause}
    return {"decision": decision, "parsed": False, "reasons": [reason], "parts": [], "error": cause}
