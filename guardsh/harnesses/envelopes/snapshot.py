"""A harness's snapshot of the user's shell, cut down to what bears on one command.

It holds every function of the user's start-up files, which can be hundreds of kilobytes. A function, an alias or a
variable that the command never names changes nothing, so only the named ones are read with it.
"""

from __future__ import annotations

import posix

from guardsh.harnesses.envelopes import LIMIT_CORE_DUMPS, SnapshotEntry, SnapshotFile, commands_in, literal
from guardsh.policy.store import Slot, digest
from guardsh.syntax.errors import ParseError
from guardsh.syntax.parser import statements
from guardsh.syntax.tree import Command, FunctionDefinition, Simple
from guardsh.system.files import as_bytes, as_text, folder_of
from guardsh.system.folders import user_cache
from guardsh.system.host import Host

CODE = "code"  # anything that is not only a definition
FUNCTION = "function"
ALIAS = "alias"
EXPORT = "export"
OPTION = "option"  # its value is "on" or ""

MAX_BYTES = 1024 * 1024
INDEXED_FROM = 4096
MOST_INDEXES = 64
_INERT_LINES = ("unalias -a 2>/dev/null || true", LIMIT_CORE_DUMPS)
_QUIETLY = " > /dev/null 2>&1"
_ENCODED = ("eval \"$(echo '", "' | base64 -d)\"" + _QUIETLY)
_WORD_BREAKS = str.maketrans(dict.fromkeys(";&|()<>\"'`\\$={}[],", " "))
_QUOTES = dict.fromkeys(map(ord, "\"'\\"))


def entries_of(snapshot: SnapshotFile, host: Host, remember: bool) -> list[SnapshotEntry] | None:
    """None if it is not valid bash."""
    entries, rest = _leading_options(snapshot.text)
    try:
        if len(rest) < INDEXED_FROM:
            return entries + _entries(rest)
        return entries + _entries_by_index(rest, posix.stat(snapshot.path), host, remember)
    except (ParseError, OSError):
        return None


def read_snapshot(path: str, folder: str, host: Host) -> str | None:
    """Its text, or "" where the harness has none yet. None for a file that is no snapshot of the harness's."""
    if host.kind(path) is None:
        return ""
    if host.real_path(folder_of(path)) != host.real_path(folder):
        return None
    text = host.read(path, MAX_BYTES + 1)
    return text if text is not None and len(as_bytes(text)) <= MAX_BYTES else None


def names_in(text: str) -> set[str]:
    """Every word of `text` that could name a function, an alias or a variable, and some more."""
    words = set(f"{text} {text.translate(_QUOTES)}".translate(_WORD_BREAKS).split())
    return words.union(*(_identifiers(word) for word in words if not word.isidentifier()))


def _identifiers(word: str) -> list[str]:
    return "".join([letter if letter.isalnum() or letter == "_" else " " for letter in word[:200]]).split()


def bearing_on(names: set[str], entries: list[SnapshotEntry]) -> list[SnapshotEntry]:
    """The code, and the definitions that `names` or any of these lead to, in their order."""
    kept: dict[int, SnapshotEntry] = {}
    while True:
        wanted = [index for index, (kind, name, _, _) in enumerate(entries) if kind == CODE or name in names]
        found = {index: _in_plain_text(entries[index]) for index in wanted if index not in kept}
        if not found:
            return [kept[index] for index in sorted(kept)]
        kept |= found
        names = names.union(*(names_in(f"{value} {text}") for _, _, value, text in found.values()))


def _in_plain_text(entry: SnapshotEntry) -> SnapshotEntry:
    """A function as its own text, without the `eval` that defines it."""
    kind, name, value, text = entry
    command = next(statements(text, extglob=True)) if kind == FUNCTION and text.startswith("eval ") else None
    if isinstance(command, Simple):
        return kind, name, value, _evaluated_code(command, text[command.start : command.end]) or text
    return entry


