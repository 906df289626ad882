"""Where compiled files are kept, and when one may stand for its source."""

from __future__ import annotations

import _imp
import marshal
import os
import stat
import sys

from guardsh import __version__, folders
from guardsh.policy.model import PROJECT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from guardsh.policy.model import Compiled
    from guardsh.policy.sources import Source

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
COMPILED_FOLDER = ".compiled"
_SEAL_BYTES = 8
_COMPILING_CODE = (
    "policy/compiler.py",
    "policy/document.py",
    "policy/shipped.py",
    "programs/tables_format.py",
    "rules/pattern.py",
    "rules/validation.py",
)


def digest(content: bytes) -> bytes:
    """The hash that Python checks its own bytecode with; unlike hashlib, it costs no import."""
    return _imp.source_hash(0, content)


class Slot:
    """The place of one compiled file: a seal, then marshalled data.

    The seal is made from `key` and the data, so it fails for a file that is stale as for one that is damaged.
    """

    __slots__ = ("path", "key", "source")

    def __init__(self, folder: str, name: str, key: bytes, source: os.stat_result) -> None:
        self.path = f"{folder}/{name}.{sys.implementation.cache_tag}"
        self.key = key
        self.source = source

    def read(self) -> Compiled | None:
        try:
            descriptor = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode) or status.st_mode & 0o022 or not self._trusts(status.st_uid):
                    return None
                seal, data = os.read(descriptor, _SEAL_BYTES), os.read(descriptor, status.st_size)
            finally:
                os.close(descriptor)
            compiled: Compiled | None = marshal.loads(data) if seal == self._seal(data) else None
        except (OSError, EOFError, ValueError, TypeError, MemoryError):
            return None
        return compiled

    def write(self, compiled: Compiled) -> bool:
        """Says whether it was written. A failure costs only time."""
        if not self._trusts(os.geteuid()):
            return False
        from guardsh.policy.writing import make_folder, replace_file

        data = marshal.dumps(compiled)
        try:
            make_folder(os.path.dirname(self.path), self.source)
            replace_file(self.path, self._seal(data) + data, self.source.st_mode & 0o644, self.source)
        except OSError:
            return False
        return True

    def _trusts(self, account: int) -> bool:
        return account in (0, self.source.st_uid)

    def _seal(self, data: bytes) -> bytes:
        return digest(self.key + digest(data))


def slot_of(source: Source, context: bytes, environment: Mapping[str, str]) -> Slot | None:
    """`context` stands for all else that the file's validity depends on."""
    if source.status is None:
        return None
    key = context + digest(source.content)
    if source.layer == PROJECT:
        name = digest(os.fsencode(source.path)).hex()
        return Slot(f"{folders.user_cache(environment)}/projects", name, key, source.status)
    folder, name = os.path.split(source.path)
    return Slot(f"{folder}/{COMPILED_FOLDER}", name, key, source.status)


def shipped_slot() -> Slot:
    statuses = [(path[len(PACKAGE) :], os.stat(path)) for path in shipped_inputs()]
    # Whole seconds, as for bytecode: archives and container images drop the rest.
    stamps = [f"{name} {status.st_size} {int(status.st_mtime)}" for name, status in statuses]
    key = digest(os.fsencode("\n".join([__version__, *stamps])))
    return Slot(f"{PACKAGE}/{COMPILED_FOLDER}", "shipped", key, statuses[0][1])


def shipped_inputs() -> list[str]:
    code = [f"{PACKAGE}/{name}" for name in _COMPILING_CODE]
    return code + shipped_files("tables") + shipped_files("defaults") + shipped_files("packs")


def shipped_files(kind: str) -> list[str]:
    """The TOML files of "tables", "defaults", "packs" or "presets"."""
    folder = f"{PACKAGE}/programs/tables" if kind == "tables" else f"{policies_folder()}/{kind}"
    return [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.endswith(".toml") and name[0] != "."]


def policies_folder() -> str:
    """Inside the package in a wheel, beside it in a checkout."""
    inside = f"{PACKAGE}/policies"
    return inside if os.access(inside, os.F_OK) else f"{os.path.dirname(PACKAGE)}/policies"
