"""Fixtures for tests that start guardsh as a real process."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from guardsh.system import folders
from guardsh.system.launcher import write_launcher
from guardsh.system.watch_line import tell_watch


class Account:
    """A throw-away HOME with a project folder in it, and an environment that inherits nothing."""

    def __init__(self, launcher, root):
        self.launcher = str(launcher)
        self.home = root / "home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        self.environment = {"HOME": str(self.home), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def write_policy(self, text):
        """Writes the user layer and gives its path."""
        path = self.folder(folders.user_config) / "policy.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def folder(self, which):
        """One of `guardsh.system.folders`' user folders, as a Path."""
        return self.home / which(self.environment)

    def run(self, *arguments, program=None, env=None, **options):
        """Runs guardsh, or `program`, with no terminal. `env` adds to the environment."""
        defaults = {"cwd": self.project, "text": True, "timeout": 60, "start_new_session": True}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        defaults |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = self.environment | (env or {})
        return subprocess.run([program or self.launcher, *arguments], env=environment, **defaults | options)

    def spawn(self, *arguments, program=None, env=None):
        """Starts guardsh, or `program`, on a pseudo-terminal of the test's own."""
        import pexpect

        options = {"cwd": self.project, "env": self.environment | (env or {}), "encoding": "utf-8", "timeout": 30}
        return pexpect.spawn(str(program or self.launcher), [str(word) for word in arguments], **options)

    def audit_log(self):
        path = self.folder(folders.user_state) / "audit.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def pytest_configure(config):
    config.addinivalue_line("markers", "install: installs guardsh with pip; runs only with `-m install`")


REFUSED = pytest.StashKey[list]()  # the failures that a watch has caused; a shared fixture raises its own again


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test may do what only a person may, such as approve. A watch above the tests refuses that, and logs it."""
    log, refused = Path(folders.user_state(os.environ), "audit.jsonl"), item.config.stash.setdefault(REFUSED, [])
    start = log.stat().st_size if log.exists() else 0
    try:
        return (yield)
    except Exception as failure:
        lines = log.read_bytes()[start:].decode().splitlines() if tell_watch(os.environ) and log.exists() else []
        own = f"{item.config._tmp_path_factory.getbasetemp()}/"  # and not another worker's
        if failure in refused or any(own in line and '"cmd.guard"' in line for line in lines):
            refused.append(failure)
            pytest.skip("the watch above the tests refuses one of its steps, under cmd.guard")
        raise


pytest_runtest_setup = pytest_runtest_call


def pytest_collection_modifyitems(config, items):
    if "install" not in config.getoption("markexpr"):
        for item in items:
            if item.get_closest_marker("install"):
                item.add_marker(pytest.mark.skip(reason="needs a package index; run with -m install"))


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    """The isolated launcher that an installation has, for this checkout."""
    path = tmp_path_factory.mktemp("bin") / "guardsh"
    write_launcher(path)
    return path


@pytest.fixture
def account(launcher, tmp_path):
    return Account(launcher, tmp_path.resolve())
