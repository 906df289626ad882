"""`find` and `fd`: the paths that they may come upon, and what they print, delete or run for them."""

from __future__ import annotations

from guardsh.model.arguments import COMMAND_WORDS, may_be_flag
from guardsh.model.parts import Part
from guardsh.model.paths import file_name
from guardsh.model.words import ANY, BELOW, NAME, STAR, Budget, Gap, PastBound, Word, joined, known
from guardsh.programs.reading import end_of_command, is_flag
from guardsh.reader.expand.wildcards import read_wildcards
from guardsh.reader.flow.site import Site
from guardsh.reader.state.streams import INHERITED
from guardsh.system.hints import Iterator, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    # What is known of the paths at one point of the expression: each name that they may have.
    Names = list[Word]

_EVERY = Word((Gap(STAR, "*"),))
_SOME = Word((Gap(NAME, "…"),))  # picked out by a test that is not about the name
_FOLDERS = Gap(BELOW, "…")
_LEADING = "-HLPEXdsx"  # the letters of options that may stand in a cluster
RUNNING = ("-exec", "-execdir", "-ok", "-okdir", "-exec+", "-execdir+", "-ok+", "-okdir+")  # `+`: on many paths at once
PLAIN_ACTIONS = ("-delete", "-print", "-print0")
# A test that is not here may pass any file, as those of age and owner do.
_NARROWING = (
    *("-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-lname", "-ilname", "-empty", "-size", "-inum"),
    *("-samefile", "-links", "-perm", "-executable", "-nouser", "-nogroup", "-false", "-flags", "-xattrname"),
)
_AGES = ("time", "min", "since", "-used")  # how their names end
_FD_EVERY = ("", ".", ".*", ".+", "^", "$", "^.", "^.*", "^.*$", "*", "**", "**/*")
_FD_PLACEHOLDERS = {"{.}": "{}", "{/}": "{}", "{/.}": "{}", "{//}": "{}/.."}
_PRINTING_OTHER = ("-printf", "-ls", "-fprint", "-fprint0", "-fprintf", "-fls")


class Test:
    """A test or an action, by its first spelling. A `(` holds alternatives, each a run of tests that must all pass."""

    __slots__ = ("name", "values", "negations", "alternatives")

    def __init__(self, name: str, values: Sequence[Word] = ()) -> None:
        self.name, self.values = name, list(values)
        self.negations = 0
        self.alternatives: list[list[Test]] = []


class Search:
    """A `find` command line. `actions` holds each action's name, its words, and the paths that reach it."""

    def __init__(self, part: Part) -> None:
        self.starts, tests = _starts_and_tests(part)
        self.used = {test.name for test in tests}
        self.expression = _grouped(iter(tests), 0)
        self.depths = {"-mindepth": 0, "-maxdepth": 99}
        self.files_only = False
        self._found: list[tuple[Test, Names]] = []
        names = self._passing(self.expression, [_EVERY])
        if "-files0-from" in self.used:
            self.starts = [Word((Gap(ANY, "…"),))]
        found = self._found or [(Test("-print"), names)]
        self.actions = [(action.name, action.values, self._paths(names)) for action, names in found]

    def _passing(self, alternatives: list[list[Test]], incoming: Names) -> Names:
        passed: Names = []
        for tests in alternatives:
            names = incoming
            for test in tests:
                narrowed = self._after(test, names)
                names = names if test.negations else narrowed
            passed = list(dict.fromkeys(passed + names))
        return passed if len(passed) < 20 else [_EVERY if _EVERY in passed else _SOME]

    def _after(self, test: Test, names: Names) -> Names:
        if test.alternatives:
            return self._passing(test.alternatives, names)
        if test.name in (*RUNNING, *PLAIN_ACTIONS, *_PRINTING_OTHER):
            self._found.append((test, names))
            return names
        return self._narrowed(names, test.name, test.values[0] if test.values else known(""))

    def _narrowed(self, names: Names, test: str, value: Word) -> Names:
        if test in self.depths and (value.text or "").isdecimal():
            self.depths[test] = int(value.shown()[:9])
        if test in ("-name", "-iname", "-path", "-ipath") and not value.unknown:
            last = value if test.endswith("name") else file_name(value)
            name = read_wildcards([(piece, True) for piece in last.pieces], paths=True)
            if test in ("-iname", "-ipath") and name.text is not None:
                name = joined((*name.pieces, Gap(NAME, "")))  # a word with a gap is compared in any case
            if last is not value and value.shown().endswith("/.git/*"):
                name = known(".git")
            if value.shown().strip("*./") == "" and (last is not value or "." not in value.shown()):
                return names
            if last is value or name.text is not None or ".git" in name.prefix:
                return [name if one in (_EVERY, _SOME) else one for one in names]
        self.files_only |= test.endswith(_AGES) or "newer" in test or (test == "-type" and value.text == "f")
        narrows = (test in _NARROWING and value.text != ".*") or (
            test.endswith("type") and value.text in ("l", "s", "p")
        )
        return [_SOME if one is _EVERY and narrows else one for one in names]

    def _paths(self, names: Names) -> list[Word]:
        paths = []
        for start in self.starts:
            folder = start.pieces if start.suffix.endswith("/") else (*start.pieces, "/")
            for name in names:
                with_start = not self.depths["-mindepth"]
                passes = name == file_name(start) or (name is _EVERY and not self.files_only)
                if with_start and (passes or not self.depths["-maxdepth"]):
                    paths.append(start)
                elif with_start and start.text not in (".", "./"):
                    # The start itself may pass the tests, as a path with no folders under it.
                    paths += [joined((*folder, _FOLDERS), True)] * (name in (_SOME, _EVERY) or _may_be(name, start))
                if self.depths["-maxdepth"]:
                    between = (_FOLDERS, "/") if self.depths["-maxdepth"] > 1 else ()
                    paths.append(joined((*folder, *between, *name.pieces), True))
            paths += [start] * start.splits  # it may be more folders, or more of the expression
        return list(dict.fromkeys(paths))


