"""Goes through a command's parts in order, and finds the files that they would destroy."""

from __future__ import annotations

import posix
import stat

from guardsh.losses.disk import Disk, is_folder, is_vague, join
from guardsh.losses.rebuilt import Rebuilt
from guardsh.losses.tally import MOST_BYTES, MOST_FILES, NO_ROOM, TOO_LARGE, TOO_MANY, Losses
from guardsh.model.parts import Part
from guardsh.model.paths import absolute, file_name
from guardsh.model.words import ANY, Word, join_words, known, split_word
from guardsh.policy.model import Policy
from guardsh.programs.effects import Touch, host_length
from guardsh.programs.touches import changes_database, discards, touches, unpacks
from guardsh.rules.places import Places
from guardsh.system.files import file_mode, folder_of, is_within
from guardsh.system.hints import Callable, Collection, Iterator

# How surely the command destroys a path. The surest are saved first, and nobody is asked about a guess.
# An EDITED file is work by git's own word, in whatever folder it lies.
EDITED, SURE, LIKELY, GUESS = range(4)
MOST_GUESSED_BYTES = 128 << 20
_DATABASE_FILES = ("", "-wal", ".wal")
_LARGEST_SOURCE_FILE = 256 << 10
_LARGEST_MOVED_FILE = 32 << 20


class Target:
    """`spared` are paths in its tree that the part leaves alone."""

    __slots__ = ("part", "path", "removed", "tree", "level", "spared")

    def __init__(
        self, part: Part, path: str, removed: bool, tree: bool, level: int, spared: Collection[str] = ()
    ) -> None:
        self.part, self.path, self.removed, self.tree = part, path, removed, tree
        self.level, self.spared = level, spared


def survey(
    parts: list[Part],
    places: Places,
    policy: Policy,
    *,
    room: int = MOST_BYTES,
    only_removals: bool = False,
    spared: Callable[[str], bool] | None = None,
) -> Losses:
    """With `only_removals`, it leaves out what is overwritten and what is guessed, as a judge may."""
    return _Survey(parts, places, policy, only_removals, spared).tally(room)


