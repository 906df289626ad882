"""The figures of a run."""

from __future__ import annotations

from collections import Counter

from oracle.comparison import Outcome
from oracle.matching import Knowledge


class Tally:
    def __init__(self) -> None:
        self.programs = self.calls = self.timed_out = self.excused = self.missed = 0
        self.knowledge: Counter[Knowledge] = Counter()

    def add(self, outcome: Outcome) -> None:
        self.programs += 1
        self.calls += outcome.calls
        self.timed_out += not outcome.ended
        self.excused += outcome.excused
        self.missed += bool(outcome.misses)
        self.knowledge += outcome.knowledge

    def share(self, knowledge: Knowledge) -> float:
        """Of the calls that were compared."""
        return self.knowledge[knowledge] / max(self.knowledge.total(), 1)

    def __str__(self) -> str:
        rows = {
            "programs": self.programs,
            "  out of time": self.timed_out,
            "  stopped by the floor or cmd.fed-code": f"{self.excused} ({self.excused / max(self.programs, 1):.1%})",
            "  with a miss": self.missed,
            "recorded calls": self.calls,
            "  compared": self.knowledge.total(),
            **{
                f"    {label}": f"{self.knowledge[knowledge]} ({self.share(knowledge):.1%})"
                for knowledge, label in _LABELS.items()
            },
        }
        return "\n".join(f"{label:<42}{value}" for label, value in rows.items())


_LABELS = {
    Knowledge.EXACT: "known exactly",
    Knowledge.SHAPE: "known as a glob or a number",
    Knowledge.UNKNOWN: "with something unknown",
    Knowledge.NONE: "not seen",
}
