"""Makes a process say why it was stopped, and exit, in the place of its exec.

An error number alone would lose the justification, and a kill leaves some harnesses waiting for ever.
"""

from __future__ import annotations

import errno
import mmap
import os
import signal
import struct
from collections.abc import Callable, Generator
from contextlib import suppress

from guardsh.model.errors import STOPPED
from guardsh.watch import kernel

Steps = Generator[None, int, None]  # is sent each wait status of the thread

_LINGER = struct.pack("=2q", 0, 200_000_000)  # a timespec
_UNSHARE = 2  # its other threads keep their descriptors
_CALL_STOP = signal.SIGTRAP | 0x80
_FAILED_EXEC = (-errno.EPERM, -512)  # before Linux 5.19, attaching interrupts the call instead


def stop(
    listener: kernel.Listener, notification: kernel.Notification, text: str, say_elsewhere: Callable[[], None]
) -> Steps | None:
    """Gives the steps that are left, if any."""
    message = os.fsencode(text)
    if not listener.is_waiting(notification):
        return None
    tracee = None
    if notification.table is kernel.machine().tables[0]:
        with suppress(OSError):  # a debugger has it already, or the system forbids tracing
            tracee = kernel.Tracee(notification.thread)
    if tracee is None and not _write_from_outside(notification.thread, message) and listener.is_waiting(notification):
        say_elsewhere()
    listener.answer(notification, errno.EPERM)  # with EACCES a search along PATH would go on
    if tracee is None:
        return None
    steps = _say_and_exit(tracee, message)
    next(steps)
    return steps


def _say_and_exit(tracee: kernel.Tracee, message: bytes) -> Steps:
    yield
    if tracee.result() not in _FAILED_EXEC:  # the process died this instant, and another has its id
        tracee.release()
        return
    # After a vfork the stack is the parent's too, so the text gets memory of its own.
    protection, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    data = _LINGER + message
    yield from _call(tracee, "mmap", 0, len(data), protection, flags, -1, 0)
    address = tracee.result()
    if address > 0:
        with open(f"/proc/{tracee.thread}/mem", "r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), data, address)
        yield from _call(tracee, "write", 2, address + len(_LINGER), len(message))
        if _writes_to_a_terminal(tracee.thread):
            # Its starter waits for the exec to close a pipe, and pexpect then reads only while the child lives.
            yield from _call(tracee, "close_range", 3, 2**31 - 1, _UNSHARE)
            yield from _call(tracee, "nanosleep", address, 0)
    yield from _call(tracee, "exit_group", STOPPED)


def _writes_to_a_terminal(thread: int) -> bool:
    with suppress(OSError):
        return os.readlink(f"/proc/{thread}/fd/2").startswith("/dev/pts/")
    return False


def _call(tracee: kernel.Tracee, name: str, *arguments: int) -> Steps:
    tracee.call_again_as(name, *arguments)
    stops = 0
    while stops < 2:  # on the way in, and on the way out; a signal meanwhile is dropped
        tracee.run_to_next_call_stop()
        stops += os.WSTOPSIG((yield)) == _CALL_STOP


def _write_from_outside(thread: int, message: bytes) -> bool:
    with suppress(OSError):
        descriptor = os.open(f"/proc/{thread}/fd/2", os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOCTTY)
        with open(descriptor, "wb", buffering=0) as stderr:
            return bool(stderr.write(message))
    return False
