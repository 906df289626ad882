"""The repository as a git command will find it: its folder, settings, remotes, and the branch that is checked out."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.paths import SOMEWHERE, Path, absolute, resolve
from guardsh.model.words import Word, joined, known, split_word, unknown
from guardsh.programs.effects import clauses, named
from guardsh.system.host import Host
from guardsh.system.repository import configuration, current_branch, has_branch, setting_key, top_level

FALSE = ("false", "no", "off", "0", "")
EVERY = known("*")
_SOME_BRANCH = unknown("the branch that is checked out")
_MOST_VARIABLES = 100

_PRINTING_THE_BRANCH = ("branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD")


def folders(part: Part, host: Host) -> list[Path]:
    """Each folder that it may act in, after every `-C`."""
    found = [cwd for shell in part.shells for cwd in shell.cwds] or list(part.cwds)
    for word in map(Word.single, part.arguments.directories()):
        if ".." in word.prefix and not part.elsewhere:  # git leaves the real folder, and not the link to it
            found = [absolute(host.real_path(cwd.text)) if cwd.text else cwd for cwd in found]
        found = [resolve(word, cwd) for cwd in found]
    return list(dict.fromkeys(found))


def is_redirected(part: Part) -> bool:
    """Whether its repository is another than the one on this disk around its folder."""
    variables = (value for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR") for value in part.variable(name))
    in_submodules = part.carrier is not None and part.carrier.entry is part.entry
    return part.elsewhere or in_submodules or part.arguments.has("--git-dir", "--work-tree") or any(variables)


def earlier(part: Part, parts: list[Part], *verbs: str) -> list[Part]:
    """Those that may run before it. With `verbs`, only those whose table may have them do that to a repository."""
    # A part that was made for another reading has the words of the one in the list.
    own = (index for index, one in enumerate(parts) if one.words is part.words and one.shells is part.shells)
    found = parts if part.repeats else parts[: next(own, None)]
    if verbs:
        tables = ((one, one.arguments.program.table) for one in found if one.entry.subcommands)
        found = [one for one, table in tables for clause in table.get("repository", ()) if clause["does"] in verbs]
    return [
        one for one in dict.fromkeys(found) if one is not part and one is not part.script and one not in part.launchers
    ]


def changes(part: Part) -> dict[str, list[Word]]:
    """What its table says that it does to a repository, each with the words that say to what, or with EVERY."""
    arguments = part.arguments
    found = clauses(arguments, "repository") if part.entry.subcommands and not arguments.asks_for_help() else []
    return {clause["does"]: named(arguments, clause) if clause["to"] else [EVERY] for clause in found}


def acts_on(part: Part, folder: Path, host: Host) -> bool | None:
    """Whether it acts on the working tree around the folder. None where that cannot be known."""
    own = folders(part, host)
    if is_redirected(part) or any(one.below(one) is None for one in (*own, folder)):
        return None
    tops = [
        top_level(host, absolute(host.real_path(one.text))) if one.text and host.kind(one.text) else None
        for one in (folder, *own)
    ]
    answers = {
        top == tops[0] if top and tops[0] else one == folder or None for one, top in zip(own, tops[1:], strict=True)
    }
    return answers.pop() if len(answers) == 1 else None


class Settings:
    """`given` are those of the command itself, and `stored` those in files."""

    def __init__(self, part: Part, parts: list[Part], host: Host, folder: Path | None = None) -> None:
        stored = configuration(host, folder) if folder and not part.elsewhere else []
        self.stored = [(key, known(value)) for key, value in stored]
        pairs = [words[-2:] for one in earlier(part, parts, "set") if len(words := changes(one).get("set", [])) > 1]
        for flag in part.arguments.listed("changes_code"):
            if flag.value and flag.spelling in ("-c", "--config-env"):
                key, *rest = split_word(flag.value, "=")
                value = flag.value.after(len(key.prefix) + 1) if rest else known("true")
                values = (value,) if flag.spelling == "-c" else part.variable(value.shown())
                pairs += [[key, one] for one in values if one]
        for index in range(_MOST_VARIABLES):
            keys, values = (part.variable(f"GIT_CONFIG_{name}_{index}") for name in ("KEY", "VALUE"))
            if not any(key and key.text for key in keys):
                break
            pairs += [[key, value] for key in keys if key for value in values if value]
        self.given = [(setting_key(key.shown()), value) for key, value in pairs]

    def every(self, key: str) -> list[Word]:
        return [value for found, value in self.stored + self.given if found == key]

    def possible(self, key: str) -> list[Word]:
        """What the command sets may not be set by then, or may be overruled."""
        stored = [value for found, value in self.stored if found == key]
        return list(dict.fromkeys(stored[-1:] + self.every(key)[len(stored) :]))

    def texts(self, key: str) -> list[str]:
        return [value.shown() for value in self.possible(key)]

    def remotes(self) -> list[str]:
        keys = [key for key, _ in self.stored + self.given if key.startswith("remote.") and key.count(".") > 1]
        return list(dict.fromkeys(key[len("remote.") :].rpartition(".")[0] for key in keys))

    def remote_of(self, branch: str, pushing: bool) -> str:
        keys = [f"branch.{branch}.remote", *("remote.pushdefault", f"branch.{branch}.pushremote") * pushing]
        return ["origin", *(text for key in keys for text in self.texts(key))][-1]


def remote_urls(part: Part, host: Host, folder: Path, name: str | None, *, pushing: bool, every: bool) -> list[str]:
    """Those of the remote of this name, or else of the one that git picks. Empty where that cannot be known."""
    settings = Settings(part, [], host, folder)
    picked = name or settings.remote_of(current_branch(host, folder) or "", pushing)
    urls = [
        url.shown()
        for one in (settings.remotes() if every and not name else [picked])
        for url in settings.every(f"remote.{one}.pushurl") * pushing or settings.every(f"remote.{one}.url")
    ]
    rewriting = (".insteadof", ".pushinsteadof") if pushing else (".insteadof",)
    rewrites = [
        (start.shown(), key[4:].rpartition(".")[0]) for key, start in settings.stored if key.endswith(rewriting)
    ]
    return [_rewritten(url, rewrites) for url in urls]


def _rewritten(url: str, rewrites: list[tuple[str, str]]) -> str:
    fitting = [(len(start), other) for start, other in rewrites if url.startswith(start)]
    length, other = max(fitting, default=(0, ""))
    return other + url[length:]


def checked_out(part: Part, parts: list[Part], host: Host, folder: Path) -> list[Word]:
    """Each branch that may be checked out by then."""
    current = None if is_redirected(part) else current_branch(host, folder)
    branches = [known(current) if current else _SOME_BRANCH]
    for other in earlier(part, parts, "switch", "rename"):
        does, arguments = changes(other), other.arguments
        targets = does.get("switch") or does.get("rename")
        if not targets or (applies := acts_on(other, folder, host)) is False:
            continue
        target = targets[-1]
        is_sure = bool(applies) and part.needs(other) and ("switch" in does or len(arguments.operands) == 1)
        if any(target is word for word in arguments.operands) and arguments.program.flag("--patch"):
            if len(arguments.operands) > 1 or arguments.flags_end == 0:
                continue  # it checks out files
            name = target.text or "."
            is_sure &= has_branch(host, folder, name) if current else not {*name} & {*".*?[:"}
        if target.text == "-" or "@" in target.prefix:
            target = _SOME_BRANCH
        elif arguments.has("--track") and any(target is word for word in arguments.operands):
            target = target.after(target.prefix.find("/") + 1)
        branches = [target] if is_sure else [*branches, target]
    return list(dict.fromkeys(branches))


def pushed(part: Part, parts: list[Part], host: Host) -> list[tuple[str, Word]]:
    """Each remote and refspec that a push may use, written or not. A mirror's is `+*` with `:*`."""
    arguments, found = part.arguments, []
    written = arguments.operands[1:]
    written = written[2:] if written and written[0].text == "tag" else written
    named_remote = [word.shown() for word in arguments.operands[:1] or arguments.values("--repo")]
    for folder in folders(part, host):
        settings = Settings(part, parts, host, SOMEWHERE if is_redirected(part) else folder)
        branches = checked_out(part, parts, host, folder)
        for remote in named_remote or {settings.remote_of(branch.shown(), True) for branch in branches}:
            modes = settings.texts("push.default")
            if arguments.has("--mirror") or {*map(str.lower, settings.texts(f"remote.{remote}.mirror"))} - {*FALSE}:
                refspecs = [known("+*"), known(":*")]
            elif arguments.operands[1:]:
                refspecs = written
            elif arguments.has("--all", "--tags"):
                refspecs = [EVERY] * arguments.has("--all")
            else:
                by_mode = [EVERY] if "matching" in modes else [] if modes == ["nothing"] else branches
                refspecs = settings.every(f"remote.{remote}.push") or by_mode
            for refspec in refspecs:
                force, name = "+" * refspec.prefix.startswith("+"), (refspec.text or "").lstrip("+")
                targets = branches if name in ("HEAD", "@") else [EVERY] if name == ":" else []
                if {"upstream", "tracking"} & {*modes} and not targets and not arguments.has("--delete"):
                    targets = _upstreams(name, settings, part, parts)
                found += [(remote, joined((force, *one.pieces))) for one in targets] or [(remote, refspec)]
    return list(dict.fromkeys(found))


def _upstreams(branch: str, settings: Settings, part: Part, parts: list[Part]) -> list[Word]:
    """A branch that the command itself makes follows the one that it starts from."""
    makers = [one for one in earlier(part, parts, "switch") if known(branch) in changes(one).get("switch", ())]
    starts = [word.after(word.prefix.find("/") + 1) for one in makers for word in one.arguments.operands]
    return settings.possible(f"branch.{branch}.merge") or starts


def printer_of_branch(word: Word) -> Part | None:
    """The part whose whole output the word is, where that is the name of the branch that is checked out."""
    if len(word.pieces) != 1 or len(word.origins) != 1:
        return None
    part: Part = word.origins[0]
    is_whole = word.shown().startswith("$(git ") and part.program == "git" and not part.repeats
    return part if is_whole and " ".join(one.shown() for one in part.words) in _PRINTING_THE_BRANCH else None
