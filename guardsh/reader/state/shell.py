"""What the shell holds at one point of a command. After a branch, each thing may have several values."""

from __future__ import annotations

from guardsh.model.parts import Context, Part
from guardsh.model.paths import FOLDERS, ROOT, SOMEWHERE, Path, walk
from guardsh.model.words import (
    ANY,
    DATA,
    NAME,
    NUMBER,
    OVERRIDE,
    Budget,
    Gap,
    Word,
    any_words,
    joined,
    known,
    number,
    origins_of,
    unknown,
)
from guardsh.reader.state.streams import INHERITED, Stream
from guardsh.syntax.tree import Command
from guardsh.system.hints import Callable, Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Key = TypeVar("Key")
    Item = TypeVar("Item")
    Scope = tuple[str, int]  # what hides a variable, and how deep that stands

MAX_VALUES = 24
MAX_FOLDERS = 8
# Among the options, in a shell that may be dash, in zsh, and in one of another language, such as fish.
PLAIN_SH, ZSH, OTHER_SHELL = DIALECTS = ("+sh", "+zsh", "+other")
NO_BRACES = "+B"  # among the options that may be on, for one that is on from the start and was turned off
LOCAL, PREFIX, PUSHD = "local", "prefix", "pushd"  # what puts a value aside
ANY_NAME = "…"  # of a local variable whose name is not known

_NUMBERS = frozenset(
    ("?", "$", "!", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "BASHPID", "PPID", "UID", "EUID", "EPOCHSECONDS")
    + ("BASH_SUBSHELL", "SHLVL", "OPTIND")
)
# Bash sets these itself, whatever the environment or an assignment says.
_NEVER_KNOWN = frozenset(
    ("_", "-", "BASH_COMMAND", "BASH_REMATCH", "FUNCNAME", "EPOCHREALTIME", "DIRSTACK", "BASH_ARGV")
    + ("PIPESTATUS", "BASH_ARGC", "BASH_LINENO", "GROUPS", "HISTCMD", "SHELLOPTS", "BASHOPTS")
)
# Those that a shell, or a program such as `sudo`, sets of its own accord.
SET_UNASKED = ("PATH", "PWD", "OLDPWD", "IFS", "SHELL", "HOME", "USER", "LOGNAME", "TERM", "PS1", "PS2", "PS4")
_SET_UNASKED_STARTS = ("BASH", "ZSH_", "KSH_", "SUDO_", "HOSTNAME", "HOSTTYPE", "MACHTYPE", "OSTYPE", "OPTERR")
# What each of a state's plain tables means by a key that it lacks.
_ABSENT: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(("functions", "aliases", "hashed"), lambda _: None),
    "descriptors": lambda _: INHERITED,
    "files": lambda path: path,
}
_PATH_ENDINGS = ("PATH", "_HOME", "_ROOT", "_DIR", "_PREFIX", "VIRTUAL_ENV", "GOROOT", "GOBIN")


class Value:
    """A variable's value: its elements (a plain variable has one, an unset one none), and `declare`'s letters."""

    __slots__ = ("words", "attributes", "_hash")

    def __init__(self, words: tuple[Word, ...], attributes: str = "") -> None:
        self.words = words
        self.attributes = attributes
        self._hash = 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self.words == other.words and self.attributes == other.attributes

    def __hash__(self) -> int:
        self._hash = self._hash or hash(self.words)  # each join of two states asks again
        return self._hash


UNSET = Value(())
NOT_SAVED = Value((), "-")  # in the place of a value that `local` would have put aside


def really_saved(values: tuple[Value, ...]) -> tuple[Value, ...]:
    return tuple(value for value in values if value != NOT_SAVED)


def unknown_value(name: str, attributes: str = "") -> Value:
    return Value((any_words("$" + name),), attributes)


class Function:
    def __init__(self, name: str, body: Command, context: Context) -> None:
        self.name = name
        self.body = body
        self.context = context
        self.called = False


