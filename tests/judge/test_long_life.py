"""A judge that is kept sees every change to its files, and does not grow."""

import gc
import json
import os
import subprocess
import sys

import pytest

from benchmarks.long_life import Trial
from guardsh.judge import loading
from guardsh.policy import sources
from tests.tables import rule_text


def test_threads_under_changing_files_agree_with_fresh_loads(tmp_path):
    trial = Trial(tmp_path.resolve())
    assert not any(trial.differences(rounds=20, size=25, compared=25))
    assert trial.differences_from_a_fresh_process(30) == []


def test_memory_does_not_grow_with_the_commands(tmp_path):
    trial = Trial(tmp_path.resolve())

    def blocks_after(count):
        for command in trial.commands(count):
            trial.verdict(command, trial.loader)
        gc.collect()
        return sys.getallocatedblocks()

    trial.change_policy()
    early, late = (max(blocks_after(150) for _ in range(12)) for _ in range(2))  # caches fill and are emptied
    assert late - early < 1000


@pytest.mark.parametrize("tick", [sources._COARSEST_TICK_NS, 0])
def test_a_rewrite_that_keeps_size_and_time_is_seen(tmp_path, monkeypatch, tick):
    monkeypatch.setattr(sources, "_COARSEST_TICK_NS", tick)
    if tick:  # a clock that has not moved on
        monkeypatch.setattr(sources, "_signature", lambda status: (status.st_size,))
    trial, path = Trial(tmp_path), tmp_path / ".guardsh.toml"
    for name in "ab":
        draft = tmp_path / "draft"
        draft.write_text(rule_text("refuse", f"touch {name}"))
        os.utime(draft, ns=(1, 1))
        draft.replace(path)
        assert trial.verdict(f"touch {name}", trial.loader)[0] == "refuse"


def test_a_settled_file_is_not_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_COARSEST_TICK_NS", -(10**12))
    (tmp_path / ".guardsh.toml").write_text("")
    loader = Trial(tmp_path).loader
    first = loader.at(str(tmp_path))
    monkeypatch.delattr(loading, "read_source")
    assert loader.at(str(tmp_path)) is first


@pytest.mark.parametrize("is_given", [False, True])
def test_a_batch_sees_a_rule_that_was_added(account, is_given):
    path = account.write_policy("")
    check = [account.launcher, "check", "--batch", *["--policy", str(path)] * is_given]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(check, env=account.environment, cwd=account.project, **pipes) as batch:
        for text, decision in (("", "allow"), (rule_text("refuse", "touch x"), "refuse"), ("", "allow")):
            path.write_text(text)
            print(json.dumps({"command": "touch x"}), file=batch.stdin, flush=True)
            assert json.loads(batch.stdout.readline())["decision"] == decision
