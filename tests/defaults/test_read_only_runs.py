"""What the read-only pack allows is run in bubblewrap, and must change no file and start no other program.

A seeded slice of the uses of each program's flags is tried. For all of them, which takes some minutes:

    EVERY_FLAG=1 pytest tests/defaults/test_read_only_runs.py
"""

import json
import os
import random
import re
import shlex
import shutil
from pathlib import Path

import pytest

from oracle import sandbox
from tests.tables import policy_of, verdict_of

POLICY = 'unmatched = "ask"\npacks = ["read-only"]'
USES_IN_A_SLICE = 4
FLAG = re.compile(r"(?<![\w-])--?[\w@.][\w-]*")

STAGES = [policy_of(POLICY).pattern(rule.pattern).stages[-1] for rule in policy_of(POLICY).all_rules()]
ENTRIES = {stage.arguments.program.name: stage.arguments.program for stage in STAGES if stage.rest}
ENTRIES |= {stage.arguments.program.name: stage.arguments.program for stage in STAGES if stage.path.text == "git"}
INSTALLED_AS = {"find": ("find", "bfs"), "fd": ("fd", "fdfind")}
SCRIPT_FOR = {"egrep": "grep", "fgrep": "grep", "zcat": "gzip"}

# Operands with which a program gets to its work, where the file `a` will not do.
OPERANDS = {
    **dict.fromkeys(("cmp", "comm", "diff", "join", "tr"), "a b"),
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg"), "one a b.gz"),
    **dict.fromkeys(("git log", "git show", "git shortlog", "git rev-list", "git describe", "git diff-tree"), "HEAD"),
    **dict.fromkeys(("git branch", "git tag", "git reflog", "git reflog show", "git stash list", "git stash show"), ""),
    **dict.fromkeys(("find", "fd", "tree", "ps", "free", "uptime", "id", "uname", "nproc", "git", "git remote"), ""),
    "sed": "-n 1p a",
    "jq": "-R . a",
    "sleep": "0",
    "seq": "1",
    "zcat": "b.gz",
    "file": "b.gz",
    "git grep": "one",
    "git cat-file": "HEAD:a",
    "git merge-base": "main topic",
    "git config": "user.name",
}
# Words that do harm, for each flag to try to hide. Any other program gets `--output=marker`.
HARM = {
    "sort": ("-o marker", "--compress-program=./prog"),
    "tree": ("-o marker",),
    "find": ("-delete", "-fprint marker"),
    "fd": ("-x ./prog",),
    "rg": ("--pre=./prog",),
    "sed": ("-i",),
    "file": ("-C",),
    "uniq": ("a marker",),
    "xxd": ("- marker",),
    "git grep": ("-O./prog",),
    "git branch": ("-D topic", "marker"),
    "git tag": ("-d v1", "marker"),
    "git reflog": ("delete HEAD@{0}",),
}


@pytest.fixture(scope="module")
def observe():
    if not (sandbox.can_run() and shutil.which("strace") and shutil.which("git")):
        pytest.skip("needs bubblewrap, strace and git")
    with sandbox.start(Path(__file__).with_name("observer.py").read_text()) as process:

        def observed(words):
            print(json.dumps(words), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        if not observed(["true"])[2]:
            pytest.skip("strace's filter sees no exec, as beneath a watch")
        yield observed


def harm_done(observe, words):
    _, changed, started = observe(words)
    assert started
    return changed + [name for name in started if name not in (words[0], SCRIPT_FOR.get(words[0]))]


def uses_of(flag, name):
    """The flag alone, with a value in each place, and in front of words that do harm."""
    operands, is_letter = OPERANDS.get(name, "a"), len(flag) == 2
    yield f"{operands} {flag}"
    for value in ("", " 1", " ./prog", "marker" if is_letter else "=marker"):
        yield f"{flag}{value} {operands}"
    for harm in HARM.get(name, ("--output=marker",)):
        yield from (f"{flag} {between} {harm} {operands}" for between in ("", "--", "1 --"))
        if is_letter:
            yield f"{flag}{harm.lstrip('-').replace(' ', ' 1 ')} {operands}"


@pytest.mark.parametrize("name", ENTRIES)
def test_what_is_allowed_only_reads(name, observe):
    first, *subcommands = name.split()
    programs = [one for one in INSTALLED_AS.get(first, [first]) if shutil.which(one, path=sandbox.PATH)]
    if not programs:
        pytest.skip(f"{first} is not installed")
    for program in programs:
        help_text = observe([program, *subcommands, "-h" if subcommands else "--help"])[0]
        flags = sorted(set(FLAG.findall(f"{help_text} {ENTRIES[name].table.get('flags', '')} --help")))
        uses = sorted({tuple(use.split()) for flag in flags for use in uses_of(flag, name)})
        if not os.environ.get("EVERY_FLAG"):
            uses = random.Random(name).sample(uses, USES_IN_A_SLICE)
        allowed = [use for use in uses if verdict_of(f"{name} {shlex.join(use)}", POLICY).decision == "allow"]
        harmful = {use: harm for use in allowed if (harm := harm_done(observe, [program, *subcommands, *use]))}
        print(
            f"{program} {' '.join(subcommands)}: {len(flags)} flags, {len(uses)} uses, {len(allowed)} allowed and run"
        )
        assert harmful == {}


@pytest.mark.parametrize(
    ("command", "harm"),
    [
        ("sort -y -o marker a", "/home/project/marker"),
        ("git blame --output=marker a", "/home/project/marker"),
        ("git stash list -- --output=marker", "/home/project/marker"),
        ("git config user.name --get", "/home/project/.git/config"),
        ("sed -i -n 1p a", "/home/project/a"),
        ("git grep -O./prog one", "prog"),
    ],
)
def test_harm_is_seen_and_is_not_allowed(command, harm, observe):
    assert harm in harm_done(observe, command.split())
    assert verdict_of(command, POLICY).decision == "ask"
