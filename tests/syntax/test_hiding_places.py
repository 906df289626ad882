import tomllib

import pytest

from guardsh.syntax.parser import parse
from tests.syntax.tables import DOUBTFUL, MENTIONS_BB, RUNS_BB
from tests.syntax.trees import SHARED, has_unparsed, programs


@pytest.mark.parametrize("text", RUNS_BB)
def test_command_is_found(text):
    root = parse(text)
    assert "bb" in programs(root)
    assert not has_unparsed(root)


@pytest.mark.parametrize("text", MENTIONS_BB)
def test_text_is_no_command(text):
    root = parse(text)
    assert "bb" not in programs(root)
    assert not has_unparsed(root)


@pytest.mark.parametrize("text", DOUBTFUL)
def test_doubt_is_marked(text):
    assert has_unparsed(parse(text))


@pytest.mark.parametrize("text", [": `bb\nif`", ": <<E\n$(bb) $(if\nE", ": $((bb)\nif )"])
def test_what_stands_before_a_deferred_fault_is_kept(text):
    assert "bb" in programs(parse(text))


def test_shared_cases():
    path = SHARED / "cases" / "syntax.toml"
    if not path.exists():
        pytest.skip("no cases beside the checkout")
    for group in tomllib.loads(path.read_text())["group"]:
        program = group["name"].split()[-1]
        assert [text for text in group["refuse"] if program not in programs(parse(text))] == []
