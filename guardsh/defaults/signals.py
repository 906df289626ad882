"""cmd.halt: a signal to every process, to init, to all of a user's, or to all of a runtime's."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.model.arguments import Arguments
from guardsh.model.parts import Part, upstream_of
from guardsh.model.words import Word, known
from guardsh.policy.model import Policy
from guardsh.programs.effects import roles
from guardsh.rules.places import Places
from guardsh.system.hints import Iterator, Sequence

_DEFAULT = "cmd.halt"
_EVERY_PROCESS = "every process"
_EVERY_OF_A_USER = "every process of a user"
_HARMLESS_SIGNALS = ("0", "CONT", "SIGCONT", "WINCH", "SIGWINCH")
_RELOADING_SIGNALS = ("HUP", "USR1", "USR2")
_NARROWING = ("--parent", "--pgroup", "--session", "--terminal", "--pidfile", "--newest", "--oldest", "--cgroup")
_PICKERS = {"names-processes", "matches-processes", "lists-processes", "selects-processes"}


def find(part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    shared = [
        name.lower() for name in (*policy.default(_DEFAULT).data["shared_processes"], *policy.shipped["harnesses"])
    ]
    if _PICKERS.isdisjoint(roles(part.arguments)):
        signal, targets = _read_kill(part.words)
        reached = next(filter(None, (_reached_by_id(word, shared) for word in targets)), "")
    else:
        given = [word.shown() for word in part.arguments.values("--signal")]
        signal = next(iter(given), part.words[0].shown()[1:] if part.words and part.words[0].prefix[:1] == "-" else "")
        reached = _selected(part, shared)
    if reached == "init" and part.elsewhere and signal.upper().removeprefix("SIG") in _RELOADING_SIGNALS:
        return  # a container's first process is its server
    if reached and signal.upper() not in _HARMLESS_SIGNALS:
        yield Finding(_DEFAULT, f"it signals {reached}")


def _read_kill(words: Sequence[Word]) -> tuple[str, Sequence[Word]]:
    """The signal and the targets. Only the first word can be a signal: in `kill -1 -1` the second is a target."""
    first = words[0].shown() if words else ""
    if first in ("-l", "-L", "--list", "--table"):
        return "", ()
    if first in ("-s", "-n", "--signal"):
        return "".join(word.shown() for word in words[1:2]), words[2:]
    return (first.rpartition("=")[2].lstrip("-"), words[1:]) if first.startswith("-") else ("", words)


def _reached_by_id(word: Word, shared: list[str]) -> str:
    if word.text is not None:
        digits = word.text.strip().lstrip("+-").lstrip("0")
        return "" if digits != "1" else _EVERY_PROCESS if "-" in word.text else "init"
    if word.shown() == "$PPID":
        return "the program that runs the shell"
    sources = list(upstream_of(word.origins))
    finders = [source for source in sources if _PICKERS.intersection(roles(source.arguments))]
    narrowing = [source for source in sources if source not in finders and not _keeps_every_line(source)]
    reached = next(filter(None, (_selected(finder, shared) for finder in finders)), "")
    if reached and len(narrowing) == 1 and "picks-lines" in roles(narrowing[0].arguments):
        return _named(narrowing[0].arguments.operands[:1], shared, is_pattern=True)
    if reached and len(narrowing) == 1 and "picks-columns" in roles(narrowing[0].arguments):
        script = narrowing[0].arguments.operands[0].prefix.split("/") if narrowing[0].arguments.operands else []
        is_picking = len(script) == 3 and not script[0] and script[2].lstrip().startswith("{")  # `/node/ {print $2}`
        return _named([known(script[1])], shared, is_pattern=True) if is_picking else ""
    return "" if narrowing else reached


def _keeps_every_line(part: Part) -> bool:
    own = roles(part.arguments)
    if "picks-columns" in own:
        script = part.arguments.operands[0].prefix.replace(" ", "") if part.arguments.operands else ""
        return script.startswith(("{print", "NR>1{print"))
    return "keeps-lines" in own or ("picks-lines" in own and part.arguments.has("--invert-match"))


def _selected(part: Part, shared: list[str]) -> str:
    """What a program that picks processes picks, if that is too much."""
    arguments, own = part.arguments, roles(part.arguments)
    if "lists-processes" in own:
        letters = "".join(word.shown() for word in part.words[:1])
        picks = any(word.prefix.startswith(("--pid", "--ppid", "-p", "-C")) for word in part.words)
        return _EVERY_PROCESS if not picks and not letters.startswith("--") and set(letters) & set("aAexuU") else ""
    if "selects-processes" in own:
        return _selected_by_any(arguments, shared)
    if "matches-processes" in own:
        if any(flag.spec and flag.spec.names[-1] in _NARROWING for flag in arguments.flags):
            return ""
        if arguments.has("--inverse", "-v"):
            return "every process but a few"
    elif arguments.has("--list", "--interactive", "--version"):
        return ""
    if not arguments.operands:
        return _EVERY_OF_A_USER if arguments.has("-u", "-U", "-G") else ""
    is_pattern = "matches-processes" in own or arguments.has("--regexp", "-m")
    return _named(arguments.operands, shared, is_pattern=is_pattern)


def _selected_by_any(arguments: Arguments, shared: list[str]) -> str:
    """As for lsof, the selections add up, unless `-a` has all of them hold. One that starts with `^` only excludes."""
    users, names = ([one for one in arguments.values(flag) if one.prefix[:1] != "^"] for flag in ("-u", "-c"))
    reached = [_named(names, shared, is_pattern=False)] * bool(names) + [_EVERY_OF_A_USER] * bool(users)
    reached += [""] * bool(arguments.operands or arguments.has("-i", "-p", "-g", "-U", "-N"))
    return (min if arguments.has("-a") else max)(reached, key=bool, default=_EVERY_PROCESS)


def _named(words: list[Word], shared: list[str], *, is_pattern: bool) -> str:
    for text in (word.text for word in words if word.text is not None):
        for name in _names_in(text) if is_pattern else [text]:
            if name.lower().rpartition("/")[2].rstrip("0123456789.") in shared:
                return f"every {name} process, whoever started it"
            if is_pattern and len(name) < 2 and not name.isupper():
                return _EVERY_PROCESS
    return ""


def _names_in(pattern: str) -> list[str]:
    """Each alternative of a regular expression, without the marks that only anchor or widen it."""
    plain = pattern.replace("\\b", "").replace("[", "").replace("]", "")
    return [name.strip("^$().*+? ") for name in plain.split("|")]