class _Survey:
    def __init__(
        self,
        parts: list[Part],
        places: Places,
        policy: Policy,
        only_removals: bool,
        spared: Callable[[str], bool] | None,
    ) -> None:
        self.spared = spared
        self.places = places
        self.only_removals = only_removals
        self.rebuilt = Rebuilt(places, policy)
        self.disk = Disk(places.host, self.rebuilt)
        self.searches = [part for part in parts if part.entry.has_form("find", "fd")]
        self.disk.hidden_too = bool(self.searches) or any(word.text == "dotglob" for one in parts for word in one.words)
        self.disk.any_case = any(one.arguments.has("-iname", "-ipath") for one in self.searches)
        self.shredded: set[str] = set()
        self.created: set[str] = set()
        self.parts = parts
        self.targets = [target for part in parts if not part.elsewhere for target in self._targets(part)]

    def tally(self, room: int) -> Losses:
        """Committed files are copied too while all fits: that is quicker than asking git, and outlasts `.git`."""
        losses = self._tally(room, set())
        if past_limit := [path for path, why in losses.missed.items() if why in (TOO_LARGE, TOO_MANY, NO_ROOM)]:
            from guardsh.losses.git import committed

            removed = [target.path for target in self.targets if target.removed]
            if files := committed(past_limit, removed, self.places.host):
                losses = self._tally(room, files)
                losses.missed |= dict.fromkeys(losses.left_to_git, "committed, so `git restore` brings it back")
        if self.disk.is_exhausted:
            losses.missed[losses.project] = "too many files to look through"
        return losses

    def _tally(self, room: int, committed: set[str]) -> Losses:
        losses = Losses(self.rebuilt.project or self.places.host.real_path(self.places.workdir.text or "/"), room)
        targets = [one for one in self.targets if not self.only_removals or (one.removed and one.level < GUESS)]
        for target in sorted(targets, key=lambda one: (one.level == GUESS, not one.removed, one.level)):
            if target.level == GUESS:
                losses.room = min(losses.room, losses.size + MOST_GUESSED_BYTES)
            mode = file_mode(target.path, follow=False)
            is_settled = self.only_removals and target.part in losses.only_copies
            if not mode or is_settled:
                continue
            if target.level == EDITED or not self.rebuilt.covers(target.path, stat.S_ISDIR(mode)):
                self._add(target, losses, committed)
            elif target.tree or not stat.S_ISDIR(mode):
                self._add_edits(target, target.path, losses)
        return losses

    def _add(self, target: Target, losses: Losses, committed: set[str]) -> None:
        path, spared, shredded, is_made = target.path, target.spared, self.shredded, self.rebuilt.is_made
        made: list[str] = []

        def leaves_out(one: str, is_folder: bool) -> bool:
            if one in committed:
                losses.left_to_git.append(one)
            if self.spared and not is_folder and self.spared(one):
                return True
            if is_made(one, is_folder):
                made.append(one)
                return True
            return one in committed or one in spared or one in shredded

        added = losses.add(path, target.tree, leaves_out)
        for one in made:
            self._add_edits(target, one, losses)
        if target.level == GUESS and path in losses.missed:
            losses.missed[path] = "the command only may touch it, and there are too many such files"
        if added and target.part not in losses.parts[-1:]:
            losses.parts.append(target.part)
        if not target.removed:
            losses.unsure.discard(path)
        elif added:
            losses.note_folders_above(path)
            losses.unsure.update(added if target.level != SURE else ())
        elif target.level < GUESS and losses.missed.get(path) in (TOO_LARGE, TOO_MANY):
            losses.only_copies.setdefault(target.part, path)

    def _add_edits(self, target: Target, made: str, losses: Losses) -> None:
        """No build brings back an edit to a file that git tracks, as in a `build` that holds the build's scripts."""
        for path in () if self.only_removals or made in target.spared else self.rebuilt.edited_in(made):
            if path not in self.shredded:
                self._add(Target(target.part, path, target.removed, False, target.level), losses, set())

    def _targets(self, part: Part) -> Iterator[Target]:
        host = self.places.host
        found = touches(part, host)
        transfers = [(touch, list(self._transfers(touch, part))) for touch in found if touch.source]
        mirrored = {target: source for touch, pairs in transfers for source, target in pairs if touch.does == "write"}
        for touch in found:
            if touch.does == "shred":
                paths = self.disk.paths(touch.word, part.cwds)
                self.shredded.update(origin for path in paths for origin in self.disk.origins(path, True))
            elif touch.does == "create":
                self.created.update(self.disk.paths(touch.word, part.cwds))
            elif touch.does == "replace" and (ending := part.entry.table.get("ending")):
                for path, level in self._named(touch.word, part):  # the packed file is then the only copy
                    other = path.removesuffix(ending) if path.endswith(ending) else path + ending
                    self.disk.note(path, other)
                    yield from [Target(part, other, False, False, level)] * part.arguments.has("-f")
            elif touch.loses and not touch.source and (touch.does == "remove" or not self.only_removals):
                yield from self._destroyed(touch, part, mirrored)
        moved = {touch.word for touch in found if touch.does == "move-away"}
        linked = {touch.word for touch in found if touch.does == "link-to"}
        for touch, pairs in transfers:
            for source, target in pairs:
                yield from self._landed_on(source, target, touch, part, touch.source in moved)
            if touch.source in moved and not self.only_removals:
                yield from self._moved_onto_each_other(pairs, part)
            if touch.source in moved or touch.source in linked:
                self._note(touch, pairs, part, touch.source in moved)
        if kinds := discards(part):
            from guardsh.losses.git import discarded, stashed_by

            for kind in kinds + stashed_by(self.parts, part, kinds):
                for path, removed, spared in discarded(kind, part, self.disk, host, self.only_removals):
                    yield Target(part, path, removed, True, SURE if removed else EDITED, spared)
        if not self.only_removals and changes_database(part):
            paths = [path for word in part.arguments.operands[:1] for path in self.disk.paths(word, part.cwds)]
            files = [one for path in paths for one in self.disk.origins(path, True) if not is_folder(one)]
            yield from (Target(part, one + end, False, False, LIKELY) for one in files for end in _DATABASE_FILES)
        if not self.only_removals and unpacks(part):
            from guardsh.losses.listings import unpacked

            for word in unpacked(part, found, self.disk):
                paths = self.disk.paths(word, part.cwds)
                yield from (Target(part, path, False, False, LIKELY) for path in paths if not is_folder(path))

    def _named(self, word: Word, part: Part) -> list[tuple[str, int]]:
        """Each path that the word may name, and how surely."""
        if word.has(ANY):
            if self.only_removals:
                return []
            from guardsh.losses.listings import spelled_out

            words = spelled_out(word, part, self.disk, self.places.host)
            return [(path, GUESS) for one in words for path in self.disk.paths(one, part.cwds)]
        paths = self.disk.paths(word, part.cwds)
        level = GUESS if is_vague(word) else SURE if len(part.cwds) == 1 or word.prefix[:1] == "/" else LIKELY
        if not (paths and self.searches):
            return [(path, level) for path in paths]
        from guardsh.losses.searches import selection

        selects = selection(word, part, self.searches, self.disk)
        if selects is None:
            return [(path, level if word.text is not None else max(level, LIKELY)) for path in paths]
        chosen = [(path, selects(path)) for path in paths]
        return [(path, LIKELY if surely else max(level, LIKELY)) for path, surely in chosen if surely is not False]

    def _destroyed(self, touch: Touch, part: Part, mirrored: dict[str, str]) -> Iterator[Target]:
        disk, removed = self.disk, touch.does == "remove"
        if not removed and touch.word.unknown and not touch.word.has(ANY):
            return  # a name made of the date or the like is a new one
        for path, level in self._named(touch.word, part):
            origins = disk.origins(path, touch.follows_link)
            if removed and path in mirrored:
                yield from self._not_in(mirrored[path], path, part)
            elif removed and touch.tree:
                # `find -delete` takes a folder only once it has emptied it.
                tree = part not in self.searches
                yield from (Target(part, one, True, tree, level) for one in (*origins, *disk.moved_into(path)))
            else:
                yield from (Target(part, one, removed, False, level) for one in origins if not is_folder(one))
                if touch.does == "edit" and not touch.word.many and any(map(is_folder, origins)):
                    yield from self._source_files(path, part)

    def _source_files(self, folder: str, part: Part) -> Iterator[Target]:
        """What may be rewritten in a folder by a formatter, or by a copy from another host."""
        for inner in self.disk.below(folder, hidden_too=False):
            paths = (join(inner, name) for name in self.disk.entries(inner) if "." in name[1:])
            small = (path for path in paths if _is_small(path, _LARGEST_SOURCE_FILE))
            yield from (Target(part, path, False, False, GUESS) for path in small)

    def _transfers(self, touch: Touch, part: Part) -> Iterator[tuple[str, str]]:
        """Each source with where it ends up. A source that is not on this disk is ""."""
        assert touch.source
        disk, name = self.disk, file_name(touch.word)
        sources = [path for path, _ in self._named(touch.source, part)]
        if name.text is None and name.pieces == file_name(touch.source).pieces and sources:
            yield from self._beside(touch.word, sources, part)
        elif not touch.word.unknown:
            targets = disk.paths(touch.word, part.cwds)
            most = MOST_FILES if len(targets) == 1 else 8
            yield from ((source, target) for target in targets for source in sources[:most] or [""])

    def _beside(self, target: Word, sources: list[str], part: Part) -> list[tuple[str, str]]:
        """Each source, with its own name in the target's folder."""
        folders = self.disk.paths(join_words([*split_word(target, "/")[:-1], known(".")], "/"), part.cwds)
        return [(source, join(folder, source.rpartition("/")[2])) for source in sources for folder in folders]

    def _landed_on(self, source: str, target: str, touch: Touch, part: Part, moves: bool) -> Iterator[Target]:
        """A folder that is copied onto another overwrites only the files that both have."""
        disk = self.disk
        pending = [(source, target)] * (not self.only_removals and source != target)
        if pending and touch.tree and touch.source and host_length(touch.source, part.arguments) and is_folder(target):
            yield from self._source_files(target, part)
        while pending:
            source, target = pending.pop()
            origins = disk.origins(target, touch.follows_link)
            files = [one for one in origins if file_mode(one, follow=False) and not is_folder(one)]
            yield from (Target(part, one, False, False, SURE) for one in files)
            if files and moves and _is_small(source, _LARGEST_MOVED_FILE):
                yield Target(part, source, False, False, LIKELY)  # or the undo would leave it nowhere
            if touch.tree and source and any(is_folder(one) and not self.rebuilt.covers(one, True) for one in origins):
                both = disk.entries(source).keys() & disk.entries(origins[-1])
                pending += [(join(source, name), join(origins[-1], name)) for name in sorted(both)]

    def _moved_onto_each_other(self, pairs: list[tuple[str, str]], part: Part) -> Iterator[Target]:
        """A loop that moves files into a folder which is not there leaves only the last, under the folder's name."""
        targets = {target for _, target in pairs}
        if len(pairs) > 1 and len(targets) == 1 and not targets & self.created and not is_folder(pairs[0][1]):
            yield from (Target(part, source, True, False, LIKELY) for source, _ in pairs if not is_folder(source))

    def _not_in(self, source: str, target: str, part: Part) -> Iterator[Target]:
        """What goes when `target` is made a mirror of `source`."""
        kept = self.disk.entries(source) if source else {}
        for name, holds in self.disk.entries(target).items() if not self.rebuilt.covers(target, True) else ():
            if name not in kept or holds != kept[name]:
                yield Target(part, join(target, name), True, True, LIKELY if is_folder(source) else GUESS)
            elif holds:
                yield from self._not_in(join(source, name), join(target, name), part)

    def _note(self, touch: Touch, pairs: list[tuple[str, str]], part: Part, moves: bool) -> None:
        """Later parts may reach a file where this one has moved it, or through a link that it has made."""
        assert touch.source
        if not moves:
            for _, target in pairs:
                beside = self.disk.paths(touch.source, (absolute(folder_of(target)),))
                for source in (*beside, *self.disk.paths(touch.source, part.cwds)):
                    self.disk.note(source, target, as_link=True)
        else:
            if file_name(touch.word).text is None:  # whatever the new names are, they are in this folder
                pairs = self._beside(touch.word, [path for path, _ in self._named(touch.source, part)], part)
            for source, target in pairs:
                if source and not is_within(target, source):
                    self.disk.note(source, target)


def _is_small(path: str, most_bytes: int) -> bool:
    try:
        status = posix.lstat(path)
    except OSError:
        return False
    return not stat.S_ISDIR(status.st_mode) and status.st_size <= most_bytes
