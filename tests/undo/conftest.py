"""Projects on disk. Each command that runs here destroys only files that its test made, by relative paths."""

import json
import os
import stat
import subprocess

import pytest

from guardsh.system.folders import user_state
from tests.conftest import Account


class Project(Account):
    def __init__(self, launcher, root):
        super().__init__(launcher, root)
        (self.home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")

    @property
    def store(self):
        return self.folder(user_state) / "undo"

    def make(self, script):
        """Runs bash with no guard, to set the scene."""
        subprocess.run(["bash", "-ec", script], cwd=self.project, env=self.environment, check=True, capture_output=True)

    def shell(self, command, **options):
        done = self.run("-c", command, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done

    def undo(self, *words, status=0, **options):
        done = self.run("undo", *words, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def saves(self, *words):
        return json.loads(self.undo("--list", "--json", *words))

    def text(self, name):
        return (self.project / name).read_text()

    def tree(self):
        return tree_of(self.project)


def tree_of(folder):
    """Each path's mode, with its bytes or where it leads."""
    found = {}
    for path in folder.rglob("*"):
        mode = path.lstat().st_mode
        content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
        found[str(path.relative_to(folder))] = (stat.filemode(mode), content)
    return found


@pytest.fixture
def project(launcher, tmp_path):
    return Project(launcher, tmp_path.resolve())


def sandbox(project, *mounts):
    """bubblewrap's words for a read-only root and no network. Where `mounts` say so, there is something to write."""
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    words += ["--cap-drop", "ALL", *map(str, mounts), "--chdir", str(project.project), "prlimit", "--nproc=4096"]
    try:
        subprocess.run([*words, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("bubblewrap cannot run here")
    return words


def run_in(words, project, script, *arguments):
    """Runs a script that finds guardsh as $0."""
    command = [*words, "bash", "-c", script, project.launcher, *arguments]
    return subprocess.run(
        command, env=project.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
