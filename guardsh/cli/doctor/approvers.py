"""Whether an ask can reach the policy's approver program, or the fleet."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

from guardsh.approval import approver
from guardsh.cli.doctor.checks import FAILED, PASSED, WARNING, Check
from guardsh.model.errors import FleetError
from guardsh.policy.fleet_settings import FLEET_FILES
from guardsh.policy.model import Policy


def check_approvers(policy: Policy) -> Iterator[Check]:
    if policy.approver and not _can_run(policy.approver[0]):
        fix = f"mend it, or the name at {policy.origins['approver']}"
        yield Check(FAILED, "approver", f"{policy.approver[0]} cannot be run, so every ask stops", fix)
    if not policy.fleet:
        return
    for path in (policy.fleet[key] for key in FLEET_FILES if key in policy.fleet):
        if not os.access(path, os.R_OK):
            yield Check(FAILED, "fleet", f"{path} cannot be read", "let the accounts of agents read it")
    if not _can_run("ssh-keygen"):
        yield Check(FAILED, "fleet", "no signature can be checked", "install ssh-keygen (Debian: openssh-client)")
    yield _server(policy)


def _can_run(program: str) -> bool:
    return bool(shutil.which(program, path=approver.ENVIRONMENT["PATH"]))


def _server(policy: Policy) -> Check:
    """Only a warning, since a node is meant to outlast the server's absence."""
    try:
        from guardsh.fleet.connection import connect
        from guardsh.fleet.policies import SUBJECT
        from guardsh.fleet.server import POLICY

        with connect(policy.fleet, patience=0) as connection:
            connection.wait(connection.server.newer(POLICY, SUBJECT, 0))
    except FleetError as error:
        return Check(WARNING, "fleet", f"asks stop and the log waits here: {error}")
    return Check(PASSED, "fleet", f"the server answers the node {policy.fleet['node']}")
