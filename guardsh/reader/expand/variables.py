"""Reading and assigning variables, through their attributes and name references."""

from __future__ import annotations

from guardsh.model.words import NUMBER, Gap, Word, joined, known, origins_of, unknown
from guardsh.reader.state.shell import LOCAL, Value, unknown_value
from guardsh.reader.state.walker import Walker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.state.shell import Scope


MAX_TEXT = 2 * 1024 * 1024  # a longer value is not kept
MAX_ELEMENTS = 5000
ALL_ELEMENTS = "@"  # the attribute of what a reference to `name[@]` gives

# These only change how output is printed, so they void no Allow.
_HARMLESS = frozenset(("LANG", "TZ", "TERM", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "COLUMNS", "LINES", "CI"))
_INTEGERS = ("RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS")  # bash evaluates what is assigned to these
# Assigning to these makes a name run something else.
_COMMAND_TABLES = ("BASH_CMDS", "BASH_ALIASES")


def voids_allow(name: str) -> bool:
    return name not in _HARMLESS and not name.startswith("LC_")


def split_subscript(word: Word) -> tuple[str | None, Word | None]:
    """`name` or `name[subscript]` in its two halves. The name is None where it is not known."""
    name, bracket, _ = word.prefix.partition("[")
    if not bracket:
        return word.text, None
    subscript = word.after(len(name) + 1)
    return name, joined((*subscript.pieces[:-1], subscript.suffix.removesuffix("]"))) if subscript.suffix else subscript


def evaluate_subscript(walker: Walker, word: Word) -> None:
    """Reads what bash evaluates when it takes `word` for the name of a variable."""
    if "[" in word.shown():
        walker.evaluate(joined(("[", *(split_subscript(word)[1] or word).pieces)))


def expect(walker: Walker, name: str) -> None:
    """A script that tests a variable reckons with its being unset, and so may guard each later use."""
    if walker.context.script and walker.state.lacks(name):
        walker.state = walker.state.with_variable(name, (unknown_value(name),))


def test_if_set(walker: Walker, word: Word) -> None:
    evaluate_subscript(walker, word)
    expect(walker, word.shown())


def assign(
    walker: Walker,
    name: str,
    values: tuple[Value, ...],
    *,
    append: bool = False,
    subscripted: bool = False,
    exports: bool = False,
    voids: bool = True,
    hops: int = 0,
) -> None:
    """Gives the variable one of `values`. A value with the attribute "a" is a whole array."""
    old_values = walker.state.expanded(name) if append else walker.state.values(name)
    walker.budget.spend(6 + len(walker.state.variables) // 32 + 2 * len(old_values) * len(values))
    walker.found.variables.update((name, word) for value in values for word in value.words)
    results: list[Value] = []
    for old in old_values:
        if "n" in old.attributes and old.words:
            before = walker.state
            target, subscript = split_subscript(old.words[0])
            evaluate_subscript(walker, old.words[0])
            if target is None or hops > 8:
                walker.forget_all()
            else:
                in_part = subscripted or subscript is not None
                assign(walker, target, values, append=append, subscripted=in_part, hops=hops + 1)
            if len(old_values) > 1:
                walker.maybe(before)
            results.append(old)
        else:
            results += [_assigned(walker, name, old, new, append, subscripted) for new in values]
            if "r" in old.attributes:
                results.append(old)
                walker.may_abort()
    if exports or "allexport" in walker.state.options:
        certain = exports or "allexport" in walker.state.sure_options
        results = [with_attributes(value, "x", "") for value in results] + ([] if certain else results)
    walker.state = walker.state.with_variable(name, tuple(dict.fromkeys(results)))
    # The environment may already hold an upper-case name or a proxy setting, and would pass the new value on.
    if voids and (name.isupper() or name.endswith("_proxy") or any("x" in value.attributes for value in results)):
        note_exported(walker, name)
    if name in _COMMAND_TABLES:
        walker.unreadable(f"it assigns to {name}, which makes a name run something else", name)
    elif name == "BASH_ARGV0":
        walker.state = walker.state.with_variable("0", (unknown_value("0"),))
    elif name == "PS4" and "xtrace" in walker.state.options:
        from guardsh.reader.expand.prompts import read_trace_prompt

        read_trace_prompt(walker)


def _assigned(walker: Walker, name: str, old: Value, new: Value, append: bool, subscripted: bool) -> Value:
    attributes, words = old.attributes, new.words
    if "i" in attributes or name in _INTEGERS:
        # What is appended to a number is added to it.
        below_zero = append and bool(old.words) and walker.evaluate(old.words[0])
        signs = [(walker.evaluate(word) or below_zero, word.many) for word in words]
        words = tuple(Word((Gap(NUMBER, "$" + name, negated=negative),), many) for negative, many in signs)
        append = append and "a" in new.attributes
    elif any(letter in attributes for letter in "luc"):
        if append and "a" not in new.attributes and old.words:  # the text that was there changes case too
            words, append = (joined((*old.words[0].single().pieces, *words[0].pieces)),), False
        change = str.lower if "l" in attributes else str.upper if "u" in attributes else str.capitalize
        words = tuple(unknown("$" + name) if word.text is None else known(change(word.text)) for word in words)
    if "a" in new.attributes or subscripted:
        attributes = with_attributes(old, "a", "").attributes
    if subscripted or "A" in attributes:
        origins = origins_of((*old.words, *words))
        return Value((Word(unknown("$" + name, origins).pieces, splits=True),), attributes)
    if "a" in new.attributes:
        words = old.words + words if append else words
    else:
        if append and old.words:
            words = (joined((*old.words[0].single().pieces, *words[0].pieces)),)
        words += later_elements(old)
    size = sum(len(piece) if isinstance(piece, str) else 1000 for word in words for piece in word.pieces)
    walker.budget.spend(len(words) // 4 + size // 1024)
    fits = size <= MAX_TEXT and len(words) <= MAX_ELEMENTS
    return Value(words, attributes) if fits else unknown_value(name, attributes)


def later_elements(value: Value) -> tuple[Word, ...]:
    """Those that stay where the first is assigned."""
    if "a" not in value.attributes:
        return ()
    return value.words if value.words and value.words[0].many else value.words[1:]


def with_attributes(value: Value, added: str, removed: str) -> Value:
    return Value(value.words, "".join(sorted(set(value.attributes + added) - set(removed))))


def note_exported(walker: Walker, name: str) -> None:
    if voids_allow(name) and name not in walker.state.exported:
        walker.budget.spend(len(walker.state.exported) // 32)
        walker.state = walker.state.changed(exported=(*walker.state.exported, name))


def assign_named(walker: Walker, word: Word, values: tuple[Value, ...]) -> None:
    """Assigns to the variable that a builtin's argument names."""
    name, subscript = split_subscript(word)
    evaluate_subscript(walker, word)
    if name is None:
        for inherited in ("HOME", "IFS"):
            walker.state = walker.state.with_variable(inherited, walker.state.values(inherited))
        walker.forget_all()
        note_exported(walker, word.shown())
    else:
        assign(walker, name, values, subscripted=subscript is not None)


def forget(walker: Walker, name: str, *, voids: bool = True) -> None:
    assign(walker, name, (unknown_value(name, "a"),), voids=voids)


def local_scope(walker: Walker) -> Scope:
    """Tells the present function call from its callers. Its depth is 0 outside of functions."""
    own = list(enumerate(walker.open.activations, 1))[walker.process.first_activation :]
    return LOCAL, max((depth for depth, one in own if not isinstance(one.code, str)), default=0)
