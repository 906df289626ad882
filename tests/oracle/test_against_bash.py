import os
from pathlib import Path

import pytest

from guardsh.system.watch_line import tell_watch
from oracle.cases import read_cases
from oracle.comparison import Comparison
from oracle.generator import generate
from oracle.matching import Knowledge
from oracle.sandbox import Run, Sandbox, can_run
from oracle.stage import GENERATED, OILS
from oracle.tally import Tally
from tests.reader.test_tables import TABLES
from tests.tables import groups_in

pytestmark = [
    pytest.mark.skipif(not can_run(), reason="bubblewrap cannot run here"),
    pytest.mark.skipif(tell_watch(os.environ), reason="a watch above stops the driver from emptying its /home"),
]

OILS_CASES = Path(__file__).parents[3] / "shared/corpus/oils.jsonl.gz"


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(GENERATED) as sandbox:
        yield sandbox


def compare_all(sandbox, cases):
    comparison, tally, missed = Comparison(sandbox), Tally(), {}
    for name, program in cases:
        outcome = comparison.of(program)
        tally.add(outcome)
        if outcome.misses:
            missed[name] = outcome.misses
    return tally, missed


def test_generated_programs(sandbox):
    tally, missed = compare_all(sandbox, [(seed, generate(seed)) for seed in range(250)])
    assert missed == {}
    assert tally.calls > 2 * tally.programs
    assert tally.excused < 0.06 * tally.programs
    assert tally.share(Knowledge.UNKNOWN) < 0.2


@pytest.mark.parametrize("group", groups_in(Path(__file__).with_name("misses.toml")))
def test_programs_that_were_once_missed(sandbox, group):
    for program in group["programs"]:
        outcome = Comparison(sandbox).of(program)
        assert outcome.calls and not outcome.excused, program
        assert outcome.misses == [], program


@pytest.mark.skipif(not OILS_CASES.exists(), reason="the Oils cases are not here")
def test_oils_cases():
    with Sandbox(OILS) as sandbox:
        tally, missed = compare_all(sandbox, read_cases(OILS_CASES))
    assert missed == {}
    assert tally.excused < 0.08 * tally.programs
    assert tally.share(Knowledge.UNKNOWN) < 0.2


@pytest.mark.parametrize("group", groups_in(*(table for table in TABLES if table.stem != "programs")))
def test_bash_agrees_with_the_readers_tables(sandbox, group):
    def runs_bad(command):
        return any(call.program == "rec" and "bad" in call.arguments for call in sandbox.run(command).calls)

    assert [command for command in group["refuse"] if not runs_bad(command)] == []
    assert [command for command in group.get("allow", ()) if runs_bad(command)] == []


@pytest.mark.parametrize("read", ["rec b", "rec a b", "alt a", "cd / && rec a", "rec a?"])
def test_a_call_that_was_not_read_is_a_miss(sandbox, monkeypatch, read):
    run = sandbox.run("rec a")
    monkeypatch.setattr(sandbox, "run", lambda _: run)
    assert Comparison(sandbox).of(read).misses == ["unseen: rec a in /home/dev/proj"]


def test_the_sandbox_is_read_only_and_starts_afresh(sandbox):
    assert sandbox.run("touch ~/mark; touch /mark || touch /usr/mark || touch /etc/mark && rec") == Run([], True)
    assert sandbox.run("test -e ~/mark && rec") == Run([], True)
