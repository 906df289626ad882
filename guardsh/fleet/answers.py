"""The approver's side: the asks that wait on the server, and the signed answer to one."""

from __future__ import annotations

import json
import re
import time
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from guardsh.approval.requests import GRANTED_SECONDS, LONGEST_COMMAND
from guardsh.approval.waiting import Waiting, waiting_of
from guardsh.audit import log
from guardsh.audit.lines import time_text
from guardsh.fleet.server import ASKS, LOG, Message, Server, fields_of, node_of, number_of
from guardsh.fleet.signatures import ANSWERS, signed, unverified
from guardsh.model.decision import ASK
from guardsh.policy.fleet_settings import NODE_NAME


class Ask(NamedTuple):
    """`turned_down` says why the node did not accept an earlier answer."""

    shown: Waiting
    nonce: str
    turned_down: str
    after: int

    @property
    def subject(self) -> str:
        return answer_subject(self.shown.node, self.nonce)

    async def is_open(self, server: Server) -> bool:
        return number_of(await server.last(LOG, self.subject)) <= self.after


def answer_subject(node: str, nonce: str) -> str:
    return f"guardsh.answer.{node}.{nonce}"


async def open_asks(server: Server, wanted: str | None, follow: bool) -> AsyncIterator[Ask | None]:
    """Oldest first, or only those with the id `wanted`, and None whenever it has caught up."""
    async for message in server.messages(ASKS, "guardsh.ask.>", follow):
        if message is None:
            yield None
        elif (ask := _ask_in(message)) and (not wanted or ask.shown.id == wanted.lower()) and await ask.is_open(server):
            yield ask


async def answer(server: Server, ask: Ask, key: str, approve: bool, by: str, note: str) -> None:
    """Signs what was shown and nothing else from the node, but for its nonce."""
    statement = {"approve": approve, "ask": ask.shown.as_json(), "nonce": ask.nonce, "by": by, "note": note}
    await server.store(ask.subject, signed(statement | {"expires": int(time.time() + GRANTED_SECONDS)}, key, ANSWERS))


def as_record(message: Message) -> bytes:
    """An answer as a line of the log. `by` is the approver's own word here; the node logs whose key it was."""
    statement = unverified(message.data)
    shown = waiting_of(statement.get("ask"))
    if shown is None:
        return b""
    fields: dict[str, Any] = {
        "v": log.VERSION,
        "time": time_text(message.time.timestamp() if message.time else time.time()),
        "decision": ASK,
        "outcome": log.GRANTED if statement.get("approve") is True else log.DECLINED,
    }
    return json.dumps(fields | shown.as_record() | {key: statement.get(key) for key in ("by", "note")}).encode()


def _ask_in(message: Message) -> Ask | None:
    fields, nonce = fields_of(message.data), (message.subject or "").rpartition(".")[2]
    shown = waiting_of(fields.get("ask"), message.time.timestamp() if message.time else 0)
    if not (shown and shown.node == node_of(message) and len(shown.command) <= LONGEST_COMMAND):
        return None
    if not (nonce.isalnum() and re.fullmatch(NODE_NAME, shown.node)):
        return None  # a wildcard would make the answer's subject mean others too
    after = fields.get("after")
    return Ask(shown, nonce, str(fields.get("turned_down") or ""), after if isinstance(after, int) else 0)
