"""cmd.permissions: changes of owner or mode that break a system or open it up."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.defaults.lists import is_system_file
from guardsh.model.parts import Part
from guardsh.model.paths import ANYWHERE, Path
from guardsh.model.words import BELOW
from guardsh.policy.model import Policy
from guardsh.programs.effects import Touch, roles
from guardsh.rules.classes import device_level, secret_level
from guardsh.rules.levels import YES
from guardsh.rules.places import Places, without_every_entry
from guardsh.system.hints import Iterator

_OF_SERVICES = (("var", "www"), ("run", "postgresql"), ("run", "mysqld"))


class _Mode:
    """What a mode given to `chmod` does."""

    def __init__(self, text: str) -> None:
        digits = text.rjust(4, "0")[-4:] if text.isdecimal() and text.isascii() else ""
        clauses = [clause.replace("=", "+").partition("+") for clause in text.split(",") if not digits]
        granted = [(who or "u", what.partition("-")[0]) for who, _, what in clauses]
        self.others_write = digits[3:] in ("2", "3", "6", "7") or any(
            {*who} & {*"oa"} and "w" in what for who, what in granted
        )
        self.others_read = digits[3:] >= "4" or any({*who} & {*"oa"} and "r" in what for who, what in granted)
        self.sets_user = digits[:1] >= "4" or any({*who} & {*"ua"} and "s" in what for who, what in granted)
        self.locks_out = (
            digits[1:2] in ("0", "1", "2", "3") or text in ("a=", "u=") or text.startswith(("a-r", "u-r", "ugo-r"))
        )


def find_permissions(touch: Touch, paths: list[Path], part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    arguments, word = part.arguments, touch.word
    sets = {"sets-mode", "sets-owner"}.intersection(roles(arguments))
    first = arguments.operands[0] if sets and arguments.operands and not arguments.has("--reference") else None
    if word is first and len(arguments.operands) > 1 and word.shown().strip(".") and "/" not in word.shown():
        return  # the mode or the owner
    mode = _Mode(first.shown() if first and "sets-mode" in sets else "")
    for path in paths:
        if why := _danger(touch.tree or word.has(BELOW), mode, path, part, places, policy):
            yield Finding("cmd.permissions", f"{why}: {word.shown()}", [(word, part)])
            return


def _danger(recursive: bool, mode: _Mode, path: Path, part: Part, places: Places, policy: Policy) -> str | None:
    folder = without_every_entry(path)
    drastic = mode.others_write or mode.locks_out
    if mode.sets_user:
        return "it makes a program run as its owner"
    if path.anchor == ANYWHERE:
        at_top = not folder.names and not part.elsewhere
        return (
            "it changes a tree that cannot be resolved"
            if recursive and (drastic or at_top) and not part.lenient
            else None
        )
    in_home = places.in_a_home(folder)
    if places.is_vital(folder) and (
        recursive or drastic or (in_home is None and (folder != path or len(folder.names) <= 1))
    ):
        names = folder.names
        of_one_service = names[:2] in _OF_SERVICES or (len(names) > 2 and (names[0] == "var" or names[1] == "local"))
        if drastic or in_home is not None or not of_one_service:
            return "it changes a home or system folder"
    if is_system_file(path, places, policy) and (drastic or in_home is None):
        return "it changes a file that controls access"
    if (
        (mode.others_write or (mode.others_read and in_home))
        and secret_level(path, part, places) == YES
        and folder.names[-1] != ".ssh"
    ):
        return "it opens a secret to other accounts"
    if folder.names[:1] == ("dev",) and device_level(path, part, places) == YES:
        return "it changes who may use a disk"
    project = places.project
    if recursive and drastic and not places.in_temp(path) and not (project and folder.below(project)):
        return "it opens up, or locks, a whole tree"
    return None
