"""Checks `[[program]]` tables, and files them by program for the catalog."""

from __future__ import annotations

from typing import Any

from guardsh.model.arguments import ATTACHED_VALUE, COMMAND_WORDS, NO_VALUE, TWO_VALUES, VALUE, FlagSpec
from guardsh.programs.effects import OF_THE_ENTRY, OPERANDS, OVERWRITING, READING, TRANSFERS

_TEXT, _WORDS, _LIST, _BOOLEAN = "a string", "a string or a list of strings", "a list of strings", "true or false"
_COUNT, _TABLE, _JOINING = "a number from 0 up", "a table", 'true, false, "single" or "each"'

PROGRAM_KEYS = {
    "name": _TEXT,
    "aliases": _LIST,
    "like": _TEXT,
    "commands": _LIST,
    "implies": _TABLE,
    "wraps": _TABLE,
    **dict.fromkeys(("flag_variables", "roles", "form", "method", "code", "needs_no_code"), _WORDS),
    **dict.fromkeys(("scripts", "workspaces"), _WORDS),
    **dict.fromkeys(("language", "ending", "server"), _TEXT),
    **dict.fromkeys(("inner_steps", "starts_agent"), _WORDS),
    "switch_values": _TEXT,
    "short_subcommands": _WORDS,
    "open_ended": _BOOLEAN,
    **dict.fromkeys(("also", "effects", "contacts", "statements", "discards", "repository", "prints"), _LIST),
    **dict.fromkeys(("flags", "synonyms", "help", "directory", "changes_code", "ends_flags", "flags_from"), _WORDS),
    **dict.fromkeys(("subcommands", "global_flags", "abbreviations", "single_dash"), _BOOLEAN),
    **dict.fromkeys(("options_first", "old_style", "values_follow", "keyed_operands"), _BOOLEAN),
}
WRAPS_KEYS = {
    "kind": _TEXT,
    "alone": _TEXT,
    "interpreter": _TEXT,
    "prefix": _TEXT,
    **dict.fromkeys(("login", "stays", "detached", "split", "user", "joins", "mounts"), _WORDS),
    "log_operand": _BOOLEAN,
    "joined": _JOINING,
    "skip": _COUNT,
    **dict.fromkeys(
        ("unjoined", "variables", "clears", "inputs", "outputs", "unless", "only_with", "with", "shell", "program"),
        _WORDS,
    ),
    **dict.fromkeys(
        ("flags_after_skip", "skip_first", "after_dashes", "assignments", "elsewhere", "packages"), _BOOLEAN
    ),
}
WRAPPER_KINDS = ("transparent", "runner", "own")
ROLES = (
    *("connects", "sends", "web", "downloads", "socket", "remote-paths", "decodes", "passes-whole", "embedded"),
    *("prints-environment", "ignores-help", "sets-mode", "sets-owner", "pushes", "operations"),
    *("applies-plans", "signals", "names-processes", "matches-processes", "lists-processes", "lists-files", "patches"),
    *("keeps-lines", "picks-lines", "picks-columns", "selects-processes", "lists-folder", "node-tool", "runs-steps"),
)
# The words that a clause may start with, for each key that holds clauses.
_VERBS = {
    "effects": (*READING, *OVERWRITING, *OF_THE_ENTRY, *TRANSFERS, "append", "shred", "create", "unpack", "permit"),
    "contacts": (
        *("host", "name", "url", "path", "alias", "image", "setting", "endpoint", "request", "repository", "remote"),
        *("remotes", "unknown"),
    ),
    "discards": (
        *("edits", "named-edits", "merging", "untracked", "stashes", "stash", "worktree", "submodules", "reflogs"),
        "unreachable",
    ),
    "repository": (
        *("switch", "rename", "move", "stage", "keep-edits", "keep-untracked", "keep-ignored", "clone", "set", "refs"),
    ),
    "prints": (
        *("number", "numbers", "hash", "name", "text", "files", "lines", "picked-lines", "parts", "arguments", "input"),
        *("formatted", "content", "directory", "folder", "base-name", "real-path", "temporary", "found", "operands"),
        *("program", "time", "count", "sequence", "top-level", "label", "python", "node"),
    ),
    "statements": ("postgres", "mysql", "standard", "mongo", "redis", "cypher"),
}
_CLAUSE_WORDS = {"if": "when"} | {
    one: one for one in ("and", "unless", "only", "with", "tree", "into", "onto", "slash", "patched")
}


class TableError(Exception):
    def __init__(self, message: str, index: int, key: str) -> None:
        super().__init__(message)
        self.message = message
        self.index = index
        self.key = key


def index_tables(documents: list[dict[str, Any]]) -> dict[str, object]:
    entries: dict[str, Any] = {}
    for document in documents:
        for index, written in enumerate(document.get("program", ())):
            table = _checked_program(written, index)
            name = table.pop("name")
            others = [_full_name(other) for other in table.pop("also", ()) if other.split()]
            for spelling in (name, *table.get("aliases", ()), *others):
                if spelling in entries:
                    raise TableError(f"{spelling!r} is described twice; keep one entry for it", index, "name")
                entries[spelling] = table if spelling == name else {"like": name} if spelling in others else name
    for name in list(entries):
        while name := name.rpartition(" ")[0]:
            above = entries.setdefault(name, {})
            if isinstance(above, dict):
                above.setdefault("subcommands", True)
    families: dict[str, dict[str, Any]] = {}
    for name, entry in entries.items():
        families.setdefault(name.partition(" ")[0], {})[name] = entry
    return dict(families)


