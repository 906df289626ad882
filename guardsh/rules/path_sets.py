"""A fixed list of paths, such as the system's files, and whether a command's path names one."""

from __future__ import annotations

from guardsh.model.caches import keep
from guardsh.model.paths import ANYWHERE, ROOT, Name, Path, is_every_entry, is_folders
from guardsh.model.words import STAR, Gap, Word, joined
from guardsh.rules.places import Places, may_be
from guardsh.system.hints import Iterable

_MAX_INDEXES = 64
_INDEXES: dict[tuple[str, ...], dict[str, list[tuple[str, str, list[str]]]]] = {}


def listed(path: Path, patterns: Iterable[str], places: Places, *, by_name: bool = False) -> str | None:
    """A pattern that names the path.

    A pattern starts with `/`, `~/` or `**/`, may hold `*` in a name, and may end in `/**` for a folder and all in it.
    With `by_name`, a glob counts only where it spells out some of the name.
    """
    places.budget.spend(10)
    if path.lead is None and (path.text or all(isinstance(name, str) for name in path.names)):
        # Most paths lack some text that the pattern spells out, which is quick to see.
        index, text = _index(tuple(patterns)), (path.text or "/".join(map(str, path.names))).lower()
        indexed = [entry for name in ("*", *text.split("/")) if name in index for entry in index[name]]
        patterns = [one for one, last, spelled in indexed if last in text and all(map(text.__contains__, spelled))]
    starts = _starts(path, places) if patterns else {}
    for pattern in patterns:
        start, *wanted = pattern.split("/")
        places.budget.spend(2 * len(starts[start]))
        if any(_matches(names, wanted, places, by_name) for names in starts[start]):
            return pattern
    return None


def _index(patterns: tuple[str, ...]) -> dict[str, list[tuple[str, str, list[str]]]]:
    """The patterns by their first name, or under "*" where that is a glob, each with its last text and its others."""
    index = _INDEXES.get(patterns)
    if index is None:
        index = {}
        for pattern in patterns:
            names = pattern.lower().split("/")[1:]
            spelled = [piece for name in reversed(names) for piece in name.split("*") if piece]
            entry = pattern, "".join(spelled[:1]), spelled[1:]
            index.setdefault("*" if "*" in names[0] else names[0], []).append(entry)
        keep(_INDEXES, patterns, index, _MAX_INDEXES)  # only once it is whole, since another thread may take it at once
    return index


def _starts(path: Path, places: Places) -> dict[str, list[tuple[Name, ...]]]:
    """For each way that a pattern may start, the runs of the path's names that can be compared with it."""
    starts: dict[str, list[tuple[Name, ...]]] = {"": [], "~": [], "**": []}
    for known_part in filter(None, (path, path.lead)):
        names = known_part.names
        starts["**"] += [names[index:] for index in range(max(len(names) - 8, 0), len(names))]
        if known_part.anchor == ROOT:
            starts[""].append(names)
            starts["~"] += filter(None, [places.in_a_home(known_part)])
        elif known_part.anchor == ANYWHERE or known_part.ups:
            # Where it starts is not known, so a hidden name or `etc` is taken at its word.
            tail = next((names[i:] for i, name in enumerate(names) if str(name)[0] == "." or name == "etc"), ())
            starts["" if tail[:1] == ("etc",) else "~"] += filter(None, [tail])
    return starts


def _matches(names: tuple[Name, ...], wanted: list[str], places: Places, by_name: bool) -> bool:
    whole_folder = wanted[-1] == "**"
    wanted = wanted[:-1] if whole_folder else wanted
    names = tuple(name for name in names if not is_folders(name))
    if len(names) < len(wanted) or (len(names) > len(wanted) and not whole_folder):
        return False
    return all(_same(name, text, places, by_name) for name, text in zip(names, wanted, strict=False))


def _same(name: Name, wanted: str, places: Places, by_name: bool) -> bool:
    if wanted == "*":
        return True
    if by_name and isinstance(name, Word) and len((name.prefix + name.suffix).strip(".")) < 2:
        return False
    if "*" not in wanted:
        return name.lower() == wanted.lower() if isinstance(name, str) else may_be(name, wanted, places.budget)
    start, _, end = wanted.partition("*")
    word = Word((name,)) if isinstance(name, str) else name
    # Two globs nearly always meet somewhere, so the command's must spell out the end that the pattern does.
    if word.text is None and not (word.prefix if start else word.suffix or (not by_name and is_every_entry(word))):
        return False
    from guardsh.model.globs import may_equal

    return may_equal(word, joined((start, Gap(STAR, "*"), end)), places.budget, fold=True)
