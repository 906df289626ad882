"""Saving never makes things worse: under kills, full disks, sandboxes and crowds."""

import itertools
import os
import shutil
import subprocess
import tempfile
import time

import pytest

from guardsh.undo import store as store_module
from guardsh.undo.store import Store
from tests.undo.conftest import run_in, sandbox

needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
FILES = (
    "mkdir -p d/e; head -c 700000 /dev/urandom > d/big; echo a > d/e/a; ln -s big d/link; chmod 750 d/e; echo old > c"
)


def killed_runs(project, calls, *words):
    """Runs guardsh again and again, and kills it one system call later each time, until it gets through."""
    for call in calls.split():
        for count in itertools.count(1):
            injection = ("-o", "/dev/null", "-e", f"trace={call}", "-e", f"inject={call}:signal=KILL:when={count}")
            was_killed = project.run(*injection, project.launcher, *words, program="strace").returncode != 0
            yield was_killed
            if not was_killed:
                break


@needs_strace
def test_a_kill_while_saving_leaves_a_whole_save_or_none(project):
    project.make(FILES)
    project.shell("true")
    before, kills = project.tree(), 0
    for was_killed in killed_runs(project, "write /^rename /^readlink", "-c", "false && rm -r d c; true"):
        kills += was_killed
        assert project.tree() == before
        if project.saves():
            project.make("rm -r d c")
            project.undo()
            assert project.tree() == before
            project.undo("--forget")
    assert kills >= 4
    assert [path for path in project.store.iterdir() if path.stat().st_size] == []


@needs_strace
def test_an_undo_that_was_killed_is_finished_by_the_next(project):
    project.make(FILES + "; echo old > f")
    before, kills = project.tree(), 0
    destroy = "rm -r d; echo new > c; echo new > f"
    project.shell(destroy)
    after = project.tree()
    for was_killed in killed_runs(project, "/^rename /chmod /^mkdir /^symlink", "undo"):
        kills += was_killed
        for name, (_, content) in project.tree().items():
            assert name.endswith(".guardsh-undo") or content in (before[name][1], after.get(name, before[name])[1])
        if was_killed:
            project.undo()
        assert project.tree() == before
        project.shell(destroy)
    assert kills >= 10


def test_on_a_full_disk_the_command_runs_and_the_log_says_so(project):
    project.make("head -c 3000000 /dev/urandom > big; echo a > a; echo b > b; mkdir -p ~/.local/state/guardsh/undo")
    words = sandbox(project, "--bind", project.home, project.home, "--size", 1 << 20, "--tmpfs", project.store)
    script = """ "$0" -c 'rm big a' && "$0" undo && cat /dev/zero > "$1/filler"; "$0" -c 'rm b' && ls "$1" """
    done = run_in(words, project, script, str(project.store))
    assert done.returncode == 0 and ".draft" not in done.stdout
    assert sorted(project.tree()) == ["a"] and "big: too little free space" in done.stdout
    assert [one.get("not_saved") for one in project.audit_log()] == ["too little free space", "No space left on device"]


def test_a_write_that_fails_leaves_no_save(project):
    project.make("head -c 3000000 /dev/urandom > big")
    assert project.run("--fsize=1000000", project.launcher, "-c", "rm big", program="prlimit").returncode == 0
    assert project.audit_log()[-1]["not_saved"] and list(project.store.iterdir()) == []


def test_a_restore_onto_a_full_disk_leaves_no_half_file(project):
    words = sandbox(project, "--bind", project.home, project.home, "--size", 1 << 20, "--tmpfs", project.project)
    script = """ head -c 600000 /dev/urandom > a; "$0" -c 'mv a b; rm b'; cat /dev/zero > filler
                 "$0" undo; echo "status $? with" $(ls -A); rm filler; "$0" undo; wc -c a """
    said = run_in(words, project, script).stdout
    assert "No space left" in said and "status 1 with filler\n" in said and "600000 a" in said


def test_in_a_read_only_sandbox_commands_are_judged_as_before(project):
    project.make("echo a > a; truncate -s 2G big")
    words = sandbox(project, "--bind", project.project, project.project)
    done = run_in(words, project, """ "$0" -c 'rm a big' """)
    assert (done.returncode, done.stderr, project.tree()) == (0, "", {})
    assert "nothing is saved" in run_in(words, project, '"$0" doctor').stdout


