"""The three hook protocols."""

import json
import pwd
import re
from types import SimpleNamespace

import pytest

from guardsh.approval.waiting import waiting_requests
from guardsh.harnesses.descriptor import Harness
from guardsh.harnesses.gemini.hook import starts_its_interface
from guardsh.harnesses.hooks.protocol import ToolCall
from guardsh.model.caller import Caller
from tests.harnesses.conftest import ASKED, RULES
from tests.shell.stand_ins import modules_loaded

SHELL_TOOLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command"}
every_harness = pytest.mark.parametrize("harness", SHELL_TOOLS)


@pytest.fixture(autouse=True)
def policy(account):
    return account.write_policy(RULES)


def reply_to(account, harness, text):
    """The decision and its reason, or two empty texts."""
    done = account.run("hook", harness, input=text)
    assert done.returncode == 0, done.stderr
    if not done.stdout:
        return "", ""
    reply = json.loads(done.stdout)
    if harness == "gemini":
        return reply["decision"], reply["reason"]
    assert reply["hookSpecificOutput"]["hookEventName"] == "PreToolUse"
    return reply["hookSpecificOutput"]["permissionDecision"], reply["hookSpecificOutput"]["permissionDecisionReason"]


def call(account, harness, tool, arguments, **fields):
    given = {"session_id": "one", "cwd": str(account.project), "tool_name": tool, "tool_input": arguments, **fields}
    return reply_to(account, harness, json.dumps(given))


def shell_call(account, harness, command, **fields):
    return call(account, harness, SHELL_TOOLS[harness], {"command": command}, **fields)


@every_harness
def test_an_allow_prints_nothing_and_a_refusal_gives_its_justification(account, harness):
    assert shell_call(account, harness, "touch ordinary") == ("", "")
    decision, reason = shell_call(account, harness, "touch refused")
    assert decision == "deny"
    assert reason.startswith("guardsh:")
    assert "Never this file." in reason
    assert list(account.project.iterdir()) == []
    assert [(entry["harness"], entry["decision"]) for entry in account.audit_log()] == [
        (harness, "allow"),
        (harness, "refuse"),
    ]


@pytest.mark.parametrize(
    ("harness", "mode", "decision"),
    [("claude", "default", "ask"), ("claude", "auto", "deny"), ("codex", "default", "deny"), ("gemini", "", "deny")],
)
def test_an_ask_goes_to_the_harness_only_where_that_works(account, harness, mode, decision):
    given, reason = shell_call(account, harness, ASKED, permission_mode=mode)
    assert given == decision
    assert re.search(r"guardsh approve \w+", reason)


@every_harness
def test_an_approval_is_spent_once(account, harness):
    shell_call(account, harness, ASKED)
    (request,) = waiting_requests(account.environment)
    request.answer("granted")
    assert shell_call(account, harness, ASKED) == ("", "")
    assert shell_call(account, harness, ASKED)[0] != ""


@every_harness
def test_a_dismissed_request_is_a_no(account, harness):
    shell_call(account, harness, ASKED)
    waiting_requests(account.environment)[0].answer("declined")
    decision, reason = shell_call(account, harness, ASKED)
    assert (decision, "The user said no" in reason) == ("deny", True)


def test_the_shell_runs_once_what_its_own_sessions_hook_let_through(account):
    shell_call(account, "codex", ASKED)
    waiting_requests(account.environment)[0].answer("granted")
    shell_call(account, "codex", ASKED)
    sessions = ({}, {"CODEX_THREAD_ID": "two"}, {"CODEX_THREAD_ID": "one"}, {"CODEX_THREAD_ID": "one"})
    assert [account.run("-c", ASKED, env=session).returncode for session in sessions] == [126, 126, 0, 126]


def question_of_claude(account):
    """The command that Claude Code would run after a yes."""
    given = {"session_id": "one", "tool_name": "Bash", "tool_input": {"command": ASKED, "timeout": 5}}
    reply = json.loads(account.run("hook", "claude", input=json.dumps(given)).stdout)["hookSpecificOutput"]
    assert reply["permissionDecision"] == "ask"
    arguments = reply.get("updatedInput", given["tool_input"])
    assert arguments["timeout"] == 5
    return arguments["command"]


def in_claudes_shell(account, command):
    return account.run("-c", command, env={"CLAUDE_CODE_SESSION_ID": "one"}).returncode


