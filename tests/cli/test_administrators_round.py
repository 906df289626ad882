"""A new administrator's first hour, by the commands that the docs give."""

import json
import shlex


def test_from_a_preset_to_the_log(account):
    def guardsh(*arguments, status=0):
        done = account.run(*arguments)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    path = guardsh("policy", "init").split()[-1]
    guardsh("policy", "add", "refuse", "touch forbidden", "--justification", "Not this file.")
    assert "Not this file." in guardsh("-c", "touch forbidden", status=126)
    assert f"{path}:" in guardsh("explain", "touch forbidden", status=4)

    policy = account.home / path
    policy.write_text(policy.read_text().replace('unmatched = "allow"', 'unmatched = "ask"'))
    guardsh("policy", "check", "--strict")
    guardsh("-c", "touch marker", status=126)
    assert list(account.project.iterdir()) == []

    explained = guardsh("explain", "touch marker", status=3)
    (suggested,) = (line for line in explained.splitlines() if "guardsh policy add" in line)
    guardsh(*shlex.split(suggested)[1:])
    assert "touch marker" in guardsh("policy", "show")

    replayed = guardsh("replay", "--policy", path)
    assert "ask -> allow  touch marker" in replayed
    assert "forbidden" not in replayed

    guardsh("-c", "touch marker")
    assert [file.name for file in account.project.iterdir()] == ["marker"]
    logged = [json.loads(line) for line in guardsh("log", "--json").splitlines()]
    assert [(entry["decision"], entry["command"]) for entry in logged] == [
        ("refuse", "touch forbidden"),
        ("ask", "touch marker"),
        ("allow", "touch marker"),
    ]
    assert "# A guardsh policy." in policy.read_text()
