"""The scripts of a `package.json` that a package manager runs. They are read as leniently as a script on disk."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.paths import absolute, resolve
from guardsh.model.words import Word, known
from guardsh.reader.commands import children
from guardsh.reader.flow.code import attempt, calling, read_code
from guardsh.reader.flow.site import Site
from guardsh.reader.state import files
from guardsh.reader.state.shell import PLAIN_SH
from guardsh.reader.state.streams import INHERITED
from guardsh.reader.state.walker import TOO_MANY_STEPS, Walker
from guardsh.system.quick_json import loads

MAX_MANIFEST_BYTES = 1024 * 1024
MAX_WORKSPACES = 200


class _Package:
    __slots__ = ("folder", "name", "scripts", "workspaces")

    def __init__(self, folder: str, text: str) -> None:
        try:
            manifest = loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            manifest = None
        scripts, workspaces = _field(manifest, "scripts"), _field(manifest, "workspaces")
        workspaces = _field(workspaces, "packages") or workspaces
        self.folder = folder
        self.name = str(_field(manifest, "name"))
        self.scripts = scripts if isinstance(scripts, dict) else {}
        self.workspaces = list(map(str, workspaces)) if isinstance(workspaces, list) else []


def _field(table: object, key: str) -> object:
    return table.get(key) if isinstance(table, dict) else None


def read_package_scripts(site: Site, part: Part) -> None:
    walker, arguments = site.walker, part.arguments
    names, extra, chosen = _asked_for(part)
    if not names:
        return
    chosen += [flag.value.shown() if flag.value else "*" for flag in arguments.listed("workspaces")]
    start = children.moved(walker.state, arguments.directories())
    steps = ("",) if arguments.has("--ignore-scripts") else ("pre", "", "post")
    for folder in (cwd.text for cwd in start.cwds if cwd.text and not part.elsewhere):
        for package in _workspaces(walker, folder, chosen) if chosen else _nearest(walker, folder)[:1]:
            matching = [one for name in names for one in package.scripts if _matches(name, one)]
            # What runs at an install needs no script of the plain name.
            for name in matching + [name for name in names if name == "install" and name not in matching]:
                for step in steps:
                    _read_script(walker, part, package, step + name, () if step else extra)


def _asked_for(part: Part) -> tuple[list[str], tuple[Word, ...], list[str]]:
    """The scripts, the words that are added to them, and the workspaces that a subcommand picks."""
    arguments = part.arguments
    entry, words = arguments.program, [*map(known, arguments.path), *arguments.operands]
    listed, passes_flags = entry.table.get("scripts", "subcommand").split(), "scripts" in part.entry.table
    texts, chosen = [word.shown() for word in words], []
    if listed[0].startswith("-"):
        return [word.shown() for word in arguments.values(*listed)], tuple(arguments.operands), []
    if listed == ["all"]:
        return [word.shown().partition(" ")[0] for word in arguments.operands], (), []
    if "install" in listed and (arguments.operands or arguments.has("--global", "--ignore-scripts", "--dry-run")):
        return [], (), []
    if listed not in (["first"], ["subcommand"]):
        return listed, tuple(arguments.operands), []
    at = len(arguments.path) if listed == ["first"] else 0
    if texts[:1] == ["workspace"]:
        chosen, at = texts[1:2], 2 + (texts[2:3] == ["run"])
    elif texts[:1] == ["workspaces"] and "run" in texts:
        chosen, at = ["*"], texts.index("run") + 1
    elif listed == ["subcommand"] and entry.is_described:
        return [], (), []
    extra = tuple(words[at + 1 :])
    if passes_flags and at < len(words) and words[at] in part.words:
        extra = tuple(word for word in part.words[part.words.index(words[at]) + 1 :] if word.text != "--")
    return [word.text for word in words[at : at + 1] if word.text], extra, chosen


def _matches(pattern: str, name: str) -> bool:
    start, star, _ = pattern.partition("*")
    return name.startswith(start) and name.endswith(pattern.rpartition("*")[2]) if star else name == pattern


def _texts(walker: Walker, path: str) -> list[str]:
    walker.budget.spend(20)
    held = files.contents(walker, known(path))
    texts = [walker.host.read(one, MAX_MANIFEST_BYTES) if isinstance(one, str) else one.text for one in held]
    return [text for text in texts if text]


def _nearest(walker: Walker, folder: str, every: bool = False) -> list[_Package]:
    """The package that holds the folder, or `every` one that does."""
    found: list[_Package] = []
    while folder.strip("/") and (every or not found):
        found += [_Package(folder, text) for text in _texts(walker, folder + "/package.json")]
        folder = folder.rpartition("/")[0]
    return found


def _workspaces(walker: Walker, folder: str, chosen: list[str]) -> list[_Package]:
    for root in _nearest(walker, folder, every=True):
        lines = [
            line.strip() for text in _texts(walker, root.folder + "/pnpm-workspace.yaml") for line in text.split("\n")
        ]
        patterns = root.workspaces + [line.partition("#")[0].strip("-'\" ") for line in lines if line.startswith("-")]
        places = [place for pattern in patterns[:MAX_WORKSPACES] for place in _folders(walker, root.folder, pattern)]
        packages = [
            _Package(place, text)
            for place in places[:MAX_WORKSPACES]
            for text in _texts(walker, place + "/package.json")
        ]
        if packages:
            return [one for one in packages if any(_is_chosen(one, choice, folder) for choice in chosen)]
    return []


def _folders(walker: Walker, root: str, pattern: str) -> list[str]:
    found = [root]
    for name in (name for name in pattern.split("/") if name not in ("", ".")):
        inside = [(folder, entry) for folder in found for entry, is_folder in walker.host.entries(folder) if is_folder]
        found = [f"{folder}/{entry}" for folder, entry in inside if _matches(name, entry)][:MAX_WORKSPACES]
    return found


def _is_chosen(package: _Package, choice: str, folder: str) -> bool:
    """By its name, with or without the scope, or by its folder or one above."""
    place = resolve(known(choice.strip("{}")), absolute(folder)).shown()
    names = (package.name, package.name.rpartition("/")[2])
    return any(_matches(choice.strip("."), name) for name in names) or _matches(place + "/*", package.folder + "/")


def _read_script(walker: Walker, part: Part, package: _Package, name: str, extra: tuple[Word, ...]) -> None:
    code, path = package.scripts.get(name), f"{package.folder}/package.json"
    if not isinstance(code, str) or walker.open.activations_of(f"{path} {name}"):
        return
    start = walker.state.with_streams({1: (INHERITED,)}).changed(cwds=(absolute(package.folder),))
    shell = children.new_shell(start, (known("sh"), *extra), script=True).changed(options=frozenset((PLAIN_SH,)))
    context = walker.nested("", part, script=walker.context.script or part, lenient=True, needs_allow=False)
    text = known(code.replace("\0", "") + ' "$@"' * bool(extra))

    def read() -> None:
        children.run_shell(walker, context, shell, lambda: read_code(walker, walker.new_part(), text))

    with calling(walker, f"{path} {name}"):
        if not attempt(walker, read):
            walker.found.unread[path] = (1, TOO_MANY_STEPS)
