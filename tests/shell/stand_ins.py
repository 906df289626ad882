"""Programs that the tests put around guardsh."""

import sys
from pathlib import Path

HOLDER = """
import os, pty, sys
child, master = pty.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
try:
    while text := os.read(master, 4096):
        os.write(1, text)
        if text.endswith(b"[y/N] "):
            os.write(master, b"y\\n")
except OSError:
    pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


def terminal_holder(account, name):
    """A program called `name` that runs its arguments on a new terminal, and says yes to any question."""
    return _program(account.home / "holders" / name, f"#!{sys.executable}{HOLDER}")


def patched_launcher(account, code):
    """A launcher that runs `code` before guardsh starts."""
    start, _, rest = Path(account.launcher).read_text().partition("from guardsh")
    return _program(account.home / "patched" / "guardsh", f"{start}{code}\nfrom guardsh{rest}")


def _program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path
