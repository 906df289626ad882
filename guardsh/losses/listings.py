"""Names that a command does not spell out: those in a list or an archive, and those that a program prints."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from guardsh.losses.disk import Disk, is_folder, join
from guardsh.model.parts import Part
from guardsh.model.words import ANY, Word, joined, known
from guardsh.programs.effects import Touch, clauses
from guardsh.programs.touches import touches
from guardsh.system.host import Host

_MOST_TEXT_BYTES = 4 << 20
_MOST_ARCHIVE_BYTES = 32 << 20  # a packed tar has to be read through
_MOST_SEARCHED_BYTES = 256 << 20


def spelled_out(word: Word, part: Part, disk: Disk, host: Host) -> list[Word]:
    """The word with each name that its one unknown stretch may hold, as in `grep -rl old src | xargs sed -i …`."""
    unknown = [gap for gap in word.gaps if gap.kind == ANY]
    if len(unknown) > 1:
        return []
    origins = [one for origin in unknown[0].origins or part.feeders for one in (origin, *origin.upstream())]
    names = [name for origin in origins if not origin.feeders for name in _printed(origin, disk, host)]
    names += _lines([*part.reads, *(one for origin in origins for one in origin.reads)], part, disk, host)
    return [
        joined(name if piece is unknown[0] else piece for piece in word.pieces) for name in dict.fromkeys(names) if name
    ]


def _printed(part: Part, disk: Disk, host: Host) -> Iterator[str]:
    arguments = part.arguments
    read = [touch.word for touch in touches(part, host) if touch.reads]
    names_files = arguments.has("--files-with-matches", "--files-without-match", "--files")
    prints_names = any(clause["does"] == "files" for clause in clauses(arguments, "prints")[:1])
    if not prints_names and ("lists-files" not in arguments.program.listed("roles") or (read and not names_files)):
        yield from _lines(read, part, disk, host)
        return
    wanted, left = _sought(part), _MOST_SEARCHED_BYTES
    starts = [path for word in arguments.operands for path in disk.paths(word, part.cwds) if os.path.lexists(path)]
    for start in starts or disk.paths(known("."), part.cwds):
        folders = disk.below(start) if is_folder(start) else ()
        paths = [
            join(folder, name) for folder in folders if "/.git/" not in folder + "/" for name in disk.entries(folder)
        ]
        for path in paths or [start]:
            text = host.read(path, _MOST_TEXT_BYTES) if wanted and left > 0 else None
            left -= len(text or "")
            if text is None or len(text) > _MOST_TEXT_BYTES // 4 or wanted in text.lower():
                yield from (path, path[len(start) + 1 :], os.path.relpath(path, part.cwds[0].text or "/"))


def _sought(part: Part) -> str:
    """Text, in lower case, that each file which a search prints must hold."""
    arguments = part.arguments
    patterns = arguments.values("--regexp") or arguments.operands[:1]
    if not arguments.has("--files-with-matches") or arguments.has("--invert-match", "--file") or len(patterns) != 1:
        return ""
    pattern = patterns[0].prefix.lstrip("^").removeprefix("\\b")
    plain = "".join(takewhile(lambda one: one.isascii() and (one.isalnum() or one in " _-/:=@"), pattern))
    # The last letter may be one that is left out, as in `colou?r`.
    return "" if "|" in pattern or "\n" in pattern else (plain if plain == pattern else plain[:-1]).lower()


def _lines(files: list[Word], part: Part, disk: Disk, host: Host) -> list[str]:
    texts = [host.read(path, _MOST_TEXT_BYTES) or "" for word in files for path in disk.paths(word, part.cwds)]
    lines = [line for text in texts for line in text.replace("\0", "\n").splitlines()]
    return lines + [field for line in lines for field in line.split()]


def unpacked(part: Part, found: list[Touch], disk: Disk) -> list[Word]:
    """The files that the part unpacks from an archive."""
    read = [touch.word for touch in found if touch.reads]
    names = [name for word in read for path in disk.paths(word, part.cwds) for name in _members(path)]
    stripped = [word.shown() for word in part.arguments.values("--strip-components")]
    names = [name.split("/", int(stripped[-1]))[-1] if "".join(stripped).isdecimal() else name for name in names]
    operands = part.arguments.operands  # these choose among the members
    folders = [touch.word for touch in found if touch.does == "unpack" and touch.word not in operands] or [known(".")]
    return [joined((*folders[0].pieces, "/", name)) for name in names]


def _members(path: str) -> list[str]:
    import tarfile
    import zipfile

    with suppress(Exception):  # each kind of packing has errors of its own
        if os.path.isfile(path) and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                return zipped.namelist()
        if os.path.isfile(path) and os.path.getsize(path) <= _MOST_ARCHIVE_BYTES:
            with tarfile.open(path) as archive:
                return archive.getnames()
    return []
