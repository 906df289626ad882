"""The first process inside the sandbox. It takes a stage and then programs as JSON lines, and answers each with the
calls that were recorded. Only the standard library is there to import."""

from __future__ import annotations

import json
import os
import resource
import shutil
import signal
import subprocess
import sys

SECONDS = 3
LIMITS = {resource.RLIMIT_NPROC: 200, resource.RLIMIT_AS: 1 << 30, resource.RLIMIT_FSIZE: 1 << 20}


def write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o755), "w") as file:
        file.write(text)


def empty(folder: str) -> None:
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry)
        else:
            os.unlink(entry)


def run(program: str, cwd: str, environment: dict[str, str]) -> bool:
    """Says whether the program, and all that it started, ended in time."""
    null = subprocess.DEVNULL
    command = ["bash", "-c", "--", program]
    bash = subprocess.Popen(
        command, cwd=cwd, env=environment, stdin=null, stdout=null, stderr=null, start_new_session=True
    )
    signal.alarm(SECONDS)
    try:
        bash.wait()
        while True:
            os.wait()  # orphans become children of the first process
    except ChildProcessError:
        return True
    except TimeoutError:
        return False
    finally:
        signal.alarm(0)


def time_out(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    signal.signal(signal.SIGALRM, time_out)
    signal.signal(signal.SIGINT, lambda *_: None)
    for kind, limit in LIMITS.items():
        resource.setrlimit(kind, (limit, limit))
    stage = json.loads(input())
    for path, text in stage["scripts"].items():
        write(path, text)
    for line in sys.stdin:
        empty("/home")
        empty("/tmp")
        for path, text in stage["files"].items():
            write(path, text)
        ended = run(json.loads(line), stage["cwd"], stage["environment"])
        with open(stage["calls"], "rb") as calls:
            print(json.dumps([os.fsdecode(calls.read()), ended]), flush=True)
        if not ended:
            return  # which ends every process in the sandbox


if __name__ == "__main__":
    main()
