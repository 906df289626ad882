"""The formats of the harnesses' settings. Each reads a text, and changes one value while keeping the rest."""

from __future__ import annotations

import json
import re
import tomllib
from abc import ABC, abstractmethod
from typing import Any

import tomlkit

from guardsh.harnesses.wiring import jsonc

Key = tuple[str | int, ...]


class Format(ABC):
    """The table or list that holds `key` is there already. A text that is not valid raises ValueError."""

    empty = ""

    @abstractmethod
    def load(self, text: str) -> Any: ...

    @abstractmethod
    def insert(self, text: str, key: Key, value: Any) -> str: ...

    @abstractmethod
    def remove(self, text: str, key: Key) -> str: ...

    def replace(self, text: str, key: Key, value: Any) -> str:
        return self.insert(text, key, value)


class Json(Format):
    empty = "{}\n"

    def __init__(self, allows_comments: bool) -> None:
        self.allows_comments = allows_comments

    def load(self, text: str) -> Any:
        return jsonc.loads(text) if self.allows_comments else json.loads(text)

    def insert(self, text: str, key: Key, value: Any) -> str:
        return jsonc.insert(text, key, value)

    def remove(self, text: str, key: Key) -> str:
        return jsonc.remove(text, key)

    def replace(self, text: str, key: Key, value: Any) -> str:
        return jsonc.replace(text, key, value)


class Toml(Format):
    def load(self, text: str) -> Any:
        return tomllib.loads(text)

    def insert(self, text: str, key: Key, value: Any) -> str:
        document = tomlkit.parse(text)
        # Among dotted keys, a table's header would take the lines after it for its own.
        is_dotted = len(key) > 1 and re.search(rf"^\s*{key[0]}\s*\.", text, re.MULTILINE)
        self._holder(document, key)[key[-1]] = _inline(value) if is_dotted else value
        return tomlkit.dumps(document)

    def remove(self, text: str, key: Key) -> str:
        document = tomlkit.parse(text)
        del self._holder(document, key)[key[-1]]
        return tomlkit.dumps(document).rstrip("\n") + "\n"  # without the gap that came with a new table

    @staticmethod
    def _holder(document: Any, key: Key) -> Any:
        for step in key[:-1]:
            document = document[step]
        return document


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({name: _inline(inner) for name, inner in value.items()})
    return table


class Dotenv(Format):
    _LINE = re.compile(r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(.*?)[ \t]*$\n?", re.MULTILINE)

    def load(self, text: str) -> Any:
        return {name: value.strip("'\"").replace("\\'", "'") for name, value in self._LINE.findall(text)}

    def insert(self, text: str, key: Key, value: Any) -> str:
        quoted = value.replace("'", "\\'")
        return f"{key[0]}='{quoted}'\n{self.remove(text, key)}"

    def remove(self, text: str, key: Key) -> str:
        return self._LINE.sub(lambda line: "" if line[1] == key[0] else line[0], text)


FORMATS: dict[str, Format] = {
    "json": Json(allows_comments=False),
    "jsonc": Json(allows_comments=True),
    "toml": Toml(),
    "dotenv": Dotenv(),
}