class State:
    """Never changed once in use: each change makes a copy, which shares the tables that stay."""

    exported: tuple[str, ...] = ()  # what the command has put into the environment
    marks: frozenset[tuple[str, str]] = frozenset()  # functions that may be exported ("x") or read-only ("r")
    options: frozenset[str] = frozenset()  # those that may be on
    sure_options: frozenset[str] = frozenset()
    succeeded: frozenset[Part] = frozenset()  # the changes to a repository without which no run gets here
    open_ended = False  # code that was not seen may have set any variable
    overriding = False  # and it is the command's own code, which may well set an inherited one
    dead = False  # no run gets here; the text is read all the same

    def __init__(self, inherited: Mapping[str, str], cwds: tuple[Path, ...], arguments: tuple[Word, ...]) -> None:
        """`arguments` are $0, $1 and on."""
        self.inherited = inherited
        self.cwds = cwds
        rest = arguments if arguments and arguments[0].many else arguments[1:]
        name = (arguments[0].single(),) if arguments else ()
        self.variables: dict[str, tuple[Value, ...]] = {"0": (Value(name),), "@": (Value(rest, "a"),)}
        self.hidden: dict[tuple[Scope, str], tuple[Value, ...]] = {}  # put aside, to come back when the scope ends
        self.functions: dict[str, tuple[Function | None, ...]] = {}
        self.aliases: dict[str, tuple[Word | None, ...]] = {}
        self.hashed: dict[str, tuple[Word | None, ...]] = {}
        self.descriptors: dict[int, tuple[Stream, ...]] = {}
        self.files: dict[str, tuple[Word | str, ...]] = {}  # what the command wrote; a str is that path's text on disk

    def changed(self, **fields: object) -> State:
        state = State.__new__(State)
        state.__dict__ = self.__dict__ | fields
        return state

    def unreachable(self) -> State:
        return self.changed(dead=True)

    def is_same_shell(self, other: State) -> bool:
        """Whether nothing was changed between the two but descriptors and files."""
        same_tables = self.variables is other.variables and self.functions is other.functions
        return same_tables and self.options is other.options and self.cwds is other.cwds and self.dead == other.dead

    def anywhere(self) -> State:
        """This state after a change of directory that was not followed."""
        return self.changed(cwds=fewer_folders(union(self.cwds, (SOMEWHERE,))))

    def forgetting(self) -> State:
        """This state after code that was not seen: nothing that the command assigned can be relied on."""
        loose = {name: or_unknown(name, values) for name, values in self.variables.items() if name.isidentifier()}
        return self.changed(variables=self.variables | loose, open_ended=True)

    def expanded(self, name: str) -> tuple[Value, ...]:
        """The variable's values, with what unseen code may have put in the place of an inherited one."""
        values = self.values(name)
        is_open = self.overriding and name in self.inherited and name not in (*SET_UNASKED, "TMPDIR")
        if is_open and any(value.words == (known(self.inherited[name]),) for value in values):
            values += (Value((unknown("$" + name, (), OVERRIDE),), "x"),)
        return values

    def has(self, name: str) -> bool:
        """Whether the variable is inherited, or the command has done anything to it."""
        return name in self.variables or name in self.inherited

    def lacks(self, name: str) -> bool:
        """Whether nothing at all has set the variable, start-up files aside."""
        unasked = name in (*_NUMBERS, *_NEVER_KNOWN, *SET_UNASKED) or name.startswith(_SET_UNASKED_STARTS)
        return name.isidentifier() and not (unasked or self.open_ended or self.has(name))

    def is_setting(self, name: str) -> bool:
        """Whether only code that sets up the shell can have given the variable a value."""
        return name.isidentifier() and not (self.has(name) or name in _NEVER_KNOWN or name.startswith("BASH"))

    def values(self, name: str) -> tuple[Value, ...]:
        if name in self.variables and name not in _NEVER_KNOWN:
            return self.variables[name] + ((Value((number("$" + name),)),) if name in _NUMBERS else ())
        if name == "PIPESTATUS":
            return (Value((Word(number("$PIPESTATUS").pieces, many=True),), "a"),)
        if name == "PWD":
            return tuple(Value((cwd.word(),), "x") for cwd in self.cwds)
        if name == "IFS":
            return (Value((known(" \t\n"),)),)
        if name in _NUMBERS:
            return (Value((number("$" + name),)),) + (UNSET,) * (name == "!")  # `$!` is empty before any job
        if name in self.inherited and name not in _NEVER_KNOWN:
            return (Value((known(self.inherited[name]),), "x"),)
        is_path = name.endswith(_PATH_ENDINGS) and self.is_setting(name)
        return (Value((any_words("$" + name, (), DATA * is_path),)),)  # a start-up file may set it

    def environment(self, name: str) -> list[Word | None]:
        """Each value that a program started here may find under the name."""
        exported = [value.words[:1] if "x" in value.attributes else () for value in self.values(name)]
        return [words[0].single() if words else None for words in exported]

    def with_variable(self, name: str, values: tuple[Value, ...]) -> State:
        return self.changed(variables={**self.variables, name: _fewer_values(name, values)})

    def saved(self, key: tuple[Scope, str]) -> tuple[Value, ...]:
        return self.hidden.get(key, (NOT_SAVED,))

    def with_saved(self, key: tuple[Scope, str], values: tuple[Value, ...]) -> State:
        return self.changed(hidden={**self.hidden, key: _fewer_values(key[1], values)})

    def streams(self, descriptor: int) -> tuple[Stream, ...]:
        return self.descriptors.get(descriptor, (INHERITED,))

    def with_streams(self, streams: dict[int, tuple[Stream, ...]]) -> State:
        return self.changed(descriptors=self.descriptors | streams)

    def with_files_of(self, other: State) -> State:
        """This state after a subshell that ended in `other`: only what it wrote stays."""
        return self if other.files is self.files else self.changed(files=other.files)

    def join(self, other: State, budget: Budget) -> State:
        """The state after either this or `other`."""
        if other is self or other.dead:
            return self
        if self.dead:
            return other
        state = self.changed()
        if self.variables is not other.variables:
            state.variables = dict(self.variables)
            for name in differing(self.variables, other.variables, budget):
                state.variables[name] = _fewer_values(name, union(self.values(name), other.values(name)))
        for key in differing(self.hidden, other.hidden, budget):
            state.hidden = state.hidden | {key: _fewer_values(key[1], union(self.saved(key), other.saved(key)))}
        state.marks, state.open_ended = self.marks | other.marks, self.open_ended or other.open_ended
        state.overriding = self.overriding or other.overriding
        state.exported = union(self.exported, other.exported)
        for table, absent in _ABSENT.items():
            if getattr(self, table) is not getattr(other, table):
                setattr(state, table, _join(getattr(self, table), getattr(other, table), absent, budget))
        state.cwds = fewer_folders(union(self.cwds, other.cwds))
        state.options = self.options | other.options
        state.sure_options = self.sure_options & other.sure_options
        state.succeeded = self.succeeded & other.succeeded
        return state