def test_a_yes_counts_once_for_the_shell_and_only_where_the_hook_is_installed(account):
    assert in_claudes_shell(account, question_of_claude(account)) == 126
    account.run("setup", "claude")
    agreed = question_of_claude(account)
    assert [in_claudes_shell(account, agreed) for _ in range(2)] == [0, 126]


def test_a_question_that_was_declined_lets_nothing_run(account):
    account.run("setup", "claude")
    question_of_claude(account)
    assert in_claudes_shell(account, ASKED) == 126
    assert in_claudes_shell(account, f"# guardsh ask 0123456789ab\n{ASKED}") == 126
    assert "approved" not in [entry["outcome"] for entry in account.audit_log()]


@every_harness
def test_a_lone_cd_leaves_a_broken_project(account, harness):
    (account.project / ".guardsh.toml").write_text("unmatched = ")
    assert shell_call(account, harness, "cd ..") == ("", "")
    decision, reason = shell_call(account, harness, "cd .. && touch x")
    assert decision == "deny"
    assert "lone `cd`" in reason


@every_harness
def test_a_refusal_blocks_where_stdout_is_closed(account, harness):
    given = json.dumps({"tool_name": SHELL_TOOLS[harness], "tool_input": {"command": "touch refused"}})
    done = account.run("-c", f"exec {account.launcher} hook {harness} >&-", program="/bin/sh", input=given)
    assert done.returncode == 2
    assert "Never this file." in done.stderr


@every_harness
@pytest.mark.parametrize("command", ['tee -a asked "$DEPLOY_TOKEN"', 'source .env; tee -a asked "$API_KEY"'])
def test_a_reason_holds_no_secret(account, harness, command):
    account.environment |= {"DEPLOY_TOKEN": "hunter2hunter2", "CLAUDE_CODE_SESSION_ATTENDED": "1"}
    (account.project / ".env").write_text("API_KEY=hunter2hunter2\n")
    decision, reason = shell_call(account, harness, command)
    assert decision
    assert "hunter2" not in reason


@pytest.mark.parametrize(
    "command",
    [
        "bash -c touch refused",
        "  /nowhere/ZSH  -C\ttouch refused",
        "BASH -c 'touch refused'",
        "sh -c 'bash -c touch refused'",
        'sh -c "sh -c touch \\"refused\\""',
        "bash -c sh -c touch refused",
        "cmd.exe /d /c touch refused",
        "pwsh -NoProfile -Command touch refused",
        '"C:\\Program Files\\pwsh.exe" -c "touch refused"',
        "\ufeffbash -c touch refused",
    ],
)
def test_a_command_is_judged_as_gemini_rewrites_it(account, command):
    assert "Never this file." in shell_call(account, "gemini", command)[1]


@pytest.mark.parametrize("command", ["bash -c touch x", "bash -c 'echo touch' refused", "echo bash -c touch refused"])
def test_what_gemini_leaves_harmless_passes(account, command):
    assert shell_call(account, "gemini", command) == ("", "")


@pytest.mark.parametrize(
    ("tool", "path", "decision"),
    [
        ("write_file", "@.guardsh.toml", "deny"),
        ("write_file", "@/.guardsh.toml", "deny"),
        ("write_file", "%2eguardsh.toml", "deny"),
        ("write_file", "@%2Egemini%2fsettings.json", "deny"),
        ("write_file", ".guard\0sh.toml", "deny"),
        ("replace", "settings.json", "deny"),
        ("write_file", "settings.json", ""),
        ("write_file", "@types/100%.ts", ""),
    ],
)
def test_a_path_is_judged_as_gemini_rewrites_it(account, tool, path, decision):
    (account.project / ".gemini").mkdir()
    (account.project / ".gemini/settings.json").write_text("{}")
    assert call(account, "gemini", tool, {"file_path": path})[0] == decision


@pytest.mark.parametrize(
    ("harness", "shell", "text"),
    [("codex", "/bin/zsh", "zsh -c -- 'ls'"), ("codex", "/bin/bash", "ls"), ("claude", "/bin/zsh", "ls")],
)
def test_a_hooks_text_is_judged_for_the_shell_that_gets_it(monkeypatch, harness, shell, text):
    monkeypatch.setattr(pwd, "getpwuid", lambda _: SimpleNamespace(pw_shell=shell))
    described = Harness(harness)
    assert ToolCall(described, described.hook, {"tool_name": "Bash"}, Caller({})).as_bash("ls") == text


