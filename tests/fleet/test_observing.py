"""A policy, or one rule, that is only observed: through every way in."""

import json
from contextlib import closing

import pytest

from tests.harnesses.test_hooks import shell_call
from tests.policy.conftest import layers, over, rule, write  # noqa: F401
from tests.sessions.conftest import Typist
from tests.shell.conftest import POLICY
from tests.watch.conftest import AGENT, can_watch, hidden  # noqa: F401

OBSERVE = 'mode = "observe"\n'
TRIAL = "observe = true"


def outcomes(account):
    return [(entry["decision"], entry["outcome"]) for entry in account.audit_log()]


@pytest.mark.parametrize("way", ["-c", "script", "stdin"])
@pytest.mark.parametrize(("command", "decision"), [("touch refused", "refuse"), ("mkdir asked", "ask")])
def test_the_mode_logs_a_stop_and_runs_the_command(account, way, command, decision):
    account.write_policy(OBSERVE + POLICY)
    write(account.project / "script", command)
    done = account.run(input=command) if way == "stdin" else account.run(way, *[command] * (way == "-c"))
    assert (done.returncode, done.stderr) == (0, "")
    assert (account.project / command.split()[1]).exists()
    assert outcomes(account) == [(decision, "observed")]
    assert json.loads(account.run("check", "--json", command).stdout)["decision"] == decision


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini"])
def test_a_hook_lets_it_through(account, harness):
    account.write_policy(OBSERVE + POLICY)
    assert shell_call(account, harness, "touch refused") == ("", "")
    (entry,) = account.audit_log()
    assert (entry["outcome"], entry["would_refuse"], entry["session"]) == ("observed", ["no-marker"], "one")


@pytest.mark.parametrize("on_terminal", [False, True])
def test_a_session_lets_it_through(account, on_terminal):
    account.write_policy(OBSERVE + POLICY)
    write(account.home / ".bashrc", "mkdir asked\n")
    with closing(Typist(account, on_terminal)) as session:
        assert session.run("touch refused") == ("", 0)
        assert "refused" in session.made()
    assert ("refuse", "observed") in outcomes(account)


@pytest.mark.usefixtures("can_watch")
def test_the_watch_logs_each_once(account):
    account.write_policy(OBSERVE + POLICY)
    done = account.run("run", "--", *AGENT, "touch refused; true", hidden("mkdir", "asked"))
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(path.name for path in account.project.iterdir()) == ["asked", "refused"]
    assert [one for one in outcomes(account) if one[1]] == [("refuse", "observed"), ("ask", "observed")]


@pytest.mark.parametrize("more", ["", over("refuse", "cmd.guard", 'id = "mine"'), over("refuse", "cmd.guard", TRIAL)])
def test_the_guard_still_stops(account, more):
    account.write_policy(OBSERVE + more)
    assert account.run("-c", "touch .guardsh.toml").returncode == 126
    assert outcomes(account) == [("refuse", None)]


def test_a_broken_policy_still_stops(account):
    account.write_policy(OBSERVE)
    write(account.project / "sub" / ".guardsh.toml", "no such thing")
    assert account.run("-c", "cd sub && touch marker").returncode == 126
    assert account.run("-c", "touch marker", cwd=account.project / "sub").returncode == 126


def test_what_is_observed_is_still_saved(account):
    account.write_policy(OBSERVE + rule("refuse", "rm notes"))
    write(account.project / "notes", "mine")
    assert account.run("-c", "rm notes").returncode == 0
    assert account.run("undo").returncode == 0
    assert (account.project / "notes").read_text() == "mine"


ON_TRIAL = rule("refuse", "touch marker", TRIAL)
ASK_ON_TRIAL = rule("ask", "touch marker", TRIAL)


@pytest.mark.parametrize(
    ("policy", "true", "logged"),
    [
        (ON_TRIAL, "refuse", ("refuse", "observed")),
        (ON_TRIAL + rule("allow", "touch *"), "refuse", ("refuse", "observed")),
        (ON_TRIAL + rule("ask", "touch *"), "refuse", ("ask", "unattended")),
        (ON_TRIAL + rule("refuse", "touch marker"), "refuse", ("refuse", None)),
        ('unmatched = "ask"\n' + ON_TRIAL, "refuse", ("ask", "unattended")),
        ('unmatched = "refuse"\n' + ASK_ON_TRIAL, "refuse", ("refuse", None)),
        ('unmatched = "refuse"\n' + ASK_ON_TRIAL + rule("allow", "touch *"), "ask", ("ask", "observed")),
        ('[[rule]]\ndecision = "ask"\nwrites = ["marker"]\nobserve = true\n', "ask", ("ask", "observed")),
    ],
)
def test_a_rule_on_trial_hides_no_other_verdict(account, policy, true, logged):
    account.write_policy(policy)
    assert json.loads(account.run("check", "--json", "touch marker").stdout)["decision"] == true
    account.run("-c", "touch marker")
    assert outcomes(account) == [logged]
    assert (account.project / "marker").exists() == (logged[1] == "observed")
    assert "0 of 1" in account.run("replay").stdout


