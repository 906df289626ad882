"""The saves of one account. Each is one file, which gets its name only once it is whole, and is never written again.

It holds the files' contents, a manifest, and its size and checksum. They are copies: a hard link would change with the
original, wherever that outlives the command or is still open. The name gives time, size, id and key, so that keeping
the limits takes one listing. Where a command is saved for in steps, as under the watch, its files share their id.
"""

from __future__ import annotations

import marshal
import posix
import stat
import time
import zlib

from guardsh.system.files import file_mode, folder_of
from guardsh.system.folders import user_state
from guardsh.system.hints import Any, Collection, Mapping
from guardsh.undo.attributes import attributes_of

KEPT_SECONDS = 7 * 24 * 3600
MOST_BYTES = 2 << 30
CHUNK_BYTES = 1 << 20
UNFINISHED = ".restoring"  # after an id, it names the mark of an undo that has not brought everything back

_TRAILER_BYTES = 12
_BLOCK_BYTES = 4096
_READING = posix.O_RDONLY | posix.O_NOFOLLOW | posix.O_NONBLOCK | posix.O_NOCTTY
_UNSEEN = getattr(posix, "O_NOATIME", 0)  # the command itself may choose files by when they were last read


def store_folder(environment: Mapping[str, str]) -> str:
    return user_state(environment) + "/undo"


def time_of(name: str) -> float:
    return int(name[:16], 16) / 1e9


def size_of(name: str) -> int:
    return int(name[17:27], 16)


def id_of(name: str) -> str:
    return name[28:36]


