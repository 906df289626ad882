"""A node's round with the server, and what the nodes have said of themselves."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from glob import escape

from guardsh.audit.log import log_path
from guardsh.fleet.policies import Subscription
from guardsh.fleet.server import NODES, Server, Settings, fields_of, node_of
from guardsh.fleet.shipping import Shipper, logs_named
from guardsh.judge.installing import Place
from guardsh.judge.loading import Loader
from guardsh.model.errors import FleetError
from guardsh.model.product import VERSION
from guardsh.policy.model import PolicyError

ROUND_SECONDS = 1.0
REPORT_SECONDS = 30
NO_LOG = "no log"  # a problem that is no failure: on a new node no command has run yet
STATUS = {"serial": int, "policy": str, "mode": str, "version": str, "gaps": int, "problem": str}


class Node:
    """`say` is told what was done, and `warn` what a person should look into."""

    def __init__(
        self, settings: Settings, place: Place, say: Callable[[str], None], warn: Callable[[str], None]
    ) -> None:
        self._settings, self._caller, self._say, self._warn = settings, place.caller, say, warn
        self._subscription = Subscription(settings, place)
        self._shippers: dict[str, Shipper] = {}
        self._loader = Loader(place.caller)
        self._problems: dict[str, str] = {}  # by what has them
        self._reported: dict[str, object] = {}

    async def sync(self) -> tuple[int, bool]:
        """One round. It gives the count of records shipped, and whether all is well."""
        async with Server(self._settings) as server:
            await self._update(server, True)
            count = await self._ship(server, True)
            await self._report(server, True)
        return count, not any(problem for name, problem in self._problems.items() if name != NO_LOG)

    async def follow(self) -> None:
        """A long log on its way does not hold up a policy, nor the other way round."""
        async with Server(self._settings, patience=0) as server:
            await asyncio.gather(*(self._repeat(server, job) for job in (self._update, self._ship, self._report)))

    async def _repeat(self, server: Server, job: Callable[[Server, bool], Awaitable[object]]) -> None:
        due = 0.0
        while True:
            # Now and then it forgets what it knows of the server, which may have been replaced.
            afresh = time.monotonic() >= due
            try:
                await job(server, afresh)
                due = time.monotonic() + REPORT_SECONDS if afresh else due
                self._note(job.__name__, "")
            except (FleetError, PolicyError) as error:
                self._note(job.__name__, str(error))
            except Exception as error:  # whatever a server sends or does, the next round comes
                self._note(job.__name__, f"internal error: {type(error).__name__}: {error}")
            await asyncio.sleep(ROUND_SECONDS)

    async def _update(self, server: Server, afresh: bool) -> None:
        if installed := await self._subscription.update(server, afresh):
            self._say(installed)
        self._note("published", self._subscription.problem)

    async def _ship(self, server: Server, afresh: bool) -> int:
        named, count = self._settings.get("logs", ()), 0
        paths = logs_named(named or [escape(log_path(self._caller.environment))])
        self._note(NO_LOG, f"no log is at {', '.join(named)}" if named and not paths else "")
        for path in paths:
            if path not in self._shippers:
                self._shippers[path] = Shipper(self._settings["node"], path, self._warn)
            try:
                count += await self._shippers[path].ship(server, afresh)
                self._note(path, "")
            except OSError as error:
                self._note(path, f"{path} cannot be read: {error.strerror}")
        return count

    async def _report(self, server: Server, always: bool) -> None:
        status: dict[str, object] = {"serial": self._subscription.serial(), "version": VERSION}
        try:
            policy = self._loader.at(None)
            status |= {"policy": policy.digest, "mode": policy.mode}
            self._note("in force", "")
        except PolicyError as error:
            self._note("in force", f"broken policy: {error}")
        status["gaps"] = sum(shipper.gaps for shipper in self._shippers.values())
        status["problem"] = "; ".join(filter(None, dict.fromkeys(self._problems.values())))
        if always or status != self._reported:
            await server.store(f"guardsh.node.{self._settings['node']}", json.dumps(status).encode())
            self._reported = status

    def _note(self, name: str, problem: str) -> None:
        if problem and problem not in self._problems.values():
            self._warn(problem)
        self._problems[name] = problem


async def list_nodes(server: Server) -> list[dict[str, object]]:
    """By name. The time of the last contact is the server's."""
    nodes: dict[str, dict[str, object]] = {}
    async for message in server.messages(NODES, "guardsh.node.*"):
        if message and message.time:
            said = fields_of(message.data)
            status = {key: said[key] if isinstance(said.get(key), kind) else kind() for key, kind in STATUS.items()}
            contact = message.time.isoformat(timespec="seconds")
            nodes[node_of(message)] = {"node": node_of(message), "last_contact": contact, **status}
    return [nodes[name] for name in sorted(nodes)]
