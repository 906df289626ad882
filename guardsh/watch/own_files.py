"""What a command has made itself. A build clears such files wherever it runs, and nobody wants them back."""

from __future__ import annotations

import os

from guardsh.defaults.changes import DESTROYING
from guardsh.model.parts import Part
from guardsh.model.paths import is_url
from guardsh.model.words import known
from guardsh.programs import git
from guardsh.programs.effects import Touch, host_length
from guardsh.programs.touches import possible_touches
from guardsh.system.host import Host
from guardsh.system.repository import top_level
from guardsh.watch.kernel import birth_time

_MOST_FILES = 50_000


def is_new(began: int, path: str) -> bool:
    """A move keeps the time of birth, so an old file stays old in a new folder."""
    return 0 < began < birth_time(path)


def removes_only_new(part: Part, began: int, host: Host) -> bool:
    folders = [cwd.text for cwd in part.cwds if cwd.text]
    taken = [touch for touch in possible_touches(part) if touch.does in DESTROYING]
    if "discards" in part.arguments.program.table:
        tops = [top.text if (top := top_level(host, one)) else None for one in git.folders(part, host)]
        # A new working tree may belong to an old repository, and its .git is then a file.
        if git.is_redirected(part) or not all(top and os.path.isdir(f"{top}/.git") for top in tops):
            return False
        taken += [Touch("remove", known(top)) for top in tops if top]
    # Git makes its files anew as it goes, so what is written into its store is judged by the folder.
    in_store = [word.text for word in part.writes if word.text and "/.git/" in f"/{word.text}"]
    taken += [Touch("write", known(os.path.dirname(text))) for text in in_store]
    if not (taken and folders) or len(folders) < len(part.cwds) or part.elsewhere:
        return False
    try:
        return all(_takes_only_new(touch, part, folder, began) for touch in taken for folder in folders)
    except OSError:
        return False


def _takes_only_new(touch: Touch, part: Part, folder: str, began: int) -> bool:
    """A glob or a search may take anything in the folder where it starts, and go through the links there."""
    word = touch.word
    start = word.text or word.prefix[: word.prefix.rfind("/") + 1]
    if word.unknown or is_url(word) or host_length(word, part.arguments) or ".." in word.shown()[len(start) :]:
        return False
    follows, pending, seen = touch.follows_link or word.text is None, [os.path.join(folder, start)], set[str]()
    while pending and len(seen) < _MOST_FILES:
        path = pending.pop()
        if path in seen or not os.path.lexists(path):
            continue
        seen.add(path)
        if not is_new(began, path):
            return False
        if os.path.islink(path):
            pending += [os.path.realpath(path)] * follows
        elif os.path.isdir(path):
            pending += [os.path.join(path, name) for name in os.listdir(path)]
    return not pending