def test_a_trial_over_a_default_leaves_its_ask(account):
    account.write_policy(over("refuse", "cmd.unreadable", TRIAL))
    assert account.run("-c", "$(cat /dev/null; echo true)$RANDOM").returncode == 126
    assert outcomes(account) == [("ask", "unattended")]
    assert account.audit_log()[0]["would_refuse"] == ["cmd.unreadable"]


def test_a_trial_does_not_ask_about_a_word_that_may_split(account):
    account.write_policy(rule("refuse", "true a b", TRIAL))
    assert account.run("-c", "true $(uname)").returncode == 0


def test_doctor_says_that_nothing_is_stopped(account):
    account.write_policy(OBSERVE + 'approver = ["/nonexistent/ask"]')
    account.run("setup", "claude")
    shown = account.run("doctor", "claude").stdout
    assert all(
        text in shown
        for text in ("only observed", "a canary was refused through its hook", "/nonexistent/ask cannot be run")
    )


def test_an_allow_cannot_be_on_trial(account):
    account.write_policy(rule("allow", "true", TRIAL))
    assert "observe goes only with ask and refuse" in account.run("policy", "check").stderr


def test_the_summary_counts_what_would_have_been_stopped(account):
    account.write_policy(OBSERVE + POLICY)
    for command in ("touch refused", "touch refused; mkdir asked", "true"):
        account.run("-c", command)
    stops = json.loads(account.run("log", "--summary", "--json").stdout)["stops"]
    counts = [(row["rule"], row["decision"], row["count"], row["observed"], row["approved"]) for row in stops]
    assert counts == [("no-marker", "refuse", 2, 2, 0), ("ask-marker", "ask", 1, 1, 0)]
    assert "no-marker  (2 observed)" in account.run("log", "--summary").stdout
    assert account.run("policy", "suggest", "--min", "1").stdout == ""


LOCK = "lock = true\n"
ENFORCE = 'mode = "enforce"\n'
APPROVER = 'approver = ["/opt/ask"]\n'
FLEET = '[fleet]\nserver = "nats://127.0.0.1:1"\nsigners = "/opt/signers"\n'


@pytest.mark.parametrize(
    ("texts", "name", "expected"),
    [
        ({"user": OBSERVE}, "mode", "observe"),
        ({"node": OBSERVE, "user": ENFORCE}, "mode", "enforce"),
        ({"node": LOCK, "user": OBSERVE}, "mode", "enforce"),
        ({"node": LOCK + OBSERVE, "user": ENFORCE, "project": ENFORCE}, "mode", "observe"),
        ({"project": OBSERVE}, "mode", "enforce"),
        ({"user": APPROVER}, "approver", ("/opt/ask",)),
        ({"node": LOCK, "user": APPROVER}, "approver", ()),
        ({"project": APPROVER}, "approver", ()),
        ({"node": LOCK, "user": "approver_timeout = 1"}, "approver_timeout", 60),
        ({"user": FLEET}, "fleet", {}),
        ({"node": LOCK, "added": FLEET}, "fleet", {}),
        ({"user": 'syslog = "all"'}, "syslog", False),
        ({"node": 'syslog = "All"'}, "syslog", "all"),
    ],
)
def test_which_layer_may_set_what(layers, texts, name, expected):  # noqa: F811
    assert getattr(layers.write(**texts).load(), name) == expected


def test_explain_says_that_a_stop_is_only_observed(account):
    for mode in ("enforce", "observe"):
        account.write_policy(f'mode = "{mode}"\n' + rule("refuse", "touch refused"))
        done = account.run("explain", "touch refused")
        assert (done.returncode, "only observed" in done.stdout) == (4, mode == "observe")


def test_policy_add_puts_a_rule_on_trial_and_can_then_enforce_it(account):
    account.write_policy("")
    add = ("policy", "add", "refuse", "touch marker", "-j", "Why.")
    assert "(only observed)" in account.run(*add, "--observe").stdout
    assert account.run("-c", "touch marker").returncode == 0
    assert account.run(*add).stdout.startswith("Added")
    assert account.run("-c", "touch marker").returncode == 126
    assert account.run("policy", "add", "allow", "ls", "-j", "Why.", "--observe").returncode == 1
