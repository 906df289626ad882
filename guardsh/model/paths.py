"""The one walk from a word to the path that it names."""

from __future__ import annotations

from guardsh.model.caches import cached_property, keep
from guardsh.model.words import ANY, BELOW, HERE, NAME, STAR, Gap, Word, joined, split_word

# Where a path starts.
ROOT = "/"
WORKDIR = "."  # the working directory of a call that does not name it
ANYWHERE = "?"

Name = str | Word

FOLDERS = Word((Gap(BELOW, "**"),))
_WORKDIR_GAP = Gap(HERE, "$PWD")
_OWN_PROCESS = ("self", "thread-self")
_ALIAS_STARTS = ("proc", "private", "System")
_MACOS_ALIASES = (("private", "etc"), ("private", "tmp"), ("private", "var"))


class Path:
    """`ups` counts the climbs out of a WORKDIR. `lead` is the known start of a word that then went ANYWHERE."""

    def __init__(self, anchor: str, names: tuple[Name, ...] = (), ups: int = 0, lead: Path | None = None) -> None:
        self.anchor = anchor
        self.names = names
        self.ups = ups
        self.lead = lead

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Path) and (self.anchor, self.names, self.ups) == (other.anchor, other.names, other.ups)

    def __hash__(self) -> int:
        return hash(self.names)

    def __repr__(self) -> str:
        return f"<Path {self.shown()}>"

    @cached_property
    def text(self) -> str | None:
        """The absolute path, if all of it is known."""
        try:
            return "/" + "/".join(self.names) if self.anchor == ROOT else None  # type: ignore[arg-type]
        except TypeError:  # a name is a Word
            return self._joined().text

    def word(self) -> Word:
        return self._joined() if (text := self.text) is None else Word((text,))

    def _joined(self) -> Word:
        pieces: list[str | Gap] = []
        if self.anchor != ROOT:
            pieces += (_WORKDIR_GAP, "/.." * self.ups) if self.anchor == WORKDIR else (Gap(ANY, "…"),)
        for name in self.names:
            pieces += ("/", name) if isinstance(name, str) else ("/", *name.pieces)
        return joined(pieces or ("/",))

    def shown(self) -> str:
        return self.word().shown()

    def parent(self) -> Path:
        return walk(self, ("..",))

    def below(self, folder: Path) -> tuple[Name, ...] | None:
        """The names that lead from `folder` to this path, if it is certainly that folder or inside it."""
        depth = len(folder.names)
        same_start = self.anchor == folder.anchor != ANYWHERE and self.ups == folder.ups
        return self.names[depth:] if same_start and self.names[:depth] == folder.names else None


TOP = Path(ROOT)
SOMEWHERE = Path(ANYWHERE)
_MOST_KEPT = _LONGEST_KEPT = 256
_absolute: dict[str, Path] = {}


def absolute(text: str) -> Path:
    """Each command asks again for its folder and its home."""
    path = _absolute.get(text)
    if path is None:
        path = walk(TOP, text.split("/"))
        if len(text) < _LONGEST_KEPT:
            keep(_absolute, text, path, _MOST_KEPT)
    return path


def resolve(word: Word, cwd: Path) -> Path:
    """The path that `word` names for a command that stands in `cwd`."""
    if word.text is not None:
        return walk(TOP if word.text.startswith("/") else cwd, word.text.split("/"), cwd)
    pieces = word.pieces
    last_unknown = max(
        (i for i, piece in enumerate(pieces) if isinstance(piece, Gap) and piece.kind == ANY), default=-1
    )
    if last_unknown >= 0:
        # Unknown text may hold `/..`, so nothing before it is certain.
        gap = pieces[last_unknown]
        first, *names = _names(Word(pieces[last_unknown + 1 :]))
        if first != "" or not names:
            tail = (first,) if isinstance(first, str) else first.pieces
            label = gap.label if isinstance(gap, Gap) else gap
            names.insert(0, joined((Gap(NAME, label, unknown=True), *tail)))
        path = walk(SOMEWHERE, names)
        start = joined((word.prefix, Gap(NAME, "…", unknown=True)))
        return Path(ANYWHERE, path.names, lead=resolve(start, cwd) if word.prefix else None)
    if pieces[0] is _WORKDIR_GAP and Word(pieces[1:]).prefix[:1] == ("/" if pieces[1:] else ""):
        return walk(Path(WORKDIR), _names(Word(pieces[1:])), cwd)
    if word.has(HERE):
        return SOMEWHERE
    return walk(TOP if word.prefix.startswith("/") else cwd, _names(word), cwd)


