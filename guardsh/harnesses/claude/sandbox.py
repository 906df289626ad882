"""In its sandbox, Claude Code starts the shell three times: the first starts a relay script, which starts the third."""

from __future__ import annotations

from guardsh.harnesses.claude.wrapper import recognise_command
from guardsh.harnesses.wrappers import fingerprint, is_running_launcher, is_shell, literal_word, literal_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.harnesses.wrappers import Wrapper
    from guardsh.host import Host

SOCKET = "_srt_sock="
UNDER_SECCOMP = "\nSRT_ALLOW_NESTED_USERNS=0 ARGV0=apply-seccomp /proc/self/fd/3 "
# With its sockets' paths taken out. It relays the sandbox's two proxy ports to them.
RELAYS = {"3842867eda63358e45bd19b8f5edad00"}


def recognise_sandbox(text: str, host: Host) -> Wrapper | None:
    shells = []
    if not text.startswith(SOCKET):
        shell, text = _started_by(text, host)
        shells.append(shell)
    relay, _, rest = text.partition(UNDER_SECCOMP)
    if fingerprint("\n".join(map(_without_socket, relay.split("\n")))) not in RELAYS:
        return None
    shell, text = _started_by(rest, host)
    wrapper = recognise_command(text, host)
    if wrapper:
        wrapper.nests = all(is_running_launcher(one, host) for one in (*shells, shell))
    return wrapper


def _started_by(text: str, host: Host) -> tuple[str, str]:
    """The shell that `text` starts and the command that it gives it, or two empty texts."""
    match literal_words(text):
        case [shell, "-c", command] if is_shell(shell, host):
            return shell, command
    return "", ""


def _without_socket(line: str) -> str:
    word, _, rest = line.removeprefix(SOCKET).partition("; ")
    path = literal_word(word) if line.startswith(SOCKET) else None
    return f"{SOCKET}; {rest}" if path and path.rpartition("/")[2].startswith("claude-") else line
