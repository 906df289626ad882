"""What guardsh knows of itself."""

VERSION = "0.2.0"

# A first word that is one of these selects that command. With any other, guardsh is a shell.
COMMANDS = (
    *("run", "setup", "doctor", "check", "explain", "undo", "policy", "log", "replay", "approve"),
    *("sync", "nodes", "hook", "completion"),
)
