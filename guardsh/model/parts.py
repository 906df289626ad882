"""What the reader finds: one part for each program that the command may run, in each way that it may run it."""

from __future__ import annotations

from guardsh.model.arguments import Arguments, Program
from guardsh.model.caches import cached_property
from guardsh.model.paths import Path, file_keys
from guardsh.model.words import EMPTY, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping
    from typing import Protocol

    class Shell(Protocol):
        cwds: tuple[Path, ...]
        files: dict[str, tuple[Word | str, ...]]
        succeeded: frozenset[Part]
        open_ended: bool  # whether code that was not seen may have set variables

        @property
        def variables(self) -> Mapping[str, object]: ...
        def environment(self, name: str) -> list[Word | None]: ...


# Why a part cannot be read.
UNKNOWN_CODE, SYNTAX_ERROR, PAST_LIMIT = "unknown code", "syntax error", "past a limit"
_NEED_QUOTES = frozenset(" \t\n'\"\\$`;&|<>()*?")


class Context:
    """The code that a part stands in, and how that comes to run. The parts of one stretch of code share it."""

    text = ""
    span: tuple[int, int] | None = None  # for nested code: the place in the command's own text that runs it
    file = ""  # the script on disk that `text` is from
    script: Part | None = None  # the part that runs the outermost script on disk
    launchers: tuple[Part, ...] = ()  # the wrappers, shells and `eval`s that it runs inside, outermost first
    wrappers: tuple[str, ...] = ()  # the names of the wrappers among those
    carrier: Part | None = None  # the runner that starts it, such as `uv run`
    elsewhere = False  # on another host or in a container
    mounts: tuple[tuple[Path, Path], ...] = ()  # folders in there, each with the folder of this host that it shows
    lenient = False  # as in a script on disk: the floor is silent and only a definite match counts
    needs_allow = True  # under `unmatched`
    is_library = False  # sourced from disk: its functions count only where they are called

    def changed(self, **fields: object) -> Context:
        context = Context()
        vars(context).update(vars(self), **fields)
        return context


class Part:
    """`program` is None where it cannot be known, and "" for assignments and redirections that stand alone."""

    # Most parts keep these defaults.
    context = Context()
    shells: tuple[Shell, ...] = ()  # the state of the shell each time that it starts the part
    path: Word = EMPTY  # the program as written
    span: tuple[int, int] = (0, 0)  # where it stands in the command's text
    lenient = False  # these two start as its context has them
    needs_allow = True
    supplied: tuple[str, ...] = ()  # variables that the command or the call put in its environment
    repeats = False  # in a loop or in the background, where its place among the parts does not say when it runs
    outcomes: list[Part] | None = None  # it and the other ways that its words may turn out, where there are several

    # What goes in and out.
    feeders: tuple[Part, ...] = ()  # the parts whose output it reads directly
    inputs: tuple[Word, ...] = ()  # each text that its standard input may hold
    reads: tuple[Word, ...] = ()  # files that its redirections open for reading, or that are its input
    outputs: tuple[Word, ...] = ()  # files that its output goes to, by its own redirection or an enclosing one
    writes: tuple[Word, ...] = ()  # files that its own redirections open for writing
    appends: tuple[Word, ...] = ()  # those of `writes` that are only added to, and so lose nothing
    removes: tuple[Word, ...] = ()  # trees that it deletes, where its table cannot say so

    # The code that it runs.
    unreadable = ""  # why the floor asks
    unreadable_kind = UNKNOWN_CODE
    code_from: tuple[Part, ...] = ()  # the parts whose output, which is not known, it runs as code
    runs_shell_code = False  # whether it runs code as a shell does
    takes_commands = False  # whether it reads code from its input
    noticed: tuple[tuple[str, str], ...] = ()  # what only the reader can see, as (a default's id, detail)

    def __init__(self, program: str | None, entry: Program, words: tuple[Word, ...], cwds: tuple[Path, ...]) -> None:
        self.program = program
        self.entry = entry
        self.words = words
        self.cwds = cwds

    @property
    def script(self) -> Part | None:
        return self.context.script

    @property
    def carrier(self) -> Part | None:
        return self.context.carrier

    @property
    def elsewhere(self) -> bool:
        return self.context.elsewhere

    @property
    def wrappers(self) -> tuple[str, ...]:
        return self.context.wrappers

    @property
    def launchers(self) -> tuple[Part, ...]:
        return self.context.launchers

    @property
    def files(self) -> Mapping[str, tuple[Word | str, ...]]:
        """What the command has written before it."""
        return self.shells[0].files if self.shells else {}

    def variable(self, name: str) -> tuple[Word | None, ...]:
        """Each value that the program may find under this name in its environment. None is for no value."""
        return tuple(dict.fromkeys(value for shell in self.shells for value in shell.environment(name))) or (None,)

    def flags_from_variables(self, arguments: Arguments) -> list[tuple[str, Word]]:
        """Each flag that the program takes from a variable, since its words do not give it, with each value."""
        pairs = [item.partition("=") for item in arguments.program.listed("flag_variables")]
        found = [(flag, value) for name, _, flag in pairs if not arguments.has(flag) for value in self.variable(name)]
        return [(flag, value) for flag, value in found if value is not None and value.text != ""]

    @cached_property
    def readings(self) -> list[Arguments]:
        return self.entry.catalog.read(self.entry, self.words)

    @cached_property
    def arguments(self) -> Arguments:
        """The literal reading."""
        return self.readings[0]

    def read_as(self, reading: Arguments) -> Part:
        """A copy with only this reading."""
        return self.changed(readings=[reading], arguments=reading)

    def changed(self, **fields: object) -> Part:
        part = Part.__new__(Part)
        vars(part).update(vars(self), **fields)
        return part

    def written_into(self, word: Word) -> list[Word | str]:
        """What the command itself has put into a file: a text, or the path of the file that it is a copy of."""
        keys = file_keys(word, self.cwds, self.elsewhere) if self.files else []
        return [text for key in keys for text in self.files.get(key, ()) if text != key]

    def needs(self, other: Part) -> bool:
        """Whether it runs only once `other`, which changes a repository, has succeeded and is over."""
        is_in_order = bool(self.shells) and not (self.repeats or other.repeats)
        return is_in_order and all(other in shell.succeeded for shell in self.shells)

    def upstream(self) -> Iterator[Part]:
        return upstream_of(self.feeders)

    def shown(self) -> str:
        words = [_quoted(word) for word in ((self.path, *self.words) if self.path.pieces else self.words)]
        return " ".join(words + [(">> " if word in self.appends else "> ") + _quoted(word) for word in self.writes])

    def as_json(self) -> dict[str, object]:
        return {"program": self.program, "words": [word.shown() for word in self.words]}

    def __repr__(self) -> str:
        return f"<Part {self.shown()}>"


