"""The shell saves, and `guardsh undo` brings back."""

import json
import os
import shutil
import struct

import pytest

from tests.shell.stand_ins import modules_loaded
from tests.tables import rule_text
from tests.undo.conftest import tree_of

SOURCES = """
git init -q; mkdir -p src/deep src/empty; echo committed > src/a.py; echo old > src/b.py; git add .; git commit -qm one
echo edited > src/b.py; echo new > src/deep/c.sh; chmod 750 src/deep/c.sh; chmod 710 src/deep; ln -s a.py src/link
ln -s /nonexistent src/dangling; ln src/b.py src/twin; echo KEY=1 > .env; echo KEY= > .env.example
"""
RUN_ANYTHING = "".join(rule_text("allow", over=f"cmd.{name}") for name in ("delete-tree", "discard-work"))


@pytest.mark.parametrize(
    "command",
    ["rm -rf src", "rm -rf .git", "rm -rf ./* ./.[!.]*", "cp .env.example .env", "echo > src/b.py", "git clean -fdq"],
)
def test_everything_comes_back(project, command):
    project.write_policy(RUN_ANYTHING)
    project.make(SOURCES)
    before = project.tree()
    assert project.shell(command).stdout == ""
    assert project.tree() != before
    assert command in project.undo()
    assert project.tree() == before
    assert (project.project / "src/b.py").samefile(project.project / "src/twin") or "clean" in command


