"""The sandboxes that keep one bash alive, each with its real package and guardsh as that bash.

The packages need Python 3.12 or newer: if this is older, `python3.12` must be on PATH.
"""

import json
import subprocess
import sys

import pytest

from e2e.conftest import CHECKOUT, jail
from e2e.policies import REFUSAL, RULES
from guardsh.system.launcher import write_launcher

PACKAGES = ["swe-rex==1.4.0", "openhands-tools==1.49.1", "openhands-sdk==1.49.1", "langchain==1.7.1"]
# Each command, with what its output holds and its status.
SCRIPT = [
    ("echo hello", "hello", 0),
    ("mkdir inner && cd inner && name=refused", "", 0),
    ('echo "in ${PWD##*/} with $name"', "in inner with refused", 0),
    ("touch first; touch $name", REFUSAL, 126),
    ("for one in first $name\ndo\n  touch $one\ndone", REFUSAL, 126),
    ("cat > kept <<END\ntouch $name\nEND", "", 0),
    ("cat kept; (exit 3)", "touch refused", 3),
    ("exec dash", "cmd.guard", 126),
    ('echo "still in ${PWD##*/}"', "still in inner", 0),
]


@pytest.fixture(scope="module")
def python(request):
    folder = request.config.getoption("harnesses").resolve() / "sessions"
    if not (folder / "installed").exists():
        subprocess.run(
            [sys.executable if sys.version_info >= (3, 12) else "python3.12", "-m", "venv", folder], check=True
        )
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PACKAGES], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


@pytest.mark.parametrize("sandbox", ["swe_rex", "openhands_tmux", "openhands_subprocess", "langchain", "tmux"])
def test_it_runs_keeps_state_is_refused_and_carries_on(python, sandbox, tmp_path_factory):
    root = tmp_path_factory.mktemp("s").resolve()
    project, bash = root / "project", root / "bin/bash"
    project.mkdir()
    write_launcher(bash)
    (root / ".config/guardsh").mkdir(parents=True)
    (root / ".config/guardsh/policy.toml").write_text(RULES)
    (root / "commands.json").write_text(json.dumps([command for command, _, _ in SCRIPT]))
    environment = {"HOME": root, "PATH": f"{bash.parent}:/usr/bin:/bin", "SHELL": bash, "LANG": "C.UTF-8"}
    environment |= {"TERM": "xterm", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    walls = [*jail(root, python.parent.parent), "--chdir", project]
    typist = [python, "-P", CHECKOUT / "tests/sessions/typists.py", sandbox, root]
    subprocess.run([*walls, *typist], env=environment, stdin=subprocess.DEVNULL, check=True, timeout=300)

    results = json.loads((root / "results.json").read_text())
    for (command, text, status), (output, their_status) in zip(SCRIPT, results, strict=True):
        assert (text in output, their_status) == (True, status), (command, output)
    assert [path.name for path in (project / "inner").iterdir()] == ["kept"]
    log = (root / ".local/state/guardsh/audit.jsonl").read_text().splitlines()
    assert [json.loads(line)["decision"] for line in log].count("refuse") == 3
