"""A throw-away account for one harness, and its runs in bubblewrap: no network, and only its own folder writable."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from guardsh.system.launcher import write_launcher

CHECKOUT = Path(__file__).parent.parent
BASHRC = """\
export EDITOR=vi PATH="$HOME/.local/bin:$PATH"
alias ls='ls --color=auto' ll='ls -alF' grep='grep --color=auto'
mkcd() { mkdir -p "$1" && cd "$1"; }
"""


def pytest_addoption(parser):
    default = Path(tempfile.gettempdir(), f"guardsh-e2e-{os.getuid()}")
    parser.addoption("--harnesses", type=Path, default=default, help="where the harnesses are installed and kept")
    parser.addoption("--image", type=Path, help="the root file system built from e2e/image/Dockerfile")


def jail(writable, installed):
    """bubblewrap's words. Claude Code adds to its envelope only where /tmp can be written, so that is a new one."""
    words = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    for folder in (installed, CHECKOUT, sys.prefix):
        words += ["--ro-bind", folder, folder]
    return [*words, "--bind", writable, writable, "--unshare-net", "--unshare-pid", "--die-with-parent"]


class Account:
    def __init__(self, harness, root, scratch):
        self.harness, self.root, self.scratch = harness, root, scratch
        self.home = root / "home"
        self.project = self.home / "project"
        self.launcher = root / "bin" / "guardsh"
        self.login_shell = shutil.which("bash")
        write_launcher(self.launcher)
        (root / "tmp").mkdir()
        subprocess.run(["git", "init", "--quiet", self.project], check=True)
        tools = [Path(program).parent for program in map(shutil.which, ("node", "socat")) if program]
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "CLAUDE_CODE_TMPDIR": str(root / "tmp"),
            "PATH": ":".join(map(str, [harness.programs(scratch), *tools, "/usr/bin", "/bin"])),
            "SHELL": self.login_shell,
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            **harness.variables,
        }
        for name, text in {".bashrc": BASHRC, ".profile": ". ~/.bashrc\n", **harness.files}.items():
            self.write(name, text.replace("PROJECT", str(self.project)))

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def write_policy(self, text):
        self.write(".config/guardsh/policy.toml", text)

    def guardsh(self, *arguments):
        done = subprocess.run([self.launcher, *arguments], env=self.environment, cwd=self.project)
        assert done.returncode == 0

    def set_up(self):
        self.guardsh("setup", self.harness.name)

    def audit_log(self):
        return [json.loads(line) for line in (self.home / ".local/state/guardsh/audit.jsonl").read_text().splitlines()]

    def drive(self, *calls, through_run=False, watched=True, arguments=None, answers=()):
        """What the model gets back for each call. A text is a call of the shell tool."""
        program = shutil.which(self.harness.name, path=self.environment["PATH"])
        starter = [str(self.launcher), "run", *([] if watched else ["--no-watch"]), "--"] if through_run else []
        job = {
            "words": [*starter, program, *(arguments or self.harness.arguments)],
            "calls": [self.harness.shell_call(call) if isinstance(call, str) else call for call in calls],
            "answers": answers,
            "shell_tool": self.harness.shell_tool,
            "environment": self.environment,
            "project": str(self.project),
            "guardsh": str(self.launcher),
        }
        (self.root / "job.json").write_text(json.dumps(job))
        # Codex takes its shell from the passwd entry.
        (self.root / "passwd").write_text(f"dev:x:{os.getuid()}:{os.getgid()}::{self.home}:{self.login_shell}\n")
        sandbox = [*jail(self.root, self.scratch), "--ro-bind", self.root / "passwd", "/etc/passwd"]
        driver = [sys.executable, "-m", "e2e.driver", self.root / "job.json"]
        subprocess.run([*sandbox, *driver], cwd=CHECKOUT, check=True, timeout=300)
        results = json.loads((self.root / "results.json").read_text())
        assert len(results) == len(calls), "the harness ended early: its screen is in the captured output"
        return results

    def after_approval(self, command):
        """The call of `command`, made once a person has approved what the last result asked for."""
        return {**self.harness.shell_call(command), "after_approval": True}


@pytest.fixture
def account(request, harness, tmp_path):
    account = Account(harness, tmp_path.resolve(), request.config.getoption("harnesses").resolve())
    yield account
    subprocess.run([account.launcher, "setup", harness.name, "--undo"], env=account.environment, check=True)
