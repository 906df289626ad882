"""Branches and loops. Every branch is read, and a loop until another round would show nothing new."""

from __future__ import annotations

from guardsh.model.globs import is_exact, matched_lengths
from guardsh.model.paths import SOMEWHERE
from guardsh.model.words import EMPTY, Word, known, unknown
from guardsh.reader.expand import arithmetic, variables
from guardsh.reader.expand.expansion import Expansion
from guardsh.reader.flow import redirections
from guardsh.reader.flow.dialects import also_as_dash
from guardsh.reader.flow.site import begin
from guardsh.reader.flow.tests import prune_by_test
from guardsh.reader.state.process import Jumps
from guardsh.reader.state.shell import ZSH, State, Value, differing, enclosing, merged_word, or_unknown, union
from guardsh.reader.state.streams import SOME_LINES
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree
from guardsh.system.hints import Any, Callable

EXACT_ROUNDS = 3  # after these, what still changes in a loop becomes unknown
UNROLLING_STEPS = 100_000  # a `for` goes item by item only while the budget has more than these left
MAX_UNROLLED = 200

_INSTANT = frozenset(("", "&", "(&)", "wait", "echo", "printf", "disown", ":", "true", "let"))
_NUMERIC_TESTS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")


def _begin(walker: Walker, node: tree.Command) -> Expansion:
    begin(walker, node)
    return Expansion(walker, tests=isinstance(node, (tree.Case, tree.Conditional)))


def _if(walker: Walker, node: tree.If) -> None:
    ends = []
    for index, (condition, body) in enumerate(node.branches):
        with walker.inside(conditions=1, branches=index > 0):
            walker.run(condition)
        otherwise = walker.failed
        ends.append(_branch(walker, walker.state, body))
        walker.settle(otherwise)
    walker.settle(walker.join(*ends, _branch(walker, otherwise, node.otherwise) if node.otherwise else otherwise))


def _branch(walker: Walker, start: State, body: tree.Command) -> State:
    walker.settle(start)
    with walker.inside(branches=1):
        walker.run(body)
    return walker.either()


def _case(walker: Walker, node: tree.Case) -> None:
    expansion = _begin(walker, node)
    subjects = expansion.texts(node.subject)
    before = walker.state
    globs = [[glob for pattern in patterns for glob in expansion.globs(pattern)] for patterns, _, _ in node.items]
    start = walker.join(walker.state, before)  # the patterns after one that matches are not expanded
    falling = None
    ends = []
    for patterns, (written, body, ending) in zip(globs, node.items, strict=True):
        matches = _known_match(walker, subjects, patterns) if walker.context.lenient else None
        entry = start.unreachable() if matches is False else start
        if ending == ";;" and (matches or any(map(_is_star, written))):
            start = start.unreachable()
        ends.append(_branch(walker, walker.join(entry, falling or entry), body))
        falling = ends[-1] if ending == ";&" else None
        if ending == ";;&":
            start = walker.join(start, ends[-1])
    walker.settle(walker.join(*ends, start))


def _is_star(pattern: tree.RawWord) -> bool:
    return all(isinstance(piece, tree.Text) and (piece.text, piece.quoted) == ("*", False) for piece in pattern.pieces)


def _known_match(walker: Walker, subjects: list[Word], globs: list[Word]) -> bool | None:
    """Whether one of the globs matches the subject, where that can be told."""
    text = subjects[0].text
    if text is None or len(subjects) > 1 or "nocasematch" in walker.state.options or not all(map(is_exact, globs)):
        return None
    return any(len(text) in matched_lengths(glob, text, walker.budget) for glob in globs)


def _round(walker: Walker, body: Callable[[], None], jumps: Jumps) -> State:
    """Reads one round, and gives the state in which the next would start."""
    walker.process.loops.append(jumps)
    body()
    walker.process.loops.pop()
    end = walker.join(walker.either(), *jumps.again)
    jumps.again.clear()
    return end


def repeat(walker: Walker, body: Callable[[], None], jumps: Jumps) -> State:
    """Reads any number of rounds, none included, and gives the state between two of them."""
    start = walker.state
    given_up: set[object] = set()
    rounds = 0
    while True:
        walker.settle(start)
        with walker.inside(loops=1):
            merged = walker.join(start, _round(walker, body, jumps))
        rounds += 1
        if rounds >= EXACT_ROUNDS:
            merged = _widened(walker, start, merged, given_up)
        if merged is start or not _differs(walker, start, merged, rounds):
            return merged
        start = merged


