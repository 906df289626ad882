"""`guardsh policy publish`: sign a policy and store it for the fleet."""

from __future__ import annotations

import click

from guardsh.cli.servers import connected, key_option, server_option
from guardsh.cli.shared import echo_json, examples, json_option
from guardsh.policy.model import GIVEN
from guardsh.policy.sources import read_source


@click.command(
    "publish",
    epilog=examples("guardsh policy publish fleet.toml --key ~/.ssh/id_ed25519 --server nats://fleet.example"),
)
@click.argument("file", type=click.Path(readable=False))
@key_option(required=True)
@server_option
@json_option
def command(file: str, key: str, url: str | None, as_json: bool) -> None:
    """Validate FILE, sign it with a serial number, and store it. Each node's `guardsh sync` installs it."""
    from guardsh.fleet.policies import publish

    source = read_source(file, GIVEN, file)
    with connected(url) as connection:
        serial = connection.wait(publish(connection.server, source, key))
    if as_json:
        echo_json({"serial": serial})
    else:
        click.echo(f"Published with serial {serial}. `guardsh nodes` shows who has it.")
