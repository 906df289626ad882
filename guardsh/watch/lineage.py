"""Which command a process is beneath, and what was settled for that command.

The kernel tells of execs and not of forks, and an orphan forgets its parent. So a command's shell gets a random mark
in a limit that Linux no longer enforces, which all its descendants inherit, whatever becomes of their environment.
"""

from __future__ import annotations

import glob
import json
import os
import random
import resource
import time
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from guardsh.harnesses.recognition import Judged
from guardsh.model.decision import ALLOW, ASK
from guardsh.model.parts import Part
from guardsh.model.verdict import Reason, Verdict
from guardsh.model.words import Word
from guardsh.system.files import read_text
from guardsh.system.process import status_field
from guardsh.system.watch_line import tell_watch

_FILE_LOCKS = 10  # RLIMIT_LOCKS
_MARKS = range(2**61, 2**62)
_MOST_KEPT = 512
_KEPT_CHARACTERS = 4096
_EVERY_DEFAULT = ""
_PACKS = "policies/packs/"  # whose Allows lift no default
_CLOCK_OF_FILES = 5  # CLOCK_REALTIME_COARSE


class Lift(NamedTuple):
    """A rule that an approval or an Allow has lifted for one part. Its texts are globs."""

    rule: str
    program: str
    folders: list[str]
    words: list[tuple[str, bool]]  # each with whether it stands for any number of words
    writes: list[str]

    def covers(self, reason: Reason) -> bool:
        part = reason.part
        is_default = reason.rule.startswith("cmd.") and not reason.origin
        if self.rule not in (_name_of(reason), *[_EVERY_DEFAULT] * (is_default and reason.decision == ASK)):
            return False
        return (
            part.program == self.program
            and all(any(fnmatchcase(cwd.shown(), one) for one in self.folders) for cwd in part.cwds)
            and all(any(fnmatchcase(word.shown(), one) for one in self.writes) for word in part.writes)
            and self._makes([word.shown() for word in part.words])
        )

    def _makes(self, texts: list[str]) -> bool:
        """Whether its words may come to these, in this order."""
        reached = {0}
        for pattern, is_many in self.words:
            if is_many:
                for at in range(min(reached, default=len(texts)), len(texts)):
                    if at in reached and fnmatchcase(texts[at], pattern):
                        reached.add(at + 1)
            else:
                reached = {at + 1 for at in reached if at < len(texts) and _matches(texts[at], pattern)}
        return len(texts) in reached


def _matches(text: str, pattern: str) -> bool:
    return glob.escape(text) == pattern or ("*" in pattern and fnmatchcase(text, pattern))


class AgentCommand(NamedTuple):
    """A command of the agent's. With nothing set, one too old to be remembered."""

    text: str = ""
    id: str = ""
    workdir: str | None = None
    harness: str = ""
    lifts: tuple[Lift, ...] = ()
    began: int = 0  # in nanoseconds
    digests: tuple[int, ...] = ()  # of the texts that were judged whole
    is_typed: bool = False  # into a session, whose terminal is the model's and no person's
    is_the_agent: bool = False  # no command: the agent's own processes, for which something may have been lifted


THE_AGENT = AgentCommand(is_the_agent=True)


def command_of(judged: Judged, harness: str, is_typed: bool = False) -> AgentCommand:
    """Also makes the command's own save and those beneath it one."""
    text, call = judged.command, judged.verdict.call
    assert call
    kept = text if len(text) <= _KEPT_CHARACTERS else text[: text.rfind(" ", 0, _KEPT_CHARACTERS) + 1] + "…"
    id, began = f"{random.getrandbits(64):x}", time.clock_gettime_ns(_CLOCK_OF_FILES)
    judged.within = text, id, None
    lifts, digests = lifts_of(judged.verdict), (hash(call.command), hash(text))
    return AgentCommand(kept, id, call.workdir, judged.harness or harness, lifts, began, digests, is_typed)


def lifts_of(verdict: Verdict) -> tuple[Lift, ...]:
    lifted = [(_name_of(one), one.part) for one in (*verdict.reasons, *verdict.excused) if one.decision != ALLOW]
    allowed = {
        reason.part for reason in verdict.reasons if reason.decision == ALLOW and not reason.origin.startswith(_PACKS)
    }
    lifted += [(_EVERY_DEFAULT, part) for part in verdict.parts if part in allowed or part.script in allowed]
    return tuple(_lift(rule, part) for rule, part in lifted if part.program is not None)