def _differs(walker: Walker, one: State, other: State, rounds: int) -> bool:
    if differing(one.variables, other.variables, walker.budget) or one.cwds != other.cwds:
        return True
    if (one.options, one.sure_options, one.exported) != (other.options, other.sure_options, other.exported):
        return True
    if (one.functions, one.files, one.hidden, one.marks) != (other.functions, other.files, other.hidden, other.marks):
        return True
    # Each round opens its streams anew, so these would never settle.
    same = (one.descriptors, one.aliases, one.hashed) == (other.descriptors, other.aliases, other.hashed)
    return rounds < EXACT_ROUNDS and not same


def _widened(walker: Walker, start: State, merged: State, given_up: set[object]) -> State:
    def widened(key: object, name: str, before: tuple[Value, ...], values: tuple[Value, ...]) -> tuple[Value, ...]:
        again = key in given_up
        given_up.add(key)
        return union(before, or_unknown(name, values, kept=0)) if again else or_unknown(name, values)

    state = merged.changed(variables=dict(merged.variables), hidden=dict(merged.hidden), files=dict(merged.files))
    for name in differing(start.variables, merged.variables, walker.budget):
        state.variables[name] = widened(name, name, start.values(name), merged.values(name))
    for key in differing(start.hidden, merged.hidden, walker.budget):
        state.hidden[key] = widened(key, key[1], start.saved(key), merged.saved(key))
    for path in differing(start.files, merged.files, walker.budget):
        state.files[path] = start.files[path] if ("file", path) in given_up else (*merged.files[path], unknown("…"))
        given_up.add(("file", path))
    if start.cwds != merged.cwds:
        folder = (enclosing(merged.cwds),)
        state.cwds = (SOMEWHERE,) if ("cd",) in given_up and folder != start.cwds else folder
        given_up.add(("cd",))
    return state


def _while(walker: Walker, node: tree.While) -> None:
    jumps = Jumps()

    def body() -> None:
        with walker.inside(conditions=1):
            walker.run(node.condition)
        going_on, ended = (walker.failed, walker.state) if node.until else (walker.state, walker.failed)
        jumps.out.append(ended)
        walker.settle(going_on)
        walker.run(node.body)

    repeat(walker, body, jumps)
    if _is_constant(node.condition, not node.until):
        _check_endless(walker, node)
    walker.settle(walker.join(*jumps.out))


def _is_constant(test: tree.Command, truth: bool) -> bool:
    if isinstance(test, tree.ArithmeticCommand):
        return test.expression.outline.strip() == str(int(truth))
    if isinstance(test, tree.Conditional):
        return truth and all(operator == "-n" and words[0].plain for operator, words in test.tests)
    words = [word.plain for word in test.words] if isinstance(test, tree.Simple) else []
    if truth and all(words) and (words[:1], len(words)) in ((["["], 3), (["test"], 2)):
        return True
    return len(words) == 1 and (words[0] or "").rpartition("/")[2] in ((":", "true") if truth else ("false",))


def _check_endless(walker: Walker, node: tree.While | tree.ArithmeticFor) -> None:
    """For a loop without end: notices one that starts jobs and waits for nothing, as `while :; do … & done` does."""
    steps = _steps(node.body)
    waits = {"&", "wait"} <= steps and "disown" not in steps
    if steps & {"&", "(&)"} and steps <= _INSTANT and not waits:
        from guardsh.reader.flow.code import notice

        _begin(walker, node)
        notice(walker, "cmd.halt", "it starts processes without end")


def _steps(command: tree.Command) -> set[str]:
    """The names of what it runs, with "&" for a job, and "(&)" for one that a subshell leaves behind."""
    if isinstance(command, tree.Sequence):
        return {step for one in command.commands for step in _steps(one)}
    if isinstance(command, tree.Redirected):
        return _steps(command.body)
    if isinstance(command, tree.Subshell):
        inner = _steps(command.body)
        return {"?"} if {"&", "wait"} <= inner else {"(&)" if step == "&" else step for step in inner - {"wait"}}
    if isinstance(command, tree.If) and not command.otherwise:
        return {"" if _is_constant(test, False) else "?" for test, _ in command.branches}
    if isinstance(command, tree.Simple):
        return {command.words[0].plain or "?" if command.words else ""}
    return {"&" if isinstance(command, tree.Background) else "" if isinstance(command, tree.ArithmeticCommand) else "?"}


def _arithmetic_for(walker: Walker, node: tree.ArithmeticFor) -> None:
    jumps = Jumps()

    def body() -> None:
        # The step, which does not come before the first round, and the test.
        before = walker.state
        arithmetic.evaluate_syntax(_begin(walker, node), node.expressions, aborts=False, clauses=slice(1, None))
        walker.settle(walker.join(before, walker.state))
        jumps.out.append(walker.state)
        walker.run(node.body)

    arithmetic.evaluate_syntax(_begin(walker, node), node.expressions, aborts=False, clauses=slice(1))
    repeat(walker, body, jumps)
    if node.expressions.outline.replace(" ", "").split(";")[1:2] in ([""], ["1"]):
        _check_endless(walker, node)
    walker.settle(walker.join(*jumps.out))