def upstream_of(parts: Iterable[Part]) -> Iterator[Part]:
    """These parts and all that feed them, each once."""
    pending = list(parts)
    seen = set(pending)
    while pending:
        part = pending.pop()
        yield part
        fresh = [feeder for feeder in part.feeders if feeder not in seen]
        seen.update(fresh)
        pending += fresh


def _quoted(word: Word) -> str:
    text = word.text
    if text is None or (text and _NEED_QUOTES.isdisjoint(text)):
        return word.shown()
    return "'" + text.replace("'", "'\\''") + "'"


class Reading:
    """All that was found in one command."""

    __slots__ = ("parts", "parsed", "command", "links", "variables", "unread")

    def __init__(self, parts: list[Part], parsed: bool, command: str = "") -> None:
        self.parts = parts
        self.parsed = parsed
        self.command = command
        self.links: list[tuple[Path, Path]] = []  # the symbolic links that it makes, each with where it leads
        self.variables: set[tuple[str, Word]] = set()  # each value that a variable was given, or had when it was read
        self.unread: dict[str, tuple[int, str]] = {}  # by a script's path: the first line that was not read, and why

    def revised(self, revision: Callable[[int, Part], dict[str, object]]) -> Reading:
        """A copy in which each part has the fields that `revision` gives for its number and for it."""
        copies = {part: part.changed(**revision(number, part)) for number, part in enumerate(self.parts)}
        for copy in copies.values():
            for name in ("feeders", "code_from", "outcomes"):
                if others := getattr(copy, name):
                    setattr(copy, name, type(others)(copies.get(other, other) for other in others))
        reading = Reading([copies[part] for part in self.parts], self.parsed, self.command)
        reading.links, reading.variables, reading.unread = self.links, self.variables, self.unread
        return reading

    def variable_texts(self) -> Iterator[tuple[str, str, bool]]:
        """Each known text in a variable: its name, the text, and whether the command itself spells that out."""
        texts = {(name, piece) for name, word in self.variables for piece in word.pieces if isinstance(piece, str)}
        return ((name, text, text in self.command) for name, text in sorted(texts) if text)
