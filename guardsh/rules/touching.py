"""The conditions `reads` and `writes`: the files that a part touches, against a rule's list."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.paths import ANYWHERE, Path, walk
from guardsh.programs.effects import READING, Touch
from guardsh.programs.touches import kind_on_disk, touches
from guardsh.rules.classes import is_saved_copy
from guardsh.rules.levels import MAYBE, YES
from guardsh.rules.path_lists import PathList, is_left_out, made_on_disk
from guardsh.rules.places import Places, without_every_entry
from guardsh.system.hints import Iterator


def touch_levels(
    key: str, entries: tuple[str, ...], folders: list[Path], part: Part, places: Places, unknown_counts: bool
) -> Iterator[tuple[int, str]]:
    """How surely the list names each file that the part reads or writes, with that file."""
    touched = [touch for touch in touches(part, places.host) if (touch.reads if key == "reads" else touch.writes)]
    if not touched:
        return
    listed = PathList(entries, folders, places)
    for touch in touched:
        for path in places.paths(touch.word, part, follow_last=touch.follows_link):
            if key == "reads" and is_saved_copy(path, places):
                yield YES, touch.word.shown()
            if unknown_counts and path.anchor == ANYWHERE:
                yield MAYBE, touch.word.shown()
            if path.lead:
                yield listed.level(path.lead), touch.word.shown()
            yield from _path_levels(touch, path, touch.word.shown(), listed, part)
            for made in made_on_disk(path, places) if path.text is None and not part.elsewhere else ():
                yield from _path_levels(touch, made, made.shown(), listed, part)


def _path_levels(touch: Touch, path: Path, shown: str, listed: PathList, part: Part) -> Iterator[tuple[int, str]]:
    places = listed.places

    def kind(of: Path) -> str | None:
        return kind_on_disk(of, part, places.host)

    # What comes to lie in the target of a copy is what its source holds.
    holders = places.paths(touch.source, part) if touch.source else [path]
    is_tree = touch.tree and (touch.reads or touch.loses)
    may_hold_any = not all(map(kind, holders)) if touch.source else kind(path) != "file"
    yield listed.level(path, with_contents=is_tree and may_hold_any), shown
    emptied = without_every_entry(path)
    if is_tree and not touch.source and emptied not in (path, places.workdir) and not kind(emptied):
        yield listed.level(emptied, with_contents=True), shown  # no disk says what `folder/*` makes
    if is_tree and (touch.source or listed.reaches_any_depth):
        for holder in (holder for holder in holders if kind(holder) == "folder"):
            anchored = bool(touch.source) and listed.level(path, with_contents=True)
            for folder, name, _ in places.below(holder.shown().rstrip("/")):
                if anchored or listed.may_end_in(name):
                    names = f"{folder}/{name}".split("/")[len(holder.names) + 1 :]
                    if touch.does not in READING or not is_left_out(names, touch.word, part, places.budget):
                        inner = walk(path, names)
                        yield listed.level(inner), inner.shown()
