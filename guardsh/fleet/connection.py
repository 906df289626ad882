"""Lets code that waits for a person, or prints as it goes, take the server's answers one at a time."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import contextmanager

from guardsh.fleet.server import PATIENCE_SECONDS, Result, Server, Settings


class Connection:
    def __init__(self, runner: asyncio.Runner, server: Server) -> None:
        self._runner, self.server = runner, server

    def wait(self, answer: Awaitable[Result]) -> Result:
        async def waiting() -> Result:
            return await answer

        return self._runner.run(waiting())

    def each(self, answers: AsyncIterator[Result]) -> Iterator[Result]:
        try:
            while True:
                yield self.wait(anext(answers))
        except StopAsyncIteration:
            return


@contextmanager
def connect(settings: Settings, patience: float = PATIENCE_SECONDS) -> Iterator[Connection]:
    with asyncio.Runner() as runner:
        server = Server(settings, patience)
        try:
            yield Connection(runner, server)
        finally:
            runner.run(server.close())
