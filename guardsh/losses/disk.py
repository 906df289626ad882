"""The disk as a command will find it, part after part: what its words name, and where each file now lies."""

from __future__ import annotations

import stat

from guardsh.losses.rebuilt import Rebuilt
from guardsh.model.paths import Path, is_folders
from guardsh.model.words import ANY, FRESH, HERE, NAME, STAR, Budget, Word, joined, known, split_word
from guardsh.system.files import file_mode, folder_of, real_path
from guardsh.system.hints import Callable, Iterator
from guardsh.system.host import Host

MOST_STEPS = 300_000  # for one command; a step is one entry of a folder


class Disk:
    """`hidden_too` says that a glob may make names that start with a dot, and `any_case` names in any case."""

    __slots__ = ("rebuilt", "hidden_too", "any_case", "_host", "_left", "_moved", "_linked", "_arrivals", "_real")

    def __init__(self, host: Host, rebuilt: Rebuilt) -> None:
        self._host = host
        self.rebuilt = rebuilt
        self.hidden_too = self.any_case = False
        self._left = MOST_STEPS
        self._moved: dict[str, list[str]] = {}  # by where they will be
        self._linked: dict[str, list[str]] = {}
        self._arrivals: dict[str, dict[str, None]] = {}  # the names that each folder gains
        self._real: dict[str, str] = {}

    @property
    def is_exhausted(self) -> bool:
        return self._left < 0

    def spend(self, steps: int) -> bool:
        """Whether the work is still within the bound."""
        self._left -= steps
        return self._left >= 0

    def note(self, source: str, target: str, *, as_link: bool = False) -> None:
        """The command moves `source` to `target`, or makes a link to it there."""
        origins = self.origins(source, as_link)[:8]
        (self._linked if as_link else self._moved).setdefault(target, []).extend(origins)
        while target != "/":
            self._arrivals.setdefault(folder_of(target), {})[target.rpartition("/")[2]] = None
            target = folder_of(target)

    def origins(self, path: str, follow: bool) -> list[str]:
        """Where what may then be at `path` is now."""
        found = [path]
        if follow and stat.S_ISLNK(file_mode(path, follow=False)):
            found.append(real_path(path))
        above = path
        while self._arrivals and above != "/":
            sources = self._moved.get(above, []) + self._linked.get(above, []) * (follow or above != path)
            found += [source + path[len(above) :] for source in sources]
            above = folder_of(above)
        return found

    def moved_into(self, folder: str) -> Iterator[str]:
        for name in self._arrivals.get(folder, ()):
            yield from self._moved.get(f"{folder}/{name}", ())
            yield from self.moved_into(f"{folder}/{name}")

    def entries(self, folder: str) -> dict[str, bool]:
        """Each name, and whether it is a folder. Past the bound, folders seem empty."""
        found: dict[str, bool] = {}
        for origin in self.origins(folder, True) if self._left >= 0 else ():
            found.update(self._host.entries(origin))
        self.spend(len(found) + 10)
        for name in self._arrivals.get(folder, ()):
            path = join(folder, name)
            found[name] = path in self._arrivals or any(map(is_folder, self.origins(path, False)))
        return found

    def below(self, folder: str, hidden_too: bool = True) -> Iterator[str]:
        """It, and each folder in it that is worth a look."""
        pending = [folder] * (not self.rebuilt.covers(folder, True))
        while pending:
            yield (folder := pending.pop())
            names = [name for name, holds in self.entries(folder).items() if holds and (hidden_too or name[0] != ".")]
            inner = [join(folder, name) for name in names]
            pending += [path for path in inner if not self.rebuilt.is_made(path, True)]

    def paths(self, word: Word, cwds: tuple[Path, ...]) -> list[str]:
        """All that the word may name, through no link but the last name. It need not exist, where no glob made it."""
        if word.has(ANY, HERE) or "\0" in word.shown() or len(word.prefix) > 4096:
            return []
        wholes = [word] if word.prefix[:1] == "/" else [joined((*cwd.word().pieces, "/", *word.pieces)) for cwd in cwds]
        found = [path for whole in wholes if not whole.has(ANY, HERE) for path in self._expanded(whole)]
        return list(dict.fromkeys(found))

    def _expanded(self, word: Word) -> list[str]:
        if word.prefix.startswith(("/dev/", "/proc/", "/sys/")) and not word.prefix.startswith("/dev/shm/"):
            return []  # no files, or guardsh's own and not the command's
        if word.text is not None:
            return [self._entry(word.text)]
        names = split_word(word, "/")
        if len(names[-1].suffix) > 1 and self.rebuilt.by_name(names[-1].suffix) and names[-1].has(STAR):
            return []
        found = [""]
        for name in names[1:]:
            if name.text is not None:
                found = [f"{path}/{name.text}" for path in found]
            elif is_folders(name):
                found = [folder for path in found for folder in self.below(self._entry(path + "/"))]
            else:
                matches, folders = self._matcher(name), [self._entry(path + "/") for path in found]
                found = [join(folder, one) for folder in folders for one in self.entries(folder) if matches(one)]
        if names[-1].text == "":
            found = [path for path in found if any(map(is_folder, self.origins(self._entry(path), True)))]
        return found if names[-1].text is None else [self._entry(path) for path in found]

    def _entry(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        if name in ("", ".", ".."):
            folder, name = path, ""
        if folder not in self._real:
            self._real[folder] = real_path(folder or "/")
        return join(self._real[folder], name) if name else self._real[folder]

    def _matcher(self, glob: Word) -> Callable[[str], bool]:
        fold: Callable[[str], str] = str.lower if self.any_case else str
        start, end, gaps = fold(glob.prefix), fold(glob.suffix), glob.gaps
        if any(gap.nature == FRESH for gap in gaps):
            return lambda name: False  # mktemp makes a name that nothing has
        hides, is_simple = not start and not self.hidden_too, len(gaps) == 1 and gaps[0].kind in (STAR, NAME)

        def matches(name: str) -> bool:
            name = fold(name)
            if (hides and name[0] == ".") or not (name.startswith(start) and name.endswith(end)):
                return False
            if is_simple:
                return len(name) >= len(start + end)
            from guardsh.model.globs import may_equal

            is_within_bound = self.spend(len(glob.pieces) * len(name) // 16)
            return is_within_bound and may_equal(glob, known(name), Budget(1 << 60), self.any_case)

        return matches


def is_vague(word: Word) -> bool:
    """Whether it stands for some of the names that it matches, and nothing says which."""
    return any(gap.kind == NAME or gap.unknown for gap in word.gaps)


def is_folder(path: str) -> bool:
    return stat.S_ISDIR(file_mode(path, follow=False))


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder != "/" else "/" + name
