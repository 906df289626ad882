"""The caller and the files, as the core sees them. Tests replace this object."""

from __future__ import annotations

import posix
import stat
import sys

from guardsh.model.caller import Caller
from guardsh.system.files import as_text, file_mode, real_path

_STANDARD_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")


class Host:
    __slots__ = ("caller", "environment")

    ignores_case = sys.platform == "darwin"

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.environment = caller.environment

    def home_of(self, user: str) -> str | None:
        """The home folder of `user`, or of the caller for ""."""
        import pwd

        try:
            return (pwd.getpwnam(user) if user else pwd.getpwuid(self.caller.uid)).pw_dir
        except (KeyError, ValueError):
            return None

    def is_installed(self, program: str, also: tuple[str, ...] = _STANDARD_FOLDERS) -> bool:
        """Whether it is what its name says: a bare name, or a path into a folder of the inherited PATH or of `also`."""
        folder, slash, _ = program.rpartition("/")
        if not slash:
            return True
        on_path = (entry.rstrip("/") for entry in self.environment.get("PATH", "").split(":"))
        return folder.startswith("/") and (folder in also or folder in on_path)

    def kind(self, path: str) -> str | None:
        """ "file", "folder", "block" or "other", through links; None where nothing is there."""
        mode = file_mode(path)
        if not mode:
            return None
        if stat.S_ISREG(mode):
            return "file"
        return "folder" if stat.S_ISDIR(mode) else "block" if stat.S_ISBLK(mode) else "other"

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        """Each name in the folder, with whether it is itself a folder and no link to one."""
        try:
            return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in posix.scandir(folder)]
        except (OSError, ValueError):
            return []

    def real_path(self, path: str) -> str:
        try:
            return real_path(path)
        except (OSError, ValueError):
            return path

    def read(self, path: str, limit: int) -> str | None:
        """The first `limit` bytes of a regular file. A FIFO or a device is never opened."""
        if self.kind(path) != "file":
            return None
        try:
            descriptor = posix.open(path, posix.O_RDONLY | posix.O_NONBLOCK | posix.O_NOCTTY)
            try:
                return as_text(posix.read(descriptor, limit))
            finally:
                posix.close(descriptor)
        except OSError:
            return None


class NoDisk(Host):
    """A machine on which no file exists and no other account is known."""

    __slots__ = ()

    ignores_case = False

    def home_of(self, user: str) -> str | None:
        return None

    def kind(self, path: str) -> str | None:
        return None

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        return []

    def real_path(self, path: str) -> str:
        return path
