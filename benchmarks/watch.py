"""Times the same work with and without the watch, in turns.

    python -m benchmarks.watch PREFIX/bin/guardsh [--rounds N] [--configure SOURCE_FOLDER] [--programs N]

The folder's `./configure` runs in a copy, in bubblewrap. `--programs` starts that many, and gives the judge's memory.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from benchmarks.timing import Contender, environment, spread

# An agent that times each of its programs. `{}` is a number that differs each time.
AGENT = """
import json, os, sys, time
words, count, seconds = json.loads(sys.argv[1]), int(sys.argv[2]), []
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
for number in range(count):
    now = [word.replace("{}", str(number)) for word in words]
    start = time.perf_counter()
    status = os.waitpid(os.posix_spawn(now[0], now, os.environ, file_actions=quiet), 0)[1]
    seconds.append(time.perf_counter() - start)
    assert status == 0
print(json.dumps(seconds[-1000:]), flush=True)
sys.stdin.read()
"""
WORK = {
    "a shell with a builtin": ["/bin/bash", "-c", "echo {}"],
    "a shell with a pipeline": ["/bin/bash", "-c", "cd . && seq {} | grep -c 1 | head -n 1"],
    "a program that nothing concerns": ["/usr/bin/expr", "{}", "+", "1"],
    "a program on scratch files": ["/bin/rm", "-f", "nothing-{}"],
    "a program that is judged": ["/usr/bin/find", "/dev/null", "-name", "nothing-{}"],
}
EACH_ROUND = 300


def time_each(starter: list[str], words: list[str], count: int, home: Path) -> tuple[list[float], float]:
    """The seconds of the last programs, and the megabytes of the starter's child, which under a watch is the judge."""
    agent = [*starter, sys.executable, "-ISc", AGENT, json.dumps(words), str(count)]
    pipe = subprocess.PIPE
    with subprocess.Popen(agent, env=environment(home), cwd=home / "project", stdin=pipe, stdout=pipe) as process:
        assert process.stdout
        seconds = json.loads(process.stdout.readline())
        memory = sum(child.memory_info().rss for child in psutil.Process(process.pid).children())
    return seconds, memory / 2**20


def time_configure(starter: list[str], source: Path, home: Path) -> float:
    build = home / "project" / "build"
    shutil.rmtree(build, ignore_errors=True)
    shutil.copytree(source, build)
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", str(home), str(home)]
    words = [*sandbox, "--unshare-net", "--unshare-pid", "--die-with-parent", "--chdir", str(build), *starter]
    return Contender("./configure", ["timeout", "600", *words, "./configure"], home, {"TMPDIR": str(build)}).run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("guardsh", help="an installed launcher")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--configure", type=Path)
    parser.add_argument("--programs", type=int)
    options = parser.parse_args()
    starters: tuple[list[str], ...] = [], [os.path.abspath(options.guardsh), "run", "--"]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "project").mkdir()
        for name, words in WORK.items():
            times: tuple[list[float], list[float]] = [], []
            for _ in range(options.rounds):
                for starter, seconds in zip(starters, times, strict=True):
                    seconds += time_each(starter, words, EACH_ROUND, home)[0][10:]
            bare, watched = map(statistics.median, times)
            figures = f"bare {spread(times[0])}, watched {spread(times[1])}"
            print(f"{name:32} {figures}  {watched / bare:4.2f} times", flush=True)
        if options.configure:
            turns = [[time_configure(one, options.configure, home) for one in starters] for _ in range(options.rounds)]
            bare, watched = map(statistics.median, zip(*turns, strict=True))
            print(f"./configure: {bare:.1f} s bare, {watched:.1f} s watched, {watched / bare - 1:.0%} longer")
        if options.programs:
            words = ["/bin/sh", "-c", "/bin/rm -f nothing-{}; /usr/bin/expr {} + 1; /usr/bin/find /dev/null -name {}"]
            memory = time_each(starters[1], words, options.programs // 4, home)[1]
            print(f"the judge after {options.programs:,} programs: {memory:.1f} MB")


if __name__ == "__main__":
    main()
