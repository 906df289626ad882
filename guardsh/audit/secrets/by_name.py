"""Secrets that stand after a name that says what they are, in any language."""

from __future__ import annotations

from guardsh.audit import signs
from guardsh.audit.clues import (
    DIGITS,
    NAME_CHARACTERS,
    REACH,
    SURE,
    TOKEN_CHARACTERS,
    folded,
    is_random,
    looks_random,
    offsets,
    runs,
    secret_names,
)
from guardsh.audit.secrets.text import BLANKS, RoughText, Span
from guardsh.system.hints import Container, Iterator

_SIGNS = (":-", ":=", "=>", "?=", "<-", "=", ":", ">")
_DEFAULTS = ("||", "??", "or", "?:")
_PUTS = ("put(", "set(", "setProperty(", "setdefault(")
_TAKERS = ("set", "check", "verify", "hash", "make", "PASSWORD")  # how the names of functions start that take one
_FILLERS = (".fill(", ".type(", ".send_keys(", ".sendKeys(", ", with:")  # these type into a form
_HASHES = ("MD5(", "SHA(", "SHA1(", "SHA2(")  # SQL's
_NEARBY_WORDS = 6
_SCHEMES = ("bearer ", "basic ", "token ", "digest ", "apikey ", "bot ")
_HEADERS = ("cookie", "authorization")


def find(text: RoughText) -> Iterator[Span]:
    lower = folded(text.text)
    grades = secret_names(set(runs(text.text, NAME_CHARACTERS)), lower)
    for start, end in places_of(text, grades):
        name, in_query = text[start, end], text[start - 1, start] in ("?", "&")
        text.budget.spend(2 * REACH)
        yield from _random_nearby(text, end)
        for value in (*_after_a_sign(text, start, end), *_after_a_space(text, start, end)):
            if grades[name] == SURE or looks_random(text[value]) or (in_query and len(text[value]) > 6):
                yield value
        if grades[name] == SURE or (name.lower().endswith(signs.LOGINS) and text[end, end + 1] == "("):
            yield from _quoted_nearby(text, start, end)
            yield from _in_a_value_field(text, start, end)
            yield from _after_a_prompt(text, start, end)
            yield from _in_a_column(text, start, end)
    for start, end in places_of(text, signs.CALLS):
        if text.text.startswith(("(", ">connect("), end):
            yield from _quoted_argument(text, text.text.index("(", end) + 1, signs.CALLS[text[start, end]])
    for at in offsets(lower, "identified "):  # SQL's IDENTIFIED [WITH plugin] BY '…'
        between, by, _ = lower[at : at + REACH].partition(" by ")
        value = text.value_at(at + len(between + by))
        is_sql = value[0] > at + len(between + by) or "user" in lower[max(0, at - REACH) : at].split()[-2:-1]
        if by and (is_sql or looks_random(text[value])):
            yield value
    if "kind: secret" in lower:
        for _, end in places_of(text, ("data", "stringData")):
            for start, stop in _indented_lines(text, end):
                yield text.find(": ", start, stop) + 2 if ": " in text[start, stop] else start, stop


def places_of(text: RoughText, names: Container[str]) -> Iterator[Span]:
    at = 0
    for name in runs(text.text, NAME_CHARACTERS) if names else ():
        at = text.text.find(name, at) + len(name)
        if name in names:
            yield at - len(name), at


def _after_a_sign(text: RoughText, start: int, end: int) -> Iterator[Span]:
    """NAME=…, "name": "…", name: …, a header, <name>…, ${NAME:-…}, s/NAME/…/."""
    name, before, is_quoted = text[start, end], text[start - REACH, start], text.region_at(start).quoted
    closed = text.past(end, "\\\"']")
    if not is_quoted and text.text.startswith(("=(", "+=("), end):  # an array's elements
        at = text.text.index("(", end) + 1
        while (at := text.past(at, BLANKS + "\n")) < text.value_at(at)[1] and text[at, at + 1] != ")":
            yield text.value_at(at)
            at = text.value_at(at)[1]
    sign_at = text.past(closed, BLANKS)
    sign = next((sign for sign in _SIGNS if text.text.startswith(sign, sign_at)), "")
    at, is_spaced = sign_at + len(sign), sign_at > closed
    if (delimiter := text[end, end + 1]) in ("/", "|", "#") and before[-3:].lstrip("'\" ;") == "s" + delimiter:
        yield end + 1, text.find(delimiter, end + 1, text.value_at(end + 1)[1])
    if not sign or _gives_no_value(name, sign, before, text[at, at + 1], is_spaced) or (is_spaced and not is_quoted):
        return
    if is_spaced or sign != "=":
        at = text.past(at, BLANKS)
    at += next((len(scheme) for scheme in _SCHEMES if text[at, at + len(scheme)].lower() == scheme), 0)
    mark, line = text[at, at + 1], text[max(text.region_at(start).start, start - len(before)), at].rpartition("\n")[2]
    if is_quoted and mark in ("'", '"') and line.count(mark) % 2 and text[at + 1, at + 2] in " ;,)\n":
        return  # it ends a prompt, as in input("Password: ")
    first, last = text.value_at(at)
    is_bare = first == at and text.region_at(at).quoted
    starts_line = before.removesuffix("export ").rstrip(" \t-").endswith("\n")
    if before.endswith("${"):
        last = text.find("}", first, last)
    elif is_bare and _is_code(text, (first, last), is_spaced or sign == ":"):
        return
    elif is_bare and sign == ":" and (starts_line or name.lower().endswith(_HEADERS)):
        last = text.find(before[-1] if before.endswith(("'", '"')) else "\n", first, text.line_end(first))
        last = first + len(text[first, last].rstrip(" \t\\"))
        if text[first, last].rstrip("+-") in ("|", ">"):
            yield from _indented_lines(text, at)
    elif is_bare and starts_line and _are_plain_words(text[last, text.line_end(last)]):
        last = text.line_end(last)  # a file of settings needs no quotes around several words
    yield first, last


