"""guardsh setup, run and doctor."""

import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from guardsh.harnesses.descriptor import all_harnesses
from guardsh.system import folders
from tests.harnesses.conftest import RULES

OTHER_HOOK = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}'
SETTINGS = {
    "claude": (".claude/settings.json", '{\n\t"env": {\n\t\t"KEY": "hunter2"\n\t},\n\t"model": "é"\n}\n'),
    "codex": (".codex/config.toml", '# Mine\nmodel = "é"\n\n[features]\nshell_snapshot = true # on\n'),
    "gemini": (".gemini/settings.json", '{\n  // Mine\n  "theme": "é" /* ok */\n}\n'),
    "opencode": (".config/opencode/opencode.jsonc", '{\n  "shell": "/bin/zsh", // Mine\n  "model": "é",\n}\n'),
    "pi": (".pi/agent/settings.json", '\ufeff{\r\n  "theme": "é"\r\n}\r\n'),
}


def write(account, name, text):
    path = account.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def files(account):
    return {path: path.read_bytes() for path in account.home.rglob("*") if path.is_file()}


def setup(account, *words):
    done = account.run("setup", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def no_harness_on_path(account):
    (account.home.parent / "bin").mkdir()
    account.environment["PATH"] = str(account.home.parent / "bin")


def add_agent(account, name, text="#!/bin/sh\n/usr/bin/env\n"):
    path = account.home.parent / "bin" / name
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize("harness", SETTINGS)
def test_set_up_shows_repeats_proves_and_undoes(account, harness):
    path = write(account, *SETTINGS[harness])
    before = files(account)
    shown = setup(account, harness, "--dry-run")
    assert f"change {path}" in shown
    assert "hunter2" not in shown
    assert files(account) == before

    setup(account, harness)
    wired = files(account)
    assert "é".encode() in wired[path] != before[path]
    assert "already set up" in setup(account, harness)
    setup(account, harness, "--undo", "--dry-run")
    assert files(account) == wired

    doctor = account.run("doctor")
    assert doctor.returncode == 0, doctor.stdout
    assert f"{harness}: a canary was refused through its shell" in doctor.stdout
    assert not account.audit_log()
    shutil.rmtree(account.folder(folders.user_state))  # doctor has tried the log, and left it empty

    setup(account, harness, "--undo")
    assert files(account) == before
    doctor = account.run("doctor")
    assert (doctor.returncode, "is not set up" in doctor.stdout) == (0, True)
    assert account.run("doctor", harness).returncode == 1


@pytest.mark.parametrize("harness", [harness.name for harness in all_harnesses()])
def test_undo_leaves_no_file_in_an_empty_home(account, harness):
    setup(account, harness)
    assert files(account)
    setup(account, harness, "--undo")
    assert not files(account)
    assert "nothing to undo" in setup(account, harness, "--undo")


def test_undo_keeps_what_the_user_has_changed_since(account):
    path = write(account, ".claude/settings.json", f'{{"hooks": {{"PreToolUse": [{OTHER_HOOK}]}}}}')
    setup(account, "claude")
    settings = json.loads(path.read_text())
    settings["env"]["CLAUDE_CODE_SHELL"] = "/bin/zsh"
    settings["hooks"]["PreToolUse"].reverse()
    path.write_text(json.dumps(settings))
    setup(account, "claude", "--undo")
    expected = {"env": {"CLAUDE_CODE_SHELL": "/bin/zsh"}, "hooks": {"PreToolUse": [json.loads(OTHER_HOOK)]}}
    assert json.loads(path.read_text()) == expected


def test_a_linked_settings_file_stays_a_link_with_its_mode(account):
    real = write(account, "dotfiles/pi.json", "{}")
    real.chmod(0o640)
    link = account.home / ".pi/agent/settings.json"
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    setup(account, "pi")
    assert link.is_symlink()
    assert "shellPath" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("text", ["{", "[]", '{"env": 3}', '{"hooks": {"PreToolUse": {"a": 1}}}', "{} // no comments"])
def test_a_file_that_cannot_be_understood_is_left_alone(account, text):
    path = write(account, ".claude/settings.json", text)
    done = account.run("setup", "claude")
    assert done.returncode == 1
    assert str(path) in done.stderr
    assert files(account) == {path: text.encode()}


def test_codex_gets_its_ways_round_closed(account):
    write(account, ".codex/hooks.json", f'{{"hooks": {{"PreToolUse": [{OTHER_HOOK}]}}}}')
    setup(account, "codex")
    config = tomllib.loads((account.home / ".codex/config.toml").read_text())
    assert config["features"] == {"shell_snapshot": False, "unified_exec_tty": False}
    assert list(config["hooks"]["state"]) == [f"{account.home}/.codex/hooks.json:pre_tool_use:1:0"]


def test_wiring_works_from_a_home_with_spaces_and_quotes(account):
    account.environment["XDG_DATA_HOME"] = str(account.home / "it's $my data")
    setup(account, "codex")
    assert account.run("doctor").returncode == 0


def test_a_hook_whose_launcher_is_gone_blocks_and_doctor_says_so(account):
    setup(account, "claude")
    (account.folder(folders.user_data) / "harnesses/claude/guardsh").unlink()
    hook = json.loads((account.home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    assert account.run("-c", hook["command"], program="/bin/sh").returncode == 2
    doctor = account.run("doctor")
    assert doctor.returncode == 1
    assert "fix: guardsh setup claude" in doctor.stdout


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("project/.codex/config.toml", "features.hooks = false", "features.hooks"),
        ("project/.codex/config.toml", "features.unified_exec_tty = true", "unified_exec_tty"),
        (".profile", "unset BASH_ENV", "not refused through its shell"),
        (".config/guardsh/policy.toml", "unmatched = 3", "policy.toml"),
    ],
)
def test_doctor_finds_what_takes_the_guard_out(account, name, text, cause):
    setup(account, "codex")
    write(account, name, text + "\n")
    done = account.run("doctor", "--json")
    failures = [check for check in json.loads(done.stdout)["checks"] if check["status"] == "FAIL"]
    assert done.returncode == 1
    assert cause in str(failures)
    assert all(check["fix"] for check in failures)


@pytest.mark.parametrize("name", [".gemini/settings.json", "project/.gemini/settings.json", "system.json"])
def test_doctor_finds_geminis_hook_disabled(account, name):
    account.environment["GEMINI_CLI_SYSTEM_SETTINGS_PATH"] = str(account.home / "system.json")
    setup(account, "gemini")
    settings = json.loads((account.home / ".gemini/settings.json").read_text())
    disabled = [settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"]]
    path = write(account, name, json.dumps({**settings, "hooksConfig": {"disabled": disabled}}))
    done = account.run("doctor")
    assert done.returncode == 1
    assert f"hooksConfig.disabled from {path}" in done.stdout


def test_doctor_fails_where_only_a_setting_is_left(account):
    setup(account, "opencode")
    shutil.rmtree(account.folder(folders.user_data))
    assert account.run("doctor").returncode == 1


def test_doctor_accepts_the_launcher_of_an_earlier_release(account):
    setup(account, "pi")
    launcher = account.folder(folders.user_data) / "harnesses/pi/guardsh"
    lines = launcher.read_text().splitlines()
    launcher.write_text("\n".join([lines[0], "import sys", *lines[-3:]]))
    assert account.run("doctor").returncode == 0


def test_doctor_finds_a_policy_that_anyone_can_write(account):
    account.write_policy(RULES).chmod(0o666)
    done = account.run("doctor")
    assert done.returncode == 1
    assert "chmod o-w" in done.stdout


@pytest.mark.parametrize(
    ("agent", "shell"),
    [("claude", '"$CLAUDE_CODE_SHELL"'), ("gemini", "bash"), ("opencode", '"$SHELL"'), ("other", '"$SHELL"')],
)
def test_run_guards_through_the_environment(account, agent, shell):
    account.write_policy(RULES)
    add_agent(account, agent, f'#!/usr/bin/env bash\n{shell} -c "$2"\n')
    done = account.run("run", "--no-watch", "--", agent, "--help", "touch refused")
    assert done.returncode == 126
    assert "Never this file." in done.stderr
    assert ("not a known harness" in done.stderr) == (agent == "other")
    assert not any((account.home / name).exists() for name, _ in SETTINGS.values())


@pytest.mark.parametrize("agent", ["codex", "pi"])
def test_run_says_why_it_cannot_guard_until_set_up(account, agent):
    add_agent(account, agent)
    done = account.run("run", "--no-watch", "--", agent)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"guardsh setup {agent}" in done.stderr
    setup(account, agent)
    assert f"HOME={account.home}" in account.run("run", "--no-watch", "--", agent).stdout


def test_run_knows_a_harness_behind_a_runner(account):
    add_agent(account, "npx")
    variables = account.run("run", "--no-watch", "--", "npx", "-y", "@anthropic-ai/claude-code@latest").stdout
    shell = next(line for line in variables.splitlines() if line.startswith("CLAUDE_CODE_SHELL="))
    assert shell.endswith("guardsh-bash")
    assert os.access(shell.partition("=")[2], os.X_OK)


@pytest.mark.parametrize(
    ("harness", "name", "before"),
    [
        ("claude", ".claude/settings.json", '{"model": "mine"}\n'),
        ("codex", ".codex/config.toml", "[features]\nshell_snapshot = true\n"),
    ],
)
def test_what_the_first_release_set_up_is_undone(account, harness, name, before):
    for written, text in json.loads((Path(__file__).parent / f"released/{harness}.json").read_text()).items():
        write(account, written, text.replace("@HOME@", str(account.home)))
    setup(account, harness, "--undo")
    assert list(files(account)) == [account.home / name]
    assert (account.home / name).read_text().split() == before.split()


def test_doctor_does_not_take_what_an_undone_set_up_leaves_for_a_harness(account):
    setup(account, "cline")
    setup(account, "cline", "--undo")
    assert "Cline" not in account.run("doctor").stdout


def test_settings_that_cannot_be_written_are_named(account):
    (account.home / ".pi/agent").mkdir(parents=True)
    (account.home / ".pi/agent/settings.json").symlink_to("/proc/self/settings.json")
    done = account.run("setup", "pi")
    assert (done.returncode, '"shellPath"' in done.stdout) == (1, True)
    assert "settings.json cannot be written" in done.stderr and "by hand" in done.stderr
