"""Runs the defaults that apply to a part. A finder's module loads when a part first calls for it."""

from __future__ import annotations

import sys

from guardsh.model.arguments import Arguments, Program
from guardsh.model.parts import Part
from guardsh.model.paths import is_socket
from guardsh.policy.model import Find, Policy
from guardsh.rules.places import Places
from guardsh.system.hints import Iterator
from guardsh.system.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.defaults.finding import Finding

# For a role that a program's table gives it, the module whose `find(part, places, policy)` looks at it.
_BY_ROLE = {
    "sends": "uploads",
    "socket": "fed_code",
    "pushes": "git_push",
    "operations": "operations",
    "applies-plans": "plans",
    "signals": "signals",
}


def find_all(part: Part, places: Places, policy: Policy, finds: list[Find], mentions: str | None) -> Iterator[Finding]:
    for default, detail in part.noticed:
        from guardsh.defaults import finding

        yield finding.Finding(default, detail, [(word, part) for word in part.words])
    entry = part.arguments.program if part.entry.table else part.entry
    modules = _modules_for(entry, part)
    if (finds or modules) and part.arguments.asks_for_help():
        finds, modules = [], []
    if _changes_files(part):
        modules.append("changes")
    if policy.save and _may_lose(part, places.parts, places.host, by_removal=True):
        modules.append("only_copy")
    if part.code_from or part.takes_commands or any(map(is_socket, part.reads)):
        modules.append("fed_code")
    if any(map(is_socket, part.outputs)):
        modules.append("uploads")
    if mentions is None or [cue for cue in policy.guard_cues if cue in mentions]:
        modules += ["guard", "changes"] if "effects" in entry.table else ["guard"]
    if policy.packs:
        modules.append("packs")
    if finds:
        from guardsh.defaults.patterns import find_by_patterns

        yield from find_by_patterns(part, places, policy, finds)
    if modules:
        yield from _find_with(modules, part, places, policy)
    for other in map(part.read_as, _other_readings(part, places)):
        if not other.arguments.asks_for_help():
            modules = _modules_for(other.arguments.program, other) + ["changes"] * _changes_files(other)
            yield from _find_with(modules, other, places, policy)


def _other_readings(part: Part, places: Places) -> list[Arguments]:
    if not part.entry.table:
        return []
    others = part.readings[1:]
    if others and part.entry.has_form("heeds-negation") and any(flag.off for flag in part.arguments.flags):
        others = [one for one in others if any(flag.off for flag in one.flags)]
    if not [word for word in part.words if word.many]:
        return others
    from guardsh.rules.made_flags import readings_with_made_flags

    return others + readings_with_made_flags(part, places)


def may_destroy(parts: list[Part], policy: Policy, host: Host) -> bool:
    """Whether there may be something to save. Where there is not, nothing that saves is loaded."""
    return policy.save and any(_may_lose(part, parts, host) for part in parts)


def _changes_files(part: Part) -> bool:
    entry = part.arguments.program if part.entry.table else part.entry
    return bool(part.writes or part.removes or (entry.changing_effects and part.arguments.changes_files()))


def _may_lose(part: Part, parts: list[Part], host: Host, by_removal: bool = False) -> bool:
    may_discard = part.entry.subcommands and "discards" in part.arguments.program.table
    if not (_changes_files(part) or may_discard or "embedded" in part.entry.table.get("roles", ())):
        return False
    from guardsh.programs.touches import may_lose

    return may_lose(part, parts, host, by_removal=by_removal)


def _modules_for(entry: Program, part: Part) -> list[str]:
    roles = entry.listed("roles")
    modules = [_BY_ROLE[role] for role in roles if role in _BY_ROLE]
    if "discards" in entry.table:
        from guardsh.programs.effects import clauses

        modules += ["git_discard"] * bool(clauses(part.arguments, "discards"))
    modules += ["uploads"] * ("remote-paths" in roles and any(":" in one.prefix for one in part.words))
    modules += ["requests"] * ("method" in entry.table)
    if "statements" not in entry.keys:
        return modules
    needed = [clause.get("with") for one in entry.lineage for clause in one.table.get("statements", ())]
    return modules + ["data"] * any(text is None or any(word.text == text for word in part.words) for text in needed)


def _find_with(modules: list[str], part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    for name in dict.fromkeys(modules):
        module = f"guardsh.defaults.{name}"
        __import__(module)
        yield from sys.modules[module].find(part, places, policy)
