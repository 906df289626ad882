"""Parameter expansion: `$name` and `${…}`."""

from __future__ import annotations

from guardsh.model.words import (
    ANY,
    EMPTY,
    OVERRIDE,
    Gap,
    Word,
    any_words,
    join_words,
    known,
    number,
    origins_of,
    unknown,
)
from guardsh.reader.expand import variables
from guardsh.reader.expand.fields import EXPANDED, QUOTED, UNPARTED, as_text, is_glob
from guardsh.reader.expand.outcomes import Expander
from guardsh.reader.state.shell import Value, union
from guardsh.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.expand.fields import Segment


_MISSING = Word(())  # an element that is not set
_TESTS = ("-", ":-", "=", ":=", "?", ":?", "+", ":+")


def add_parameter(expansion: Expander, node: tree.Parameter, mode: int, segments: list[Segment]) -> None:
    walker, name, operator = expansion.walker, node.name, node.operator
    index = expansion.text(node.index) if node.index else None
    label = f"${{{node.prefix}{name}…}}"
    if node.prefix == "!" and operator != "*" and (index is None or index.text not in ("@", "*") or operator):
        name, index = _indirect(expansion, name, index)
    elif node.prefix == "!" or operator == "bad":
        name = ""
    # "@" or "*" for a list of words, "" for one word.
    listing = name if name in ("@", "*") else index.text if index and index.text in ("@", "*") else ""
    if operator == "bad" or (node.prefix == "!" and operator != "*" and not name.isidentifier()):
        walker.may_abort()
    # A switch with a default, as in `[ "${RESET:-0}" = 1 ]`, has that value.
    is_tested = expansion.tests and not (operator in ("-", ":-") and node.operands and node.operands[0].pieces)
    if is_tested or operator in ("?", ":?") or ("nounset" in walker.state.options and operator not in _TESTS):
        variables.expect(walker, name)
    if not name:
        words, listing = [any_words(label)], "@"
    elif walker.context.script and not walker.context.carrier and index is None and walker.state.lacks(name):
        words = []  # a runner may load a `.env`, but a script that is run directly has no other source
    elif listing:
        words = list(expansion.variable("@" if name == "*" else name).words)
    else:
        words = _element(expansion, name, index)
    is_set = listing or (words and not words[0].has(ANY))
    if not is_set and operator not in _TESTS and "nounset" in walker.state.options:
        walker.may_end(walker.state)
    if node.prefix == "#":
        words, listing = [number(label)], ""
    if operator in _TESTS and _add_alternative(expansion, node, name, words, mode, segments):
        return
    if operator and operator not in _TESTS:
        from guardsh.reader.expand.operators import apply_operator

        before, may_be_empty = walker.state, not any(word.prefix for word in words)
        words = apply_operator(expansion, node, words, bool(listing), label)
        if may_be_empty:
            walker.maybe(before)  # with no value to change, bash may leave the operands alone
            if any(isinstance(piece, tree.CommandSubstitution) for one in node.operands for piece in one.pieces):
                walker.may_abort()  # or, in a here-document, fail on them
    _add_words(expansion, words, listing or "", mode, segments)


def _add_words(expansion: Expander, words: list[Word], listing: str, mode: int, segments: list[Segment]) -> None:
    expansion.walker.budget.spend(len(words))
    if not listing:
        segments.append((words[0] if words else EMPTY, mode))
    elif listing == "*" and mode == QUOTED:
        separators = expansion.separators()
        if (separators is None and len(words) > 1) or any(word.many for word in words):
            segments.append((unknown("$*", origins_of(words)), mode))
        else:
            segments.append((join_words(words, (separators or "")[:1]), mode))
    else:
        between = _between_elements(expansion) if listing == "*" and words[1:] else (None, mode)
        for position, word in enumerate(words):
            segments += [between, (word, mode)] if position else [(word, mode)]
        if len(words) == 1 and is_glob(words[0]):
            segments.append(("", EXPANDED))  # so that, as one text, its names are not taken for lines


def _between_elements(expansion: Expander) -> Segment:
    """For an unquoted `$*`."""
    separators = expansion.separators()
    if separators is None:
        return unknown("$IFS"), EXPANDED
    return (separators[0], EXPANDED) if separators else (None, UNPARTED)


def _indirect(expansion: Expander, name: str, index: Word | None) -> tuple[str, Word | None]:
    """The variable that `${!name}` names, or "" where that is not known."""
    reference = any("n" in value.attributes for value in expansion.walker.state.values(name))
    words = _element(expansion, name, index)
    if reference or not words:
        return "", None
    target, subscript = variables.split_subscript(words[0])
    variables.evaluate_subscript(expansion.walker, words[0])
    return target or "", subscript


