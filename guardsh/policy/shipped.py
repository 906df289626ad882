"""Compiles the defaults, packs and program tables that come with guardsh into one bundle."""

from __future__ import annotations

import marshal
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from guardsh.policy.compiler import (
    Fields,
    IndexEntry,
    catalog_of,
    compile_index,
    compile_rules,
    compile_tables,
    marshal_values,
    pattern_errors_at,
    read_rules,
)
from guardsh.policy.document import Document, TomlTable
from guardsh.policy.model import PolicyError
from guardsh.programs.catalog import Catalog
from guardsh.rules.pattern import parse_pattern
from guardsh.rules.validation import index_key

if TYPE_CHECKING:
    from guardsh.policy.model import Compiled


def build_bundle(files_of: Callable[[str], list[str]]) -> Compiled:
    tables = _tables(_documents(files_of("tables")))
    catalog = catalog_of(tables)
    defaults: dict[str, tuple[str, bytes]] = {}
    finds: list[IndexEntry] = []
    for document in _documents(files_of("defaults")):
        root = document.root()
        root.allow_only(("default",))
        defaults |= _defaults(root, "")
        finds += _finds(root, catalog)
    packs = {}
    for document in _documents(files_of("packs")):
        name, root = Path(document.path).stem, document.root()
        root.allow_only(("description", "default", "rule", "flags"))
        defaults |= _defaults(root, name)
        packs[name] = {
            "description": root.text("description"),
            "finds": compile_index(_finds(root, catalog)),
            **compile_rules(_pack_rules(root, catalog)),
        }
    harnesses = {Path(path).stem: tomllib.loads(Path(path).read_text()) for path in files_of("harnesses")}
    for facts in harnesses.values():  # a command needs neither of these, and so need not unpack them
        facts |= marshal_values({name: facts[name] for name in ("hook", "wiring") if name in facts})
    return {
        "tables": tables,
        "defaults": defaults,
        "finds": compile_index(finds),
        "packs": marshal_values(packs),
        "harnesses": harnesses,
        "guard_cues": ("guard", *(facts.get("cue", name) for name, facts in harnesses.items())),
    }


def _pack_rules(root: TomlTable, catalog: Catalog) -> Iterator[Fields]:
    """Each with what the pack's `[flags]` lists for its program and subcommand."""
    table, listed = root.table("flags"), defaultdict[str, str](str)
    for names in table.values:
        for name in names.split(","):
            listed[name.strip()] += " " + table.text(names)
    for rule in read_rules(root, catalog, ()):
        stage = parse_pattern(rule["pattern"], catalog).stages[-1]
        flags = {entry.name: listed[entry.name] for entry in stage.arguments.program.lineage}
        yield rule | {"flags": flags} if stage.rest else rule


def _documents(paths: list[str]) -> list[Document]:
    return [Document(path, Path(path).read_bytes()) for path in paths]


def _tables(documents: list[Document]) -> dict[str, bytes]:
    try:
        return compile_tables(documents)
    except PolicyError:
        for count in range(1, len(documents)):  # only to find the file at fault
            compile_tables(documents[:count])
        raise


def _defaults(root: TomlTable, pack: str) -> dict[str, tuple[str, bytes]]:
    defaults = {}
    for table in root.tables("default"):
        table.allow_only(("id", "justification", "safer", "match", "not_match", "data", "finds"))
        data = table.table("data")
        fields = {
            **{key: table.text(key) for key in ("id", "justification", "safer")},
            **{key: table.texts(key) for key in ("match", "not_match")},
            "pack": pack,
            "data": {key: _spelled_out(data.texts(key)) for key in data.values},
        }
        defaults[table.text("id")] = (pack, marshal.dumps(fields))
    return defaults


def _finds(root: TomlTable, catalog: Catalog) -> Iterator[IndexEntry]:
    for default in root.tables("default"):
        for table in default.tables("finds"):
            table.allow_only(("patterns", "unless", "may_match"))
            for key in ("patterns", "unless"):
                for index, text in enumerate(table.texts(key)):
                    with pattern_errors_at(table, key, index):
                        for pattern in _spelled_out([text]):
                            parse_pattern(pattern, catalog)
            unless = tuple(_spelled_out(table.texts("unless")))
            shared = {"default": default.text("id"), "unless": unless, "line": table.line()}
            for pattern in _spelled_out(table.texts("patterns")):
                yield *index_key(pattern), {**shared, "pattern": pattern, "may_match": table.flag("may_match")}


def _spelled_out(texts: Iterable[str]) -> list[str]:
    """In a default's patterns and data, `{a,b}` stands for each of them."""
    spelled = []
    for text in texts:
        found = re.fullmatch(r"(.*?)\{([^{}]*,[^{}]*)\}(.*)", text)
        spelled += _spelled_out(found[1] + one + found[3] for one in found[2].split(",")) if found else [text]
    return spelled
