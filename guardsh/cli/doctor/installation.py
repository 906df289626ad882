"""Checks that hold for every harness: the policy files, the real bash and the fast path."""

from __future__ import annotations

import os
import shlex
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from guardsh.audit.log import why_not_writable
from guardsh.cli.doctor.approvers import check_approvers
from guardsh.cli.doctor.checks import FAILED, PASSED, WARNING, Check
from guardsh.cli.doctor.saves import check_saves
from guardsh.cli.shared import current_folder
from guardsh.judge.loading import compile_ahead, compiled_states, load
from guardsh.model.errors import ShellError
from guardsh.policy.model import NODE, OBSERVE, PROJECT, PolicyError, PolicyFile
from guardsh.policy.passed_over import passed_over
from guardsh.system.files import PACKAGE
from guardsh.system.folders import user_cache
from guardsh.system.launcher import write_launcher
from guardsh.system.process import this_caller
from guardsh.system.real_bash import HOW_TO_INSTALL, find_bash
from guardsh.watch.ability import why_cannot_watch

TIMINGS = 5


def check_installation(environment: Mapping[str, str]) -> Iterator[Check]:
    yield _real_bash(environment)
    cwd = current_folder()
    try:
        policy = load(this_caller(environment), cwd, write_compiled=True)
    except PolicyError as error:
        yield Check(FAILED, "policy", str(error), "mend that file: until then every command stops")
        return
    yield _watch(environment, policy.watch)
    sources = [file for file, _ in policy.layered]
    if not sources:
        yield Check(PASSED, "policy", "no policy file, so the defaults alone apply")
    yield from map(_policy_file, sources)
    if policy.mode == OBSERVE:
        fix = f'to enforce it, write mode = "enforce" at {policy.origins["mode"]}'
        yield Check(WARNING, "policy", "it is only observed: nothing stops but cmd.guard", fix)
    yield from check_approvers(policy)
    for flaw in policy.flaws:
        yield Check(FAILED, "policy", str(flaw), "mend that rule")
    for path, reason in passed_over(this_caller(environment), cwd):
        yield Check(WARNING, "policy", f"{path} is not read", reason)
    if policy.audit and (cause := why_not_writable(environment)):
        yield Check(FAILED, "audit log", f"nothing is recorded: {cause}", "make that a file this account can write")
    yield check_saves(policy, environment)
    yield from _fast_path(
        environment, cwd, [source.path for source in sources if source.layer == PROJECT], policy.watch
    )


def _real_bash(environment: Mapping[str, str]) -> Check:
    try:
        bash = find_bash(environment)
        version = subprocess.check_output([bash, "--version"], text=True, errors="replace", timeout=30)
    except (ShellError, OSError, subprocess.SubprocessError) as error:
        return Check(FAILED, "bash", str(error).removesuffix(f". {HOW_TO_INSTALL}"), HOW_TO_INSTALL)
    return Check(PASSED, "bash", f"{bash}: {version.partition(chr(10))[0]}")


def _watch(environment: Mapping[str, str], is_required: bool) -> Check:
    cause = why_cannot_watch(environment)
    if not cause:
        return Check(PASSED, "watch", "this machine can watch every program that an agent starts")
    if is_required:
        return Check(FAILED, "watch", f"this machine cannot watch: {cause}", "set watch = false in the policy")
    return Check(WARNING, "watch", f"this machine cannot watch, so only shell commands are judged: {cause}")


def _policy_file(source: PolicyFile) -> Check:
    """Whoever can write a folder above the file can replace it."""
    subject, real = f"{source.layer} policy", Path(source.path).resolve()
    places = list(dict.fromkeys([real, *real.parents, *(folder.resolve() for folder in Path(source.path).parents)]))
    for place in places:
        status, quoted = place.stat(), shlex.quote(str(place))
        is_sticky_folder = place.is_dir() and status.st_mode & stat.S_ISVTX
        if status.st_mode & stat.S_IWOTH and not is_sticky_folder:
            return Check(FAILED, subject, f"every account can write {place}", f"chmod o-w {quoted}")
    if source.layer != NODE:
        return Check(PASSED, subject, f"{source.path} is valid; this account, and so its agents, can write it")
    for place in places:
        if place.stat().st_uid != 0 or (os.geteuid() != 0 and os.access(place, os.W_OK) and place == real):
            fix = f"as root: chown root {shlex.quote(str(place))} && chmod go-w {shlex.quote(str(place))}"
            return Check(WARNING, subject, f"{source.path} is valid, but not only root can write {place}", fix)
    if os.geteuid() == 0:
        fix = "run agents as another account"
        return Check(WARNING, subject, f"{source.path} is valid, but an agent that runs as root can write it", fix)
    return Check(PASSED, subject, f"{source.path} is valid, and only root can write it")


def _fast_path(environment: Mapping[str, str], cwd: str | None, projects: list[str], watches: bool) -> Iterator[Check]:
    compile_ahead()
    for path, is_compiled in compiled_states(this_caller(environment), cwd):
        if not is_compiled:
            folder = path if path == PACKAGE else os.path.dirname(path)
            fix = f"run guardsh doctor once as the owner of {path} or as root, while {folder} can be written"
            if path in projects:
                fix = f"make {user_cache(environment)} writable"
            yield Check(FAILED, "fast path", f"{path} is not compiled, so every command compiles it again", fix)
    with tempfile.TemporaryDirectory(prefix="guardsh-doctor-") as folder:
        write_launcher(f"{folder}/guardsh")
        quiet = {**environment, "XDG_STATE_HOME": folder}
        try:
            guarded = _fastest([f"{folder}/guardsh", "-c", "true"], quiet)
        except (OSError, subprocess.SubprocessError) as error:
            yield Check(WARNING, "fast path", f"`true` could not be timed: {error}", "see guardsh explain true")
            return
    bare = _fastest([sys.executable, "-I", "-S", "-c", "pass"], quiet)
    detail = f"an allowed command takes {guarded * 1000:.0f} ms, {guarded / bare:.1f} times a bare Python start"
    if watches:
        yield Check(PASSED, "fast path", f"{detail}, with the start of its watch")
    elif guarded < 5 * bare:
        yield Check(PASSED, "fast path", detail)
    else:
        yield Check(WARNING, "fast path", detail, f"run guardsh doctor once as the owner of {PACKAGE}")


def _fastest(words: list[str], environment: Mapping[str, str]) -> float:
    def timed() -> float:
        start = time.perf_counter()
        subprocess.run(words, env=environment, input=b"", capture_output=True, check=True, start_new_session=True)
        return time.perf_counter() - start

    return min(timed() for _ in range(TIMINGS))
