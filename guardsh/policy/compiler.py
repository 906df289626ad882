"""Validates a policy file and turns it into plain data, from which a command loads only what it needs."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from guardsh.model.decision import ALLOW, ASK, REFUSE
from guardsh.model.verdict import FLOOR, GUARD
from guardsh.policy.document import Document, TomlTable, unknown
from guardsh.policy.fleet_settings import READERS
from guardsh.policy.model import EVERY_PART, GIVEN, RULE_KINDS, SETTINGS, Policy, PolicyFile, Rule
from guardsh.policy.sources import PolicyText
from guardsh.programs.catalog import Catalog
from guardsh.programs.tables_format import TableError, index_tables
from guardsh.rules.pasted import meant_characters
from guardsh.rules.pattern import PatternError, parse_class, parse_pattern
from guardsh.rules.validation import PastedError, check_entries, check_pattern, index_key

if TYPE_CHECKING:
    from guardsh.policy.model import Compiled

FILE_KEYS = (*SETTINGS, *READERS, "packs", "rule", "program")
CONDITIONS = ("reads", "writes", "contacts", "env", "text")
RULE_KEYS = (
    "id",
    "decision",
    "pattern",
    *CONDITIONS,
    "except",
    "over",
    "class",
    "justification",
    "observe",
    "match",
    "not_match",
)
DECISIONS = {ALLOW: ALLOW, ASK: ASK, REFUSE: REFUSE, "prompt": ASK, "forbidden": REFUSE}
# What a rule over these defaults may decide: the floor is never lifted, and the guard's refusal never softened.
DECISIONS_OVER = {FLOOR: (ASK, REFUSE), GUARD: (REFUSE,)}
_ADDABLE = ("flags", "synonyms", "changes_code", "flag_variables")  # to a shipped table

Matcher = Callable[[Rule, str, Policy], bool]
Fields = dict[str, Any]
IndexEntry = tuple[str, str, Fields]  # an index's key, a needle, and the arguments of a Rule or a Find


def compile_policy(source: PolicyText, shipped: Compiled, earlier: list[PolicyFile], matches: Matcher) -> Compiled:
    """Patterns and examples are read with the file's own program tables and those of `earlier` files.

    That holds whatever a lock takes away afterwards, so that locking a node makes no user's file invalid.
    """
    root = Document(source.path, source.content, source.layer).root()
    root.allow_only(FILE_KEYS)
    settings = {name: (_setting(root, name), root.line(name)) for name in (*SETTINGS, *READERS) if name in root}
    own_tables, overlaps = _own_tables(root, shipped)
    tables = {name: table for file in earlier for name, table in file.compiled["tables"].items()} | own_tables
    rules = read_rules(root, catalog_of(tables, shipped["tables"]), shipped["defaults"])
    for table, fields in zip(root.tables("rule"), rules, strict=True):
        if "match" in fields or "not_match" in fields:
            rule = Rule(**fields, path=source.path, layer=source.layer)
            rule.meant = ""  # a second reading must not make the file invalid
            _check_examples(table, rule, _policy_for_examples(rule, shipped, tables), matches)
    return {
        # Each node has a [fleet] table of its own, which decides no verdict.
        "digest": sha256(ascii([pair for pair in root.values.items() if pair[0] != "fleet"]).encode()).digest(),
        "settings": settings,
        "packs": _packs(root, list(shipped["packs"])),
        "tables": own_tables,
        "overlaps": overlaps,
        "flaws": root.document.flaws,
        "table_lines": [table.line() for table in root.tables("program")],
        **compile_rules(rules),
    }


def bare_form(
    *, rules: Iterable[Fields] = (), tables: dict[str, bytes] | None = None, packs: Iterable[str] = ()
) -> Compiled:
    """The compiled form of a file that is on no disk, and has no settings."""
    own = {"packs": dict.fromkeys(packs, 0), "tables": tables or {}, **compile_rules(rules)}
    return {"settings": {}, "digest": b"", "tables_digest": b"", "flaws": [], **own}


def read_rules(root: TomlTable, catalog: Catalog, default_ids: Collection[str]) -> list[Fields]:
    return [_rule(table, catalog, default_ids) for table in root.tables("rule")]


def compile_rules(rules: Iterable[Fields]) -> Compiled:
    """Allows are kept apart from stops, so that a layer which may only tighten never loads them."""
    entries: dict[str, list[IndexEntry]] = {name: [] for kind in RULE_KINDS for name in (kind, f"{kind}_over")}
    for rule in rules:
        kind = "allows" if rule["decision"] == ALLOW else "trials" if "observe" in rule else "stops"
        if "over" in rule:
            entries[f"{kind}_over"].append((rule["over"], "", rule))
        elif "pattern" in rule and "meant" not in rule:
            entries[kind].append((*index_key(rule["pattern"]), rule))
        else:
            entries[kind].append((EVERY_PART, "", rule))
    return {name: compile_index(found) for name, found in entries.items()}


def compile_index(entries: Iterable[IndexEntry]) -> dict[str, bytes]:
    buckets: dict[str, dict[str, list[Fields]]] = {}
    for key, needle, fields in entries:
        buckets.setdefault(key, {}).setdefault(needle, []).append(fields)
    return {key: _packed(bucket) for key, bucket in buckets.items()}


def marshal_values(values: dict[str, Any]) -> dict[str, bytes]:
    return {key: marshal.dumps(value) for key, value in values.items()}


def catalog_of(*tables: dict[str, bytes]) -> Catalog:
    """Of several tables for one program, the first."""
    return Catalog(lambda name: next((marshal.loads(some[name]) for some in tables if name in some), None))


def compile_tables(documents: list[Document]) -> dict[str, bytes]:
    """An error is put down to the last of `documents`."""
    try:
        families: dict[str, Any] = index_tables([document.values for document in documents])
    except TableError as error:
        raise documents[-1].error(("program", error.index, error.key), str(error)) from None
    return {name: _packed(family) for name, family in families.items()}


def _packed(entries: dict[str, Any]) -> bytes:
    """So that each entry can be unpacked alone."""
    return marshal.dumps(marshal_values(entries))


def _unpacked(family: bytes) -> dict[str, Any]:
    return {name: marshal.loads(entry) for name, entry in marshal.loads(family).items()}


@contextmanager
def pattern_errors_at(table: TomlTable, *keys: str | int) -> Iterator[None]:
    try:
        yield
    except PatternError as error:
        raise table.error(str(error), *keys) from None


def _setting(root: TomlTable, name: str) -> object:
    if name in READERS:
        return READERS[name](root)
    if name == "syslog" and not isinstance(root.values[name], bool):
        if str(root.values[name]).strip().lower() != "all":
            raise root.error('syslog must be true or false, without quotes, or "all"', name)
        return "all"
    if name == "unmatched":
        return _decision(root, name)
    if isinstance(SETTINGS[name][0], bool):
        return root.flag(name)
    return _one_of(root, name, root.text(name), [str(value) for value in SETTINGS[name]], name)


def _decision(table: TomlTable, key: str) -> str:
    written = table.text(key).strip().lower()
    if written not in DECISIONS:
        raise table.error(f'{key} cannot be "{written[:64]}"; write "allow", "ask" or "refuse"', key)
    return str(DECISIONS[written])  # marshal takes no subclass


def _one_of(table: TomlTable, kind: str, written: str, known: Collection[str], *keys: str | int) -> str:
    name = written.strip().lower()
    if name not in known:
        raise table.error(unknown(kind, written, known), *keys)
    return name


def _packs(root: TomlTable, known: Collection[str]) -> dict[str, int]:
    names = enumerate(root.texts("packs"))
    return {_one_of(root, "pack", name, known, "packs", index): root.line("packs", index) for index, name in names}


def _own_tables(root: TomlTable, shipped: Compiled) -> tuple[dict[str, bytes], list[tuple[int, str]]]:
    """The file's tables, and the line and name of each program that guardsh describes too.

    That is no error, since an upgrade may bring a table for a program that a policy already describes.
    """
    entries, catalog = root.tables("program"), catalog_of(shipped["tables"])
    for entry in entries:
        _reject_stray_settings(entry)
    tables, overlaps = compile_tables([root.document]), []
    for program in [program for program in tables if catalog.program(program).table]:
        entry = next((entry for entry in entries if program in _programs_named(entry)), entries[0])
        overlaps.append((entry.line(), program))
        own = _unpacked(tables.pop(program))
        if program in shipped["tables"]:
            tables[program] = _packed(_laid_under(_unpacked(shipped["tables"][program]), own))
    return tables, overlaps


def _laid_under(family: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A shipped program's entries, with the subcommands and flags that a policy adds. What is shipped wins."""
    for name, table in sorted(own.items()):
        above = family.get(name.rpartition(" ")[0])
        if name not in family and isinstance(above, dict) and above.get("subcommands"):
            family[name] = table
        elif isinstance(table, dict) and isinstance(known := family.get(name), dict) and "like" not in known:
            known |= {key: known.get(key, "") + " " + table[key] for key in _ADDABLE if key in table}
    return family


