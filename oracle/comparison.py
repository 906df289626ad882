"""Holds what bash ran against what the reader reported, and against a Refuse written from each call."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from guardsh.defaults.finding import Finding
from guardsh.judge.judging import Judge
from guardsh.judge.loading import Loader
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.decision import REFUSE
from guardsh.model.parts import Part, Reading
from guardsh.model.verdict import FLOOR
from guardsh.policy.model import Policy, Rule
from guardsh.rules.validation import index_key
from guardsh.system.host import Host, NoDisk
from oracle.matching import DESCRIPTOR, Knowledge, knowledge_of
from oracle.sandbox import Recorded, Sandbox
from oracle.stage import CWD, ODD_FILES

MAX_KEPT = 50_000

_UNSEEN_CODE = (FLOOR, "cmd.fed-code")
_REFUSED: set[object] = set()  # programs have many calls in common, and each is judged once


@dataclass
class Outcome:
    """`excused`: the floor or cmd.fed-code stopped the program, so nothing more is asked of the reader."""

    calls: int
    ended: bool
    excused: bool = False
    knowledge: Counter[Knowledge] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)


class _Refusing(Policy):
    """The shipped defaults and one Refuse, filed as a policy file's would be."""

    program = "/"  # no program's name, until there is a rule

    def refuse(self, pattern: str) -> None:
        self.program, self.needle = index_key(pattern)
        self.rule = Rule(REFUSE, pattern)

    def ruled(self, programs: list[str]) -> list[str]:
        return [program for program in programs if program == self.program]

    def rules_for(self, program: str, mentions: str | None) -> list[Rule]:
        return [self.rule] if program == self.program and (mentions is None or self.needle in mentions) else []


class _ByRules(Judge):
    """Leaves the defaults out, which take a fifth of the time and must not be what refuses."""

    def findings(self, part: Part, if_split: bool = False) -> Iterator[Finding]:
        return iter(())


class _Machine(NoDisk):
    """The reader sees the sandbox's accounts, the names of a few of its files, and the text of none."""

    home_of = Host.home_of

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        inside = (path[len(folder) + 1 :].partition("/") for path in ODD_FILES if path.startswith(folder + "/"))
        return [(name, bool(slash)) for name, slash, _ in inside]


class Comparison:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.host = _Machine(
            Caller({name: text for name, text in sandbox.stage.environment.items() if name != "BASH_ENV"})
        )
        self.policy = _Refusing(Loader(Caller({})).shipped)

    def of(self, program: str) -> Outcome:
        run = self.sandbox.run(program)
        outcome = Outcome(len(run.calls), run.ended)
        try:
            self._compare(Call(program, CWD), run.calls, outcome)
        except Exception as error:
            outcome.misses.append(f"crash: {error!r}")
        return outcome

    def _compare(self, command: Call, calls: list[Recorded], outcome: Outcome) -> None:
        parts = Judge(command, self.policy, self.host).read().parts
        unseen = [part for part in parts if part.unreadable or part.code_from]
        reasons = Judge(command, self.policy, self.host).decide(Reading(unseen, True)).reasons if unseen else []
        outcome.excused = any(reason.rule in _UNSEEN_CODE for reason in reasons)
        if outcome.excused:
            return
        for call in calls:
            knowledge = {part: knowledge_of(part, call) for part in parts}
            best = max(knowledge.values(), default=Knowledge.NONE)
            outcome.knowledge[best] += 1
            if not best:
                outcome.misses.append(f"unseen: {shlex.join((call.program, *call.arguments))} in {call.cwd}")
            elif not self._is_refused(command, call, [part for part in parts if knowledge[part] == best], parts):
                outcome.misses.append(f"not refused: {self.policy.rule.pattern}")

    def _is_refused(self, command: Call, call: Recorded, parts: list[Part], whole: list[Part]) -> bool:
        """One of the parts that stand for the call is enough. Most are refused alone, which is quicker to find."""
        arguments = ["*" if DESCRIPTOR.search(text) else shlex.quote(text) for text in call.arguments]
        pattern = " ".join((call.program, *arguments))
        keys = {part: (pattern, part.path, part.words, part.cwds) for part in parts if _stands_alone(part)}
        if not _REFUSED.isdisjoint(keys.values()):
            return True
        self.policy.refuse(pattern)
        alike = {(part.span, part.words) for part in parts}  # a verdict gives one reason for those
        for some in (*([part] for part in parts), whole):
            for reason in _ByRules(command, self.policy, self.host).decide(Reading(some, True)).reasons:
                if reason.decision == REFUSE and (reason.part.span, reason.part.words) in alike:
                    _REFUSED.update([keys[reason.part]] if reason.part in keys and len(_REFUSED) < MAX_KEPT else [])
                    return True
        return False


def _stands_alone(part: Part) -> bool:
    """Whether a rule meets it in the same way in any program."""
    return not part.lenient and all(word.text is not None for word in part.words)
