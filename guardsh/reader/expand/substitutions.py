"""Command, process and arithmetic substitution."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.words import ANY, NUMBER, Gap, Word, joined, known, unknown
from guardsh.reader.expand.fields import QUOTED
from guardsh.reader.expand.outcomes import Expander
from guardsh.reader.state.files import note_late_writes
from guardsh.reader.state.streams import Capture, Stream, output_of
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree

_FIRST_DESCRIPTOR = 63


def substitute(
    expansion: Expander, piece: tree.CommandSubstitution | tree.ProcessSubstitution | tree.Arithmetic | tree.Unparsed
) -> Word:
    walker = expansion.walker
    if isinstance(piece, tree.Arithmetic):
        expression = expansion.text(piece.expression)
        if piece.in_brackets and expansion.is_posix():
            if any(mark in piece.expression.outline for mark in ";&|<>\n"):
                walker.unreadable("sh may take a part of `$[…]` for a command or a redirection", expression.shown())
            return unknown("$[…]", expression.origins)
        if "failglob" in walker.state.options:
            walker.may_abort()  # within `${…}`, bash may take the expression for a glob
        negative = walker.evaluate(expression)
        return Word((Gap(NUMBER, "$((…))", negated=negative),))
    if isinstance(piece, tree.Unparsed):
        expansion.segments(tree.RawWord(piece.before, None, 0, 0), QUOTED)
    variables, words = expansion.results.get(id(piece), (None, ()))
    if variables is not walker.state.variables and variables != walker.state.variables:
        span, variables = walker.span, walker.state.variables
        words = _results(expansion, piece)
        expansion.results[id(piece)] = variables, words
        walker.span = span
    return expansion.one_of(words, (id(piece), words), "$(…)")


def _results(
    expansion: Expander, piece: tree.CommandSubstitution | tree.ProcessSubstitution | tree.Unparsed
) -> tuple[Word, ...]:
    if isinstance(piece, tree.CommandSubstitution):
        texts = _output(expansion, piece.body, substitution=True, lasts=piece.in_current_shell).texts()
        texts = (unknown("$REPLY", expansion.feeders),) if piece.gives_reply else texts
        return tuple(dict.fromkeys(map(_without_last_newlines, texts)))
    if isinstance(piece, tree.ProcessSubstitution):
        return (_process(expansion, piece),)
    expansion.walker.unreadable(f"text that bash expands here is not valid: {piece.message}")
    return (unknown("…"),)


def _output(expansion: Expander, body: tree.Command, *, substitution: bool, lasts: bool = False) -> Capture:
    walker = expansion.walker
    if lasts or walker.context.text.startswith(("time ", "time\t", "time("), body.start):
        walker.may_abort()  # before 5.3, bash may find it not valid only when it expands it
    capture = walker.capture()
    start = walker.state.with_streams(capture.as_output())
    if substitution and "errexit" in start.options:
        start.sure_options -= {"errexit"}
    if isinstance(body, tree.Simple) and not body.words and not body.assignments and len(body.redirects) == 1:
        cat = tree.Simple([], [tree.bare_word("cat")], body.redirects)
        cat.start, cat.end = body.start, body.end
        body = cat if body.redirects[0].operator == "<" else body  # `$(<file)`
    if lasts:  # though not in a bash before 5.3, which does not run it
        before = walker.state
        walker.settle(start)
        walker.run(body)
        walker.settle(walker.join(before, walker.either().with_streams({1: before.streams(1)})))
    else:
        walker.subshell(start, lambda: walker.run(body))
    expansion.feeders += capture.parts
    return capture


def _without_last_newlines(text: Word) -> Word:
    if len(text.pieces) > 1 and not text.many:
        text = _with_open_end(text)
    if not text.suffix.endswith("\n") and "\0" not in text.shown():
        return text
    pieces = [piece.replace("\0", "") if isinstance(piece, str) else piece for piece in text.pieces]
    if isinstance(pieces[-1], str):
        pieces[-1] = pieces[-1].rstrip("\n")
    return joined(pieces, text.many)


def _with_open_end(text: Word) -> Word:
    """Unknown text at the end may be empty, and then the line breaks before it are dropped too."""
    pieces = list(text.pieces)
    tail: list[str | Gap] = []
    while pieces and (not last.strip("\n") if isinstance(last := pieces[-1], str) else last.kind == ANY):
        tail.insert(0, pieces.pop())
    if pieces and isinstance(last := pieces[-1], str):
        pieces[-1] = last.rstrip("\n")
        tail.insert(0, last[len(last.rstrip("\n")) :])
    end = joined(tail)
    if len(end.pieces) < 2 + end.suffix.endswith("\n"):
        return text
    return joined((*pieces, *unknown(end.shown().strip(), end.origins, end.nature).pieces))


def _process(expansion: Expander, piece: tree.ProcessSubstitution) -> Word:
    walker = expansion.walker
    if piece.direction == "<":
        before = walker.state
        stream = _output(expansion, piece.body, substitution=False).as_input()
        note_late_writes(walker, before)
    else:
        capture = walker.capture()
        stream = Stream(capture=capture)
        if expansion.readers is None:
            read_fed(walker, piece.body, capture, [])
        else:
            expansion.readers.append((piece.body, capture))
    # The same descriptor in each round of a loop, and another for each substitution.
    descriptor = _FIRST_DESCRIPTOR + walker.number("descriptor", piece)
    walker.state = walker.state.with_streams({descriptor: (stream,)})
    return known(f"/dev/fd/{descriptor}")


def read_fed(walker: Walker, body: tree.Command, capture: Capture, writers: list[Part]) -> None:
    """Reads the command of a `>(…)`. Where nothing was redirected into it, `writers` were given its name."""
    stream = capture.as_input() if capture.parts else Stream((output_of(writers),), tuple(writers))
    succeeded, failed = walker.state, walker.failed
    walker.subshell(walker.either().with_streams({0: (stream,)}), lambda: walker.run(body))
    note_late_writes(walker, succeeded)
    walker.state, walker.failed = succeeded.with_files_of(walker.state), failed.with_files_of(walker.state)
