"""Where every start of guardsh begins: as one of its own commands, or as a shell."""

import gc
import posix
import sys

from guardsh.system.bytecode import use_bundle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SHELL_NAMES = ("sh", "dash", "ash", "ksh", "zsh")  # and any name that holds "bash"
STOPPED = 126  # as in model.errors, which may be what fails to load
BLOCKS_A_TOOL_CALL = 2  # after any other status of a hook, the harness goes on


def main() -> None:
    gc.set_threshold(100_000)  # nearly all that is made at the start lives until the end
    use_bundle()
    name, arguments = sys.argv[0].rpartition("/")[2], sys.argv[1:]
    as_shell = "bash" in name or name in SHELL_NAMES
    if as_shell or not _selects_own_command(arguments):
        _quickly(lambda: _shell(name if as_shell else "", arguments), STOPPED)
    if len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-"):
        _quickly(lambda: _hook(arguments[1]), BLOCKS_A_TOOL_CALL)
    from guardsh.system.interrupts import die_on_interrupt, raise_on_interrupt

    die_on_interrupt()
    if arguments[:1] == ["check"]:
        from guardsh.cli.reporting import check_plainly

        if (status := check_plainly(arguments[1:])) is not None:
            posix._exit(status)
    from guardsh.cli.main import main as commands

    gc.freeze()
    gc.set_threshold(10_000)  # some of these live long
    raise_on_interrupt()
    commands(prog_name="guardsh")


def _selects_own_command(arguments: list[str]) -> bool:
    from guardsh.model.product import COMMANDS

    if not arguments:
        return b"_GUARDSH_COMPLETE" in posix.environ  # click's tab completion
    return arguments[0] in COMMANDS or arguments[0] == "--help" or arguments == ["-h"]


def _shell(shell_name: str, arguments: list[str]) -> int:
    from guardsh.shell.start import run

    return run(shell_name, arguments)


def _hook(harness: str) -> int:
    from guardsh.harnesses.hooks.answering import answer

    return answer(harness)


def _quickly(way_in: "Callable[[], int]", failure_status: int) -> None:
    """For what each command waits on. It never returns. Any failure is a stop, and imports nothing more."""
    try:
        from guardsh.system.interrupts import die_on_interrupt

        die_on_interrupt()
        posix._exit(way_in())
    except KeyboardInterrupt:
        cause = "interrupted"
    except BaseException as error:
        cause = f"internal error: {type(error).__name__}: {ascii(str(error))[1:-1][:300]}"
    try:
        posix.write(2, f"guardsh: {cause}. No part of the command ran.\n".encode())
    except OSError:
        pass
    posix._exit(failure_status)
