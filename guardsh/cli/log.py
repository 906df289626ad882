"""`guardsh log`: read the audit log."""

from __future__ import annotations

import gzip
import os
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice, takewhile

import click

from guardsh.audit.log import OBSERVED, log_path
from guardsh.audit.reading import Entry, entries_of, follow_log, read_log, read_log_backwards
from guardsh.cli.servers import fleet_log, server_option
from guardsh.cli.shared import counted, echo_json, examples, json_option, styled
from guardsh.model.decision import ALLOW, DECISIONS
from guardsh.model.printable import printable, shortened

UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
COMMANDS_PER_RULE = 3
ENTRIES_BEFORE_FOLLOWING = 10


def _moment(context: click.Context, parameter: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if age := re.fullmatch(r"(\d+) ?([smhdw])", text.lower()):
            return datetime.now(UTC) - timedelta(**{UNITS[age[2]]: int(age[1])})
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise click.BadParameter("give an age such as 30m, 2h or 7d, or a time such as 2026-03-01T14:00") from None


since_option = click.option(
    "--since", metavar="WHEN", callback=_moment, help="Only newer entries: 30m, 2h, 7d, or a local date or time."
)


@click.command(
    "log",
    epilog=examples(
        "guardsh log --verdict ask --verdict refuse --since 2h",
        "guardsh log --rule 'cmd.*' --json",
        "guardsh log --summary --since 7d",
        "guardsh log --follow",
        "guardsh log collected/*.jsonl --host web-3 --session 7f3a",
        "guardsh log --server nats://fleet.example --summary",
    ),
)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@server_option
@click.option(
    "--verdict",
    "--decision",
    "decisions",
    multiple=True,
    type=click.Choice(list(DECISIONS), case_sensitive=False),
    help="Only this verdict. May be repeated.",
)
@click.option("--rule", "rules", multiple=True, metavar="ID", help="Only what this rule decided; * is any text.")
@click.option("--harness", metavar="NAME", help="Only commands from this harness.")
@click.option("--session", metavar="ID", help="Only this session; * is any text.")
@click.option("--host", metavar="NAME", help="Only this machine, or this node of a fleet; * is any text.")
@since_option
@click.option("--until", metavar="WHEN", callback=_moment, help="Only older entries.")
@click.option("-n", "--last", type=click.IntRange(0), metavar="N", help="Only the newest N entries.")
@click.option("-f", "--follow", is_flag=True, help="Keep printing entries as they are written.")
@click.option("--summary", is_flag=True, help="Count by rule what was stopped, or only observed.")
@json_option
def command(
    files: tuple[str, ...],
    url: str | None,
    decisions: tuple[str, ...],
    rules: tuple[str, ...],
    harness: str | None,
    session: str | None,
    host: str | None,
    since: datetime | None,
    until: datetime | None,
    last: int | None,
    follow: bool,
    summary: bool,
    as_json: bool,
) -> None:
    """Show the decisions that guardsh has made.

    They come oldest first, from the log here, from collected FILEs, or from a fleet.
    """

    def is_wanted(entry: Entry) -> bool:
        return (
            entry.decision in (decisions or DECISIONS)
            and (not rules or _is_among([*entry.rules, *(rule for rule, _ in entry.observed)], rules))
            and (session is None or _is_among([entry.session], [session]))
            and (host is None or _is_among([entry.host, entry.node], [host]))
            and (harness is None or harness.lower() == entry.harness)
            and (since or entry.time) <= entry.time <= (until or entry.time)
        )

    show: Callable[[Entry], None] = (
        (lambda entry: echo_json(entry.fields)) if as_json else partial(_show, bool(files or url))
    )
    if follow and summary:
        raise click.UsageError("Give --follow or --summary, not both.")
    if files and (follow or url):
        raise click.UsageError("FILE goes with neither --follow nor --server.")
    if follow:
        stream = fleet_log(url, follow=True) if url else follow_log(os.environ)
        _follow(stream, is_wanted, show, ENTRIES_BEFORE_FOLLOWING if last is None and not since else last)
        return
    entries: Iterable[Entry]
    if last is None or files or url:
        entries = filter(is_wanted, _collected(files) if files else logged(url))
        entries = sorted(entries, key=lambda entry: entry.time) if files and not summary else entries
        entries = entries if last is None else deque(entries, last)
    else:
        entries = reversed([*islice(filter(is_wanted, read_log_backwards(os.environ)), last)])
    if summary:
        _summarise(entries, as_json)
    elif not sum(1 for _ in map(show, entries)) and not as_json:
        where = "the fleet's log" if url else ", ".join(files) or log_path(os.environ)
        click.echo(f"No such entries in {printable(where)}.", err=True)


def logged(url: str | None) -> Iterator[Entry]:
    """This account's log, or a fleet's."""
    return filter(None, fleet_log(url)) if url else read_log(os.environ)


def _collected(files: Iterable[str]) -> Iterator[Entry]:
    for name in files:
        with gzip.open(name) if name.endswith(".gz") else click.open_file(name, "rb") as file:
            yield from entries_of(file)


def _is_among(names: Iterable[str], globs: Collection[str]) -> bool:
    return any(name == one or fnmatchcase(name, one) for name in names for one in globs)


def _follow(
    stream: Iterator[Entry | None], is_wanted: Callable[[Entry], bool], show: Callable[[Entry], None], last: int | None
) -> None:
    try:
        for entry in deque(filter(is_wanted, filter(None, takewhile(bool, stream))), last):
            show(entry)
        for entry in filter(is_wanted, filter(None, stream)):
            show(entry)
    except KeyboardInterrupt:
        pass


def _show(with_host: bool, entry: Entry) -> None:
    when = click.style(f"{entry.time.astimezone():%Y-%m-%d %H:%M:%S}", dim=True)
    host = f" on {entry.node or entry.host or '?'}" if with_host else ""
    place = click.style(printable(f"in {entry.cwd or '?'}{host}"), dim=True)
    rules = dict.fromkeys([*entry.rules, *(f"{one} observed" for one, _ in entry.observed if one not in entry.rules)])
    outcome = f"{entry.outcome} by {entry.by}" if entry.by else entry.outcome
    saves = [entry.saved and f"saved as {entry.saved}", entry.not_saved and f"not saved: {entry.not_saved}"]
    notes = printable(", ".join(filter(None, [*rules, outcome, entry.harness, *saves])))
    click.echo(
        f"{when}  {styled(entry.decision, 6)}  {shortened(entry.command, 160)}  {place}{notes and f'  [{notes}]'}"
    )
    if entry.chain:
        click.echo(f"{'':29}beneath: {printable(' > '.join(entry.chain))}")
    for part in entry.parts:
        click.echo(f"{'':29}at: {shortened(part, 160)}")


def _summarise(entries: Iterable[Entry], as_json: bool) -> None:
    total = 0
    commands: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # by rule and decision
    approved: Counter[tuple[str, str]] = Counter()
    observed: Counter[tuple[str, str]] = Counter()
    for entry in (entry for entry in entries if not entry.is_answer):
        total += 1
        stops = [(rule, entry.decision) for rule in entry.rules if entry.decision != ALLOW]
        would = entry.observed or stops * (entry.outcome == OBSERVED)
        for key in dict.fromkeys(stops + would):
            commands[key][entry.command] += 1
            observed[key] += key in would
            approved[key] += entry.was_approved and key not in would
    rows = []
    for key, texts in sorted(commands.items(), key=lambda item: -item[1].total()):
        (rule, decision), most = key, texts.most_common(COMMANDS_PER_RULE)
        counts = {"approved": approved[key], "observed": observed[key]}
        listed = [{"command": text, "count": count} for text, count in most]
        rows.append({"rule": rule, "decision": decision, "count": texts.total(), **counts, "commands": listed})
        if not as_json:
            aside = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
            click.echo(f"{texts.total():6}  {styled(decision, 6)}  {printable(rule)}{aside and f'  ({aside})'}")
            for text, count in most:
                click.echo(f"{'':16}{count} of: {shortened(text, 100)}")
    if as_json:
        echo_json({"decisions": total, "stops": rows})
    else:
        verb = "stopped something, or would have" if observed.total() else "stopped something"
        click.echo(f"{counted(total, 'decision')}; {counted(len(rows), 'rule')} {verb}.")
