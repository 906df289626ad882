"""The narrowest Allows that let a command run. Each is a guess until the command has been judged again with it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator, Sequence

from guardsh.policy.compiler import DECISIONS_OVER
from guardsh.policy.model import Policy, Rule
from guardsh.reader.parts import Part
from guardsh.review.explanation import host_class
from guardsh.review.trials import with_rules
from guardsh.rules.pattern import CLASSES, PatternError
from guardsh.rules.validation import MAX_CHARACTERS, MAX_PROGRAMS, MAX_WORD_BYTES, check_pattern
from guardsh.values import ONE, Word
from guardsh.verdict import ALLOW, Reason, Verdict

MAX_ALLOWS = 8
_GLOB_CLASSES = ("inside-workdir", "temp", "secret", "device", "system", "outside-workdir")


def narrowest_allows(policy: Policy, judge_under: Callable[[Policy], Verdict]) -> list[Rule]:
    """Rules with which the command is allowed. Empty where it already is, or where no Allow can lift its stop."""
    rules: list[Rule] = []
    stops = _stops(judge_under(policy))
    while stops and len(rules) < MAX_ALLOWS:
        for candidate in _candidates(stops[0], policy):
            left = _stops(judge_under(with_rules(policy, [*rules, candidate])))
            if _names(left).count(_names(stops)[0]) < _names(stops).count(_names(stops)[0]):
                break
        else:
            return []
        rules.append(candidate)
        stops = left
    return [] if stops else _without_spares(rules, policy, judge_under)


def _stops(verdict: Verdict) -> list[Reason]:
    """The last part first: its Allow may name those that feed it."""
    position = {part: index for index, part in enumerate(verdict.parts)}
    stops = [reason for reason in verdict.reasons if reason.decision != ALLOW]
    return sorted(stops, key=lambda reason: -position.get(reason.part, 0))


def _names(stops: list[Reason]) -> list[tuple[str, str]]:
    return [(reason.rule, reason.part.shown()) for reason in stops]


def _without_spares(rules: list[Rule], policy: Policy, judge_under: Callable[[Policy], Verdict]) -> list[Rule]:
    for rule in list(rules):
        others = [other for other in rules if other is not rule]
        if others and judge_under(with_rules(policy, others)).decision == ALLOW:
            rules = others
    return rules[::-1]


def _candidates(stop: Reason, policy: Policy) -> Iterator[Rule]:
    """From narrow to wide."""
    yield from (Rule(ALLOW, pattern) for pattern in dict.fromkeys(_patterns(stop.part)) if _is_valid(pattern, policy))
    if stop.rule in policy.shipped["defaults"] and stop.rule not in DECISIONS_OVER:
        yield from (Rule(ALLOW, over=stop.rule, class_=class_) for class_ in (*_classes(stop.part), ""))


def _is_valid(pattern: str, policy: Policy) -> bool:
    try:
        pattern.encode()
        check_pattern(pattern, policy.catalog)
    except (PatternError, UnicodeError):
        return False
    return True


def _patterns(part: Part) -> Iterator[str]:
    feeders = sorted(part.upstream(), key=lambda feeder: (len(list(feeder.upstream())), feeder.span))
    starts = [""]
    if feeders:
        named = [[*_stages(feeder)] for feeder in feeders] if len(feeders) < MAX_PROGRAMS else []
        starts = ["".join(f"{stages[width]} | " for stages in named) for width in (0, -1) if named] + ["** | "]
    for start in starts:
        yield from (start + stage for stage in _stages(part))


def _stages(part: Part) -> Iterator[str]:
    """The part word for word; then, for a glob, which no word of an Allow covers, its start and `**`."""
    program = part.path.text or ""
    words = [shlex.quote(program), *map(_word, part.words)]
    yield " ".join(words)
    open_at = next((index for index, word in enumerate(part.words) if word.text is None), len(part.words))
    start = _fitting(words[: open_at + 1])
    if len(start) < len(words):
        yield from (" ".join([*start, f"[{name}]", "**"]) for name in _GLOB_CLASSES)
        yield " ".join([*start, "**"])


def _fitting(words: Sequence[str]) -> list[str]:
    """As many of the first words as a pattern has room for."""
    fitting: list[str] = []
    for word in words:
        if len(word.encode(errors="replace")) > MAX_WORD_BYTES or len(" ".join([*fitting, word])) > MAX_CHARACTERS - 24:
            break
        fitting.append(word)
    return fitting


def _word(word: Word) -> str:
    if word.text is not None:
        return shlex.quote(word.text)
    pieces = (
        shlex.quote(piece) if isinstance(piece, str) else "?" if piece.kind == ONE else "*" for piece in word.pieces
    )
    return re.sub(r"\*+$", "*", "".join(pieces))


def _classes(part: Part) -> Iterator[str]:
    words = [word for one in (part, *part.upstream()) for word in one.words]
    yield from filter(None, map(host_class, words))
    yield from (f"[{name}]" for name in sorted(CLASSES, key=lambda name: name.endswith("workdir")))


def is_exact(rule: Rule) -> bool:
    """Whether a proposed Allow covers no more than commands of the same words."""
    return bool(rule.pattern) and "**" not in rule.pattern.split()
