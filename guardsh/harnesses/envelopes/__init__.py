"""The text that a harness puts around its model's command, and the pieces that recognising it is built from.

A model can send the same text. So recognising excuses only what is harmless in itself, and the rest is still judged.
"""

from __future__ import annotations

import sys

from guardsh.model.parts import Part
from guardsh.policy.store import shipped
from guardsh.syntax.errors import ParseError
from guardsh.syntax.parser import parse
from guardsh.syntax.tree import Command, DoubleQuoted, RawWord, Simple, Text
from guardsh.system.files import as_bytes, is_within
from guardsh.system.folders import TEMPORARY_FOLDERS
from guardsh.system.hints import Callable
from guardsh.system.host import Host

QUOTED_QUOTE = "'\"'\"'"
LIMIT_CORE_DUMPS = "{ { \\builtin echo 0x33 >| /proc/self/coredump_filter; } 2>/dev/null || :; }"
# What a start-up script of a harness's is made of. None of them changes anything outside the shell.
PROBE_BUILTINS = frozenset(
    ("echo", "printf", "compgen", "declare", "typeset", "export", "alias", "set", "shopt", "command", "trap", "[")
)
_PLAIN_PUNCTUATION = dict.fromkeys(map(ord, "/._-@+"))

SnapshotEntry = tuple[str, str, str, str]  # of a snapshot: its kind, the name that it defines, the value, and its text


class SnapshotFile:
    def __init__(self, path: str, text: str, is_own_export: Callable[[SnapshotEntry], bool]) -> None:
        self.path, self.text = path, text
        self.is_own_export = is_own_export  # whether the harness writes such a line by itself


class Envelope:
    """`before`, the model's command and `after` make a text that does all that the real one does.

    Left out of it are the snapshot, which is read in front, and boilerplate that was found equal to known text.
    """

    command = ""  # the model's own; a probe has none
    lead_in = lead_out = ""  # the command is judged between these
    before = after = ""
    quotes_command = True
    own_parts: frozenset[str] = frozenset()  # programs, or whole parts as they are shown
    own_variables: tuple[str, ...] = ()
    is_own_program: Callable[[Part], bool] | None = None
    excuses: Callable[[Part, str | None], bool] | None = None  # where `command` is all of a changed envelope
    startup = ""  # what the user has set up to run first, such as .bashrc
    snapshot: SnapshotFile | None = None
    cwd: str | None = None  # where it goes before the command, if anywhere
    options_off: frozenset[str] = frozenset()  # what it turns off after the snapshot
    rewritten: Callable[[str], str] | None = None  # as in Judged

    def __init__(self, harness: str) -> None:
        self.harness = harness


def quoted(text: str) -> str:
    return "'" + text.replace("'", QUOTED_QUOTE) + "'"


def commands_in(text: str, *, extglob: bool = False) -> list[Command]:
    """None at all where it is not valid bash."""
    try:
        return parse(text, extglob=extglob).commands
    except ParseError:
        return []


def literal_words(text: str) -> list[str] | None:
    """The words of `text`, if it is one simple command in which nothing expands."""
    commands = commands_in(text)
    command = commands[0] if len(commands) == 1 else None
    if not isinstance(command, Simple) or command.assignments or command.redirects:
        return None
    words = [word for word in map(literal, command.words) if word is not None]
    return words if len(words) == len(command.words) and text[command.start : command.end] == text else None


def is_plain_path(text: str) -> bool:
    return text.translate(_PLAIN_PUNCTUATION).isalnum()


def literal_word(text: str) -> str | None:
    if text.isascii() and is_plain_path(text):
        return text
    words = literal_words(f": {text}")
    return words[1] if words and len(words) == 2 else None


def literal(word: RawWord) -> str | None:
    texts = []
    for outer in word.pieces:
        for piece in outer.pieces if isinstance(outer, DoubleQuoted) else (outer,):
            if not isinstance(piece, Text) or not (piece.quoted or set(piece.text).isdisjoint("{~*?[(")):
                return None
            texts.append(piece.text)
    return "".join(texts)


def fingerprint(text: str) -> str:
    """Long boilerplate is known by this, and then need not be parsed."""
    from _blake2 import blake2b  # hashlib would load OpenSSL

    return blake2b(as_bytes(text), digest_size=16).hexdigest()


def is_temporary(path: str, host: Host) -> bool:
    variables = {facts.get("temporary_variable", "TMPDIR") for facts in shipped()["harnesses"].values()}
    named = [host.environment.get(name, "") for name in {"TMPDIR", *variables}]
    folders = [*TEMPORARY_FOLDERS, *(folder for folder in named if folder.startswith("/"))]
    return ".." not in path.split("/") and any(is_within(path, folder) for folder in folders)


def is_scratch_file(path: str, host: Host) -> bool:
    """Whether an envelope's bookkeeping may go to `path`: a temporary one, which no link leads away from."""
    return is_temporary(path, host) and is_temporary(real := host.real_path(path), host) and real.endswith(path[-12:])


def is_launcher(path: str, host: Host) -> bool:
    """Whether `path` starts this installation of guardsh."""
    if path.startswith("/") and host.real_path(path) == host.real_path(sys.argv[0]):
        return True
    text = host.read(path, 4096) if path.startswith("/") else None
    if not (text and text.startswith("#!")):
        return False
    if text == host.read(sys.argv[0], 4096) and "guardsh" in text:
        return True
    from guardsh.system.launcher import launcher_text

    return text == launcher_text()


def starts(path: str, name: str, host: Host) -> bool:
    """Whether `path` is the installed program `name`, or else this guardsh."""
    return (path.rpartition("/")[2] == name and host.is_installed(path)) or is_launcher(path, host)


def recognise_hook(text: str, host: Host) -> Envelope | None:
    """guardsh's own hook command, which some harnesses start through their shell."""
    match literal_words(text.removesuffix(" || exit 2")):
        case [program, "hook", name] if name in shipped()["harnesses"] and starts(program, "guardsh", host):
            envelope = Envelope(name)
            envelope.before, envelope.own_parts = text, frozenset((f"{program} hook {name}",))
            return envelope
    return None
