"""`eval`, `source` and `trap`, which run code in the present shell."""

from __future__ import annotations

from guardsh.model.words import SHELL_MARKS, Word, join_words, known, unknown
from guardsh.reader.builtins.options import after_dashes
from guardsh.reader.expand.fields import is_glob
from guardsh.reader.flow.code import read_code
from guardsh.reader.flow.site import Site
from guardsh.reader.state.streams import ALL_OR_NONE


def read_eval(site: Site, words: tuple[Word, ...]) -> None:
    part = site.new_part(words)
    operands = after_dashes(words)
    read_code(site.walker, part, join_words((_as_code(site, word) for word in operands), " "))
    site.finish_wrapper(part)


def _as_code(site: Site, word: Word) -> Word:
    """The names that a glob makes become words again, just as those of the glob itself do."""
    if not is_glob(word):
        return word
    from guardsh.reader.state.names import BLANKS, may_hold

    return unknown(word.shown()) if may_hold(site.walker, word, SHELL_MARKS.union(BLANKS)) else known(word.shown())


def read_source(site: Site, words: tuple[Word, ...]) -> None:
    from guardsh.reader.flow.scripts import read_sourced

    part = site.add(site.new_part(words))
    operands = after_dashes(words)
    if operands:
        read_sourced(site.walker, part, operands[0], operands[1:])
    for stream in site.walker.state.streams(0):
        stream.take(site, ALL_OR_NONE)
    site.print_unknown(part)


def read_trap(site: Site, words: tuple[Word, ...]) -> None:
    from guardsh.reader.flow.traps import note_interrupts

    walker, operands = site.walker, after_dashes(words)
    if not operands or operands[0].text in ("-", "", "-p", "-l", "-P") or not (operands[1:] or operands[0].many):
        return
    trap = (operands[0].single(), site.parts[-1], walker.nested())
    if not any(trap[:2] == earlier[:2] for earlier in walker.process.traps):
        walker.process.traps.append(trap)
    signals = {(signal.text or "DEBUG").upper() for signal in operands[1:]} or {"DEBUG"}
    walker.process.traps_each_command |= not signals.isdisjoint(("DEBUG", "ERR", "RETURN"))
    if not signals <= {"EXIT", "0"}:
        walker.process.interrupts += [] if any(trap[:2] == one[:2] for one in walker.process.interrupts) else [trap]
        note_interrupts(walker)
