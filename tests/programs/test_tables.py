"""The shipped tables are consistent in themselves, and agree with the help of the programs that are installed."""

import json
import re
import shutil
import subprocess
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import guardsh.programs
from guardsh.model.arguments import ATTACHED_VALUE, NO_VALUE, FlagSpec
from guardsh.programs.catalog import Catalog
from guardsh.programs.tables_format import index_tables

TABLES = Path(guardsh.programs.__file__).parent / "tables"
DOCUMENTS = [tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(TABLES.glob("*.toml"))]
ENTRIES = [entry for document in DOCUMENTS for entry in document.get("program", ())]
CATALOG = Catalog(index_tables(DOCUMENTS).get)

FLAG_LISTS = ("help", "directory", "changes_code", "ends_flags")
WRAPPER_FLAG_LISTS = ("unjoined", "variables", "clears", "outputs", "unless", "only_with", "shell", "program")
WRAPPER_FLAG_LISTS += ("login", "stays", "detached", "joins", "mounts")

# Only programs that do nothing but print when asked for help.
PROGRAMS = """
base64 basename cat chgrp chmod chown chroot comm cp cut date df du env head id install ln ls mkdir mktemp mv nice
readlink realpath rm rmdir sha256sum shred sort split stat stdbuf tail tee timeout touch tr truncate uniq wc
grep sed diff cmp patch jq make rg tar gzip xz rsync curl wget xargs watch time
chrt flock ionice nsenter prlimit runuser script setpriv setsid su sudo taskset unshare systemd-run
systemctl journalctl pgrep mount umount setfacl useradd usermod lsblk losetup wipefs blkdiscard mkswap fdisk sfdisk
b2sum base32 basenc cksum dirname expand fdfind fmt fold join md5sum nl nproc numfmt paste seq shuf tac tree uname
unexpand psql dropdb pg_dump pg_restore docker helm uv
"""
SUBCOMMANDS = {
    "git": "add branch checkout cherry-pick clean clone commit fetch gc merge mv prune pull push rebase reset restore "
    "rm status switch tag update-ref",
    "docker": "run exec rm rmi ps logs stop",
    "kubectl": "get delete apply exec logs drain scale",
    "helm": "install upgrade uninstall",
    "gh": "api",
    "pnpm": "publish exec",
    "terraform": "plan apply init",
    "pip": "install uninstall",
    "uv": "run",
}
HELPED = PROGRAMS.split() + [f"{name} {word}" for name, words in SUBCOMMANDS.items() for word in words.split()]
HELP_WORDS = {"git": ["-h"], "curl": ["--help", "all"], "terraform": ["-help"]}

# Flags whose line in the help does not say how the program reads them.
MISDESCRIBED = {
    # The value is optional, or must be attached.
    "curl": "--help",
    "du": "--time",
    "kubectl": "--cascade --dry-run --validate",
    "psql": "--help",
    "rsync": "--help",
    "sort": "--check",
    "xargs": "--max-lines",
    # The letter on the line is another flag: it differs in its value or, for time, on BSD.
    "ls": "--indicator-style",
    "mktemp": "--tmpdir",
    "time": "--help",
    # The help leaves out a value, or shows an optional one as needed.
    "pnpm": "--otp --publish-branch --resume-from --filter --test-pattern --changed-files-ignore-pattern",
    "terraform": "--plugin-dir",
    "wget": "--backups --hsts-file --max-redirect --report-speed --restrict-file-names",
    # What follows is an operand.
    "sfdisk": "--activate --backup-pt-sectors --delete --disk-id --dump --json --part-attrs --part-label --part-type "
    "--part-uuid --relocate --reorder",
}

OPTION_LINE = re.compile(
    r"^ {0,8}(?:(?P<short>-\w)(?: [A-Z]+| <\w+>)?,? +)?(?P<long>--(?:\[no-\])?\w[\w.-]*)(?P<rest>.*)$", re.MULTILINE
)
# What follows a long name, for each answer to "does it take the next word?". A line that fits neither is left out.
TAKES_NO_WORD = re.compile(r"( \w+)?\[=|=(true|false):$|(\.\.\.)?( {2,}[^ <]|$)")
TAKES_A_WORD = re.compile(r"=| <| (string\w*|int\d*|list|duration|[A-Z]+)( {2,}|$)")


def program(name):
    first, *subcommands = name.split()
    found = CATALOG.program(first)
    for word in subcommands:
        found = found.child(word)
    return found


def words(value):
    return (value if isinstance(value, str) else " ".join(value)).split()


def flags_named_by_other_keys(entry):
    for key in FLAG_LISTS:
        yield from words(entry.get(key, ""))
    for key in WRAPPER_FLAG_LISTS:
        yield from words(entry.get("wraps", {}).get(key, ""))
    for command in entry.get("commands", ()):
        yield command.split()[0]
    for flag, implied in entry.get("implies", {}).items():
        yield flag.partition("=")[0]
        yield from (item.partition("=")[0] for item in implied.removeprefix("+").split())


def test_no_spelling_is_listed_twice():
    repeated = [
        (entry["name"], spelling)
        for entry in ENTRIES
        for spelling, count in Counter(
            name for item in words(entry.get("flags", "")) for name in FlagSpec(item, "").names
        ).items()
        if count > 1
    ]
    assert repeated == []