@every_harness
@pytest.mark.parametrize("text", ["", "[]", "{}", '{"tool_name": "TOOL"}', '{"tool_name": "TOOL", "tool_input": {}}'])
def test_bad_input_denies(account, harness, text):
    assert reply_to(account, harness, text.replace("TOOL", SHELL_TOOLS[harness]))[0] == "deny"


@every_harness
def test_a_broken_policy_denies(account, policy, harness):
    policy.write_text("unmatched = ")
    decision, reason = shell_call(account, harness, "true")
    assert decision == "deny"
    assert str(policy) in reason


def test_a_hook_that_cannot_reply_or_start_blocks(account):
    with open("/dev/null") as unwritable:
        assert account.run("hook", "claude", input="", stdout=unwritable).returncode == 2
    assert account.run("hook", "unknown", input="{}").returncode == 2


@pytest.mark.parametrize(
    ("harness", "tool", "arguments"),
    [
        ("claude", "Write", {"file_path": "PATH"}),
        ("claude", "MultiEdit", {"file_path": "PATH"}),
        ("claude", "NotebookEdit", {"notebook_path": "PATH"}),
        ("gemini", "replace", {"file_path": "PATH"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Delete File: PATH\n*** End Patch"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Update File: a\n *** Move to: PATH\r\n"}),
    ],
)
def test_file_tools_stay_off_guardshs_files(account, policy, harness, tool, arguments):
    (account.project / "link").symlink_to(policy)
    paths = {policy: "deny", "link": "deny", "../.claude/settings.json": "deny", "notes.md": ""}
    for path, decision in paths.items():
        given = {name: value.replace("PATH", str(path)) for name, value in arguments.items()}
        assert call(account, harness, tool, given)[0] == decision, path


def test_a_path_that_is_spelt_like_a_patch_is_still_that_path(account, policy):
    path = f"/x\n*** Add File: a/..{policy}"
    assert call(account, "claude", "Write", {"file_path": path})[0] == "deny"


def test_a_deletion_after_a_kept_cd_is_judged_as_in_one_call(account):
    account.environment["CLAUDE_PROJECT_DIR"] = "/home/dev/proj"
    in_one = shell_call(account, "claude", "cd /home/dev/Documents && rm -r taxes")
    in_two = shell_call(account, "claude", "rm -r taxes", cwd="/home/dev/Documents")
    assert in_one[0] == in_two[0] == "ask"
    assert shell_call(account, "claude", "rm -r taxes", cwd="/home/dev/proj/docs") == ("", "")


def test_nobody_is_asked_about_a_syntax_error(account):
    decision, reason = shell_call(account, "claude", "echo 'open")
    assert (decision, "approve" in reason) == ("deny", False)


@every_harness
def test_an_allowed_call_loads_nothing_slow(account, harness):
    given = json.dumps({"tool_name": SHELL_TOOLS[harness], "tool_input": {"command": "git status"}})
    assert account.run("hook", harness, input=given).stdout == ""  # this compiles the policy
    loaded = modules_loaded(account, "hook", harness, input=given)
    assert "guardsh.harnesses.hooks.answering" in loaded
    assert loaded.isdisjoint({"os", "re", "json", "typing", "click", "psutil"})


def test_other_tools_are_left_to_the_harness(account, policy):
    assert call(account, "claude", "Read", {"file_path": str(policy)}) == ("", "")


def test_geminis_directory_argument_is_the_working_directory(account):
    (account.project / "sub").mkdir()
    (account.project / "sub/.guardsh.toml").write_text('unmatched = "refuse"\n')
    assert call(account, "gemini", "run_shell_command", {"command": "make", "dir_path": "sub"})[0] == "deny"


@pytest.mark.parametrize(
    ("words", "expected"),
    [("", True), ("--yolo -m x -i go", True), ("--model=x", True), ("-p go", False), ("go", False), ("--acp", False)],
)
def test_gemini_is_asked_only_when_it_shows_its_interface(words, expected):
    assert starts_its_interface(["node", "--flag", "/x/gemini", *words.split()]) is expected
