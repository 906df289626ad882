"""Work on many items, shared among the processor's cores.

A fork hands over the loaded policy and code for nothing, and leaves no pool behind to be shut down or orphaned.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from typing import TypeVar

from guardsh.system.children import exit_statuses

Item = TypeVar("Item")
Result = TypeVar("Result")

_SMALLEST_SHARE = 200  # fewer items do not repay a fork
_MOST_PROCESSES = 8  # a container sees all of its host's cores


def map_on_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`, but what `work` changes may be lost."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = max(1, min(cores, _MOST_PROCESSES, len(items) // _SMALLEST_SHARE))
    with exit_statuses(), ExitStack() as stack:
        others = [stack.enter_context(_in_a_fork(work, items[start::count])) for start in range(1, count)]
        yield from map(next, islice(cycle([map(work, items[::count]), *others]), len(items)))


@contextmanager
def _in_a_fork(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Iterator[Result]]:
    reading, writing = os.pipe()
    with open(reading, "rb") as results:
        with open(writing, "wb") as output:
            try:
                child = os.fork()
            except OSError:
                child = -1
            if child == 0:
                try:
                    results.close()
                    for item in items:
                        pickle.dump(work(item), output)
                finally:
                    try:
                        output.close()
                    finally:
                        os._exit(0)

        def result(item: Item) -> Result:
            """What the fork did not deliver is worked out here, where an error can be raised."""
            try:
                return pickle.load(results)  # type: ignore[no-any-return]
            except (EOFError, pickle.UnpicklingError):
                return work(item)

        try:
            yield map(result, items)
        finally:
            if child > 0:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
