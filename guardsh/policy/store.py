"""Where compiled files are kept, and when one may stand for its source."""

from __future__ import annotations

import _imp
import marshal
import posix
import stat
import sys

from guardsh.model.caller import Caller
from guardsh.model.product import VERSION
from guardsh.policy.model import GIVEN, NODE, PROJECT
from guardsh.policy.sources import PolicyText, node_may_bind
from guardsh.system import folders
from guardsh.system.files import PACKAGE, as_bytes, folder_of
from guardsh.system.hints import Callable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.policy.model import Compiled

COMPILED_FOLDER = ".compiled"
_DIGEST_BYTES = 8
_HEADER_BYTES = _DIGEST_BYTES + 4
_SHELVED = ("tables", "finds", "packs")
_DATA_IN_PACKAGE = {"tables": f"{PACKAGE}/programs/tables", "harnesses": f"{PACKAGE}/harnesses/descriptors"}
_loaded: list[Compiled] = []
_COMPILING_CODE = (
    "policy/compiler.py",
    "policy/document.py",
    "policy/fleet_settings.py",
    "policy/shipped.py",
    "policy/store.py",
    "programs/tables_format.py",
    "rules/pasted.py",
    "rules/pattern.py",
    "rules/validation.py",
)


def digest(content: bytes) -> bytes:
    """The hash that Python checks its own bytecode with; unlike hashlib, it costs no import."""
    return _imp.source_hash(0, content)


class Slot:
    """The place of one compiled file: a seal, the size of its marshalled data, that data, and any shelved blobs.

    The seal is made from `key` and the data, so it fails for a file that is stale as for one that is damaged.
    """

    __slots__ = ("path", "key", "source")

    def __init__(self, folder: str, name: str, key: bytes, source: posix.stat_result) -> None:
        self.path = f"{folder}/{name}.{sys.implementation.cache_tag}"
        self.key = key
        self.source = source

    def read(self) -> Compiled | None:
        header = self.read_bytes(0, _HEADER_BYTES)
        data = self.read_bytes(_HEADER_BYTES, int.from_bytes(header[_DIGEST_BYTES:]))
        try:
            compiled: Compiled | None = marshal.loads(data) if header[:_DIGEST_BYTES] == self._seal(data) else None
        except (EOFError, ValueError, TypeError):
            return None
        return compiled

    def read_bytes(self, start: int, size: int) -> bytes:
        """A negative `start` counts from the end. Empty where the file is missing or not to be trusted."""
        try:
            descriptor = posix.open(self.path, posix.O_RDONLY | posix.O_NONBLOCK | posix.O_NOFOLLOW | posix.O_NOCTTY)
            try:
                status = posix.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode) or status.st_mode & 0o022 or not self._trusts(status.st_uid):
                    return b""
                return posix.pread(
                    descriptor, min(size, status.st_size), start if start >= 0 else status.st_size + start
                )
            finally:
                posix.close(descriptor)
        except (OSError, MemoryError):
            return b""

    def write(self, compiled: Compiled, shelved: tuple[str, ...] = ()) -> bool:
        """Says whether it was written; a failure costs only time. Each of `shelved` is read back by a Shelf."""
        if not self._trusts(posix.geteuid()):
            return False
        from guardsh.system.writing import make_folder, replace_file

        blobs: list[bytes] = []
        from_end = 0
        drawers = {}
        for shelf in shelved:
            tickets: dict[str, dict[str, bytes]] = {}
            for name, blob in compiled[shelf].items():
                blobs.insert(0, blob)
                from_end += len(blob)
                tickets.setdefault(name[:1], {})[name] = digest(blob) + from_end.to_bytes(4) + len(blob).to_bytes(4)
            drawers[shelf] = {letter: marshal.dumps(drawer) for letter, drawer in tickets.items()}
        data = marshal.dumps(compiled | drawers)
        content = b"".join([self._seal(data), len(data).to_bytes(4), data, *blobs])
        try:
            make_folder(folder_of(self.path), self.source)
            replace_file(self.path, content, self.source.st_mode & 0o644, self.source)
        except OSError:
            return False
        return True

    def _trusts(self, account: int) -> bool:
        return account in (0, self.source.st_uid)

    def _seal(self, data: bytes) -> bytes:
        return digest(self.key + digest(data))


