"""A stand-in for an AI agent's shell. `check` judges a command without running it."""

__version__ = "0.1.0"
__all__ = ["Policy", "PolicyError", "Verdict", "check", "load_policy"]

# A first word that is one of these selects that command. With any other, guardsh is a shell.
COMMANDS = ("check", "explain", "policy", "log", "replay", "approve", "setup", "run", "hook", "doctor", "completion")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.library import Policy, PolicyError, Verdict, check, load_policy


def __getattr__(name: str) -> object:
    # Loaded on first use, since the shell imports this package too.
    if name not in __all__:
        raise AttributeError(f"module 'guardsh' has no attribute {name!r}")
    from guardsh import library

    return getattr(library, name)
