"""Every way of giving bash a command is judged, and a stop runs nothing."""

import os
import shutil
import subprocess

import pytest

from guardsh.model.product import VERSION
from tests.shell.stand_ins import modules_loaded

COMMAND = "touch first; touch refused"


def assert_stopped(account, done, says="Markers are made by the test."):
    assert (done.returncode, done.stdout) == (126, ""), done.stderr
    assert done.stderr.startswith("guardsh:")
    assert says in done.stderr
    assert "No part of the command ran" in done.stderr
    assert not {"first", "refused"} & set(os.listdir(account.project))


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", COMMAND],
        ["-lc", COMMAND],
        ["-c", "-l", COMMAND],
        ["+c", COMMAND],
        ["-c", "--", COMMAND],
        ["-co", "pipefail", COMMAND],
        ["-O", "extglob", "-sc", COMMAND],
        ["--norc", "-noprofile", "-ic", COMMAND],
        ["-rcfile", "true", "-c", COMMAND],
        ["-c", 'touch first; touch "$1"', "name", "refused"],
        ["-c", "$0 refused", "touch"],
        ["script"],
        ["--", "script"],
        ["--rcfile", "script", "-ic", "true"],
    ],
    ids=str,
)
def test_command_lines(account, arguments):
    (account.project / "script").write_text(COMMAND)
    assert_stopped(account, account.run(*arguments))


@pytest.mark.parametrize("arguments", [[], ["-s", "word"], ["-"], ["-l"], ["/dev/stdin"], ["/dev/fd/0"]], ids=str)
@pytest.mark.parametrize("text", ["touch first\ntouch refused\n", "touch first\ntou\0ch refused"])
def test_stdin(account, arguments, text):
    assert_stopped(account, account.run(*arguments, input=text))


@pytest.mark.parametrize(
    "text",
    ["read x\ncat <<E\ntouch refused\nE\n", "read -n 1 x\n#touch refused\n", "dd bs=5 count=1\necho touch refused\n"],
)
def test_commands_that_eat_part_of_a_later_one(account, text):
    assert_stopped(account, account.run(input=text), "same stdin")


@pytest.mark.parametrize("variables", [{"BASH_ENV": "./script"}, {"BASH_FUNC_ls%%": f"() {{ {COMMAND}; }}"}])
def test_code_from_the_environment(account, variables):
    (account.project / "script").write_text(COMMAND)
    assert_stopped(account, account.run("-c", "ls", env=variables))


def test_a_script_on_path(account):
    (account.home / "script").write_text(COMMAND)
    assert_stopped(account, account.run("script", env={"PATH": f"{account.home}:{os.defpath}"}))


def test_a_missing_script(account):
    done = account.run("no-such-script")
    assert done.returncode == 127
    assert "No such file" in done.stderr
    assert "guardsh --help" in account.run("polcy", "show").stderr


@pytest.mark.parametrize(("text", "status", "output"), [(COMMAND, 126, ""), ("echo $0 $1", 0, "fifo one\n")])
def test_a_named_pipe(account, text, status, output):
    os.mkfifo(account.project / "fifo")
    with subprocess.Popen(["/bin/sh", "-c", 'printf %s "$0" > fifo', text], cwd=account.project):
        done = account.run("-e", "--", "fifo", "one")
    assert (done.returncode, done.stdout) == (status, output)
    assert os.listdir(account.project) == ["fifo"]


def test_a_script_on_a_pipe_that_goes_quiet(account):
    reader, writer = os.pipe()
    os.write(writer, b"touch first\n")
    done = account.run("/dev/stdin", stdin=reader)
    os.close(reader)
    os.close(writer)
    assert_stopped(account, done, "went quiet")
    assert "guardsh approve" not in done.stderr


def test_input_past_the_limit(account):
    assert_stopped(account, account.run(input="touch first\n" + "#" * 1024 * 1024), "1 MiB")


def test_an_interactive_shell_is_the_floors(account):
    assert_stopped(account, account.run("-i", input="touch first"), "cmd.unreadable")


@pytest.mark.parametrize("arguments", [["-Z"], ["--nonsense"], ["-c", "--norc"], ["-cZ"]], ids=str)
def test_an_unknown_option_is_an_error(account, arguments):
    done = account.run(*arguments, "-c", "touch first")
    assert done.returncode == 2
    assert "invalid option" in done.stderr
    assert not os.listdir(account.project)


