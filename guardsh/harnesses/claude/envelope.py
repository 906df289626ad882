"""Claude Code sources its snapshot, evals the command, and notes the directory that it ends in."""

from __future__ import annotations

from guardsh.harnesses.envelopes import (
    LIMIT_CORE_DUMPS,
    Envelope,
    commands_in,
    fingerprint,
    is_scratch_file,
    is_temporary,
    literal_word,
    literal_words,
)
from guardsh.system.host import Host

AND = " && "
NOTE_DIRECTORY = " && pwd -P >| "
NO_INPUT = " < /dev/null"
KEEP_DESCRIPTOR = "exec 3<&- || exit 126; "
OR_NOT = " 2>/dev/null || true"
OWN_PARTS = frozenset(("pwd -P", "shopt", "setopt", "unalias", "unset", "export"))
CLAUSES = frozenset(
    (
        "shopt -u extglob" + OR_NOT,
        "\\builtin shopt -u extglob failglob" + OR_NOT,
        "{ shopt -u extglob || setopt NO_EXTENDED_GLOB; }" + OR_NOT,
        "{ \\builtin shopt -u extglob failglob || \\builtin setopt NO_EXTENDED_GLOB NO_BARE_GLOB_QUAL NO_BRACE_CCL "
        "NO_MAGIC_EQUAL_SUBST NO_RC_QUOTES NO_EQUALS; } >/dev/null 2>&1 || true",
        "{ \\builtin unalias -- 'which'; \\builtin unset -f -- 'which'; } >/dev/null 2>&1 || true",
        "{ \\builtin unalias -- 'unsetenv'; \\builtin unset -f -- 'unsetenv'; } >/dev/null 2>&1 || true",
        ":",
    )
)
SANDBOX_GIT = (
    'export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+${GIT_CONFIG_PARAMETERS} }'
    "'credential.http://127.0.0.1:3128.helper='\""
)
# It drops the relative folders from LD_LIBRARY_PATH, with builtins alone.
LIBRARY_FIX = ("{ 'eval' 'case \":${LD_LIBRARY_PATH:-/}:\" in ", "' 2>/dev/null || :; }")
LIBRARY_FIXES = {"dcb7cd03ae0a3ce396e991132a7f7dff"}
RM_GUARD = "{ { \\builtin test -x "
# Without a snapshot: it goes back to the directory in RETURN_TO.
RETURN_TO = "__CLAUDE_CC_RETURN_TO"
RETURN = ("${BASH_VERSINFO+false}", f"{RETURN_TO}; }}; ")
RETURNS = {"ad1c5065a1881547963f331051e2ba74"}
# It comes wrapped like a model's command, and lists the names of the exported variables.
NAME_PROBES = {"d8d63ecd0388b24062a9b49befee4d62"}


def recognise(text: str, host: Host) -> Envelope | None:
    body, _, file_word = text.removeprefix(KEEP_DESCRIPTOR).rpartition(NOTE_DIRECTORY)
    if not _is_directory_file(literal_word(file_word) if body else None, host):
        return None
    envelope = Envelope("claude")
    setup, _, argument = (_take_head(body, text, envelope, host) or "").partition(f"{AND}eval ")
    words = literal_words(f"eval {argument.removesuffix(NO_INPUT)}")
    if not words or words[2:] not in ([], ["<", "/dev/null"]) or len(words) < 2 or words[1].startswith("-"):
        return None

    clauses = setup + AND
    known = _without_boilerplate(clauses, envelope, host)
    if not all(_is_known(clause, envelope, host) for clause in known.split(AND)[:-1]):
        return None
    is_probe = words[1].endswith("-env-keys ---'") and fingerprint(words[1]) in NAME_PROBES
    envelope.command = "" if is_probe else words[1]
    envelope.lead_out = NO_INPUT if words[2:] else ""  # older versions put it inside the eval
    envelope.before = f"{known}eval "
    envelope.after = f"{NO_INPUT if argument.endswith(NO_INPUT) else ''}{NOTE_DIRECTORY}/dev/null"
    envelope.own_parts |= OWN_PARTS
    envelope.options_off = frozenset(("extglob", "failglob") if "shopt -u extglob" in clauses else ())
    return envelope


