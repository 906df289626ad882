"""`declare` and its kin, `unset` and `let`."""

from __future__ import annotations

from guardsh.model.words import Word, joined, known
from guardsh.reader.builtins.options import split_options
from guardsh.reader.expand import variables
from guardsh.reader.expand.assignments import Assigned
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import (
    ANY_NAME,
    NOT_SAVED,
    PLAIN_SH,
    PREFIX,
    UNSET,
    Value,
    or_unknown,
    really_saved,
    union,
    unknown_value,
)
from guardsh.reader.state.walker import Walker

_ATTRIBUTES = "aAilucnrx"
_CASES = "luc"  # each turns the others off


def read_declare(site: Site, words: tuple[Word, ...]) -> None:
    options, operands = split_options(words)
    if "-p" not in options or "-f" in options or "-F" in options:
        local = bool(variables.local_scope(site.walker)[1]) and "-g" not in options
        _declare_all(site.walker, set(options), operands, local=local)


def read_local(site: Site, words: tuple[Word, ...]) -> None:
    walker, before = site.walker, site.walker.state
    read_declare(site, words)
    if not variables.local_scope(walker)[1]:
        walker.settle(walker.join(walker.state, before))


def read_export(site: Site, words: tuple[Word, ...]) -> None:
    options, operands = split_options(words)
    _declare_all(site.walker, {*options, "+x" if "-n" in options else "-x"} - {"-n"}, operands)


def read_readonly(site: Site, words: tuple[Word, ...]) -> None:
    options, operands = split_options(words)
    _declare_all(site.walker, {*options, "-r"}, operands)


def _declare_all(walker: Walker, options: set[str], operands: list[Word], *, local: bool = False) -> None:
    added = "".join(letter for letter in _ATTRIBUTES if "-" + letter in options)
    removed = "".join(letter for letter in _ATTRIBUTES if "+" + letter in options)
    if any(letter in added for letter in _CASES):
        removed += "".join(letter for letter in _CASES if letter not in added)
    for word in operands:
        if options.isdisjoint(("-f", "-F")):
            _declare(walker, word, added, removed, local=local, outermost="-g" in options)
        elif added:
            walker.state = walker.state.changed(marks=walker.state.marks | {(word.shown(), one) for one in added})
            variables.note_exported(walker, word.shown())
    walker.settle()


def _declare(walker: Walker, word: Word, added: str, removed: str, *, local: bool, outermost: bool) -> None:
    name, subscript, value, append = _split_assignment(word)
    if subscript is not None:
        variables.evaluate_subscript(walker, word)
    if name is None or word.splits:
        if local:
            _make_local(walker, ANY_NAME)
        walker.forget_all()
        variables.note_exported(walker, word.shown())
        return
    if local and (name.isidentifier() or name == "-"):
        _make_local(walker, name)
        if "n" not in added + removed:
            _target_may_become_local(walker, name)
    if not name.isidentifier():
        return
    before = walker.state
    if "n" in added and value is not None:
        # An array or a read-only variable cannot become a reference, nor can one refer to what is no variable.
        target = variables.split_subscript(value)[0] or ""
        names_one = target.isidentifier() and target != name
        kept = [old for old in before.values(name) if set(old.attributes) & set("aAr") or not names_one]
        walker.state = before.with_variable(name, (Value((value,), "n"), *kept))
        return
    # Read-only takes hold after the assignment.
    _change_attributes(walker, name, added.replace("r", ""), removed)
    if isinstance(word, Assigned):
        variables.assign(walker, name, (Value(word.elements, "a"),), append=append)
    elif value is not None:
        is_array = any("a" in old.attributes.lower() for old in walker.state.values(name))
        if is_array and value.pieces and value.prefix[:1] in ("(", ""):
            walker.expand_again(value, as_words=True)  # bash reads a quoted `(…)` as an array here
            variables.forget(walker, name)
        else:
            variables.assign(walker, name, (Value((value,)),), append=append, subscripted=subscript is not None)
    if "r" in added or "x" in removed:
        _change_attributes(walker, name, "r" * ("r" in added), "x" * ("x" in removed))  # also after `set -a`
    if "x" in added:
        variables.note_exported(walker, name)
    if outermost:
        _also_hidden_ones(walker, name, before.values(name))


