"""Programs and subcommands by name, built from their tables when first asked for."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Table = dict[str, Any]

# What follows a flag. The keys are the marks that tables write.
NO_VALUE, VALUE, ATTACHED_VALUE, TWO_VALUES, COMMAND_WORDS = "", "=", "[=]", "==", "=;"

_PASSED_DOWN = ("abbreviations", "single_dash", "global_flags", "help")
_WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")


def program_name(path: str) -> str:
    """The name that rules know a program by."""
    name = path.rpartition("/")[2].lower()
    return name[:-4] if name.endswith(_WINDOWS_ENDINGS) and len(name) > 4 else name


class FlagSpec:
    """One flag in all its spellings. Two specs are the same flag if their keys are equal."""

    __slots__ = ("names", "takes", "key")

    def __init__(self, item: str, owner: str) -> None:
        spellings = item[:-3] if item.endswith(ATTACHED_VALUE) else item.rstrip("=;")
        self.takes = item[len(spellings) :]
        self.names = spellings.split(",")
        self.key = (owner, self.names[0])


class Program:
    """A program, or one of its subcommands. One that no table describes has an empty table."""

    __slots__ = ("name", "table", "parent", "catalog", "subcommands", "single_dash", "wraps", "_flags", "_specs")

    def __init__(self, name: str, table: Table, parent: Program | None, catalog: Catalog) -> None:
        if parent:
            table = {key: parent.table[key] for key in _PASSED_DOWN if key in parent.table} | table
        self.name = name
        self.table: Table = table
        self.parent = parent
        self.catalog = catalog
        self.subcommands: bool = table.get("subcommands", False)
        self.single_dash: bool = table.get("single_dash", False)
        self.wraps: Table | None = table.get("wraps")
        self._flags: str = table.get("flags", "")
        self._specs: dict[str, FlagSpec] = {}

    @property
    def lineage(self) -> list[Program]:
        """The program first, this entry last."""
        return [*self.parent.lineage, self] if self.parent else [self]

    @property
    def is_described(self) -> bool:
        """Whether a table says that this subcommand exists. Any word after a program makes an entry."""
        return not self.table.keys().isdisjoint(("flags", "aliases", "subcommands"))

    def child(self, word: str) -> Program:
        return self.catalog.entry(f"{self.name} {word}", self)

    def own_flag(self, spelling: str) -> FlagSpec | None:
        # Searching the text costs less than indexing hundreds of flags to look up two.
        if spelling in self._specs:
            return self._specs[spelling]
        flags = self._flags
        start = flags.find(spelling)
        while start >= 0 and spelling:
            end = start + len(spelling)
            if flags[start - 1] in " ," and flags[end : end + 1] in " ,=[":
                spec = FlagSpec(flags[flags.rfind(" ", 0, start) + 1 : flags.find(" ", start)], self.name)
                if spelling not in spec.names:
                    return None
                self._specs[spelling] = spec
                return spec
            start = flags.find(spelling, end)
        return None

    def _flag_owners(self) -> list[Program]:
        return self.lineage[::-1] if self.parent and self.table.get("global_flags") else [self]

    def flag(self, spelling: str) -> FlagSpec | None:
        """The flag that this entry takes under exactly this spelling."""
        for owner in self._flag_owners():
            spec = owner.own_flag(spelling)
            if spec is None and owner.single_dash:
                spec = owner.own_flag(spelling[1:] if spelling.startswith("--") else "-" + spelling)
            if spec:
                return spec
        return None

    def shortened_flag(self, start: str) -> FlagSpec | None:
        """The one long option that begins with `start`, if the program takes shortened ones."""
        if not self.table.get("abbreviations"):
            return None
        specs = [
            FlagSpec(item, owner.name)
            for owner in self._flag_owners()
            for item in owner._flags.split()
            if item.startswith(start) or "," + start in item
        ]
        return specs[0] if len(specs) == 1 else None

    def listed(self, key: str) -> list[str]:
        """The flags that this entry and those above it list under `key`."""
        own: list[str] = self.table[key].split() if key in self.table else []
        return self.parent.listed(key) + own if self.parent else own

    def synonyms(self, word: str) -> list[str]:
        """Every operand that means the same as `word`, itself included."""
        for group in self.listed("synonyms"):
            if word in group and word in group.split(","):
                return group.split(",")
        return [word]


class Catalog:
    """`lookup` gives, for a program's name, its entries by full name: a table, or the name that this is an alias of."""

    __slots__ = ("_lookup", "_families", "_entries")

    def __init__(self, lookup: Callable[[str], Any]) -> None:
        self._lookup = lookup
        self._families: dict[str, dict[str, Table | str]] = {}
        self._entries: dict[str, Program] = {}

    def program(self, name: str) -> Program:
        """The entry that a program of this name starts in: `git-push` is `git push`, `python3.12` is `python`."""
        if name in self._entries and " " not in name:
            return self._entries[name]
        if self._stored(name) is None:
            plain = name.rstrip("0123456789.").rstrip("-")
            if name.startswith("git-"):
                return self.program("git").child(name[4:])
            if plain != name and self._stored(plain) is not None:
                return self.entry(plain, None)
        return Program(name, {}, None, self) if " " in name else self.entry(name, None)

    def entry(self, name: str, parent: Program | None) -> Program:
        if name not in self._entries:
            found = self._find(name, 0)
            if found is None or (parent and name.count(" ") != parent.name.count(" ") + 1):
                return Program(name, {}, parent, self)
            canonical, table = found
            above = canonical.rpartition(" ")[0]
            if canonical != name or parent is None:
                parent = self._named(above) if above else None
            self._entries[name] = Program(canonical, table, parent, self)
        return self._entries[name]

    def _named(self, name: str) -> Program:
        above = name.rpartition(" ")[0]
        return self.entry(name, self._named(above) if above else None)

    def _stored(self, name: str) -> Table | str | None:
        family = name.partition(" ")[0]
        if family not in self._families:
            self._families[family] = self._lookup(family) or {}
        return self._families[family].get(name)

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
