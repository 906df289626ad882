"""Every file that a part reads or changes: by its redirections, by its table, and as the reader found."""

from __future__ import annotations

import posix
import stat

from guardsh.model.parts import Part
from guardsh.model.paths import Path, file_keys, file_name, is_socket, is_url, resolve
from guardsh.model.words import STAR, Budget, Word, known
from guardsh.programs.effects import Touch, clauses, host_length, roles, touched
from guardsh.programs.shell_line import SHELLS, ShellLine
from guardsh.system.files import file_mode
from guardsh.system.host import Host

REMOVING = ("untracked", "worktree", "submodules")  # of the kinds that git discards
_CHANGING_STATEMENTS = {"delete", "drop", "update", "replace", "truncate", "alter", ".read", ".restore"}
_FEW_PARTS = 50  # each part looks through all the others
_LONGEST_PATCH = 4 << 20
_SURELY_SAVED_BYTES = 64 << 20


def possible_touches(part: Part) -> list[Touch]:
    """With files on other hosts, and with each place where a copy may end up."""
    found = [Touch("read", word) for word in part.reads]
    found += [Touch("append" if word in part.appends else "write", word) for word in part.writes]
    found += [Touch("remove", word, tree=True) for word in part.removes]
    if part.program in SHELLS and not ((line := ShellLine(part.words)).has_command or line.reads_stdin):
        found += [Touch("load", word) for word in line.operands[:1]]
    for arguments in part.readings if part.entry.table else ():
        if not arguments.asks_for_help() or "ignores-help" in arguments.program.listed("roles"):
            own = touched(arguments)
            if part.entry.has_form("filter-or-file"):
                own = [touch for touch in own if not _is_filter(touch.word, arguments.operands, part)]
            added_to = [touch.word for touch in own if touch.does == "append"]
            found += [touch for touch in own if touch.does != "fill" or touch.word not in added_to]
    distinct = {(touch.does, touch.word, touch.tree, touch.source): touch for touch in found}
    return [touch for touch in distinct.values() if touch.word.text != "" and not is_socket(touch.word)]


def files_read(part: Part) -> list[Word]:
    """Those whose content may come out of it."""
    return [touch.word for touch in possible_touches(part) if touch.does == "read"]


def with_passing_feeders(part: Part) -> list[Part]:
    """The part, and each that hands it a whole file, as `cat` does."""
    return [part, *(one for one in part.upstream() if "passes-whole" in roles(one.arguments))]


def kind_on_disk(path: Path, part: Part, host: Host) -> str | None:
    """As `Host.kind`. None too where the path is not known, or is on another host."""
    return host.kind(path.text) if path.text and not part.elsewhere else None


def _is_filter(word: Word, operands: list[Word], part: Part) -> bool:
    """yq takes its first operand for a file only where there is one of that name."""
    operands = operands[bool(operands and operands[0].text in part.entry.listed("code")) :]
    has_other_input = len(operands) > 1 or part.feeders or part.inputs or part.reads
    return bool(operands and word is operands[0] and has_other_input) and not (
        part.elsewhere or part.written_into(word) or _may_be_there(word, part)
    )


def texts_in(file: Word, part: Part, host: Host, limit: int) -> list[Word]:
    """What the command has put into the file by then, or else what the disk has, in each file that a glob names."""
    held = part.written_into(file) or file_keys(file, part.cwds, part.elsewhere)
    for path in (resolve(file, cwd) for cwd in part.cwds if file.has(STAR) and not (file.unknown or part.elsewhere)):
        from guardsh.model.globs import may_equal

        folder, glob = path.parent().text, file_name(file)
        names = [name for name, _ in host.entries(folder)] if folder else []
        held = [*held, *[f"{folder}/{name}" for name in names if may_equal(glob, known(name), Budget(1 << 60))][:100]]
    return [one if isinstance(one, Word) else known((one[:1] == "/" and host.read(one, limit)) or "") for one in held]


def patched(part: Part, host: Host) -> list[Touch]:
    """The files that it changes by a patch in its words, its input, a file that it reads, or one from `cat`."""
    arguments = part.arguments
    if not (part.entry.table and any("patched" in clause for clause in clauses(arguments, "effects"))):
        return []
    if arguments.asks_for_help() or any(touch.does == "edit" for touch in touched(arguments)):
        return []  # a file that the words name takes the place of those in the patch
    from guardsh.programs.patches import patched_names

    files = [(touch.word, one) for one in with_passing_feeders(part) for touch in possible_touches(one) if touch.reads]
    texts = [*part.words, *part.inputs, *(text for file in files for text in texts_in(*file, host, _LONGEST_PATCH))]
    return [Touch("edit", known(name)) for text in texts for name in patched_names(text.shown(), arguments)]


