"""The requests that wait, as whoever answers them sees them."""

from __future__ import annotations

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from guardsh.approval import slips
from guardsh.approval.requests import FOLDER, ID_LENGTH, VERSION, WAITING_SECONDS
from guardsh.audit.lines import Field
from guardsh.audit.redaction import MARK
from guardsh.system.folders import user_state


class Waiting(NamedTuple):
    """A request as the approver sees it. It has a `node` in a fleet, and a `path` on this machine."""

    id: str
    command: str
    arguments: list[str]
    cwd: str
    reasons: list[dict[str, str]]
    harness: str
    session: str
    host: str
    user: str
    node: str = ""
    filed: float = 0
    path: Path | None = None

    @property
    def has_redactions(self) -> bool:
        return any(MARK in text for text in (self.command, *self.arguments, *(one["part"] for one in self.reasons)))

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if key not in ("filed", "path")}

    def as_record(self) -> dict[str, Field]:
        """In the log's terms, which are also those of an approver program."""
        return {
            "id": self.id,
            "command": self.command,
            **({"arguments": self.arguments} if self.arguments else {}),
            "cwd": self.cwd,
            "rules": list(dict.fromkeys(reason["rule"] for reason in self.reasons)),
            **{key: getattr(self, key) or None for key in ("host", "user", "harness", "session")},
        }

    def answer(self, state: str, by: str = "", note: str = "") -> None:
        """Makes it "granted" or "declined", from now. Of two who answer at once, one fails to remove the request."""
        assert self.path
        self.path.unlink()
        slips.write(str(self.path.with_suffix(f".{state}")), {"v": VERSION, **self.as_json(), "by": by, "note": note})


def waiting_of(fields: Any, filed: float = 0) -> Waiting | None:
    """None for what is no request. Older ones lack some fields."""
    try:
        reasons = [
            {key: str(one[key]) for key in ("rule", "justification", "part", "detail")} for one in fields["reasons"]
        ]
        texts = {key: str(fields.get(key, "")) for key in ("id", "harness", "session", "host", "user", "node")}
        command, cwd, arguments = str(fields["command"]), str(fields["cwd"]), [*map(str, fields["arguments"])]
    except (KeyError, TypeError):
        return None
    return Waiting(command=command, arguments=arguments, cwd=cwd, reasons=reasons, filed=filed, path=None, **texts)


def waiting_requests(environment: Mapping[str, str], state: str = "waiting") -> list[Waiting]:
    """Oldest first."""
    requests = []
    for path in Path(user_state(environment), FOLDER).glob(f"*.{state}"):
        filed = time.time() - slips.age(str(path))
        if slips.is_fresh(str(path), WAITING_SECONDS) and (request := waiting_of(slips.read(str(path)), filed)):
            requests.append(request._replace(id=path.name[:ID_LENGTH], path=path))
    return sorted(requests, key=lambda request: request.filed)
