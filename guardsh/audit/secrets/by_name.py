"""Secrets that stand after a name that says what they are."""

from __future__ import annotations

import re
from collections.abc import Iterator

from guardsh.audit import clues
from guardsh.audit.secrets.quoting import GAP, NAME, Span, Text
from guardsh.audit.secrets.values import looks_random

_SIGN = r"""\\*["']?\]?(?P<sign>:-|:=[ \t]*|[ \t]*=>[ \t]*|:(?!:)[ \t]*|[ \t]+=[ \t]*|=(?!=)|>)"""
_SCHEME = r"(?i:(?:bearer|basic|token|digest|apikey|bot) +)?"
_CALL = r"""[A-Za-z_][\w.]*+[(\[](?:["'\\]|[\w.]*+[)\],])(?!\w*[!@#%^&*])"""  # token = next(words)
_SETTER = r"(?:\b(?:set|setenv|ENV|config(?: --\w+)?|login +\S+) +\S*|\bwifi .*)$"
_HEADERS = ("cookie", "authorization")
_EVERYDAY_NAMES = ("key", "session", "sig", "signature", "pat")


def find(text: Text) -> Iterator[Span]:
    if text.secret_names:
        yield from _after_a_sign(text)
        yield from _after_a_space(text)
        yield from _in_a_value_field(text)
    if "identified " in text.text.lower():
        yield from text.values_after(r"(?i)identified (?:with \w+ )?by +(?=\\?['\"])")


def _after_a_sign(text: Text) -> Iterator[Span]:
    """NAME=…, "name": "…", name: …, a header, <name>…, ${NAME:-…}."""
    for match in text.matches(rf"{NAME}(?={_SIGN}{_SCHEME}(?P<value>))"):
        if match["name"] not in text.secret_names or _gives_no_value(text, match):
            continue
        name, at = match["name"], match.start("value")
        before = text.before(match, 80)
        start, end = text.value_at(at)
        if before.endswith("${"):
            end = start + len(text[start, end].partition("}")[0])
        elif match["sign"][0] == ":" and (name.lower().endswith(_HEADERS) or before.rstrip(" \t-").endswith("\n")):
            start, end = text.rest_of_line(at, before[-1:])
            if re.fullmatch(r"[|>][-+]?", text[start, end]):
                yield from text.indented_lines(at)
        if name not in _EVERYDAY_NAMES or looks_random(text[start, end]):
            yield start, end


def _gives_no_value(text: Text, match: re.Match[str]) -> bool:
    name, sign, before, at = match["name"], match["sign"][0], text.before(match, 6), match.start("value")
    if before.endswith(("$", "alias ")):
        return True
    if sign == ":" and (before.endswith("/") or name == "PASS"):  # a path and a line number; a test's result
        return True
    if match["sign"] == ">" and (not before.endswith("<") or name.lower() in clues.ENDINGS):  # a redirection
        return True
    return bool(text.region_at(at) and re.compile(_CALL).match(text.text, at))


def _after_a_space(text: Text) -> Iterator[Span]:
    """--password …, `config set token …`, Bearer …, and SQL's PASSWORD '…'."""
    has_attached_flags = not text.names.isdisjoint(clues.ATTACHED_FLAG_PROGRAMS)
    for match in text.matches(rf"""{NAME}(?:{GAP}|["'], *(?=["']))(?![-\s])"""):
        name = match["name"]
        if not text.is_telling(name) or (has_attached_flags and name.startswith("-p")):
            continue
        if (
            name.startswith("-")
            or re.search(_SETTER, text.before(match, 200))
            or name.lower() in ("bearer", "requirepass", "masterauth")
            or (name.lower() == "password" and text.text.startswith(("'", "\\'"), match.end()))
        ):
            yield text.value_at(match.end())


def _in_a_value_field(text: Text) -> Iterator[Span]:
    """Kubernetes and its like give the name and the value a field each."""
    for match in text.matches(rf"""name["']?: *["']?{NAME}["']?,?\s++["']?value["']?: *"""):
        if text.is_telling(match["name"]):
            yield text.value_at(match.end())
