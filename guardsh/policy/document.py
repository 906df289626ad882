"""A policy file as TOML: its values, the line of each, and errors that point at that line."""

from __future__ import annotations

import difflib
import re
import tomllib
import unicodedata
from collections import deque
from collections.abc import Collection
from typing import Any, NamedTuple

from guardsh.policy.model import PolicyError

Place = tuple[str | int, ...]  # the keys and list positions that lead to a value

_STRING_OR_COMMENT = "|".join(
    (
        r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}',
        r"'''(?:[^']|'(?!''))*+'{0,5}",
        r'"(?:[^"\\\n]|\\.)*+"?',
        r"'[^'\n]*+'?",
        r"#.*",
    )
)
_TOKEN = re.compile(rf"{_STRING_OR_COMMENT}|(?P<bare>[\w.:+-]+)|\S|\n")
_MAX_DOTS = 32  # tomllib's work grows with the square of a dotted key's length
_NOT_UTF_8 = "the file is in UTF-16 or another encoding; save it as UTF-8"
_SYNTAX_ADVICE = {
    "Invalid value": 'put text in straight quotes, as in decision = "ask"',
    "Invalid statement": "a line is a key = value, a [[rule]] or a # comment",
    "Unescaped": "put text with a backslash in 'single quotes'",
    "Cannot overwrite": "give each key once, and start each rule with [[rule]]",
    "Cannot declare": "start each rule with [[rule]], in double brackets",
    "Illegal character '\\n'": "close the quote",
}


class Document:
    def __init__(self, path: str, content: bytes, layer: str = "") -> None:
        self.path = path
        self.layer = layer
        # Keys, `true` and `false` may come in any letter case. A key with a leading dash is a program's flag.
        self.written = text_of(path, content, layer)
        self._text = _TOKEN.sub(_lower_bare_word, self.written)
        self.values = self._parse()
        self.flaws: list[tuple[int, str]] = []  # the line and cause of what is wrong, but must not stop the shell
        self._spans: dict[Place, tuple[int, int]] | None = None

    def span(self, place: Place) -> tuple[int, int]:
        """The first and last line of the value at `place`, or of the nearest one around it."""
        if self._spans is None:
            self._spans = _Locator(self._text).locate()
        while place and place not in self._spans:
            place = place[:-1]
        return self._spans.get(place, (0, 0))

    def line(self, place: Place) -> int:
        return self.span(place)[0]

    def line_text(self, line: int) -> str:
        return self._text.split("\n")[line - 1]

    def error(self, place: Place, cause: str) -> PolicyError:
        return PolicyError(self.path, self.line(place), cause, self.layer)

    def root(self) -> TomlTable:
        return TomlTable(self, (), self.values)

    def _parse(self) -> dict[str, Any]:
        too_deep = PolicyError(self.path, 0, "is nested far deeper than any policy", self.layer)
        if any(line.count(".") > _MAX_DOTS for line in re.sub(_STRING_OR_COMMENT, "", self._text).split("\n")):
            raise too_deep
        try:
            return tomllib.loads(self._text)
        except RecursionError:
            raise too_deep from None
        except ValueError as error:
            message, _, position = str(error).partition(" (at ")
            found = re.match(r"line (\d+)", position)
            line = int(found[1]) if found else self._text.rstrip().count("\n") + 1
            advice = _syntax_advice(message, self.line_text(line))
            raise PolicyError(self.path, line, f"invalid TOML: {message}{advice}", self.layer) from None