def test_flags_named_by_other_keys_exist():
    missing = [
        (entry["name"], flag)
        for entry in ENTRIES
        for flag in flags_named_by_other_keys(entry)
        if program(entry["name"]).flag(flag) is None
    ]
    assert missing == []


def test_an_entry_is_only_like_one_that_exists():
    names = {entry["name"] for entry in ENTRIES}
    assert [entry["name"] for entry in ENTRIES if entry.get("like", entry["name"]) not in names] == []


def test_every_name_and_alias_leads_to_its_entry():
    astray = [
        (spelling, program(spelling).name)
        for entry in ENTRIES
        for spelling in (entry["name"], *entry.get("aliases", ()))
        if program(spelling).name != entry["name"]
    ]
    assert astray == []


def help_text(name, home):
    first, *subcommands = name.split()
    path = shutil.which(first)
    if path is None:
        pytest.skip(f"{first} is not installed")
    environment = {
        "PATH": f"{Path(path).parent}:/usr/bin:/bin",
        "HOME": str(home),
        "LC_ALL": "C",
        "COLUMNS": "400",
        "DOCKER_HOST": f"unix://{home}/absent",  # its help asks the daemon which flags to show
        "GH_NO_UPDATE_NOTIFIER": "1",
        "CHECKPOINT_DISABLE": "1",
    }
    text = subprocess.run(
        [path, *subcommands, *HELP_WORDS.get(first, ["--help"])],
        cwd=home,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=60,
    ).stdout
    if program(name).single_dash:
        text = re.sub(r"=(true|false)\b", "  ", re.sub(r"(?m)^  -(?=\w\w)", "  --", text))
    return re.sub(r"(?m)^(--[\w-]+(?:=\S+)?), (-\w)", r"\2, \1", text)  # rsync puts the letter last


def compare(entry, text):
    """For each flag that both the help and the table have, its name and what they disagree on, if anything."""
    for line in OPTION_LINE.finditer(text):
        long = line["long"].replace("[no-]", "")
        spec = entry.flag(long)
        if spec is None:
            continue
        takes_a_word = spec.takes not in (NO_VALUE, ATTACHED_VALUE)
        said_no = TAKES_NO_WORD.match(line["rest"])
        if said_no and takes_a_word:
            yield long, "takes no word"
        elif not said_no and TAKES_A_WORD.match(line["rest"]) and not takes_a_word:
            yield long, "takes a word"
        elif line["short"] and line["short"] not in spec.names and entry.flag(line["short"]):
            yield long, f"is {line['short']}"
        else:
            yield long, None


@pytest.mark.parametrize("name", HELPED)
def test_table_agrees_with_the_installed_program(name, tmp_path):
    text = help_text(name, tmp_path)
    if not OPTION_LINE.search(text):
        pytest.skip(f"this {name} lists no long options")
    compared = list(compare(program(name), text))
    excused = MISDESCRIBED.get(name.split()[0], "").split()
    assert compared
    assert [(flag, fault) for flag, fault in compared if fault and flag not in excused] == []


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("  -o, --output=FILE   where to write", None),
        ("  -o, --output        where to write", "takes no word"),
        ("  -o, --output[=FILE] where to write", "takes no word"),
        ("  -r, --reverse <how> backwards", "takes a word"),
        ("  -u, --reverse       backwards", "is -u"),
    ],
)
def test_the_comparison_notices_a_disagreement(line, fault):
    assert [found for _, found in compare(program("sort"), line)] == [fault]


@pytest.mark.parametrize("name", ["ssh", "scp", "sftp"])
def test_letters_agree_with_the_usage_line(name, tmp_path):
    text, entry = help_text(name, tmp_path), program(name)
    takes = {f"-{letter}": "" for letter in re.search(r"\[-(\w\w+)\]", text)[1]}
    takes |= dict.fromkeys(re.findall(r"\[(-\w) ", text), "=")
    assert {flag: entry.flag(flag) and entry.flag(flag).takes for flag in takes} == takes


NPM_DEFINITIONS = """
const { definitions } = require(process.argv[1] + '/node_modules/@npmcli/config/lib/definitions')
const { commands, aliases } = require(process.argv[1] + '/lib/utils/cmd-list.js')
const switches = Object.entries(definitions).map(([name, one]) => [name, [].concat(one.type).includes(Boolean)])
console.log(JSON.stringify({ switches: Object.fromEntries(switches), commands, aliases }))
"""


def test_npm_agrees_with_its_own_definitions():
    folder = Path(shutil.which("npm") or "/absent/bin/npm").resolve().parents[1]
    if not (folder / "node_modules/@npmcli/config/lib/definitions").is_dir():
        pytest.skip("npm 10 or later is not installed")
    real = json.loads(subprocess.check_output(["node", "-e", NPM_DEFINITIONS, folder], timeout=60))
    specs = {name: spec for name in real["switches"] if (spec := program("npm").flag("--" + name))}
    assert len(specs) > 100
    assert [name for name, spec in specs.items() if (spec.takes == NO_VALUE) != real["switches"][name]] == []
    described = {alias: program(f"npm {name}") for alias, name in real["aliases"].items()}
    astray = [
        alias for alias, one in described.items() if one.is_described and program(f"npm {alias}").name != one.name
    ]
    assert astray == []
