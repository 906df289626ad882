"""Programs and subcommands by name, built from their tables when first asked for."""

from __future__ import annotations

import marshal

from guardsh.model.arguments import Program
from guardsh.model.caches import keep
from guardsh.programs.reading import read_arguments
from guardsh.system.hints import Any, Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.model.arguments import Table

MAX_KEPT = 4096  # commands name programs without end
_MOST_RECENT, _LONGEST_KEPT = 128, 64

_WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")


def program_name(path: str) -> str:
    """The name that rules know a program by."""
    name = path.rpartition("/")[2].lower()
    return name[:-4] if name.endswith(_WINDOWS_ENDINGS) and len(name) > 4 else name


class Catalog:
    """`lookup` gives, for a program's name, its entries by full name: a table, or the name that this is an alias of.
    Either may be marshalled.

    Threads may share it, since each of its caches has a bound and changes in single steps.
    """

    __slots__ = ("_lookup", "_families", "_entries", "_programs")

    read = staticmethod(read_arguments)

    def __init__(self, lookup: Callable[[str], Any]) -> None:
        self._lookup = lookup
        self._families: dict[str, dict[str, Any]] = {}
        self._entries: dict[str, Program] = {}
        self._programs: dict[str, Program] = {}

    def program(self, name: str) -> Program:
        """The entry that a program of this name starts in: `git-push` is `git push`, `python3.12` is `python`."""
        program = self._programs.get(name)
        if program is None:
            program = self._program(name)
            if len(name) < _LONGEST_KEPT:
                keep(self._programs, name, program, _MOST_RECENT)
        return program

    def _program(self, name: str) -> Program:
        if self._stored(name) is None:
            plain = name.rstrip("0123456789.").rstrip("-")
            if name.startswith("git-"):
                return self.program("git").child(name[4:])
            if plain != name and self._stored(plain) is not None:
                return self.entry(plain, None)
        return Program(name, {}, None, self) if " " in name else self.entry(name, None)

    def entry(self, name: str, parent: Program | None) -> Program:
        if name not in self._entries:
            is_phrase = parent is not None and name.count(" ") != parent.name.count(" ") + 1
            found = None if is_phrase else self._find(name, 0)  # a search would try each of its words
            if found is None:
                return Program(name, {}, parent, self)
            canonical, table = found
            above = canonical.rpartition(" ")[0]
            if canonical != name or parent is None:
                parent = self._named(above) if above else None
            entry = Program(canonical, table, parent, self)
            return self._entries.setdefault(name, entry) if len(self._entries) < MAX_KEPT else entry
        return self._entries[name]

    def _named(self, name: str) -> Program:
        above = name.rpartition(" ")[0]
        return self.entry(name, self._named(above) if above else None)

    def _stored(self, name: str) -> Table | str | None:
        family = name.partition(" ")[0]
        entries = self._families.get(family)
        if entries is None:
            entries = self._lookup(family) or {}
            if entries:
                self._families[family] = entries
        stored: Table | str | bytes | None = entries.get(name)
        if isinstance(stored, bytes):  # of git's many entries, a command needs two
            entries[name] = marshal.loads(stored)
            return self._stored(name)
        return stored

    def _find(self, name: str, hops: int) -> tuple[str, Table] | None:
        """The entry's own name and table, through aliases and `like`."""
        stored = self._stored(name)
        if hops > 8:
            return None
        if isinstance(stored, str):
            return self._find(stored, hops + 1)
        borrowed = self._borrowed(name, hops)
        if stored is None:
            return borrowed
        return name, (borrowed[1] | stored if borrowed else stored)

    def _borrowed(self, name: str, hops: int) -> tuple[str, Table] | None:
        holder = name
        while holder:
            stored = self._stored(holder)
            if isinstance(stored, dict) and "like" in stored:
                model = stored["like"]
                found = self._find(model + name[len(holder) :], hops + 1)
                if found is None:
                    return None
                aliases = [
                    holder + alias[len(model) :] for alias in found[1].get("aliases", ()) if model + " " in alias
                ]
                own_name = holder + found[0][len(model) :] if found[0].startswith(model + " ") else name
                return own_name, found[1] | {"aliases": aliases}
            holder = holder.rpartition(" ")[0]
        return None