def salvage(text: str, envelope: Envelope, host: Host) -> str:
    """A changed envelope, without the snapshot and the boilerplate that are still as they were."""
    from guardsh.harnesses.claude.snapshot import take_snapshot

    before, _, rest = text.partition("source ")
    word, _, after = rest.partition(" ")
    is_command = not before.strip() or before.endswith(("; ", AND, "\n"))
    if is_command and _is_complete(before) and take_snapshot(literal_word(word), envelope, host):
        text = f"{before}: {after}"
    return _without_boilerplate(text.replace(LIMIT_CORE_DUMPS, ":", 1), envelope, host)


def _without_boilerplate(text: str, envelope: Envelope, host: Host) -> str:
    text = without_library_fix(text)
    before, has_rm_guard, rest = text.partition(RM_GUARD)
    if not has_rm_guard:
        return text
    from guardsh.harnesses.claude.rm_guard import after_rm_guard

    after = after_rm_guard(rest, envelope, host)
    return f"{before}:{after}" if after else text


def without_library_fix(text: str) -> str:
    start = text.find(LIBRARY_FIX[0])
    end = text.find(LIBRARY_FIX[1], start) + len(LIBRARY_FIX[1])
    return f"{text[:start]}:{text[end:]}" if start >= 0 and fingerprint(text[start:end]) in LIBRARY_FIXES else text


def _take_head(setup: str, text: str, envelope: Envelope, host: Host) -> str | None:
    """Notes what comes ahead of the fixed clauses, and gives the rest."""
    if setup.startswith(RETURN[0]):
        length = setup.find(RETURN[1]) + len(RETURN[1])
        if fingerprint(setup[:length]) not in RETURNS:
            return None
        folder = host.environment.get(RETURN_TO, "")
        envelope.cwd = folder if folder.startswith("/") and host.kind(folder) == "folder" else None
        setup = setup[length:]
    setup = setup.removeprefix(LIMIT_CORE_DUMPS + AND)
    if setup.startswith("source "):
        from guardsh.harnesses.claude.snapshot import take_link_off_path, take_snapshot

        source, _, setup = setup.partition(AND)
        if not take_snapshot(literal_word(source.removeprefix("source ").removesuffix(OR_NOT)), envelope, host):
            return None
        if path_clause := envelope.snapshot and take_link_off_path(envelope.snapshot, host):
            envelope.rewritten = lambda _: text.replace(source + AND, source + AND + path_clause + AND, 1)
        setup = f":{AND}{setup}" if setup.startswith("eval '") else setup
    if "\n:" + AND in setup:
        from guardsh.harnesses.claude.environment_files import without_environment_files

        envelope.startup, setup = without_environment_files(setup, host)
    return setup


def _is_known(clause: str, envelope: Envelope, host: Host) -> bool:
    if clause == SANDBOX_GIT:
        envelope.own_variables += ("GIT_CONFIG_PARAMETERS",)
        return True
    folder = literal_word(clause.removeprefix("export TMPDIR=")) if clause.startswith("export TMPDIR=") else None
    if folder and folder.rpartition("/")[2].startswith("claude") and is_temporary(folder, host):
        envelope.own_variables += ("TMPDIR",)
        return True
    return clause in CLAUSES


def _is_complete(clauses: str) -> bool:
    """Whether nothing is left open in them, so that what follows is a command."""
    commands = commands_in(f"{clauses}:")
    return bool(commands) and commands[-1].end == len(clauses) + 1


def _is_directory_file(path: str | None, host: Host) -> bool:
    folder, _, name = (path or "").rpartition("/")
    in_sandbox = name.startswith("cwd-") and folder.rpartition("/")[2].startswith("claude")
    is_named_so = in_sandbox or (name.startswith("claude-") and name.endswith("-cwd"))
    return is_named_so and is_scratch_file(f"{folder}/{name}", host)
