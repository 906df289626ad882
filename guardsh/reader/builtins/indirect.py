"""Builtins that run their arguments: `command`, `builtin`, `exec`, and rarer ones."""

from __future__ import annotations

from guardsh.model.words import Word, joined
from guardsh.reader.builtins.options import split_options
from guardsh.reader.expand.variables import assign_named
from guardsh.reader.flow.code import read_code
from guardsh.reader.flow.site import Site
from guardsh.reader.state.process import Jumps
from guardsh.reader.state.shell import unknown_value


def read_command(site: Site, words: tuple[Word, ...]) -> None:
    options, operands = split_options(words)
    if "-v" in options or "-V" in options:
        from guardsh.reader.commands.outputs import read_output

        read_output(site, site.add_inert(words))
    else:
        with site.walker.inside(site.walker.context):
            site.run(tuple(operands), functions=False)


def read_exec(site: Site, words: tuple[Word, ...]) -> None:
    options, operands = split_options(words)
    if operands and "-c" in options:
        from guardsh.reader.commands.children import cleared, run_words

        run_words(site, site.walker.context, cleared(site.walker.state), tuple(operands))
    elif operands:
        site.start(tuple(operands))
        site.walker.process.jumps += 1
    else:
        part = site.add_inert(words)
        if site.opened:
            site.opened.keep(part)


def read_jobs(site: Site, words: tuple[Word, ...]) -> None:
    options, operands = split_options(words)
    if "-x" in options:
        site.run(tuple(operands))
    else:
        from guardsh.reader.commands.outputs import read_output

        read_output(site, site.add_inert(words))


def read_enable(site: Site, words: tuple[Word, ...]) -> None:
    part = site.add_inert(words)
    site.print_unknown(part)
    options, operands = split_options(words)
    if operands and options:
        part.unreadable = "it changes what the shell's builtins are"


def read_fc(site: Site, words: tuple[Word, ...]) -> None:
    part = site.add_inert(words)
    if "-l" not in split_options(words)[0]:
        part.unreadable = "it runs a command from the shell's history"


def read_compgen(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    site.print_unknown(site.add_inert(words))
    options, _ = split_options(words)
    if "-W" in options:
        walker.expand_again(options["-W"], as_words=True)
    if "-V" in options:
        assign_named(walker, options["-V"], (unknown_value(options["-V"].shown(), "a"),))
    for option in ("-C", "-F"):
        if option in options:
            read_callback(site, joined((*options[option].pieces, " compgen")))
    walker.settle()


def read_callback(site: Site, code: Word) -> None:
    """Reads code that a builtin may run any number of times, with words of its own added."""
    from guardsh.reader.flow.compounds import repeat

    walker = site.walker
    line = joined((*code.pieces, ' "$FIRST_ADDED_WORD" "$SECOND_ADDED_WORD"'))  # not set, so unknown but no code
    walker.settle(repeat(walker, lambda: read_code(walker, site.parts[-1], line), Jumps()))
