"""The files that a patch names, as a unified or context diff, as git's, or as that of Codex's `apply_patch`."""

from __future__ import annotations

import re

from guardsh.model.arguments import Arguments

_HEADERS = (
    r"^(?:---|\*\*\*) ([^\t\r\n]+).*\n(?:\+\+\+|---) (?!\d+(?:,\d+)? ----)([^\t\r\n]+)"
    r'|^diff --git ("[^"\n]*"|\S+) ("[^"\n]*"|\S+)\r?$'
)
_WHOLE_NAMES = r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


def patched_names(patch: str, arguments: Arguments) -> list[str]:
    """Without `-p`, programs differ in how many folders they strip, so both usual readings count."""
    depths = [int(word.prefix[:4]) for word in arguments.values("-p")[-1:] if word.prefix.isdecimal()] or [0, 1]
    headers = [name.strip('" ') for found in re.findall(_HEADERS, patch, re.MULTILINE) for name in found]
    names = [name.split("/", depth)[-1] for name in headers if name != "/dev/null" for depth in depths]
    names += map(str.strip, re.findall(_WHOLE_NAMES, patch, re.MULTILINE))
    # A `--directory` that the program does not work in stands before each name.
    roots = [] if arguments.listed("directory") else [word.shown() + "/" for word in arguments.values("--directory")]
    return ["".join(roots[-1:]) + name for name in dict.fromkeys(names) if name]
