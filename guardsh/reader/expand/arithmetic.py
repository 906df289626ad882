"""What evaluating arithmetic does besides giving a number: it assigns, and it runs commands in subscripts."""

from __future__ import annotations

from guardsh.model.words import ANY, NUMBER, OVERRIDE, Gap, Word, split_word
from guardsh.reader.expand import variables
from guardsh.reader.expand.outcomes import Expander
from guardsh.reader.state.shell import SET_UNASKED, Value, union
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree

MAX_INDIRECTION = 50  # variables whose text names another variable

_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")
_STEPS = ("++", "--")
_BINARY = ("+", "-", "*", "<", ">", "<=", ">=", "==", "!=", "&", "|", "^", "&&", "||", "<<", ">>", ",")
_DIVISIONS = ("/", "%", "/=", "%=")
_OPERATORS = frozenset((*_ASSIGNMENTS, *_STEPS, *_BINARY, *_DIVISIONS, "**"))
_CLOSERS = {"(": ")", "[": "]", "?": ":"}
_SPACED = {ord(mark): f"\0{mark}\0" for mark in "+-*/%<>=!&|^~?:,;()[]$`\"' \t\n"}
_MAY_GO_NEGATIVE = ("-", "~", "<<", "**")


def evaluate_syntax(
    expansion: Expander, expression: tree.RawWord, *, aborts: bool = True, clauses: slice | None = None
) -> None:
    """`clauses` picks some of the three in a `for ((…))`."""
    walker = expansion.walker
    texts = expansion.texts(expression)
    start, ends = walker.state, []
    for text in texts:
        walker.state = start
        for clause in split_word(text, ";")[clauses] if clauses else [text]:
            evaluate(walker, clause, aborts=aborts)
        ends.append(walker.state)
    walker.state = walker.join(*ends)


def evaluate(walker: Walker, expression: Word, *, aborts: bool = True) -> bool:
    """Reads the expression, and says whether its value may be negative.

    `aborts`: an error in it ends the line, as in `$((…))`, and not only the command, as in `((…))`.
    """
    before = walker.state
    negative, fails = _evaluate(walker, expression, ())
    if fails:
        walker.maybe(before)
        if aborts:
            walker.may_abort()
    return negative


