"""Which programs need judging at all. Most of what a build starts is let through on its name, or on its files."""

from __future__ import annotations

import stat
from collections.abc import Callable
from functools import lru_cache

from guardsh.defaults.guard import protects
from guardsh.defaults.lists import is_system_file
from guardsh.languages import actions
from guardsh.model.caller import Caller
from guardsh.model.parts import Part
from guardsh.model.paths import absolute
from guardsh.model.words import Budget, PastBound, known
from guardsh.policy.model import EVERY_PART, Policy
from guardsh.programs.effects import OF_THE_ENTRY, OVERWRITING, READING, Touch
from guardsh.programs.touches import possible_touches
from guardsh.rules.places import Places
from guardsh.system.files import file_mode
from guardsh.system.host import Host
from guardsh.watch.attempt import Attempt

# Table keys and roles that say only how words are read, which files they name, or what is printed.
_INERT_KEYS = frozenset(
    ("flags", "aliases", "like", "abbreviations", "single_dash", "options_first", "implies", "help", "synonyms")
    + ("effects", "open_ended", "roles", "prints", "keyed_operands", "inner_steps")
)
_FILTER_KEYS = frozenset(("form", "language", "code"))
_INERT_ROLES = frozenset(
    ("passes-whole", "keeps-lines", "picks-lines", "picks-columns", "lists-files", "decodes", "ignores-help")
    + ("selects-processes", "lists-processes")
)
_PLAIN_CHANGES = (*OVERWRITING, *OF_THE_ENTRY, "append", "create")
_LONGEST_KEPT = 4096  # characters of words
NEVER, BY_ITS_WORDS, BY_ITS_FILES, ALWAYS = range(4)


def may_concern(
    attempt: Attempt, policy: Policy, owner: Caller, workdir: str | None, is_new: Callable[[str], bool]
) -> bool:
    """Whether a rule, a default or a save may apply. In doubt the judge is asked."""
    concern = _concern(attempt.name, policy)
    if concern in (NEVER, ALWAYS):
        return concern == ALWAYS
    if concern == BY_ITS_FILES and is_inner_step(attempt, policy):
        return False
    # As in the judge, cmd.guard meets any program that may change files which its table does not name.
    mentions = " ".join([*attempt.words[1:], attempt.directory or ""]).lower()
    if any(map(mentions.__contains__, policy.guard_cues)):
        return True
    if concern == BY_ITS_WORDS:
        return False
    changes = _changes(attempt.name, tuple(attempt.words[1:]), policy) if len(mentions) < _LONGEST_KEPT else None
    if changes is None or not (workdir and attempt.directory):
        return True
    paths = [_scratch_path(touch, attempt.directory, is_new) for touch in changes]
    return not all(path and _is_ordinary(path, workdir, policy, owner) for path in paths)


def is_inner_step(attempt: Attempt, policy: Policy) -> bool:
    return any(attempt.name in policy.catalog.program(one).listed("inner_steps") for one in attempt.starter_names)


@lru_cache(512)
def _concern(name: str, policy: Policy) -> int:
    entry = policy.catalog.program(name)
    keys = {name, "*", EVERY_PART, *entry.rule_names}
    patterns = [find.pattern for key in keys for find in policy.finds_for(key, None)]
    is_named = any(map(policy.has_rules, keys)) or any(" | " not in one for one in patterns)  # an exec is no pipeline
    said = {key for key, value in entry.table.items() if value}
    said -= _FILTER_KEYS if entry.table.get("form") in ("filter", "tee") else set()
    is_inert = said <= _INERT_KEYS and set(entry.listed("roles")) <= _INERT_ROLES and not entry.parent
    if policy.pack_defaults or is_named or not is_inert:
        return ALWAYS
    effects = entry.table.get("effects", ())
    if "language" in entry.table or any(clause["does"] not in READING for clause in effects):
        return BY_ITS_FILES
    return NEVER if effects and "open_ended" not in entry.table else BY_ITS_WORDS


@lru_cache(64)
def _changes(name: str, words: tuple[str, ...], policy: Policy) -> list[Touch] | None:
    """What its table says that it changes, or None where it may do more."""
    part = Part(name, policy.catalog.program(name), tuple(map(known, words)), ())
    try:
        changes = [touch for touch in possible_touches(part) if touch.does not in READING]
    except PastBound:
        return None
    if language := part.entry.table.get("language"):
        code = part.arguments.values(*part.entry.listed("code")) or part.arguments.operands[:1]
        if part.arguments.has("-f") or any(actions(language, word.shown()) for word in code):
            return None
    return changes if all(touch.does in _PLAIN_CHANGES for touch in changes) else None


def _scratch_path(touch: Touch, directory: str, is_new: Callable[[str], bool]) -> str:
    """The path of a change that loses nothing and goes through no link, or else ""."""
    word = touch.word.shown()
    path, mode = "" if word.startswith("/") else directory.rstrip("/"), 0
    for name in filter(lambda name: name not in ("", "."), word.split("/")):
        path += "/" + name
        mode = file_mode(path, follow=False)
        if name == ".." or stat.S_ISLNK(mode):
            return ""
    is_kept = touch.does == "create" and stat.S_ISDIR(mode)
    is_spare = stat.S_ISREG(mode) and (touch.does == "create" or is_new(path))
    return path if path != directory and (not mode or is_kept or is_spare) else ""


@lru_cache(1024)
def _is_ordinary(text: str, workdir: str, policy: Policy, owner: Caller) -> bool:
    """Whether a file is the project's or a temporary one, and on no default's list. The disk has no say in that."""
    path, places = absolute(text), Places(Host(owner), workdir, Budget(100_000))
    is_inside = (path.below(places.workdir) and not places.is_vital(places.workdir)) or places.in_temp(path)
    is_listed = ".git" in path.names or protects(path, places, policy) or is_system_file(path, places, policy)
    return bool(is_inside) and not is_listed
