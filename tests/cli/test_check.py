import json
import subprocess

import pytest

from tests.policy.conftest import rule, write

POLICY = rule("ask", "touch asked") + rule("refuse", "touch refused", "id = 'no-touch'")


@pytest.mark.parametrize(
    ("command", "decision", "status"),
    [("touch a", "allow", 0), ("touch asked", "ask", 3), ("touch refused", "refuse", 4)],
)
def test_verdicts_and_statuses(account, command, decision, status):
    account.write_policy(POLICY)
    before = sorted(account.home.rglob("*"))
    text, piped = account.run("check", command), account.run("check", "--json", "-", input=command)
    assert (text.returncode, text.stdout.split()[0]) == (status, decision)
    verdict = json.loads(piped.stdout)
    assert (piped.returncode, verdict["decision"], verdict["parsed"]) == (status, decision, True)
    assert verdict["parts"] == [{"program": "touch", "words": command.split()[1:], "decision": decision}]
    assert sorted(account.home.rglob("*")) == before


@pytest.mark.parametrize(
    "arguments", [["check"], ["check", "--json"], ["check", "--batch"], ["explain"], ["explain", "--json"]]
)
@pytest.mark.parametrize(
    "command",
    [
        'touch asked "$API_TOKEN" ${API_TOKEN:2} "https://$API_TOKEN/x"',
        'source .env; cd "$DEPLOY_TOKEN"; echo $PLAIN > "$DEPLOY_TOKEN"; touch refused',
        "$API_TOKEN; touch asked --password hunter2",
    ],
)
def test_no_secret_is_printed(account, arguments, command):
    account.write_policy('unmatched = "ask"')
    (account.project / ".env").write_text("DEPLOY_TOKEN=hunter2\nPLAIN=Zq7hunter2Xw\n")
    given = json.dumps({"command": command}) if "--batch" in arguments else command
    done = account.run(*arguments, "-", input=given, env={"API_TOKEN": "myHunter2x"})
    assert "REDACTED" in done.stdout
    assert "hunter2" not in (done.stdout + done.stderr).lower()


@pytest.mark.parametrize("arguments", [["check"], ["check", "--json"], ["explain"]])
def test_no_secret_is_printed_as_a_file_to_save(account, arguments):
    (account.project / "myHunter2x.txt").write_text("old")
    shown = account.run(*arguments, "echo > $API_TOKEN.txt", env={"API_TOKEN": "myHunter2x"}).stdout
    assert "save" in shown
    assert "hunter2" not in shown.lower()


def test_the_text_names_the_rule_and_escapes_the_command(account):
    path = account.write_policy(POLICY)
    shown = account.run("check", "touch refused '\x1b[2J\r'").stdout
    assert f"refuse by no-touch ({path}:6): test" in shown
    assert "\\x1b[2J\\r" in shown


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["ls", "-l"],
        ["ls", "a"],
        ["--cwd"],
        ["--cwd", "/", "--no-cwd", "ls"],
        ["--env", "FOO", "ls"],
        ["--batch", "ls"],
        ["--policy", "missing.toml", "ls"],
        ["--policy", "missing.toml", "--batch"],
    ],
)
def test_an_error_exits_1(account, arguments):
    done = account.run("check", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr
    assert "Traceback" not in done.stderr


def test_options(account, tmp_path):
    account.write_policy("not TOML")
    given = write(
        tmp_path / "given.toml", "unmatched = 'ask'\n" + rule("allow", "cat *") + rule("refuse", "cat /etc/a")
    )

    def status(*options):
        return account.run("check", "--policy", given, *options, "cat a").returncode

    assert [status(), status("--no-cwd"), status("--env", "FOO=1"), status("--cwd", "/etc")] == [0, 0, 3, 4]


def test_the_completion_variable_does_not_turn_a_check_into_a_success(account):
    account.write_policy(POLICY)
    assert account.run("check", "touch refused", env={"_GUARDSH_COMPLETE": "bash_source"}).returncode == 4


def test_batch(account):
    account.write_policy(POLICY)
    write(account.project / ".guardsh.toml", rule("refuse", "make"))
    broken = write(account.home / "broken" / ".guardsh.toml", "not TOML").parent
    lines = [
        (json.dumps({"command": "make", "other": 1}), "refuse"),
        (json.dumps({"command": "make", "cwd": str(account.home)}), "allow"),
        (json.dumps({"command": "make", "cwd": None, "env": None}), "allow"),
        (json.dumps({"command": "make", "cwd": str(broken)}), "refuse"),
        (json.dumps({"command": "touch $A", "env": {"A": "refused"}}), "refuse"),
        (json.dumps({"command": "echo '\u2028\ud800'"}), "allow"),
        *((line, "ask") for line in ("{", "[]", "{}", '{"command": 1}', '{"command": "ls", "cwd": 1}', "[" * 10**5)),
        ('{"command": "ls", "env": {"A": 1}}', "ask"),
        ('{"command": "ls"' + " " * 9 * 2**20 + "}", "ask"),
        ('{"command": "ls"}', "allow"),
    ]
    done = account.run("check", "--batch", input="\ufeff" + "\r\n\r\n".join(line for line, _ in lines))
    assert (done.returncode, done.stderr) == (0, "")
    assert [json.loads(line)["decision"] for line in done.stdout.splitlines()] == [want for _, want in lines]


def test_a_large_batch_and_its_replay_keep_their_order(account):
    commands = [f"touch {'refused' if number % 7 == 3 else 'other'} {number % 1500}" for number in range(2100)]
    lines = "".join(json.dumps({"command": command}) + "\n" for command in commands)
    policy = write(account.home / "proposed.toml", rule("refuse", "touch refused"))
    verdicts = map(json.loads, account.run("check", "--batch", "--policy", policy, input=lines).stdout.splitlines())
    assert [(one["parts"][0]["words"], one["decision"]) for one in verdicts] == [
        (command.split()[1:], "refuse" if "refused" in command else "allow") for command in commands
    ]
    changes = json.loads(account.run("replay", "--json", "--policy", policy, "-", input=lines * 2).stdout)["changes"]
    assert [(one["command"], one["count"]) for one in changes] == [(one, 2) for one in commands if "refused" in one]


def test_batch_answers_each_line_before_the_next(account):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": account.environment, "text": True}
    with subprocess.Popen([account.launcher, "check", "--batch"], **options) as process:
        for _ in range(2):
            print('{"command": "ls"}', file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["decision"] == "allow"


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(account, environment, coloured):
    assert ("\x1b[" in account.spawn("check", "ls", env=environment).read()) == coloured


def test_completion(account):
    assert "_GUARDSH_COMPLETE=bash_complete" in account.run("completion", "bash").stdout
    asked = {"_GUARDSH_COMPLETE": "bash_complete", "COMP_WORDS": "guardsh policy init s", "COMP_CWORD": "3"}
    assert account.run(env=asked).stdout == "plain,strict\n"
