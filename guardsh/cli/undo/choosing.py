"""Which saves, and which of their files, the words after `guardsh undo` mean."""

from __future__ import annotations

import os
from collections.abc import Iterator

import click

from guardsh.model.caller import Caller
from guardsh.model.printable import printable
from guardsh.model.words import Budget
from guardsh.rules.places import Places
from guardsh.system.files import is_within
from guardsh.system.host import Host
from guardsh.undo.restoring import was_cut_short
from guardsh.undo.saves import Save, SavedFile, belongs_here


def named(saves: Iterator[Save], words: tuple[str, ...], takes_paths: bool) -> tuple[list[Save], tuple[str, ...]]:
    """The save whose id is the first word, or those that hold that path, and the paths.

    A path comes before the start of an id, or a file called `db` could bring back all of another save.
    """
    first, everything = words[0], list(saves)
    if not all(words):
        raise click.UsageError("An ID or a PATH is empty.")
    by_id = [save for save in everything if save.id.startswith(first.lower())]
    is_whole_id = any(save.id == first.lower() for save in by_id)
    if takes_paths and not is_whole_id and (holding := [save for save in everything if _held(save, first)]):
        return holding, words
    if len(by_id) > 1:
        raise click.ClickException(f"{len(by_id)} saves start with {first}. Give more of the id.")
    if not by_id:
        nor = ", and none holds such a file" if takes_paths else ""
        raise click.ClickException(f"There is no save {printable(first)}{nor}: see `guardsh undo --list`.")
    return by_id, words[1:]


def of_this_project(saves: Iterator[Save], caller: Caller) -> Iterator[Save]:
    here = caller.directory or caller.environment.get("PWD")  # the command may have removed the very folder
    places = Places(Host(caller), here and os.path.realpath(here), Budget(1 << 60))
    return (save for save in saves if belongs_here(save, places))


def last(saves: Iterator[Save]) -> Save | None:
    """After an undo that was cut short, the newest save is its own, and the one before is still to be restored."""
    newest = save = next(saves, None)
    while save and not was_cut_short(save):
        save = next(saves, None) if save.undoes else None
    return save or newest


def lost_files(save: Save, paths: tuple[str, ...]) -> list[SavedFile]:
    """Under these paths and with the missing folders above them, or with no path in the whole save."""
    missing = [entry for entry in save.entries if entry.is_folder and not os.path.isdir(entry.path)] if paths else []
    chosen: set[SavedFile] = set()
    for given in paths:
        found = _held(save, given)
        if not found:
            raise click.ClickException(
                f"The save {save.id} does not hold {printable(given)}: see `guardsh undo --list {save.id}`."
            )
        chosen.update(found, (entry for entry in missing if is_within(found[0].path, entry.path)))
    return save.lost(sorted(chosen) if paths else save.entries, whatever_the_cause=bool(paths))


def _held(save: Save, given: str) -> list[SavedFile]:
    try:
        folder, name = os.path.split(os.path.abspath(given))
    except FileNotFoundError:
        return []  # a relative path, in a folder that has been removed
    spellings = {os.path.join(os.path.realpath(folder), name), os.path.realpath(given)}
    return [entry for entry in save.entries if any(is_within(entry.path, path) for path in spellings)]
