"""Cuts a program that shows a miss down to a short one that still does."""

from __future__ import annotations

import re
from collections.abc import Callable

_TOKEN = re.compile(r"\w+[ ]*|[^\w][ ]*")
_LENGTHS = (64, 32, 16, 12, 8, 6, 5, 4, 3, 2, 1)


def shrink(program: str, still_misses: Callable[[str], bool]) -> str:
    lines = _without_stretches(program.splitlines(keepends=True), (1,), still_misses)
    return _without_stretches(_TOKEN.findall(lines), _LENGTHS, still_misses)


def _without_stretches(items: list[str], lengths: tuple[int, ...], still_misses: Callable[[str], bool]) -> str:
    for length in lengths:
        start = 0
        while start + length <= len(items):
            fewer = items[:start] + items[start + length :]
            if still_misses("".join(fewer)):
                items = fewer
            else:
                start += 1 + length // 8
    return "".join(items)
