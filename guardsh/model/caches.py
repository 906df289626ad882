"""Caches with a bound, for a judge that keeps running. `functools` is too slow to import for each command."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from functools import cached_property
    from typing import TypeVar

    Key = TypeVar("Key")
    Kept = TypeVar("Kept")
else:

    class cached_property:
        def __init__(self, compute):
            self._compute = compute

        def __get__(self, holder, kind=None):
            value = self._compute(holder)
            setattr(holder, self._compute.__name__, value)
            return value


__all__ = ["cached_property", "keep"]


def keep(cache: dict[Key, Kept], key: Key, value: Kept, limit: int) -> Kept:
    """Each change is a single step, so threads that share the cache need no lock."""
    if len(cache) >= limit:
        cache.clear()
    cache[key] = value
    return value
