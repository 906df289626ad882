"""The connection to NATS JetStream, and the streams that a fleet keeps there. Nothing that it returns is trusted."""

from __future__ import annotations

import asyncio
import json
import os
import random
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from guardsh.model.errors import FleetError

try:
    import nats
    from nats.aio.client import Client
    from nats.js import JetStreamContext, api, errors
    from nats.protocol.parser import AUTHORIZATION_VIOLATION, PERMISSIONS_ERR
except ImportError:
    raise FleetError("this installation cannot reach a fleet; run install.sh --fleet") from None

Result = TypeVar("Result")
Message = api.RawStreamMsg
Settings = Mapping[str, Any]  # a policy's [fleet] table

POLICY, LOG, ASKS, NODES = "GUARDSH_POLICY", "GUARDSH_LOG", "GUARDSH_ASKS", "GUARDSH_NODES"
STREAMS: dict[str, dict[str, Any]] = {
    POLICY: {"subjects": ["guardsh.policy"], "max_msgs_per_subject": 1},
    LOG: {"subjects": ["guardsh.log.*.*", "guardsh.answer.*.*"], "deny_delete": True},
    ASKS: {"subjects": ["guardsh.ask.*.*"], "max_msgs_per_subject": 1, "max_age": 60 * 60},
    NODES: {"subjects": ["guardsh.node.*"], "max_msgs_per_subject": 1},
}
REQUEST_SECONDS = 2
PATIENCE_SECONDS = 15
POLL_SECONDS = 0.1
_MOST_AT_ONCE = 32
_LOGIN_FILES = ("credentials", "nkey", "ca", "cert", "key")
_WRONG_LAST_SEQUENCE, _NO_STREAM, _NO_CLUSTER = 10071, 10059, 10074
_UNPUBLISHED = "JetStream does not answer: is it on, has a policy been published, and may these credentials do this?"


class Overtaken(Exception):
    """The subject's last message is not the one that the writer knows."""


class Server:
    """Connects when it is first needed. Each request is tried for `patience` seconds, as through an election."""

    def __init__(self, settings: Settings, patience: float = PATIENCE_SECONDS) -> None:
        self._settings, self.patience = settings, patience
        self._client = Client()
        self._connecting = asyncio.Lock()
        self._was_connected = False

    async def __aenter__(self) -> Server:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def create_streams(self) -> None:
        """Those that are missing, with three copies in a cluster."""

        async def create(jetstream: JetStreamContext) -> None:
            present = {stream.config.name for stream in await jetstream.streams_info()}
            for name in [name for name in STREAMS if name not in present]:
                try:
                    await jetstream.add_stream(name=name, allow_direct=True, num_replicas=3, **STREAMS[name])
                except errors.APIError as error:
                    if error.err_code != _NO_CLUSTER:
                        raise
                    await jetstream.add_stream(name=name, allow_direct=True, **STREAMS[name])

        await self._request(create)

    async def store(self, subject: str, content: bytes, after: int | None = None) -> int:
        """Gives the message's number. With `after`, it is stored only if that is the number of the subject's last."""
        headers = None if after is None else {api.Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(after)}
        return (await self._request(lambda jetstream: jetstream.publish(subject, content, headers=headers))).seq

    async def last(self, stream: str, subject: str) -> Message | None:
        """From any server that has a copy, so it may be a moment old."""
        return await self._get(stream, subject, direct=True)

    async def newer(self, stream: str, subject: str, after: int) -> Message | None:
        """As `last`, for a stream that keeps one message. It costs little where that is still the one known."""
        return await self._get(stream, subject, direct=True, seq=after + 1, next=True)

    async def messages(self, stream: str, subject: str, follow: bool = False) -> AsyncIterator[Message | None]:
        """Each one in order, and None whenever it has caught up. Reading by number leaves no state on a server."""
        start, count = 1, 1
        while True:
            numbers = range(start, start + count)
            count = min(count * 2, _MOST_AT_ONCE)
            for message in await asyncio.gather(*(self._get(stream, subject, seq=one, next=True) for one in numbers)):
                if message is None:
                    yield None
                    if not follow:
                        return
                    count = 1
                    await asyncio.sleep(POLL_SECONDS)
                    break
                if number_of(message) >= start:
                    start = number_of(message) + 1
                    yield message

    async def _get(self, stream: str, subject: str, **options: Any) -> Message | None:
        async def get(jetstream: JetStreamContext) -> Message | None:
            try:
                return await jetstream.get_msg(stream, subject=subject, **options)
            except errors.NotFoundError as error:
                if error.err_code == _NO_STREAM:
                    raise FleetError("the server has no fleet yet; guardsh policy publish starts one") from None
                return None

        return await self._request(get)

    async def _request(self, send: Callable[[JetStreamContext], Awaitable[Result]]) -> Result:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                return await send(await self._jetstream())
            except asyncio.CancelledError:
                # Unless the caller is cancelled, it is a future of a dying client's that was.
                if (task := asyncio.current_task()) and task.cancelling():
                    raise
                if time.monotonic() >= deadline:
                    raise FleetError("the connection to the server was lost") from None
            except (nats.errors.Error, OSError) as error:
                if getattr(error, "err_code", 0) == _WRONG_LAST_SEQUENCE:
                    raise Overtaken from None
                if PERMISSIONS_ERR in str(self._client.last_error):  # the server says so, and drops the request
                    raise FleetError(f"these credentials are for another role: {self._client.last_error}") from None
                if time.monotonic() >= deadline:
                    is_silent = isinstance(error, nats.errors.NoRespondersError | errors.NoStreamResponseError)
                    raise FleetError(_UNPUBLISHED if is_silent else f"the server failed: {error}") from None
            except FleetError:
                if self._client.is_connected or time.monotonic() >= deadline or not self._was_connected:
                    raise
            await asyncio.sleep(POLL_SECONDS)

    async def _jetstream(self) -> JetStreamContext:
        async with self._connecting:
            if not self._client.is_connected:
                await self.close()
                self._client, self._was_connected = await _connect(self._settings), True
        return self._client.jetstream(timeout=REQUEST_SECONDS)

    async def close(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), REQUEST_SECONDS)


