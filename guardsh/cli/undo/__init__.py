"""guardsh undo: brings back what a command destroyed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

import click

from guardsh.cli.shared import counted, echo_json, examples, json_option
from guardsh.cli.undo import choosing, wording
from guardsh.cli.undo.permission import permitted
from guardsh.model.caller import Caller
from guardsh.model.errors import STOPPED
from guardsh.system.process import this_caller
from guardsh.undo.restoring import Restoring
from guardsh.undo.saves import Save, SavedFile, saves_in
from guardsh.undo.store import KEPT_SECONDS, Store, id_of, store_folder, time_of


@click.command(
    "undo",
    epilog=examples(
        "guardsh undo                     bring back what the last command here destroyed",
        "guardsh undo src/a.py            that file, from the newest save that holds it",
        "guardsh undo --list",
        "guardsh undo --diff              see what would come back, and change nothing",
        "guardsh undo 3fa91c07 src/a.py   one file of one save",
    ),
)
@click.argument("words", metavar="[ID] [PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--list", "only_list", is_flag=True, help="Show all saves, those that hold PATH, or each file of ID.")
@click.option("--diff", is_flag=True, help="Show what an undo would change.")
@click.option("--forget", is_flag=True, help="Delete the save ID, or all saves of this project.")
@click.option("--all", "everywhere", is_flag=True, help="With --forget: of all projects.")
@json_option
def command(words: tuple[str, ...], only_list: bool, diff: bool, forget: bool, everywhere: bool, as_json: bool) -> None:
    """Bring back the files that a command removed or overwrote.

    Whatever is in their place is saved first, so an undo can be undone. Saves last 7 days.
    """
    if only_list + diff + forget > 1:
        raise click.UsageError("Give only one of --list, --diff and --forget.")
    if (as_json and not only_list) or (everywhere and (words or not forget)):
        raise click.UsageError("--json goes with --list, and --all with --forget and no ID.")
    if words[1:] and (only_list or forget):
        raise click.UsageError("--list takes one ID or PATH, and --forget one ID.")
    caller, paths = this_caller(), words
    store = _tidied_store(caller)
    saves = saves_in(store) if store else iter(())
    if words:
        named, paths = choosing.named(saves, words, takes_paths=not forget)
        saves = iter(named)
    elif not (only_list or everywhere):
        saves = choosing.of_this_project(saves, caller)
    if only_list:
        _list(saves, as_json, every_file=bool(words) and not paths)
    elif forget:
        ids = {*map(id_of, store.names())} if store and everywhere else {save.id for save in saves}
        if store:
            store.forget(ids)
        click.echo(f"Deleted {counted(len(ids), 'save')}.")
    elif save := choosing.last(saves):
        raise SystemExit((_show_difference if diff else _undo)(save, choosing.lost_files(save, paths), caller))
    else:
        others = " `guardsh undo --list` shows those of other projects." if store and store.names() else ""
        raise click.ClickException(f"Nothing to undo: no command in this project has had files saved.{others}")


def _tidied_store(caller: Caller) -> Store | None:
    """Only by age: to make room on a full disk would drop the very save that is wanted."""
    if not os.path.isdir(store_folder(caller.environment)):
        return None
    store = Store(caller.environment)
    store.tidy(*{id_of(name) for name in store.names() if time_of(name) > time.time() - KEPT_SECONDS})
    return store


def _list(saves: Iterator[Save], as_json: bool, every_file: bool) -> None:
    if as_json:
        echo_json([wording.as_json(save) for save in saves])
    else:
        click.echo(
            "\n".join(map(wording.contents if every_file else wording.summary, saves)) or "Nothing has been saved."
        )


def _show_difference(save: Save, entries: list[SavedFile], caller: Caller) -> int:
    shown, stop = permitted([entry for entry in entries if not entry.is_folder], save, caller, reading=True)
    click.echo(wording.heading(save))
    for entry in shown:
        click.echo("\n".join(wording.difference(save, entry)))
    for line in wording.folder_differences(entries):
        click.echo(line)
    if not entries:
        click.echo("Nothing differs: each file is as it was before that command.")
    click.echo(stop, nl=False, err=True)
    return STOPPED if stop else 0


def _undo(save: Save, entries: list[SavedFile], caller: Caller) -> int:
    allowed, stop = permitted(entries, save, caller, reading=False)
    restoring = Restoring(save)
    restoring.run(allowed, caller.directory, is_all=not stop)
    lines = [wording.heading(save), *wording.outcome(save, restoring)]
    if not entries:
        lines.append("Nothing to bring back: each file is as it was before that command.")
    earlier = (one for one in choosing.of_this_project(saves_in(save.store), caller) if one.time < save.time)
    click.echo("\n".join([*lines, *wording.further_back(save, earlier, is_wanted=not entries)]))
    click.echo(stop, nl=False, err=True)
    return STOPPED if stop else 1 if restoring.failed else 0
