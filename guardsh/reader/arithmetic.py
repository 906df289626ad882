"""What evaluating arithmetic does besides giving a number: it assigns, and it runs commands in subscripts."""

from __future__ import annotations

from guardsh.reader import variables
from guardsh.reader.expansion import expand_again
from guardsh.reader.state import Value, union
from guardsh.values import ANY, NUMBER, Gap, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.expansion import Expansion
    from guardsh.reader.walker import Walker
    from guardsh.syntax import tree

_SPACED = {ord(mark): f" {mark} " for mark in "+-*/%<>=!&|^~?:,;()[]$`\"'"}
_UPDATES = ("+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--")


def evaluate_syntax(expansion: Expansion, expression: tree.Word) -> None:
    walker = expansion.walker
    texts = expansion.texts(expression)
    start, ends = walker.state, []
    for text in texts:
        walker.state = start
        evaluate(walker, text)
        ends.append(walker.state)
    walker.state = walker.join(ends)


def evaluate(walker: Walker, expression: Word, seen: tuple[str, ...] = ()) -> bool:
    """Reads the expression, and says whether its value may be negative."""
    text = "".join(piece if isinstance(piece, str) else "0" for piece in expression.pieces)
    negative = "-" in text or "~" in text or any(gap.kind == ANY or gap.negated for gap in expression.gaps)
    if text.isdecimal():
        return negative
    if "[" in text:
        expand_again(walker, expression)
    tokens = text.translate(_SPACED).split()
    walker.budget.spend(5 + len(tokens))
    conditional = bool(seen) or any(mark in text for mark in ("&&", "||", "?"))
    assigned: dict[str, bool] = {}
    for index, name in enumerate(tokens):
        if not name.isidentifier():
            continue
        after = "".join(tokens[index + 1 : index + 4])
        replaces = after.startswith("=") and not after.startswith("==")
        if after.startswith("["):
            if "=" in text or "++" in text or "--" in text:
                assigned[name] = True
        elif replaces or after.startswith(_UPDATES) or "".join(tokens[max(index - 2, 0) : index]) in ("++", "--"):
            assigned.setdefault(name, False)
        if not replaces and name not in seen and len(seen) < 50:
            for word in _words_of(walker, name):
                negative |= evaluate(walker, word, (*seen, name))
    for name, subscripted in assigned.items():
        before = walker.state.values(name)
        result = Value((Word((Gap(NUMBER, "$" + name, negated=negative),)),))
        variables.assign(walker, name, (result,), subscripted=subscripted)
        if conditional:
            walker.state = walker.state.with_variable(name, union(before, walker.state.values(name)))
    return negative


def _words_of(walker: Walker, name: str) -> list[Word]:
    """The texts in a variable, each of which bash evaluates in turn. One that nothing has set counts as 0."""
    state = walker.state
    if name not in state.variables and name not in state.inherited:
        return []
    walker.budget.spend(10)
    return [word for value in state.values(name) for word in value.words]


def constant(expansion: Expansion, expression: Word) -> int | None:
    """The value of a plain number, or of a variable that holds one."""
    text = (expression.text or "").strip()
    if text.isidentifier():
        words = expansion.variable(text).words
        text = (words[0].text or "") if words else "0"
    digits = text.removeprefix("-")
    plain = digits.isascii() and digits.isdecimal() and len(digits) < 10 and (digits == "0" or digits[0] != "0")
    return int(text) if plain else None
