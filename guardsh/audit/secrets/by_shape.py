"""Secrets that are known by their own text, wherever they stand."""

from __future__ import annotations

import re
from collections.abc import Iterator

from guardsh.audit import clues
from guardsh.audit.secrets.quoting import Span, Text

_BASE64 = "[A-Za-z0-9+/=]"
_BETWEEN_LINES = r"""(?:\s|\\+[nr]|["',]|\b[A-Z][\w-]+: [\w,. -]+)*+"""
# A short line counts only as the last one, or where it holds a digit or a capital, as few commands do.
_KEY_LINE = (
    rf"{_BETWEEN_LINES}({_BASE64}{{16,}}+|{_BASE64}++(?={_BETWEEN_LINES}-----END)"
    rf"|(?=[a-z+/]*+[A-Z\d=]){_BASE64}++(?![ \w.-]))"
)


def find(text: Text) -> Iterator[Span]:
    yield from _prefixed_tokens(text)
    yield from _private_keys(text)
    yield from (hook.span(1) for hook in text.matches(r"(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]{16,})"))


def _prefixed_tokens(text: Text) -> Iterator[Span]:
    prefixes = [re.escape(prefix) for prefix in clues.TOKEN_PREFIXES if prefix in text.text]
    prefixes += [rf"(?<![\w.-]){re.escape(prefix)}" for prefix in clues.SHORT_PREFIXES if prefix in text.text]
    if prefixes:
        for token in text.matches(rf"(?:{'|'.join(prefixes)})[\w-]{{12,}}+(?:\.[\w-]{{8,}}+)*"):
            if token[0].startswith(clues.TOKEN_PREFIXES) or not _is_a_name(token[0]):
                yield token.span()


def _is_a_name(word: str) -> bool:
    """As npm_config_registry and hf_hub_download are."""
    return len(word) < 20 or (max(map(len, re.split(r"[_.-]", word))) < 16 and not re.search(r"\d{3}", word))


def _private_keys(text: Text) -> Iterator[Span]:
    """Only lines of base64 are taken, so that no command can hide between the markers."""
    for begin in text.matches(r"BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-+"):
        at = begin.end()
        while line := re.compile(_KEY_LINE).match(text.text, at):
            yield line.span(1)
            at = line.end()
