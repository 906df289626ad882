"""Runs the examples in the rule language's reference."""

import re
from pathlib import Path

import pytest

from tests.tables import policy_of, rule_text, verdict_of

REFERENCE = (Path(__file__).parents[2] / "docs" / "rules.md").read_text()


def examples():
    for block in re.findall(r"```example\n(.*?)```", REFERENCE, re.DOTALL):
        policy = ""
        for line in block.splitlines():
            if rule := re.fullmatch(r"(Allow|Ask|Refuse): (.*)", line):
                policy += rule_text(*rule.groups())
            elif "→" in line:
                command, decision = map(str.strip, line.split("→"))
                yield pytest.param(policy, command, decision, id=command)
            else:
                policy += line + "\n"


@pytest.mark.parametrize(("policy", "command", "decision"), list(examples()))
def test_example(policy, command, decision):
    assert verdict_of(command, policy).decision == decision


@pytest.mark.parametrize("text", re.findall(r"```toml\n(.*?)```", REFERENCE, re.DOTALL))
def test_policy_text_is_valid(text):
    assert policy_of(text).all_rules()
