"""A program as its table describes it, and its words once they are read by that: subcommand, flags and operands."""

from __future__ import annotations

from guardsh.model.caches import cached_property
from guardsh.model.words import ANY, Word, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Protocol

    Table = dict[str, Any]

    class Programs(Protocol):
        """What an entry needs of the catalog that it is from."""

        def program(self, name: str) -> Program: ...
        def entry(self, name: str, parent: Program | None) -> Program: ...
        def read(self, program: Program, words: Sequence[Word]) -> list[Arguments]: ...


# What follows a flag. The keys are the marks that tables write.
NO_VALUE, VALUE, ATTACHED_VALUE, TWO_VALUES, COMMAND_WORDS = "", "=", "[=]", "==", "=;"

_PASSED_DOWN = ("abbreviations", "single_dash", "global_flags", "help", "switch_values")


class FlagSpec:
    """One flag in all its spellings. Two specs are the same flag if their keys are equal."""

    __slots__ = ("names", "spellings", "takes", "key")

    def __init__(self, item: str, owner: str) -> None:
        spellings = item[:-3] if item.endswith(ATTACHED_VALUE) else item.rstrip("=;")
        self.takes = item[len(spellings) :]
        self.names = spellings.split(",")
        self.spellings = frozenset(self.names)
        self.key = (owner, self.names[0])


class Program:
    """A program, or one of its subcommands. One that no table describes has an empty table."""

    def __init__(self, name: str, table: Table, parent: Program | None, catalog: Programs) -> None:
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
        self._forms = frozenset(table.get("form", "").split())
        self._specs: dict[str, FlagSpec] = {}
        self._listed: dict[str, list[str]] = {}

    @cached_property
    def lineage(self) -> list[Program]:
        """The program first, this entry last."""
        return [*self.parent.lineage, self] if self.parent else [self]

    @cached_property
    def keys(self) -> frozenset[str]:
        """Those of its own table and of the tables above it."""
        return frozenset(self.table).union(self.parent.keys if self.parent else ())

    @cached_property
    def rule_names(self) -> list[str]:
        """The program names that a rule for it may begin with."""
        names = [name.partition(" ")[0] for name in (self.name, *self.table.get("aliases", ()))]
        names += [self.name.replace(" ", "-")] * (self.name.count(" ") == 1)
        return list(dict.fromkeys([*(self.parent.rule_names if self.parent else ()), *names]))

    @cached_property
    def other_spellings(self) -> str:
        """What a rule may write for its words."""
        table, above = self.table, self.parent.other_spellings if self.parent else ""
        own = (self.name, *table.get("aliases", ()), table.get("synonyms", ""), *table.get("implies", {}).values())
        return " ".join(filter(None, (above, *own)))

    @cached_property
    def changing_effects(self) -> list[Table]:
        return [one for one in self.table.get("effects", ()) if one["does"] not in ("read", "load", "send", "create")]

    @property
    def is_described(self) -> bool:
        """Whether a table says that this subcommand exists. Any word after a program makes an entry."""
        return not self.table.keys().isdisjoint(("flags", "aliases", "subcommands"))

    def has_form(self, *forms: str) -> bool:
        """Whether the table says that its words are to be read in one of these ways."""
        return not self._forms.isdisjoint(forms)

    def child(self, word: str) -> Program:
        if "short_subcommands" in self.table:
            word = "".join("-" + letter.lower() if letter.isupper() else letter for letter in word)
            fitting = [name for name in self.table["short_subcommands"].split() if name.startswith(word)]
            word = fitting[0] if len(fitting) == 1 else word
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

    @cached_property
    def _flag_owners(self) -> list[Program]:
        return self.lineage[::-1] if self.parent and self.table.get("global_flags") else [self]

    def flag(self, spelling: str) -> FlagSpec | None:
        """The flag that this entry takes under exactly this spelling."""
        for owner in self._flag_owners:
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
            for owner in self._flag_owners
            for item in owner._flags.split()
            if item.startswith(start) or "," + start in item
        ]
        return specs[0] if len(specs) == 1 else None

    def listed(self, key: str) -> list[str]:
        """The flags that this entry and those above it list under `key`."""
        if key not in self._listed:
            self._listed[key] = [item for entry in self.lineage for item in entry.table.get(key, "").split()]
        return self._listed[key]

    def synonyms(self, word: str) -> list[str]:
        """Every operand that means the same as `word`, itself included."""
        for group in self.listed("synonyms"):
            if word in group and word in group.split(","):
                return group.split(",")
        return [word]


