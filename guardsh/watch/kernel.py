"""The system calls that Python does not wrap. Nothing else in guardsh uses ctypes."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import struct
import sys
from contextlib import suppress
from typing import NamedTuple

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long


class CallNumbers(NamedTuple):
    """One numbering of the system calls. A 64-bit kernel has one more for its 32-bit programs."""

    arch: int
    execve: int
    execveat: int
    pointer: str  # as `struct` writes it


class Machine(NamedTuple):
    tables: tuple[CallNumbers, ...]  # its own first
    calls: dict[str, int]
    # Places among the registers that ptrace gives.
    number: int
    arguments: tuple[int, ...]
    result: int
    counter: int
    instruction_bytes: int


_ON_EVERY_MACHINE = {"close_range": 436, "openat2": 437}
_X32 = 0x4000_0000
MACHINES = {
    "x86_64": Machine(
        (
            CallNumbers(0xC000003E, 59, 322, "Q"),
            CallNumbers(0x40000003, 11, 358, "I"),
            CallNumbers(0xC000003E, _X32 + 520, _X32 + 545, "I"),
        ),
        {"write": 1, "mmap": 9, "nanosleep": 35, "ptrace": 101, "prctl": 157, "exit_group": 231, "seccomp": 317,
         "statx": 332, **_ON_EVERY_MACHINE},
        number=10, arguments=(14, 13, 12, 7, 9, 8), result=10, counter=16, instruction_bytes=2,
    ),
    "aarch64": Machine(
        (CallNumbers(0xC00000B7, 221, 281, "Q"), CallNumbers(0x40000028, 11, 387, "I")),
        {"write": 64, "mmap": 222, "nanosleep": 101, "ptrace": 117, "prctl": 167, "exit_group": 94, "seccomp": 277,
         "statx": 291, **_ON_EVERY_MACHINE},
        number=8, arguments=(0, 1, 2, 3, 4, 5), result=0, counter=32, instruction_bytes=4,
    ),
}  # fmt: skip
_IS_64_BIT_LINUX = sys.platform == "linux" and sys.maxsize > 2**32
MACHINE = MACHINES.get(os.uname().machine) if _IS_64_BIT_LINUX else None

AT_FDCWD = -100
WAIT_FOR_ALL = 0x4000_0000  # traced threads too

_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER_AT, _ARCH_AT = 0, 4
_ALLOW, _NOTIFY, _KILL = 0x7FFF_0000, 0x7FC0_0000, 0x8000_0000
_SET_FILTER, _KEEP_SPECULATION, _NEW_LISTENER, _WAIT_KILLABLE = 1, 4, 8, 32
_RECEIVE, _SEND, _IS_VALID, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x80082102, 0x40082104
_NOTIFICATION, _RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
_SET_SUBREAPER, _SET_NO_NEW_PRIVS, _GET_NO_NEW_PRIVS = 36, 38, 39
_DETACH, _TO_NEXT_CALL, _GET_REGISTERS, _SET_REGISTERS, _SEIZE, _INTERRUPT = 17, 24, 0x4204, 0x4205, 0x4206, 0x4207
_MARK_CALL_STOPS, _KILL_WITH_TRACER = 1, 1 << 20
_IN_ROOT, _NO_FOLLOW, _BIRTH = 0x10, 0x100, 0x800


def machine() -> Machine:
    if MACHINE is None:
        raise OSError(errno.ENOSYS, "it needs a 64-bit Linux on x86-64 or aarch64")
    return MACHINE


def _call(name: str, *arguments: object) -> int:
    wide = [ctypes.c_long(one) if isinstance(one, int) else one for one in (machine().calls[name], *arguments)]
    result: int = _libc.syscall(*wide)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _filter(tables: tuple[CallNumbers, ...]) -> list[tuple[int, int, int, int]]:
    """Tells of each exec. A call from a table that is not known could be one, so it ends the process."""
    program = [(_LOAD, 0, 0, _ARCH_AT)]
    for arch in dict.fromkeys(table.arch for table in tables):
        execs = [number for table in tables if table.arch == arch for number in (table.execve, table.execveat)]
        program += [(_JUMP_IF_EQUAL, 0, len(execs) + 3, arch), (_LOAD, 0, 0, _NUMBER_AT)]
        program += [(_JUMP_IF_EQUAL, len(execs) - at, 0, number) for at, number in enumerate(execs)]
        program += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    return [*program, (_RETURN, 0, 0, _KILL)]


def watch_this_process() -> int:
    """From now on each exec here and below waits for an answer on the descriptor that this returns."""
    program = _filter(machine().tables)
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *line) for line in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    flags = _NEW_LISTENER | _KEEP_SPECULATION | _WAIT_KILLABLE
    while True:
        try:
            return _call("seccomp", _SET_FILTER, flags, header)
        except OSError as error:
            if error.errno == errno.EINVAL and flags & _WAIT_KILLABLE:  # before Linux 5.19
                flags &= ~_WAIT_KILLABLE
            elif error.errno == errno.EACCES and not _call("prctl", _GET_NO_NEW_PRIVS, 0, 0, 0, 0):
                _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)  # the price of a filter without CAP_SYS_ADMIN
            else:
                raise


def adopt_orphans() -> None:
    _call("prctl", _SET_SUBREAPER, 1, 0, 0, 0)


class Notification(NamedTuple):
    id: int
    thread: int
    table: CallNumbers
    folder: int  # the descriptor that a relative path starts from
    path_at: int
    words_at: int
    environment_at: int


class Listener:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._tables = {(one.arch, call): one for one in machine().tables for call in (one.execve, one.execveat)}
        with suppress(OSError):  # since Linux 6.6: hand over the processor directly
            fcntl.ioctl(descriptor, _SET_FLAGS, 1)

    def receive(self) -> Notification | None:
        """None where the process has gone meanwhile."""
        buffer = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(self.descriptor, _RECEIVE, buffer)
        except (FileNotFoundError, InterruptedError):
            return None
        id, thread, _, number, arch, _, *arguments = _NOTIFICATION.unpack(buffer)
        table = self._tables[arch, number]
        if table.pointer == "I":
            arguments = [one & 0xFFFF_FFFF for one in arguments]
        if number == table.execve:
            return Notification(id, thread, table, AT_FDCWD, *arguments[:3])
        return Notification(id, thread, table, ctypes.c_int(arguments[0]).value, *arguments[1:4])

    def is_waiting(self, notification: Notification) -> bool:
        """While this holds, the process id has not passed to another process."""
        try:
            fcntl.ioctl(self.descriptor, _IS_VALID, struct.pack("=Q", notification.id))
        except FileNotFoundError:
            return False
        return True

    def answer(self, notification: Notification, error: int = 0) -> None:
        """Lets the exec go on, or fails it with `error`."""
        try:
            fcntl.ioctl(self.descriptor, _SEND, _RESPONSE.pack(notification.id, 0, -error, not error))
        except FileNotFoundError:
            pass


class Tracee:
    """A thread that stops as soon as its present system call is over."""

    def __init__(self, thread: int) -> None:
        self.thread = thread
        self._registers = (ctypes.c_int64 * 64)()
        self._vector = (ctypes.c_size_t * 2)(ctypes.addressof(self._registers), ctypes.sizeof(self._registers))
        self._ptrace(_SEIZE, 0, _MARK_CALL_STOPS | _KILL_WITH_TRACER)
        self._ptrace(_INTERRUPT)

    def _ptrace(self, request: int, address: int = 0, data: object = 0) -> None:
        _call("ptrace", request, self.thread, address, data)

    def result(self) -> int:
        self._ptrace(_GET_REGISTERS, 1, self._vector)
        return int(self._registers[machine().result])

    def call_again_as(self, name: str, *arguments: int) -> None:
        """Steps back onto the instruction that made the last call."""
        layout = machine()
        self._ptrace(_GET_REGISTERS, 1, self._vector)
        self._registers[layout.counter] -= layout.instruction_bytes
        for place, value in zip((layout.number, *layout.arguments), (layout.calls[name], *arguments), strict=False):
            self._registers[place] = value
        self._ptrace(_SET_REGISTERS, 1, self._vector)

    def run_to_next_call_stop(self) -> None:
        self._ptrace(_TO_NEXT_CALL)

    def release(self) -> None:
        self._ptrace(_DETACH)


def is_missing(root: str, path: bytes) -> bool:
    """Whether nothing is at `path` for a process with that root, whose links lead to places beneath it."""
    folder = os.open(root, os.O_PATH)
    try:
        how = struct.pack("=3Q", os.O_PATH | os.O_CLOEXEC, 0, _IN_ROOT)
        os.close(_call("openat2", folder, path, how, len(how)))
    except OSError as error:
        return error.errno in (errno.ENOENT, errno.ENOTDIR)
    finally:
        os.close(folder)
    return False


def birth_time(path: str) -> int:
    """In nanoseconds, or 0 where it is not known."""
    status = ctypes.create_string_buffer(256)
    with suppress(OSError):
        _call("statx", AT_FDCWD, os.fsencode(path), _NO_FOLLOW, _BIRTH, status)
    known, seconds, nanoseconds = struct.unpack_from("=I76xqI", status)
    return seconds * 10**9 + nanoseconds if known & _BIRTH else 0