def _starts_and_tests(part: Part) -> tuple[list[Word], list[Test]]:
    """bfs takes paths and options anywhere, and BSD `-f PATH`."""
    words, index = part.words, 0
    starts: list[Word] = []
    tests: list[Test] = []
    strays: list[Word] = []  # after a flag that the table lacks: paths, or its values
    is_lacking = False
    while index < len(words):
        word, text = words[index], words[index].text or ""
        index += 1
        spec = part.entry.flag(text)
        name, end = spec.names[0] if spec else word.shown(), index + len(spec.takes if spec else "")
        values = words[index:end]
        if spec and spec.takes == COMMAND_WORDS:
            end = end_of_command(words, index) + 1
            together = end <= len(words) and words[end - 1].text == "+"
            name, values = name + "+" * together, words[index : end - 1]
        elif text == "-depth" and words[index:] and words[index].prefix.lstrip("+-").isdecimal():
            name, end = "-depth N", end + 1  # BSD's test of this name
        if is_flag(word) and text.lstrip(_LEADING) == "f":
            end = index + 1
            starts += words[index:end]
        elif is_flag(word) and (word.prefix[1:2] in ("O", "D", "S", "j") or (text and not text.strip(_LEADING))):
            tests += [Test("-d")] * ("d" in text and text[1] in _LEADING)
        elif is_flag(word) or text in ("(", ")", "!", ",") or (starts and tests and may_be_flag(word)):
            tests.append(Test(name, values))
            is_lacking = is_flag(word) and not spec
        else:
            (strays if is_lacking else starts).append(word)
        index = end
    return (starts or [known(".")]) + strays, tests


def _grouped(tests: Iterator[Test], depth: int) -> list[list[Test]]:
    """The alternatives, up to the bracket that closes them."""
    if depth > 100:
        raise PastBound
    alternatives: list[list[Test]] = [[]]
    negations = 0
    for test in tests:
        if test.name == ")" and depth:
            break
        if test.name in ("-o", ","):
            alternatives.append([])
        elif test.name in ("!", "-not"):
            negations += 1
        else:
            test.negations, negations = negations, 0
            test.alternatives = _grouped(tests, depth + 1) if test.name == "(" else []
            alternatives[-1].append(test)
    return alternatives


def _may_be(name: Word, start: Word) -> bool:
    from guardsh.model.globs import may_equal

    return may_equal(name, file_name(start), Budget(100_000), fold=True)


def listed_paths(part: Part) -> tuple[Word, ...] | None:
    """The shapes of the lines that `find` prints, or None where it prints something else too."""
    actions = Search(part).actions
    if any(action not in PLAIN_ACTIONS for action, _, _ in actions):
        return None
    paths = [path for action, _, paths in actions if action != "-delete" for path in paths]
    return tuple(Word(path.pieces, True, path.splits) for path in paths) or None


def read_search(site: Site, part: Part) -> None:
    site.walker.budget.spend(10 * len(part.words))
    for action, words, paths in Search(part).actions if part.entry.has_form("find") else _fd_actions(part):
        if action == "-delete":
            part.removes += tuple(paths)
        elif action in RUNNING and words:
            _run(site, part, action, words, paths)


def _fd_actions(part: Part) -> Iterator[tuple[str, list[Word], list[Word]]]:
    from guardsh.reader.commands.batching import filled

    arguments = part.arguments
    narrowed = arguments.has("-e") or any(word.text not in _FD_EVERY for word in arguments.operands[:1])
    name = _SOME if narrowed else _EVERY
    starts = [*arguments.operands[1:], *arguments.values("--search-path")] or [known(".")]
    paths = [joined((*start.pieces, "/", _FOLDERS, "/", *name.pieces), True) for start in starts]
    for flag in arguments.named("-x", "-X"):
        words = [word for word in (flag.value, *flag.more) if word and word.text != ";"]
        for mark, meaning in _FD_PLACEHOLDERS.items():
            words = [filled(word, mark, known(meaning)) for word in words]
        yield "-exec", words if any("{}" in word.shown() for word in words) else [*words, known("{}")], paths


def _run(site: Site, part: Part, action: str, words: list[Word], paths: list[Word]) -> None:
    from guardsh.reader.commands import children
    from guardsh.reader.commands.batching import filled

    walker = site.walker
    start = children.moved(walker.state, part.arguments.directories()[-1:]).with_streams({1: (INHERITED,)})
    if "dir" in action:
        # It runs in the folder of each path. The path from here names the same file, so both folders count.
        folders = [joined((*path.pieces, "/..")) for path in paths]
        cwds = [cwd for folder in folders for cwd in children.moved(start, [folder]).cwds]
        uses_other_paths = any(word.text != "{}" and word.prefix[:1] != "-" for word in words[1:])
        start.cwds = tuple(dict.fromkeys((*start.cwds, *cwds))) if uses_other_paths else start.cwds
    if action.endswith("+"):
        # Many names are spread over several commands, so any of them may be missing from one.
        commands = [(*words[:-1], *(Word(path.pieces, len(paths) > 1 or path.many, path.splits) for path in paths))]
    else:
        commands = [tuple(filled(word, "{}", path.single()) for word in words) for path in paths]
    with walker.inside(loops=1):
        for command in commands:
            children.run_words(site.apart(site.feeders), walker.context, start, command)
