"""A simple command: its words, redirections and assignments, and whether it is a function, a builtin or a program."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.words import Budget, PastBound, Word, any_words, known
from guardsh.reader.builtins.dispatch import read_builtin
from guardsh.reader.commands.launch import read_program
from guardsh.reader.expand.plain import plain_words
from guardsh.reader.flow.site import Site, begin
from guardsh.reader.state.shell import DIALECTS
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.expand.expansion import Expansion


class _Site(Site):
    def run(self, words: tuple[Word, ...], *, functions: bool = True) -> None:
        self.walker.settle()
        if not words:
            self.add_redirections()
        elif functions and words[0].text in self.walker.state.functions:
            from guardsh.reader.flow.functions import read_call

            read_call(self, words)
        elif not read_builtin(self, words):
            self.start(words)

    def start(self, words: tuple[Word, ...]) -> None:
        read_program(self, words)


def read_started(walker: Walker, words: tuple[Word, ...]) -> None:
    """A program that is started with exactly these words."""
    _Site(walker).start(words)


def read_simple(walker: Walker, node: tree.Simple) -> None:
    begin(walker, node)
    if walker.state.options.isdisjoint(DIALECTS):
        _read_with_aliases(walker, node)
    else:
        from guardsh.reader.flow.dialects import also_as_dash, as_bash

        before = walker.state
        _read_with_aliases(walker, as_bash(walker, node))
        also_as_dash(walker, node, before)
    process = walker.process
    if process.volatile or process.traps_each_command or (process.traps and _may_end(node)):
        from guardsh.reader.flow.traps import note_progress

        note_progress(walker)
    if "errexit" in walker.failed.options and not walker.open.conditions:
        _may_exit(walker)


def _read_with_aliases(walker: Walker, node: tree.Simple) -> None:
    if walker.state.aliases and node.words:
        from guardsh.reader.builtins.aliases import read_aliased

        read_aliased(walker, node, lambda: _read_as_written(walker, node))
    else:
        _read_as_written(walker, node)


def _may_end(node: tree.Simple) -> bool:
    """A shell is not taken to end between setting a trap and the assignments that follow."""
    return bool(node.words) and node.words[0].plain != "trap"


def _may_exit(walker: Walker) -> None:
    failed = walker.failed
    if failed is walker.state and walker.process.traps:
        return  # the traps have been told of this state, unless it is one between mere assignments
    walker.may_exit(failed)
    if failed is not walker.state and "errexit" in failed.sure_options:
        walker.failed = failed.unreachable()


def _read_as_written(walker: Walker, node: tree.Simple) -> None:
    try:
        has_only_words = not (node.assignments or node.redirects or "keyword" in walker.state.options)
        plain = plain_words(walker, node.words) if has_only_words else None
        if plain is None:
            from guardsh.reader.expand.expansion import Expansion

            expansion = Expansion(walker, defers=True, tests=bool(node.words) and node.words[0].plain in ("test", "["))
            lists = expansion.lists(node.words)
    except PastBound:
        _read_start_only(walker, node)
        raise
    if plain is None:
        _read_expanded(walker, node, expansion, lists)
    else:
        _Site(walker).run(plain)


def _read_expanded(walker: Walker, node: tree.Simple, expansion: Expansion, lists: list[tuple[Word, ...]]) -> None:
    if "keyword" in walker.state.options:
        walker.forget_all()  # any word may assign
        lists += [tuple(word for word in words if not _looks_assigned(word)) for words in lists]
    if node.assignments and not node.words:
        from guardsh.reader.expand.assignments import read_assignment

        for assignment in node.assignments:
            read_assignment(expansion, assignment)
    opened = None
    if node.redirects:
        from guardsh.reader.flow.redirections import Opened

        opened = Opened(walker, node.redirects)
    site = _Site(walker, expansion.feeders, opened)
    if len(lists) == 1:
        _run(site, expansion, node, lists[0])
    else:
        _run_each(site, expansion, node, lists)
    if opened:
        opened.close()
    for body, capture in expansion.readers or ():
        from guardsh.reader.expand.substitutions import read_fed

        read_fed(walker, body, capture, site.parts)


def _read_start_only(walker: Walker, node: tree.Simple) -> None:
    """Words that cost too much to expand may be anything, which a Refuse of their program must see."""
    plain = [word.plain for word in node.words[:20]]
    start = [known(text) for text in plain[: (*plain, None).index(None)] if text]
    is_current = walker.span == (walker.context.span or (node.start, node.end))
    if start and is_current and walker.budget is not walker.script_budget:
        walker.budget = Budget(1000)
        try:
            _Site(walker).run((*start, any_words("…")), functions=False)
        finally:
            walker.budget = Budget(0)


def _looks_assigned(word: Word) -> bool:
    name, equals, _ = word.prefix.partition("=")
    return bool(equals) and name.isidentifier()


def _run_each(site: Site, expansion: Expansion, node: tree.Simple, lists: list[tuple[Word, ...]]) -> None:
    outcomes: list[Part] = []

    def read(words: tuple[Word, ...]) -> None:
        count = len(site.parts)
        _run(site, expansion, node, words)
        outcomes.extend(site.parts[count:][-1:])

    site.walker.each_way(lists, read)
    for part in outcomes:
        part.outcomes = outcomes


def _run(site: Site, expansion: Expansion, node: tree.Simple, words: tuple[Word, ...]) -> None:
    if node.assignments and node.words:
        from guardsh.reader.commands.prefixes import run_with_assignments

        run_with_assignments(site, expansion, node.assignments, words)
    else:
        site.run(words)
