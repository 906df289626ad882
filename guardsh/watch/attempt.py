"""An exec that waits for its answer, as read from its process. Each thing is read only once it is needed."""

from __future__ import annotations

import errno
import os
import struct

from guardsh.model.caches import cached_property
from guardsh.model.caller import Caller
from guardsh.programs.catalog import program_name
from guardsh.system.files import as_text, read_text
from guardsh.system.process import environment_in, status_field
from guardsh.watch import kernel

_PAGE = 4096
_MOST_BYTES = 8 * 1024 * 1024  # more than the kernel takes
_OWN_FILES = {"/proc/self/": "", "/proc/thread-self/": "", "/dev/fd/": "fd/"}


class Attempt:
    """An OSError with EFAULT or E2BIG is what the exec itself would give."""

    def __init__(self, notification: kernel.Notification) -> None:
        self.notification = notification
        self.thread = notification.thread
        self.proc = f"/proc/{self.thread}"
        self._pages: dict[int, bytes] = {}
        self._memory = os.open(f"{self.proc}/mem", os.O_RDONLY)

    def close(self) -> None:
        os.close(self._memory)

    @cached_property
    def written_path(self) -> str:
        return as_text(self._string(self.notification.path_at))

    @cached_property
    def path(self) -> str:
        """The program's file, also where a descriptor stands for it."""
        path, folder = self.written_path, self.notification.folder
        if folder != kernel.AT_FDCWD and not path.startswith("/"):
            return f"{self._link(f'fd/{folder}')}/{path}".rstrip("/")
        if path.startswith(("/proc/", "/dev/fd/")):
            for start, below in _OWN_FILES.items():
                if path.startswith(start) and os.path.islink(link := f"{self.proc}/{below}{path[len(start) :]}"):
                    return os.readlink(link).removesuffix(" (deleted)")
        return path

    @cached_property
    def name(self) -> str:
        return program_name(self.path)

    @cached_property
    def words(self) -> list[str]:
        return self._strings(self.notification.words_at)

    @cached_property
    def directory(self) -> str | None:
        """None where it has been deleted."""
        directory = os.readlink(f"{self.proc}/cwd")
        return None if directory.endswith(" (deleted)") and not os.path.isdir(directory) else directory

    @cached_property
    def caller(self) -> Caller:
        environment = environment_in(self._strings(self.notification.environment_at))
        uid, pid, parent = int(self.status("Uid")[1]), int(self.status("Tgid")[0]), int(self.status("PPid")[0])
        return Caller(environment, self.directory, uid, pid, parent)

    def status(self, field: str) -> list[str]:
        return status_field(self._status, field)

    @cached_property
    def _status(self) -> str:
        return read_text(f"{self.proc}/status")

    def is_missing(self) -> bool:
        """A search along PATH tries each folder in turn."""
        path = self.written_path
        if path.startswith("/"):
            return path == self.path and kernel.is_missing(f"{self.proc}/root", os.fsencode(path))
        return path == self.path and not os.path.lexists(f"{self.proc}/cwd/{path}")

    @cached_property
    def starter_names(self) -> list[str]:
        """The program that makes this exec, and the script that it may be running."""
        return [self._link("exe").rpartition("/")[2], read_text(f"{self.proc}/comm").rstrip("\n")]

    def _link(self, name: str) -> str:
        try:
            return os.readlink(f"{self.proc}/{name}").removesuffix(" (deleted)")
        except FileNotFoundError:
            raise OSError(errno.EFAULT, "no such descriptor") from None

    def _rest_of_page(self, address: int) -> tuple[bytes, int]:
        offset = address % _PAGE
        page = self._pages.get(address - offset)
        if page is None:
            if len(self._pages) * _PAGE > 8 * _MOST_BYTES:
                raise OSError(errno.E2BIG, "too many words")
            try:
                page = self._pages[address - offset] = os.pread(self._memory, _PAGE, address - offset)
            except (OSError, OverflowError):
                page = b""
        if not page:
            raise OSError(errno.EFAULT, "bad address")
        return page, offset

    def _string(self, address: int) -> bytes:
        pieces: list[bytes] = []
        while True:
            page, offset = self._rest_of_page(address)
            end = page.find(0, offset)
            if end >= 0:
                return b"".join([*pieces, page[offset:end]]) if pieces else page[offset:end]
            pieces.append(page[offset:])
            address += _PAGE - offset

    def _strings(self, address: int) -> list[str]:
        pointer = "=" + self.notification.table.pointer
        size, strings, total, rest = struct.calcsize(pointer), [], 0, b""
        while address:
            page, offset = self._rest_of_page(address)
            address, rest = address + _PAGE - offset, rest + page[offset:]
            whole = len(rest) - len(rest) % size
            for (at,) in struct.iter_unpack(pointer, rest[:whole]):
                if not at:
                    address = 0
                    break
                strings.append(self._string(at))
                total += len(strings[-1]) + size
                if total > _MOST_BYTES:
                    raise OSError(errno.E2BIG, "too many words")
            rest = rest[whole:]
        return as_text(b"\0".join(strings)).split("\0") if strings else []
