"""The reader's entry point."""

from __future__ import annotations

from guardsh.model.call import MAX_COMMAND_BYTES, STEPS_PER_EXACT_WORD, Call
from guardsh.model.parts import PAST_LIMIT, Reading
from guardsh.model.paths import WORKDIR, Path, absolute
from guardsh.model.words import PastBound, Word, known
from guardsh.programs.catalog import Catalog
from guardsh.reader.flow import lists
from guardsh.reader.simple import read_simple, read_started
from guardsh.reader.state.shell import State
from guardsh.reader.state.texts import MAX_TOKENS
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree
from guardsh.syntax.errors import ParseError
from guardsh.syntax.parser import parse
from guardsh.system.hints import Callable
from guardsh.system.host import Host
from guardsh.system.stack import with_room

TYPE_CHECKING = False
if TYPE_CHECKING:
    Around = Callable[[Walker, Callable[[], None]], None]

_READERS = {tree.Simple: read_simple, **lists.READERS}


class _Walker(Walker):
    """Ties the layers together. Most commands need few of them, so each is loaded when it is first met."""

    def run(self, command: tree.Command) -> None:
        if self.context.file:
            self.pay_for(command)
        if type(command) in _READERS:
            with_room(_READERS[type(command)], self, command)
        elif isinstance(command, tree.FunctionDefinition):
            from guardsh.reader.flow.functions import define

            define(self, command)
        else:
            from guardsh.reader.flow.compounds import READERS

            with_room(READERS[type(command)], self, command)

    def evaluate(self, expression: Word) -> bool:
        from guardsh.reader.expand.arithmetic import evaluate

        return evaluate(self, expression)

    def expand_again(self, word: Word, *, as_words: bool = False) -> Word:
        from guardsh.reader.expand.again import expand_again

        return expand_again(self, word, as_words=as_words)

    def run_traps(self, end: State) -> State:
        from guardsh.reader.flow.traps import read_traps

        return read_traps(self, end)


def read(call: Call, host: Host, catalog: Catalog, start: State | None = None, around: Around | None = None) -> Reading:
    """`start` is the state of a shell that runs already. `around` reads what that shell runs besides the command."""
    walker = _Walker(call.command, start or _first_state(call, host), host, catalog)
    if call.unseen:
        walker.unreadable(call.unseen)
    size = 0 if call.words else len(call.command)
    if size * 4 > MAX_COMMAND_BYTES and len(call.command.encode(errors="replace")) > MAX_COMMAND_BYTES:
        walker.unreadable("it is past a limit: a command may have 1 MiB", call.command[:60] + "…", PAST_LIMIT)
        return walker.found
    try:
        read_all = _read_command if start else _read_all
        walker.subshell(walker.state, lambda: (around or _alone)(walker, lambda: read_all(walker, call)))
    except (PastBound, RecursionError):
        walker.unreadable("it is past a limit: reading it takes too many steps", call.command[:60] + "…", PAST_LIMIT)
        walker.found.parsed = walker.found.parsed or _is_valid(call.command)
    return walker.found


def _alone(walker: Walker, read_command: Callable[[], None]) -> None:
    read_command()


def _first_state(call: Call, host: Host) -> State:
    inherited = {**host.environment, **call.supplied} if call.supplied else host.environment
    state = State(inherited, (absolute(call.cwd) if call.cwd else Path(WORKDIR),), tuple(map(known, call.arguments)))
    state.options = state.sure_options = call.options
    if call.supplied:
        from guardsh.reader.expand.variables import voids_allow

        state.exported = tuple(filter(voids_allow, call.supplied))
    state.exported += tuple([f"set -o {name}" for name in ("allexport", "keyword") if name in call.options])
    return state


def _read_all(walker: Walker, call: Call) -> None:
    if call.words:
        walker.reads_scripts, walker.found.parsed = False, True
        walker.budget.left += STEPS_PER_EXACT_WORD * len(call.words)
        read_started(walker, tuple(map(known, call.words)))
        return
    inherited = "\0".join(walker.state.inherited)
    if "BASH" in inherited or "SHELLOPTS" in inherited or call.startup_files or call.options:
        from guardsh.reader.flow.startup import read_startup, read_startup_file

        read_startup(walker, outermost=True)
        for path in call.startup_files:
            read_startup_file(walker, known(path))
    _read_command(walker, call)


def _read_command(walker: Walker, call: Call) -> None:
    if call.prelude:
        walker.run_text(walker.nested(call.prelude, is_library=True))
        walker.settle(walker.either())
    valid = walker.run_text(walker.context)
    if walker.functions:
        from guardsh.reader.flow.functions import read_uncalled

        read_uncalled(walker, 0)
    walker.found.parsed = valid and not walker.texts.needed_extglob


def _is_valid(command: str) -> bool:
    try:
        parse(command, max_tokens=MAX_TOKENS // 4)
    except ParseError:
        return False
    return True