def touches(part: Part, host: Host) -> list[Touch]:
    """The files on the part's own host. The disk says whether `cp a b` writes `b` or `b/a`."""
    return [
        touch
        for touch in possible_touches(part) + patched(part, host)
        if not (is_url(touch.word) or host_length(touch.word, part.arguments) or touch.word.text == "-")
        and (touch.folder is None or (touch.word is not touch.folder) in _is_folder(touch.folder, part, host))
    ]


def may_lose(part: Part, parts: list[Part], host: Host, *, by_removal: bool = False) -> bool:
    """Whether something is there that the part may destroy, or another of the parts may move it there."""
    if part.elsewhere or not host.kind("/"):
        return False
    kinds = discards(part)
    repacks = "ending" in part.entry.table and part.arguments.has("-f")
    if {*kinds} & {*REMOVING} or (not by_removal and (kinds or repacks or unpacks(part) or changes_database(part))):
        return True
    words = [touch.word for touch in touches(part, host) if (touch.does == "remove" if by_removal else touch.loses)]
    if not words or (by_removal and len(parts) == 1 and _are_small_files(words, part)):
        return False
    if any(_may_be_there(word, part) for word in words):
        return True
    return len(parts) > _FEW_PARTS or any(other is not part and _moves_or_links(other) for other in parts)


def discards(part: Part) -> list[str]:
    """What it throws away of a repository's work. The name of a branch selects no edits."""
    arguments = part.arguments
    if "discards" not in arguments.program.table or arguments.asks_for_help():
        return []
    names_files = arguments.has("--pathspec-from-file", "--stdin") or any(
        _may_be_there(word, part) or not set("*?[:").isdisjoint(word.prefix) for word in arguments.operands
    )
    kinds = [clause["does"] for clause in clauses(arguments, "discards")]
    return [kind for kind in kinds if kind not in ("reflogs", "unreachable") and (kind != "named-edits" or names_files)]


def unpacks(part: Part) -> bool:
    return any(clause["does"] == "unpack" for clause in clauses(part.arguments, "effects"))


def changes_database(part: Part) -> bool:
    """Whether it may change or drop what an embedded database holds. Statements that cannot be seen may do so."""
    if "embedded" not in roles(part.arguments) or part.arguments.has("-readonly"):
        return False
    words = (*part.words, *part.inputs)
    text = "".join(one if one.isalnum() or one in "._" else " " for word in words for one in word.shown().lower() + " ")
    is_unseen = bool(part.reads or part.feeders) or any(word.unknown for word in part.words)
    return is_unseen or part.arguments.has("-f", "-init") or not _CHANGING_STATEMENTS.isdisjoint(text.split())


def _may_be_there(word: Word, part: Part) -> bool:
    starts = [""] if word.prefix[:1] == "/" else [cwd.text for cwd in part.cwds]
    if word.text is None or None in starts:
        return True
    modes = [file_mode(f"{start}/{word.text}", follow=False) for start in starts]
    return any(stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode) for mode in modes)


def _are_small_files(words: list[Word], part: Part) -> bool:
    """Whether their sizes alone show that they pass no limit of a save."""
    starts = [cwd.text for cwd in part.cwds]
    if None in starts or len(words) > 1000 or any(word.text is None for word in words):
        return False
    paths = [word.prefix if word.prefix[:1] == "/" else f"{start}/{word.text}" for word in words for start in starts]
    try:
        found = [posix.lstat(path) for path in paths]
    except (OSError, ValueError):
        return False
    return all(stat.S_ISREG(one.st_mode) for one in found) and sum(one.st_size for one in found) < _SURELY_SAVED_BYTES


def _moves_or_links(part: Part) -> bool:
    table = part.arguments.program.table
    return "ending" in table or any(clause["does"] in ("move", "link") for clause in table.get("effects", ()))


def _is_folder(word: Word, part: Part, host: Host) -> set[bool]:
    """Each answer that there may be. What is not there yet may be made a folder first, unless it is named as a file."""
    answers = set()
    for path in (resolve(word, cwd) for cwd in part.cwds):
        kind = kind_on_disk(path, part, host)
        has_ending = "." in word.suffix.rpartition("/")[2].lstrip(".").removesuffix(".d")
        answers |= {kind == "folder"} if kind else {False, not has_ending}
    return answers
