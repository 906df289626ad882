"""What the watch lets through unjudged, the judge would allow with nothing to save. Nothing here is run."""

import random
import shlex
from types import SimpleNamespace

import pytest

from guardsh.harnesses.recognition import Judged
from guardsh.judge.judging import judge
from guardsh.judge.loading import Loader
from guardsh.model.call import Call
from guardsh.model.caller import Caller
from guardsh.model.decision import ALLOW
from guardsh.system.host import Host
from guardsh.watch.concerns import may_concern
from tests.tables import rule_text

STARTS = (
    *("rm", "rm -f", "rm -rf", "mv", "mv -T", "mv -t", "cp", "cp -r", "mkdir -p", "touch", "tee", "tee -a", "ln -sf"),
    *("gcc -o", "gcc -c a.c -o", "sed -i p", "sed -n", "sed -f", "awk", "sort -o", "truncate -s 0", "chmod -R 777"),
    *("shred", "gzip", "install", "rmdir", "unlink", "unknown-tool", "cat"),
)
NAMES = (
    *("old", "new", "missing", "folder", "folder/", "folder/old", "folder/missing", "./new", "missing/missing", "."),
    *("..", "../.bashrc", "../.profile", "../missing", "link", "link/authorized_keys", "link/", "dangling", "/"),
    *("/etc/sudoers.d/missing", "/dev/sda", "/dev/null", "/usr/bin/missing", ".git", ".git/HEAD", ".git/refs/missing"),
    *(".guardsh.toml", ".claude/settings.json", "folder/../../.zshrc", "w old", "e touch ../.bashrc", "--", "-r", ""),
    'BEGIN { print > "../.bashrc" }',
)


class Project:
    def __init__(self, home, policy_text=""):
        self.folder = home / "project"
        for name in ("old", "new", "folder/old", ".git/HEAD", "../.bashrc", "../.ssh/config"):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text("w old\n")
        (self.folder / "link").symlink_to("../.ssh")
        (self.folder / "dangling").symlink_to("../.profile")
        (home / "policy.toml").write_text(policy_text)
        self.caller = Caller({"HOME": str(home), "PATH": "/usr/bin"}, str(self.folder))
        self.policy = Loader(self.caller).given([str(home / "policy.toml")])

    def is_new(self, path):
        return path.endswith("/new")

    def may_concern(self, words, starter="sh", workdir=None):
        directory = workdir or self.caller.directory
        attempt = SimpleNamespace(name=words[0], words=words, directory=directory, starter_names=[starter])
        return may_concern(attempt, self.policy, self.caller, directory, self.is_new)

    def is_stopped_or_saved(self, words):
        call, host = Call(shlex.join(words), self.caller.directory), Host(self.caller)
        call.words = (f"/usr/bin/{words[0]}", *words[1:])
        judged = Judged(judge(call, self.policy, host), call.command)
        judged.within = call.command, "", self.is_new
        return judged.verdict.decision != ALLOW or judged.has_to_save(call, self.policy, host)


def test_nothing_is_let_through_that_the_judge_would_stop_or_save(tmp_path):
    project, chance = Project(tmp_path.resolve()), random.Random(1)
    commands = [[*start.split(), name] for start in STARTS for name in NAMES]
    commands += [[*chance.choice(STARTS).split(), *chance.sample(NAMES, chance.randint(2, 3))] for _ in range(3000)]
    passed = [words for words in commands if not project.may_concern(words)]
    assert len(passed) > 300
    assert [words for words in passed if project.is_stopped_or_saved(words)] == []


@pytest.mark.parametrize(
    "command",
    [
        "rm -f missing new",
        "mv new folder/missing",
        "mkdir -p folder",
        "gcc -o new old",
        "sed s/a/b/ old",
        "tee new",
        "true",
    ],
)
def test_a_builds_small_steps_are_judged_only_where_a_rule_may_name_them(tmp_path, command):
    words = command.split()
    rules = ["", rule_text("refuse", f"{words[0]} x"), rule_text("refuse", writes=["x"]), 'packs = ["secrets"]']
    projects = [Project(tmp_path.resolve() / str(number), text) for number, text in enumerate(rules)]
    assert [project.may_concern(words) for project in projects] == [False, True, True, True]


def test_a_compilers_passes_are_not_judged_again(tmp_path):
    project = Project(tmp_path.resolve())
    assert [project.may_concern(["ld", "-o", "old"], starter) for starter in ("collect2", "sh")] == [False, True]


@pytest.mark.parametrize(
    ("workdir", "name"), [("", ".profile"), ("/.ssh", "authorized_keys"), ("/.config", "autostart")]
)
def test_a_workdir_makes_no_system_file_ordinary(tmp_path, workdir, name):
    assert Project(tmp_path.resolve()).may_concern(["tee", name], workdir=f"{tmp_path.resolve()}{workdir}")
