"""`guardsh approve`: a person grants an ask that stopped with nobody there, on this machine or in a fleet."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import click

from guardsh.approval.messages import command_lines
from guardsh.approval.question import NobodyThere, Terminal, is_yes
from guardsh.approval.waiting import Waiting, waiting_requests
from guardsh.audit import log
from guardsh.audit.origin import host_name, user_name
from guardsh.cli.servers import connected, key_option, server_option
from guardsh.cli.shared import echo_json, examples, json_option, policies_for
from guardsh.model.printable import printable, shortened
from guardsh.system.process import this_caller

FLEET_PROMPT = "Approve it, once, for ten minutes? [y = yes, n NOTE = no, Enter = skip] "


@click.command(
    "approve",
    epilog=examples(
        "guardsh approve            see what waits, and grant one",
        "guardsh approve 3fa91c     the id that the agent was given",
        "guardsh approve --list",
        "guardsh approve --server nats://fleet.example --key ~/.ssh/id_ed25519",
    ),
)
@click.argument("wanted", metavar="[ID]", required=False)
@click.option("--list", "only_list", is_flag=True, help="Only show what waits. This needs no terminal.")
@click.option("--dismiss", is_flag=True, help="Say no to the request ID, or to all that wait.")
@click.option("--note", default="", metavar="TEXT", help="For the log, and with --dismiss for the agent.")
@server_option
@key_option(required=False)
@json_option
def command(
    wanted: str | None, only_list: bool, dismiss: bool, note: str, url: str | None, key: str | None, as_json: bool
) -> None:
    """Grant or dismiss a command that waits for approval.

    A grant holds for that exact command, in that directory, once, for ten minutes.
    Run it in your own terminal. An answer from a terminal that an agent can type in is not accepted.
    With --server it shows a fleet's asks as they come, and signs each answer with --key.
    """
    is_question = not (only_list or dismiss or as_json)
    if not (url or key):
        requests = _answer_here(wanted, dismiss, is_question, note)
    elif not key and (dismiss or is_question):
        raise click.UsageError("Give --key, the SSH key that signs your answers.")
    elif key and is_question:
        with suppress(KeyboardInterrupt):
            _attend_fleet(url, key, wanted, note)
        return
    else:
        requests = _waiting_in_fleet(url, wanted, key if dismiss else None, note)
    if as_json:
        echo_json([{**one.as_json(), "time": _time_of(one)} for one in requests])
    elif not requests:
        click.echo("Nothing is waiting for approval.")
    elif dismiss:
        click.echo(printable(f"Dismissed {', '.join(request.id for request in requests)}."))
    elif only_list:
        click.echo(_listing(requests))


def _answer_here(wanted: str | None, dismiss: bool, is_question: bool, note: str) -> list[Waiting]:
    requests = waiting_requests(os.environ)
    if wanted:  # a person may change their mind about one that they dismissed
        requests = [one for one in requests + waiting_requests(os.environ, "declined") if one.id == wanted.lower()]
    _expect_some(requests, wanted)
    for request in requests if dismiss else ():
        _answer(request, log.DECLINED, note)
    if requests and is_question:
        chosen = _chosen(requests)
        _answer(chosen, log.GRANTED, note)
        click.echo(f"Approved {chosen.id}. Tell the agent to retry the same command within ten minutes.")
    return requests


def _chosen(requests: list[Waiting]) -> Waiting:
    with _persons_terminal(requests) as terminal:
        terminal.show(_listing(requests) + "\n")
        if len(requests) == 1:
            answer = terminal.ask("Approve it, once, for ten minutes? [y/N] ")
            answer = requests[0].id if is_yes(answer) else answer
        else:
            answer = terminal.ask("Type the id of the one to approve, or nothing for none: ")
    chosen = [request for request in requests if request.id == (answer or "").lower()]
    if len(chosen) > 1:
        raise click.ClickException(f"Two requests have the id {answer}. Dismiss them, and have the agent retry.")
    if not chosen:
        raise click.ClickException("Nothing was approved.")
    return chosen[0]


def _answer(request: Waiting, state: str, note: str) -> None:
    by, policy = user_name(os.geteuid()), policies_for(())(None)
    try:
        request.answer(state, by, note)
    except FileNotFoundError:
        raise click.ClickException(f"{request.id} no longer waits. Have the agent retry its command.") from None
    log.record_answer(request.as_record(), state, by, note, policy, this_caller())


def _waiting_in_fleet(url: str | None, wanted: str | None, declining_key: str | None, note: str) -> list[Waiting]:
    from guardsh.fleet.answers import answer, open_asks

    with connected(url) as connection:
        asks = [ask for ask in connection.each(open_asks(connection.server, wanted, follow=False)) if ask]
        _expect_some([ask.shown for ask in asks], wanted)
        for ask in asks:
            if declining_key:
                connection.wait(answer(connection.server, ask, declining_key, False, _own_name(), note))
    return [ask.shown for ask in asks]


def _attend_fleet(url: str | None, key: str, wanted: str | None, note: str) -> None:
    """One ask at a time, so that an answer can only be to what is last on the screen."""
    from guardsh.fleet.answers import answer, open_asks

    shown: list[Waiting] = []
    with _persons_terminal([]) as terminal, connected(url) as connection:
        server, is_idle = connection.server, False
        for ask in connection.each(open_asks(server, wanted, follow=not wanted)):
            if ask is None and not (is_idle or wanted):
                terminal.show("Waiting for asks. Ctrl-C ends this.\n")
            server.patience, is_idle = float("inf"), ask is None
            if ask is None:
                continue
            shown = [ask.shown]
            earlier = f"The node turned down an earlier answer: {shortened(ask.turned_down, 200)}\n"
            terminal.show(f"\n{earlier if ask.turned_down else ''}{_listing(shown)}")
            word, _, typed = terminal.read_line(FLEET_PROMPT).partition(" ")
            if not is_yes(word) and word.lower() not in ("n", "no"):
                terminal.show("Skipped.\n")
            elif not connection.wait(ask.is_open(server)):
                terminal.show("Somebody else has answered it meanwhile.\n")
            else:
                connection.wait(answer(server, ask, key, is_yes(word), _own_name(), typed.strip() or note))
                terminal.show("Approved.\n" if is_yes(word) else "Declined.\n")
    _expect_some(shown, wanted)


@contextmanager
def _persons_terminal(requests: list[Waiting]) -> Iterator[Terminal]:
    try:
        with Terminal(os.environ) as terminal:
            yield terminal
    except NobodyThere as objection:
        click.echo(_listing(requests), nl=bool(requests))
        raise click.ClickException(
            f"Nothing was approved, because {objection}. A person must run this in a terminal of their own."
        ) from None


def _expect_some(requests: list[Waiting], wanted: str | None) -> None:
    if wanted and not requests:
        raise click.ClickException(
            f"Nothing waits as {printable(wanted)}: it expired, or was granted already. Have the agent retry."
        )


def _own_name() -> str:
    return f"{user_name(os.geteuid())}@{host_name()}"


def _time_of(request: Waiting) -> str:
    return datetime.fromtimestamp(request.filed, UTC).isoformat(timespec="seconds")


def _listing(requests: list[Waiting]) -> str:
    return "\n".join(line for request in requests for line in _lines(request))


def _lines(request: Waiting) -> list[str]:
    """The whole command, and then the reasons and the node, which a long command must not push off the screen."""
    source = f", from {request.harness}" if request.harness else ""
    lines = [
        f"{request.id}  asked {max(0, int(time.time() - request.filed) // 60)} min ago{source}",
        *command_lines(request.command, request.arguments),
        f"  directory: {request.cwd}",
    ]
    for reason in request.reasons:
        lines += [f"  part:      {reason['part']}", f"    rule {reason['rule']}: {reason['justification']}"]
        lines += [f"    found: {reason['detail']}"] if reason["detail"] else []
    lines += [f"  session:   {request.session}"] if request.session else []
    lines += [f"  account:   {request.user} on {request.host}", f"  node:      {request.node}"] if request.node else []
    if request.has_redactions:
        lines.append("  REDACTED stands for what looks like a password, token or key.")
    return [*map(printable, lines), ""]