def _are_plain_words(rest: str) -> bool:
    """As no command is: with no flag, path, variable or operator."""
    return all(word[0].isalnum() and not set(word) & set("/=$;|&<>") for word in rest.split()) and rest[:1] == " "


def _gives_no_value(name: str, sign: str, before: str, following: str, is_spaced: bool) -> bool:
    if sign == ">":
        return not before.endswith("<") or name.lower() in signs.WORDS  # a redirection
    if sign[0] == ":":  # also a variable's use, a path and a line number, a test's result
        return (is_spaced and sign == ":-") or following == ":" or before.endswith(("$", "/")) or name == "PASS"
    return following == "=" or before.endswith("alias ")


def _is_code(text: RoughText, value: Span, is_spaced: bool) -> bool:
    """Whether what has no quotes is an expression: a call, an element, an attribute, a variable."""
    written = text[value]
    name = written[: text.past(value[0], NAME_CHARACTERS.replace("-", "")) - value[0]]
    rest = written[len(name) :]
    if rest.startswith(("(", "[", "{")):
        return not looks_random(name) and not any(char in rest for char in "!@#%^&")
    if looks_random(written) or rest.strip(":"):
        return False
    is_argument = text[value[1], value[1] + 1] in (",", ")") or text.text.startswith(" = ", value[1])
    return is_argument or (is_spaced and ("." in name or "_" in name))


def _after_a_space(text: RoughText, start: int, end: int) -> Iterator[Span]:
    """--password …, `config set token …`, Bearer …, and a random word after any name."""
    name, at = text[start, end], text.past(end, BLANKS)
    while text.text.startswith("\\\n", at):
        at = text.past(at + 2, BLANKS)
    if (
        at == end
        or text.text.startswith(("-", "\n", "=", ":"), at)
        or name.startswith("-p") > name.startswith(("-pass", "-pw"))
    ):
        return  # no value follows, or it is attached, as in -psecret
    value = text.value_at(at)
    earlier = text[start - REACH, start].rpartition("\n")[2].replace("'", " ").replace('"', " ").split(" ")[-4:-1]
    is_set = name.lower() not in signs.WORDS[1:] and any(_sets(earlier[index:]) for index in range(len(earlier)))
    around = text[start - REACH, start].rstrip(BLANKS)[-1:] + text[value[1], value[1] + 3].lstrip("'\";")[:1]
    is_a_line = text.region_at(at).quoted and around == "\n\n" and name.lower().endswith(signs.PASSWORDS)
    is_sql = name.lower() == "password" and text.text.startswith(("'", "\\'"), at)
    if (
        name[0] == "-"
        or name.lower() in signs.ANNOUNCERS
        or is_set
        or is_sql
        or is_a_line
        or (text[value].isalnum() and looks_random(text[value]))
    ):
        yield value


def _sets(words: list[str]) -> bool:
    """Whether these words, which come before a name, are a setter with its flags or its subject."""
    between = [word for word in words[1:] if not word.startswith("-")]
    return words[0].rpartition(":")[2] in signs.SETTERS and len(between) <= {"login": 1, "wifi": 2}.get(words[0], 0)


def _random_nearby(text: RoughText, at: int) -> Iterator[Span]:
    """Whatever the syntax between them, a random word soon after a secret's name is its value."""
    for word in runs(text[at, at + 2 * REACH], TOKEN_CHARACTERS)[:_NEARBY_WORDS]:
        at = text.text.find(word, at) + len(word)
        if looks_random(word) and is_random(word.rstrip("/"), 10) and "." not in word:
            yield at - len(word), text.past(at, TOKEN_CHARACTERS)


