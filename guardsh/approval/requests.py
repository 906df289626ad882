"""Asks that wait for a person, and the approvals given for them.

A request is the file KEY.waiting. Approving it makes KEY.granted, and whoever removes that file may run the command.
Dismissing it makes KEY.declined, which answers each retry until it expires.
"""

from __future__ import annotations

import os

from guardsh.approval import slips
from guardsh.approval.messages import asked_about, declined_by, objections, part_text, stop_message
from guardsh.audit import log
from guardsh.audit.origin import host_name, session_of, user_name
from guardsh.audit.redaction import Redaction
from guardsh.model.caches import cached_property
from guardsh.model.decision import ASK
from guardsh.model.printable import printable
from guardsh.model.verdict import Verdict
from guardsh.system.files import folder_of
from guardsh.system.hints import Any, Mapping, Sequence

VERSION = 1
FOLDER = "approvals"
GRANTED_SECONDS = 10 * 60
WAITING_SECONDS = 60 * 60
MOST_WAITING = 50
LONGEST_COMMAND = 256 * 1024
LONGEST_NOTE = 2000
ID_LENGTH = 6
_BY_HAND = "ask the user to run the command themselves"


class Ending:
    """How an ask ended: the outcome and further fields for the log, and the way on for the model."""

    def __init__(self, outcome: str = "", way_on: str = "", answer: Mapping[str, str] | None = None) -> None:
        self.outcome = outcome
        self.way_on = way_on
        self.answer = answer

    @property
    def lets_run(self) -> bool:
        return self.outcome in (log.YES, log.APPROVED)

    def message(self, verdict: Verdict) -> str:
        return stop_message(verdict, self.way_on, was_declined=self.outcome == log.NO)


class Request:
    """One ask. Its approval holds for this command, in this directory, and for what was found in it now."""

    def __init__(
        self,
        verdict: Verdict,
        command: str,
        cwd: str | None,
        environment: Mapping[str, str],
        harness: str = "",
        arguments: Sequence[str] = (),
        session: str = "",
    ) -> None:
        self.verdict, self.command, self.environment, self._harness = verdict, command, environment, harness
        self.cwd = cwd and os.path.realpath(cwd)
        self._session = session or session_of(environment, harness)
        identity = [command, list(arguments) if len(arguments) > 1 else [], self.cwd, asked_about(verdict)]
        self.stem = slips.path_for(identity, FOLDER, environment)
        self.id = os.path.basename(self.stem)[:ID_LENGTH]

    def ending(self, outcome: str, way_on: str = "", by: str = "", note: str = "") -> Ending:
        answer = {"id": self.id, "by": by[:LONGEST_NOTE], "note": note[:LONGEST_NOTE]}
        return Ending(outcome, way_on, {key: text for key, text in answer.items() if text})

    def earlier_answer(self) -> Ending | None:
        """It spends an approval."""
        granted, declined = f"{self.stem}.granted", f"{self.stem}.declined"
        if self.verdict.decision == ASK and slips.is_fresh(granted, GRANTED_SECONDS):
            by, note = _answer_in(granted)
            if slips.remove(granted):
                return self.ending(log.APPROVED, "", by, note)
        if slips.is_fresh(declined, WAITING_SECONDS):
            by, note = _answer_in(declined)
            return self.ending(log.NO, declined_by("The user", note), by, note)
        return None

    def obstacle(self) -> str:
        """Why nobody who is not at the terminal could approve it."""
        if self.cwd is None:
            return "The working directory no longer exists, so nothing can be approved for it: cd to one that does."
        if len(self.command) > LONGEST_COMMAND:
            return f"It is too long for a person to review. Split it, or {_BY_HAND}."
        if self._redaction.may_hide_code():
            return (
                "It cannot wait for approval: it holds what looks like a secret, which is never stored, but that "
                f"could also be code. Take the secret from a file or an inherited variable, or {_BY_HAND}."
            )
        return ""

    def file(self) -> str:
        """Puts the request where `guardsh approve` finds it, and says what to ask the person for."""
        if self.verdict.decision != ASK:
            return ""
        if obstacle := self.obstacle():
            return obstacle
        try:
            slips.write(f"{self.stem}.waiting", {"v": VERSION, **self.shown})
            waiting = [path for path in slips.tidy(folder_of(self.stem), WAITING_SECONDS) if path.endswith(".waiting")]
            for path in sorted(waiting, key=slips.age)[MOST_WAITING:]:
                slips.remove(path)
        except OSError as error:
            return (
                f"No request for approval can be filed from here ({printable(folder_of(self.stem))}: "
                f"{error.strerror}). If the task needs it, {_BY_HAND}, or to allow it with `guardsh policy add`."
            )
        return (
            f"If the task needs it, ask the user to run `guardsh approve {self.id}` in their own terminal, "
            "then retry exactly the same command in the same directory."
        )

    @cached_property
    def _redaction(self) -> Redaction:
        return Redaction.of(self.verdict, self.command)

    @cached_property
    def shown(self) -> dict[str, Any]:
        """What an approver is told, without secrets."""
        redaction = self._redaction
        reasons = [
            {
                "rule": redaction.hide(reason.rule),
                "justification": reason.justification,
                "part": redaction.hide(part_text(reason.part)),
                "detail": redaction.hide(reason.detail),
            }
            for reason in objections(self.verdict)
        ]
        return {
            "id": self.id,
            "command": redaction.text,
            "arguments": redaction.arguments,
            "cwd": self.cwd or "",
            "reasons": reasons,
            "harness": self._harness,
            "session": self._session,
            "host": host_name(),
            "user": user_name(os.geteuid()),
        }


def _answer_in(path: str) -> tuple[str, str]:
    """Who gave it, and their note."""
    fields = slips.read(path)
    return str(fields.get("by", "")), str(fields.get("note", ""))
