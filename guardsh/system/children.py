"""Learning how a child process ended."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def exit_statuses() -> Iterator[None]:
    """Where SIGCHLD is ignored, as some callers leave it, `subprocess` reports every failure as a success.

    The ignore comes back, since bash must inherit it. Only the main thread can lift it: another gets a ValueError.
    """
    is_ignored = signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN
    if is_ignored:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        yield
    finally:
        if is_ignored:
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
