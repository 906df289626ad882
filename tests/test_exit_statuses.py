"""A caller may have left SIGCHLD ignored. A program that fails must still count as one that failed."""

import json
import shutil
import signal
import subprocess

import pytest

from guardsh.approval import approver
from guardsh.fleet.signatures import POLICIES, TurnedDown, signed, verified
from guardsh.system.cores import map_on_cores
from guardsh.system.git_status import GitError, Repository


@pytest.fixture
def ignore_children():
    before = signal.getsignal(signal.SIGCHLD)
    yield lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    assert signal.signal(signal.SIGCHLD, before) == signal.SIG_IGN


def test_a_repository_that_git_cannot_read_is_not_clean(tmp_path, ignore_children):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / ".git/index").write_text("damaged")
    ignore_children()
    with pytest.raises(GitError):
        Repository(str(tmp_path), {}).edited()


def test_an_approver_that_fails_has_not_answered(ignore_children):
    ignore_children()
    with pytest.raises(OSError, match="status 3"):
        approver._output(["sh", "-c", """echo '{"approve": true}'; exit 3"""], b"{}\n", 30)


def test_work_is_shared_among_the_cores(ignore_children):
    ignore_children()
    assert list(map_on_cores(str, range(1000))) == list(map(str, range(1000)))


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="no ssh-keygen")
def test_a_signature_holds_for_no_other_statement(tmp_path, ignore_children):
    key, signers = tmp_path / "key", tmp_path / "signers"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers.write_text("admin " + key.with_suffix(".pub").read_text())
    message = json.loads(signed({"serial": 1}, str(key), POLICIES)) | {"statement": '{"serial": 2}'}
    ignore_children()
    with pytest.raises(TurnedDown):
        verified(json.dumps(message).encode(), str(signers), POLICIES)
