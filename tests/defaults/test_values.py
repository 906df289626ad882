from pathlib import Path

import pytest

from guardsh.judge.judging import judge
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.reader.flow.dialects import dialect_options
from guardsh.system.host import Host, NoDisk
from tests.tables import ENVIRONMENT, PROJECT, groups_in, policy_of, rule_text, verdict_of, wrong_verdicts

TABLES = ("values.toml", "fetched.toml", "disturbed.toml", "printed.toml", "corners.toml")


@pytest.mark.parametrize("group", groups_in(*map(Path(__file__).with_name, TABLES)))
def test_verdicts(group):
    assert wrong_verdicts(group) == []


@pytest.mark.parametrize(
    ("shell", "command", "runs"),
    [("zsh", "=rec", True), ("bash", "=rec", False), ("dash", "((rec))", True), ("bash", "((rec))", False)],
)
def test_a_call_is_read_in_the_language_of_its_shell(shell, command, runs):
    policy = policy_of("")
    call = Call(command, PROJECT, options=dialect_options(policy.catalog, shell))
    assert ("rec" in [part.program for part in judge(call, policy, NoDisk(Caller(ENVIRONMENT))).parts]) == runs


def test_a_policy_can_say_what_its_own_program_prints():
    policy = '[[program]]\nname = "ticket"\nprints = ["name if --id"]\n'
    decisions = [verdict_of(f'sh -c "echo $(ticket {flag})"', policy).decision for flag in ("--id", "--title")]
    assert decisions == ["allow", "ask"]


@pytest.mark.parametrize(("program", "decision"), [("$CC", "allow"), ('"$t.c"', "refuse")])
def test_an_unknown_program_of_a_script_is_not_each_file_that_it_wrote(tmp_path, program, decision):
    script = tmp_path / "guess.sh"
    script.write_text(f'CC=$(cat cc); t=$(mktemp)\necho "/* a comment */; touch marker" > "$t.c"\n{program} -E\n')
    policy, host = rule_text("refuse", "touch marker"), Host(Caller(ENVIRONMENT))
    assert verdict_of(f"sh {script}", policy, host=host).decision == decision


@pytest.mark.parametrize(("name", "decision"), [("demo", "allow"), ("shutdown", "ask"), ("rm", "ask")])
def test_a_glob_of_build_outputs_may_not_make_a_known_program(tmp_path, name, decision):
    (tmp_path / "build/bin").mkdir(parents=True)
    (tmp_path / "build/bin" / name).write_bytes(b"\x7fELF\0")
    verdict = verdict_of('for b in build/bin/*; do "$b"; done', cwd=str(tmp_path), host=Host(Caller(ENVIRONMENT)))
    assert verdict.decision == decision
