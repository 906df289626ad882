"""Telling a secret's value from an ordinary one."""

from __future__ import annotations

import re

from guardsh.audit.secrets.quoting import EXPANSION

_KEYWORDS = "true|false|none|null|nil|yes|no|on|off|lambda|await|new|self|str|string|int|bool|bearer|basic|%s"
_TOP_FOLDERS = "home|root|etc|tmp|var|run|usr|opt|srv|mnt|dev|Users|work|app|data"
_ORDINARY = re.compile(
    rf"""(?i:{_KEYWORDS}) | \d{{1,3}} | \W{{0,3}} | --?[a-z][a-z-]*
    | (?:~|\.\.?|\$\{{?HOME\}}?)/\S* | /(?:{_TOP_FOLDERS})(?:/\S*)? | [\w/-]+\.(?:pem|key|txt|json)""",
    re.VERBOSE,
)


def is_ordinary(value: str) -> bool:
    """A keyword, a small number, a flag or a path. An approver must see which file a key is in."""
    return bool(_ORDINARY.fullmatch(value))


def looks_random(value: str) -> bool:
    literal = EXPANSION.sub("", value)
    is_mixed = re.search(r"\d", literal) and re.search("[A-Za-z]", literal)
    return bool(is_mixed) and len(literal) >= 8 and "(" not in literal
