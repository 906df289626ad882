"""Putting a save's files back. Nothing is replaced until it is saved, and a file comes back whole or not at all."""

from __future__ import annotations

import os
import shutil
import stat
from contextlib import suppress

from guardsh.losses.tally import Losses
from guardsh.system.files import file_mode, is_within, real_path
from guardsh.system.writing import locked
from guardsh.undo.attributes import set_attributes
from guardsh.undo.saves import Save, SavedFile
from guardsh.undo.saving import keep
from guardsh.undo.store import UNFINISHED, copy

_WRITING = os.O_WRONLY | os.O_NOFOLLOW
_DRAFT = ".guardsh-undo"  # one name, so that the next undo clears away what a killed one left


class Restoring:
    """`failed` says why each path did not come back. `replaced` were in the way, and are in the save `replaced_id`."""

    def __init__(self, save: Save) -> None:
        self._store, self._save = save.store, save
        self._first_names: dict[tuple[int, int], str] = {}
        self.restored: list[SavedFile] = []
        self.failed: dict[str, str] = {}
        self.replaced: set[str] = set()
        self.replaced_id = ""

    def run(self, entries: list[SavedFile], cwd: str | None, is_all: bool) -> None:
        """Unless these are all that was asked for, and all come back, the next undo takes up the same save."""
        mark = _mark(self._save)
        with locked(self._store.folder):  # two undos would share a draft
            with suppress(OSError):
                os.close(os.open(mark, os.O_CREAT, 0o600))
            self._restore(entries, cwd)
            if is_all and not self.failed:
                with suppress(OSError):
                    os.unlink(mark)

    def _restore(self, entries: list[SavedFile], cwd: str | None) -> None:
        self._save_what_is_in_the_way(entries, cwd)
        for entry in entries:
            if entry.path not in self.failed:
                try:
                    self._put_back(entry)
                    self.restored.append(entry)
                except OSError as error:
                    self.failed[entry.path] = error.strerror or str(error)
        for entry in reversed(self.restored):  # a folder may be one that cannot be written
            if entry.is_folder:
                with suppress(OSError):
                    self._set_rights(entry.path, entry)

    def _save_what_is_in_the_way(self, entries: list[SavedFile], cwd: str | None) -> None:
        way = Losses(self._save.project, self._store.capacity())
        for entry in entries:
            now = file_mode(entry.path, follow=False)
            if now and not (entry.is_folder and stat.S_ISDIR(now)) and not _is_diverted(entry.path):
                self.replaced.add(entry.path)
                way.add(entry.path, tree=True)
        try:
            if way.files:
                save = self._save
                about = {"command": f"guardsh undo {save.id}", "cwd": cwd, "undoes": save.id}
                rules = {"workdir": save.workdir, "variables": save.variables}
                self.replaced_id = keep(self._store, way, {**about, **rules})
        except OSError as error:
            way.missed = dict.fromkeys(self.replaced, error.strerror or str(error))
        for path in self.replaced:
            inside = (why for one, why in way.missed.items() if os.path.isdir(path) and is_within(one, path))
            if why := way.missed.get(path) or next(inside, "" if path in way.files else "it is no ordinary file"):
                self.failed[path] = f"what is there now cannot be saved ({why}); move it away, and undo again"

    def _put_back(self, entry: SavedFile) -> None:
        path, folder = entry.path, os.path.dirname(entry.path)
        if _is_diverted(path):
            raise OSError("a folder on the way to it is now a link to another place")
        self._make_folder(folder)
        now = os.lstat(path) if os.path.lexists(path) else None
        is_folder = bool(now and stat.S_ISDIR(now.st_mode))
        if entry.is_folder:
            if now and not is_folder:
                os.unlink(path)
            os.makedirs(path, 0o700, exist_ok=True)
        elif now and path not in self.replaced:
            raise OSError("something else has just taken its place")
        elif now and _must_stay(now, entry):
            self._write(path, os.O_TRUNC, entry)
        else:
            draft = os.path.join(folder, _DRAFT)
            try:
                with suppress(FileNotFoundError):
                    os.unlink(draft)
                self._make(draft, entry, keeps_time=now is None)
                if is_folder:
                    shutil.rmtree(path)
                os.replace(draft, path)
            finally:
                with suppress(OSError):
                    os.unlink(draft)
        if entry.inode:
            self._first_names[entry.inode] = path

    def _make_folder(self, folder: str) -> None:
        if not os.path.lexists(folder):
            self._make_folder(os.path.dirname(folder))
            os.mkdir(folder)
            if folder in self._save.folders:
                os.chmod(folder, stat.S_IMODE(self._save.folders[folder]) | 0o700)

    def _make(self, path: str, entry: SavedFile, keeps_time: bool) -> None:
        """A file that takes the place of a newer one is dated now, so that a build sees the change."""
        if entry.link:
            os.symlink(entry.link, path)
            _set_owner(path, entry)
        elif entry.inode in self._first_names:
            os.link(self._first_names[entry.inode], path)
        else:
            self._write(path, os.O_CREAT | os.O_EXCL, entry)
            if keeps_time:
                os.utime(path, ns=(entry.modified_ns, entry.modified_ns))

    def _write(self, path: str, flags: int, entry: SavedFile) -> None:
        with self._save.open(entry) as pack, open(os.open(path, _WRITING | flags, 0o600), "wb") as file:
            copy(pack.fileno(), entry.offset, entry.size, file)
        if flags & os.O_CREAT or file_mode(path) != entry.mode:
            self._set_rights(path, entry)
        elif entry.path in self._save.attributes:
            set_attributes(path, self._save.attributes[entry.path])

    def _set_rights(self, path: str, entry: SavedFile) -> None:
        """Under another owner or group, it lends nobody this account's rights, and the group no more than everyone."""
        mode = stat.S_IMODE(entry.mode)
        if not _set_owner(path, entry):
            mode &= 0o1707 | (mode & 0o007) << 3
        # After the owner, whose change drops capabilities, and before a mode that may forbid it.
        set_attributes(path, self._save.attributes.get(entry.path, {}))
        os.chmod(path, mode)


def was_cut_short(save: Save) -> bool:
    """Whether an undo of it was killed, or left something out."""
    return os.path.exists(_mark(save))


def _mark(save: Save) -> str:
    return f"{save.store.folder}/{save.id}{UNFINISHED}"


def _is_diverted(path: str) -> bool:
    return real_path(folder := os.path.dirname(path)) != folder


def _must_stay(now: os.stat_result, entry: SavedFile) -> bool:
    """Whether the file there has to be written in place: it has other names, is mounted, or its folder is closed."""
    folder = os.path.dirname(entry.path)
    if not (stat.S_ISREG(now.st_mode) and stat.S_ISREG(entry.mode)):
        return False
    is_shared = now.st_nlink > 1 and (now.st_dev, now.st_ino) == entry.inode
    return is_shared or os.path.ismount(entry.path) or not os.access(folder, os.W_OK)


def _set_owner(path: str, entry: SavedFile) -> bool:
    try:
        os.lchown(path, entry.owner, entry.group)
    except OSError:
        return False
    return True
