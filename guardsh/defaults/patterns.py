"""The defaults and packs that are written as patterns."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.model.parts import Part
from guardsh.policy.model import Find, Policy
from guardsh.rules.containment import match_level
from guardsh.rules.levels import LIKELY, NO, YES
from guardsh.rules.pattern import class_of
from guardsh.rules.places import Places
from guardsh.rules.words import word_level
from guardsh.system.hints import Iterator


def find_by_patterns(part: Part, places: Places, policy: Policy, finds: list[Find]) -> Iterator[Finding]:
    for find in finds if [word.text for word in part.words] != ["--version"] else ():
        pattern = policy.pattern(find.pattern)
        if match_level(pattern, part, places) < (LIKELY if find.may_match and not part.lenient else YES):
            continue
        if any(match_level(policy.pattern(text), part, places, strictly=True) == YES for text in find.unless):
            continue
        words = part.arguments.operands
        if classes := [one for one in pattern.stages[-1].arguments.operands if class_of(one)]:
            words = [word for word in words if any(word_level(one, word, part, places) != NO for one in classes)]
        yield Finding(find.default, "", [(word, part) for word in words])


def is_one_of(patterns: list[str], part: Part, places: Places, policy: Policy) -> bool:
    """Whether the part certainly matches a pattern in one of a default's lists."""
    own = [text for text in patterns if text.partition(" ")[0] in (part.program, part.entry.name)]
    return any(match_level(policy.pattern(text), part, places) == YES for text in own)