def _leading_options(text: str) -> tuple[list[SnapshotEntry], str]:
    """The sixty lines of `shopt` at the top need no parser."""
    entries: list[SnapshotEntry] = []
    lines = text.split("\n", 200)
    for count, line in enumerate(lines[:-1]):
        if line.startswith(("shopt -s ", "shopt -u ")) and line[9:].isidentifier():
            entries.append((OPTION, line[9:], "on" if line[7] == "s" else "", line))
        elif not (line.startswith("#") or line in _INERT_LINES):
            return entries, "\n".join(lines[count:])
    return entries, lines[-1]


def _entries(text: str) -> list[SnapshotEntry]:
    return [entry for _, _, entry in _placed_entries(text)] if text else []


def _placed_entries(text: str) -> list[tuple[int, int, SnapshotEntry]]:
    commands = list(statements(text, extglob=True))
    # Up to the next one, because a here-document's body stands after its command's end.
    ends = [command.start for command in commands[1:]] + [len(text)]
    return [
        (command.start, end, entry)
        for command, end in zip(commands, ends, strict=False)
        for entry in _classified(command, text[command.start : command.end], text[command.start : end])
    ]


def _classified(command: Command, own_text: str, text: str) -> list[SnapshotEntry]:
    if isinstance(command, FunctionDefinition):
        return [(FUNCTION, command.name, "", text)]
    if not isinstance(command, Simple) or command.assignments:
        return [(CODE, "", "", text)]
    if command.redirects:
        name = _function_defined_by(_evaluated_code(command, own_text))
        return [(FUNCTION, name, "", text) if name else (CODE, "", "", text)]
    words = [literal(word) for word in command.words]
    match words:
        case ["shopt", "-s" | "-u" as flag, *names] | ["set", "-o" | "+o" as flag, *names] if all(names):
            if words[0] == "shopt" or len(names) == 1:
                return [(OPTION, str(name), "on" if flag in ("-s", "-o") else "", text) for name in names]
        case ["alias", "--", str(definition)] | ["alias", str(definition)] if "=" in definition:
            name, _, value = definition.partition("=")
            return [(ALIAS, name, value, text)]
        case ["declare", "-fx", str(name)]:
            return [(FUNCTION, name, "", text)]
        case ["export", str(definition)] | ["declare", "-x" | "-rx", str(definition)]:
            name, equals, value = definition.partition("=")
            if name.isidentifier() and equals:
                return [(EXPORT, name, value, text)]
    return [(CODE, "", "", text)]


def _evaluated_code(command: Simple, text: str) -> str:
    """What a lone, quiet `eval` runs, or ""."""
    if not (text.startswith("eval ") and text.endswith(_QUIETLY) and len(command.words) == len(command.redirects) == 2):
        return ""
    return (_decoded(text) if text.startswith(_ENCODED[0]) else literal(command.words[1])) or ""


def _function_defined_by(code: str) -> str:
    commands = commands_in(code, extglob=True)
    return commands[0].name if len(commands) == 1 and isinstance(commands[0], FunctionDefinition) else ""


def _decoded(text: str) -> str | None:
    """Older versions of Claude Code write each function in base64."""
    from binascii import a2b_base64

    if not text.endswith(_ENCODED[1]):
        return None
    encoded = text[len(_ENCODED[0]) : -len(_ENCODED[1])]
    try:
        return as_text(a2b_base64(encoded.replace("\n", ""), strict_mode=True))
    except ValueError:
        return None


def _entries_by_index(text: str, status: posix.stat_result, host: Host, remember: bool) -> list[SnapshotEntry]:
    """Parses only what the index does not know for a function. Those are parsed when a command names them.

    An index is sealed with the snapshot's content, so it is never stale. It holds none of the user's code or values.
    """
    key = digest(as_bytes(text))
    slot = Slot(f"{user_cache(host.environment)}/snapshots", str(key[0] % MOST_INDEXES), key, status)
    index = (slot.read() or {}).get("functions")
    if index is None:
        placed = _placed_entries(text)
        if remember:
            slot.write({"functions": [(start, end, entry[1]) for start, end, entry in placed if entry[0] == FUNCTION]})
        return [entry for _, _, entry in placed]
    entries: list[SnapshotEntry] = []
    position = 0
    for start, end, name in index:
        entries += [*_entries(text[position:start]), (FUNCTION, name, "", text[start:end])]
        position = end
    return entries + _entries(text[position:])
