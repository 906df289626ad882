"""`guardsh nodes`: each node of a fleet, with its policy and its last contact."""

from __future__ import annotations

from datetime import UTC, datetime

import click

from guardsh.cli.servers import connected, server_option
from guardsh.cli.shared import echo_json, examples, json_option
from guardsh.model.printable import shortened

COLUMNS = ("node", "serial", "policy", "mode", "version", "gaps", "last_contact", "problem")


@click.command("nodes", epilog=examples("guardsh nodes --server nats://fleet.example", "guardsh nodes --json"))
@server_option
@json_option
def command(url: str | None, as_json: bool) -> None:
    """List the fleet's nodes.

    Each has the policy that it says is in force, and its last contact.
    """
    from guardsh.fleet.nodes import list_nodes

    with connected(url) as connection:
        nodes = connection.wait(list_nodes(connection.server))
    if as_json:
        echo_json(nodes)
        return
    if not nodes:
        click.echo("No node has reported yet. `guardsh sync` on a node does that.")
        return
    rows = [[name.replace("_", " ").upper() for name in COLUMNS]]
    for node in nodes:
        age = datetime.now(UTC) - datetime.fromisoformat(str(node["last_contact"]))
        cells = node | {"last_contact": f"{max(0, age.total_seconds()):.0f} s ago"}
        rows.append([shortened(str(cells[name] or "-"), 400 if name == "problem" else 40) for name in COLUMNS])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
