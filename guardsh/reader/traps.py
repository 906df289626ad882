"""`trap`. Its code is read when the shell ends, in every state in which it could have run."""

from __future__ import annotations

from guardsh.reader.code import read_code
from guardsh.reader.flow import in_subshell
from guardsh.reader.paths import SOMEWHERE
from guardsh.reader.state import differing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.parts import Part
    from guardsh.reader.simple import Site
    from guardsh.reader.state import State
    from guardsh.reader.walker import Source, Walker
    from guardsh.values import Word


def read_trap(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    operands = words[2:] if words[1:] and words[1].text == "--" else words[1:]
    if not operands or operands[0].text in ("-", "", "-p", "-l", "-P") or not (operands[1:] or operands[0].many):
        return
    trap = (operands[0].single(), site.parts[-1], walker.nested(""))
    if not any(trap[:2] == earlier[:2] for earlier in walker.process.traps):
        walker.process.traps.append(trap)
    if any((signal.text or "").upper() not in ("EXIT", "0") for signal in operands[1:]):
        _note_changes(walker, *trap)


def _note_changes(walker: Walker, code: Word, part: Part, source: Source) -> None:
    """After a trap that returns, the command goes on with whatever that changed."""
    start, ends = walker.state, []
    parts, called = len(walker.parts), [function for function in walker.functions.values() if function.called]
    loops, walker.loops = walker.loops, 0  # so that these parts, which are dropped, stand in for no later ones

    def read() -> None:
        _run(walker, code, part, source)
        ends.append(walker.either())

    in_subshell(walker, start, read)
    walker.loops = loops
    del walker.parts[parts:]
    for function in walker.functions.values():
        function.called = function in called
    walker.settle(start)
    if not ends[0].dead:
        walker.volatile.update(differing(start.variables, ends[0].variables, walker.budget))
        joined = start.join(ends[0], walker.budget).copy()
        joined.cwds = start.cwds if ends[0].cwds == start.cwds else (*start.cwds, SOMEWHERE)
        walker.settle(joined)


def _run(walker: Walker, code: Word, part: Part, source: Source) -> None:
    with walker.reading(source):
        walker.span = part.span
        read_code(walker, part, code)


def read_traps(walker: Walker, end: State) -> None:
    process = walker.process
    state = end.join(process.trap_state or end, walker.budget).copy()
    state.dead = False
    for trap in process.traps:  # a trap may set another, which then joins the list
        walker.settle(state)
        _run(walker, *trap)
