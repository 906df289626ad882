"""The small JSON files in which asks and their answers wait: the account's alone, and good for a time."""

from __future__ import annotations

import os
import sys
import time

from guardsh.system import quick_json
from guardsh.system.files import folder_of, text_or_nothing
from guardsh.system.folders import user_state
from guardsh.system.hints import Any, Mapping
from guardsh.system.writing import replace_file


def path_for(identity: object, kind: str, environment: Mapping[str, str]) -> str:
    try:
        hashes = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")  # hashlib would load OpenSSL
    except ImportError:
        hashes = __import__("hashlib")
    return f"{user_state(environment)}/{kind}/{hashes.sha256(quick_json.dumps(identity).encode()).hexdigest()}"


def make_folder_for(path: str) -> None:
    for folder in (folder_of(folder_of(path)), folder_of(path)):
        os.makedirs(folder, 0o700, exist_ok=True)


def write(path: str, fields: Mapping[str, object]) -> None:
    make_folder_for(path)
    replace_file(path, quick_json.dumps(dict(fields)).encode(), 0o600)


def read(path: str) -> dict[str, Any]:
    try:
        return dict(quick_json.loads(text_or_nothing(path)))
    except (ValueError, TypeError):
        return {}


def age(path: str) -> float:
    try:
        return time.time() - os.stat(path).st_mtime
    except OSError:
        return float("inf")


def is_fresh(path: str, seconds: float) -> bool:
    return -60 < age(path) < seconds  # a file from the future would otherwise last until then


def remove(path: str) -> bool:
    """Of any number of racing callers, one succeeds."""
    try:
        os.unlink(path)
    except OSError:
        return False
    return True


def tidy(folder: str, seconds: float) -> list[str]:
    """Removes those that have expired, and gives the others."""
    paths = [f"{folder}/{name}" for name in os.listdir(folder)]
    return [path for path in paths if is_fresh(path, seconds) or not remove(path)]
