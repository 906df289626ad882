"""Times each way in as a whole process, in turns with a bare `python -I -S -c pass`.

    python -m benchmarks.speed PREFIX/bin/guardsh [--commands FILE.jsonl[.gz]] [--rounds N] [--as-user NAME]

Every command that runs is harmless, in a scratch home. Those of FILE are only judged, on a fresh sample each time.
Peers are timed where they are on PATH.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.envelopes import wrapped_commands
from benchmarks.timing import Contender, bare_python, environment, race
from guardsh.audit.log import log_path
from guardsh.model.errors import STOPPED
from guardsh.policy.editing import rule_text

# `exit` comes first, so that bash has the same work to do each time while guardsh judges all of it.
COMMANDS = {
    "true": "true",
    "git status": "exit; git status --short",
    "pipeline into a file": 'exit; cd src && grep -rn "def main" *.py 2>&1 | head -20 > found.txt',
    "python x.py": "exit; python x.py",
    "npm test": "exit; npm test",
    "with a secret": "exit; curl -H 'Authorization: Bearer k3Jd8fPq2mZx7Lw9' localhost",
}
LARGE_COMMANDS = {
    "200 parts": "exit; " + "; ".join(f"ls folder{n}" for n in range(200)),
    "1,000 operands": "exit; rm -f " + " ".join(f"file{n}.o" for n in range(1000)),
    "a script of 2,000 lines": "exit; bash steps.sh",
}
FILES = {
    "x.py": "print(1)\n",
    "package.json": '{"scripts": {"test": "jest"}}',
    "steps.sh": "".join(f'if [ -f "in{n}" ]; then\n  grep -c x in{n} > out{n}\nfi\n\n' for n in range(500)),
}
SHELL_TOOLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command"}
PEERS = {"cc-safety-net": ["hook", "--claude-code"], "nah": ["test", "git status --short"]}


def make_home(root: Path, name: str, rules: int = 0, decision: str = "refuse") -> Path:
    home = root / name
    (home / "project" / ".git").mkdir(parents=True)
    for file, text in FILES.items():
        (home / "project" / file).write_text(text)
    (home / ".config/guardsh").mkdir(parents=True)
    if rules:
        (home / ".config/guardsh/policy.toml").write_text(many_rules(rules, decision))
    return home


def many_rules(count: int, decision: str) -> str:
    """A quarter each for two small programs, for git, and for a program of its own."""
    shapes = ("touch marker-{n}", "git push origin release-{n}", "cat secrets/file-{n}", "tool-{n} deploy **")
    patterns = (shapes[n % 4].format(n=n) for n in range(count))
    return "".join(rule_text({"decision": decision, "pattern": one, "justification": "No."}) for one in patterns)


def shells(guardsh: str, root: Path, home: Path) -> Iterator[Contender]:
    yield Contender("bash -c true", [shutil.which("bash") or "bash", "-c", "true"], home)
    for name, command in COMMANDS.items():
        yield Contender(f"-c, {name}", [guardsh, "-c", command], home)
    for name, command in LARGE_COMMANDS.items():
        yield Contender(f"-c, {name}", [guardsh, "-c", command], home, every=10)
    status = [guardsh, "-c", COMMANDS["git status"]]
    yield Contender("-c, git status, 1,000 rules", status, make_home(root, "ruled", 1000))
    for name, heading in (("edited by hand", ""), ("edited by hand and locked", "lock = true\n")):
        node = root / name / "guardsh"
        node.mkdir(parents=True)
        (node / "policy.toml").write_text(heading + many_rules(1000, "refuse"))
        (node / ".compiled").touch()  # no folder can be made there
        variables, every = {"XDG_CONFIG_DIRS": str(node.parent)}, 10 if heading else 1
        yield Contender(f"-c, 1,000 node rules, {name}", status, home, variables, every=every)
    for decision in ("refuse", "ask"):
        stopping = make_home(root, decision, 1, decision)
        yield Contender(f"-c, a stop: {decision}", [guardsh, "-c", "touch marker-0"], stopping, status=STOPPED)
    for name, (text, variables) in wrapped_commands(COMMANDS["git status"], guardsh, home).items():
        yield Contender(f"-c, git status, from {name}", [guardsh, "-c", text], home, variables)


def checks(guardsh: str, home: Path) -> Iterator[Contender]:
    def tool_call(tool: str) -> bytes:
        call = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {"command": "git status --short"}}
        return json.dumps(call | {"cwd": str(home / "project")}).encode()

    for harness, tool in SHELL_TOOLS.items():
        yield Contender(f"hook {harness}", [guardsh, "hook", harness], home, stdin=tool_call(tool))
    for options in ([], ["--json"], ["--cwd", "."]):
        yield Contender(" ".join(["check", *options]), [guardsh, "check", *options, "git status --short"], home)
    for peer, words in PEERS.items():
        if program := shutil.which(peer):
            yield Contender(peer, [program, *words], home, {"PATH": os.environ["PATH"]}, tool_call("Bash"))


def in_bulk(guardsh: str, root: Path, file: Path) -> Iterator[Contender]:
    lines = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()).splitlines()
    for count, every in ((100, 10), (10_000, 100)):
        sample, words = b"\n".join(random.sample(lines, min(count, len(lines)))), [guardsh, "check", "--batch"]
        yield Contender(f"check --batch of {count:,}", words, make_home(root, f"b{count}"), stdin=sample, every=every)
    for count, every in ((100, 10), (100_000, 100)):
        home = make_home(root, f"log{count}")
        log = Path(log_path(environment(home)))
        log.parent.mkdir(parents=True)
        start = {"v": 1, "time": "2026-01-01T00:00:00.000Z", "decision": "allow"}
        log.write_text("".join(json.dumps(start | json.loads(one)) + "\n" for one in random.choices(lines, k=count)))
        yield Contender(f"log -n 20 of {count:,}", [guardsh, "log", "-n", "20"], home, every=10)
        yield Contender(f"replay of {count:,}", [guardsh, "replay"], home, every=every)


def peak_megabytes(one: Contender) -> float:
    """By GNU time: the peak outlasts the exec."""
    timer = ["/usr/bin/time", "-f", "%M", *one.argv]
    done = subprocess.run(timer, env=environment(one.home), cwd=one.home / "project", capture_output=True, check=True)
    return int(done.stderr) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("guardsh", help="an installed launcher")
    parser.add_argument("--commands", type=Path, help="JSON lines to sample for batches and logs")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--as-user", help="as root: run as this account, which cannot write the installation")
    options = parser.parse_args()
    guardsh = os.path.abspath(options.guardsh)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        home = make_home(root, "plain")
        contenders = [bare_python(guardsh, home), *shells(guardsh, root, home), *checks(guardsh, home)]
        contenders += in_bulk(guardsh, root, options.commands) if options.commands else ()
        for path in (root, *root.rglob("*")) if options.as_user else ():
            shutil.chown(path, options.as_user)
        race(contenders, options.rounds, options.as_user)
        for one in contenders if os.path.exists("/usr/bin/time") and not options.as_user else ():
            if one.name.startswith(("-c, pipeline", "replay")):
                print(f"peak memory of {one.name}: {peak_megabytes(one):.1f} MB")


if __name__ == "__main__":
    main()
