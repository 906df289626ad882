"""The folders that paths are judged against, and every path that a word may name."""

from __future__ import annotations

from guardsh.model.parts import Part, Reading
from guardsh.model.paths import ANYWHERE, ROOT, WORKDIR, Name, Path, absolute, is_every_entry, is_folders, resolve, walk
from guardsh.model.words import BELOW, GLOB_KINDS, NAME, Budget, Gap, Word, known
from guardsh.system.folders import TEMPORARY_FOLDERS
from guardsh.system.hints import Any, Iterable, Iterator, Mapping
from guardsh.system.host import Host

SYSTEM_FOLDERS = (
    *("bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "libx32", "nix", "opt", "proc", "run", "sbin", "snap"),
    *("srv", "sys", "usr", "var", "System", "Library", "Applications", "private"),
)
_MAX_LISTED = 500_000  # entries of folders, for one command
_HOLDERS = ("home", "Users", "mnt", "media", "Volumes")
_ALIASES = (("proc", "self", "root"), ("proc", "1", "root"), ("proc", "self", "cwd"), ("private", "etc"))
_TEMP_FOLDERS = tuple(tuple(folder[1:].split("/")) for folder in TEMPORARY_FOLDERS)


class Places:
    """`home` and `workdir` are those of the call, whatever the command does to HOME or its directory."""

    def __init__(
        self, host: Host, workdir: str | None, budget: Budget, harnesses: Iterable[Mapping[str, Any]] = ()
    ) -> None:
        self.host = host
        self.harnesses = harnesses  # their descriptors, which name their credentials
        self.budget = budget
        home = host.environment.get("HOME", "")
        self.home = absolute(home if home.startswith("/") else host.home_of("") or "/nonexistent")
        self.workdir = absolute(workdir) if workdir else Path(WORKDIR)
        self.command = ""
        self.links: list[tuple[Path, Path]] = []
        self.parts: list[Part] = []
        self.guarded: list[str] = []  # what cmd.guard protects, once that has been worked out
        self.losses: object = None  # cmd.only-copy's one survey of the whole command
        self._project: list[Path | None] = []
        self._listings: dict[str, list[tuple[str, bool]]] = {}
        self._listing_budget = Budget(_MAX_LISTED)
        self._real: dict[str, Path] = {}

    def note(self, reading: Reading) -> Reading:
        """Keeps the command's other parts and the links that it makes, which bear on each part."""
        self.command, self.parts, self.links = reading.command, reading.parts, reading.links
        return reading

    @property
    def project(self) -> Path | None:
        """The enclosing repository, else the working directory; never a home or a system folder."""
        if not self._project:
            from guardsh.system.repository import top_level

            candidates = (top_level(self.host, self.workdir), self.workdir)
            self._project.append(next((one for one in candidates if one and not self.is_vital(one)), None))
        return self._project[0]

    def is_vital(self, folder: Path) -> bool:
        """Whether a folder is the root, a home, one that holds homes, or one of the system's own."""
        names = folder.names
        if folder.anchor != ROOT:
            return False
        if self.home.below(folder) is not None or self.in_a_home(folder) == () or names in [(one,) for one in _HOLDERS]:
            return True
        if (
            self.in_a_home(folder)
            or self.in_temp(folder)
            or not any(may_be(names[0], top, self.budget) for top in SYSTEM_FOLDERS)
        ):
            return False
        if names[0] in ("opt", "srv") or names[:2] in (("var", "www"), ("usr", "src")):
            return len(names) == 1 + (names[0] in ("var", "usr"))
        return len(names) <= 3 or (
            names[0] != "var" and names[:2] != ("usr", "local") and names[:2] != ("usr", "share")
        )

    def home_of(self, user: str) -> Path:
        """Where a rule's `~user` leads, or its plain `~` for ""."""
        return absolute(self.host.home_of(user) or f"/home/{user}") if user else self.home

    def in_a_home(self, path: Path) -> tuple[Name, ...] | None:
        """The names below the home folder, anyone's, that the path is in."""
        if self.home.names and self.home.names not in _TEMP_FOLDERS and (rest := path.below(self.home)) is not None:
            return rest
        names = path.names if path.anchor == ROOT else ()
        if names[:1] == ("root",):
            return names[1:]
        return names[2:] if len(names) > 1 and (names[0] in ("home", "Users") or names[:2] == ("var", "root")) else None

    def in_temp(self, path: Path) -> bool:
        """Whether it is inside a temporary folder, and not in a home that stands there."""
        chosen = absolute(self.host.environment.get("TMPDIR", ""))
        if (
            chosen.names
            and path.below(chosen)
            and self.home.below(chosen) is None
            and chosen.names[0] not in SYSTEM_FOLDERS
        ):
            return True
        return self.in_a_home(path) is None and any(path.below(Path(ROOT, names)) for names in _TEMP_FOLDERS)

    def paths(self, word: Word, part: Part, *, follow_last: bool = True) -> list[Path]:
        """Each path that the word may name: from each working directory, and through links."""
        self.budget.spend((10 + len(word.prefix) // 3) * len(part.cwds))
        found = [resolve(word, cwd) for cwd in part.cwds]
        starts = [cwd for cwd, path in zip(part.cwds, found, strict=True) if path.anchor != ANYWHERE]
        if word.has(*GLOB_KINDS):
            found += [one for path in found for one in self._through_aliases(path, part)]
        found += [climbed for path in found if path.text is None for climbed in _through_dot_globs(path)]
        follows = follow_last or word.suffix.endswith(("/", "/."))
        for link, target in self.links:
            for path in found[:]:
                self.budget.spend(2)
                rest = path.below(link)
                if rest or (rest == () and follows):
                    found.append(walk(target, rest))
        for inside, outside in part.context.mounts:
            self.budget.spend(2 * len(found))
            found += [walk(outside, rest) for path in found if (rest := path.below(inside)) is not None]
        if not part.elsewhere and len(word.prefix) < 4096:
            found += [real for cwd in starts if (real := self._on_disk(word, cwd, follows)) and real != found[0]]
        return found if len(found) == 1 else list(dict.fromkeys(found))

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        """Each name in a folder on the disk, with whether it is a folder. The root is ""."""
        if folder not in self._listings:
            self._listing_budget.spend(5)
            self._listings[folder] = self.host.entries(folder or "/")
            self._listing_budget.spend(len(self._listings[folder]))
        return self._listings[folder]

    def below(self, top: str) -> Iterator[tuple[str, str, bool]]:
        """The entries of a whole tree, nearest first, each after its folder."""
        folders = [top]
        for folder in folders:
            for name, is_folder in self.entries(folder):
                yield folder, name, is_folder
                folders += [f"{folder}/{name}"] * is_folder

    def _through_aliases(self, path: Path, part: Part) -> list[Path]:
        """Where the path leads if its globs make a fixed alias, as `/pro?/self/root` may."""
        return [
            walk(Path(ROOT), (*alias, *path.names[len(alias) :]), cwd)
            for alias in _ALIASES
            if path.anchor == ROOT and len(path.names) > len(alias)
            if all(may_be(name, text, self.budget) for name, text in zip(path.names, alias, strict=False))
            for cwd in part.cwds
        ]

    def _on_disk(self, word: Word, cwd: Path, follow_last: bool) -> Path | None:
        start = "" if word.prefix.startswith("/") else cwd.text
        if start is None:
            return None
        cut = len(word.prefix) if word.text is not None and follow_last else word.prefix.rfind("/") + 1
        real, rest = self._real_folder(f"{start}/{word.prefix[:cut]}"), word.after(cut)
        return resolve(rest, real) if real and rest.pieces else real

    def _real_folder(self, folder: str) -> Path | None:
        if absolute(folder).names[:1] in (("proc",), ("dev",)) or folder.lstrip("/").startswith(("proc/", "dev/")):
            return None  # these would be guardsh's own, not the command's
        real = self._real_path(folder)
        # A link on the way to the workdir or the home does not make it another place.
        for own in (self.workdir, self.home):
            if own.text and (inside := real.below(self._real_path(own.text))) is not None:
                return Path(ROOT, own.names + inside)
        return real

    def _real_path(self, text: str) -> Path:
        if text not in self._real:
            self.budget.spend(4 * text.count("/"))
            self._real[text] = absolute(self.host.real_path(text))
        return self._real[text]


def _through_dot_globs(path: Path) -> list[Path]:
    """Before bash 5.2, a glob such as `.*` also makes `..`."""
    climbing = [
        index
        for index, name in enumerate(path.names[:-1])
        if isinstance(name, Word) and name.prefix[:1] == "." and _meet(name, "..", Budget(10_000))
    ]
    steps: list[Name] = [".." if index in climbing else name for index, name in enumerate(path.names)]
    return [walk(Path(path.anchor, (), path.ups), steps)] if climbing else []


def may_be(name: Name, text: Name, budget: Budget) -> bool:
    """Whether a name is `text`, or is a glob that the shell would expand to it."""
    if isinstance(name, str) or not isinstance(text, str):
        return name == text or (isinstance(name, str) and isinstance(text, Word) and _meet(text, name, budget))
    if is_folders(name) or (name.has(NAME, BELOW) and not (name.prefix or name.suffix)):
        return False
    hidden = text.startswith(".") and isinstance(name.pieces[0], Gap) and name.pieces[0].kind in GLOB_KINDS
    return not hidden and _meet(name, text, budget)


def _meet(glob: Word, text: str, budget: Budget) -> bool:
    from guardsh.model.globs import may_equal

    return may_equal(glob, known(text), budget, fold=True)


def without_every_entry(path: Path) -> Path:
    """The folder of which the path is all entries, or else the path."""
    names = list(path.names)
    while names and is_every_entry(names[-1]):
        names.pop()
        while names and is_folders(names[-1]):
            names.pop()
    return Path(path.anchor, tuple(names), path.ups, path.lead)
