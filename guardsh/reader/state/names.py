"""The names of files that fill a glob. Each is taken for one word and for data, unless one is seen that is not."""

from __future__ import annotations

from guardsh.model.globs import may_equal
from guardsh.model.paths import ROOT, Path, resolve
from guardsh.model.words import BELOW, NAME_KINDS, Budget, Gap, PastBound, Word, joined, known, split_word
from guardsh.reader.state.walker import Walker
from guardsh.system.hints import Iterable

BLANKS = " \t\n"
MAX_ENTRIES = 1000  # that are looked at for one glob, nearest first
MATCHING_STEPS = 30_000  # past these, one of the names with a mark is taken to match

_PARTING = dict.fromkeys(map(ord, BLANKS + "'\";&|<>()"), " ")


def is_name(piece: str | Gap) -> bool:
    return isinstance(piece, Gap) and piece.kind in NAME_KINDS and not (piece.nature or piece.origins)


def may_hold(walker: Walker, word: Word, marks: Iterable[str] = BLANKS) -> bool:
    """Whether a name in the word may have one of the marks: one that the command has made, or one on disk."""
    if walker.context.lenient or not any(map(is_name, word.pieces)):
        return False
    if has_made_name(walker, marks):
        return True
    # The word may be a line of code, or only the end of a path that a variable holds.
    spaced = joined(piece.translate(_PARTING) if isinstance(piece, str) else piece for piece in word.pieces)
    held = [one for values in walker.state.variables.values() for value in values for one in value.words]
    words, names = (word, *split_word(spaced, " "), *held), {id(gap) for gap in word.gaps if is_name(gap)}
    globs = [one for one in dict.fromkeys(words) if not names.isdisjoint(map(id, one.gaps))]
    walker.budget.spend(len(words) // 4 + 10 * len(globs) * len(walker.state.cwds))
    keys = [(resolve(glob, cwd), marks) for glob in globs for cwd in walker.state.cwds if not walker.context.elsewhere]
    for key in keys:
        if key not in walker.looked_at:
            walker.looked_at[key] = _is_on_disk(walker, *key)
    return any(walker.looked_at[key] for key in keys)


def _is_on_disk(walker: Walker, path: Path, marks: Iterable[str]) -> bool:
    glob, budget = path.word(), Budget(MATCHING_STEPS)
    if path.anchor != ROOT or path.text:
        return False
    top = glob.prefix.rpartition("/")[0]
    seen, folders, is_unmarked = 0, [top], frozenset(marks).isdisjoint
    for folder in folders:
        entries = walker.host.entries(folder or "/")[: MAX_ENTRIES - seen]
        walker.budget.spend(5 + len(entries) // 4)
        marked = [name for name, _ in entries if not is_unmarked(folder[len(top) :] + name)]
        try:
            if any(may_equal(glob, known(f"{folder}/{name}"), budget) for name in marked):
                return True
        except PastBound:
            return True
        if (seen := seen + len(entries)) == MAX_ENTRIES:
            break
        if glob.has(BELOW) or folder.count("/") + 1 < len(path.names):
            folders += [f"{folder}/{name}" for name, is_folder in entries if is_folder]
    return False


def has_made_name(walker: Walker, marks: Iterable[str]) -> bool:
    def is_marked(word: Word) -> bool:
        return any(mark in piece for piece in word.pieces if isinstance(piece, str) for mark in marks)

    earlier = () if walker.context.lenient else walker.found.parts
    walker.budget.spend(len(earlier) // 4)
    for part in earlier:
        if any(map(is_marked, (*part.words, *part.writes))):
            from guardsh.programs.effects import made_paths

            if any(map(is_marked, made_paths(part))):
                return True
    return False