class Store:
    """Making one raises OSError unless the folder is, or can be made, this account's alone."""

    __slots__ = ("folder", "_names", "_saves")

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.folder = store_folder(environment)
        _make_folders(self.folder)
        status = posix.stat(self.folder)
        if status.st_uid != posix.geteuid():
            raise PermissionError(f"{self.folder} belongs to another account")
        if status.st_mode & 0o077:
            posix.chmod(self.folder, 0o700)
        self._list()

    def _list(self) -> None:
        self._names = posix.listdir(self.folder)
        self._saves = [name for name in self._names if len(name) == 57 and name[52:] == ".save"]

    def names(self) -> list[str]:
        """Of the saves, newest first."""
        return sorted(self._saves, reverse=True)

    def size(self) -> int:
        return sum(map(size_of, self._saves)) + len(self._saves) * _BLOCK_BYTES

    def capacity(self) -> int:
        """What all saves may take: a tenth of the space that they then leave free."""
        disk = posix.statvfs(self.folder)
        free = disk.f_bavail * disk.f_frsize
        return MOST_BYTES if free > 11 * MOST_BYTES else min(MOST_BYTES, (free + self.size()) // 11)

    def add(self, key: str, files: Mapping[str, posix.stat_result], about: dict[str, Any], id: str = "") -> str:
        """Gives the save's id. One with the same key has the same content, and only becomes the newest."""
        start, id = f"{time.time_ns():016x}", id or key[:8]
        ending = f"-{id}{key}.save"
        for name in [name for name in self._saves if key in name]:
            try:
                self._rename(name, start + name[16:27] + ending)
            except FileNotFoundError:
                continue
            return id
        draft = f"{start}-{posix.urandom(6).hex()}.draft"
        try:
            descriptor = posix.open(f"{self.folder}/{draft}", posix.O_WRONLY | posix.O_CREAT | posix.O_EXCL, 0o600)
            try:
                posix.lockf(descriptor, posix.F_LOCK, 0)  # tells a draft in the making from a killed shell's
                size = _pack(descriptor, files, about)
                self._rename(draft, f"{start}-{size:010x}{ending}")
            finally:
                posix.close(descriptor)
        except BaseException:
            self.remove(draft)
            raise
        if size > CHUNK_BYTES or self._needs_tidying(size):
            self.tidy(id, about.get("undoes", ""))
        return id

    def _needs_tidying(self, added: int) -> bool:
        """A quick look, for a small save. With the hour's grace, one tidying serves many saves."""
        is_stale = len(self._saves) < len(self._names) or (
            bool(self._saves) and time_of(min(self._saves)) < time.time() - KEPT_SECONDS - 3600
        )
        return is_stale or self.size() + added + _BLOCK_BYTES > self.capacity()

    def tidy(self, *keep: str) -> None:
        """Drops what is too old, the oldest until the rest fit, and what killed shells left. `keep` are ids."""
        self._list()  # other shells have saved meanwhile
        saves, oldest = self.names(), time.time() - KEPT_SECONDS
        excess, dropped, sizes = self.size() - self.capacity(), set(), dict.fromkeys(map(id_of, saves), 0)
        for name in saves:
            sizes[id_of(name)] += size_of(name) + _BLOCK_BYTES
        for name in reversed(saves):
            if excess <= 0 and time_of(name) > oldest:
                break
            if id_of(name) not in keep and id_of(name) not in dropped:
                dropped.add(id_of(name))
                excess -= sizes[id_of(name)]
        for name in self._names:
            if name.endswith(".draft"):
                is_litter = _is_abandoned(f"{self.folder}/{name}")
            elif name.endswith(UNFINISHED):
                is_litter = name[:8] in dropped or name[:8] not in sizes
            else:
                is_litter = id_of(name) in dropped
            if is_litter:
                self.remove(name)

    def forget(self, ids: Collection[str]) -> None:
        for name in self.names():
            if id_of(name) in ids:
                posix.unlink(f"{self.folder}/{name}")

    def manifest(self, name: str) -> dict[str, Any] | None:
        """None for a save that has just been dropped, or that a power cut has left damaged."""
        try:
            with open(f"{self.folder}/{name}", "rb", buffering=0) as file:
                end = file.seek(size_of(name) - _TRAILER_BYTES)
                trailer = file.read(_TRAILER_BYTES)
                size = int.from_bytes(trailer[:8])
                content = posix.pread(file.fileno(), min(size, end), end - size)
                manifest = marshal.loads(content) if trailer == _trailer(content) else None
        except (OSError, EOFError, ValueError, TypeError, OverflowError):
            return None
        return manifest if isinstance(manifest, dict) and manifest.get("v") == 1 else None

    def remove(self, name: str) -> None:
        try:
            posix.unlink(f"{self.folder}/{name}")
            self._saves.remove(name)
        except (OSError, ValueError):
            pass  # another shell was quicker, or the store cannot be written from here

    def _rename(self, name: str, new: str) -> None:
        posix.rename(f"{self.folder}/{name}", f"{self.folder}/{new}")


def _make_folders(path: str) -> None:
    if not file_mode(path):
        _make_folders(folder_of(path))
        try:
            posix.mkdir(path, 0o700)
        except FileExistsError:
            pass


def _is_abandoned(draft: str) -> bool:
    try:
        with open(draft, "r+b", buffering=0) as file:
            posix.lockf(file.fileno(), posix.F_TEST, 0)
            status = posix.fstat(file.fileno())
    except OSError:
        return False
    # An empty one may be about to be locked.
    return bool(status.st_size) or status.st_mtime < time.time() - 3600


def _pack(descriptor: int, files: Mapping[str, posix.stat_result], about: dict[str, Any]) -> int:
    """Gives the size. Each entry has the fields of a `SavedFile`. A file that cannot be read joins about["missed"]."""
    entries, attributes = [], {}
    places: dict[tuple[int, int] | None, tuple[int, int]] = {}
    with open(descriptor, "wb", CHUNK_BYTES, closefd=False) as pack:
        offset = 0
        for path, status in files.items():
            mode, place = status.st_mode, (0, 0)
            try:
                link = posix.readlink(path) if stat.S_ISLNK(mode) else ""
                source = _open(path) if stat.S_ISREG(mode) else None
            except OSError as error:
                about["missed"][path] = error.strerror
                continue
            if not link and (found := attributes_of(path if source is None else source)):
                attributes[path] = found
            inode = (status.st_dev, status.st_ino) if status.st_nlink > 1 and source is not None else None
            if source is not None:
                try:
                    if inode in places:
                        place = places[inode]
                    else:
                        place = offset, copy(source, 0, status.st_size, pack)
                        offset += place[1]
                finally:
                    posix.close(source)
            if inode:
                places[inode] = place
            entries.append((path, mode, status.st_uid, status.st_gid, status.st_mtime_ns, link, inode, *place))
        if not entries:
            raise OSError(next(iter(about["missed"].values())))
        manifest = marshal.dumps({"v": 1, "entries": entries, "attributes": attributes, **about}, 4)
        pack.write(manifest + _trailer(manifest))
        return pack.tell()


def _trailer(manifest: bytes) -> bytes:
    """A manifest that is damaged but still loads could name any path."""
    return len(manifest).to_bytes(8) + zlib.crc32(manifest).to_bytes(4)


def _open(path: str) -> int:
    try:
        return posix.open(path, _READING | _UNSEEN)
    except PermissionError:  # only a file's owner may read it unseen
        return posix.open(path, _READING)


def copy(source: int, start: int, size: int, target: Any) -> int:
    """Copies to an open file, and says how much there was. A long run of zeros is passed over, and takes no space."""
    done = 0
    while done < size and (chunk := posix.pread(source, min(size - done, CHUNK_BYTES), start + done)):
        done += len(chunk)
        if len(chunk) == CHUNK_BYTES and done < size and chunk == bytes(CHUNK_BYTES):
            target.seek(CHUNK_BYTES, 1)
        else:
            target.write(chunk)
    return done