def access_list(group):
    """As Linux stores it: the owner may read and write, account 12345 may too, and others get nothing."""
    entries = [(0x01, 6, -1), (0x02, 6, 12345), (0x04, group, -1), (0x10, 6, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_extended_attributes_and_access_lists_come_back(project):
    project.make("mkdir d; touch d/shared d/closed d/plain; echo old > edited")
    paths = [project.project / name for name in ("d", "d/shared", "d/closed", "d/plain", "edited")]
    try:
        for path in (*paths[:3], paths[4]):
            os.setxattr(path, "user.origin", path.name.encode() + b"\0\xff")
        os.setxattr(paths[1], "system.posix_acl_access", access_list(group=0))
        os.setxattr(project.project, "system.posix_acl_default", access_list(group=4))
    except (OSError, AttributeError):
        pytest.skip("needs extended attributes")
    paths[2].chmod(0o444)

    def state():
        return project.tree(), [{name: os.getxattr(path, name) for name in os.listxattr(path)} for path in paths]

    before = state()
    project.shell("rm -rf d; sed -i s/old/new/ edited")
    project.undo()
    assert state() == before


def test_discarded_edits_and_stashes_come_back(project):
    project.write_policy(RUN_ANYTHING)
    project.make(SOURCES)
    project.shell("git checkout -q -- src/")
    project.undo()
    assert project.text("src/b.py") == "edited\n"
    project.make("git stash -q")
    project.shell("git stash clear")
    project.undo()
    project.make("git stash pop")
    assert project.text("src/b.py") == "edited\n"


def test_an_undo_can_be_undone(project):
    project.make("echo first > a")
    project.shell("echo second > a")
    said = project.undo()
    assert project.text("a") == "first\n"
    assert "Brought back 1 file:\n  a (was changed)" in said and f"guardsh undo {project.saves()[0]['id']}" in said
    project.undo()
    assert project.text("a") == "second\n"


def test_a_folder_in_the_way_is_saved_whole(project):
    project.make("echo file > a")
    project.shell("rm a && mkdir -p a/node_modules && echo inner > a/node_modules/b")
    after = project.tree()
    project.undo()
    assert project.text("a") == "file\n"
    project.undo()
    assert project.tree() == after


def test_what_cannot_be_saved_is_not_replaced(project):
    project.make("echo a > a; echo b > b")
    project.shell("rm a b; truncate -s 2G a")
    assert "move it away" in project.undo(status=1)
    assert (project.project / "a").stat().st_size == 2 << 30
    assert project.text("b") == "b\n"


def test_a_second_undo_goes_no_further_back_but_says_how(project):
    project.make("touch a b")
    project.shell("rm a")
    project.shell("rm b")
    project.undo()
    assert f"guardsh undo {project.saves()[1]['id']}" in project.undo()
    assert sorted(project.tree()) == ["b"]


def test_a_file_that_the_command_spared_keeps_its_later_edits(project):
    project.make("echo gone > a.log; echo kept > b.log")
    project.shell("find . -name '*.log' -exec grep -q gone {} \\; -delete")
    project.make("echo more >> b.log")
    project.undo()
    assert (project.text("a.log"), project.text("b.log")) == ("gone\n", "kept\nmore\n")


def test_list_diff_paths_and_forget(project):
    project.make("mkdir -m 700 d; echo one > d/a; echo two > d/b; echo old > c")
    project.shell("rm -r d")
    project.shell("echo new > c")
    newest, oldest = project.saves()
    assert (newest["command"], newest["cwd"]) == ("echo new > c", str(project.project))
    assert oldest["paths"] == [f"{project.project}/d/a", f"{project.project}/d/b"] and oldest["time"] < newest["time"]
    assert "2 files, 8 bytes: d/a, d/b" in project.undo("--list")
    assert "-new\n+old" in project.undo("--diff")
    assert "does not hold c" in project.undo(oldest["id"], "c", status=1)
    project.undo(oldest["id"], "d/b")
    assert project.tree() == {"c": ("-rw-r--r--", b"new\n"), "d": ("drwx------", None), "d/b": ("-rw-r--r--", b"two\n")}
    project.undo("--forget", oldest["id"])
    assert project.saves() == [newest]
    assert "There is no save" in project.undo(oldest["id"], status=1)
    project.undo("--forget")
    assert project.saves() == [] and "Nothing to undo" in project.undo(status=1)


def test_each_project_has_its_own_last_save(project):
    project.make("git init -q; mkdir sub; touch a; git init -q ../other; touch ../other/b")
    other = project.home / "other"
    project.shell("rm a")
    project.shell("rm b", cwd=other)
    project.undo(cwd=project.project / "sub")
    assert (project.project / "a").exists() and not (other / "b").exists()
    project.undo("--forget")
    assert [save["command"] for save in project.saves()] == ["rm b"]
    project.undo("--forget", "--all")
    assert project.saves() == []


def test_odd_names(project):
    names = [b"-rf", b"a b", b"line\nbreak", b"\xff\xfe", b"\x1b[2Jclear", b"*", "é".encode(), b"n" * 255]
    (project.project / "d").mkdir()
    for name in names:
        (project.project / "d" / os.fsdecode(name)).write_bytes(name + b"\x1b")
    before = project.tree()
    project.shell("rm -- d/*")
    assert "\x1b" not in project.undo("--list") + project.undo("--diff") + project.undo()
    assert project.tree() == before


def test_links_lead_it_nowhere_else(project):
    project.make(
        "mkdir d ../outside; echo mine > d/a; echo theirs > ../outside/a; ln -s ../../outside d/out; echo b > b"
    )
    outside = tree_of(project.home / "outside")
    project.shell("rm -r d b; ln -s ../outside d; ln -s ../outside/a b")
    assert not any("outside" in path for path in project.saves()[0]["paths"])
    project.undo()
    assert project.text("d/a") == "mine\n" and project.text("b") == "b\n"
    project.shell("rm d/a")
    project.make("rm -r d; ln -s ../outside d")
    assert "now a link" in project.undo(status=1)
    assert tree_of(project.home / "outside") == outside


def test_a_save_stays_as_it_was(project):
    project.make("echo original > a; ln a twin; echo original > open")
    with open(project.project / "open", "r+") as still_open:
        project.shell("rm a open")
        still_open.write("CHANGED")
    project.make("echo CHANGED 1<> twin")
    project.undo()
    assert project.text("a") == project.text("open") == "original\n"


def test_saving_leaves_the_original_as_it_was(project):
    project.make("echo a > a; touch -d '2001-01-01' a")
    before = (project.project / "a").stat()
    project.shell("test -e missing && rm a; true")
    assert project.saves() and (project.project / "a").stat() == before


def test_scripts_and_standard_input_save_too(project):
    project.make("echo a > a; echo b > b; echo 'rm a' > tidy.sh")
    project.run("tidy.sh")
    project.run(input="rm b\n")
    assert [save["paths"] for save in project.saves()] == [[f"{project.project}/{name}"] for name in "ba"]


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini"])
def test_a_hook_and_the_shell_after_it_save_once(project, harness):
    project.make("echo a > a")
    event, tool = ("BeforeTool", "run_shell_command") if harness == "gemini" else ("PreToolUse", "Bash")
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": {"command": "rm a"}, "cwd": str(project.project)}
    assert project.run("hook", harness, input=json.dumps(call | {"session_id": "s"})).stdout == ""
    [save] = project.saves()
    project.shell("rm a")
    assert [one["id"] for one in project.saves()] == [save["id"]] == [project.audit_log()[-1]["saved"]]


def test_only_a_command_that_runs_saves(project):
    project.write_policy(rule_text("ask", "touch marker"))
    project.make("echo a > a")
    assert project.run("-c", "rm a; touch marker").returncode == 126
    for command in ("check", "explain"):
        assert "would save 1 file" in project.run(command, "rm a").stdout.lower()
    assert json.loads(project.run("check", "--json", "rm a").stdout)["would_save"] == [f"{project.project}/a"]
    assert project.saves() == []


def test_the_log_and_doctor_tell(project):
    project.make("echo a > a; truncate -s 2G big")
    project.shell("rm a")
    project.shell("echo > big")
    assert [(one.get("saved"), one.get("not_saved")) for one in project.audit_log()] == [
        (project.saves()[0]["id"], None),
        (None, "more than 1 GiB"),
    ]
    said = project.run("log").stdout
    assert project.saves()[0]["id"] in said and "not saved" in said
    assert "undo: 1 save" in project.run("doctor").stdout


def test_only_an_account_turns_it_off(project):
    project.make("touch a b; echo 'save = false' > .guardsh.toml")
    project.shell("rm a")
    project.write_policy("save = false")
    project.shell("rm b")
    assert [save["command"] for save in project.saves()] == ["rm a"]


def test_the_store_is_private_and_guarded_and_keeps_no_secret_of_the_command(project):
    project.make("touch a")
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    project.shell(f"echo {token} > a")
    [file] = project.store.iterdir()
    assert (project.store.stat().st_mode & 0o777, file.stat().st_mode & 0o777) == (0o700, 0o600)
    assert token.encode() not in file.read_bytes()
    for command in (f"rm {file}", "guardsh undo --forget"):
        assert "cmd.guard" in project.run("check", command).stdout
    assert project.run("check", "guardsh undo").returncode == 0


def test_a_file_named_after_a_secret_comes_back_and_its_name_is_not_shown(project):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    ordinary = ["main.3f9c01ab77d2e4f6a8b0.js", "20260301140211_AddUserTokensTable.rb", "password_reset.py", "token"]
    project.make(f"mkdir d; cd d; touch {token} {token}.txt {' '.join(ordinary)}")
    project.shell("rm -r d")
    save = project.saves()[0]["id"]
    for arguments in (["--list", save], ["--list", "--json"], ["--diff"], []):
        shown = project.undo(*arguments)
        assert token[4:] not in shown and all(name in shown for name in ["REDACTED", *ordinary])
    assert token[4:] not in project.undo("--list")
    assert (project.project / "d" / token).exists()


def test_undo_is_no_way_round_a_rule(project):
    project.make("echo hush > .env; echo old > locked; echo a > a")
    project.shell("rm .env a; echo new > locked")
    rules = rule_text("refuse", reads=[".env"]) + rule_text("refuse", writes=["/**/locked"])
    (project.project / ".guardsh.toml").write_text(rules)
    save = project.saves()[0]["id"]
    assert project.run("check", f"grep -a hush {next(project.store.iterdir())}").stdout.startswith("refuse")
    for cwd in (project.project, project.home):
        assert "hush" not in project.undo(save, "--diff", status=126, cwd=cwd)
    project.undo(save, status=126, cwd=project.home)
    assert (project.text("locked"), project.text("a")) == ("new\n", "a\n")


def test_nor_does_it_clear_away_a_folder_with_a_file_that_may_not_be_written(project):
    project.write_policy(rule_text("refuse", writes=["./a/locked"]))
    project.make("touch a")
    project.shell("rm a")
    project.make("mkdir a; touch a/locked")
    project.undo(status=126)
    assert (project.project / "a/locked").exists()


def test_nor_is_it_one_under_other_variables(project):
    project.make("echo old > a")
    project.shell("echo new > a")
    project.write_policy(rule_text("refuse", writes=["a"]))
    project.undo(status=126, env={"XDG_CONFIG_HOME": "/nonexistent"})
    assert project.text("a") == "new\n"


def test_an_old_policy_comes_back_only_with_a_person(project):
    project.make("mkdir d; touch b d/a d/.guardsh.toml")
    project.shell("rm -r d; echo new > b")
    assert "guardsh approve" in project.undo(status=126)
    assert sorted(project.tree()) == ["b", "d", "d/a"]
    terminal = project.spawn("undo")
    terminal.expect_exact("[y/N]")
    terminal.sendline("y")
    terminal.expect("Brought back 1 file:\r\n  d/.guardsh.toml")


def test_an_approved_removal_of_the_project_itself_is_undone_from_outside(project):
    project.make(SOURCES)
    before = project.tree()
    terminal = project.spawn("-c", "rm -rf ../project")
    terminal.expect_exact("[y/N]")
    terminal.sendline("y")
    terminal.wait()
    assert not project.project.exists()
    project.undo(cwd=project.home)
    assert project.tree() == before


@pytest.mark.parametrize("command", ["ls", "echo > new", "echo >> a", "rm -f missing", "cp a b", "git checkout main"])
def test_a_command_that_destroys_nothing_loads_nothing(project, command):
    project.make("touch a")
    loaded = modules_loaded(project, "-c", f"{command}; true")
    assert "guardsh.judge" in loaded
    assert "guardsh.undo" not in loaded and "guardsh.losses" not in loaded


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_overwriting_a_file_asks_no_git_and_loads_nothing_slow(project):
    project.make("git init -q; echo '*.o' > .gitignore; mkdir bin; touch bin/a")
    project.shell("true")
    trace = project.run("-f", "-e", "trace=execve,openat", project.launcher, "-c", ": > bin/a", program="strace").stderr
    assert trace.count("execve(") - trace.count("/proc/guardsh/watch") == 2 and len(project.saves()) == 1
    assert not any(f"/{name}" in trace for name in ("re/", "typing.", "subprocess.", "json/", "collections/"))
