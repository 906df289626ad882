"""`guardsh policy check`: validate policy files."""

from __future__ import annotations

import os

import click

from guardsh.cli.shared import current_folder
from guardsh.loading import load, load_files


@click.command("check")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(readable=False))
def command(paths: tuple[str, ...]) -> None:
    """Validate policy files."""
    policy = load_files(paths) if paths else load(os.environ, current_folder(), write_compiled=True)
    for path in policy.files:
        click.echo(f"{path}: valid")