def _programs_named(entry: TomlTable) -> list[str]:
    return [name.lower().partition(" ")[0] for name in (entry.text("name"), *entry.texts("aliases"))]


def _reject_stray_settings(table: TomlTable) -> None:
    for key in (*SETTINGS, *READERS, "packs"):
        if key in table:
            raise table.error(f"{key} is a setting of the file; move it above the first [[…]] line", key)


def _rule(table: TomlTable, catalog: Catalog, default_ids: Collection[str]) -> Fields:
    _reject_stray_settings(table)
    table.allow_only(RULE_KEYS)
    if "decision" not in table:
        raise table.error('the rule has no decision; add decision = "allow", "ask" or "refuse"')
    decision = _decision(table, "decision")
    conditions = _conditions(table, decision)
    if table.flag("observe") and decision == ALLOW:
        raise table.error("observe goes only with ask and refuse; try an Allow with guardsh replay", "observe")
    if not (conditions or "pattern" in table or "over" in table):
        raise table.error('the rule names nothing; add pattern = "…", or over = "…" with the id of a default')
    subject = _over(table, decision, default_ids) if "over" in table else _pattern(table, decision, catalog)
    fields = {
        "id": table.text("id"),
        "decision": decision,
        **subject,
        "conditions": conditions,
        "justification": table.text("justification").strip(),
        "observe": table.flag("observe"),
        "match": table.texts("match"),
        "not_match": table.texts("not_match"),
        "line": table.line(),
    }
    return {name: value for name, value in fields.items() if value}


