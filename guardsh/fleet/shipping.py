"""A node's audit log on its way to the server, and the fleet's log on its way back.

A batch holds log lines after a heading that says how far each file is shipped with it. The server takes a batch only
on top of the one that it continues. So lines and position are stored in one step, and a node keeps no state to lose.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import ExitStack
from glob import glob
from typing import Any, BinaryIO

from guardsh.audit.reading import RECORD_START, Entry, entries_of, files_of
from guardsh.fleet.answers import as_record
from guardsh.fleet.server import LOG, POLL_SECONDS, Message, Overtaken, Server, fields_of, node_of, number_of

BATCH_BYTES = 256 * 1024
LONGEST_LINE = 4 * 1024 * 1024
ROTATED = "the log was rotated away or removed before it was shipped"
TOO_LONG = "a record was too long to ship"


class Shipper:
    """For one log. `gaps` counts the places where records may be missing, over all that it has ever shipped."""

    def __init__(self, node: str, path: str, warn: Callable[[str], None]) -> None:
        self._path, self._warn = path, warn
        self._subject = f"guardsh.log.{node}.{_digest(os.fsencode(path))}"
        self._last: int | None = None  # the number of the last batch
        self._offsets: dict[str, int] = {}  # by each file's first line, oldest file first
        self.gaps = 0

    async def ship(self, server: Server, afresh: bool) -> int:
        """Ships all that is new, and counts it."""
        count = 0
        if afresh or self._last is None:
            self._resume(await server.last(LOG, self._subject))
        while True:
            try:
                with ExitStack() as stack:
                    for heading, lines in self._batches(*_open_files(self._path, stack)):
                        batch = b"".join([json.dumps(heading).encode(), b"\n", *lines])
                        self._last = await server.store(self._subject, batch, after=self._last)
                        self._offsets, self.gaps = heading["offsets"], heading["gaps"]
                        count += len(lines)
                        if heading["gap"]:
                            self._warn(f"a gap in {self._path}: {heading['gap']}")
                return count
            except Overtaken:  # a batch arrived but its receipt did not, or another sync is at work
                await asyncio.sleep(POLL_SECONDS)
                self._resume(await server.last(LOG, self._subject))

    def _resume(self, message: Message | None) -> None:
        heading = _parts(message)[0] if message else {}
        offsets, gaps = heading.get("offsets"), heading.get("gaps")
        offsets = offsets if isinstance(offsets, dict) else {}
        self._offsets = {name: at for name, at in offsets.items() if isinstance(at, int) and 0 <= at < 2**62}
        self._last, self.gaps = number_of(message), gaps if isinstance(gaps, int) else 0

    def _batches(self, files: dict[str, BinaryIO], is_full: bool) -> Iterator[tuple[dict[str, Any], list[bytes]]]:
        """Older files are looked at too, since a shell may still write to one that has just been rotated."""
        is_outrun = [*self._offsets][-1] not in files if self._offsets else is_full
        for name, file in files.items():
            while lines := _whole_lines(file, self._offsets.get(name, 0)):
                offsets = self._offsets | {name: self._offsets.get(name, 0) + sum(map(len, lines))}
                gap = ROTATED if is_outrun else TOO_LONG if max(map(len, lines)) > LONGEST_LINE else ""
                heading = {"offsets": {one: offsets[one] for one in files if one in offsets}, "gap": gap}
                # Root may be shipping for an account that has linked its log to some other file.
                records = [line for line in lines if RECORD_START in line and len(line) <= LONGEST_LINE]
                yield heading | {"gaps": self.gaps + bool(gap)}, records
                is_outrun = False


def logs_named(patterns: Iterable[str]) -> list[str]:
    """Each log once, however many links lead to it. After a rotation it may have only its older files."""
    names: set[str] = set()
    for pattern in patterns:
        names.update(glob(pattern, include_hidden=True))
        names.update(older.removesuffix(".1") for older in glob(f"{pattern}.1", include_hidden=True))
    older_files = {older for name in names for older in files_of(name)[:-1]}
    # Of several names the first stays, since the server knows a log by its name.
    logs = {os.path.realpath(name): name for name in sorted(names, reverse=True)}
    return sorted(name for real, name in logs.items() if real not in older_files)


async def read_fleet(server: Server, warn: Callable[[str], None], follow: bool) -> AsyncIterator[list[Entry] | None]:
    """The records of each batch and answer in the order of their arrival, and None whenever it has caught up."""
    async for message in server.messages(LOG, "guardsh.>", follow):
        if message is None:
            server.patience = float("inf") if follow else server.patience
            yield None
            continue
        is_answer = (message.subject or "").startswith("guardsh.answer.")
        heading, lines = ({}, [as_record(message)]) if is_answer else _parts(message)
        if heading.get("gap"):
            warn(
                f"a gap in the log of {node_of(message)}, before {message.time:%Y-%m-%d %H:%M:%S} UTC: {heading['gap']}"
            )
        yield list(entries_of(lines, node_of(message)))


def _parts(message: Message) -> tuple[dict[str, Any], list[bytes]]:
    heading, *lines = (message.data or b"").removesuffix(b"\n").split(b"\n")
    return fields_of(heading), lines


def _open_files(path: str, stack: ExitStack) -> tuple[dict[str, BinaryIO], bool]:
    """Oldest first, and whether rotation may already have dropped one.

    They are opened newest first: that is the way in which rotation moves them, so none slips past.
    """
    files, names = {}, files_of(path)
    for name in filter(os.path.isfile, reversed(names)):
        try:
            file = stack.enter_context(os.fdopen(os.open(name, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY), "rb"))
        except FileNotFoundError:
            continue
        first = file.readline(LONGEST_LINE) if os.path.isfile(file.fileno()) else b""
        if first.endswith(b"\n") or len(first) == LONGEST_LINE:
            files[_digest(first)] = file
    return dict(reversed(files.items())), os.path.exists(names[0])


def _whole_lines(file: BinaryIO, start: int) -> list[bytes]:
    file.seek(start)
    lines = file.readlines(BATCH_BYTES)
    return lines if lines and lines[-1].endswith(b"\n") else lines[:-1]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
