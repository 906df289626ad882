"""Writing a file so that a reader sees the old content or the new, never a mixture."""

from __future__ import annotations

import os


def replace_file(
    path: str | os.PathLike[str],
    content: bytes,
    mode: int,
    like: os.stat_result | None = None,
    *,
    durable: bool = False,
) -> None:
    """The new file gets the owner and group of `like`, as far as this account may give them."""
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name}.{os.urandom(6).hex()}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if like and not _give(file.fileno(), like):
                mode &= ~0o070 | (mode & 0o007) << 3  # our own group gets no more than everyone
            os.fchmod(file.fileno(), mode)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        if os.path.lexists(temporary):
            os.unlink(temporary)
        raise


def make_folder(path: str, like: os.stat_result) -> None:
    """A folder that every account can read, whatever the umask. A link in its place is an error."""
    is_new = not os.path.lexists(path)
    os.makedirs(path, exist_ok=True)
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if is_new:
            os.fchmod(descriptor, 0o755)
            _give(descriptor, like)
    finally:
        os.close(descriptor)


class locked:
    """One editor at a time. The folder holds the lock, since its files are replaced and a lock file would be litter."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def __enter__(self) -> None:
        import fcntl

        self._descriptor = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        except BaseException:
            os.close(self._descriptor)
            raise

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


def _give(descriptor: int, like: os.stat_result) -> bool:
    try:
        os.fchown(descriptor, like.st_uid if os.geteuid() == 0 else -1, like.st_gid)
    except OSError:
        return False
    return True
