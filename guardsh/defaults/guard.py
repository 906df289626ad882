"""cmd.guard: commands that would change guardsh's own policy, state, installation or wiring."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.model.caches import keep
from guardsh.model.parts import Part
from guardsh.model.paths import ROOT, Path, absolute
from guardsh.model.verdict import GUARD
from guardsh.model.words import Budget, Word, known
from guardsh.policy.model import Policy
from guardsh.rules.path_sets import listed
from guardsh.rules.places import Places
from guardsh.system import folders
from guardsh.system.files import PACKAGE
from guardsh.system.hints import Iterator
from guardsh.system.host import Host

_MOST_KEPT = 32
_kept: dict[object, list[str]] = {}  # what is guarded, by policy and environment


def finding(word: Word, part: Part) -> Finding:
    return Finding(GUARD, f"it may change {word.shown()}", [(word, part)])


def protects(path: Path, places: Places, policy: Policy, *, linked: bool = False) -> bool:
    if not places.guarded:
        key = policy, *places.host.environment.items()
        places.guarded = _kept.get(key) or keep(_kept, key, _guarded(places, policy), _MOST_KEPT)
    found = listed(path, places.guarded, places, by_name=True)
    if found and found.startswith("~") and _in_anothers_home(path, places):
        # That account's harness does not run this agent.
        theirs = {text for text in _wiring(policy) if text.startswith("~")}
        found = listed(path, [text for text in places.guarded if text not in theirs], places, by_name=True)
    if path.names[1:] == ("guardsh",) and path.word().unknown and path.anchor == ROOT:
        return not linked  # as in `$(which guardsh)`
    # A link to the launcher only gives it another name.
    return found is not None and not (linked and "/bin/" in found)


def guards_path(path: str, cwd: str | None, policy: Policy, host: Host) -> bool:
    """Whether a write to `path` would be refused."""
    places = Places(host, cwd, Budget(100_000))
    writer = Part("", policy.catalog.program(""), (), (places.workdir,))
    return any(protects(one, places, policy) for one in places.paths(known(path), writer))


def _guarded(places: Places, policy: Policy) -> list[str]:
    environment = places.host.environment
    own = [*folders.node_folders(environment)]
    own += [
        find(environment) for find in (folders.user_config, folders.user_state, folders.user_cache, folders.user_data)
    ]
    if PACKAGE.endswith(("/site-packages/guardsh", "/dist-packages/guardsh")):
        own.append(PACKAGE)  # a checkout is somebody's project, and stays open
    patterns = [*(folder + "/**" for folder in own), *(path for path in policy.files if path != "/dev/null")]
    patterns += policy.trusted_files
    wiring = _wiring(policy)
    patterns += folders.named_paths([text for text in wiring if text.startswith("$")], environment)
    fixed = [*policy.default(GUARD).data["paths"], *(text for text in wiring if not text.startswith("$"))]
    return [*fixed, *(absolute(pattern).shown() for pattern in patterns if pattern.startswith("/"))]


def _wiring(policy: Policy) -> list[str]:
    """What the harnesses' descriptors protect, with `./` as each place where the harness's folder may be."""
    return [
        folder + text.removeprefix(".")
        for facts in policy.shipped["harnesses"].values()
        for text in facts["protects"]
        for folder in (facts["folder"] if text.startswith("./") else [""])
    ]


def _in_anothers_home(path: Path, places: Places) -> bool:
    inside = places.in_a_home(path) if path.anchor == ROOT else None
    home = path.names[: -len(inside)] if inside else ()
    return bool(home) and all(isinstance(name, str) for name in home) and home != places.home.names


def find(part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    """A program whose effects no table gives may change any file that it is handed."""
    name = part.program or ""
    if name == "guardsh" and _may_hide_a_change(part):
        yield Finding(GUARD, "it may approve a request or change the policy")
    entry = part.arguments.program
    data = policy.default(GUARD).data
    if (
        not name
        or (entry.table.get("effects") and not entry.table.get("open_ended"))
        or (entry.wraps and "with" not in entry.wraps)
        or any(one.name in data["readers"] for one in entry.lineage)
    ):
        return
    arguments = part.arguments
    if entry.table.get("language") == "python" and arguments.has("-m"):
        return  # the module is a part of its own
    for word in (*arguments.operands, *(flag.value for flag in arguments.flags if flag.value)):
        if (
            word.text == ""
            or (word.text is not None and len(word.text) > 1024)
            or (part.runs_shell_code and word in arguments.operands[:1])
        ):
            continue
        if any(protects(path, places, policy) for path in places.paths(word, part)):
            yield finding(word, part)


def _may_hide_a_change(part: Part) -> bool:
    """A word that is not known may be guardsh's command, or the flag with which `approve --list` answers."""
    texts = [word.text for word in part.words]
    return not part.lenient and None in (texts if texts[:1] == ["approve"] else texts[:1])
