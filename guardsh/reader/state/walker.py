"""The walk over a syntax tree, and what it carries along."""

from __future__ import annotations

from guardsh.model.parts import PAST_LIMIT, SYNTAX_ERROR, UNKNOWN_CODE, Context, Part, Reading
from guardsh.model.words import Budget, PastBound, Word, known
from guardsh.programs.catalog import Catalog
from guardsh.reader.state.process import Activation, Open, OpenFile, Process
from guardsh.reader.state.shell import Function, State
from guardsh.reader.state.streams import Capture
from guardsh.reader.state.texts import Texts
from guardsh.syntax import tree
from guardsh.syntax.errors import ParseError
from guardsh.system.hints import Callable, Sequence
from guardsh.system.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Way = TypeVar("Way")

MAX_NESTING = 100
MAX_EARLY_EXITS = 24  # by an error, for which the files are kept as they were then
READING_STEPS = 300_000
SCRIPT_STEPS = 150_000  # for the loops and calls of all scripts on disk together
TOO_MANY_STEPS = "what starts there takes too many steps, and was read only in part"


class Walker:
    """After each command, `state` is the shell's state if it succeeded and `failed` the state if it did not.

    The first four methods are how the lower layers call back into those above them. `read.py` gives them.
    """

    reads_scripts = True  # those on disk; the watch sees what they run

    def __init__(self, text: str, state: State, host: Host, catalog: Catalog) -> None:
        self.host = host
        self.catalog = catalog
        self.budget = Budget(READING_STEPS)
        self.script_budget = Budget(SCRIPT_STEPS)
        self.state = self.failed = state
        self.process = Process()
        self.context = Context().changed(text=text)
        self.span = (0, 0)  # of the simple command being read
        self.open = Open()
        self.texts = Texts()
        self.found = Reading([], False, text)
        self.functions: dict[int, Function] = {}  # each definition met, by its node
        self.late_files: dict[str, tuple[Word | str, ...]] = {}  # what a background job may write at any time
        self.looked_at: dict[object, bool] = {}  # what `names.py` has found on disk
        self._numbers: dict[str, dict[object, int]] = {}
        self._repeated: dict[tuple[object, ...], Part] = {}  # the parts met in loops

    def run(self, command: tree.Command) -> None:
        raise NotImplementedError

    def evaluate(self, expression: Word) -> bool:
        """Reads arithmetic, and says whether its value may be negative."""
        raise NotImplementedError

    def expand_again(self, word: Word, *, as_words: bool = False) -> Word:
        """Reads text that bash expands a second time, as in double quotes or `as_words`, and gives what it becomes."""
        raise NotImplementedError

    def run_traps(self, end: State) -> State:
        """Gives the state in which the shell ends after them."""
        raise NotImplementedError

    def either(self) -> State:
        """The state after the last command, however it ended."""
        return self.state.join(self.failed, self.budget)

    def join(self, *states: State) -> State:
        state = states[0]
        for other in states[1:]:
            state = state.join(other, self.budget)
        return state

    def settle(self, state: State | None = None) -> None:
        """Goes on in this state, or the present one, whether the last command succeeded or not."""
        self.state = self.failed = state or self.state

    def maybe(self, before: State) -> None:
        """Notes that what was read since `before` may not have happened."""
        self.state = self.join(self.state, before)

    def change(self, how: Callable[[State], State]) -> None:
        """Changes the state however the last command ended."""
        alike = self.failed is self.state
        self.state = how(self.state)
        self.failed = self.state if alike else how(self.failed)

    def each_way(self, ways: Sequence[Way], read: Callable[[Way], object]) -> None:
        """Reads each way as a branch from the present state."""
        start, succeeded, failed = self.state, [], []
        with self.inside(branches=len(ways) > 1):
            for way in ways:
                self.settle(start)
                read(way)
                succeeded.append(self.state)
                failed.append(self.failed)
        self.state = self.join(*succeeded)
        self.failed = self.state if succeeded == failed else self.join(*failed)

    def forget_all(self) -> None:
        self.budget.spend(3 * len(self.state.variables))
        self.state = self.state.forgetting().changed(overriding=self.state.overriding or not self.context.lenient)

    def may_abort(self) -> None:
        """Notes an error that may come here, on which bash drops the rest of the line and goes on with the next."""
        if not self.context.lenient:
            self.process.aborts.append(self.state)
            self.process.jumps += 1

    def may_end(self, state: State) -> None:
        """Notes an error that may come here and end the shell, so that what follows prints nothing."""
        if not self.context.lenient:
            self.may_exit(state)
            self.process.jumps += 1

    def may_exit(self, state: State) -> None:
        """Notes that an error may end the shell here, which matters to its traps and to the files that it leaves."""
        exits = self.process.exits
        has_written = state.files and not (exits and exits[-1].files is state.files)
        if self.process.traps or (has_written and len(exits) < MAX_EARLY_EXITS):
            exits.append(state)

    def inside(
        self,
        context: Context | None = None,
        *,
        branches: int = 0,
        conditions: int = 0,
        loops: int = 0,
        forks: int = 0,
        activations: tuple[Activation, ...] = (),
        files: tuple[OpenFile, ...] = (),
    ) -> Inside:
        """For a `with` block that reads in another context, or with more of what `Open` counts."""
        old, new = self.open, Open.__new__(Open)
        if context and old.contexts > MAX_NESTING:
            raise PastBound
        block = Inside(self, context is not None)
        new.branches, new.conditions = old.branches + branches, old.conditions + conditions
        new.loops, new.forks, new.contexts = old.loops + loops, old.forks + forks, old.contexts + (context is not None)
        new.activations, new.files = old.activations + activations, old.files + files
        self.open, self.context = new, context or self.context
        return block

    def nested(self, text: str = "", by: Part | None = None, file: str = "", **fields: object) -> Context:
        """The context of code that the present command runs, and that the part `by` launches."""
        launchers = self.context.launchers
        if by and by.path.pieces and by not in launchers:
            launchers += (by,)
        return self.context.changed(text=text, file=file, span=self.span, launchers=launchers, **fields)

    def run_text(self, context: Context, run: Callable[[tree.Command], None] | None = None) -> bool:
        """Reads code in the present shell, as far as it is valid, and says whether all of it was."""
        with self.inside(context):
            self.settle()
            nested = self.open.contexts > 1
            try:
                for command in self.texts.lines(context, self.budget, nested, lambda: "extglob" in self.state.options):
                    self.settle(self.either())
                    earlier = len(self.process.aborts)
                    (run or self.run)(command)
                    if aborts := self.process.aborts[earlier:]:
                        self.failed = self.join(self.failed, *aborts)
            except ParseError as error:
                self.span = context.span or (error.offset, len(context.text))
                cause = "it is past a limit" if error.past_limit else "it is not valid bash"
                line = context.text[error.offset - error.column + 1 :].partition("\n")[0]
                why = f"{cause}: {error.message} (line {error.line}, column {error.column})"
                self.unreadable(why, line[:200], PAST_LIMIT if error.past_limit else SYNTAX_ERROR)
                self.note_unread(context, error.offset, f"{cause}: {error.message}")
                return False
        return True

    def subshell(self, start: State, read: Callable[[], object]) -> None:
        """Reads in a process of its own, which begins in `start`. Only the files that it writes outlast it."""
        outer_state, outer = self.state, self.process
        keeps_traps = bool(outer.traps) and not start.options.isdisjoint(("errtrace", "functrace", "extdebug"))
        process = self.process = outer.subshell(keeps_traps)
        self.settle(start)
        try:
            read()
            end = self.state
            # Where it ends early matters to its traps, and for its files to the shell around it.
            for other in (self.failed, *(process.ends() if process.traps or self.open.contexts else ())):
                if process.traps or other.files is not end.files or (end.dead and not other.dead):
                    end = end.join(other, self.budget)
            if process.traps:
                end = self.run_traps(end)
        finally:
            self.process = outer
        self.settle(outer_state.with_files_of(end))

    def pay_for(self, command: tree.Command) -> None:
        """Each command of a script on disk brings the steps for its first reading, so that length alone stops none."""
        if command not in self.texts.met:
            self.texts.met.add(command)
            size = command.end - command.start if isinstance(command, tree.Simple) else 0
            self.script_budget.left = min(max(self.script_budget.left, 0) + 80 + size, SCRIPT_STEPS)

    def note_unread(self, context: Context, offset: int, why: str) -> None:
        if context.file and context.file not in self.found.unread:
            self.found.unread[context.file] = (context.text.count("\n", 0, offset) + 1, why)

    def rehearse(self, read: Callable[[], object]) -> None:
        """Reads in a subshell only to see what changes. It leaves no part, and calls no function."""
        start, parts, repeated = self.state, len(self.found.parts), self._repeated
        called = [function for function in self.functions.values() if function.called]
        self._repeated = {}
        try:
            self.subshell(start, read)
        finally:
            self._repeated = repeated
        del self.found.parts[parts:]
        for function in self.functions.values():
            function.called = function in called
        self.settle(start)

    def number(self, kind: str, key: object) -> int:
        """Counts from 0 within a kind, and gives the same number for the same key, as in each round of a loop."""
        numbers = self._numbers.setdefault(kind, {})
        return numbers.setdefault(key, len(numbers))

    def with_holes(self, word: Word) -> str:
        return self.texts.with_holes(word, self.budget)

    def capture(self, branches: int = 0) -> Capture:
        return Capture(self.open.branches + branches, self.open.loops, self.process.jumps)

    def new_part(self, program: str | None = "", words: tuple[Word, ...] = ()) -> Part:
        """A part as it stands here, not yet added."""
        self.budget.spend(25 + len(words))
        part = Part(program, self.catalog.program(program or ""), words, self.state.cwds)
        part.context, part.span = self.context, self.span
        part.lenient, part.needs_allow = self.context.lenient, self.context.needs_allow
        return part

    def add(self, part: Part) -> Part:
        """Adds the part. In a loop, gives the equal one of an earlier round, so that the rounds come to an end."""
        if part.lenient and self.state.dead:
            return part
        if self.open.loops:
            part.repeats = True
            key = (
                *(part.span, part.path, part.words, part.cwds, part.supplied, part.unreadable),
                *(part.feeders, part.inputs, part.reads, part.outputs, part.writes, part.appends),
                *(part.lenient, part.needs_allow, part.script, *((one.path, one.words) for one in part.launchers)),
            )
            earlier = self._repeated.setdefault(key, part)
            if earlier is not part:
                earlier.shells += part.shells
                return earlier
        self.found.parts.append(part)
        return part

    def unreadable(self, why: str, shown: str = "", kind: str = UNKNOWN_CODE) -> None:
        part = Part(None, self.catalog.program(""), (), self.state.cwds)
        part.path, part.span, part.unreadable = known(shown), self.span, why
        part.lenient, part.needs_allow, part.unreadable_kind = self.context.lenient, False, kind
        self.add(part)


class Inside:
    def __init__(self, walker: Walker, moves: bool) -> None:
        self._walker = walker
        self._open = walker.open
        self._place = (walker.context, walker.span) if moves else None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._walker.open = self._open
        if self._place:
            self._walker.context, self._walker.span = self._place
