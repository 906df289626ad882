"""The keys under which the rules for a part are found, so that most rules are never loaded or compared."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.words import PastBound
from guardsh.rules.places import Places

_LONGEST_PATH = 4096


def names_of(part: Part) -> list[str]:
    """Every program name that a rule for this part may begin with."""
    if not part.program:
        return []
    names = [part.program, "*"]
    if part.entry.table or part.entry.name != part.program:
        names += [name for reading in part.readings for name in reading.program.rule_names]
    return list(dict.fromkeys(names))


def mentions_of(part: Part, places: Places, *, follow_links: bool) -> str | None:
    """In lower case, all the text that a rule's word could be matched with. None where some of it is not known."""
    texts = [part.program or "", *[word.text for word in part.words], *[cwd.text for cwd in part.cwds]]
    if None in texts or (follow_links and "pushes" in part.arguments.program.listed("roles")):
        return None  # a push also has the words that its repository gives it
    if part.entry.table:
        texts += [reading.program.other_spellings for reading in part.readings]
    if follow_links:
        try:
            texts += [value.text for _, value in part.flags_from_variables(part.arguments)]
            texts += _paths_named(part, places)
        except PastBound:
            return None
    return None if None in texts else " ".join(filter(None, texts)).lower()


def _paths_named(part: Part, places: Places) -> list[str | None]:
    arguments = part.arguments
    words = [*arguments.operands, *(flag.value for flag in arguments.flags if flag.value)]
    words += [value for _, value in part.flags_from_variables(arguments)]
    words += [word.after(word.prefix.index("=") + 1) for word in words if "=" in word.prefix]
    words += [word.after(1) for word in words if word.prefix.startswith("@")]
    return [path.text for word in words if len(word.prefix) <= _LONGEST_PATH for path in places.paths(word, part)]
