"""`exit`, `return`, `break` and `continue`."""

from __future__ import annotations

from guardsh.model.words import Word
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import State
from guardsh.reader.state.walker import Walker


def read_exit(site: Site, words: tuple[Word, ...]) -> None:
    if words[2:]:
        site.walker.may_abort()
    _jump(site.walker, [site.walker.process.exits], len(words) < 3)


def read_logout(site: Site, words: tuple[Word, ...]) -> None:
    """It ends only a login shell."""
    _jump(site.walker, [site.walker.process.exits], False)


def read_return(site: Site, words: tuple[Word, ...]) -> None:
    calls = site.walker.process.calls
    if words[2:]:
        site.walker.may_abort()
    _jump(site.walker, [call.out for call in calls[-1:]], bool(calls))


def read_break(site: Site, words: tuple[Word, ...]) -> None:
    loops = site.walker.process.loops
    _jump(site.walker, [loop.out for loop in (loops if words[1:] else loops[-1:])], bool(loops))


def read_continue(site: Site, words: tuple[Word, ...]) -> None:
    loops = site.walker.process.loops
    targets = [loop.again for loop in (loops if words[1:] else loops[-1:])] + [loop.out for loop in loops if words[1:]]
    _jump(site.walker, targets, bool(loops))


def _jump(walker: Walker, targets: list[list[State]], certain: bool) -> None:
    for target in targets:
        target.append(walker.state)
    walker.process.jumps += 1
    if certain:
        walker.settle(walker.state.unreachable())
