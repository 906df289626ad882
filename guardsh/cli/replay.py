"""`guardsh replay`: what a proposed policy would change. It runs nothing."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

import click

from guardsh.audit.reading import Entry
from guardsh.audit.redaction import Redaction
from guardsh.cli.log import logged, since_option
from guardsh.cli.servers import server_option
from guardsh.cli.shared import counted, current_folder, echo_json, examples, json_option, policies_for, styled
from guardsh.harnesses.recognition import judge_in_harness
from guardsh.model.caches import keep
from guardsh.model.decision import Decision
from guardsh.model.printable import printable, shortened
from guardsh.model.verdict import Verdict
from guardsh.policy.model import Policy
from guardsh.system.cores import map_on_cores
from guardsh.system.host import Host
from guardsh.system.process import this_caller
from guardsh.system.quick_json import dumps

LONG_RUN = 500  # commands; a shorter one is over before a progress bar could be read
_MOST_KEPT = 50_000
_MOST_FOLDERS = 1024
_ROUND_BYTES = 1 << 20
_OF_THE_MOMENT = dict.fromkeys(("time", "pid", "session", "saved"))  # fields that bear on no verdict


class VerdictChange(NamedTuple):
    before: str
    after: str
    command: str
    cwd: str | None
    rules: tuple[str, ...]
    redacted: bool


@click.command(
    "replay",
    epilog=examples(
        "guardsh replay --policy proposed.toml",
        "guardsh replay --policy proposed.toml --since 7d --json",
        "guardsh replay --policy proposed.toml commands.jsonl",
    ),
)
@click.argument("file", type=click.File("rb"), required=False)
@click.option(
    "--policy",
    "policy_paths",
    multiple=True,
    type=click.Path(readable=False),
    metavar="FILE",
    help="The proposed policy, in place of the three layers. May be repeated. Without it, the policy now in force.",
)
@since_option
@server_option
@json_option
def command(
    file: BinaryIO | None, policy_paths: tuple[str, ...], since: datetime | None, url: str | None, as_json: bool
) -> None:
    """List the commands whose verdict a policy would change.

    They come from the audit log, or a fleet's, and are compared with the verdict recorded. FILE, or - for
    stdin, gives JSON lines {"command", "cwd"?, "env"?} instead, which are compared with the policy in force.
    """
    replay, judged, skipped = _Replay(policy_paths), 0, 0
    for entry in _with_progress(_entries_in(file) if file else logged(url)):
        if entry.is_answer or (since and entry.decision and entry.time < since):
            continue
        if entry.fields.get("truncated"):
            skipped += 1
        else:
            judged += 1
            replay.add(entry)
    changes = replay.changes()
    if as_json:
        listed = [{**change._asdict(), "count": count} for change, count in changes.items()]
        echo_json({"judged": judged, "changed": changes.total(), "skipped": skipped, "changes": listed})
        return
    for change, count in changes.items():
        _show(change, count)
    note = f" {skipped} too long to have been logged whole could not be judged." if skipped else ""
    click.echo(f"{changes.total()} of {counted(judged, 'command')} would be decided differently.{note}")


def _entries_in(file: BinaryIO) -> Iterator[Entry]:
    for number, line in enumerate(file, 1):
        try:
            if line.strip():
                yield Entry(line)
        except (ValueError, RecursionError) as error:
            raise click.ClickException(printable(f"{file.name}:{number}: {error}")) from None


class _Replay:
    """A log repeats itself, so what became of each of the latest calls is kept. New ones are judged in rounds."""

    def __init__(self, policy_paths: tuple[str, ...]) -> None:
        self._proposed = lru_cache(_MOST_FOLDERS)(policies_for(policy_paths))
        self._host, self._here = Host(this_caller()), current_folder()
        self._changes = Counter[VerdictChange]()
        self._kept: dict[bytes, VerdictChange | None] = {}
        self._new: dict[bytes, Entry] = {}
        self._new_counts, self._new_size = Counter[bytes](), 0

    @cached_property
    def _in_force(self) -> Callable[[str | None], Policy]:
        return lru_cache(_MOST_FOLDERS)(policies_for(()))

    def add(self, entry: Entry) -> None:
        facts = dumps(entry.fields | _OF_THE_MOMENT)
        key = blake2b(facts.encode(), digest_size=16).digest()
        if key not in self._kept:
            self._new_size += len(facts) * (self._new.setdefault(key, entry) is entry)
            self._new_counts[key] += 1
            if self._new_size > _ROUND_BYTES:
                self.changes()
        elif change := self._kept[key]:
            self._changes[change] += 1

    def changes(self) -> Counter[VerdictChange]:
        for key, change in zip(self._new, map_on_cores(self._judge, [*self._new.values()]), strict=True):
            if change:
                self._changes[change] += self._new_counts[key]
            keep(self._kept, key, change, _MOST_KEPT)
        self._new, self._new_counts, self._new_size = {}, Counter(), 0
        return self._changes

    def _judge(self, entry: Entry) -> VerdictChange | None:
        recorded = [one for one in (entry.decision, *(decision for _, decision in entry.observed)) if one]
        before = max(map(Decision, recorded)) if recorded else self._verdict(entry, self._in_force).decision
        after = self._verdict(entry, self._proposed)
        if after.decision == before:
            return None
        redaction = Redaction.of(after, entry.command)  # a file of commands, or an older log, may hold secrets
        rules = dict.fromkeys(redaction.hide(one.rule) for one in after.reasons if one.decision == after.decision)
        redacted = bool(entry.fields.get("redacted"))
        return VerdictChange(before, after.decision, redaction.text, entry.call(self._here).cwd, tuple(rules), redacted)

    def _verdict(self, entry: Entry, policy_at: Callable[[str | None], Policy]) -> Verdict:
        call = entry.call(self._here)
        return judge_in_harness(call, policy_at(call.cwd), self._host).verdict


def _with_progress(entries: Iterator[Entry]) -> Iterator[Entry]:
    yield from islice(entries, LONG_RUN)
    for first in entries:
        rest, is_quiet = chain([first], entries), not sys.stderr.isatty()
        with click.progressbar(rest, label="Judging", file=sys.stderr, hidden=is_quiet, update_min_steps=50) as bar:
            yield from bar


def _show(change: VerdictChange, count: int) -> None:
    click.echo(f"{styled(change.before)} -> {styled(change.after)}  {shortened(change.command, 200)}")
    notes = [f"in {change.cwd or 'an unknown directory'}"]
    notes += [f"by {', '.join(change.rules)}"] if change.rules else []
    notes += [f"{count} times"] if count > 1 else []
    notes += ["judged with its secrets redacted"] if change.redacted else []
    click.echo(f"    {printable('; '.join(notes))}")
