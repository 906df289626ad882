"""Speaking to the watch above this process. It hears every exec, so one of a file that cannot exist is a message."""

from __future__ import annotations

import errno
import posix

from guardsh.system import folders
from guardsh.system.hints import Mapping

ADDRESS = "/proc/guardsh/watch"
SESSION = "session"  # what a session says as it starts
HEARD = errno.EDOM  # no real exec fails so


def identity(environment: Mapping[str, str]) -> str:
    """A watch stands in only for a guardsh with the same policy files and the same log."""
    return "\n".join(
        [*folders.node_folders(environment), folders.user_config(environment), folders.user_state(environment)]
    )


def tell_watch(environment: Mapping[str, str], *words: str) -> bool:
    """Whether a watch with this identity heard it."""
    try:
        with open("/proc/self/status", "rb", buffering=0) as status:
            if b"Seccomp:\t0" in status.read(8192):
                return False
    except OSError:
        pass  # a sandbox beneath a watch may have no /proc
    try:
        posix.execve(ADDRESS, [identity(environment), *words], {})
    except OSError as error:
        return error.errno == HEARD
