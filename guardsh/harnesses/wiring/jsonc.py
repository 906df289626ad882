"""Changing one value of a JSON file, which may have comments, so that every other byte stays."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

Key = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_COMMENT}|({_STRING}|[{{}}\[\],:]|[^\s{{}}\[\],:/]+)", re.DOTALL)


@dataclass
class _Node:
    start: int
    end: int
    key_start: int  # where its name begins, in an object
    comma: int | None = None  # of the comma after it
    children: dict[str | int, _Node] = field(default_factory=dict)


def loads(text: str) -> Any:
    """Comments and trailing commas become blanks, so that an error keeps its line and column."""

    def blanked(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"[^\n]", " ", match[0])

    plain = re.sub(rf"({_STRING})|{_COMMENT}", blanked, text, flags=re.DOTALL)
    return json.loads(re.sub(rf"({_STRING})|,(?=\s*[}}\]])", blanked, plain))


def put(text: str, key: Key, value: object) -> str:
    """A new member goes first in its object, and a new item last in its array."""
    container = _find(text, key[:-1])
    if node := container.children.get(key[-1]):
        return text[: node.start] + _dumped(value, text, _margin(text, node.key_start)) + text[node.end :]
    children = list(container.children.values())
    outer = _margin(text, container.start)
    margin = _margin(text, children[0].key_start) if children else outer + _indent(text)
    name = f"{json.dumps(key[-1])}: " if isinstance(key[-1], str) else ""
    added = f"\n{margin}{name}{_dumped(value, text, margin)}"
    if not children:
        inside = text[container.start + 1 : container.end - 1]
        closing = inside if inside.strip() else f"\n{outer}"
        return text[: container.start + 1] + added + closing + text[container.end - 1 :]
    if name:
        return f"{text[: container.start + 1]}{added},{text[container.start + 1 :]}"
    return f"{text[: children[-1].end]},{added}{text[children[-1].end :]}"


def remove(text: str, key: Key) -> str:
    container = _find(text, key[:-1])
    node = container.children[key[-1]]
    before = text[: node.key_start]
    if "//" not in before.rstrip().rpartition("\n")[2] or text[node.end :].lstrip(", ").startswith("\n"):
        before = before.rstrip()  # but never the line break that ends a comment
    after = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    commas = [child.comma for child in container.children.values() if child.comma]
    if node.comma is None and commas:
        before = before[: commas[-1]] + before[commas[-1] + 1 :]
    is_emptied = len(before.rstrip()) == container.start + 1 and after.lstrip().startswith(("}", "]"))
    return before.rstrip() + after.lstrip() if is_emptied else before + after


def _find(text: str, key: Key) -> _Node:
    tokens = [token for token in _TOKEN.finditer(text) if token[1]][::-1]
    node = _read(tokens, tokens[-1].start())
    for step in key:
        node = node.children[step]
    return node


def _read(tokens: list[re.Match[str]], key_start: int) -> _Node:
    """Takes one value from `tokens`, which are reversed and known to be valid."""
    first = tokens.pop()
    node = _Node(first.start(), first.end(), key_start)
    if first[0] not in ("{", "["):
        return node
    while tokens[-1][0] not in ("}", "]"):
        start = tokens[-1].start()
        name: str | int = len(node.children)
        if first[0] == "{":
            name = json.loads(tokens.pop()[0])
            tokens.pop()
        child = node.children[name] = _read(tokens, start)
        if tokens[-1][0] == ",":
            child.comma = tokens.pop().start()
    node.end = tokens.pop().end()
    return node


def _dumped(value: object, text: str, margin: str) -> str:
    return json.dumps(value, indent=_indent(text)).replace("\n", "\n" + margin)


def _indent(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _margin(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]
