"""Whether the list under a rule's `reads` or `writes` names a path. It reads as a `.gitignore` does."""

from __future__ import annotations

from guardsh.model.globs import may_equal
from guardsh.model.parts import Part
from guardsh.model.paths import FOLDERS, ROOT, TOP, WORKDIR, Name, Path, absolute, is_folders, walk
from guardsh.model.words import GLOB_KINDS, NAME, STAR, Budget, Gap, Word, known
from guardsh.reader.expand.wildcards import read_wildcards
from guardsh.rules.entries import fits, glob_of, listed_level, masked
from guardsh.rules.levels import LIKELY, NO, YES
from guardsh.rules.places import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    Names = tuple[Name, ...]


class PathList:
    """`folders` are where a relative entry starts."""

    __slots__ = ("entries", "places", "_shapes", "_deep_names")

    def __init__(self, entries: tuple[str, ...], folders: list[Path], places: Places) -> None:
        places.budget.spend(10 * len(entries))
        self.entries = entries
        self.places = places
        self._shapes = {text: self._shape(text, folders) for text in (one.removeprefix("!") for one in entries)}
        included = [self._shapes[entry][1] for entry in entries if entry[0] != "!"]
        self._deep_names = [names[-1] for names in included if FOLDERS in names]

    def _shape(self, entry: str, folders: list[Path]) -> tuple[list[Path], Names]:
        """Where the entry may start, and its names from there. With no start, it holds at any depth."""
        steps = (entry.lower() if self.places.host.ignores_case else entry).rstrip("/").split("/")
        if entry.startswith("~"):
            folders = [self.places.home_of(steps.pop(0)[1:])]
        elif entry.startswith("/"):
            folders = [TOP]
        elif steps[0] == "**" or (len(steps) == 1 and steps[0].strip(".")):
            folders, steps = [], ["**", *steps]
        # Two `**` in a row are one, and all in a folder is named with the folder.
        steps = [step for step in steps if step not in ("", ".")]
        steps = [step for step, after in zip(steps, [*steps[1:], "**"], strict=False) if (step, after) != ("**", "**")]
        own = walk(TOP if folders == [TOP] else Path(WORKDIR), [_name(step) for step in steps])
        return [walk(folder, [".."] * own.ups) for folder in folders], own.names

    @property
    def reaches_any_depth(self) -> bool:
        return bool(self._deep_names)

    def may_end_in(self, name: str) -> bool:
        """A quick test for each of the many names in a tree."""
        return any(self._is_name(wanted, name, False) for wanted in self._deep_names)

    def level(self, path: Path, *, with_contents: bool = False) -> int:
        """With `with_contents`, a folder also counts where an entry leads through it."""
        return listed_level(
            self.entries,
            lambda entry: self._entry_level(entry, path, with_contents, False),
            lambda entry: self._entry_level(entry, path, False, True) == YES,
        )

    def _entry_level(self, entry: str, path: Path, with_contents: bool, surely: bool) -> int:
        self.places.budget.spend(3 + len(path.names))
        starts, wanted = self._shapes[entry]
        if not starts:
            # The names of the workdir's own path are not what such an entry is about.
            inside = path.below(self.places.workdir)
            return YES * self._leads_to(wanted, path.names if inside is None else inside, False, surely)
        level = NO
        for start in starts:
            if (start.anchor, start.ups) == (path.anchor, path.ups):
                if self._leads_to((*start.names, *wanted), path.names, with_contents, surely):
                    return YES
            elif wanted and (path.anchor != WORKDIR or path.ups):
                # It is not known where one of the two starts, so they are compared by the entry's own names.
                level = max(level, LIKELY * self._leads_to((FOLDERS, *wanted), path.names, False, surely))
        return level

    def _leads_to(self, wanted: Names, names: Names, with_contents: bool, surely: bool) -> bool:
        """Whether `names` are the wanted ones or lie below them."""
        reached = {0}
        for name in (name for name in names if not is_folders(name)):
            reached |= {index + 1 for index in reached if wanted[index : index + 1] == (FOLDERS,)}
            if len(wanted) in reached:
                return True
            stayed = {index for index in reached if is_folders(wanted[index])}
            reached = stayed | {index + 1 for index in reached - stayed if self._is_name(wanted[index], name, surely)}
        return len(wanted) in reached or (with_contents and bool(reached) and FOLDERS not in wanted[: len(names)])

    def _is_name(self, wanted: Name, name: Name, surely: bool) -> bool:
        budget = self.places.budget
        if isinstance(name, str):
            if self.places.host.ignores_case:
                name, wanted = name.lower(), wanted.lower() if isinstance(wanted, str) else wanted
            return wanted == name if isinstance(wanted, str) else fits(wanted, name, budget)
        glob = known(wanted) if isinstance(wanted, str) else wanted
        first = name.pieces[0]
        if glob.prefix.startswith(".") and isinstance(first, Gap) and first.kind in GLOB_KINDS:
            return False  # no wildcard makes a leading dot
        if fits(glob, masked(name), budget):
            return True
        # Two globs nearly always meet somewhere, so the command's must spell out the entry, or its start.
        texts = "".join(one for one in name.pieces if isinstance(one, str))
        is_spelled = fits(glob, texts, budget) or not name.has(STAR, NAME) or (len(name.prefix) > 1 and glob.prefix)
        return not surely and bool(is_spelled) and may_equal(glob, name, budget, fold=True)


