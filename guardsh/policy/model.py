"""The policy in force: the shipped defaults, and the files of each layer laid over them."""

from __future__ import annotations

import _imp
import marshal
import posix

from guardsh.model.caches import keep
from guardsh.model.decision import ALLOW, ASK, DECISIONS, REFUSE
from guardsh.model.verdict import Reason, Verdict
from guardsh.programs.catalog import Catalog
from guardsh.system.hints import Any, Callable, Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.rules.pattern import Pattern

    Compiled = dict[str, Any]  # what `compiler` makes of a file

NODE, USER, PROJECT, GIVEN, PACK = "node", "user", "project", "given", "pack"
OBSERVE, ENFORCE = "observe", "enforce"
EVERY_PART = ""  # where the rules that name no program are filed
_MOST_KEPT, _LONGEST_KEPT = 256, 64  # names that an index was asked for
RULE_KINDS = ("stops", "trials", "allows")  # trials are the Asks and Refuses with `observe`

# Each setting's values, loosest first.
SETTINGS: dict[str, tuple[str | bool, ...]] = {
    "unmatched": (ALLOW, ASK, REFUSE),
    "unknown_words": ("relevant", "always"),
    "audit": (False, True),
    "save": (False, True),
    "watch": (False, True),
    "syslog": (False, True, "all"),
    "lock": (False, True),
    "mode": (OBSERVE, ENFORCE),
}
# The layers that cannot give a setting. A lock keeps these from all later files, whichever way they would change.
_NOT_FROM = {"fleet": (USER, PROJECT), **dict.fromkeys(("mode", "approver", "approver_timeout"), (PROJECT,))}


class PolicyError(Exception):
    """A policy file that is invalid or cannot be read. `line` is 0 where the whole file is meant."""

    def __init__(self, path: str, line: int, cause: str, layer: str = "") -> None:
        super().__init__(path, line, cause, layer)
        self.path = path
        self.line = line
        self.cause = cause
        self.layer = layer

    def __str__(self) -> str:
        from guardsh.model.printable import printable

        place = f"{self.path}:{self.line}" if self.line else self.path
        return printable(f"{place}: {self.cause}".replace("\n", "\\n"))


