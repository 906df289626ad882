"""Which of the paths of the right shape a `find` really selects. Its tests are worked out here, and it is not run."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable
from fnmatch import fnmatchcase

from guardsh.losses.disk import Disk
from guardsh.model.parts import Part
from guardsh.model.words import Word
from guardsh.reader.commands.find import PLAIN_ACTIONS, RUNNING, Search, Test
from guardsh.system.files import is_within

Answer = bool | None  # None where it cannot be told

_ACTIONS = {*PLAIN_ACTIONS, *RUNNING}
_ALWAYS = ("-a", "-true", "-d", "-maxdepth", "-mindepth", "-mount", "-noleaf", "-ls")
_NOT_FOLLOWED = ("-L", "-H", "-follow", "-daystart", ",")
_TYPES = {"f": stat.S_IFREG, "d": stat.S_IFDIR, "l": stat.S_IFLNK, "p": stat.S_IFIFO, "s": stat.S_IFSOCK}
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}


def selection(word: Word, part: Part, searches: list[Part], disk: Disk) -> Callable[[str], Answer] | None:
    """Whether a path is selected by a `find` that the word may come from. None where that cannot be worked out."""
    is_no_glob = any(gap.label == "…" for gap in word.gaps)  # only a search makes such a gap
    expressions = []
    for find in (one for one in searches if is_no_glob or one is part or one in part.upstream()):
        if not find.entry.has_form("find") or any(one.text in _NOT_FOLLOWED for one in find.words):
            return None
        search = Search(find)
        if any(word.pieces == path.pieces for _, _, paths in search.actions for path in paths):
            expressions.append(_Expression(search, find, disk))
    return (lambda path: _either(*(one.selects(path) for one in expressions))) if expressions else None


class _Expression:
    def __init__(self, search: Search, find: Part, disk: Disk) -> None:
        self.search = search
        self.starts = [(word.text, path) for word in search.starts for path in disk.paths(word, find.cwds)]
        self.prunes = "-prune" in search.used and not {"-delete", "-d"} & search.used
        self.pruned: dict[str, Answer] = {}

    def selects(self, path: str) -> Answer:
        answers = [self._from(start, folder, path) for start, folder in self.starts if is_within(path, folder)]
        return _either(*answers) if answers else None

    def _from(self, start: str | None, folder: str, path: str) -> Answer:
        names = path[len(folder) :].strip("/").split("/") if path != folder else []
        least, most = self.search.depths["-mindepth"], self.search.depths["-maxdepth"]
        if len(names) < least or most < min(len(names), 99):
            return False
        for depth in range(least, len(names) if self.prunes else 0):
            above = os.path.join(folder, *names[:depth])
            if above not in self.pruned:
                self.pruned[above] = self._run(above, start and os.path.join(start, *names[:depth]))["-prune"]
            if self.pruned[above]:
                return False
        return self._run(path, start and os.path.join(start, *names))["acts"]

    def _run(self, path: str, printed: str | None) -> dict[str, Answer]:
        """Whether the path reaches an action, and whether it reaches `-prune`."""
        self.path, self.printed = path, printed
        self.reached: dict[str, Answer] = {"acts": False, "-prune": False}
        passes = self._passes(self.search.expression, True)
        return self.reached if _ACTIONS & self.search.used else self.reached | {"acts": passes}

    def _passes(self, alternatives: list[list[Test]], reached: Answer) -> Answer:
        passed: Answer = False
        for tests in alternatives:
            passing: Answer = True
            for test in tests:
                answer = self._answer(test, _both(reached, _not(passed), passing))
                passing = _both(passing, _not(answer) if test.negations % 2 else answer)
            passed = _either(passed, passing)
        return passed

    def _answer(self, test: Test, reached: Answer) -> Answer:
        if test.alternatives:
            return self._passes(test.alternatives, reached)
        if test.name in _ACTIONS or test.name == "-prune":
            key = "-prune" if test.name == "-prune" else "acts"
            self.reached[key] = _either(self.reached[key], reached)
            return None if test.name in RUNNING else True
        if test.name in _ALWAYS:
            return True
        value = test.values[0].text if test.values else ""
        try:
            return None if value is None else self._holds(test.name, value)
        except (OSError, ValueError, KeyError):
            return None

    def _holds(self, test: str, value: str) -> Answer:
        if test in ("-name", "-iname", "-path", "-ipath"):
            if self.printed is None or any(mark in value for mark in ("\\", "[^", "[:")):
                return None
            text = os.path.basename(self.printed.rstrip("/")) if test in ("-name", "-iname") else self.printed
            return fnmatchcase(text.lower(), value.lower()) if test[1] == "i" else fnmatchcase(text, value)
        status = os.lstat(self.path)
        if test == "-type":
            return stat.S_IFMT(status.st_mode) in [_TYPES[letter] for letter in value.split(",")]
        if test == "-empty":
            return not os.listdir(self.path) if stat.S_ISDIR(status.st_mode) else not status.st_size
        if test == "-size":
            count, unit = (value, "b") if value[-1:].isdecimal() else (value[:-1], value[-1:])
            return _compares(-(-status.st_size // _SIZE_UNITS[unit]), count)
        if test in ("-mtime", "-mmin"):
            # The command runs a moment later, and kinds of `find` round differently.
            age = (time.time() - status.st_mtime) / (86400 if test == "-mtime" else 60)
            answers = {_compares(int(age) + more, value) for more in ((0,) if test == "-mtime" else (0, 1))}
            return answers.pop() if len(answers) == 1 else None
        return None


def _compares(number: int, wanted: str) -> bool:
    bound = abs(int(wanted))
    return number > bound if wanted[0] == "+" else number < bound if wanted[0] == "-" else number == bound


def _not(answer: Answer) -> Answer:
    return None if answer is None else not answer


def _both(*answers: Answer) -> Answer:
    return False if False in answers else None if None in answers else True


def _either(*answers: Answer) -> Answer:
    return _not(_both(*map(_not, answers)))
