"""The group of guardsh's own commands."""

from __future__ import annotations

import os
import sys
from typing import Any

import click

from guardsh.cli.shared import LazyGroup, examples
from guardsh.model.errors import FleetError
from guardsh.model.printable import shortened
from guardsh.model.product import COMMANDS
from guardsh.policy.model import PolicyError

COMPLETION_VARIABLE = "_GUARDSH_COMPLETE"


class _Commands(LazyGroup):
    def main(self, *arguments: Any, **options: Any) -> Any:
        if sys.argv[1:]:
            # Otherwise click would print completions and exit 0, which for `check` means allow.
            os.environ.pop(COMPLETION_VARIABLE, None)
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except (PolicyError, FleetError, OSError) as error:
            cause = str(error)
        except Exception as error:
            cause = f"internal error: {type(error).__name__}: {error}"
        click.echo(f"guardsh: {shortened(cause, 2000)}", err=True)
        ctx.exit(1)


@click.group(
    "guardsh",
    cls=_Commands,
    package="guardsh.cli",
    names=COMMANDS,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    epilog=examples(
        "guardsh run -- claude          guard an agent",
        "guardsh -c 'git status'        run a command, if the policy allows it",
        "guardsh check 'rm -rf ~'       judge a command without running it",
        "guardsh explain 'rm -rf ~'     see why",
        "guardsh undo                   bring back what the last command destroyed",
        "guardsh policy init            start a policy of your own",
    ),
)
@click.pass_context
def main(context: click.Context) -> None:
    """Guards an AI agent's shell: each command is judged, and then runs, waits for a person, or is refused.

    With bash's own arguments (-c, -lc, a script), guardsh is that shell. The commands below are for people.
    """
    if os.environ.get("NO_COLOR"):
        context.color = False
