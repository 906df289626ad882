"""What a program does with the files that its words name, by the clauses of its table. docs/programs.md has them."""

from __future__ import annotations

from guardsh.model.arguments import Arguments
from guardsh.model.parts import Part
from guardsh.model.paths import is_url
from guardsh.model.words import Word, joined, known, split_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.model.arguments import Table

READING = ("read", "load", "send")
OVERWRITING = ("fill", "write", "edit", "erase")
OF_THE_ENTRY = ("remove", "move-away", "replace")  # these do not follow a link in the last name
# What each does to its source and to its target.
TRANSFERS = {"copy": ("read", "write"), "move": ("move-away", "replace"), "link": ("link-to", "replace")}
OPERANDS = {
    "all": slice(None),
    "first": slice(1),
    "second": slice(1, 2),
    "rest": slice(1, None),
    "last": slice(-1, None),
    "sources": slice(-1),
}


class Touch:
    """One thing done to one file. With `tree`, it is done to all that a folder holds.

    The target of a copy has its `source`. Where it is that name inside the last operand, `folder` is that operand.
    """

    __slots__ = ("does", "word", "tree", "source", "folder")

    def __init__(
        self, does: str, word: Word, tree: bool = False, source: Word | None = None, folder: Word | None = None
    ) -> None:
        self.does = does
        self.word = word
        self.tree = tree
        self.source = source
        self.folder = folder

    @property
    def reads(self) -> bool:
        return self.does in (*READING, "move-away")

    @property
    def writes(self) -> bool:
        return self.does not in (*READING, "link-to")

    @property
    def loses(self) -> bool:
        """Whether content goes that somebody may want back."""
        return self.does in (*OVERWRITING, "remove") or self.source is not None

    @property
    def follows_link(self) -> bool:
        return self.does not in OF_THE_ENTRY


def roles(arguments: Arguments) -> list[str]:
    return arguments.program.listed("roles")


def connects_as(arguments: Arguments, role: str) -> bool:
    """Whether it has the role, and is not used in a way in which its table says that it contacts nobody."""
    described = "contacts" in arguments.program.keys
    return role in roles(arguments) and (not described or bool(clauses(arguments, "contacts")))


def clauses(arguments: Arguments, key: str) -> list[Table]:
    """Those that hold for these words. What a program says of hosts and statements holds for its subcommands too."""
    entries = arguments.program.lineage if key in ("contacts", "statements") else [arguments.program]
    return [clause for entry in entries for clause in entry.table.get(key, ()) if arguments.holds(clause)]


def touched(arguments: Arguments) -> list[Touch]:
    """With files on other hosts, and with each place where a copy may end up."""
    if arguments.touches is None:
        arguments.touches = _touched(arguments)
    return arguments.touches


def _touched(arguments: Arguments) -> list[Touch]:
    found = []
    for clause in clauses(arguments, "effects"):
        tree = "tree" in clause and (not clause["tree"] or arguments.has(*clause["tree"].split()))
        folders = arguments.values(*clause.get("into", "").split())
        if clause["does"] not in TRANSFERS:
            words = [word for word in named(arguments, clause) if word.pieces and word.text != "-"]
            words = [_inside(folder, word) for folder in folders[-1:] for word in words] or words
            found += [Touch(clause["does"], word, tree) for word in words]
            continue
        to_source, to_target = TRANSFERS[clause["does"]]
        for source, target, folder in _transfers(arguments, clause):
            leaves = host_length(target, arguments) or (target.unknown and "remote-paths" in roles(arguments))
            if leaves and not host_length(source, arguments):
                found.append(Touch("send", source, tree))
            found += (Touch(to_source, source, tree), Touch(to_target, target, tree, source, folder))
    return found


def copies(arguments: Arguments) -> list[tuple[str, Word, Word]]:
    """Each source with where it may end up."""
    transfers = [clause for clause in clauses(arguments, "effects") if clause["does"] in TRANSFERS]
    return [(one["does"], source, target) for one in transfers for source, target, _ in _transfers(arguments, one)]


def _transfers(arguments: Arguments, clause: Table) -> list[tuple[Word, Word, Word | None]]:
    folders, operands = arguments.values(*clause.get("into", "").split()), arguments.operands
    alone = len(operands) == 1 and not operands[0].many
    sources = operands if folders or len(operands) == 1 else operands[:-1]
    targets = folders or ([known(".")] * (clause["does"] == "link") if alone else operands[-1:])
    found: list[tuple[Word, Word, Word | None]] = []
    for source, target in ((source, target) for source in sources for target in targets):
        names = [name for name in split_word(source.after(host_length(source, arguments)), "/") if name.pieces]
        name = Word((names[-1] if names else source).pieces, source.many)
        is_remote_home = target.suffix.endswith(":") and host_length(target, arguments)
        inside = _inside(joined((*target.pieces, ".")) if is_remote_home else target, name)
        if arguments.has(*clause.get("onto", "").split()) or ("slash" in clause and source.suffix.endswith("/")):
            found.append((source, target, None))
        elif folders or len(sources) > 1 or target.suffix.endswith("/") or target.text == ".":
            found.append((source, inside, None))
        else:
            found += ((source, inside, target), (source, target, target))
    return found


def made_paths(part: Part) -> list[Word]:
    """The files that the part may bring into being."""
    touches = touched(part.arguments) if part.entry.table else ()
    return [*part.writes, *(one.word for one in touches if one.writes and one.does not in ("remove", "move-away"))]


def _inside(folder: Word, name: Word) -> Word:
    return joined((*folder.pieces, "" if folder.suffix.endswith("/") else "/", *name.pieces), name.many)


def host_length(word: Word, arguments: Arguments) -> int:
    """The length of the `host:` or `s3:` that a remote file starts with, and 0 for a local one."""
    start = word.prefix.partition("/")[0]
    colon = start.find(":", max(start.find("]"), 0))
    return colon + 1 if colon > 0 and "remote-paths" in roles(arguments) else 0


def named(arguments: Arguments, clause: Table) -> list[Word]:
    return [word for place in clause["to"].split() for word in _words(arguments, place)]


def _words(arguments: Arguments, place: str) -> list[Word]:
    operands = arguments.operands
    if place in OPERANDS:
        return operands[OPERANDS[place]]
    if place[0] == "-":
        return arguments.values(place)
    if place[0] == "+":
        return [word for flag in arguments.named(place[1:]) for word in flag.more]
    if place[0] in "@<:":
        words = [word for word in _words(arguments, place[1:]) if not is_url(word)]
        return [split_word(rest, ";")[0] for word in words for rest in split_word(word, place[0])[1:2]]
    if place[0] == "{":
        return [one for word in _words(arguments, place[1:-1]) for one in _alternatives(word)]
    every = [*operands, *(value for flag in arguments.flags for value in (flag.value, *flag.more) if value)]
    if place.endswith(("=", ":", "/")):
        return [word.after(len(place)) for word in every if word.prefix.lower().startswith(place)]
    if place == "urls":
        return [word for word in every if is_url(word)]
    names = [word.shown().partition("?")[0].rpartition("/")[2] for word in (*operands, *arguments.values("--url"))]
    return [known(name or "index.html") for name in names]


def _alternatives(word: Word) -> list[Word]:
    """The names that a program makes of `a{b,c}` by itself."""
    start, _, rest = (word.text or "").partition("{")
    choices, closed, end = rest.partition("}")
    return [known(start + choice + end) for choice in choices.split(",")] if closed else [word]
