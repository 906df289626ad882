"""Reading the audit log back."""

from __future__ import annotations

import json
import os
import shlex
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from functools import cached_property
from typing import Any, BinaryIO

from guardsh.audit.log import APPROVED, DECLINED, GRANTED, OBSERVED, OLDER_FILES, YES, log_path
from guardsh.model.call import Call
from guardsh.model.decision import ALLOW, ASK, DECISIONS, REFUSE

POLL_SECONDS = 0.25
_CHUNK_BYTES = 1 << 18
RECORD_START = b'{"v": '


def _typed(key: str, kind: type) -> Any:
    """A field that is worked out when first asked for. One of another type counts as empty."""
    return cached_property(lambda entry: entry._texts(key) if kind is list else entry._field(key, kind))


class Entry:
    """One line. Only "command" is required, so a file of commands reads too; unknown fields are kept as they are."""

    pid: int = _typed("pid", int)
    harness: str = _typed("harness", str)
    unseen: str = _typed("unseen", str)
    saved: str = _typed("saved", str)
    not_saved: str = _typed("not_saved", str)
    host: str = _typed("host", str)
    node: str = _typed("node", str)
    session: str = _typed("session", str)
    by: str = _typed("by", str)
    rules: list[str] = _typed("rules", list)
    parts: list[str] = _typed("parts", list)
    chain: list[str] = _typed("chain", list)
    decision, time = "", datetime.fromtimestamp(0, UTC)

    def __init__(self, line: bytes) -> None:
        fields = json.loads(line)
        if not isinstance(fields, dict) or not isinstance(fields.get("command"), str):
            raise ValueError('not a JSON object with a "command"')
        self.fields: dict[str, Any] = fields
        self.command: str = fields["command"]
        self.cwd: str | None = self._field("cwd", str) or None
        self.outcome: str = self._field("outcome", str)
        if "v" in fields:  # in any other file, these keys may mean something else
            self.decision = self._field("decision", str)
            self.time = datetime.fromisoformat(self._field("time", str)).astimezone(UTC)
            if self.decision not in DECISIONS:
                raise ValueError('"decision" is not a decision')
            if not MINYEAR < self.time.year < MAXYEAR:  # it could not be shown in every time zone
                raise ValueError('"time" is out of range')

    @property
    def was_approved(self) -> bool:
        return self.outcome in (YES, APPROVED)

    @property
    def ran(self) -> bool:
        return self.decision == ALLOW or self.was_approved or self.outcome == OBSERVED

    @property
    def is_answer(self) -> bool:
        """Whether it is a person's answer to a request, and no decision on a command."""
        return self.outcome in (GRANTED, DECLINED)

    @property
    def observed(self) -> list[tuple[str, str]]:
        """Each rule that would have stopped it, with its decision."""
        return [(rule, decision) for decision in (REFUSE, ASK) for rule in self._texts(f"would_{decision}")]

    def call(self, default_cwd: str | None = None) -> Call:
        cwd = self.cwd if "cwd" in self.fields else default_cwd
        call = Call(
            self.command,
            cwd and os.path.abspath(cwd),
            workdir=self._field("workdir", str) or None,
            supplied={name: str(value) for name, value in self._field("env", dict).items()},
            arguments=tuple(self._texts("arguments")) or ("bash",),
            options=frozenset(self._texts("options")),
            unseen=self.unseen,
        )
        with suppress(ValueError):  # a record that was cut short is judged as text
            call.words = tuple(shlex.split(self.command)) if self.chain else ()
        return call

    def _field(self, key: str, kind: type) -> Any:
        value = self.fields.get(key)
        return value if isinstance(value, kind) else kind()

    def _texts(self, key: str) -> list[str]:
        return [str(item) for item in self._field(key, list)]


def read_log(environment: Mapping[str, str], pids: Collection[int] | None = None) -> Iterator[Entry]:
    """Every entry, oldest first, or only those of `pids`."""
    marks = None if pids is None else [f'"pid": {pid},'.encode() for pid in pids]
    for path in log_files(environment):
        if file := _open(path):
            with file:
                lines = (line for line in file if marks is None or any(mark in line[:80] for mark in marks))
                yield from (entry for entry in entries_of(lines) if pids is None or entry.pid in pids)


def read_log_backwards(environment: Mapping[str, str]) -> Iterator[Entry]:
    """Every entry, newest first, reading no more than is taken."""
    for path in reversed(log_files(environment)):
        if file := _open(path):
            with file:
                yield from entries_of(_lines_backwards(file))


def _lines_backwards(file: BinaryIO) -> Iterator[bytes]:
    first = b""
    for end in range(file.seek(0, os.SEEK_END), 0, -_CHUNK_BYTES):
        start = file.seek(max(end - _CHUNK_BYTES, 0))
        first, *whole = (file.read(end - start) + first).split(b"\n")
        yield from reversed(whole)
    yield first


def follow_log(environment: Mapping[str, str]) -> Iterator[Entry | None]:
    """Every entry, then None once it has caught up, then each new entry, across rotations."""
    *older, path = log_files(environment)
    for name in older:
        if old := _open(name):
            with old:
                yield from entries_of(old)
    file, caught_up = None, False
    while True:
        file = file or _open(path)
        was_moved = file is not None and not _is_at(file, path)
        if file:
            yield from entries_of(_whole_lines(file))
        if not caught_up:
            caught_up = True
            yield None
        if file and was_moved:
            file.close()
            file = None
        else:
            time.sleep(POLL_SECONDS)


def log_files(environment: Mapping[str, str]) -> list[str]:
    return files_of(log_path(environment))


def files_of(log: str) -> list[str]:
    """Oldest first."""
    path = os.path.realpath(log)  # a linked log is rotated where it lies
    return [*(f"{path}.{age}" for age in range(OLDER_FILES, 0, -1)), path]


def _open(path: str) -> BinaryIO | None:
    return open(path, "rb") if os.path.isfile(path) else None


def _is_at(file: BinaryIO, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), os.stat(path))
    except FileNotFoundError:
        return False


def _whole_lines(file: BinaryIO) -> Iterator[bytes]:
    while (line := file.readline()).endswith(b"\n"):
        yield line
    file.seek(-len(line), os.SEEK_CUR)


def entries_of(lines: Iterable[bytes], node: str = "") -> Iterator[Entry]:
    """`node` is the one that they are known to come from, whatever they say."""
    for line in lines:
        try:
            entry = Entry(line[max(0, line.rfind(RECORD_START)) :])  # it may follow a torn one, or syslog's prefix
        except (ValueError, OverflowError, RecursionError):
            continue  # a damaged line does not hide the others
        if node:
            entry.node = entry.fields["node"] = node
        if entry.decision:
            yield entry