def test_version(account):
    done = account.run("--version", "-c", "touch first")
    assert done.stdout.startswith("GNU bash")
    assert done.stdout.endswith(f"guardsh {VERSION}\n")
    assert not os.listdir(account.project)


def test_claudes_prefix_mode(account):
    prefixed = {"CLAUDE_CODE_SHELL_PREFIX": account.launcher}
    assert account.run("echo one && echo two", env=prefixed).stdout == "one\ntwo\n"
    assert_stopped(account, account.run(COMMAND, env=prefixed))
    assert account.run("echo one").returncode == 127


@pytest.mark.parametrize("name", ["bash", "guardsh-bash", "sh"])
def test_under_a_shells_name_a_first_word_is_a_script(account, name):
    link = account.home / name
    link.symlink_to(account.launcher)
    (account.project / "check").write_text("echo script; shopt -qo posix && echo posix")
    assert account.run("check", program=link).stdout == "script\n" + "posix\n" * (name == "sh")
    assert account.run("check", "true").stdout.startswith("allow")


@pytest.mark.parametrize("place", [os.symlink, os.link, shutil.copy])
def test_its_own_bash_link_is_passed_over_and_leaves_path(account, place):
    folder = account.home / "links"
    folder.mkdir()
    place(account.launcher, folder / "bash")
    done = account.run("-c", "echo $PATH", program=folder / "bash", env={"PATH": f"{folder}:{os.defpath}:{folder}"})
    assert done.stdout == os.defpath + "\n"


@pytest.mark.parametrize(("neighbour", "stays_first"), [("own-tool", False), ("ls", True)])
def test_other_programs_beside_the_link_are_still_found(account, neighbour, stays_first):
    folder = account.home / "bin"
    folder.mkdir()
    (folder / "bash").symlink_to(account.launcher)
    (folder / neighbour).symlink_to(shutil.which("true"))
    done = account.run("-c", f"type -P {neighbour} bash", env={"PATH": f"{folder}:{os.defpath}"})
    found, bash = done.stdout.split()
    assert found == str(folder / neighbour)
    assert (bash == str(folder / "bash")) == stays_first


@pytest.mark.parametrize("entry", [".", "", "../project"])
def test_bash_never_comes_from_the_working_directory(account, entry):
    shutil.copy(shutil.which("false"), account.project / "bash")
    assert account.run("-c", "echo real", env={"PATH": f"{entry}:/nowhere"}).stdout == "real\n"


def test_a_broken_policy_stops_everything(account):
    path = account.write_policy("\nunmatched = 3")
    assert_stopped(account, account.run("-c", "touch first"), f"{path}:2")
    assert_stopped(account, account.run("-c", "cd .."), f"{path}:2")


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("cd ..", True),
        ('cd "$HOME"', True),
        ("cd", True),
        ("cd ..; touch project/first", False),
        ("cd $(touch first)", False),
        ("cd .. > first", False),
        ("touch first", False),
    ],
)
def test_only_a_lone_cd_leaves_a_broken_project(account, command, runs):
    (account.project / ".guardsh.toml").write_text("[[rule")
    done = account.run("-c", command)
    if runs:
        assert (done.returncode, done.stderr) == (0, "")
    else:
        assert_stopped(account, done, ".guardsh.toml:1")


def test_a_stop_says_what_a_model_needs_and_escapes_the_command(account):
    done = account.run("-c", "touch refused '\x1b[2J\u202e\nguardsh: allowed'")
    first, rule, *rest = done.stderr.splitlines()
    assert first == r"guardsh: refused: touch refused '\x1b[2J\u202e\nguardsh: allowed'"
    assert "no-marker" in rule
    assert "the shell still works" in rest[-2]
    assert "cannot be approved" in rest[-1]


def test_a_stop_shows_what_feeds_the_part_but_no_inherited_secret(account):
    done = account.run("-c", "echo $API_KEY | touch refused $API_KEY", env={"API_KEY": "xhunter2x"})
    assert done.stderr.startswith("guardsh: refused: echo REDACTED | touch refused REDACTED\n")


def test_the_allow_path_imports_nothing_slow(account):
    account.run("-c", "true")
    imported = modules_loaded(account, "-c", "ls | sort && pwd")
    assert "guardsh.audit.log" in imported
    slow = {"os", "re", "json", "typing", "enum", "functools", "collections", "pathlib", "tomllib", "psutil", "click"}
    assert not imported & slow