class Rule:
    __slots__ = (
        "decision", "pattern", "meant", "conditions", "id", "excepts", "over", "class_", "justification", "match",
        "not_match", "flags", "observe", "line", "path", "layer",
    )  # fmt: skip

    def __init__(
        self,
        decision: str,
        pattern: str = "",
        *,
        meant: str = "",
        conditions: dict[str, tuple[str, ...]] | None = None,
        id: str = "",
        excepts: tuple[str, ...] = (),
        over: str = "",
        class_: str = "",
        justification: str = "",
        match: tuple[str, ...] = (),
        not_match: tuple[str, ...] = (),
        flags: dict[str, str] | None = None,
        observe: bool = False,
        line: int = 0,
        path: str = "",
        layer: str = GIVEN,
    ) -> None:
        self.decision = DECISIONS[decision]
        self.pattern = pattern  # "" for a rule over a default, or one with only conditions
        self.meant = meant  # of an Ask or a Refuse whose pattern was pasted: the plain spelling, which counts too
        self.conditions = conditions or {}  # the entries under each key, such as "reads" or "env.RAILS_ENV"
        self.id = id
        self.excepts = excepts
        self.over = over
        self.class_ = class_
        self.justification = justification
        self.match = match
        self.not_match = not_match
        self.flags = flags  # of a pack's Allow: all that its `**` stands for, by program and subcommand
        self.observe = observe
        self.line = line
        self.path = path
        self.layer = layer

    @property
    def origin(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def subject(self) -> str:
        """What it decides, in a line for people."""
        if self.over:
            return f"over {self.over} {self.class_}".rstrip()
        conditions = [f"{key} {', '.join(entries)}" for key, entries in self.conditions.items()]
        return " and ".join(filter(None, (self.pattern, *conditions)))

    def __repr__(self) -> str:
        return f"<Rule {self.decision} {self.subject!r}>"


class Default:
    __slots__ = ("id", "justification", "safer", "pack", "data", "match", "not_match")

    def __init__(
        self,
        id: str,
        justification: str,
        safer: str,
        pack: str,
        data: dict[str, list[str]],
        match: tuple[str, ...],
        not_match: tuple[str, ...],
    ) -> None:
        self.id = id
        self.justification = justification
        self.safer = safer
        self.pack = pack  # "" for a default that is always on
        self.data = data
        self.match = match
        self.not_match = not_match


class Find:
    """One pattern by which a default finds a part."""

    __slots__ = ("default", "pattern", "unless", "may_match", "line")

    def __init__(self, default: str, pattern: str, unless: tuple[str, ...], may_match: bool, line: int) -> None:
        self.default = default
        self.pattern = pattern
        self.unless = unless
        self.may_match = may_match
        self.line = line


class Index:
    """Rules or finds by key and then by needle. Both levels stay marshalled until a command needs them."""

    __slots__ = ("keys", "_build", "_buckets", "_built")

    def __init__(self, keys: dict[str, bytes], build: Callable[..., Any]) -> None:
        self.keys = keys
        self._build = build
        self._buckets: dict[str, dict[str, bytes]] = {}
        self._built: dict[tuple[str, str], list[Any]] = {}

    def select(self, key: str, mentions: str | None = None) -> list[Any]:
        bucket = self._buckets.get(key)
        if bucket is None:
            bucket = marshal.loads(self.keys[key]) if key in self.keys else {}
            if bucket or len(key) < _LONGEST_KEPT:
                keep(self._buckets, key, bucket, _MOST_KEPT)
        if not bucket:
            return []
        selected = []
        for needle in [needle for needle in bucket if mentions is None or needle in mentions]:
            if (key, needle) not in self._built:
                self._built[key, needle] = [self._build(**fields) for fields in marshal.loads(bucket[needle])]
            selected += self._built[key, needle]
        return sorted(selected, key=lambda entry: entry.line) if len(selected) > 1 else selected


class PolicyFile:
    """One valid file of a layer."""

    __slots__ = ("path", "layer", "folder", "compiled", "is_stored")

    def __init__(self, path: str, layer: str, folder: str, compiled: Compiled, is_stored: bool = False) -> None:
        self.path = path
        self.layer = layer
        self.folder = folder  # a lock binds the files of later folders
        self.compiled = compiled
        self.is_stored = is_stored  # whether its compiled form on the disk is fresh

    def index(self, name: str) -> Index:
        return Index(self.compiled[name], lambda **fields: Rule(**fields, path=self.path, layer=self.layer))

    def rules(self) -> list[Rule]:
        """Its rules in the order written, whether or not they are in force."""
        indexes = [self.index(name) for kind in RULE_KINDS for name in (kind, f"{kind}_over")]
        rules = [rule for index in indexes for key in index.keys for rule in index.select(key)]
        return sorted(rules, key=lambda rule: rule.line)


class Policy:
    __slots__ = (
        "unmatched", "unknown_words", "audit", "save", "watch", "syslog", "lock", "packs", "origins", "ignored",
        "layered",
        "catalog", "before_tightening", "shipped", "_rules", "_rules_over", "_finds", "_tables", "_allowing_packs",
        "with_projects_of", "_patterns", "_defaults", "mode", "approver", "approver_timeout", "fleet",
        "guard_cues", "_with_trials", "_without_trials",
    )  # fmt: skip

    def __init__(
        self,
        shipped: Compiled,
        files: Iterable[PolicyFile] = (),
        with_projects_of: Callable[[Policy, Iterable[str]], Policy] | None = None,
        with_trials: bool = True,
    ) -> None:
        self.unmatched: str = ALLOW
        self.unknown_words = "relevant"
        self.audit = True
        self.save = True
        self.watch = False
        self.syslog: bool | str = False
        self.lock = False
        self.mode = ENFORCE
        self.approver: tuple[str, ...] = ()
        self.approver_timeout: float = 60
        self.fleet: dict[str, Any] = {}
        self.packs: list[str] = []
        self.origins: dict[str, str] = {}  # "file:line" of each setting that a file gave
        self.ignored: list[tuple[PolicyFile, int, str]] = []  # the line and name of what its file may not set
        self.layered: list[tuple[PolicyFile, bool]] = []  # each file, and whether it may only tighten
        # An Ask comes before `unmatched`, so it could soften "refuse". What this earlier policy refuses stays refused.
        self.before_tightening: Policy | None = None
        self.catalog = Catalog(self._table)
        self.shipped = shipped
        self.with_projects_of = with_projects_of  # lays the project files of more folders over a policy of layers
        self._rules: list[Index] = []
        self._rules_over: list[Index] = []
        self._finds = [Index(shipped["finds"], Find)]
        self._tables: list[dict[str, bytes]] = [shipped["tables"]]
        self._allowing_packs: dict[str, PolicyFile] = {}
        self._patterns: dict[str, Pattern] = {}
        self._defaults: dict[str, Default] = {}
        self._with_trials = with_trials
        self._without_trials: Policy | None = None
        folder, tighten_only = None, False
        for file in files:
            if (file.layer, file.folder) != folder:
                folder, tighten_only = (file.layer, file.folder), self.lock or file.layer == PROJECT
                if tighten_only and self.unmatched == REFUSE and not self.before_tightening:
                    self.before_tightening = Policy(shipped, [earlier for earlier, _ in self.layered])
            self._lay(file, tighten_only)
        if self.fleet:
            self.fleet = {"node": posix.uname().nodename.replace(".", "-"), **self.fleet}
        # A part that mentions none of these names no file that cmd.guard protects.
        self.guard_cues = (*shipped["guard_cues"], *(path.rpartition("/")[2].lower() for path in self.trusted_files))

    def _lay(self, file: PolicyFile, tighten_only: bool) -> None:
        self.layered.append((file, tighten_only))
        for name, (value, line) in file.compiled["settings"].items():
            is_change = value != getattr(self, name)
            if is_change and not self._may_set(name, value, file.layer, tighten_only):
                self.ignored.append((file, line, name))
            elif is_change or not tighten_only:
                setattr(self, name, value)
                self.origins[name] = f"{file.path}:{line}"
        for name, line in file.compiled["packs"].items():
            self._lay_pack(name, file, line, tighten_only)
        self._add_rules(file, "stops")
        if self._with_trials:
            self._add_rules(file, "trials")
        if not tighten_only:
            self._add_rules(file, "allows")
            self._tables.insert(0, file.compiled["tables"])

    def _may_set(self, name: str, value: Any, layer: str, tighten_only: bool) -> bool:
        if name in _NOT_FROM:
            return not tighten_only and layer not in _NOT_FROM[name]
        if name == "syslog" and layer in (USER, PROJECT):
            return False
        return not tighten_only or SETTINGS[name].index(value) > SETTINGS[name].index(getattr(self, name))

    def _lay_pack(self, name: str, file: PolicyFile, line: int, tighten_only: bool) -> None:
        pack = marshal.loads(self.shipped["packs"][name])
        if pack["allows"] and name not in self._allowing_packs:
            if tighten_only:
                self.ignored.append((file, line, f"the Allows of the pack {name}"))
                if not any(of == name for of, _ in self.shipped["defaults"].values()):
                    return
            else:
                self._allowing_packs[name] = PolicyFile(f"policies/packs/{name}.toml", PACK, "", pack)
                self._add_rules(self._allowing_packs[name], "allows")
        if name not in self.packs:
            self.packs.append(name)
            self._finds.append(Index(pack["finds"], Find))

    def _add_rules(self, file: PolicyFile, kind: str) -> None:
        if file.compiled[kind]:
            self._rules.append(file.index(kind))
        if file.compiled[f"{kind}_over"]:
            self._rules_over.append(file.index(f"{kind}_over"))

    def _table(self, program: str) -> Any:
        for tables in self._tables:
            if program in tables:
                return marshal.loads(tables[program])
        return None

    @property
    def files(self) -> list[str]:
        return [file.path for file, _ in self.layered]

    @property
    def digest(self) -> str:
        """Of the release and of what the files say: the same on every machine that has them."""
        digests = [self.shipped["digest"], *(file.compiled["digest"] for file, _ in self.layered)]
        return _imp.source_hash(0, b"".join(digests)).hex()

    @property
    def has_approver(self) -> bool:
        return bool(self.approver) or "approvers" in self.fleet

    @property
    def trusted_files(self) -> list[str]:
        """What the policy names and relies on. The system's own interpreters are no more its than anyone's."""
        named = [*self.approver, self.fleet.get("signers", ""), self.fleet.get("approvers", "")]
        return [path for path in named if path.startswith("/") and not path.startswith(("/bin/", "/usr/bin/", "/dev/"))]

    def without_trials(self) -> Policy:
        """This very policy where no rule has `observe`."""
        files = [file for file, _ in self.layered]
        if not (self._with_trials and any(file.compiled["trials"] or file.compiled["trials_over"] for file in files)):
            return self
        if self._without_trials is None:
            self._without_trials = Policy(self.shipped, files, with_trials=False)
        return self._without_trials

    def only_observes(self, reason: Reason) -> bool:
        return reason.decision != ALLOW and (reason.on_trial or (self.mode == OBSERVE and not reason.guards))

    def enforced(self, verdict: Verdict) -> Verdict:
        """What a way in acts on: the verdict without the stops that are only observed."""
        return verdict if verdict.decision == ALLOW else verdict.without(self.only_observes)

    @property
    def flaws(self) -> list[PolicyError]:
        """Rules that can never match as they are written. They stop no shell, but no check passes them."""
        files = [file for file, _ in self.layered]
        return [PolicyError(file.path, line, why, file.layer) for file in files for line, why in file.compiled["flaws"]]

    @property
    def unmatched_origin(self) -> str:
        return self.origins.get("unmatched", "")

    def pattern(self, text: str) -> Pattern:
        if text not in self._patterns:
            from guardsh.rules.pattern import parse_pattern

            self._patterns[text] = parse_pattern(text, self.catalog)
        return self._patterns[text]

    def has_rules(self, program: str) -> bool:
        return any(program in index.keys for index in self._rules)

    def ruled(self, names: list[str]) -> list[str]:
        """Those under which rules are filed."""
        return [*filter(self.has_rules, names)] if self._rules else []

    def rules_for(self, program: str, mentions: str | None) -> list[Rule]:
        """The rules filed under `program` whose needle is in `mentions`; all of them for None."""
        return [rule for index in self._rules for rule in index.select(program, mentions)] if self._rules else []

    def rules_over(self, default_id: str) -> list[Rule]:
        return [rule for index in self._rules_over for rule in index.select(default_id)]

    def finds_for(self, program: str, mentions: str | None) -> list[Find]:
        return [find for index in self._finds for find in index.select(program, mentions)]

    def default(self, id: str) -> Default:
        if id not in self._defaults:
            self._defaults[id] = Default(**marshal.loads(self.shipped["defaults"][id][1]))
        return self._defaults[id]

    @property
    def pack_defaults(self) -> list[Default]:
        if not self.packs:
            return []
        return [self.default(id) for id, (pack, _) in self.shipped["defaults"].items() if pack in self.packs]

    def all_defaults(self) -> list[Default]:
        """The defaults, then those of the packs that are on."""
        return [self.default(id) for id, (pack, _) in self.shipped["defaults"].items() if not pack] + self.pack_defaults

    def all_rules(self) -> list[Rule]:
        """The rules in force, in reading order, and last those of the packs."""
        rules = []
        for file, tighten_only in self.layered:
            rules += [rule for rule in file.rules() if not (tighten_only and rule.decision == ALLOW)]
        rules = [rule for rule in rules if self._with_trials or not rule.observe]
        return rules + [rule for pack in self._allowing_packs.values() for rule in pack.rules()]