def test_an_unreadable_file_is_named_and_the_rest_is_saved(project):
    project.make("mkdir d; echo a > d/a; echo b > d/closed; chmod 0 d/closed")
    words = sandbox(project, "--bind", project.home, project.home)
    said = run_in(words, project, """ "$0" -c 'rm -rf d' && "$0" undo """).stdout
    assert "Not in the save:\n  d/closed: Permission denied" in said and project.text("d/a") == "a\n"


@pytest.mark.skipif(not os.path.isdir("/dev/shm"), reason="needs a second file system")
def test_a_store_on_another_file_system(project):
    project.make(FILES)
    before = project.tree()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as state:
        project.environment["XDG_STATE_HOME"] = state
        project.shell("rm -r d c")
        project.undo()
    assert project.tree() == before


def test_twenty_shells_at_once(project):
    project.make("for n in {1..20}; do echo $n > a$n; done")
    before = project.tree()
    options = {"cwd": project.project, "env": project.environment, "stdin": subprocess.DEVNULL}
    shells = [subprocess.Popen([project.launcher, "-c", f"rm a{n}"], **options) for n in range(1, 21)]
    assert [shell.wait() for shell in shells] == [0] * 20
    undos = [subprocess.Popen([project.launcher, "undo", save["id"]], **options) for save in project.saves()]
    assert [undo.wait() for undo in undos] == [0] * 20
    assert project.tree() == before


def test_a_damaged_save_is_not_listed(project):
    project.make("echo a > a; echo b > b")
    project.shell("rm a")
    project.shell("rm b")
    cut, zeroed = project.store.iterdir()
    os.truncate(cut, 20)
    zeroed.write_bytes(bytes(zeroed.stat().st_size))
    assert project.saves() == []


def test_a_save_with_a_changed_path_is_not_listed(project):
    project.make("echo a > first")
    project.shell("rm first")
    (pack,) = project.store.iterdir()
    pack.write_bytes(pack.read_bytes().replace(b"/first", b"/other"))
    assert project.saves() == []


def test_a_sparse_file_stays_sparse(project):
    project.make("echo start > a; truncate -s 64M a; cp a ../copy")
    project.shell("rm a")
    project.undo()
    project.make("cmp a ../copy")
    assert max(path.stat().st_blocks for path in (project.project / "a", *project.store.iterdir())) * 512 < 8 << 20


def test_the_oldest_go_first_and_none_lasts_beyond_a_week(project, monkeypatch):
    project.make("head -c 100000 /dev/urandom > a")
    files = {str(project.project / "a"): (project.project / "a").stat()}
    monkeypatch.setattr(store_module, "MOST_BYTES", 350_000)
    ids = [Store(project.environment).add(f"{number}" * 16, files, {}) for number in range(5)]
    names = Store(project.environment).names()
    assert [store_module.id_of(name) for name in names] == ids[:1:-1]
    for days, left in ((6.9, 3), (7.1, 0)):
        later = store_module.time_of(names[0]) + days * 86400
        monkeypatch.setattr(time, "time", lambda later=later: later)
        Store(project.environment).tidy()
        assert len(list(project.store.iterdir())) == left


def test_a_save_made_in_steps_makes_room_with_all_of_them(project, monkeypatch):
    project.make("head -c 100000 /dev/urandom > a")
    files = {str(project.project / "a"): (project.project / "a").stat()}
    for number, id in enumerate("aabc"):
        Store(project.environment).add(f"{number}" * 16, files, {}, id * 8)
    # The steps of the oldest lie on both sides of another save.
    Store(project.environment).add("9" * 16, files, {}, "a" * 8)
    monkeypatch.setattr(store_module, "MOST_BYTES", 250_000)
    Store(project.environment).tidy()
    assert [store_module.id_of(name) for name in Store(project.environment).names()] == ["c" * 8, "b" * 8]


def test_the_mark_of_an_unfinished_undo_goes_with_its_save(project):
    project.make("touch a")
    project.shell("rm a; truncate -s 2G a")
    project.undo(status=1)
    project.undo("--forget")
    assert project.saves() == [] and list(project.store.iterdir()) == []
