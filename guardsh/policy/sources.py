"""Finding and reading the policy files of each layer."""

from __future__ import annotations

import errno
import posix
import stat
import time

from guardsh.model.caller import Caller
from guardsh.policy.model import GIVEN, NODE, PROJECT, USER, PolicyError
from guardsh.system import folders
from guardsh.system.files import file_mode, folder_of, normal_path, real_path
from guardsh.system.hints import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    Location = tuple[str, str, str]  # a file's path, layer and folder

MAX_POLICY_BYTES = 4 * 1024 * 1024
MAIN_FILE = "policy.toml"
DROP_IN_FOLDER = "policy.d"
PROJECT_FILE = ".guardsh.toml"
_COARSEST_TICK_NS = 3 * 10**9  # a file rewritten within one tick of its file system's clock may keep its times
_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)
_BINDING = (b"\nlock=", b"\nsyslog=", b"\nfleet", b"\\u0", b"\\x")  # an escape may spell any key
_AROUND_KEYS = b" \t\"'[\0" + bytes(range(128, 256))
_SMALL_LETTERS = bytes(range(256)).lower().replace(b"\r", b"\n")


class PolicyText:
    """A policy file's bytes. `status` is None for text that is not on the disk."""

    __slots__ = ("path", "layer", "folder", "content", "status", "_read_at")

    def __init__(self, path: str, layer: str, folder: str, content: bytes, status: posix.stat_result | None = None):
        self.path = path
        self.layer = layer
        self.folder = folder
        self.content = content
        self.status = status
        self._read_at = time.time_ns()

    def is_current(self) -> bool:
        """Whether the file surely still holds this. A pipe can be read only once, so it always does."""
        if self.status is None or not stat.S_ISREG(self.status.st_mode):
            return True
        now = _status(self.path)
        is_settled = self._read_at - self.status.st_ctime_ns > _COARSEST_TICK_NS
        return is_settled and now is not None and _signature(now) == _signature(self.status)


