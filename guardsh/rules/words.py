"""One word of a pattern against one word of a command."""

from __future__ import annotations

from guardsh.model.globs import may_equal
from guardsh.model.parts import Part
from guardsh.model.paths import ANYWHERE, ROOT, WORKDIR, Name, Path, is_url, resolve
from guardsh.model.words import ANY, GLOB_KINDS, ONE, SPAN, STAR, Gap, Word, joined
from guardsh.rules.levels import LIKELY, NO, YES
from guardsh.rules.pattern import class_of
from guardsh.rules.places import Places

_START = Gap(SPAN, "…")


def is_any_word(wanted: Word) -> bool:
    return len(wanted.pieces) == 1 and wanted.has(SPAN)


def word_level(wanted: Word, word: Word, part: Part, places: Places) -> int:
    """How surely `word` is one that the `wanted` of an Ask or a Refuse names."""
    places.budget.spend(3)
    if is_any_word(wanted):
        return YES
    word = Word(word.pieces) if word.many else word
    name = class_of(wanted)
    if name is None and _same_text(wanted, word, places):
        return _sureness(word)
    key = wanted.prefix if name else _before_path(wanted.prefix)
    if key:
        wanted = wanted.after(len(key))
        if word.prefix.startswith(key):
            word = word.after(len(key))
        elif word.text is None and key.startswith(word.prefix):
            return LIKELY if word.has(ANY) else NO
        else:
            return NO
    if name:
        from guardsh.rules.classes import class_level

        return class_level(name, word, part, places)
    if is_url(wanted) or is_url(word) or not wanted.pieces or not word.pieces:
        return NO
    return _path_level(wanted, word, part, places)


def _before_path(text: str) -> str:
    """The `key=`, `@` or `key=@` that a path follows."""
    length = text.partition("/")[0].find("=") + 1
    return text[: length + text.startswith("@", length)]


def _sureness(word: Word) -> int:
    return YES if all(gap.kind in GLOB_KINDS for gap in word.gaps) else LIKELY


def _same_text(wanted: Word, word: Word, places: Places) -> bool:
    if may_equal(wanted, word, places.budget, fold=word.text is None or is_url(wanted)):
        return True
    # A glob that matches nothing stays as it is written.
    written = (piece.label if isinstance(piece, Gap) and piece.kind in GLOB_KINDS else piece for piece in word.pieces)
    return word.has(ONE) and may_equal(wanted, joined(written), places.budget)


def _path_level(wanted: Word, word: Word, part: Part, places: Places) -> int:
    fold = word.text is None or places.host.ignores_case
    here = Path(WORKDIR)
    if not wanted.prefix.startswith(("/", "~")):
        # A word that the rule names as written stays named after a `cd`.
        rule, written = resolve(wanted, here), resolve(word, here)
        if (
            written.anchor == WORKDIR
            and written.ups == rule.ups
            and _same_names(rule.names, written.names, places, fold)
        ):
            return _sureness(word)
    for path in places.paths(word, part):
        if _names_path(wanted, path, places, fold or path.text is None):
            return _sureness(word) if path.anchor == ROOT or not (path.ups or path.anchor == ANYWHERE) else LIKELY
    return NO


def _spelled(names: tuple[Name, ...], *start: str | Gap) -> Word:
    return joined((*start, *Path(ROOT, names).word().pieces)) if names else joined(start or ("/",))


def _same_names(wanted: tuple[Name, ...], names: tuple[Name, ...], places: Places, fold: bool) -> bool:
    return bool(wanted) == bool(names) and may_equal(_spelled(wanted), _spelled(names), places.budget, fold)


