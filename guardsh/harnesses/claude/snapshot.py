"""Claude Code's snapshot. At its end are functions that run Claude Code's own copies of rg, find and grep."""

from __future__ import annotations

from guardsh.harnesses.claude import CLAUDE
from guardsh.harnesses.envelopes import (
    Envelope,
    SnapshotEntry,
    SnapshotFile,
    fingerprint,
    is_plain_path,
    literal_word,
    quoted,
)
from guardsh.harnesses.envelopes.snapshot import read_snapshot
from guardsh.model.parts import Part
from guardsh.system.host import Host

SHADOW_HEADINGS = ("# Check for rg availability\n", "# Shadow find/grep ", "# Shadow pkill ")
# With the paths of Claude Code's program taken out. Each does only what the program of its name would do.
SHADOWS = {"a1d9c53feb25b1d8e4e8597f4e25ddc1", "a5388acdefa05824c12b97d2553b89b6", "09b3c68cd72df614a131b29792d5d451"}
# What shadows of another version, which are read, may call besides that program.
SHADOW_PARTS = frozenset(("echo", "printf", "jobs", "pgrep", "hash", "typeset", "command -v rg"))
PATH_LINE = "\nexport PATH="


def is_snapshot_path(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return path.startswith("/") and folder.endswith("/shell-snapshots") and name.startswith("snapshot-")


def take_snapshot(path: str | None, envelope: Envelope, host: Host) -> bool:
    folder = f"{CLAUDE.home(host.environment)}/shell-snapshots"
    text = read_snapshot(path, folder, host) if path and is_snapshot_path(path) else None
    if path is None or text is None:
        return False
    text = _without_known_shadows(text, host)
    if any(heading in text for heading in SHADOW_HEADINGS):
        envelope.own_parts |= SHADOW_PARTS
        envelope.is_own_program = lambda part: _is_shadow_part(part, host)
    envelope.snapshot = SnapshotFile(path, text, lambda entry: _is_own_export(entry, host))
    return True


def take_link_off_path(snapshot: SnapshotFile, host: Host) -> str:
    """The snapshot has Claude Code's own PATH. If guardsh's `bash` is on that, gives a command that takes it off."""
    head, found, word = snapshot.text.rstrip("\n").rpartition(PATH_LINE)
    path = literal_word(word) if found and word != host.environment.get("PATH") else None
    if path is None:
        return ""
    from guardsh.system.real_bash import without_own_link

    without = without_own_link({"PATH": path})["PATH"]
    if without == path:
        return ""
    snapshot.text = f"{head}{PATH_LINE}{quoted(without)}\n"
    return f"export PATH={quoted(without)}"


def _is_own_export(entry: SnapshotEntry, host: Host) -> bool:
    _, name, value, _ = entry
    if host.environment.get(name) == value:
        return True
    from guardsh.harnesses.envelopes.exports import is_ordinary_path

    return name == "PATH" and is_ordinary_path(value, host)


def _without_known_shadows(text: str, host: Host) -> str:
    end = text.rfind(PATH_LINE) + 1
    for heading in reversed(SHADOW_HEADINGS):
        start = text.rfind(f"\n{heading}", 0, end) + 1
        if start:
            if fingerprint(_without_own_paths(text[start:end], host)) in SHADOWS:
                text = text[:start] + text[end:]
            end = start
    return text


def _without_own_paths(shadow: str, host: Host) -> str:
    paths = {piece.partition(" ]]")[0] for piece in shadow.split("if [[ -x ")[1:]}
    for path in paths:
        if _is_claude(path, host) and is_plain_path(path):
            shadow = shadow.replace(f" {path} ", " CLAUDE ")
    return shadow


def _is_claude(path: str, host: Host) -> bool:
    running = host.environment.get("CLAUDE_CODE_EXECPATH")
    if path in (running, f"{host.environment.get('HOME')}/.local/bin/claude"):
        return True
    return running is None and "/node_modules/@anthropic-ai/claude-code/" in path and "/../" not in path


def _is_shadow_part(part: Part, host: Host) -> bool:
    checks_a_pid = part.program == "grep" and len(part.words) == 2 and part.words[0].text == "-qx"
    return checks_a_pid or _is_claude(part.path.text or "", host)