def _signature(status: posix.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def account_folders(environment: Mapping[str, str]) -> dict[str, str]:
    """The node's folders and then the user's, each with its layer."""
    layers = dict.fromkeys(folders.node_folders(environment), NODE)
    layers.setdefault(folders.user_config(environment), USER)
    return layers


def layer_files(caller: Caller, *starts: str | None) -> list[Location]:
    """The files of the three layers in reading order, with the project files of each of `starts`."""
    files = []
    for folder, layer in account_folders(caller.environment).items():
        try:
            files += [(path, layer, folder) for path in paths_in(folder, layer)]
        except PolicyError:
            if layer != USER or not is_behind_a_closed_folder(folder, caller.uid):
                raise
    return files + project_files(caller.uid, *starts)


def node_may_bind(caller: Caller) -> bool:
    """Whether a node file may set what no user's file can undo. It goes by the text, and trusts no compiled form."""
    locations = [(path, layer, folder) for path, layer, folder in layer_files(caller) if layer == NODE]
    texts = [b"\n" + read_source(*one).content.translate(_SMALL_LETTERS, _AROUND_KEYS) for one in locations]
    return any(mark in text for text in texts for mark in _BINDING)


def is_behind_a_closed_folder(path: str, uid: int) -> bool:
    """As under the HOME that `su` leaves: the way there ends in another account's folder, outside this one's own."""
    reached = [status for status in map(_status, _from_root(path)) if status]
    closed = _from_root(path)[len(reached) - 1]
    is_foreign = all(status.st_uid != uid for status in reached[-2:])
    return closed != path and is_foreign and stat.S_ISDIR(reached[-1].st_mode) and not _status(f"{closed}/.")


def project_paths(*starts: str | None) -> list[str]:
    """Where a project file would be, in or above `starts`, by name or through links."""
    paths = {}
    for start in dict.fromkeys(starts):
        if start and "\0" not in start:
            for spelling in dict.fromkeys((normal_path(start), real_path(start))):
                paths.update(dict.fromkeys(f"{folder.rstrip('/')}/{PROJECT_FILE}" for folder in _from_root(spelling)))
    return list(paths)


def project_files(uid: int, *starts: str | None) -> list[Location]:
    files: dict[str, Location] = {}
    for path in project_paths(*starts):
        if _is_there(path, uid) and not why_untrusted(path, uid):
            files.setdefault(real_path(path), (path, PROJECT, folder_of(path)))
    return list(files.values())


def why_untrusted(path: str, uid: int) -> str:
    """A project file can only tighten, so what is kept out is a stranger's way to stop this account's commands."""
    folder = _status(folder_of(path))
    owners = {status.st_uid for status in (_status(path, follow=False), _status(path)) if status} - {0, uid}
    if not owners:
        return ""
    if folder is None or folder.st_mode & stat.S_IWOTH:
        return "another account owns it, and its folder is open to all; chown the file, or chmod o-w the folder"
    return "" if owners == {folder.st_uid} else "it belongs neither to this account nor to its folder's owner; chown it"


def read_source(path: str, layer: str, folder: str) -> PolicyText:
    """Only a file that the caller names may be a pipe or a device: in a layer it would block every command."""
    try:
        if layer != GIVEN and not stat.S_ISREG(posix.stat(path).st_mode):
            raise PolicyError(path, 0, "is not a regular file; replace or remove it", layer)
        flags = posix.O_NOCTTY | (0 if layer == GIVEN else posix.O_NONBLOCK)
        with open(path, "rb", opener=lambda name, mode: posix.open(name, mode | flags)) as file:
            status = posix.fstat(file.fileno())
            is_small = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_POLICY_BYTES
            content = file.read() if is_small else file.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise _unreadable(path, layer, error) from None
    if len(content) > MAX_POLICY_BYTES:
        raise PolicyError(path, 0, f"is larger than the limit of {MAX_POLICY_BYTES >> 20} MiB", layer)
    return PolicyText(path, layer, folder, content, status)


def paths_in(folder: str, layer: str) -> list[str]:
    """The files of a node or user folder, in reading order."""
    names = _names_in(folder, layer)
    paths = [f"{folder}/{name}" for name in names if name.lower() == MAIN_FILE]
    for drop_ins in [f"{folder}/{name}" for name in names if name.lower() == DROP_IN_FOLDER]:
        paths += [f"{drop_ins}/{name}" for name in _names_in(drop_ins, layer) if name.lower().endswith(".toml")]
    return paths


def _names_in(folder: str, layer: str) -> list[str]:
    """Hidden names are left out: editors keep their locks and swap files under them."""
    try:
        return sorted(name for name in posix.listdir(folder) if not name.startswith("."))
    except OSError as error:
        if error.errno in _NOTHING_THERE and not file_mode(folder, follow=False):
            return []
        raise _unreadable(folder, layer, error) from None


def _from_root(folder: str) -> list[str]:
    names = folder.rstrip("/").split("/")
    return ["/".join(names[: depth + 1]) or "/" for depth in range(len(names))]


def _is_there(path: str, uid: int) -> bool:
    try:
        posix.lstat(path)
    except OSError as error:
        if error.errno in (*_NOTHING_THERE, errno.ELOOP):
            return False
        # Another account's closed folder holds no policy of ours. One of our own may.
        folder = _status(folder_of(path))
        if error.errno == errno.EACCES and not (folder and folder.st_uid == uid):
            return False
        raise _unreadable(path, PROJECT, error) from None
    return True


def _status(path: str, *, follow: bool = True) -> posix.stat_result | None:
    try:
        return posix.stat(path, follow_symlinks=follow)
    except OSError:
        return None


def _unreadable(path: str, layer: str, error: OSError) -> PolicyError:
    if error.errno == errno.ENOENT and stat.S_ISLNK(file_mode(path, follow=False)):
        return PolicyError(path, 0, "is a link to nothing; mend or remove it", layer)
    return PolicyError(path, 0, f"cannot be read: {error.strerror}", layer)
