"""Checks `[[program]]` and `[[effect]]` tables, and files them by program for the catalog."""

from __future__ import annotations

from typing import Any

from guardsh.programs.catalog import ATTACHED_VALUE, COMMAND_WORDS, NO_VALUE, TWO_VALUES, VALUE, FlagSpec

_TEXT, _WORDS, _LIST, _BOOLEAN = "a string", "a string or a list of strings", "a list of strings", "true or false"
_COUNT, _TABLE, _JOINING = "a number from 0 up", "a table", 'true, false, "single" or "each"'

PROGRAM_KEYS = {
    "name": _TEXT,
    "aliases": _LIST,
    "like": _TEXT,
    "commands": _LIST,
    "implies": _TABLE,
    "wraps": _TABLE,
    **dict.fromkeys(("flags", "synonyms", "help", "directory", "changes_code", "ends_flags", "flags_from"), _WORDS),
    **dict.fromkeys(("subcommands", "global_flags", "abbreviations", "single_dash"), _BOOLEAN),
    **dict.fromkeys(("options_first", "old_style", "keyed_operands"), _BOOLEAN),
}
WRAPS_KEYS = {
    "kind": _TEXT,
    "alone": _TEXT,
    "interpreter": _TEXT,
    "prefix": _TEXT,
    **dict.fromkeys(("login", "stays", "detached"), _WORDS),
    "joined": _JOINING,
    "skip": _COUNT,
    **dict.fromkeys(("unjoined", "variables", "clears", "outputs", "unless", "only_with", "shell", "program"), _WORDS),
    **dict.fromkeys(
        ("flags_after_skip", "skip_first", "after_dashes", "assignments", "elsewhere", "packages"), _BOOLEAN
    ),
}
WRAPPER_KINDS = ("transparent", "runner", "own")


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
            for spelling in (name, *table.get("aliases", ())):
                if spelling in entries:
                    raise TableError(f"{spelling!r} is described twice; keep one entry for it", index, "name")
                entries[spelling] = table if spelling == name else name
    for name in list(entries):
        while name := name.rpartition(" ")[0]:
            above = entries.setdefault(name, {})
            if isinstance(above, dict):
                above.setdefault("subcommands", True)
    for document in documents:
        for effect in document.get("effect", ()):
            _add_effect(entries, effect)
    families: dict[str, dict[str, Any]] = {}
    for name, entry in entries.items():
        families.setdefault(name.partition(" ")[0], {})[name] = entry
    return dict(families)


def _add_effect(entries: dict[str, Any], effect: dict[str, Any]) -> None:
    for name in effect["programs"]:
        entry = entries.setdefault(name, {})
        table = entries[entry] if isinstance(entry, str) else entry
        described = {key: value for key, value in effect.items() if key != "programs"}
        if described not in table.setdefault("effects", []):
            table["effects"].append(described)
        if " " in name:
            above = entries.setdefault(name.rpartition(" ")[0], {})
            if isinstance(above, dict):
                above.setdefault("subcommands", True)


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
    if "wraps" in table:
        table["wraps"] = _checked_keys(table["wraps"], WRAPS_KEYS, index)
        if table["wraps"].setdefault("kind", "transparent") not in WRAPPER_KINDS:
            raise TableError(f"kind must be one of {', '.join(WRAPPER_KINDS)}", index, "kind")
    return table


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
