"""Claude Code in the image that e2e/image/Dockerfile builds, as its unprivileged account."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pexpect
import ptyprocess
import pytest

from e2e.harnesses import CLAUDE
from e2e.policies import REFUSAL, RULES

NODE = "1000"  # the image's account


def test_the_agent_is_guarded_and_watched_under_roots_policy(request, tmp_path):
    image = request.config.getoption("image")
    if image is None or os.getuid():
        pytest.skip("it needs --image, and root to become the image's account")
    home, tools = tmp_path / "home", tmp_path / "tools"
    shutil.copytree(image / "home/node", home, symlinks=True)
    for package in (Path(__file__), Path(pexpect.__file__), Path(ptyprocess.__file__)):
        shutil.copytree(package.parent, tools / package.parent.name)
    calls = "echo $((6 * 7))th; id -un", "touch before refused", "./release", "ls -l /etc/xdg/guardsh"
    job = {
        "words": ["/usr/local/bin/claude", *CLAUDE.arguments],
        "calls": [CLAUDE.shell_call(call) for call in calls],
        "answers": [],
        "shell_tool": CLAUDE.shell_tool,
        "environment": {"HOME": "/home/node", "PATH": "/usr/local/bin:/usr/bin:/bin", **CLAUDE.variables},
        "project": "/home/node/project",
    }
    files = {
        "job.json": json.dumps(job),
        ".claude.json": CLAUDE.files[".claude.json"].replace("PROJECT", job["project"]),
        "project/.guardsh.toml": RULES,
        "project/release": '#!/usr/bin/perl\nsystem "touch", reverse("desufer") . "";\n',  # only the watch sees this
    }
    (home / "project").mkdir()
    for name, text in files.items():
        (home / name).write_text(text)
    (home / "project/release").chmod(0o755)
    subprocess.run(["chown", "-R", f"{NODE}:{NODE}", home], check=True)

    sandbox = ["bwrap", "--ro-bind", image, "/", "--dev", "/dev", "--proc", "/proc", "--bind", home, "/home/node"]
    sandbox += ["--perms", "1777", "--tmpfs", "/tmp", "--ro-bind", tools, "/mnt", "--chdir", "/mnt"]
    sandbox += ["--unshare-net", "--unshare-pid", "--die-with-parent", "--clearenv"]
    as_node = ["/usr/bin/setpriv", "--reuid", NODE, "--regid", NODE, "--clear-groups"]
    subprocess.run([*sandbox, *as_node, "/usr/bin/python3", "-m", "e2e.driver", "/home/node/job.json"], timeout=300)

    ordinary, refused, hidden, policy = json.loads((home / "results.json").read_text())
    assert "42th\nnode" in ordinary
    assert REFUSAL in refused
    assert REFUSAL in hidden
    assert not {"before", "refused"} & set(os.listdir(home / "project"))
    assert "-rw-r--r-- 1 root root" in policy