def _checked_program(written: object, index: int) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise TableError("write each program as a [[program]] table", index, "")
    table = _checked_keys(written, PROGRAM_KEYS, index)
    if not table.get("name", "").split():
        raise TableError('a program needs a name, such as name = "deploy"', index, "name")
    table["name"] = _full_name(table["name"])
    if "aliases" in table:
        table["aliases"] = [_full_name(alias) for alias in table["aliases"] if alias.split()]
    if "flags" in table:
        _check_flags(table["flags"], index)
        table["flags"] = f" {table['flags']} "
    if not all(isinstance(flags, str) for flags in table.get("implies", {}).values()):
        raise TableError('write implies as { "-D" = "-d -f" }', index, "implies")
    if table.get("switch_values", "either") not in ("attached", "either"):
        raise TableError('switch_values must be "attached" or "either"', index, "switch_values")
    if not all("=-" in item for item in table.get("flag_variables", "").split()):
        raise TableError('write flag_variables as "PGHOST=--host PGPORT=--port"', index, "flag_variables")
    if strange := [role for role in table.get("roles", "").split() if role not in ROLES]:
        raise TableError(f"{strange[0]!r} is no role; the roles are {', '.join(sorted(ROLES))}", index, "roles")
    if "patches" in table.get("roles", "").split():
        table["effects"] = [*table.get("effects", ()), "edit patched"]
    for key in _VERBS:
        if key in table:
            table[key] = [_clause(text, key, index) for text in table[key]]
    if "wraps" in table:
        table["wraps"] = _checked_keys(table["wraps"], WRAPS_KEYS, index)
        if table["wraps"].setdefault("kind", "transparent") not in WRAPPER_KINDS:
            raise TableError(f"kind must be one of {', '.join(WRAPPER_KINDS)}", index, "kind")
    return table


def _clause(text: str, key: str, index: int) -> dict[str, str]:
    """`"fill -f if -c"` as `{"does": "fill", "to": "-f", "when": "-c"}`."""
    verb, *words = text.split() or [""]
    if verb not in _VERBS[key]:
        raise TableError(f"{text!r} must start with one of {', '.join(_VERBS[key])}", index, key)
    clause, section = {"does": verb, "to": ""}, "to"
    for word in words:
        if word in _CLAUSE_WORDS:
            section = _CLAUSE_WORDS[word]
            clause[section] = ""
        elif word[0] == "-" or section == "with" or (section == "to" and _is_place(word)):
            clause[section] = f"{clause[section]} {word}".strip()
        else:
            wanted = f"a flag or one of {', '.join(OPERANDS)}" if section == "to" else "a flag"
            raise TableError(f"in {text!r}, {word!r} must be {wanted}", index, key)
    if not clause["to"] and key == "effects" and verb not in TRANSFERS and "patched" not in clause:
        raise TableError(f'{text!r} names no file; write "{verb} all" or "{verb} --output"', index, key)
    if key == "effects" and clause["to"] and all(place[0] == "-" for place in clause["to"].split()):
        clause.setdefault("when", clause["to"])  # so that a plain `git log` is seen at once to change nothing
    return clause


def _is_place(word: str) -> bool:
    plain = word.lstrip("@<:{+").rstrip("}")
    return plain in (*OPERANDS, "urls", "url-name") or plain[:1] == "-" or plain.endswith(("=", ":", "/"))


def _full_name(written: str) -> str:
    program, *subcommands = written.split()
    return " ".join((program.lower(), *subcommands))


def _check_flags(flags: str, index: int) -> None:
    for item in flags.split():
        spec = FlagSpec(item, "")
        marked = spec.takes in (NO_VALUE, VALUE, ATTACHED_VALUE, TWO_VALUES, COMMAND_WORDS)
        if not marked or not all(name.startswith("-") and "=" not in name for name in spec.names):
            raise TableError(f'{item!r} is no flag; write "-f,--force", "-o,--output=" or "--color[=]"', index, "flags")


def _checked_keys(written: dict[str, Any], kinds: dict[str, str], index: int) -> dict[str, Any]:
    table = {}
    for spelled, value in written.items():
        key = spelled.lower()
        if key not in kinds:
            raise TableError(f"unknown key {spelled!r}; the keys are {', '.join(sorted(kinds))}", index, spelled)
        if not _is_kind(value, kinds[key]):
            raise TableError(f"{key} must be {kinds[key]}", index, spelled)
        if kinds[key] == _WORDS:
            value = " ".join((value if isinstance(value, str) else " ".join(value)).split())
        table[key] = value
    return table


def _is_kind(value: object, kind: str) -> bool:
    if kind == _JOINING:
        return value in (True, False, "single", "each")
    if isinstance(value, bool):
        return kind == _BOOLEAN
    if isinstance(value, int):
        return kind == _COUNT and value >= 0
    if isinstance(value, list):
        return kind in (_WORDS, _LIST) and all(isinstance(item, str) for item in value)
    if isinstance(value, dict):
        return kind == _TABLE
    return isinstance(value, str) and kind in (_TEXT, _WORDS)
