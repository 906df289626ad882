"""What an expression is known to be: text, a list, a table of options, a name, text from outside, or None."""

from __future__ import annotations

from guardsh.languages import HOME, UNKNOWN
from guardsh.system.hints import Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Value: TypeAlias = "str | list[Value] | dict[str, Value] | Name | Outside | None"

MAX_TEXT_LENGTH = 8192
MAX_WORDS = 200
VARIABLES = {"HOME": HOME, "USERPROFILE": HOME, "PWD": ".", "TMPDIR": "/tmp"}
_ENVIRONMENTS = ("os.environ", "process.env", "Bun.env", "Deno.env", "ENV", "$_ENV")
_CONVERSIONS = {"copy", "items", "encode", "to_h", "to_hash", "to_s", "to_json", "inspect", "toObject"}


class Entries(list["Value"]):
    """All that a folder holds. A loop over it most often picks among them."""


class PathText(str):
    """Text held in a path object, whose methods act on the file."""

    __slots__ = ()


class Name:
    """A dotted name that the code did not bind, such as `os.system`. A method keeps its `owner`."""

    __slots__ = ("dotted", "owner")

    def __init__(self, dotted: str, owner: Value = None) -> None:
        self.dotted = dotted[-200:]
        self.owner = owner


class OwnFunction(Name):
    """A function of a file's own, whose `body` is read where it is called."""

    __slots__ = ("parameters", "body")

    def __init__(self, parameters: list[str], body: list[Any]) -> None:
        super().__init__("function")
        self.parameters = parameters
        self.body = body


class Outside:
    """Something from a "download", a "socket", a "decoder", a "file" or "stdin", and whatever is made of it."""

    __slots__ = ("source", "place", "is_whole")

    def __init__(self, source: str, place: str = UNKNOWN, is_whole: bool = True) -> None:
        self.source = source
        self.place = place  # the URL or the path
        self.is_whole = is_whole

    def item(self) -> Outside:
        """A token that is picked out of a file to sign in with is no upload of that file."""
        return Outside(self.source, self.place, False)


def result_of(callee: Name, arguments: list[Value], options: dict[str, Value]) -> Name:
    """What an unknown function gives is named by the call, as in `db.query(…).delete()`."""
    is_narrowed = options or any(argument not in ({}, []) for argument in arguments)
    return Name(callee.dotted + ("(…)" if is_narrowed else "()"))


def text_of(value: Value) -> str:
    return value if isinstance(value, str) else UNKNOWN


def words_of(values: list[Value]) -> list[str]:
    """The texts of `values`, with those of a list among them in its place."""
    words: list[str] = []
    for value in values:
        words += map(text_of, value[: MAX_WORDS + 1]) if isinstance(value, list) else [text_of(value)]
        if len(words) > MAX_WORDS:
            return [*words[:MAX_WORDS], UNKNOWN]
    return words


def split_words(text: str, separator: str | None = None) -> list[Value]:
    return list(words_of([list(joined([text]).split(separator, MAX_WORDS))]))


def outside_among(values: Iterable[Value]) -> Outside | None:
    return next((value for value in values if isinstance(value, Outside)), None)


def carried(value: Value, depth: int = 4) -> Name | Outside | None:
    """The text from outside, or the whole environment, that the value is or holds."""
    if isinstance(value, Name):
        names = [name for name in value.dotted.replace("()", "").split(".") if name not in _CONVERSIONS]
        return value if ".".join(names) in _ENVIRONMENTS else None
    if isinstance(value, list | dict) and depth:
        inner = list(value.values() if isinstance(value, dict) else value)[:12]
        return next(filter(None, (carried(one, depth - 1) for one in inner)), None)
    return value if isinstance(value, Outside) and value.is_whole else None


def joined(texts: Iterable[str], separator: str = "") -> str:
    """Joins texts, but only up to a length, so that code which doubles a string costs little."""
    kept: list[str] = []
    length = 0
    for text in texts:
        if length > MAX_TEXT_LENGTH:
            return separator.join(kept)[:MAX_TEXT_LENGTH] + UNKNOWN
        kept.append(text[: MAX_TEXT_LENGTH + 1])
        length += len(text) + len(separator)
    whole = separator.join(kept)
    return whole if len(whole) <= MAX_TEXT_LENGTH else whole[:MAX_TEXT_LENGTH] + UNKNOWN


def concatenated(values: list[Value]) -> Value:
    if all(isinstance(value, list) for value in values):
        return list(words_of(values))
    if not any(isinstance(value, str) and value.strip() for value in values):
        return outside_among(values)
    return joined(map(text_of, values))


def resolved_path(pieces: list[str]) -> str:
    """Joins the pieces of a path, where an absolute one starts anew."""
    starts = [index for index, piece in enumerate(pieces) if piece.startswith(("/", HOME))]
    return joined(pieces[max(starts, default=0) :], "/") or "."


def with_home(path: str) -> str:
    return HOME + path[1:] if path == "~" or path.startswith("~/") else path


def parent_of(path: str) -> str:
    if path.endswith(UNKNOWN):
        return UNKNOWN
    folder, slash, name = path.rstrip("/").rpartition("/")
    if name in (".", "..", HOME):
        return path + "/.."
    return folder or slash or "."


def filled(template: str, opener: str, closer: str, arguments: list[Value], options: dict[str, Value]) -> str:
    """A format string with its plain fields filled in, and any other field unknown."""
    first, *fields = template.split(opener, 30)
    named = options | {str(index): value for index, value in enumerate(arguments)}
    pieces = [first]
    for index, field in enumerate(fields):
        name, closed, rest = field.partition(closer)
        if closed and (not name or name in named):
            pieces += [text_of(named.get(name or str(index))), rest]
        else:
            pieces += [UNKNOWN, rest if closer == "}" else field[1:]]
    return joined(pieces)