def _for(walker: Walker, node: tree.For) -> None:
    expansion = _begin(walker, node)
    lists = [value.words for value in walker.state.values("@")] if node.words is None else expansion.lists(node.words)
    jumps = Jumps()

    def read(items: tuple[Word, ...]) -> None:
        start = walker.state
        if node.select:
            variables.forget(walker, "REPLY", voids=False)
            for stream in start.streams(0):
                stream.take(node, SOME_LINES)
            _any_rounds(walker, node, [EMPTY, *items], jumps)
        elif items:
            _each_item(walker, node, items, jumps)
        else:
            walker.settle(start.unreachable())
            _any_rounds(walker, node, [EMPTY], jumps)
            walker.settle(start)
        jumps.out.append(walker.state)

    walker.each_way(lists, read)
    walker.settle(walker.join(*jumps.out))


def _each_item(walker: Walker, node: tree.For, items: tuple[Word, ...], jumps: Jumps) -> None:
    for index, item in enumerate(items):
        rest = len(items) - index
        if rest > MAX_UNROLLED or (rest > 1 and walker.budget.left < UNROLLING_STEPS):
            _any_rounds(walker, node, [merged_word("$" + node.name, items[index:])], jumps)
            return
        if item.many:
            _any_rounds(walker, node, [item.single()], jumps)
        else:
            _assign_item(walker, node.name, [item])
            walker.settle(_round(walker, lambda: walker.run(node.body), jumps))


def _assign_item(walker: Walker, name: str, items: list[Word]) -> None:
    before = walker.state
    variables.assign(walker, name, tuple(Value((item.single(),)) for item in items))
    if any("n" in value.attributes for value in before.values(name)):
        # The loop points a reference at each item in turn.
        pointed = before.with_variable(name, tuple(Value((item.single(),), "n") for item in items))
        walker.state = pointed if len(before.values(name)) == 1 else walker.join(pointed, walker.state)


def _any_rounds(walker: Walker, node: tree.For, items: list[Word], jumps: Jumps) -> None:
    def body() -> None:
        _assign_item(walker, node.name, items)
        walker.run(node.body)

    walker.settle(repeat(walker, body, jumps))


def _arithmetic_command(walker: Walker, node: tree.ArithmeticCommand) -> None:
    before = walker.state
    arithmetic.evaluate_syntax(_begin(walker, node), node.expression, aborts=False)
    walker.settle()
    also_as_dash(walker, node, before)


def _conditional(walker: Walker, node: tree.Conditional) -> None:
    expansion = _begin(walker, node)
    before = walker.state
    for operator, words in node.tests:
        for text in [text for word in words for text in expansion.texts(word)]:
            if operator in _NUMERIC_TESTS:
                arithmetic.evaluate(walker, text, aborts=False)
            elif operator == "-v":
                variables.test_if_set(walker, text)
    walker.settle(walker.join(walker.state, before))  # `&&` and `||` may skip a test
    negated = "!" in walker.context.text[node.start : node.end].replace("!=", "")
    if walker.context.lenient and len(node.tests) == 1 and not negated:
        operator, words = node.tests[0]
        sides = [expansion.globs(word) if index else expansion.texts(word) for index, word in enumerate(words)]
        if all(len(side) == 1 for side in sides):
            operands = [side[0] for side in sides]
            operands.insert(len(operands) - 1, known(operator))
            prune_by_test(walker, operands)
    also_as_dash(walker, node, before)


def _redirected(walker: Walker, node: tree.Redirected) -> None:
    redirects, before = node.redirects, walker.state
    if ZSH in walker.state.options:
        from guardsh.reader.flow.zsh import without_bangs

        redirects = without_bangs(redirects, [])
    opened = redirections.Opened(_begin(walker, node).walker, redirects)
    if opened.writes or opened.reads:
        part = walker.new_part()
        part.writes, part.reads, part.outputs = opened.writes, opened.reads, opened.writes
        part.appends = opened.appends
        part.needs_allow &= bool(opened.writes)
        walker.add(part)
    walker.settle()
    walker.run(node.body)
    opened.close()
    also_as_dash(walker, node, before)


READERS: dict[type, Callable[[Walker, Any], None]] = {
    tree.If: _if,
    tree.Case: _case,
    tree.While: _while,
    tree.For: _for,
    tree.ArithmeticFor: _arithmetic_for,
    tree.ArithmeticCommand: _arithmetic_command,
    tree.Conditional: _conditional,
    tree.Redirected: _redirected,
}
