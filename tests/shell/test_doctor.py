"""What doctor says of an installation, whatever the harness."""

import json

from guardsh.system import folders
from tests.tables import rule_text


def complaints(account, **options):
    checks = json.loads(account.run("doctor", "--json", **options).stdout)["checks"]
    return [check for check in checks if check["status"] != "ok"]


def test_the_fix_for_a_stale_node_policy_names_its_own_folder(account):
    node = account.home / "node/guardsh"
    node.mkdir(parents=True)
    (node / "policy.toml").write_text("lock = true")
    (node / ".compiled").touch()
    options = {"env": {"XDG_CONFIG_DIRS": str(node.parent)}}
    (stale,) = (check for check in complaints(account, **options) if "not compiled" in check["detail"])
    assert f"{node} can be written" in stale["fix"]
    (node / ".compiled").unlink()
    assert "not compiled" not in str(complaints(account, **options))


def test_a_file_that_is_passed_over_and_a_rule_that_cannot_match(account):
    policy = account.write_policy(rule_text("refuse", "touch \N{EN DASH}c marker"))
    policy.with_name("policy.toml.txt").touch()
    statuses = {check["detail"].split(":")[0]: check["status"] for check in complaints(account)}
    assert (statuses[str(policy)], statuses[f"{policy}.txt is not read"]) == ("FAIL", "warn")


def test_a_log_that_cannot_be_written(account):
    log = account.folder(folders.user_state) / "audit.jsonl"
    log.mkdir(parents=True)
    (failure,) = (check for check in complaints(account) if check["subject"] == "audit log")
    assert (failure["status"], str(log) in failure["detail"]) == ("FAIL", True)


def test_it_starts_no_log(account):
    assert not [check for check in complaints(account) if check["subject"] == "audit log"]
    assert not (account.folder(folders.user_state) / "audit.jsonl").exists()


def test_a_log_whose_folder_cannot_be_made(account):
    state = account.folder(folders.user_state)
    state.parent.mkdir(parents=True, exist_ok=True)
    state.touch()
    assert [check["status"] for check in complaints(account) if check["subject"] == "audit log"] == ["FAIL"]
