"""Reading saves: which there are, which belong to a project, and how their files differ from the disk."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from guardsh.model.paths import absolute
from guardsh.rules.places import Places
from guardsh.system.files import is_within
from guardsh.undo.store import CHUNK_BYTES, Store, id_of, size_of, time_of


class SavedFile(NamedTuple):
    path: str
    mode: int
    owner: int
    group: int
    modified_ns: int
    link: str  # where a symbolic link leads
    inode: tuple[int, int] | None  # of a file with several names
    offset: int
    size: int
    pack: str  # the store's file that holds it

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


class Save:
    """`packs` are the store's files with its id, oldest first, each with its manifest."""

    def __init__(self, store: Store, packs: dict[str, dict[str, Any]]) -> None:
        self.store = store
        name, first = next(iter(packs.items()))
        self.id, self.time, self.size = id_of(name), time_of(name), sum(map(size_of, packs))
        self.command: str = first["command"]
        self.cwd: str | None = first["cwd"]
        self.workdir: str | None = first["workdir"]
        self.variables: dict[str, str] = first["variables"]  # those that chose the command's policy
        self.undoes: str = first.get("undoes", "")  # the save whose restoring found these files in its way
        self.project: str = first["project"]
        self.unsure: set[str] = set()  # the command may have spared these
        self.folders: dict[str, int] = {}  # the modes of those above the entries
        self.missed: dict[str, str] = {}  # why each path that was not saved was not
        self.attributes: dict[str, dict[str, bytes]] = {}  # by path
        entries: dict[str, SavedFile] = {}
        for name, manifest in reversed(packs.items()):
            entries |= {fields[0]: SavedFile._make((*fields, name)) for fields in manifest["entries"]}
            self.unsure.update(manifest["unsure"])
            self.folders |= manifest["folders"]
            self.missed |= manifest["missed"]
            self.attributes |= manifest.get("attributes", {})
        self.entries = [entries[path] for path in sorted(entries)]  # a folder comes before what it holds

    def open(self, entry: SavedFile) -> BinaryIO:
        return open(f"{self.store.folder}/{entry.pack}", "rb", buffering=0)

    @property
    def paths(self) -> list[str]:
        return leaves([entry.path for entry in self.entries])

    def lost(self, entries: list[SavedFile], whatever_the_cause: bool) -> list[SavedFile]:
        """Those that are gone or changed. A file that the command may have spared has changed for another cause."""
        spared = () if whatever_the_cause else self.unsure
        return [
            one for one in entries if not os.path.lexists(one.path) or (one.path not in spared and self._differs(one))
        ]

    def read(self, entry: SavedFile, start: int = 0, most: int = CHUNK_BYTES) -> bytes:
        with self.open(entry) as pack:
            return os.pread(pack.fileno(), min(most, entry.size - start), entry.offset + start)

    def _differs(self, entry: SavedFile) -> bool:
        try:
            now = os.lstat(entry.path)
            if now.st_mode != entry.mode or entry.is_folder:
                return now.st_mode != entry.mode
            if entry.link:
                return os.readlink(entry.path) != entry.link
            with open(entry.path, "rb") as file:
                starts = range(0, entry.size, CHUNK_BYTES)
                return now.st_size != entry.size or any(file.read(CHUNK_BYTES) != self.read(entry, at) for at in starts)
        except OSError:
            return True


def leaves(paths: list[str]) -> list[str]:
    """Files and links, and the folders that hold nothing."""
    holders = {os.path.dirname(path) for path in paths}
    return [path for path in paths if path not in holders]


def saves_in(store: Store) -> Iterator[Save]:
    """Newest first."""
    names: dict[str, list[str]] = {}
    for name in store.names():
        names.setdefault(id_of(name), []).append(name)
    for group in names.values():
        packs = {name: manifest for name in reversed(group) if (manifest := store.manifest(name))}
        if len(packs) == len(group):
            yield Save(store, packs)


def belongs_here(save: Save, places: Places) -> bool:
    """Without a repository, or once that is removed, a project is known only by a folder somewhere in it."""
    here = (places.project or places.workdir).text or "/"
    outer, inner = sorted((here, save.project), key=len)
    if outer == inner or (is_within(save.project, here) and not os.path.lexists(save.project)):
        return True
    return is_within(inner, outer) and not places.is_vital(absolute(outer)) and not os.path.lexists(f"{inner}/.git")
