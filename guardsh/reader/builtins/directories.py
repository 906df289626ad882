"""`cd`, `pushd` and `popd`. Any of them may fail, and then the directory stays."""

from __future__ import annotations

from guardsh.model.paths import SOMEWHERE, Path, resolve, walk
from guardsh.model.words import Word, joined, known, split_word
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import MAX_FOLDERS, PUSHD, State, Value, fewer_folders, union, unknown_value
from guardsh.reader.state.walker import Walker

_STACK = ((PUSHD, 0), "DIRSTACK")
_OPTIONS = ("-L", "-P", "-e", "-@", "-Pe", "-LP", "-PL", "--")


def read_cd(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    operands = [word for word in words[1:] if word.text not in _OPTIONS]
    if not operands or operands[0].text == "-":
        targets = _texts(walker.state, "OLDPWD" if operands else "HOME")
    else:
        targets = operands[:1]
    before = walker.state
    searches = any(word.text != "" for value in before.variables.get("CDPATH", ()) for word in value.words)
    if searches or "CDPATH" in before.inherited or (operands and operands[0].text == "-"):
        site.print_unknown(site.parts[-1])
    physical = "physical" in before.options or any("P" in word.prefix for word in words[1:] if word.text in _OPTIONS)
    if operands and operands[0].many and not operands[0].splits and "nullglob" in before.options:
        targets = targets + _texts(before, "HOME")
    _change(walker, before, targets, physical)
    if operands[1:]:
        walker.failed = before


def read_pushd(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    state = walker.state
    operands = [word for word in words[1:] if word.text != "--"]
    if len(operands) != 1 or operands[0].prefix.startswith(("-", "+")):
        _lose_track(walker)
        return
    stacks = state.saved(_STACK)
    pushed = tuple(Value((cwd.word(), *stack.words[:20])) for stack in stacks for cwd in state.cwds)
    _change(walker, state.with_saved(_STACK, pushed), operands, False)


def read_popd(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    before = walker.state
    if words[1:] or "DIRSTACK" in before.variables:
        _lose_track(walker)
        return
    ends = []
    for stack in before.saved(_STACK):
        walker.settle(before)
        if stack.words:
            rest = stack.words if stack.words[0].many else stack.words[1:]
            _change(walker, before.with_saved(_STACK, (Value(rest),)), [stack.words[0]], False)
        ends.append(walker.state)
    # Going back to where the shell has just been does not fail.
    walker.settle(walker.join(*ends))


def read_dirs(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    if _STACK in walker.state.hidden and any(word.text is None or "c" in word.text for word in words[1:]):
        walker.settle(walker.state.with_saved(_STACK, union(walker.state.saved(_STACK), (Value(()),))))


def _lose_track(walker: Walker) -> None:
    state = walker.state.with_saved(_STACK, (unknown_value("DIRSTACK"),))
    walker.settle(_moved(state, (*state.cwds, SOMEWHERE)).join(state, walker.budget))


def _texts(state: State, name: str) -> list[Word]:
    return [value.words[0] if value.words else known(".") for value in state.values(name)]


def _change(walker: Walker, state: State, targets: list[Word], physical: bool) -> None:
    before = walker.state
    if state.has("CDPATH"):
        targets = targets + _searched(state, targets)
    if "cdable_vars" in state.options:
        targets = targets + [text for word in targets if word.text for text in _texts(state, word.text)]
    cwds = [SOMEWHERE if target.splits else resolve(target, cwd) for target in targets for cwd in state.cwds]
    walker.budget.spend((10 + len(walker.found.links)) * len(cwds))
    for link, target in walker.found.links:
        cwds += [walk(target, rest) for cwd in cwds if (rest := cwd.below(link)) is not None][:MAX_FOLDERS]
    if physical and not walker.context.elsewhere:
        cwds += [resolve(known(walker.host.real_path(cwd.text)), cwd) for cwd in cwds if cwd.text]
    walker.state = _moved(state, tuple(dict.fromkeys(cwds)))
    certain = walker.context.lenient or all(target.text in ("/", "..", ".") for target in targets)
    walker.failed = walker.state.unreachable() if certain else before


def _searched(state: State, targets: list[Word]) -> list[Word]:
    folders = [folder for text in _texts(state, "CDPATH") for folder in split_word(text, ":") if folder.pieces]
    searched = [target for target in targets if target.prefix.partition("/")[0] not in ("", ".", "..")]
    return [joined((*folder.pieces, "/", *target.pieces)) for target in searched for folder in folders]


def _moved(state: State, cwds: tuple[Path, ...]) -> State:
    moved = state.with_variable("OLDPWD", tuple(Value(value.words, "x") for value in state.values("PWD")))
    moved.variables.pop("PWD", None)
    moved.cwds = fewer_folders(union(cwds[:1], cwds))
    return moved
