"""Adds and removes rules in a policy file's text. Every other byte stays: comments, line ends, a BOM."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import tomlkit

from guardsh.policy.document import Document
from guardsh.policy.sources import PolicyText

RuleFields = Mapping[str, bool | str | Sequence[str]]

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def rule_text(fields: RuleFields) -> str:
    return "".join(f"{line}\n" for line in ("[[rule]]", *_pairs(fields)))


def toml_value(value: float | str | Sequence[str]) -> str:
    """Not tomlkit's: that leaves invisible characters bare, and writes an escape that tomllib rejects."""
    if isinstance(value, int | float):
        return str(value).lower()
    if not isinstance(value, str):
        return f"[{', '.join(map(toml_value, value))}]"
    return '"' + "".join(_ESCAPES.get(char) or _visible(char) for char in value) + '"'


def with_rule(source: PolicyText, fields: RuleFields) -> bytes:
    if _has_inline_rules(_document(source)):
        entry = tomlkit.value(f"{{ {', '.join(_pairs(fields))} }}")
        return _with_inline_rules(source, lambda rules: rules.append(entry))
    line_end = b"\r\n" if b"\r\n" in source.content else b"\n"
    content = source.content
    while content != _mark(source) and not content.endswith(line_end * 2):
        content += line_end
    return content + rule_text(fields).encode().replace(b"\n", line_end)


def without_rules(source: PolicyText, positions: Collection[int]) -> bytes:
    """`positions` count the file's rules from 0."""
    document = _document(source)
    last_first = sorted(positions, reverse=True)
    if _has_inline_rules(document):
        return _with_inline_rules(source, lambda rules: [rules.pop(position) for position in last_first])
    lines = _lines(source)
    for position in last_first:
        first, last = document.span(("rule", position))
        if first > 1 and not lines[first - 2].strip() and not b"".join(lines[last : last + 1]).strip():
            first -= 1  # the blank line that set it apart
        del lines[first - 1 : last]
    return _mark(source) + b"".join(lines)


def _document(source: PolicyText) -> Document:
    return Document(source.path, source.content, source.layer)


def _mark(source: PolicyText) -> bytes:
    return codecs.BOM_UTF8 if source.content.startswith(codecs.BOM_UTF8) else b""


def _lines(source: PolicyText) -> list[bytes]:
    return source.content.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)


def _pairs(fields: RuleFields) -> list[str]:
    return [f"{key} = {toml_value(value)}" for key, value in fields.items() if value]


def _visible(char: str) -> str:
    if char.isprintable():
        return char
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def _has_inline_rules(document: Document) -> bool:
    """Whether it says `rule = [{…}]`, after which TOML allows no `[[rule]]`."""
    return "rule" in document.values and not document.line_text(document.line(("rule",))).lstrip().startswith("[")


def _with_inline_rules(source: PolicyText, change: Callable[[Any], object]) -> bytes:
    lines = _lines(source)
    first, last = _document(source).span(("rule",))
    parsed = tomlkit.parse(b"".join(lines[first - 1 : last]).decode())
    change(*parsed.values())
    lines[first - 1 : last] = [parsed.as_string().encode()]
    return _mark(source) + b"".join(lines)