class Flag:
    """A flag as given. Without a `spec`, no table has it, and `follower` is the next word, which may be its value."""

    __slots__ = ("spelling", "spec", "value", "more", "follower", "clusters", "word", "off")

    def __init__(self, spelling: str, spec: FlagSpec | None, value: Word | None = None) -> None:
        self.spelling = spelling
        self.spec = spec
        self.value = value
        self.more: list[Word] = []  # the words after the value, of a flag that takes several
        self.follower: Word | None = None
        self.clusters = False  # whether an unknown spelling may be a cluster of letters
        self.word: Word | None = None  # the whole word, where the flag's name has a gap in it
        self.off = False  # a switch that is set to false, or that a later one takes back

    @property
    def names(self) -> list[str]:
        return self.spec.names if self.spec else [self.spelling]

    def may_be(self, names: tuple[str, ...]) -> bool:
        if self.spec:
            return not (self.off or self.spec.spellings.isdisjoint(names))
        return any(map(self.values_as, names))

    def values_as(self, name: str) -> list[Word | None]:
        """The values that this has in each reading of it as the flag `name`; empty where there is no such reading."""
        if self.spec:
            return [self.value] if name in self.spec.names and not self.off else []
        spelling = self.spelling
        same = spelling == name or (len(name) > 2 and spelling.lstrip("-") == name.lstrip("-"))
        if same or (len(spelling) > 2 and spelling.startswith("--") and name.startswith(spelling)):
            return [self.value or self.follower]
        if not self.clusters or len(name) != 2:
            return []
        found = spelling.find(name[1], 1)
        if found < 0:
            return []
        rest = spelling[found + 1 :]
        if self.value:
            return [joined((rest, "=", *self.value.pieces)), self.value]
        return [joined((rest,)), self.follower] if rest else [self.follower]


class Arguments:
    """One reading of a program's words.

    `path` holds the subcommands as written. `open_subcommand` is the index, among the words, of one that stands where
    a subcommand would and whose text is not known. The first `flags_end` operands stood where a flag could.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.path: list[str] = []
        self.flags: list[Flag] = []
        self.operands: list[Word] = []
        self.flags_end = -1
        self.open_subcommand: int | None = None
        self.overflow: list[Word] = []  # flags and values that may split into more words
        self.touches: list[Any] | None = None  # kept for `effects.touched`, which several layers ask

    def named(self, *names: str) -> list[Flag]:
        return [flag for flag in self.flags if flag.may_be(names)]

    def has(self, *names: str) -> bool:
        return bool(self.flags and self.named(*names))

    def surely_has(self, *names: str) -> bool:
        """For a flag that excuses: an unknown one that only may be a shortened name, or a cluster, is not it."""
        return any(flag.spec or flag.spelling in names for flag in self.named(*names))

    def values(self, *names: str) -> list[Word]:
        """The values given to any of these flags, in order."""
        found: list[Word] = []
        for flag in self.flags:
            if flag.may_be(names):
                found += filter(None, next(filter(None, map(flag.values_as, names))))
        return found

    def listed(self, key: str) -> list[Flag]:
        """The flags given that the tables list under `key`. A subcommand's flag of the same spelling is another one."""
        found = []
        for entry in self.program.lineage:
            if key in entry.table:
                specs = [entry.flag(name) for name in entry.table[key].split()]
                keys = [spec.key for spec in specs if spec]
                found += [flag for flag in self.flags if flag.spec and flag.spec.key in keys and flag not in found]
        return found

    def directories(self) -> list[Word]:
        """The folders that its flags have it work in, each from the one before."""
        return [flag.value for flag in self.listed("directory") if flag.value]

    def holds(self, clause: Table) -> bool:
        """Whether a clause of the program's table holds for these words."""
        return (
            ("when" not in clause or self.has(*clause["when"].split()))
            and ("and" not in clause or self.has(*clause["and"].split()))
            and ("unless" not in clause or not self.surely_has(*clause["unless"].split()))
            and ("with" not in clause or clause["with"] in [word.text for word in self.operands])
        )

    def changes_files(self) -> bool:
        return any(map(self.holds, self.program.changing_effects))

    def asks_for_help(self) -> bool:
        if not self.flags:
            return False
        names = ("--help", *self.program.listed("help"))
        return any(
            flag.value is None
            and not flag.off
            and (flag.spelling in names or (flag.spec and "--help" in flag.spec.names))
            for flag in self.flags
        ) or bool(self.program.single_dash and self.has("-help"))

    def open_operands(self) -> list[int]:
        """The operands that may turn out to be flags."""
        before = self.operands if self.flags_end < 0 else self.operands[: self.flags_end]
        return [index for index, word in enumerate(before) if may_be_flag(word)]


def may_be_flag(word: Word) -> bool:
    if word.text is not None:
        return False
    first = word.pieces[0]
    return word.splits or (not isinstance(first, str) and first.kind == ANY)
