"""A file's extended attributes, among which are its access lists. Python has these calls only on Linux."""

from __future__ import annotations

import posix
import sys

from guardsh.system.hints import Mapping

_ACCESS_LISTS = ("system.posix_acl_access", "system.posix_acl_default")


def attributes_of(file: int | str) -> dict[str, bytes]:
    if sys.platform != "linux":
        return {}
    try:
        return {name: posix.getxattr(file, name) for name in posix.listxattr(file)}
    except OSError:  # a file system without them
        return {}


def set_attributes(path: str, attributes: Mapping[str, bytes]) -> None:
    """As far as this account may. An access list that the file has just inherited from its folder goes."""
    if sys.platform != "linux":
        return
    for name in dict.fromkeys((*attributes, *_ACCESS_LISTS)):
        try:
            if name in attributes:
                posix.setxattr(path, name, attributes[name], follow_symlinks=False)
            else:
                posix.removexattr(path, name, follow_symlinks=False)
        except OSError:
            continue
