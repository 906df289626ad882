"""`test`, `true` and `false`."""

from __future__ import annotations

from guardsh.model.words import Word
from guardsh.reader.flow.site import Site
from guardsh.reader.flow.tests import prune, prune_by_test


def read_true(site: Site, words: tuple[Word, ...]) -> None:
    if site.walker.context.lenient:
        prune(site.walker, True)


def read_false(site: Site, words: tuple[Word, ...]) -> None:
    if site.walker.context.lenient:
        prune(site.walker, False)


def read_bracket(site: Site, words: tuple[Word, ...]) -> None:
    read_test(site, words[:-1] if words[-1].text == "]" else words)


def read_test(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    for index, word in enumerate(words[:-1]):
        if word.text == "-v":
            from guardsh.reader.expand.variables import test_if_set

            test_if_set(walker, words[index + 1])
    walker.settle()
    if walker.context.lenient:
        prune_by_test(walker, words[1:])