def _make_local(walker: Walker, name: str) -> None:
    state, key = walker.state, (variables.local_scope(walker), name)
    saved, current = state.saved(key), state.values(name)
    if NOT_SAVED in saved:
        already = really_saved(saved)
        fresh = tuple(Value((), "x" * ("x" in value.attributes)) for value in current)
        inherits = bool(already) or not state.options.isdisjoint(("localvar_inherit", PLAIN_SH))
        # It keeps a value that was assigned for this call alone, and cannot hide a read-only one.
        temporary = any(kind == PREFIX and other == name for (kind, _), other in state.hidden)
        kept = tuple(value for value in current if inherits or temporary or "r" in value.attributes)
        state = state.with_saved(key, union(already, current) + (NOT_SAVED,) * temporary)  # it may outlast the call
        walker.state = state.with_variable(name, union(fresh[:1], fresh + kept))


def _target_may_become_local(walker: Walker, name: str) -> None:
    """Declaring a reference again, in a function, declares the variable that it refers to."""
    before = walker.state
    for value in before.values(name):
        if "n" in value.attributes and value.words and (target := variables.split_subscript(value.words[0])[0]):
            _make_local(walker, target)
    walker.state = walker.join(before, walker.state)


def _change_attributes(walker: Walker, name: str, added: str, removed: str, hops: int = 0) -> None:
    values = walker.state.values(name)
    references = [value.words[0] for value in values if "n" in value.attributes and value.words]
    if references and "n" not in added + removed and hops < 8:
        before = walker.state
        for target in filter(None, (variables.split_subscript(word)[0] for word in references)):
            _change_attributes(walker, target, added, removed, hops + 1)
        if len(values) == 1:
            return
        walker.maybe(before)
    if "a" in added.lower() and not walker.state.has(name):
        values = (Value(()),)
    if added or removed:
        changed = tuple(variables.with_attributes(value, added, removed) for value in values)
        # Bash takes neither the attribute of an array nor that of a read-only variable away, and then changes none.
        changed += tuple(value for value in values if set(value.attributes) & set("r" + removed) & set("aAr"))
        walker.state = walker.state.with_variable(name, changed)


def _also_hidden_ones(walker: Walker, name: str, visible_before: tuple[Value, ...]) -> None:
    """`declare -g` assigns the global variable, which a local one may hide."""
    assigned = walker.state.values(name)
    for key, saved in walker.state.hidden.items():
        if key[1] == name and (hidden := really_saved(saved)):
            changed = tuple(Value(new.words, old.attributes) for old in hidden for new in assigned)
            walker.state = walker.state.with_saved(key, union(saved, or_unknown(name, assigned + changed)))
            walker.state = walker.state.with_variable(name, union(assigned, visible_before))


def _split_assignment(word: Word) -> tuple[str | None, Word | None, Word | None, bool]:
    """The name, subscript and value in `name[subscript]+=value`, and whether it has the `+`."""
    start, equals, _ = word.prefix.partition("=")
    if "[" in start:
        return start.partition("[")[0], known(start), joined(word.pieces) if "=" in word.shown() else None, False
    if not equals:
        return word.text, None, None, False
    return start.removesuffix("+"), None, word.after(len(start) + 1), start.endswith("+")


def read_unset(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    options, operands = split_options(words)
    for word in operands:
        name, subscript = variables.split_subscript(word)
        if "-v" not in options and walker.state.functions:
            _unset_function(walker, name, certainly="-f" in options)
        if "-f" in options:
            continue
        reference = name is not None and any("n" in value.attributes for value in walker.state.values(name))
        if name is None or subscript is not None or (reference and "-n" not in options):
            variables.assign_named(walker, word, (unknown_value(word.shown(), "a"),))
        else:
            _unset(walker, name)
    walker.settle()


def _unset(walker: Walker, name: str) -> None:
    state = walker.state
    kept = [value for value in state.values(name) if "r" in value.attributes]
    # Unsetting a caller's local variable uncovers the one that it hid.
    hidden = [value for key, saved in state.hidden.items() if key[1] == name for value in really_saved(saved)]
    walker.budget.spend(len(state.variables) // 8)
    walker.state = state.with_variable(name, (UNSET, *kept, *hidden))
    if name in state.inherited:
        variables.note_exported(walker, name)


def _unset_function(walker: Walker, name: str | None, *, certainly: bool) -> None:
    state = walker.state = walker.state.changed()
    state.functions = {
        key: definitions if name not in (key, None) else (None,) if certainly and name else union(definitions, (None,))
        for key, definitions in state.functions.items()
    }


def read_let(site: Site, words: tuple[Word, ...]) -> None:
    from guardsh.reader.expand.arithmetic import evaluate

    for word in words[1:]:
        evaluate(site.walker, known(word.shown()) if word.many and not word.unknown else word, aborts=False)
    site.walker.settle()