async def _connect(settings: Settings) -> Client:
    """To any of the servers. The client does not reconnect by itself, which would race with our own next attempt."""

    async def ignore(error: Exception) -> None:
        """It also fails a request."""

    for path in (settings[key] for key in _LOGIN_FILES if key in settings):
        if not os.access(path, os.R_OK):
            raise FleetError(f"{path} cannot be read")
    cause = ""
    for url in random.sample(settings["server"], len(settings["server"])):
        try:
            return await nats.connect(url, allow_reconnect=False, error_cb=ignore, **_options(settings))
        except Exception as error:  # a server that dies in the handshake may cause any
            cause = str(error).removeprefix("nats: ") or type(error).__name__
    if AUTHORIZATION_VIOLATION in cause.lower():
        cause += ". A person logs in with NATS_USER and NATS_PASSWORD, and a node with its [fleet] table"
    raise FleetError(f"cannot connect to the server: {cause}")


def number_of(message: Message | None) -> int:
    return (message and message.seq) or 0


def node_of(message: Message) -> str:
    """The server's configuration lets a node write only under its own name."""
    return (message.subject or "..").split(".")[2]


def fields_of(content: bytes | str | None) -> dict[str, Any]:
    """Empty for anything but a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(content or ""), dict):
            return fields
    return {}


def _options(settings: Settings) -> dict[str, Any]:
    options = {
        "user": settings.get("user"),
        "password": settings.get("password"),
        "user_credentials": settings.get("credentials"),
        "nkeys_seed": settings.get("nkey"),
        # The server can then keep each role from listening to the replies that another gets.
        "inbox_prefix": f"_INBOX.{settings['user']}" if settings.get("user", "").isalnum() else "_INBOX",
        "connect_timeout": REQUEST_SECONDS,
        "max_reconnect_attempts": 1,  # these two also bound the first attempt
        "reconnect_time_wait": 0,
    }
    if "password_file" in settings and "password" not in settings:
        options["user"] = settings.get("user") or settings["node"]
        options["password"] = Path(settings["password_file"]).read_text().strip()
    if "ca" in settings or "cert" in settings:
        options["tls"] = context = ssl.create_default_context(cafile=settings.get("ca"))
        if "cert" in settings:
            context.load_cert_chain(settings["cert"], settings.get("key"))
    return options