def _name_of(reason: Reason) -> str:
    """A command that runs under a refusal was only observed, and that lifts nothing but the same refusal."""
    return f"{reason.decision} {reason.on_trial} {reason.rule}"


def _lift(rule: str, part: Part) -> Lift:
    folders = [_as_glob(cwd.word()) for cwd in part.cwds]
    folders += [glob.escape(os.path.realpath(cwd.text)) for cwd in part.cwds if cwd.text]
    words = [(_as_glob(word), word.many) for word in part.words]
    return Lift(rule, part.program or "", folders, words, [*map(_as_glob, part.writes)])


def _as_glob(word: Word) -> str:
    return "*" if word.splits else "".join(glob.escape(one) if isinstance(one, str) else "*" for one in word.pieces)


def hand_over(command: AgentCommand, environment: Mapping[str, str], pid: int) -> None:
    """Tells the watch above that this process has judged the command which `pid` is about to run."""
    tell_watch(environment, str(pid), json.dumps(command))


def handed_over(text: str) -> AgentCommand:
    command = AgentCommand(*json.loads(text))
    return command._replace(lifts=tuple(Lift(*lift) for lift in command.lifts), digests=())


def as_seen_here(pid: int, sender: int) -> int | None:
    """The process that `sender` knows as `pid`. In a sandbox's namespace it goes by another number."""
    space = os.readlink(f"/proc/{sender}/ns/pid")
    if space == os.readlink("/proc/self/ns/pid"):
        return pid
    for other in (sender, *map(int, filter(str.isdigit, os.listdir("/proc")))):
        with suppress(OSError):
            numbers = status_field(read_text(f"/proc/{other}/status"), "NSpid")
            if numbers[-1:] == [str(pid)] and os.readlink(f"/proc/{other}/ns/pid") == space:
                return other
    return None


class Lineages:
    def __init__(self) -> None:
        self._commands: OrderedDict[int, AgentCommand] = OrderedDict()

    def above(self, thread: int) -> AgentCommand:
        try:
            mark = resource.prlimit(thread, _FILE_LOCKS)[0]
        except PermissionError:
            limit = read_text(f"/proc/{thread}/limits").partition("Max file locks")[2].split()[0]
            mark = int(limit) if limit.isdigit() else 0
        if mark in self._commands:
            self._commands.move_to_end(mark)
            return self._commands[mark]
        return AgentCommand() if mark in _MARKS else THE_AGENT

    def add(self, command: AgentCommand) -> int:
        mark = random.randrange(_MARKS.start, _MARKS.stop)
        self._commands[mark] = command
        if len(self._commands) > _MOST_KEPT:
            self._commands.popitem(last=False)
        return mark


def clear_mark() -> None:
    """What this process becomes is an agent."""
    hard = resource.getrlimit(_FILE_LOCKS)[1]
    if resource.getrlimit(_FILE_LOCKS)[0] in _MARKS:
        resource.setrlimit(_FILE_LOCKS, (hard, hard))


def set_mark(thread: int, mark: int) -> None:
    """Where it fails, as under a lowered hard limit, what runs beneath is only judged more strictly."""
    with suppress(OSError, ValueError):
        try:
            resource.prlimit(thread, _FILE_LOCKS, (mark, resource.RLIM_INFINITY))
        except PermissionError:
            _set_mark_as_its_account(thread, mark)


def _set_mark_as_its_account(thread: int, mark: int) -> None:
    """Root in a container lacks CAP_SYS_RESOURCE, and the kernel then goes by the real ids."""
    its, uid, gid = os.stat(f"/proc/{thread}"), os.getuid(), os.getgid()
    try:
        os.setresgid(its.st_gid, -1, -1)
        os.setresuid(its.st_uid, -1, -1)
        resource.prlimit(thread, _FILE_LOCKS, (mark, resource.RLIM_INFINITY))
    finally:
        os.setresuid(uid, -1, -1)
        os.setresgid(gid, -1, -1)