def _evaluate(walker: Walker, expression: Word, seen: tuple[str, ...]) -> tuple[bool, bool]:
    """Whether the value may be negative, and whether there may be an error."""
    text = "".join(piece if isinstance(piece, str) else "0" for piece in expression.pieces)
    walker.budget.spend(5 + len(text) // 2)
    tokens = _tokens_of(text)
    fails = _may_fail(tokens) or any(gap.kind != NUMBER for gap in expression.gaps)
    may_overflow = any(len(token) > 9 and token[0].isdigit() for token in tokens)
    negative = may_overflow or any(mark in text for mark in _MAY_GO_NEGATIVE)
    negative |= any(gap.kind == ANY or gap.negated for gap in expression.gaps)
    if "[" in text:
        walker.expand_again(expression)
    is_open = any(gap.kind == ANY or not (gap.kind == NUMBER or gap.origins) for gap in expression.gaps)
    if is_open and not walker.context.lenient:
        _may_assign_any(walker)
    assigned: dict[str, bool] = {}
    for before, name, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if not name.isidentifier():
            continue
        if after == "[":
            if any(token in _ASSIGNMENTS or token in _STEPS for token in tokens):
                assigned[name] = True
        elif after in _ASSIGNMENTS or after in _STEPS or before in _STEPS:
            assigned.setdefault(name, False)
        if after != "=" and name not in seen and len(seen) < MAX_INDIRECTION:
            for word in _words_of(walker, name):
                inner_negative, inner_fails = _evaluate(walker, word, (*seen, name))
                negative, fails = negative or inner_negative, fails or inner_fails
        fails |= after != "=" and (name in seen or _may_be_unbound(walker, name))
    start = walker.state
    for name, subscripted in assigned.items():
        result = Value((Word((Gap(NUMBER, "$" + name, negated=negative),)),))
        variables.assign(walker, name, (result,), subscripted=subscripted)
    if seen or any(mark in tokens for mark in ("&&", "||", "?")):
        walker.state = walker.join(start, walker.state)
    return negative, fails


def _may_assign_any(walker: Walker) -> None:
    """Unknown text may be an assignment, which can only give a number."""
    state, numbered = walker.state, {}
    walker.budget.spend(5 * len(state.variables))
    for name, values in state.variables.items():
        if name.isidentifier() and name not in SET_UNASKED:
            result = Word((Gap(NUMBER, "$" + name, negated=True, nature=OVERRIDE),))
            plain = [one for one in values if not set("nr").intersection(one.attributes)]
            assigned = (Value((result, *variables.later_elements(one)), one.attributes) for one in plain)
            numbered[name] = union(values, tuple(assigned))
    walker.state = state.changed(variables=state.variables | numbered, overriding=True)


def _may_be_unbound(walker: Walker, name: str) -> bool:
    """Whether `set -u` may make reading the variable an error."""
    state = walker.state
    return "nounset" in state.options and not all(one.words and not one.words[0].many for one in state.values(name))


def _words_of(walker: Walker, name: str) -> list[Word]:
    """The texts in a variable, each of which bash evaluates in turn. One that nothing has set counts as 0."""
    state = walker.state
    if name in ("_", "BASH_REMATCH") and any(mark in walker.found.command for mark in ("[$(", "[`")):
        walker.unreadable("bash evaluates text of an earlier command, which may hold a command", name)
    if not state.has(name):
        return []
    walker.budget.spend(10)
    return [word for value in state.values(name) for word in value.words]


def constant(expansion: Expander, expression: Word) -> int | None:
    """The value of a plain number, or of a variable that holds one."""
    text = (expression.text or "").strip()
    if text.isidentifier():
        words = expansion.variable(text).words
        text = (words[0].text or "") if words else "0"
    digits = text.removeprefix("-")
    plain = digits.isascii() and digits.isdecimal() and len(digits) < 10 and (digits == "0" or digits[0] != "0")
    return int(text) if plain else None


def _tokens_of(text: str) -> list[str]:
    tokens: list[str] = []
    for token in filter(None, text.translate(_SPACED).split("\0")):
        if tokens and tokens[-1] + token in _OPERATORS:
            tokens[-1] += token
        else:
            tokens.append(token)
    return [token for token in tokens if not token.isspace()]


def _may_fail(tokens: list[str]) -> bool:
    """False only for a well-formed expression that divides by nothing but numbers other than 0."""
    closers: list[str] = []
    wants_operand = True
    padded = ["(", "(", *tokens, ")"]
    for earlier, last, token, following in zip(padded, padded[1:], tokens, padded[3:], strict=False):
        if wants_operand:
            wants_operand = not (token.isidentifier() or _is_number(token))
            fits = not wants_operand or token in ("+", "-", "!", "~", "(")
            fits |= token in _STEPS and following.isidentifier()
        elif closers[-1:] == [token]:
            wants_operand, fits = closers.pop() == ":", True
        else:
            wants_operand = token not in _STEPS
            fits = _fits_after_operand(earlier, last, token, following)
        if not fits:
            return True
        if token in _CLOSERS:
            closers.append(_CLOSERS[token])
    return bool(tokens) and (wants_operand or bool(closers))


def _fits_after_operand(earlier: str, last: str, token: str, following: str) -> bool:
    if token in _DIVISIONS and (following == "0" or not _is_number(following)):
        return False
    if token in _ASSIGNMENTS:
        return last.isidentifier() and earlier in ("(", ",", "[", "?", *_ASSIGNMENTS)
    if token in _STEPS or token == "[":
        return last.isidentifier() and earlier not in _STEPS
    return token in _BINARY or token in _DIVISIONS or token == "?"


def _is_number(token: str) -> bool:
    return token.isascii() and token.isdecimal() and (token == "0" or token[0] != "0")
