"""Saves and undos in words, for a person who has just lost something."""

from __future__ import annotations

import difflib
import os
import stat
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice

from guardsh.audit.lines import time_text
from guardsh.audit.redaction import Redaction
from guardsh.cli.shared import counted, current_folder
from guardsh.model.printable import printable, shortened
from guardsh.system.files import file_mode, is_within
from guardsh.undo.restoring import Restoring
from guardsh.undo.saves import Save, SavedFile, leaves

_MOST_NAMED = 20
_MOST_IN_A_LINE = _MOST_EARLIER = 3
_LONGEST_COMPARED = 1 << 20


def as_json(save: Save) -> dict[str, object]:
    fields: dict[str, object] = {"id": save.id, "time": time_text(save.time), "cwd": save.cwd, "command": save.command}
    missed = {_without_secrets(path): why for path, why in save.missed.items()}
    return fields | {"paths": [*map(_without_secrets, save.paths)], "bytes": save.size, "not_saved": missed}


def size_text(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.0f} {unit}"
        size /= 1024
    return f"{size:.1f} GiB"


def short_path(path: str) -> str:
    here = os.path.realpath(current_folder() or "/").rstrip("/")
    path = _without_secrets(path)
    return printable(path[len(here) + 1 :] or "." if here and is_within(path, here) else path)


def _without_secrets(path: str) -> str:
    """A slip such as `> $TOKEN` names a file after a secret."""
    folder, name = os.path.split(_redaction().hide(path))
    return os.path.join(folder, _redaction().hide(name))


@cache
def _redaction() -> Redaction:
    return Redaction("", os.environ)


def some_paths(paths: list[str]) -> str:
    more = f" and {len(paths) - _MOST_IN_A_LINE:,} more" if len(paths) > _MOST_IN_A_LINE else ""
    return ", ".join(map(short_path, paths[:_MOST_IN_A_LINE])) + more


def heading(save: Save) -> str:
    place = printable(save.cwd or "?")
    return f"Save {save.id}, made {_when(save)} in {place}, before:\n  $ {shortened(save.command, 300)}"


def contents(save: Save) -> str:
    return "\n".join([heading(save), *(f"  {short_path(path)}" for path in save.paths), *not_saved(save.missed)])


def summary(save: Save) -> str:
    paths = save.paths
    return (
        f"{save.id}  {_when(save)}  in {printable(save.cwd or '?')}\n"
        f"  $ {shortened(save.command, 100)}\n"
        f"  {counted(len(paths), 'file')}, {size_text(sum(entry.size for entry in save.entries))}: {some_paths(paths)}"
    )


def outcome(save: Save, restoring: Restoring) -> Iterator[str]:
    files = [entry.path for entry in restoring.restored if not entry.is_folder]
    folders = [entry.path for entry in restoring.restored if entry.is_folder]
    if files or folders:
        counts = [counted(len(paths), noun) for paths, noun in ((files, "file"), (folders, "folder")) if paths]
        yield f"Brought back {' and '.join(counts)}:"
        changed = restoring.replaced
        named = sorted(files or folders, key=lambda path: path not in changed)
        yield from indented(named, lambda path: f"{short_path(path)} (was {'changed' if path in changed else 'gone'})")
    if restoring.replaced_id:
        yield f"What stood in their place is saved too. To go back to it: guardsh undo {restoring.replaced_id}"
    if restoring.failed:
        yield f"Could not bring back {counted(len(restoring.failed), 'file')}, which the save still holds:"
        yield from indented([f"{short_path(path)}: {why}" for path, why in restoring.failed.items()])
    yield from not_saved(save.missed)


def further_back(save: Save, earlier: Iterator[Save], is_wanted: bool) -> Iterator[str]:
    """The last command to destroy anything is often not the one that the person is worried about."""
    before = next(earlier, None)
    if before is None:
        return
    if is_wanted:
        yield f"The save before it:\n{summary(before)}\nFor that one: guardsh undo {before.id}"
    else:
        earlier = chain([before], earlier)
    found = list(islice(_still_gone(earlier, {*save.paths, *(before.paths if is_wanted else ())}), _MOST_EARLIER))
    if found:
        yield "Still gone, by earlier commands:"
    for one, gone in found:
        yield f"  {some_paths(gone)}, {_when(one)}, by: {shortened(one.command, 100)}"
        yield f"    To bring back: guardsh undo {one.id}"
    yield "Missing something else? `guardsh undo --list` shows all that was saved."


def _still_gone(saves: Iterator[Save], named: set[str]) -> Iterator[tuple[Save, list[str]]]:
    """Each file with its newest copy, and none that is `named` already."""
    for save in (save for save in saves if not save.undoes):
        if gone := [path for path in save.paths if path not in named and not os.path.lexists(path)]:
            named.update(gone)
            yield save, gone


def difference(save: Save, entry: SavedFile) -> Iterator[str]:
    """From the file as it is now to the file as it would come back."""
    name = short_path(entry.path)
    now = os.lstat(entry.path) if os.path.lexists(entry.path) else None
    yield from (f"--- {name} ({'now' if now else 'gone'})", f"+++ {name} (saved)")
    if now and now.st_mode != entry.mode:
        yield f"mode {stat.filemode(now.st_mode)} becomes {stat.filemode(entry.mode)}"
    if entry.link:
        yield f"a link to {printable(entry.link)}"
        return
    present, saved = b"", save.read(entry, 0, _LONGEST_COMPARED)
    if now and stat.S_ISREG(now.st_mode) and os.access(entry.path, os.R_OK):
        with open(entry.path, "rb") as file:
            present = file.read(_LONGEST_COMPARED)
    if b"\0" in present + saved or _LONGEST_COMPARED in (len(present), len(saved)):
        yield f"{size_text(now.st_size if now else 0)} now, {size_text(entry.size)} saved"
        return
    texts = [[os.fsdecode(line) for line in text.splitlines(keepends=True)] for text in (present, saved)]
    for line in list(difflib.unified_diff(texts[0], texts[1]))[2:]:
        yield "\t".join(map(printable, line.removesuffix("\n").split("\t")))
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def folder_differences(entries: list[SavedFile]) -> Iterator[str]:
    """A folder that is gone is named only if no file in it speaks for it."""
    empty = set(leaves([entry.path for entry in entries]))
    for entry in (entry for entry in entries if entry.is_folder):
        if now := file_mode(entry.path, follow=False):
            yield f"{short_path(entry.path)}: mode {stat.filemode(now)} becomes {stat.filemode(entry.mode)}"
        elif entry.path in empty:
            yield f"{short_path(entry.path)}: an empty folder comes back"


def not_saved(missed: dict[str, str], title: str = "Not in the save:") -> Iterator[str]:
    if missed:
        yield title
        yield from indented([f"{short_path(path)}: {why}" for path, why in missed.items()])


def indented(texts: list[str], shown: Callable[[str], str] = str) -> Iterator[str]:
    yield from (f"  {shown(text)}" for text in texts[:_MOST_NAMED])
    if len(texts) > _MOST_NAMED:
        yield f"  and {len(texts) - _MOST_NAMED:,} more"


def _when(save: Save) -> str:
    age = max(time.time() - save.time, 0)
    seconds, unit = next(
        one for one in ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second")) if max(age, 1) >= one[0]
    )
    return f"{counted(int(age // seconds), unit)} ago ({time.strftime('%b %d %H:%M', time.localtime(save.time))})"
