"""Lists, pipelines and subshells: the order in which commands run, and what each passes to the next."""

from __future__ import annotations

from guardsh.reader import simple
from guardsh.reader.process import Unwinding
from guardsh.reader.streams import Stream, output_of
from guardsh.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from guardsh.reader.state import State
    from guardsh.reader.walker import Walker


def next_command(walker: Walker) -> None:
    """Moves on to a command that runs however the last one ended."""
    if walker.failed is walker.state:
        return
    walker.settle(walker.either())


def in_subshell(walker: Walker, start: State, read: Callable[[], object]) -> None:
    """Reads in a process of its own, which begins in `start`. Only the files that it writes outlast it."""
    outer_state, outer_process, jumps = walker.state, walker.process, walker.jumps
    keeps_traps = bool(outer_process.traps) and not start.options.isdisjoint(("errtrace", "functrace", "extdebug"))
    process = walker.process = outer_process.subshell(keeps_traps)
    walker.settle(start)
    try:
        read()
        end = walker.either()
        # Where it ends early matters to its traps, and for its files to the shell around it.
        early = [one for one in process.ends() if process.traps or (walker.nesting and one.files is not end.files)]
        end = walker.join([end, *early])
        if process.traps:
            from guardsh.reader.traps import read_traps

            end = read_traps(walker, end)
    finally:
        walker.process, walker.jumps = outer_process, jumps
    walker.settle(outer_state.with_files_of(end))


def _sequence(walker: Walker, node: tree.Sequence) -> None:
    walker.failed = walker.state
    for command in node.commands:
        next_command(walker)
        walker.run(command)


def _and_or(walker: Walker, node: tree.AndOr) -> None:
    walker.conditions += 1
    walker.run(node.first)
    branched = 0
    for index, (operator, command) in enumerate(node.rest, 1):
        walker.conditions -= index == len(node.rest)
        taken, skipped = (walker.state, walker.failed) if operator == "&&" else (walker.failed, walker.state)
        if not (skipped.dead or branched):
            branched = 1
            walker.branches += 1
        walker.settle(taken)
        walker.run(command)
        if operator == "&&":
            walker.failed = walker.failed.join(skipped, walker.budget)
        else:
            walker.state = skipped.join(walker.state, walker.budget)
    walker.branches -= branched


def _pipeline(walker: Walker, node: tree.Pipeline) -> None:
    walker.conditions += node.negated
    walker.failed = walker.state
    if len(node.commands) == 1:
        walker.run(node.commands[0])
    elif node.commands:
        _piped(walker, node.commands)
    walker.conditions -= node.negated
    if node.negated:
        walker.state, walker.failed = walker.failed, walker.state


def _piped(walker: Walker, commands: list[tree.Command]) -> None:
    streams: dict[int, tuple[Stream, ...]] = {}
    walker.forks += 1
    for command in commands[:-1]:
        capture = walker.capture()
        _subshell_with(walker, streams | walker.output_to(capture), command)
        streams = {0: (capture.as_input(),)}
    if "lastpipe" in walker.state.options:
        before = walker.state
        walker.settle(before.with_streams(streams))
        unwinding, own_input = Unwinding(walker.process), {0: before.streams(0)}
        walker.run(commands[-1])
        unwinding.apply(lambda state: state.with_streams(own_input))
        walker.settle(before.join(walker.either().with_streams(own_input), walker.budget))
    else:
        _subshell_with(walker, streams, commands[-1])
    walker.forks -= 1


def _subshell_with(walker: Walker, streams: dict[int, tuple[Stream, ...]], command: tree.Command) -> None:
    start = walker.state.with_streams(streams) if streams else walker.state
    in_subshell(walker, start, lambda: walker.run(command))


def _subshell(walker: Walker, node: tree.Subshell) -> None:
    _subshell_with(walker, {}, node.body)


def _background(walker: Walker, node: tree.Background) -> None:
    # Its output and its files may come at any later time, or not before the command ends.
    before = walker.state
    walker.forks += 1
    walker.loops += 1
    _subshell_with(walker, {}, node.body)
    walker.loops -= 1
    walker.forks -= 1
    if walker.state.files is not before.files:
        from guardsh.reader.files import note_late_writes

        note_late_writes(walker, before)
    state = walker.state.join(before, walker.budget)
    walker.settle(state.with_variable("!", state.values("!")[:1]))


def _coprocess(walker: Walker, node: tree.Coprocess) -> None:
    from guardsh.reader.variables import forget

    unseen = Stream((output_of(()),))
    walker.forks += 1
    _subshell_with(walker, {0: (unseen,), **walker.output_to(walker.capture())}, node.body)
    walker.forks -= 1
    for name in (node.name, node.name + "_PID"):
        forget(walker, name, voids=False)
    walker.failed = walker.state


def _compound(walker: Walker, node: tree.Command) -> None:
    from guardsh.reader.compounds import READERS as compound_readers

    READERS.update(compound_readers)
    walker.run(node)


READERS: dict[type, Callable[[Walker, Any], None]] = {
    tree.Simple: simple.read_simple,
    tree.Sequence: _sequence,
    tree.AndOr: _and_or,
    tree.Pipeline: _pipeline,
    tree.Subshell: _subshell,
    tree.Background: _background,
    tree.Coprocess: _coprocess,
    **dict.fromkeys((tree.If, tree.While, tree.For, tree.ArithmeticFor, tree.Case, tree.Redirected), _compound),
    **dict.fromkeys((tree.ArithmeticCommand, tree.Conditional, tree.FunctionDefinition), _compound),
}
