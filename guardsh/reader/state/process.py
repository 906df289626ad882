"""One shell process, and the ways out of the code that it is in."""

from __future__ import annotations

from guardsh.model.parts import Context, Part
from guardsh.model.paths import Path
from guardsh.model.words import Word
from guardsh.reader.state.shell import Function, State
from guardsh.reader.state.streams import Capture
from guardsh.system.hints import Callable

OpenFile = tuple[list[str], Capture]  # one that is being written, with its keys


class Jumps:
    """The states in which `break`, `continue`, `return` or `exit` leave a stretch of code."""

    def __init__(self) -> None:
        self.out: list[State] = []
        self.again: list[State] = []


class Activation:
    """A function, script or alias that is being read, and how things stood when it began."""

    def __init__(self, code: Function | str, arguments: tuple[Word, ...], cwds: tuple[Path, ...], around: Open) -> None:
        self.code = code
        self.arguments = arguments
        self.cwds = cwds
        self.around = around


class Open:
    """What stands open around the command that is being read. `Walker.inside` makes the next."""

    __slots__ = ("branches", "conditions", "loops", "forks", "contexts", "activations", "files")

    def __init__(self) -> None:
        self.branches = self.conditions = self.loops = self.forks = self.contexts = 0
        self.activations: tuple[Activation, ...] = ()
        self.files: tuple[OpenFile, ...] = ()

    def activations_of(self, code: Function | str) -> list[Activation]:
        return [one for one in self.activations if one.code == code]


class Process:
    """The command's own shell, a subshell, or a shell that it starts."""

    def __init__(self) -> None:
        self.exits: list[State] = []
        self.aborts: list[State] = []  # where an error drops the rest of a line
        self.loops: list[Jumps] = []
        self.calls: list[Jumps] = []
        self.first_activation = 0  # those before it belong to the shells that started this one
        self.jumps = 0  # how many ways out of a stretch of code were met so far
        self.traps: list[tuple[Word, Part, Context]] = []
        self.trap_state: State | None = None  # every state in which a trap may run
        self.traps_each_command = False  # as for DEBUG and ERR
        self.interrupts: list[tuple[Word, Part, Context]] = []  # the traps after which the shell goes on
        self.volatile: frozenset[str] = frozenset()  # variables that a trap may change at any time

    def subshell(self, keeps_traps: bool) -> Process:
        process = Process()
        process.calls = [Jumps()] if self.calls else []
        process.first_activation, process.jumps = self.first_activation, self.jumps
        if keeps_traps:
            process.traps, process.volatile = list(self.traps), self.volatile
            process.interrupts = list(self.interrupts)
            process.traps_each_command = self.traps_each_command
        return process

    def ends(self) -> list[State]:
        """The states in which it may end before its last command."""
        return [*self.exits, *self.aborts, *[state for call in self.calls for state in call.out]]


class Unwinding:
    """Made where something is set up for a while, such as a redirection, so that a jump out of there undoes it too."""

    def __init__(self, process: Process) -> None:
        targets = [process.exits, process.aborts]
        targets += [states for jumps in process.loops + process.calls[-1:] for states in (jumps.out, jumps.again)]
        self._marks = [(states, len(states)) for states in targets]

    def apply(self, undo: Callable[[State], State]) -> None:
        for states, count in self._marks:
            states[count:] = map(undo, states[count:])