def _names(word: Word) -> list[Name]:
    return [name if name.text is None else name.text for name in split_word(word, "/")]


def walk(start: Path, steps: tuple[Name, ...] | list[str] | list[Name], cwd: Path | None = None) -> Path:
    anchor, names, ups = start.anchor, list(start.names), start.ups
    for step in steps:
        if step == "" or step == ".":
            continue
        if step != "..":
            names.append(step)
            if names[0] in _ALIAS_STARTS and anchor == ROOT and len(names) <= 4 and (target := _alias(names, cwd)):
                anchor, names, ups = target.anchor, list(target.names), target.ups
            continue
        # Any number of folders may be none, and then `..` leaves the folder before them.
        open_depth = False
        while names and is_folders(names[-1]):
            open_depth = bool(names.pop())
        if names:
            names.pop()
        elif anchor == WORKDIR:
            ups += 1
        if open_depth:
            names.append(FOLDERS)
    return Path(anchor, tuple(names), ups)


def _alias(names: list[Name], cwd: Path | None) -> Path | None:
    """Where a fixed alias leads."""
    if names[0] == "proc" and len(names) == 3:
        own = names[1] in _OWN_PROCESS or (isinstance(names[1], Word) and names[1].shown() in ("$$", "$BASHPID"))
        if names[2] == "root":
            return TOP
        if names[2] == "cwd":
            return cwd if own and cwd else SOMEWHERE
        if names[2] == "fd" and own:
            return Path(ROOT, ("dev", "fd"))
    if names[0] == "proc" and len(names) == 4 and names[2] == "task":
        return Path(ROOT, tuple(names[:2]))
    if tuple(names) in _MACOS_ALIASES:
        return Path(ROOT, (names[1],))
    return TOP if names == ["System", "Volumes", "Data"] else None


def is_folders(name: Name) -> bool:
    return isinstance(name, Word) and len(name.pieces) == 1 and name.has(BELOW)


def is_every_entry(name: Name) -> bool:
    """Whether a name is a glob that picks nothing out, as `*`, `.*` and `.[!.]*` do."""
    if isinstance(name, str) or not name.has(STAR):
        return False
    return all(
        piece.strip(".") == "" and index == 0
        if isinstance(piece, str)
        else piece.kind != NAME and (piece.characters is None or piece.negated)
        for index, piece in enumerate(name.pieces)
    )


def file_name(word: Word) -> Word:
    """What follows the word's last slash."""
    names = [name for name in split_word(word, "/") if name.pieces]
    return names[-1] if names else word


def file_keys(word: Word, cwds: tuple[Path, ...], elsewhere: bool) -> list[str]:
    """The names under which a written file is remembered: its absolute path, or a text that no path on this disk is."""
    paths = dict.fromkeys(resolve(word, cwd) for cwd in cwds)
    return ["elsewhere:" * elsewhere + (path.text or "?" + path.shown()) for path in paths]


def is_url(word: Word) -> bool:
    scheme, found, _ = word.prefix.partition("://")
    return bool(found) and scheme.replace("+", "").isalnum()


def is_socket(word: Word) -> bool:
    """Whether bash opens a network connection where it is redirected to this word."""
    return word.prefix.startswith(("/dev/tcp/", "/dev/udp/"))