def _names_path(wanted: Word, path: Path, places: Places, fold: bool) -> bool:
    if "/" not in wanted.shown() and (path.anchor == ANYWHERE or path.ups):
        # A bare `prod*` is hardly meant for every path under some unknown folder of that name.
        wanted = Word(
            tuple(Gap(STAR, "*") if isinstance(one, Gap) and one.kind == SPAN else one for one in wanted.pieces)
        )
    rule = _rule_path(wanted, places)
    if rule.anchor == WORKDIR:
        return _names_from_unnamed_workdir(rule, path, places, fold)
    from guardsh.rules.classes import open_word

    word = open_word(path)
    if word is None:
        return False
    shapes = [rule.word()]
    in_home = places.in_a_home(rule)
    if in_home is not None and rule.below(places.home) is None:
        shapes.append(_spelled(places.home.names + in_home))
    elif in_home is not None:
        anyone = Word((Gap(STAR, "*"),))
        homes: tuple[tuple[Name, ...], ...] = (("root",), ("var", "root"), ("home", anyone), ("Users", anyone))
        named = path.anchor == ROOT or in_home or "home" in path.names or "Users" in path.names
        shapes += [_spelled(home + in_home) for home in homes[: 4 if named else 2]]
    return any(may_equal(shape, word, places.budget, fold) for shape in shapes)


def _rule_path(wanted: Word, places: Places) -> Path:
    if not wanted.prefix.startswith("~"):
        return resolve(wanted, places.workdir)
    user = wanted.prefix[1:].partition("/")[0]
    return resolve(joined((".", *wanted.after(len(user) + 1).pieces)), places.home_of(user))


def _names_from_unnamed_workdir(rule: Path, path: Path, places: Places, fold: bool) -> bool:
    budget = places.budget
    if path.anchor == WORKDIR:
        # A path that climbed further may come back down through the workdir's own names.
        extra = path.ups - rule.ups
        if not rule.names:
            return extra == 0 and not path.names
        if extra < 0:
            return bool(path.ups) and may_equal(_spelled(rule.names), _spelled(path.names, _START), budget, fold)
        return any(_same_names(rule.names, path.names[skipped:], places, fold) for skipped in range(min(extra, 20) + 1))
    if not rule.names:
        return path.anchor == ANYWHERE
    if path.anchor == ANYWHERE:
        from guardsh.rules.classes import open_word

        return may_equal(_spelled(rule.names, _START), open_word(path) or path.word(), budget, fold)
    return may_equal(_spelled(rule.names, _START), path.word(), budget, fold)


def word_covered(wanted: Word, word: Word, part: Part, places: Places, *, as_value: bool = False) -> bool:
    """Whether the `wanted` of an Allow covers every text that `word` may be. The caller sees to how many there are."""
    places.budget.spend(3)
    if word.unknown:
        return False
    if name := class_of(wanted):
        from guardsh.rules.classes import class_covers

        return word.prefix.startswith(wanted.prefix) and class_covers(
            name, word.after(len(wanted.prefix)), part, places
        )
    if is_any_word(wanted):
        return True
    key = wanted.prefix[: wanted.prefix.find("=") + 1]
    if wanted.prefix[len(key) :].partition("/")[0] == "~" and not word.prefix.startswith(key + "~"):
        wanted = joined((key, places.home.shown().rstrip("/"), *wanted.after(len(key) + 1).pieces))
    if wanted.text is not None:
        return wanted.text == word.text
    if word.shown().split("/").count("..") > wanted.shown().split("/").count("..") or _leaves_host(
        wanted, word, places
    ):
        return False
    if word.text is not None:
        return may_equal(wanted, word, places.budget)
    start_and_star = len(wanted.pieces) == 2 and wanted.prefix and wanted.has(SPAN)
    climbs = any(piece.endswith("/.") for piece in word.pieces[:-1] if isinstance(piece, str))
    return bool(start_and_star) and (as_value or not word.many) and word.prefix.startswith(wanted.prefix) and not climbs


def _leaves_host(wanted: Word, word: Word, places: Places) -> bool:
    """A wildcard in a URL's host does not reach past the host."""
    if not is_url(wanted) or "/" in wanted.prefix.partition("://")[2]:
        return False
    from guardsh.rules.remotes import host_covered

    host = wanted.shown().partition("://")[2].partition("/")[0].rpartition("@")[2].partition(":")[0]
    return not host_covered(host.lower(), word, places.budget)