def union(one: tuple[Item, ...], other: tuple[Item, ...]) -> tuple[Item, ...]:
    return one if one is other or not other else tuple(dict.fromkeys(one + other))


def differing(one: dict[Key, Item], other: dict[Key, Item], budget: Budget) -> list[Key]:
    if one is other:
        return []
    budget.spend(5 + (len(one) + len(other)) // 16)
    changed = [key for key, items in other.items() if one.get(key) is not items and one.get(key) != items]
    changed += [key for key in one if key not in other]
    budget.spend(10 * len(changed))
    return changed


def _join(
    one: dict[Key, tuple[Item, ...]], other: dict[Key, tuple[Item, ...]], absent: Callable[[Key], Item], budget: Budget
) -> dict[Key, tuple[Item, ...]]:
    changed = differing(one, other, budget)
    return one | {key: union(one.get(key) or (absent(key),), other.get(key) or (absent(key),)) for key in changed}


def _fewer_values(name: str, values: tuple[Value, ...]) -> tuple[Value, ...]:
    if len(values) <= MAX_VALUES:
        return values
    kinds = dict.fromkeys(value.attributes for value in values)
    merged = [merged_value(name, [value for value in values if value.attributes == kind]) for kind in kinds]
    return tuple(NOT_SAVED if value.attributes == NOT_SAVED.attributes else value for value in merged)


def or_unknown(name: str, values: tuple[Value, ...], kept: int = 8) -> tuple[Value, ...]:
    """The first of the values, and an unknown one for each set of attributes among them."""
    kinds = dict.fromkeys(value.attributes for value in values)
    anything = [NOT_SAVED if kind == NOT_SAVED.attributes else unknown_value(name, kind) for kind in kinds]
    return union(values[:kept], tuple(anything))


def merged_value(name: str, values: Sequence[Value]) -> Value:
    attributes = "".join(sorted({letter for value in values for letter in value.attributes}))
    if all(len(value.words) == 1 and not value.words[0].splits for value in values):
        return Value((merged_word("$" + name, [value.words[0] for value in values]),), attributes)
    origins = {part: None for value in values for word in value.words for part in word.origins}
    return Value((any_words("$" + name, origins),), attributes)


def merged_word(label: str, words: Sequence[Word]) -> Word:
    """One word that may be any of `words`, and keeps the folder or the kind of text that they share."""
    texts = [word.text for word in words if word.text is not None]
    if len(texts) < len(words):
        return unknown(label, origins_of(words))
    folder = texts[0][: texts[0].rfind("/") + 1]
    folder = folder if all(text.startswith(folder) for text in texts) else ""
    names = [text[len(folder) :] for text in texts]
    if all(name.isdecimal() and name.isascii() for name in names):
        return joined((folder, Gap(NUMBER, label)))
    plain = all(name[:1].isalnum() and name.translate(_NAME_PUNCTUATION).isalnum() for name in names)
    return joined((folder, Gap(NAME if plain else ANY, label, unknown=True)))


_NAME_PUNCTUATION = dict.fromkeys(map(ord, "._-+=,:@"))


def fewer_folders(cwds: tuple[Path, ...]) -> tuple[Path, ...]:
    """The first stays: it is where the shell is if all went well, and so where to look at the disk."""
    return cwds if len(cwds) <= MAX_FOLDERS else union(cwds[:1], (enclosing(cwds),))


def enclosing(cwds: tuple[Path, ...]) -> Path:
    """One path that may be any of `cwds`: somewhere in the folder that holds them all."""
    first = cwds[0]
    for depth in range(len(first.names), -1, -1):
        folder = Path(first.anchor, first.names[:depth], first.ups)
        if (depth or first.anchor != ROOT) and all(cwd.below(folder) is not None for cwd in cwds):
            return folder if folder.names[-1:] == (FOLDERS,) else walk(folder, (FOLDERS,))
    return SOMEWHERE
