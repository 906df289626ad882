"""`set`, `shopt` and `shift`."""

from __future__ import annotations

from guardsh.model.words import NUMBER, Word, any_words
from guardsh.programs.shell_line import LETTERS
from guardsh.reader.builtins.options import split_options
from guardsh.reader.expand import variables
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import NO_BRACES, Value, unknown_value
from guardsh.reader.state.walker import Walker
from guardsh.system.hints import Iterable

# What an option that is not known may turn on or off.
_MATTERING = frozenset(
    ("allexport", "keyword", "errexit", "noglob", "lastpipe", "dotglob", "nocasematch", "extglob", "noclobber")
)


def read_set(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    rest = list(words[1:])
    replaces = False
    while rest and (text := rest[0].text) and text[0] in "-+" and not replaces:
        del rest[0]
        replaces = text == "--" or (text == "-" and bool(rest))
        for letter in text[1:].strip("-"):
            name = LETTERS.get(letter, letter) if letter != "o" else rest.pop(0).text if rest else ""
            switch(walker, [name], text[0] == "-")
    if rest and not replaces and _may_be_options(rest[0]):
        before = walker.state
        switch(walker, [None], True)
        walker.state = walker.state.with_variable("@", (unknown_value("@", "a"), *before.values("@")))
    elif rest or replaces:
        walker.state = walker.state.with_variable("@", (Value(tuple(rest), "a"),))
    walker.settle()


def _may_be_options(word: Word) -> bool:
    is_open = word.unknown or any(gap.kind == NUMBER and gap.negated for gap in word.gaps)
    return word.prefix.startswith(("-", "+")) or (is_open and not word.prefix)


def read_shopt(site: Site, words: tuple[Word, ...]) -> None:
    options, names = split_options(words)
    if "-s" in options or "-u" in options:
        switch(site.walker, [name.text for name in names], "-s" in options)
    site.walker.settle()


def switch(walker: Walker, names: Iterable[str | None], on: bool) -> None:
    """Turns options on or off. None is an option that is not known."""
    for name in names:
        state = walker.state = walker.state.changed()
        if name is None:
            state.options, state.sure_options = state.options | _MATTERING, frozenset()
        elif on:
            state.options, state.sure_options = state.options | {name}, state.sure_options | {name}
        else:
            state.options, state.sure_options = state.options - {name}, state.sure_options - {name}
        if name == "braceexpand" and not on:
            state.options |= {NO_BRACES}
        if on and name in ("allexport", "keyword", None):
            variables.note_exported(walker, f"set -o {name or '…'}")
        if on and name in ("xtrace", None):
            from guardsh.reader.expand.prompts import read_trace_prompt

            read_trace_prompt(walker)


def read_shift(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    text = words[1].text if words[1:] else "1"
    if words[2:]:
        walker.may_abort()
        text = None
    shifted = []
    for value in walker.state.values("@"):
        if text is None or not text.isdecimal():
            shifted.append(unknown_value("@", "a"))
            continue
        count = int(text[:9])
        certain = [index for index, word in enumerate(value.words, 1) if not word.many]
        fewest = sum(not word.many or (word.splits and bool(word.prefix)) for word in value.words)
        shifted += [value] * (fewest < count)  # with too few, nothing is shifted
        many = [index for index, word in enumerate(value.words[:count]) if word.many]
        if many:
            # Of a word that splits, only the first field has its known start. It may also make none.
            rest = tuple(any_words(word.shown(), word.origins) if word.splits else word for word in value.words)
            last = certain[count - 1] if count <= len(certain) else len(rest)
            shifted += [Value(rest[start:], "a") for start in range(many[0], last + 1)]
        elif count <= len(value.words):
            shifted.append(Value(value.words[count:], "a"))
    walker.settle(walker.state.with_variable("@", tuple(dict.fromkeys(shifted))))