def _conditions(table: TomlTable, decision: str) -> dict[str, tuple[str, ...]]:
    conditions: dict[str, tuple[str, ...]] = {}
    for key in (key for key in CONDITIONS if key in table):
        if decision == ALLOW:
            raise table.error(f"{key} goes only with ask and refuse; an Allow writes its command as a pattern", key)
        if "over" in table:
            raise table.error(f"{key} does not go with over; narrow a rule over a default with class", key)
        lists = _variables(table) if key == "env" else {key: table.one_or_more(key)}
        with pattern_errors_at(table, key):
            for name, entries in lists.items():
                check_entries(name, entries)
        conditions |= lists
    return conditions


def _variables(rule: TomlTable) -> dict[str, tuple[str, ...]]:
    names = rule.values["env"]
    if not (isinstance(names, dict) and names and all(name.isascii() and name.isidentifier() for name in names)):
        raise rule.error('env gives each variable a glob; write env = { RAILS_ENV = "prod*" }', "env")
    env = rule.table("env")
    return {f"env.{env.spelling(name)}": env.one_or_more(name) for name in names}


def _pattern(table: TomlTable, decision: str, catalog: Catalog) -> Fields:
    if "class" in table:
        raise table.error("class goes only with over; write the class in the pattern, as in rm [home]", "class")
    pattern, excepts = table.text("pattern"), table.texts("except")
    meant = _checked(table, pattern, catalog, "pattern") if "pattern" in table else ""
    meant_excepts = [_checked(table, text, catalog, "except", index) for index, text in enumerate(excepts)]
    # A pasted spelling is also read as it was meant, but only where that is the stricter reading.
    if decision == ALLOW:
        return {"pattern": pattern, "excepts": (*excepts, *filter(None, meant_excepts))}
    return {"pattern": pattern, "meant": meant, "excepts": excepts}


def _checked(table: TomlTable, pattern: str, catalog: Catalog, *keys: str | int) -> str:
    """The spelling that was meant by a pasted pattern, else ""."""
    with pattern_errors_at(table, *keys):
        try:
            check_pattern(pattern, catalog)
        except PastedError as error:
            table.note_flaw(str(error), *keys)
            with suppress(PatternError):
                return parse_pattern(error.meant, catalog).text
    return ""


def _over(table: TomlTable, decision: str, default_ids: Collection[str]) -> Fields:
    if "pattern" in table:
        raise table.error("a rule has a pattern or is over a default, not both; write two rules", "over")
    if "except" in table:
        raise table.error("except goes only with a pattern; narrow a rule over a default with class", "except")
    over = _one_of(table, "default", table.text("over"), default_ids, "over")
    possible = DECISIONS_OVER.get(over, (decision,))
    if decision not in possible:
        advice = " or ".join(f'"{name}"' for name in possible)
        raise table.error(f"{over} cannot be lifted or softened; write decision = {advice}, or remove the rule", "over")
    class_ = table.text("class").strip().lower()
    if "class" in table:
        with pattern_errors_at(table, "class"):
            parse_class(class_)
        if (meant := meant_characters(class_)) != class_:
            table.note_flaw(str(PastedError(class_, meant, "write its ASCII form")), "class")
            class_ = class_ if decision == ALLOW else meant
    return {"over": over, "class_": class_}


def _policy_for_examples(rule: Rule, shipped: Compiled, tables: dict[str, bytes]) -> Policy:
    """No rules and no settings: only the tables, and the pack whose default the rule is over."""
    pack = shipped["defaults"][rule.over][0] if rule.over else ""
    return Policy(shipped, [PolicyFile(rule.path, GIVEN, "", bare_form(tables=tables, packs=[pack] if pack else []))])


def _check_examples(table: TomlTable, rule: Rule, policy: Policy, matches: Matcher) -> None:
    for key, examples, wanted in (("match", rule.match, True), ("not_match", rule.not_match, False)):
        for index, example in enumerate(examples):
            if matches(rule, example, policy) != wanted:
                outcome = "does not match" if wanted else "matches"
                cause = f'the rule {outcome} its {key} example "{example[:200]}"; mend the rule or the example'
                raise table.error(cause, key, index)
