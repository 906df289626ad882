"""The shell's bytecode in one file, since finding and opening ninety modules costs more than running them.

It is kept in `__pycache__` and trusted as Python's own files there are. A module whose source has changed since, or
that the file lacks, is imported the usual way.
"""

import marshal
import posix
import sys
from _frozen_importlib import ModuleSpec  # importlib.machinery's, without the import of importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType

    Record = tuple[str, int, int, list[str], CodeType]  # the file, its size and time, what it imports, and its code

_PACKAGE = __file__.rsplit("/", 2)[0]
BUNDLE = f"{_PACKAGE}/__pycache__/modules.{sys.implementation.cache_tag}.{sys.hexversion:x}.bundle"
SIZE_BYTES = 4
LONGEST_RECORD = 1 << 24


class _Importer:
    """The file holds the size of its index, the index, and the records that the index only points to.

    The index itself holds those of the modules that every command needs, so that their names are read once.

    A module's own imports are run ahead of it, without importlib's search and locks, which cost more than most
    modules do. That needs a process in which one thread imports at a time.
    """

    __slots__ = ("_descriptor", "_index", "_start")

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        size = int.from_bytes(posix.read(descriptor, SIZE_BYTES))
        self._index: dict[str, int | Record] = dict(marshal.loads(posix.read(descriptor, size)))
        self._start = SIZE_BYTES + size

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._index:
            return None
        try:
            file, size, changed, needs, code = self._record(self._index[name])
            source = posix.stat(_PACKAGE + file)
        except (OSError, EOFError, ValueError, TypeError):
            return None
        if source.st_size != size or int(source.st_mtime) != changed:
            return None
        spec = ModuleSpec(name, self, origin=_PACKAGE + file, loader_state=(needs, code))  # type: ignore[arg-type]
        if file.endswith("/__init__.py"):
            spec.submodule_search_locations = [_PACKAGE + file.removesuffix("/__init__.py")]
        return spec

    def _record(self, entry: "int | Record") -> "Record":
        if not isinstance(entry, int):
            return entry
        offset, length = divmod(entry, LONGEST_RECORD)
        record: Record = marshal.loads(posix.pread(self._descriptor, length, self._start + offset))
        return record

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        spec = module.__spec__
        assert spec is not None
        module.__file__ = spec.origin
        needs, code = spec.loader_state
        for name in needs:
            if name not in sys.modules:
                self._import(name)
        exec(code, vars(module))

    def _import(self, name: str) -> None:
        """What cannot be imported so is left to the import statement."""
        package, _, child = name.rpartition(".")
        if package not in sys.modules:
            self._import(package)
        spec = self.find_spec(name) if package in sys.modules and name not in sys.modules else None
        if spec is None:
            return
        sys.audit("import", name, None, sys.path, sys.meta_path, sys.path_hooks)
        module = sys.modules[name] = type(sys)(name)
        module.__spec__ = spec
        spec._initializing = False  # type: ignore[attr-defined]  # each import statement asks
        if spec.submodule_search_locations:
            module.__path__ = spec.submodule_search_locations
        try:
            self.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        setattr(sys.modules[package], child, module)


def use_bundle() -> None:
    try:
        descriptor = posix.open(BUNDLE, posix.O_RDONLY)  # the exec closes it
        if descriptor > 2:
            sys.meta_path.insert(0, _Importer(descriptor))
        else:
            posix.close(descriptor)  # it would stand in for a standard descriptor that the caller closed
    except (OSError, EOFError, ValueError, TypeError, MemoryError):
        pass
