"""Fuzzes an approver's reply and a fleet's messages: only a plain yes approves, nothing unsigned is believed, no
message breaks its reader, and none reaches a terminal as anything but text. No server or approver is started.

Run from the checkout, with the `fuzz` and `fleet` extras: python -m fuzz.fuzz_messages -max_total_time=60 -timeout=5
"""

import asyncio
import contextlib
import io
import json
import os
import sys
import tempfile
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest import mock

import atheris
import pytest

with atheris.instrument_imports(include=["guardsh.approval", "guardsh.fleet", "guardsh.audit", "guardsh.cli"]):
    from guardsh.approval import approver
    from guardsh.approval.requests import Request
    from guardsh.approval.waiting import Waiting
    from guardsh.cli import approve, log
    from guardsh.fleet.answers import open_asks
    from guardsh.fleet.nodes import list_nodes
    from guardsh.fleet.server import Message
    from guardsh.fleet.shipping import read_fleet
    from guardsh.fleet.signatures import ANSWERS, TurnedDown, verified
    from tests.tables import PROJECT, rule_text, verdict_of

HOME = tempfile.TemporaryDirectory()
REQUEST = Request(verdict_of("deploy", rule_text("ask", "deploy")), "deploy", PROJECT, {"HOME": HOME.name})

# Random bytes are rarely JSON, so each input is a good message with some of its values replaced by these.
ODD = (None, True, False, 0, 1, -1, 2**70, 1e999, float("nan"), "", "true", "\x1b[2J\r", "\ud800", "\0", [], [[]], {})
ODD += ("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59Z", "0001-01-01T00:00:00Z", ["\x1b"], "*", "\u202e")
ASK = Waiting(**REQUEST.shown)._replace(node="n").as_json()
RECORD = {"v": 1, "time": "2026-01-01T00:00:00Z", "decision": "ask", "outcome": "approved", "parts": ["a"], "pid": 1}
RECORD |= {"by": "a", "note": "a", "saved": "a", "not_saved": "a", "chain": ["a"], "would_ask": ["a"]}


def changed(value, provider):
    choice = provider.ConsumeIntInRange(0, 15)
    if choice == 15:
        return provider.PickValueInList(list(ODD))
    if choice == 14:
        return provider.ConsumeUnicode(8)
    if isinstance(value, dict):
        return {key: changed(item, provider) for key, item in value.items() if provider.ConsumeIntInRange(0, 15) < 15}
    return [changed(item, provider) for item in value] if isinstance(value, list) else value


def encoded(value, provider):
    return json.dumps(changed(value, provider)).encode()


def expect_text(text):
    assert text.replace("\n", "").isprintable(), ascii(text)


def fuzz_reply(provider):
    good = {"approve": provider.ConsumeBool(), "by": "a", "note": "b"}
    reply = provider.ConsumeBytes(64) if provider.ConsumeBool() else encoded(good, provider)
    with mock.patch.object(approver, "_output", return_value=reply):
        ending = approver.consult(REQUEST, SimpleNamespace(approver=("approver",)), 1)
    assert not ending.lets_run or json.loads(reply)["approve"] is True
    expect_text(ending.way_on)


class OneMessage:
    """In the place of a server."""

    def __init__(self, subject, data):
        self.message = Message(subject=subject, seq=1, data=data, time=datetime.now(UTC))

    async def messages(self, *_):
        yield self.message

    async def last(self, *_):
        return None


async def fuzz_fleet(provider):
    statement = encoded({"approve": True, "ask": ASK, "nonce": "1", "by": "a", "note": "b"}, provider).decode()
    answer = encoded({"statement": statement, "signature": ""}, provider)
    with pytest.raises(TurnedDown):
        verified(answer, os.devnull, ANSWERS)
    ask = encoded({"ask": ASK, "after": 0, "turned_down": ""}, provider)
    async for one in open_asks(OneMessage("guardsh.ask.n.1", ask), None, False):
        expect_text(approve._listing([one.shown]))
    status = encoded({"serial": 1, "policy": "a", "mode": "observe", "gaps": 0, "problem": ""}, provider)
    json.dumps(await list_nodes(OneMessage("guardsh.node.n", status)), allow_nan=False)
    batch = b"\n".join(encoded(line, provider) for line in ({"gap": ""}, RECORD | Waiting(**REQUEST.shown).as_record()))
    for server in (OneMessage("guardsh.answer.n.1", answer), OneMessage("guardsh.log.n.1", batch)):
        async for entries in read_fleet(server, str, False):
            with contextlib.redirect_stdout(io.StringIO()) as shown:
                for entry in entries:
                    assert entry.node == "n"
                    entry.call()
                    log._show(True, entry)
                log._summarise(entries, False)
            expect_text(shown.getvalue())


def fuzz(data):
    provider = atheris.FuzzedDataProvider(data)
    if provider.ConsumeBool():
        fuzz_reply(provider)
    else:
        asyncio.run(fuzz_fleet(provider))


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
