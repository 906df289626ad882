"""`alias` and `hash -p`, which make a name run something else."""

from __future__ import annotations

from guardsh.model.words import ANY, Word
from guardsh.reader.builtins.options import split_options
from guardsh.reader.flow.code import calling
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import union
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree
from guardsh.syntax.parser import CLOSING_WORDS, OPENING_WORDS
from guardsh.system.hints import Callable


def read_alias(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    state = walker.state.changed()
    for word in split_options(words)[1]:
        name, equals, _ = word.prefix.partition("=")
        if equals and name in OPENING_WORDS | CLOSING_WORDS | {"!", "time"}:
            walker.unreadable("it makes a reserved word an alias, which changes how the rest is parsed", word.shown())
        elif equals:
            # Bash expands an alias when it reads a line, so an older one may still be in a function or on this line.
            state.aliases = {**state.aliases, name: union(state.aliases.get(name, ()), (word.after(len(name) + 1),))}
        elif word.has(ANY):
            walker.unreadable("it defines an alias that is not known", word.shown())
    walker.settle(state)


def read_hash(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    options, names = split_options(words)
    state = walker.state.changed()
    for name in names if "-p" in options else ():
        if name.text is None:
            walker.unreadable("it makes a name that is not known run another program", name.shown())
        state.hashed = {**state.hashed, name.shown(): union(state.hashed.get(name.shown(), ()), (options["-p"],))}
    walker.settle(state)


def read_aliased(walker: Walker, node: tree.Simple, read_as_written: Callable[[], None]) -> None:
    """Whether aliases expand depends on options, start-up files and line breaks, so both ways are read."""
    first, text = node.words[0], walker.context.text
    name = first.plain or text[first.start : first.end]
    expanding = walker.open.activations_of("alias " + name)
    ways: list[str | None] = [None]
    for meaning in () if expanding else filter(None, walker.state.aliases.get(name, ())):
        if meaning.has(ANY):
            walker.unreadable("it is an alias for text that is not known", name)
        elif _reaches_beyond(walker, meaning, node):
            walker.unreadable("it is an alias that changes how the text around it is parsed", name)
        ways += _expansions(walker, walker.with_holes(meaning), node, 0)

    def read(expanded: str | None) -> None:
        if expanded is None:
            read_as_written()
            return
        with calling(walker, "alias " + name):
            walker.run_text(walker.nested(text[node.start : first.start] + expanded))

    walker.each_way(ways, read)


def _reaches_beyond(walker: Walker, meaning: Word, node: tree.Simple) -> bool:
    """An alias is read within its own command, which leaves out a here-document and the rest of a list or a line."""
    text = meaning.shown()
    is_list = any(mark in text for mark in (";", "\n", "&", "||"))
    has_document = "<<" in text.replace("<<<", "") or any(one.operator in ("<<", "<<-") for one in node.redirects)
    around = walker.context.text[: node.start].rstrip()[-1:] + walker.context.text[node.end :].lstrip(" \t")[:1]
    hides_rest = " #" in " " + text or text.endswith("\\")
    return has_document or hides_rest or (is_list and any(mark in around for mark in "|&!"))


def _expansions(walker: Walker, meaning: str, node: tree.Simple, index: int) -> list[str]:
    """The command's text from its word at `index`, with that replaced. After a trailing blank, so may the next be."""
    text = walker.context.text
    walker.budget.spend(20)
    found = [meaning + text[node.words[index].end : node.end]]
    if meaning.endswith((" ", "\t")) and index + 1 < len(node.words):
        following = node.words[index + 1]
        for inner in walker.state.aliases.get(text[following.start : following.end], ()):
            if inner:
                found += [meaning + rest for rest in _expansions(walker, walker.with_holes(inner), node, index + 1)]
    return found
