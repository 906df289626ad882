"""Whether a command has a flag that an Ask or a Refuse writes."""

from __future__ import annotations

from guardsh.model.arguments import Arguments, Flag
from guardsh.model.globs import may_equal
from guardsh.model.parts import Part
from guardsh.model.words import NUMBER, Word, joined, known
from guardsh.rules.levels import LIKELY, MAYBE, NO, YES
from guardsh.rules.places import Places
from guardsh.rules.words import word_level

_OFF = ("false", "none", "no", "0")


def flag_level(wanted: Flag, pattern: Arguments, reading: Arguments, part: Part, places: Places, strictly: bool) -> int:
    places.budget.spend(2 + len(reading.flags))
    if wanted.word is not None:
        return _glob_level(wanted.word, reading, places)
    if wanted.spec and "--url" in wanted.spec.names and wanted.value and not strictly:
        as_operand = max((word_level(wanted.value, word, part, places) for word in reading.operands), default=NO)
        if as_operand:
            return as_operand
    level = _own_level(wanted, reading, part, places, strictly)
    if level == YES or strictly:
        return level
    for flag in _given_otherwise(wanted, reading, part):
        level = max(level, _value_level(wanted, flag, flag.value, part, places, False))
    if wanted.spec is None:
        return max(level, _unknown_level(wanted, reading, part, places))
    implied = next(
        (text for name, text in pattern.program.table.get("implies", {}).items() if name in wanted.spec.names), "+"
    )
    return level if implied.startswith("+") else YES  # the pattern holds the flags that it stands for too


def _given_otherwise(wanted: Flag, reading: Arguments, part: Part) -> list[Flag]:
    """The flag where a variable stands for it, and `-n 5` where it is written `-5`."""
    values = [value for flag, value in part.flags_from_variables(reading) if flag in wanted.names]
    if "-n" in wanted.names and wanted.value:
        values += [word.after(1) for word in part.words if word.prefix[:1] == "-" and word.prefix[1:].isdecimal()]
    return [Flag(wanted.spelling, wanted.spec, value) for value in values]


def _own_level(wanted: Flag, reading: Arguments, part: Part, places: Places, strictly: bool) -> int:
    names, levels = wanted.names, []
    for flag in reading.flags:
        if flag.word is not None and _may_become(flag.word, names):
            levels.append(MAYBE)
        if wanted.spec and flag.spec:
            values = [flag.value] if flag.spec.key == wanted.spec.key else []
        elif flag.spec:
            values = [flag.value] if any(Flag(wanted.spelling, None).values_as(name) for name in flag.names) else []
        else:
            values = [value for name in names for value in flag.values_as(name)]
        if values and flag.off and not wanted.off and wanted.value is None:
            levels.append(NO)
        elif values:
            levels.append(max(_value_level(wanted, flag, value, part, places, strictly) for value in values))
        elif strictly and flag.spelling in ["--no-" + name[2:] for name in names]:
            levels.append(NO)
    if wanted.spelling[1:2].isdecimal() and any(
        gap.negated and gap.kind == NUMBER for word in reading.operands for gap in word.gaps
    ):
        levels.append(MAYBE)
    return min(levels, default=NO) if strictly else max(levels, default=NO)


def _value_level(wanted: Flag, flag: Flag, value: Word | None, part: Part, places: Places, strictly: bool) -> int:
    if wanted.value is None:
        turned_off = (
            strictly and flag.value is not None and (flag.value.text is None or flag.value.text.lower() in _OFF)
        )
        return (
            NO if turned_off and not (flag.spec and flag.spec.takes == "=" and flag.value and flag.value.text) else YES
        )
    if value is None:
        return NO
    if len(wanted.more) > len(flag.more):
        return NO
    level = word_level(wanted.value, value, part, places)
    for one in wanted.more:
        level = min(level, max(word_level(one, word, part, places) for word in flag.more))
    return LIKELY if level == NO and value.splits and not value.prefix else level


def _may_become(word: Word, names: list[str]) -> bool:
    """Whether a flag with a gap in its name may be one of these."""
    start = word.prefix
    if word.splits or start == "-":
        return True
    if start.startswith("--"):
        return any(name.startswith(start) for name in names)
    return any(len(name) == 2 or name.startswith(start) for name in names)


def _unknown_level(wanted: Flag, reading: Arguments, part: Part, places: Places) -> int:
    """The other readings of a pattern's flag that no table has: an operand, a cluster, a letter with its value."""
    spelling = wanted.spelling
    whole = joined((spelling, "=", *wanted.value.pieces)) if wanted.value else known(spelling)
    later = (
        reading.operands[reading.flags_end :]
        if reading.flags_end >= 0 and reading.program.table.get("options_first")
        else []
    )
    levels = [word_level(whole, word, part, places) for word in later if word.prefix.startswith("-")]
    if wanted.clusters and len(spelling) > 2 and wanted.value is None:
        levels.append(
            min(_own_level(Flag("-" + letter, None), reading, part, places, False) for letter in spelling[1:])
        )
        levels.append(_own_level(Flag(spelling[:2], None, known(spelling[2:])), reading, part, places, False))
    return max(levels, default=NO)


def _glob_level(wanted: Word, reading: Arguments, places: Places) -> int:
    for flag in reading.flags:
        spellings = [flag.word] if flag.word else [known(name) for name in flag.names]
        if flag.value:
            spellings += [
                joined((*one.pieces, between, *flag.value.pieces)) for one in spellings for between in ("", "=")
            ]
        if any(may_equal(wanted, spelling, places.budget) for spelling in spellings):
            return MAYBE if flag.word and flag.word.unknown else YES
    return NO
