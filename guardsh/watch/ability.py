"""Starts an agent beneath a watch, where this machine can watch."""

import os
import sys
from collections.abc import Callable, Mapping

from guardsh.system.process import this_caller
from guardsh.system.watch_line import tell_watch


def become_watched(become: Callable[[], object], environment: Mapping[str, str]) -> str:
    """Returns only where nothing was started, with the cause. A watch above with the same policy will do."""
    if sys.platform != "linux":
        return "it needs Linux"
    from guardsh.watch.judging import WatchJudge
    from guardsh.watch.launch import CannotWatch, run_watched
    from guardsh.watch.lineage import clear_mark

    def become_agent() -> None:
        clear_mark()
        become()

    if tell_watch(environment):
        become_agent()
    try:
        os._exit(run_watched(become_agent, WatchJudge(this_caller(environment))))
    except CannotWatch as error:
        return str(error)


def why_cannot_watch(environment: Mapping[str, str]) -> str:
    """Tries it on a process that starts nothing."""
    reading, writing = os.pipe()
    trial = os.fork()  # a front cannot go back to what it was
    if trial == 0:
        try:
            os.write(writing, become_watched(lambda: os._exit(0), environment).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as cause:
        os.waitpid(trial, 0)
        return cause.read()