class TomlTable:
    """One TOML table. Each getter checks the type of its value."""

    def __init__(self, document: Document, place: Place, values: dict[str, Any]) -> None:
        self.document = document
        self.place = place
        self.values = values

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def line(self, *keys: str | int) -> int:
        return self.document.line((*self.place, *keys))

    def error(self, cause: str, *keys: str | int) -> PolicyError:
        return self.document.error((*self.place, *keys), cause)

    def spelling(self, key: str) -> str:
        """The key in the letter case that the file has."""
        line = self.document.written.split("\n")[self.line(key) - 1]
        found = re.findall(rf"""(?<!\w){re.escape(key)}(?=["']?\s*=)""", line, re.IGNORECASE)
        return key if key in found or not found else str(found[0])

    def note_flaw(self, cause: str, *keys: str | int) -> None:
        self.document.flaws.append((self.line(*keys), cause))

    def allow_only(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                raise self.error(unknown("key", key, known), key)

    def text(self, key: str) -> str:
        value = self.values.get(key, "")
        if not isinstance(value, str):
            raise self.error(f'{key} must be text; write {key} = "…"', key)
        return value

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            raise self.error(f"{key} must be true or false, without quotes", key)
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        values = self.values.get(key, [])
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise self.error(f'{key} must be a list of texts; write {key} = ["…"]', key)
        return tuple(values)

    def one_or_more(self, key: str) -> tuple[str, ...]:
        return (self.values[key],) if isinstance(self.values[key], str) else self.texts(key)

    def table(self, key: str) -> TomlTable:
        values = self.values.get(key, {})
        if not isinstance(values, dict):
            raise self.error(f"{key} must be a table", key)
        return TomlTable(self.document, (*self.place, key), values)

    def tables(self, key: str) -> list[TomlTable]:
        entries = self.values.get(key, [])
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise self.error(f"start each {key} with [[{key}]], in double brackets, and its keys below", key)
        return [TomlTable(self.document, (*self.place, key, index), entry) for index, entry in enumerate(entries)]


def text_of(path: str, content: bytes, layer: str = "") -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise PolicyError(path, line, _NOT_UTF_8, layer) from None
    if "\0" in text:
        raise PolicyError(path, 1, _NOT_UTF_8, layer)
    return text.replace("\r\n", "\n")


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """The cause for a name that is not among `known`, with what to write instead."""
    close = difflib.get_close_matches(name[:64].lower(), known, n=1, cutoff=0.75)
    advice = f'write "{close[0]}"' if close else f"write one of: {', '.join(known)}"
    return f'unknown {kind} "{name[:64]}"; {advice}'


def _syntax_advice(message: str, line: str) -> str:
    if unseen := next((char for char in line if not char.isprintable() and char != "\t"), None):
        name = "a line end of CR alone" if unseen == "\r" else unicodedata.name(unseen, "a control character").lower()
        return f"; the line holds U+{ord(unseen):04X} ({name}), so type it again"
    if line.lstrip().startswith("```"):
        return "; the line is a Markdown fence, so remove it"
    return "".join(f"; {text}" for start, text in _SYNTAX_ADVICE.items() if message.startswith(start))


def _lower_bare_word(token: re.Match[str]) -> str:
    return token[0].lower() if token["bare"] and token[0].isascii() and token[0][0] != "-" else token[0]


class _Token(NamedTuple):
    text: str
    first_line: int
    last_line: int


class _Locator:
    """Finds the lines of every value in text that tomllib has accepted, since tomllib does not keep them."""

    def __init__(self, text: str) -> None:
        self._tokens: deque[_Token] = deque()
        line = 1
        for token in _TOKEN.finditer(text):
            first_line, line = line, line + token[0].count("\n")
            if token[0][0] not in "#\n":
                self._tokens.append(_Token(token[0], first_line, line))
        self._last_line = 0
        self._spans: dict[Place, tuple[int, int]] = {}
        self._newest_entry: dict[Place, int] = {}

    def locate(self) -> dict[Place, tuple[int, int]]:
        table: Place = ()
        while self._tokens:
            first_line = self._tokens[0].first_line
            if self._take("["):
                table = self._header()
            else:
                self._pair(table)
            self._record(table, first_line)
        return self._spans

    def _header(self) -> Place:
        starts_entry = self._take("[")
        *outer, last = self._keys_before("]")
        place: Place = ()
        for key in outer:
            place += (key,)
            if place in self._newest_entry:
                place += (self._newest_entry[place],)
        place += (last,)
        if starts_entry:
            self._take("]")
            self._newest_entry[place] = self._newest_entry.get(place, -1) + 1
            place += (self._newest_entry[place],)
        return place

    def _pair(self, table: Place) -> None:
        self._value((*table, *self._keys_before("=")))

    def _value(self, place: Place) -> None:
        if not self._tokens:
            return
        first_line = self._tokens[0].first_line
        if self._take("["):
            index = 0
            while self._tokens and not self._take("]"):
                self._value((*place, index))
                index += self._take(",")
        elif self._take("{"):
            while self._tokens and not self._take("}"):
                self._pair(place)
                self._take(",")
        else:
            self._next()
        self._record(place, first_line)

    def _keys_before(self, end: str) -> list[str]:
        keys = []
        while self._tokens and not self._take(end):
            text = self._next()
            keys += [text[1:-1]] if text[0] in "'\"" else [key for key in text.split(".") if key]
        return keys or [""]

    def _record(self, place: Place, first_line: int) -> None:
        for depth in range(1, len(place) + 1):
            first, _ = self._spans.get(place[:depth], (first_line, 0))
            self._spans[place[:depth]] = (min(first, first_line), self._last_line)

    def _next(self) -> str:
        token = self._tokens.popleft()
        self._last_line = token.last_line
        return token.text

    def _take(self, text: str) -> bool:
        return bool(self._tokens) and self._tokens[0].text == text and bool(self._next())
