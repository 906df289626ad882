"""Makes programs from `grammar.toml`. A seed always gives the same program."""

from __future__ import annotations

import itertools
import random
import re
import shlex
import tomllib
from pathlib import Path

CHOICES = 16  # of a symbol that nests; after these, it takes its first form

_GRAMMAR: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("grammar.toml").read_text())
_NESTING = ("list", "command", "part", "posix")
_SYMBOL = re.compile(r"@(quoted:)?([a-z_]+)@")


def generate(seed: int) -> str:
    return _Derivation(seed).expand("program")


class _Derivation:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.numbers = itertools.count(1)
        self.choices = CHOICES

    def expand(self, symbol: str) -> str:
        forms = _GRAMMAR[symbol]
        nests = symbol in _NESTING
        self.choices -= nests
        form = forms[0] if nests and self.choices < 0 else self.random.choice(forms)
        if "@id@" in form:
            form = form.replace("@id@", str(next(self.numbers)))
        return _SYMBOL.sub(self._fill, form)

    def _fill(self, found: re.Match[str]) -> str:
        text = self.expand(found[2])
        return shlex.quote(text) if found[1] else text
