"""Signed statements, made and checked by `ssh-keygen -Y`."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from typing import Any

from guardsh.fleet.server import fields_of
from guardsh.model.errors import FleetError
from guardsh.system.children import exit_statuses

# A signature holds only in its namespace, so none that is made for one purpose serves another.
POLICIES, ANSWERS = "guardsh-policy", "guardsh-answer"


class TurnedDown(FleetError):
    pass


def signed(statement: dict[str, Any], key: str, namespace: str) -> bytes:
    text = json.dumps(statement)
    done = _keygen("sign", "-f", key, "-n", namespace, text=text)
    if done.returncode:
        raise FleetError(f"ssh-keygen cannot sign with {key}: {done.stderr.strip()}")
    return json.dumps({"statement": text, "signature": done.stdout}).encode()


def verified(message: bytes | None, signers: str, namespace: str) -> tuple[dict[str, Any], str]:
    """The statement, and the name that the allowed-signers file gives its key."""
    text, signature = map(fields_of(message).get, ("statement", "signature"))
    if not (isinstance(text, str) and isinstance(signature, str) and signature and (text + signature).isascii()):
        raise TurnedDown("it is not signed")
    if not os.access(signers, os.R_OK):
        raise TurnedDown(f"{signers} cannot be read")
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(signature)
        file.flush()
        options = ("-f", signers, "-s", file.name)
        names = _keygen("find-principals", *options).stdout.splitlines()
        for name in names:
            if _keygen("verify", *options, "-I", name, "-n", namespace, text=text).returncode == 0:
                return fields_of(text), name
    raise TurnedDown("its signature does not hold for it" if names else f"its signer's key is not in {signers}")


def unverified(message: bytes | None) -> dict[str, Any]:
    return fields_of(str(fields_of(message).get("statement")))


@exit_statuses()
def _keygen(*arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(["ssh-keygen", "-Y", *arguments], input=text, capture_output=True, errors="replace")
    except FileNotFoundError:
        raise FleetError("ssh-keygen is not installed; on Debian it is in openssh-client") from None
