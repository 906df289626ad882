"""Looks at each file that a part writes, removes or opens up, and hands it to the default that it concerns."""

from __future__ import annotations

from guardsh.defaults import guard
from guardsh.defaults.finding import Finding
from guardsh.defaults.lists import is_system_file
from guardsh.model.parts import Part, upstream_of
from guardsh.model.paths import ANYWHERE, ROOT, SOMEWHERE, TOP, Path, file_name, is_every_entry, is_url, resolve
from guardsh.model.words import ANY, BELOW, FRESH, GLOB_KINDS, Word
from guardsh.policy.model import Policy
from guardsh.programs.effects import OF_THE_ENTRY, OVERWRITING, READING, Touch, host_length, roles
from guardsh.programs.touches import kind_on_disk, patched, possible_touches
from guardsh.rules.levels import LIKELY, YES
from guardsh.rules.path_sets import listed
from guardsh.rules.places import Places
from guardsh.system.hints import Iterator

DESTROYING = ("remove", "move-away", "erase", "shred")
_OF_THE_CONTENT = (*OVERWRITING, "append", "shred")
_POWER_SWITCHES = ("/proc/sysrq-trigger", "/sys/power/state")
_GIT_STORE = tuple("**/.git/" + name for name in ("objects/**", "refs/**", "logs/**", "packed-refs", "HEAD", "index"))


def find(part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    for touch in possible_touches(part) + patched(part, places.host):
        if touch.does not in READING:
            yield from _find_in_change(touch, part, places, policy)


def _find_in_change(touch: Touch, part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    does, word = touch.does, touch.word
    if start := host_length(word, part.arguments):
        remote = resolve(word.after(start), SOMEWHERE)
        if does == "remove" and not places.in_temp(remote):
            yield Finding("cmd.delete-tree", f"{word.shown()} is a tree on another host", [(word, part)])
        elif not is_url(word) and is_system_file(remote, places, policy):
            yield Finding("cmd.system-files", f"it changes {word.shown()}", [(word, part)])
        return
    paths = places.paths(word, part, follow_last=touch.follows_link)
    if any(guard.protects(path, places, policy, linked=does == "link-to") for path in paths):
        yield guard.finding(word, part)
    paths = [path for path in paths if not _is_fresh(path.names if does == "remove" else path.names[:-1])]
    overwrites_all = does in ("write", "fill") and word.has(BELOW) and is_every_entry(file_name(word))
    if does in DESTROYING or overwrites_all:
        from guardsh.defaults.deletion import find_deletion

        yield from find_deletion(touch, paths, part, places, policy)
    if word.unknown and does in _OF_THE_CONTENT and _is_listed_device(touch, part, places, policy):
        yield Finding("cmd.device-write", f"{word.shown()} may be a disk", [(word, part)])
    if does == "permit":
        from guardsh.defaults.permissions import find_permissions

        yield from find_permissions(touch, paths, part, places, policy)
    elif does not in ("link-to", "create"):
        for path in paths:
            yield from _find_in_path(does, word, path, part, places, policy)


def _is_fresh(names: tuple[str | Word, ...]) -> bool:
    """Whether `mktemp` made up one of the names, so that nothing was there before the command."""
    return any(gap.nature == FRESH for name in names if not isinstance(name, str) for gap in name.gaps)


def _find_in_path(does: str, word: Word, path: Path, part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    subjects = [(word, part)]
    if _is_device(path, part, places):
        yield Finding("cmd.device-write", f"it changes the device {word.shown()}", subjects)
    if is_system_file(path, places, policy) or _loses_essential(does, path, places, policy):
        yield Finding("cmd.system-files", f"it changes {word.shown()}", subjects)
    if path.names[:1] in (("proc",), ("sys",)) and listed(path, _POWER_SWITCHES, places):
        yield Finding("cmd.halt", f"it writes to {word.shown()}", subjects)
    if ".git" in path.names and not word.suffix.endswith(".lock") and listed(path, _GIT_STORE, places):
        yield Finding("cmd.discard-work", f"it changes {word.shown()}, in git's own store", subjects)


def _loses_essential(does: str, path: Path, places: Places, policy: Policy) -> bool:
    """Putting a program in the place of another is ordinary. Putting a file in the place of /dev/null is not."""
    if does not in OF_THE_ENTRY or places.in_a_home(path) is not None:
        return False
    found = listed(path, policy.default("cmd.system-files").data["essential"], places)
    return found is not None and (does != "replace" or found.startswith("/dev/"))


def _is_listed_device(touch: Touch, part: Part, places: Places, policy: Policy) -> bool:
    """Whether the whole word is from a program that prints disks, as in `of=$(lsblk -dpno NAME | head -1)`."""
    if len(touch.word.pieces) > 1 or not touch.word.has(ANY) or part.lenient:
        return False
    data, sources = policy.default("cmd.device-write").data, list(upstream_of(touch.word.origins))
    given = [(word, source) for source in sources for word in source.words]
    if any(mark in word.shown().lower() for word, _ in given for mark in data["mount_points"]):
        return False
    in_listings = (resolve(word, TOP) for word, source in given if "lists-folder" in roles(source.arguments))
    is_of_lister = any(source.entry.name in data["listers"] for source in sources)
    return is_of_lister or any(_is_device(path, part, places) for path in in_listings)


def _is_device(path: Path, part: Part, places: Places) -> bool:
    """Of a path that is not known, only a known start counts, as in /dev/$DISK."""
    known_part = path.lead if path.anchor == ANYWHERE else path
    if known_part is None or known_part.anchor != ROOT or (part.lenient and path.lead):
        return False
    first = known_part.names[0] if known_part.names else ""
    if not isinstance(first, str) and not first.has(*GLOB_KINDS):
        return False
    if isinstance(first, str) and first.lower() != "dev":
        return kind_on_disk(known_part, part, places.host) == "block"
    from guardsh.rules.classes import device_level

    return device_level(known_part, part, places) >= (LIKELY if first == "dev" else YES)
