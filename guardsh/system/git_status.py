"""Asks git what a repository holds. It runs none of the repository's own programs, and writes and locks nothing."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from guardsh.system.children import exit_statuses

SECONDS = 10  # a hostile config can make git wait for a FIFO

# The system's git comes before any that a project has put on the PATH.
_SYSTEM_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
_PASSED_ON = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_DIR", "GIT_WORK_TREE", "SUDO_UID")
# A partial clone would fetch what it lacks, by a command that its config names.
_OWN_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
_NO_PROGRAMS = ("core.fsmonitor=", "core.hooksPath=/dev/null")
_NO_FILTER = ("clean=", "smudge=", "process=", "required=false")


class GitError(OSError):
    """There is no git, no repository, or no answer in time."""


class Repository:
    """The one around `folder`, from which pathspecs start. Paths come back absolute, and a folder ends in a slash."""

    def __init__(self, folder: str, environment: Mapping[str, str]) -> None:
        on_path = [entry for entry in environment.get("PATH", "").split(":") if entry.startswith("/")]
        self._git = shutil.which("git", path=":".join([*_SYSTEM_FOLDERS, *on_path])) or "/usr/bin/git"
        self._environment = {name: environment[name] for name in _PASSED_ON if name in environment} | _OWN_VARIABLES
        self._folder = folder
        self.top = self._ask("rev-parse", "--show-toplevel")[:-1]

    def edited(self, pathspecs: Sequence[str] = ()) -> list[str]:
        """Tracked files that differ from the last commit, staged or not. Some may have been deleted."""
        return list(self.changes(pathspecs))

    def changes(self, pathspecs: Sequence[str] = ()) -> dict[str, str]:
        """Each edited file, with the letters for how it has changed in the index and in the working tree."""
        # git looks into a submodule with that one's config, whose filters are not turned off.
        options = ("--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty")
        lines = self._ask("status", *options, "--", *pathspecs, settings=self._without_filters()).split("\0")
        return {f"{self.top}/{line[3:]}": line[:2] for line in lines if line}

    def unchanged(self) -> list[str]:
        """The files that the last commit brings back. Not a submodule, nor a file that git was told not to watch."""
        edited = self.changes()
        return [path for path in self._indexed(("H 10", "H 12"), [":/"]) if path not in edited]

    def unwatched(self, pathspecs: Sequence[str]) -> list[str]:
        """The files that git was told to assume unchanged."""
        return self._indexed(("h ",), pathspecs)

    def submodules(self, pathspecs: Sequence[str]) -> list[str]:
        """Those that are checked out."""
        return [path for path in self._indexed(("H 16",), pathspecs) if os.path.lexists(path + "/.git")]

    def has_unreachable(self) -> bool:
        """Whether it holds objects that no branch or tag leads to."""
        options = ("--unreachable", "--no-reflogs", "--connectivity-only", "--no-progress")
        return "unreachable " in self._ask("fsck", *options)

    def untracked(self, pathspecs: Sequence[str] = ()) -> list[str]:
        """At or below the folder. A folder with no tracked file stands for all that it holds."""
        return self._files("--others", "--exclude-standard", "--directory", "--", *pathspecs)

    def others(self, pathspecs: Sequence[str] = ()) -> list[str]:
        """Each untracked or ignored file."""
        return self._files("--others", "--", *pathspecs)

    def ignored(self, pathspecs: Sequence[str] = ()) -> list[str]:
        return self._files("--others", "--ignored", "--exclude-standard", "--directory", "--", *pathspecs)

    def tracked(self, pathspecs: Sequence[str] = ()) -> list[str]:
        return self._files("--", *pathspecs)

    def ignores(self, path: str) -> bool:
        """False for a folder that holds a tracked file."""
        return bool(self._ask("check-ignore", "--", path, statuses=(0, 1)))

    def files_of(self, revision: str) -> list[str]:
        return self._paths("ls-tree", "-r", "-z", "--name-only", "--full-tree", "--end-of-options", revision)

    def has_stashes(self) -> bool:
        return bool(self._ask("rev-parse", "--quiet", "--verify", "refs/stash", statuses=(0, 1)))

    def stash_files(self) -> list[str]:
        """The files that list the stashes."""
        shared = os.path.join(self._folder, self._ask("rev-parse", "--git-common-dir")[:-1])
        return [os.path.realpath(f"{shared}/{name}") for name in ("refs/stash", "logs/refs/stash")]

    def _without_filters(self) -> list[str]:
        keys = self._ask("config", "-z", "--name-only", "--get-regexp", r"^filter\.", statuses=(0, 1)).split("\0")
        if any("=" in key for key in keys):
            raise GitError("a filter's name cannot be written on git's command line")
        drivers = {key.rpartition(".")[0] for key in keys if key.count(".") > 1}
        return [f"{driver}.{setting}" for driver in drivers for setting in _NO_FILTER]

    def _indexed(self, starts: tuple[str, ...], pathspecs: Sequence[str]) -> list[str]:
        """The files whose row, a tag and then a mode, starts in one of these ways."""
        rows = self._ask("ls-files", "-z", "-v", "--stage", "--full-name", "--", *pathspecs).split("\0")
        return [self.top + "/" + row.partition("\t")[2] for row in rows if row.startswith(starts)]

    def _files(self, *words: str) -> list[str]:
        return self._paths("ls-files", "-z", "--full-name", *words)

    def _paths(self, *words: str) -> list[str]:
        return [f"{self.top}/{name.removeprefix('./')}" for name in self._ask(*words).split("\0") if name]

    def _ask(self, *words: str, settings: Sequence[str] = (), statuses: tuple[int, ...] = (0,)) -> str:
        overrides = [word for setting in (*_NO_PROGRAMS, *settings) for word in ("-c", setting)]
        try:
            with exit_statuses():
                done = subprocess.run(
                    [self._git, "--no-pager", *overrides, *words],
                    cwd=self._folder,
                    env=self._environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=SECONDS,
                )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise GitError(f"git {words[0]} gave no answer: {error}") from error
        if done.returncode not in statuses:
            raise GitError(os.fsdecode(done.stderr).strip())
        return os.fsdecode(done.stdout)
