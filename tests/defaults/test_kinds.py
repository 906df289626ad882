"""The table kinds.toml, and those of its kinds that depend on the disk. The commands are only judged."""

import os
import subprocess
from pathlib import Path

import pytest

from guardsh.defaults.registry import may_destroy
from guardsh.losses.survey import survey
from guardsh.model.caller import Caller
from guardsh.model.words import Budget
from guardsh.rules.places import Places
from guardsh.system.host import Host
from tests.tables import groups_in, policy_of, rule_text, verdict_of, wrong_verdicts

POLICY = (
    rule_text("refuse", reads=[".env"])
    + rule_text("refuse", writes=["db/**"])
    + rule_text("refuse", contacts=["*", "!*.corp.example"])
)
FILES = {
    ".env": "A=1\n",
    "conf/app.ini": "a\n",
    "a.log": "a\n",
    "b.log": "b\n",
    "b.log.gz": "older\n",
    "db.diff": "--- a/db/a.sql\r\n+++ b/db/a.sql\r\n",
    "log.diff": "--- a/a.log\n+++ b/a.log\n",
    "fill.sql": "update users set active = true;\n",
}


@pytest.mark.parametrize("group", groups_in(Path(__file__).with_name("kinds.toml")))
def test_verdicts(group):
    assert wrong_verdicts(group) == []


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    project = tmp_path_factory.mktemp("home").resolve() / "proj"
    subprocess.run(["git", "init", "-q", project], check=True)
    subprocess.run(["git", "-C", project, "remote", "add", "origin", "git@git.corp.example:o/r.git"], check=True)
    (project / "conf").mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)
    return Host(Caller({"HOME": str(project.parent), "PATH": "/usr/bin:/bin"}, str(project), os.geteuid()))


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("git apply db.diff", "refuse"),
        ("patch -p1 < db.diff", "refuse"),
        ("cat *.diff | patch -p1", "refuse"),
        ("git apply log.diff", "allow"),
        ("yq .env a.yml", "refuse"),  # yq reads a file of that name where there is one
        ("gh pr list", "allow"),
        ("gh pr list -R o/r", "refuse"),
        ("gh api user", "refuse"),
        ("psql -f fill.sql", "allow"),
    ],
)
def test_the_disk_decides(host, command, decision):
    assert verdict_of(command, POLICY, host.caller.directory, host=host).decision == decision


@pytest.mark.parametrize(
    ("command", "saved"),
    [
        ("gzip a.log && rm a.log.gz", "a.log"),
        ("xz *.log; rm *.xz", "a.log b.log"),
        ("zstd --rm a.log && mv a.log.zst z && rm z", "a.log"),
        ("gunzip -k b.log.gz; gzip -k a.log && rm a.log.gz", ""),
        ("gzip -f b.log", "b.log.gz"),
        ("gunzip -f b.log.gz", "b.log"),
        ("gzip a.log", ""),
        ("git apply log.diff", "a.log"),
        ("git apply --check log.diff", ""),
        ("rsync -a host:app/ conf/", "app.ini"),
        ("scp -r host:other .", ""),
    ],
)
def test_what_is_packed_patched_or_fetched_over_is_saved(host, command, saved):
    project, policy = host.caller.directory, policy_of("")
    parts = verdict_of(command, "", project, host=host).parts
    files = (
        survey(parts, Places(host, project, Budget(1 << 60)), policy).files if may_destroy(parts, policy, host) else {}
    )
    assert " ".join(sorted(map(os.path.basename, files))) == saved
