"""Making the save of a command that is about to run."""

from __future__ import annotations

import marshal

from guardsh.audit.clues import may_hold_secret
from guardsh.audit.log import LONGEST_COMMAND
from guardsh.losses.survey import survey
from guardsh.losses.tally import MOST_BYTES, MOST_FILES, Losses
from guardsh.model.call import Call
from guardsh.model.verdict import Verdict
from guardsh.model.words import Budget
from guardsh.policy.model import Policy
from guardsh.policy.store import digest
from guardsh.rules.places import Places
from guardsh.system.files import as_bytes
from guardsh.system.hints import Any
from guardsh.system.host import Host
from guardsh.undo.store import Store, id_of, size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Spared = Callable[[str], bool] | None

_ELF = "\x7fELF"
_CHOOSE_THE_POLICY = ("HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS")


def save(
    verdict: Verdict, command: str, call: Call, policy: Policy, host: Host, group: str = "", spared: Spared = None
) -> dict[str, str]:
    """Saves what the command would destroy. It prints nothing, and no failure stops the command.

    Calls with the same `group` add to one save, which keeps the first copy of each file. Files that are `spared` are
    left out. It gives the fields for the log: `saved`, the save's id, and `not_saved`, why something is missing.
    """
    try:
        store = Store(host.environment)
        losses = _losses(store, verdict, call, policy, host, group, spared)
        fields = {}
        if losses.files:
            variables = {name: host.environment.get(name, "") for name in _CHOOSE_THE_POLICY}
            cwd = call.workdir if call.words else call.cwd  # the command's, and not that of a step beneath it
            about = {"command": _without_secrets(command, verdict), "cwd": cwd, "workdir": call.workdir}
            fields["saved"] = keep(store, losses, {**about, "variables": variables}, _id_of(group))
        if losses.missed:
            fields["not_saved"] = "; ".join(dict.fromkeys(losses.missed.values()))
            store.tidy(fields.get("saved", ""))  # on a disk that has filled up, the store gives way
        return fields
    except OSError as error:
        return {"not_saved": error.strerror or str(error)}
    except Exception as error:
        return {"not_saved": f"internal error: {type(error).__name__}"}


def has_work(verdict: Verdict, call: Call, policy: Policy, host: Host, group: str = "", spared: Spared = None) -> bool:
    """Whether `save` would copy anything, or have something to tell the log."""
    try:
        losses = _losses(Store(host.environment), verdict, call, policy, host, group, spared)
    except OSError:
        return False
    return bool(losses.files or losses.missed)


def keep(store: Store, losses: Losses, about: dict[str, Any], id: str = "") -> str:
    """A hook and the shell after it find the same parts and files, which make the same key, and so save once."""
    states = [(path, one.st_ino, one.st_size, one.st_ctime_ns) for path, one in losses.files.items()]
    key = digest(marshal.dumps((states, [part.shown() for part in losses.parts]), 0)).hex()
    notes = {"project": losses.project, "unsure": [*losses.unsure], "folders": losses.folders, "missed": losses.missed}
    return store.add(key, losses.files, about | notes, id)


def _losses(
    store: Store, verdict: Verdict, call: Call, policy: Policy, host: Host, group: str, spared: Spared
) -> Losses:
    room, places = store.capacity(), Places(host, call.workdir, Budget(1 << 60))
    losses = survey(verdict.parts, places, policy, room=room, spared=spared)
    endings = tuple(policy.default("cmd.discard-work").data["built_endings"]) if spared else ()
    if spared and all(spared(path) or path.endswith(endings) or host.read(path, 4) == _ELF for path in losses.files):
        losses.files = {}  # a step of a build, which takes only new folders and what a compiler made
    earlier = [name for name in store.names() if id_of(name) == _id_of(group)] if group and losses.files else []
    if not earlier:
        return losses
    held = {entry[0] for name in earlier for entry in (store.manifest(name) or {}).get("entries", ())}
    losses.files = {path: status for path, status in losses.files.items() if path not in held}
    size = sum(map(size_of, earlier)) + sum(status.st_size for status in losses.files.values())
    if losses.files and (size > min(room, MOST_BYTES) or len(held) + len(losses.files) > MOST_FILES):
        losses.files, losses.missed[losses.project] = {}, "more than one command may save"
    return losses


def _id_of(group: str) -> str:
    return group and digest(as_bytes(group)).hex()[:8]


def _without_secrets(command: str, verdict: Verdict) -> str:
    if len(command) > LONGEST_COMMAND:
        command = command[: command.rfind("\n", 0, LONGEST_COMMAND) + 1] + "…"
    if not may_hold_secret(command, verdict.environment):
        return command
    from guardsh.audit.redaction import Redaction

    return Redaction.of(verdict, command).text
