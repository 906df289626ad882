"""Holds an undo to the policy's rules about reading and writing, as if a command named each file."""

from __future__ import annotations

import stat
from collections.abc import Iterator
from functools import cached_property

from guardsh.audit import log
from guardsh.cli.shared import counted
from guardsh.cli.undo.wording import indented, short_path
from guardsh.defaults import guard
from guardsh.defaults.finding import Finding
from guardsh.judge.judging import Judge
from guardsh.judge.loading import load
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.decision import ALLOW, ASK, REFUSE
from guardsh.model.parts import Part, Reading
from guardsh.model.paths import absolute
from guardsh.model.printable import printable
from guardsh.model.verdict import GUARD, Reason, Verdict
from guardsh.model.words import known
from guardsh.policy.model import Policy
from guardsh.system.files import file_mode
from guardsh.system.host import Host
from guardsh.undo.saves import Save, SavedFile

_JUDGED_TOGETHER = 50  # well within the bound on one command's work
_READ, _WRITE, _REMOVE = "cat", "tee", "rm"  # the programs that an undo's steps are judged as


class _FileJudge(Judge):
    """Spares itself the defaults where none could count: they would take most of an undo's time."""

    @cached_property
    def _has_rules_over_defaults(self) -> bool:
        return any(rule.over and rule.decision != ALLOW for rule in self.policy.all_rules())

    def findings(self, part: Part, if_split: bool = False) -> Iterator[Finding]:
        is_guarded = part.program == _WRITE and guard.protects(absolute(_path_of(part)), self.places, self.policy)
        if is_guarded or part.program == _REMOVE or self.policy.packs or self._has_rules_over_defaults:
            yield from super().findings(part, if_split)


def permitted(entries: list[SavedFile], save: Save, caller: Caller, *, reading: bool) -> tuple[list[SavedFile], str]:
    """Those that may be shown or written, and the message about the others. A person may lift what only asks."""
    command = f"guardsh undo {save.id}" + " --diff" * reading
    reasons: list[Reason] = []
    # The rules that the command met hold too, from wherever and with whatever variables it is undone.
    places = [(save.cwd, save.workdir, save.variables), (caller.directory, caller.directory, {})]
    is_same = (save.cwd, save.workdir) == places[1][:2] and all(
        caller.environment.get(name, "") == value for name, value in save.variables.items()
    )
    for cwd, workdir, variables in places[is_same:]:
        host = Host(caller.with_environment({**caller.environment, **variables}))
        policy, call = load(host.caller, cwd, workdir=workdir), Call(command, cwd, workdir=workdir)
        reasons += _objections(entries, call, policy, host, reading)
    if not reasons:
        return entries, ""
    from guardsh.approval.asking import settle
    from guardsh.approval.messages import REFUSED
    from guardsh.approval.requests import Ending, Request

    enforced = [reason for reason in reasons if not policy.only_observes(reason)]
    ending = Ending()
    if asks := [reason for reason in enforced if reason.decision == ASK]:
        ending = settle(Request(_verdict(asks, call, caller), command, call.cwd, caller.environment), policy)
    verdict = _verdict(reasons, call, caller)
    log.record(verdict, command, call, policy, caller, outcome=ending.outcome, answer=ending.answer)
    standing = [one for one in enforced if one.decision == REFUSE or not ending.lets_run]
    barred = {_path_of(reason.part): reason for reason in reversed(standing)}
    lines = [
        f"{short_path(path)}: rule {printable(f'{one.rule}: {one.justification}')}" for path, one in barred.items()
    ]
    heading = (
        f"guardsh: the policy keeps {counted(len(barred), 'file')} from {'being shown' if reading else 'coming back'}:"
    )
    message = "\n".join([heading, *indented(sorted(lines)), ending.way_on or REFUSED, ""]) if barred else ""
    return [entry for entry in entries if entry.path not in barred], message


def _objections(entries: list[SavedFile], call: Call, policy: Policy, host: Host, reading: bool) -> list[Reason]:
    """Of the defaults only cmd.guard counts, as an ask: a person may want their own settings back."""
    reasons = []
    for start in range(0, len(entries), _JUDGED_TOGETHER):
        parts = [_part(entry, policy, reading) for entry in entries[start : start + _JUDGED_TOGETHER]]
        for reason in _FileJudge(call, policy, host).decide(Reading(parts, True)).reasons:
            if reason.rule == GUARD:
                reason.decision = ASK
            elif reason.decision == ALLOW or (reason.rule.startswith("cmd.") and not reason.origin):
                continue
            reason.part.path = known("show" if reading else "restore")  # as the question names it
            reasons.append(reason)
    return reasons


def _part(entry: SavedFile, policy: Policy, reading: bool) -> Part:
    """A folder that stands in a file's place goes with all that it holds."""
    is_in_the_way = not entry.is_folder and stat.S_ISDIR(file_mode(entry.path, follow=False))
    name, *flags = [_READ] if reading else [_REMOVE, "-r"] if is_in_the_way else [_WRITE]
    words = tuple(map(known, [entry.path, *flags]))
    part = Part(name, policy.catalog.program(name), words, (absolute(entry.path).parent(),))
    part.path, part.needs_allow = known(name), False
    return part


def _path_of(part: Part) -> str:
    return part.words[0].shown()


def _verdict(reasons: list[Reason], call: Call, caller: Caller) -> Verdict:
    distinct = list({(reason.rule, _path_of(reason.part)): reason for reason in reasons}.values())
    return Verdict(True, distinct, {reason.part: reason.decision for reason in distinct}, call, caller.environment, ())
