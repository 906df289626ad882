"""Tests of names and words, and one of a whole command that is cheap enough for every command."""

from __future__ import annotations

from guardsh.audit import signs
from guardsh.model.caches import keep
from guardsh.system.hints import Iterable, Iterator, Mapping

FAINT, SURE = 1, 2  # how surely a name is a secret's
SHORTEST_INHERITED = 5
LONG_WORD = 20
REACH = 80  # how far after its name a value may stand
LOWER, DIGITS = "abcdefghijklmnopqrstuvwxyz", "0123456789"
ALPHANUMERIC = LOWER + LOWER.upper() + DIGITS
NAME_CHARACTERS = ALPHANUMERIC + "_.-"
TOKEN_CHARACTERS = NAME_CHARACTERS + "+/"
_SHAPES = str.maketrans(ALPHANUMERIC, "a" * 26 + "A" * 26 + "0" * 10)
_ROOTS = ("pass", "key", "auth", "sess", "sig", "cred", "pw")  # the words that hold one need no search of their own
_WORDS = (*signs.STEMS, *signs.WORDS, *signs.FAINT_WORDS)
_CLUES = (*_ROOTS, *set(_WORDS).difference([word for root in _ROOTS for word in _WORDS if root in word]))
_PHRASES = ("private key", "identified ", "kind: secret", *signs.LEAD_INS)
_MOST_KEPT = 1024
_grades: dict[str, int] = {}  # each command asks about the whole environment
_SIEVES: dict[str, bytes] = {}  # for each set of characters above, what turns all others into spaces


def folded(text: str) -> str:
    """In lower case, with every character at its own offset."""
    return text.encode("ascii", "replace").decode().lower()


def runs(text: str, characters: str) -> list[str]:
    """The stretches of `text` that have only these characters."""
    if characters not in _SIEVES:
        others = bytes(range(256)).translate(None, characters.encode())
        _SIEVES[characters] = bytes.maketrans(others, b" " * len(others))
    return text.encode("ascii", "replace").translate(_SIEVES[characters]).decode().split()


def holds_any(text: str, pieces: Iterable[str]) -> bool:
    return bool([piece for piece in pieces if piece in text])  # quicker than `any` where there is none


def offsets(text: str, piece: str) -> Iterator[int]:
    at = text.find(piece)
    while at >= 0:
        yield at
        at = text.find(piece, at + len(piece))


def name_grade(name: str) -> int:
    """SURE, FAINT, or 0 for a name that is no secret's."""
    grade = 0 if len(name) > 200 else _grades.get(name)
    return keep(_grades, name, _grade(name), _MOST_KEPT) if grade is None else grade


def _grade(name: str) -> int:
    lower = name.lower()
    if not holds_any(lower, _CLUES) or "tokeniz" in lower or "nopasswd" in lower:
        return 0
    spaced = "".join([" " * (char.isupper() and name[at - 1].islower()) + char for at, char in enumerate(name)])
    words = runs(spaced.lower(), LOWER)
    if not words or words[-1] in signs.ABOUT:
        return 0
    return max(_word_grade(name, word, words[at - 1] * (at > 0), at == len(words) - 1) for at, word in enumerate(words))


def _word_grade(name: str, word: str, previous: str, is_last: bool) -> int:
    single = word[:-1] if word[:-1].endswith(signs.WORDS) and word[-1] == "s" else word
    if any(stem in word for stem in signs.STEMS) or (word == "key" and previous in signs.KINDS_OF_KEY):
        grade = SURE
    elif name.isupper() and single.endswith(signs.WORDS):  # as in DBPASS and API_TOKENS
        grade = SURE if single in signs.WORDS or is_last else FAINT
    elif word in signs.WORDS or word.endswith("token"):
        grade = SURE if is_last and (word != "key" or name[0] == "-") else FAINT
    else:
        grade = FAINT * (single in signs.WORDS or word.endswith(signs.FAINT_WORDS))
    if previous in signs.QUALIFIERS:
        return 0 if name[0] == "-" else grade if previous == "test" and name.isupper() else min(grade, FAINT)
    return grade


def secret_names(names: set[str], lower: str) -> dict[str, int]:
    """With their grades. `lower` is the text that they are from."""
    clues = [clue for clue in _CLUES if clue in lower]
    likely = [name for name in names for plain in [name.lower()] for clue in clues if clue in plain] if clues else ()
    return {name: grade for name in likely if (grade := name_grade(name))}


def looks_random(value: str) -> bool:
    """Enough for a value that stands where a secret may: letters and digits that are no name, file or address."""
    if len(value) < 8 or any(char in value for char in " \n(") or "." in value[-5:] or "://" in value:
        return False
    return any(map(_is_mixed, runs(value[:REACH], ALPHANUMERIC)))


