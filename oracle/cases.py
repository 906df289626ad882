"""Programs that others wrote, such as the Oils project's conformance cases."""

from __future__ import annotations

import gzip
import json
from pathlib import Path

Case = tuple[str, str]  # a name and a program


def read_cases(path: Path) -> list[Case]:
    """The file is gzipped JSON lines, each with a `name` and a `command`."""
    with gzip.open(path, "rt") as lines:
        return [(case["name"], case["command"]) for case in map(json.loads, lines)]
