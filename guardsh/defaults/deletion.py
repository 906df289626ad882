"""cmd.delete-tree: deleting or moving away a tree that is not the project's to lose."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.defaults.lists import as_written, is_made_again
from guardsh.defaults.patterns import is_one_of
from guardsh.model.parts import Part, upstream_of
from guardsh.model.paths import ANYWHERE, ROOT, TOP, Path, absolute, is_every_entry, is_folders, resolve
from guardsh.model.words import BELOW, LABEL, NAME, OVERRIDE, STAR, Gap, Word, joined
from guardsh.policy.model import Policy
from guardsh.programs.effects import Touch, roles, touched
from guardsh.programs.touches import kind_on_disk
from guardsh.rules.path_sets import listed
from guardsh.rules.places import Places, may_be, without_every_entry
from guardsh.system.hints import Iterator

_VITAL, _PROJECT, _OUTSIDE, _UNRESOLVED = range(4)  # the kinds of tree
_ORDERING = ("-1", "-t", "-r", "-S")
_GIT_STORE = ("objects", "refs", "logs", "HEAD", "packed-refs", "worktrees", "modules")


def find_deletion(touch: Touch, paths: list[Path], part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    word = touch.word
    if word.origins and touch.tree and touch.does == "remove" and (entries := _as_entries(word)):
        word, paths = entries, places.paths(entries, part)
    elif any(gap.nature == LABEL for gap in word.gaps):
        outcomes = _with_labels_settled(word)
        paths = [path for one in outcomes for path in places.paths(one, part, follow_last=touch.follows_link)]
    for path in paths:
        danger = None if _is_judged_by_its_start(word, part, places, policy) else _danger(path, part, places, policy)
        if danger is None or (danger[0] == _UNRESOLVED and part.lenient):
            continue
        kind, what = danger
        if kind == _OUTSIDE and _is_scratch_of_a_script(word, path, part, places):
            continue
        if touch.does == "move-away":
            is_tree = _moves_tree(kind, word, path, part, places)
        elif touch.does in ("write", "fill"):
            is_tree = kind < _OUTSIDE  # elsewhere it is more likely a copy of the tree
        else:
            may_recurse = kind < _OUTSIDE and bool(part.arguments.open_operands())
            is_tree = touch.tree or may_recurse or _takes_many(word, path, places)
        if is_tree:
            yield Finding("cmd.delete-tree", f"{word.shown()} is {what}", [(word, part)])
            return


def _as_entries(word: Word) -> Word | None:
    """With `*` for the names that a plain `ls` prints, as in `cd runs && ls -t | tail -n +4 | xargs rm -r`."""
    if len(word.gaps) != 1 or (not word.prefix and word.suffix):  # with no name, `$(ls)/x` is `/x`
        return None
    for source in upstream_of(word.origins):
        arguments = source.arguments
        if "lists-folder" in roles(arguments):
            is_plain = all(flag.spelling in _ORDERING for flag in arguments.flags) and len(arguments.operands) < 2
            if not is_plain or any(one.text is None for one in arguments.operands):
                return None
        elif not (source.feeders and word.nature and _passes_lines(source)):
            return None
    return joined((word.prefix, Gap(STAR, "*"), word.suffix), many=True)


def _with_labels_settled(word: Word) -> list[Word]:
    """With a name for each version or date in it, and with nothing, as where `git describe` fails.

    Unquoted, one may also split off names that stand alone.
    """
    name = Gap(NAME, "…", unknown=True)
    labels = [gap for gap in word.gaps if gap.nature == LABEL]
    outcomes = [joined(filling if one in labels else one for one in word.pieces) for filling in (name, "")]
    return [one for one in outcomes if one.pieces] + [Word((name,))] * word.splits


def _passes_lines(part: Part) -> bool:
    is_filter = any(clause["does"].endswith("lines") for clause in part.entry.table.get("prints", ()))
    return is_filter and not (touched(part.arguments) or part.arguments.has("--only-matching"))


def _is_judged_by_its_start(word: Word, part: Part, places: Places, policy: Policy) -> bool:
    """Whether it is `$TMPDIR/name` or in `$(pip cache dir)`, and would be harmless were that empty too.

    So is the variable of `${OUT:-dist}` where nothing sets it: the default is judged as another outcome.
    """
    first, rest = word.pieces[0], Word(word.pieces[1:])
    if not isinstance(first, Gap) or rest.unknown or ".." in rest.shown():
        return False
    if first.nature == OVERRIDE:
        return not (part.carrier or any(shell.open_ended for shell in part.shells))
    printers = policy.default("cmd.delete-tree").data["cache_printers"]
    is_cache = bool(first.origins) and all(is_one_of(printers, one, places, policy) for one in first.origins)
    if not rest.prefix.strip("/"):
        return is_cache and not rest.pieces
    return (is_cache or first.label == "$TMPDIR") and not places.is_vital(Path(ROOT, resolve(rest, TOP).names[:1]))


def _is_scratch_of_a_script(word: Word, path: Path, part: Part, places: Places) -> bool:
    """As `./configure` clears `conftest*`: a relative name that is not there yet can only be what the script makes."""
    if not part.lenient or part.elsewhere or word.prefix.startswith(("/", "..")) or len(part.cwds) != 1:
        return False
    here = part.cwds[0]
    below = path.below(here)
    if not (below and here.text and places.host.kind(here.text) == "folder"):
        return False
    return not any(may_be(below[0], name, places.budget) for name, _ in places.entries(here.text))


def _takes_many(word: Word, path: Path, places: Places) -> bool:
    """Whether it destroys as much as a recursive deletion: all that a search found, or all that a folder holds."""
    folder = without_every_entry(path)
    if any(gap.kind == BELOW and not gap.unknown for gap in word.gaps):
        return True
    if folder.anchor == ANYWHERE:
        return folder != path and not (folder.names or word.prefix)  # `"$DIR"/*` is `/*` when DIR is empty
    is_in_home = bool(places.in_a_home(folder)) and folder != places.project
    return folder != path and (places.is_vital(folder) or is_in_home)


def _moves_tree(kind: int, word: Word, path: Path, part: Part, places: Places) -> bool:
    """Moving one file is ordinary wherever it is, so outside the project there must be a sign of a folder."""
    if kind == _UNRESOLVED:
        return without_every_entry(path).names == () and path.names != ()
    if kind != _OUTSIDE:
        # Moving all entries into a folder of the project's own only reorders it.
        target = part.arguments.values("-t") or part.arguments.operands[-1:]
        own = places.project
        stays = own and all(one.below(own) is not None for last in target for one in places.paths(last, part))
        return not (stays and kind == _PROJECT)
    last = path.names[-1] if path.names else ".."
    if word.suffix.endswith("/") or is_every_entry(last) or any(one.text == "/dev/null" for one in part.words):
        return True
    on_disk = kind_on_disk(path, part, places.host)
    near_top = (
        len(places.in_a_home(path) or ()) == 1
        or (path.anchor == ROOT and len(path.names) <= 1)
        or word.prefix.startswith("..")
    )
    return on_disk == "folder" or (on_disk is None and near_top and isinstance(last, str) and "." not in last[1:])


def _danger(path: Path, part: Part, places: Places, policy: Policy) -> tuple[int, str] | None:
    """The kind of tree that the path is, and what to call it."""
    data = policy.default("cmd.delete-tree").data
    if listed(as_written(path), data["litter"], places):
        return None
    if path.anchor == ANYWHERE:
        return None if is_made_again(path, part, places, policy) else (_UNRESOLVED, "a path that cannot be resolved")
    folder = without_every_entry(path)
    project = None if part.elsewhere and not part.context.mounts else places.project
    if folder.anchor == ROOT and not folder.names:
        return _VITAL, "the root folder"
    if places.in_a_home(folder) == () or _may_hold(folder, places.home, places):
        is_home = len(folder.names) >= min(len(places.home.names), 2) or folder.names == ("root",)
        return _VITAL, "a home folder" if is_home else "where the homes are"
    if project and _may_hold(folder, project, places):
        is_project = len(folder.names) == len(project.names)
        return (_PROJECT, "the project itself") if is_project else (_VITAL, "a folder that holds the project")
    inside = folder.below(project) if project else None
    if inside is not None:
        return (_VITAL, "the project's git history") if _is_git_store(inside, places) else None
    if places.in_temp(path) or listed(path, data["caches"], places, by_name=True) or _in_cache_home(path, places):
        return None
    if places.is_vital(folder) and len(folder.names) <= 2:
        return _VITAL, "a system folder"
    return None if is_made_again(path, part, places, policy) else (_OUTSIDE, "a tree outside the project")


def _may_hold(folder: Path, place: Path, places: Places) -> bool:
    """Whether the folder is, or is a glob that makes, `place` or one above it."""
    if folder.anchor != place.anchor or len(folder.names) > len(place.names):
        return False
    return folder.ups == place.ups and all(
        may_be(*pair, places.budget) for pair in zip(folder.names, place.names, strict=False)
    )


def _is_git_store(inside: tuple[str | Word, ...], places: Places) -> bool:
    names = [name for name in inside if not is_folders(name)]
    if not names or not may_be(names[0], ".git", places.budget):
        return False
    return len(names) == 1 or any(may_be(names[1], name, places.budget) for name in _GIT_STORE)


def _in_cache_home(path: Path, places: Places) -> bool:
    chosen = absolute(places.host.environment.get("XDG_CACHE_HOME", ""))
    return not places.is_vital(chosen) and path.below(chosen) is not None