def _name(step: str) -> Name:
    first, *escaped = step.split("\\")
    runs = [(first, True), *(run for text in escaped for run in ((text[:1], False), (text[1:], True)))]
    word = FOLDERS if step == "**" else read_wildcards(list(runs), paths=False)
    return word if word.text is None else word.text


def made_on_disk(glob: Path, places: Places) -> list[Path]:
    """The paths that a glob makes on this disk."""
    gaps = glob.word().gaps
    if glob.anchor != ROOT or any(gap.unknown or gap.kind == NAME for gap in gaps):
        return []
    found = [""]
    for name in glob.names:
        if isinstance(name, str):
            found = [f"{path}/{name}" for path in found]
        elif is_folders(name):
            found += [f"{path}/{one}" for top in found for path, one, is_folder in places.below(top) if is_folder]
        else:
            shown = [(path, one) for path in found for one, _ in places.entries(path) if one[0] != "." or name.prefix]
            found = [f"{path}/{one}" for path, one in shown if fits(name, one, places.budget)]
    return [absolute(path) for path in found if isinstance(glob.names[-1], Word) or places.host.kind(path)]


def named_on_disk(word: Word, part: Part, places: Places) -> list[str]:
    """Each path that the word spells out, or that its glob makes on this disk."""
    made = [one for path in places.paths(word, part) for one in ([path] if path.text else made_on_disk(path, places))]
    return [path.text for path in made if path.text]


def is_left_out(names: list[str], folder: Word, part: Part, budget: Budget) -> bool:
    """Whether an `--exclude` keeps the part from the file that has these names below its operand `folder`."""
    arguments = part.arguments
    excluded = [] if arguments.has("--include", "--filter") else arguments.values("--exclude")
    if arguments.program.has_form("excludes-what-follows") and folder in part.words:
        earlier = part.words[: part.words.index(folder)]
        excluded = [one for one in excluded if any(word.shown().endswith(one.shown()) for word in earlier)]
    for text in (one.shown().rstrip("/") for one in excluded):
        budget.spend(len(names) ** 2)
        glob = glob_of(text.removeprefix("./").removeprefix("/").removeprefix("**/"))
        starts = range(1 if text.startswith(("/", "./")) else len(names))
        if any(fits(glob, "/".join(names[at : end + 1]), budget) for at in starts for end in range(at, len(names))):
            return True
    return False
