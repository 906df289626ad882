"""How the commands for people reach a fleet's server. nats-py is an extra, so it loads only once one is named."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import click

from guardsh.model.printable import shortened
from guardsh.system.process import this_caller

if TYPE_CHECKING:
    from guardsh.audit.reading import Entry
    from guardsh.fleet.connection import Connection

# The names that NATS's own tools read, each with the key of [fleet] that it stands for.
VARIABLES = {
    "NATS_USER": "user",
    "NATS_PASSWORD": "password",
    "NATS_CREDS": "credentials",
    "NATS_NKEY": "nkey",
    "NATS_CA": "ca",
    "NATS_CERT": "cert",
    "NATS_KEY": "key",
}

server_option = click.option(
    "--server", "url", metavar="URL", help="The fleet's NATS server, or several with commas between them."
)


def key_option(required: bool) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    about = "The SSH key that signs; for one in ssh-agent, its public half."
    return click.option("--key", type=click.Path(exists=True, dir_okay=False), required=required, help=about)


def connected(url: str | None) -> AbstractContextManager[Connection]:
    from guardsh.fleet.connection import connect

    return connect(_settings(url))


def fleet_log(url: str, follow: bool = False) -> Iterator[Entry | None]:
    """As `follow_log`."""
    from guardsh.fleet.shipping import read_fleet

    with connected(url) as connection:
        for entries in connection.each(read_fleet(connection.server, warn, follow)):
            yield from [None] if entries is None else entries


def warn(text: str) -> None:
    click.echo(f"guardsh: {shortened(text, 1000)}", err=True)


def _settings(url: str | None) -> dict[str, Any]:
    """With no server named, those of this machine's [fleet] table."""
    from guardsh.fleet.policies import membership

    own = {key: os.environ[name] for name, key in VARIABLES.items() if os.environ.get(name)}
    if url := url or os.environ.get("NATS_URL"):
        return own | {"server": url.split(",")}
    if member := membership(this_caller()):
        return {**member[0], **own}
    raise click.UsageError("Name the fleet's server with --server URL, or in NATS_URL.")
