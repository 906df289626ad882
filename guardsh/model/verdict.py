"""What judging gives back: a decision, with its reasons and the parts that it was made on."""

from __future__ import annotations

from guardsh.model.call import Call
from guardsh.model.decision import ALLOW, Decision
from guardsh.model.parts import Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping


# The two defaults that no Allow lifts.
FLOOR = "cmd.unreadable"
GUARD = "cmd.guard"
INVALID_POLICY = "invalid-policy"


class Reason:
    """Why one part got its decision."""

    __slots__ = (
        "rule",
        "decision",
        "justification",
        "part",
        "detail",
        "safer",
        "origin",
        "unknown",
        "on_trial",
        "guards",
    )

    def __init__(
        self,
        rule: str,
        decision: Decision,
        justification: str,
        part: Part,
        detail: str = "",
        safer: str = "",
        origin: str = "",
        unknown: tuple[str, ...] = (),
    ) -> None:
        self.rule = rule  # a rule's id, else its pattern; a default's id; or "unmatched"
        self.decision = decision
        self.justification = justification
        self.part = part
        self.detail = detail  # what was found, in a few words
        self.safer = safer  # a safer command that itself passes
        self.origin = origin  # "file:line" of the rule
        self.unknown = unknown  # where the rule only may match: the words, as written, that leave it open
        self.on_trial = False  # it would not be given but for rules with `observe`
        self.guards = rule in (GUARD, INVALID_POLICY)  # then it holds in every mode

    def as_json(self) -> dict[str, object]:
        given = {"detail": self.detail, "safer": self.safer, "origin": self.origin, "unknown": list(self.unknown)}
        return {
            "rule": self.rule,
            "decision": self.decision,
            "justification": self.justification,
            "part": self.part.shown(),
            **{key: value for key, value in given.items() if value},
            **({"observe": True} if self.on_trial else {}),
        }


class Verdict:
    """`reasons` come strictest first. `decisions` has each part with its own, in reading order.

    The parts have their variables expanded. `call`, `environment` and `variables`, which are the names and texts that
    the command set or sourced, tell what in them is a secret.
    """

    __slots__ = ("decision", "parsed", "reasons", "decisions", "call", "environment", "variables", "note", "excused")

    def __init__(
        self,
        parsed: bool,
        reasons: list[Reason],
        decisions: dict[Part, Decision],
        call: Call,
        environment: Mapping[str, str],
        variables: Iterable[tuple[str, str]],
        note: str = "",
        excused: Iterable[Reason] = (),
    ) -> None:
        self.note = note  # what a stop should also say
        self.excused = excused  # objections to what a harness does around the command, which do not count
        self.reasons = sorted(reasons, key=lambda reason: reason.decision, reverse=True)
        self.decision = self.reasons[0].decision if reasons else ALLOW
        self.parsed = parsed
        self.decisions = decisions
        self.call = call
        self.environment = environment
        self.variables = variables

    @property
    def parts(self) -> list[Part]:
        return list(self.decisions)

    def without(self, is_dropped: Callable[[Reason], bool]) -> Verdict:
        reasons = [reason for reason in self.reasons if not is_dropped(reason)]
        decisions = dict.fromkeys(self.parts, ALLOW) | {reason.part: reason.decision for reason in reversed(reasons)}
        return Verdict(self.parsed, reasons, decisions, self.call, self.environment, self.variables, self.note)

    def as_json(self) -> dict[str, object]:
        return {
            "decision": self.decision,
            "parsed": self.parsed,
            "reasons": [reason.as_json() for reason in self.reasons],
            "parts": [{**part.as_json(), "decision": decision} for part, decision in self.decisions.items()],
        }

    def __repr__(self) -> str:
        return f"<Verdict {self.decision} {[reason.rule for reason in self.reasons]}>"
