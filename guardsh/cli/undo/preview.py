"""What a command would have saved, for `check` and `explain`. Nothing is written."""

from __future__ import annotations

from guardsh.audit.redaction import Redaction
from guardsh.cli.shared import counted
from guardsh.cli.undo.wording import not_saved, size_text, some_paths
from guardsh.losses.survey import survey
from guardsh.model.call import Call
from guardsh.model.verdict import Verdict
from guardsh.model.words import Budget
from guardsh.policy.model import Policy
from guardsh.rules.places import Places
from guardsh.system.host import Host
from guardsh.undo.saves import leaves


def preview(verdict: Verdict, call: Call, policy: Policy, host: Host) -> tuple[dict[str, object], list[str]]:
    """As fields for JSON, and as lines."""
    losses = survey(verdict.parts, Places(host, call.workdir, Budget(1 << 60)), policy)
    paths = leaves(sorted(losses.files))
    amount = f"{counted(len(paths), 'file')}, {size_text(losses.size)}"
    lines = [f"It would save {amount}, for `guardsh undo`: {some_paths(paths)}"] if paths else []
    lines += not_saved(losses.missed, "It would not save:")
    fields = {"would_save": paths, "would_not_save": losses.missed}
    hide = Redaction.of(verdict).hide_within
    return {key: hide(value) for key, value in fields.items() if value}, hide(lines)