def _element(expansion: Expander, name: str, index: Word | None) -> list[Word]:
    """The one word that the parameter holds, or none where it is not set."""
    if name == "#":
        words = expansion.variable("@").words
        return [number("$#") if any(word.many for word in words) else known(str(len(words)))]
    position: int | None = 0
    if name.isdecimal() and name.strip("0"):
        name, position = "@", int(name[:9]) - 1
    value = expansion.variable("0" if name.isdecimal() else name)
    if index is not None:
        from guardsh.reader.expand.arithmetic import constant, evaluate

        position = None
        if "A" not in value.attributes:
            position = constant(expansion, index)
            evaluate(expansion.walker, index)
    words = value.words
    if position == 0 and words and "a" not in value.attributes and name != "@":
        return [words[0].single() if words[0].splits and value.attributes != variables.ALL_ELEMENTS else words[0]]
    if position is not None and not any(word.many for word in (words if position < 0 else words[: position + 1])):
        if position < -len(words) and "errexit" in expansion.walker.state.options:
            expansion.walker.may_end(expansion.walker.state)
        return [words[position]] if -len(words) <= position < len(words) else []
    choices = [word.single() for word in words]
    if not any(word.splits for word in words) and (position != 0 or not words):
        choices.append(_MISSING)
    # Two subscripts that are not known may differ, however alike they look.
    word = expansion.one_of(choices, (name, position) if position is not None else expansion.fresh_key(), "$" + name)
    return [] if word is _MISSING else [word]


def _add_alternative(
    expansion: Expander, node: tree.Parameter, name: str, words: list[Word], mode: int, segments: list[Segment]
) -> bool:
    """For `${name:-word}` and its kin: adds what stands in the value's place, and says whether anything does."""
    walker = expansion.walker
    before = walker.state
    # Expanded even where it is not used, since every command in the text is a part.
    operand = expansion.segments(node.operands[0], mode) if node.operands else []
    walker.maybe(before)
    if mode == QUOTED and node.operands and _has_doubtful_backslash(node.operands[0]):
        operand = [(unknown(f"${{{name}…}}", as_text(operand).origins), mode)]
    colon, test = node.operator.startswith(":"), node.operator[-1]
    missing: int | None = not words or (colon and len(words) == 1 and words[0].text == "")
    if colon and words and all(word.text == "" for word in words) and (words[1:] or node.prefix):
        missing = expansion.choose(id(node), 2)  # whether a list of empty words is empty depends on how it is joined
    elif len(words) == 1 and (
        words[0].many or all(isinstance(one, Gap) and one.kind == ANY for one in words[0].pieces)
    ):
        missing = expansion.choose(id(node), 2) if words[0].pieces and test != "?" else missing
    if test == "?" and (missing or not all(word.prefix for word in words)):
        walker.may_end(walker.state)
    if test == "=" and missing != 0 and not name.isidentifier():
        walker.may_abort()
        walker.forget_all()
    if missing is None:
        segments.append((unknown(f"${{{name}…}}", [*words[0].origins, *as_text(operand).origins]), mode))
        if test == "=":
            variables.forget(walker, name)
        return True
    if test == "=" and missing and name:
        kept = walker.state.values(name)
        variables.assign(walker, name, (Value((as_text(operand),)),), subscripted=node.index is not None)
        if len(kept) > 1 or node.index:
            walker.state = walker.state.with_variable(name, union(walker.state.values(name), kept))
        converts = any(letter in value.attributes for value in kept for letter in "luci")
        operand = [(unknown("$" + name) if converts else as_text(operand), mode)]
    if not missing and test in "-=" and not node.index and walker.state.is_setting(name) and as_text(operand).pieces:
        words[0] = unknown(words[0].shown(), (), OVERRIDE)
        if test == "=":
            walker.state = walker.state.with_variable(name, (Value((words[0],), "x"),))
    if test == "?" or (not missing and test != "+"):
        return False
    if bool(missing) != (test == "+"):
        segments += operand
    if mode == QUOTED and not (missing and test == "+"):
        segments.append(("", QUOTED))
    return True


def _has_doubtful_backslash(operand: tree.RawWord) -> bool:
    """In double quotes within double quotes, bash drops some backslashes that it otherwise keeps."""
    inner = [one for piece in operand.pieces if isinstance(piece, tree.DoubleQuoted) for one in piece.pieces]
    return any(isinstance(piece, tree.Text) and "\\" in piece.text for piece in inner)