class Shelf:
    """Blobs by name that stay in a compiled file until they are asked for: a command needs a few of hundreds.

    A blob's ticket is its digest, its distance from the file's end, and its size. The tickets lie in marshalled
    drawers, by the first letter of the name, and a drawer is opened only when it is needed.
    """

    __slots__ = ("_slot", "_name", "_drawers", "_opened", "_rebuild")

    def __init__(self, slot: Slot, name: str, drawers: dict[str, bytes], rebuild: Callable[[], Compiled]) -> None:
        self._slot = slot
        self._name = name
        self._drawers = drawers
        self._opened: dict[str, dict[str, bytes]] = {}
        self._rebuild = rebuild

    def __contains__(self, name: str) -> bool:
        return name in self._tickets(name[:1])

    def __iter__(self) -> Iterator[str]:
        return (name for letter in self._drawers for name in self._tickets(letter))

    def __getitem__(self, name: str) -> bytes:
        ticket = self._tickets(name[:1])[name]
        blob = self._slot.read_bytes(-int.from_bytes(ticket[-8:-4]), int.from_bytes(ticket[-4:]))
        if digest(blob) != ticket[:_DIGEST_BYTES]:  # the file is damaged, or was replaced since it was opened
            blob = self._rebuild()[self._name][name]
        return blob

    def _tickets(self, letter: str) -> dict[str, bytes]:
        if letter in self._drawers and letter not in self._opened:
            self._opened[letter] = marshal.loads(self._drawers[letter])
        return self._opened.get(letter, {})


class Bundle:
    """The defaults, packs and program tables that ship with guardsh."""

    __slots__ = ("_slot", "_rebuilt")

    def __init__(self) -> None:
        self._slot = _shipped_slot()
        self._rebuilt: Compiled = {}

    def is_fresh(self) -> bool:
        return self._slot.read() is not None

    def load(self) -> Compiled:
        stored = self._slot.read()
        if stored is None:
            return self._rebuild()
        return stored | {name: Shelf(self._slot, name, stored[name], self._rebuild) for name in _SHELVED}

    def _rebuild(self) -> Compiled:
        if not self._rebuilt:
            from pathlib import Path

            from guardsh.policy.shipped import build_bundle

            # By content, so that two installations of one release share a node's compiled policy.
            content = b"".join([VERSION.encode(), *(Path(path).read_bytes() for path in shipped_inputs())])
            self._rebuilt = build_bundle(shipped_files) | {"digest": digest(content)}
            self._slot.write(self._rebuilt, _SHELVED)
        return self._rebuilt


def shipped() -> Compiled:
    """The bundle, read once in a process, as its code is."""
    if not _loaded:
        _loaded.append(Bundle().load())
    return _loaded[0]


def slots_of(source: PolicyText, context: bytes, caller: Caller) -> Iterator[Slot]:
    """The better place first. `context` stands for all else that the file's validity depends on."""
    if source.status is None or source.layer == GIVEN:
        return
    key = context + digest(source.content)
    if source.layer != PROJECT:
        folder, _, name = source.path.rpartition("/")
        yield Slot(f"{folder}/{COMPILED_FOLDER}", name, key, source.status)
    # What the account can write, its agent can forge. That gains it nothing, unless the node holds it to something.
    if source.layer != NODE or not node_may_bind(caller):
        own = posix.stat_result((0o600, 0, 0, 0, posix.geteuid(), posix.getegid(), 0, 0, 0, 0))
        name = digest(as_bytes(source.path)).hex()
        yield Slot(f"{folders.user_cache(caller.environment)}/{source.layer}s", name, key, own)


def _shipped_slot() -> Slot:
    statuses = [(path[len(PACKAGE) :], posix.stat(path)) for path in shipped_inputs()]
    # Whole seconds, as for bytecode: archives and container images drop the rest.
    stamps = [f"{name} {status.st_size} {int(status.st_mtime)}" for name, status in statuses]
    key = digest(as_bytes("\n".join([VERSION, *stamps])))
    return Slot(f"{PACKAGE}/{COMPILED_FOLDER}", "shipped", key, statuses[0][1])


def shipped_inputs() -> list[str]:
    code = [f"{PACKAGE}/{name}" for name in _COMPILING_CODE]
    return code + [path for kind in ("tables", "defaults", "packs", "harnesses") for path in shipped_files(kind)]


def shipped_files(kind: str) -> list[str]:
    """The TOML files of "tables", "defaults", "packs", "presets" or "harnesses"."""
    folder = _DATA_IN_PACKAGE.get(kind) or f"{policies_folder()}/{kind}"
    return [f"{folder}/{name}" for name in sorted(posix.listdir(folder)) if name.endswith(".toml") and name[0] != "."]


def policies_folder() -> str:
    """Inside the package in a wheel, beside it in a checkout."""
    inside = f"{PACKAGE}/policies"
    return inside if posix.access(inside, posix.F_OK) else f"{folder_of(PACKAGE)}/policies"