def _is_mixed(run: str) -> bool:
    return len(run) >= 7 and not run.isalpha() and not run.isdigit()


def is_random(word: str, shortest: int = LONG_WORD) -> bool:
    """Enough for a word with no other sign. Hashes, UUIDs, paths and names made of words are not."""
    if len(word) < shortest or word.startswith(("/", ".", *signs.PUBLIC_PREFIXES)) or "." in word[-6:]:
        return False
    if any(map(str.isalpha, word.split(".")[1:])) or _is_camel_case(word):
        return False
    mixed = [run for run in runs(word, ALPHANUMERIC) if run.lower().strip("0123456789abcdefx") and _changes(run)]
    letters = sum(map(len, mixed))
    if letters < max(shortest * 0.8, len(mixed) * 7, len(word) * 0.55):
        return False
    in_words = sum(len(run) for run in runs(" ".join(mixed), LOWER) if len(run) > 3)
    return sum(map(_changes, mixed)) / letters >= (0.2 if word.islower() else 0.15 + 0.3 * in_words / letters)


def _is_camel_case(word: str) -> bool:
    shape = word.translate(_SHAPES)
    return "0" not in shape and shape.count("AA") < 2


def _changes(run: str) -> int:
    """How often it goes between letters and digits, or from a small letter to a capital."""
    return sum(map(run.translate(_SHAPES).count, ("aA", "a0", "A0", "0a", "0A")))


def is_secret_variable(name: str, value: str) -> bool:
    grade = name_grade(name) if name not in ("PWD", "OLDPWD") else 0
    return grade == SURE or (grade == FAINT and looks_random(value))


def uses_of(word: str) -> Iterator[tuple[list[str], list[str]]]:
    """For each of its `signs.USES`, the words that must follow and the places."""
    for use in signs.USES[word].split(";"):
        following, _, places = use.rpartition(" > ")
        yield following.split(), places.split()


def may_hold_secret(text: str, environment: Mapping[str, str]) -> bool:
    """False only where the thorough search would find nothing."""
    lower, names = folded(text), set(runs(text, NAME_CHARACTERS))
    long_words = [word for word in set(runs(text, TOKEN_CHARACTERS)) if len(word) >= LONG_WORD]
    return (
        holds_any(lower, _PHRASES)
        or holds_any(text, signs.TOKEN_PREFIXES)
        or any("@" in piece.partition(" ")[0] for piece in text.split("://")[1:])
        or ("(" in text and ("@tcp(" in text or not signs.CALLS.keys().isdisjoint(names)))
        or any(_is_prefixed(word) or is_random(word.rstrip(".")) for word in long_words)
        or any(_may_have_value(name, grade, text) for name, grade in secret_names(names, lower).items())
        or any(_may_be_used(*use, text, names) for word in names & signs.USES.keys() for use in uses_of(word))
        or any(
            len(value) >= SHORTEST_INHERITED and value in text and is_secret_variable(name, value)
            for name, value in environment.items()
        )
    )


def _is_prefixed(word: str) -> bool:
    names = word.replace("+", "/").split("/")
    return any(len(name) >= LONG_WORD and name.startswith(signs.SHORT_PREFIXES) for name in names)


def _may_have_value(name: str, grade: int, text: str) -> bool:
    for at in offsets(text, name):
        before, after = text[max(0, at - REACH) : at], text[at + len(name) : at + len(name) + 5 * REACH]
        if any(map(_is_mixed, runs(after, ALPHANUMERIC))) or before.endswith(("?", "&")):
            return True
        following, line = after.lstrip("\\\"']), \t\n"), before.rpartition("\n")[2]
        if after[:1] == "(" and name.lower().endswith(signs.LOGINS):
            return True
        if grade == SURE and (
            name[0] == "-"
            or name.lower() in signs.ANNOUNCERS
            or following.startswith((*"=:>?<", "+=", "||", "value"))
            or (not line.strip() and name.lower().endswith(signs.PASSWORDS))
            or ("send" in after and "expect" in text)
            or ("values" in after.lower() and "into" in text.lower())
            or any(mark in after.partition("\n")[0][1:] for mark in "'\"")
            or any(
                lead in line
                for lead in (*signs.SETTERS, *signs.KEEPERS, "printf -v", "variable", ">", "s/", "s|", "s#")
            )
        ):
            return True
    return False


def _may_be_used(following: list[str], places: list[str], text: str, names: set[str]) -> bool:
    def has(word: str) -> bool:
        is_short = len(word) == 2 and word[0] == "-"
        return any(name[0] == "-" and word[1] in name for name in names) if is_short else word in names

    return all(map(has, following)) and any(
        has(place.rstrip("+:=>/?")) if place[0] == "-" else place[0] != "<" or "|" in text or "<<" in text
        for place in places
    )