def _quoted_nearby(text: RoughText, start: int, end: int) -> Iterator[Span]:
    """In code: a default, an argument, or a value after a type."""
    name, at, region = text[start, end], end, text.region_at(start)
    limit = min(text.line_end(start), end + REACH) if region.quoted else end
    if text[start - 1, start] in ("'", '"', "#", "="):
        at = text.past(at + text.text.startswith(("]'", ']"'), at), "\\\"'")
    first = at
    while (quote := min(text.find(mark, at, limit) for mark in "'\"")) < limit:
        between = text[first, quote].rstrip("\\").strip(" )]").removesuffix(" default=")
        value = text.value_at(quote - (text[quote - 1, quote] == "\\"))
        is_typed = between.endswith(" =") and len(between.split()) <= 4 and not set(between[:-1]) & set("=,;()")
        called = text[start - REACH, start].rstrip("\\\"'")
        is_argument = between == "," and (name[0] == "-" or called.endswith("(" if name.isupper() else _PUTS))
        is_login = name.lower().endswith(signs.LOGINS) and between.lstrip("= ")[:1] + between[-1:] == "(,"
        is_set = between == "(" and name.rpartition(".")[2].startswith(_TAKERS)
        is_set |= between.upper().endswith(_HASHES)
        is_set |= between.endswith(_FILLERS) or (between == "," and called.rstrip("#'\"").endswith(_FILLERS))
        is_random = looks_random(text[value]) and not text[value].rstrip(DIGITS).isalpha()  # "password1" is a field
        if is_typed or is_argument or is_login or is_set or is_random or between in _DEFAULTS:
            yield value
        at = text.past(value[1], "\\") + 1


def _after_a_prompt(text: RoughText, start: int, end: int) -> Iterator[Span]:
    """What expect and its kind type once they have seen the prompt."""
    at = text.find("send", end, end + REACH)
    if "expect" in text[start - 4 * REACH, start] and at < end + REACH and "expect" not in text[end, at]:
        first, last = text.value_at(text.past(text.past(at, NAME_CHARACTERS), " -("))
        yield first, first + len(text[first, last].removesuffix("\\r").removesuffix("\\n").rstrip("\\"))


def _in_a_column(text: RoughText, start: int, end: int) -> Iterator[Span]:
    """SQL's INSERT INTO users (name, password) VALUES (…), (…)."""
    head, _, columns = text[start - 4 * REACH, start].rpartition("(")
    at = text.past(text.find(")", end, end + 4 * REACH) + 1, BLANKS + "\n")
    if "into" in head.lower().split()[-2:] and text[at, at + 6].lower() == "values":
        at += len("values")
        while text.text.startswith("(", at := text.past(at, BLANKS + ",\n")):
            yield from _quoted_argument(text, at + 1, columns.count(",") + 1)
            at = _arguments(text, at + 1)[-1][1] + 1


def _quoted_argument(text: RoughText, at: int, number: int) -> Iterator[Span]:
    for start, end in _arguments(text, at)[number - 1 : number]:
        start = text.past(start, BLANKS + "\n")
        if (value := text.value_at(start))[0] > start and value[1] < end:
            yield value


def _arguments(text: RoughText, at: int) -> list[Span]:
    """Of the bracket that opens before `at`."""
    spans, start, depth, quote, limit = [], at, 0, "", min(at + 8 * REACH, len(text.text))
    while at < limit and (quote or depth or text.text[at] != ")"):
        char = text.text[at]
        if quote or char in "'\"":
            quote = "" if char == quote else quote or char
        elif char == "," and not depth:
            spans.append((start, at))
            start = at + 1
        else:
            depth += (char in "([{") - (char in ")]}")
        at += 1
    spans.append((start, at))
    text.budget.spend(at - spans[0][0])
    return spans


def _in_a_value_field(text: RoughText, start: int, end: int) -> Iterator[Span]:
    """Kubernetes, XML, Terraform and their like give the name and the value a field each."""
    field, at = "value", text.past(end, "\\\"', \t\n")
    label = text[start - 12, start].rstrip("\\\"':= ")
    if label.endswith("variable"):
        field, at = "default", text.find("default", end, text.find("}", end, end + 4 * REACH))
    if text.text.startswith(field, at) and label.endswith(("name", "key", "variable")):
        sign = text.past(at + len(field), "\\\"' ")
        if text.text.startswith((":", "="), sign):
            yield text.value_at(text.past(sign + 1, BLANKS))


def _indented_lines(text: RoughText, at: int) -> Iterator[Span]:
    """The lines of the YAML block that the line at `at` opens."""
    line_start = text.text.rfind("\n", 0, at) + 1
    indent, end = text.past(line_start, " ") - line_start, text.region_at(at).end
    while (at := text.find("\n", at, end) + 1) < end:
        start = text.past(at, " ")
        if start - at > indent:
            yield start, text.line_end(start)
        elif not text.text.startswith("\n", start):
            return
