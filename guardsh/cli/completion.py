"""`guardsh completion`: tab completion for bash, zsh and fish."""

from __future__ import annotations

import click
from click.shell_completion import get_completion_class

from guardsh.cli.main import COMPLETION_VARIABLE, main
from guardsh.cli.shared import examples


@click.command(
    "completion",
    epilog=examples(
        'eval "$(guardsh completion bash)"        in ~/.bashrc',
        'eval "$(guardsh completion zsh)"         in ~/.zshrc, after compinit',
        "guardsh completion fish > ~/.config/fish/completions/guardsh.fish",
    ),
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def command(shell: str) -> None:
    """Print the script that sets up tab completion."""
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(completion(main, {}, "guardsh", COMPLETION_VARIABLE).source())
