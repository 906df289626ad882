"""Secrets that are known by where a program takes them: a flag, an operand, its stdin or a URL."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from guardsh.audit import clues
from guardsh.audit.secrets.quoting import GAP, SHELL_WORD, Span, Text

_SAME_COMMAND = r"(?:[^\n;|&]|(?<=\\)\n){0,400}?"
# What stands before a secret, by a word that the command must have.
_BEFORE_OPERANDS = (
    ("secret", rf"\bsecret set\b{_SAME_COMMAND}\s(?:-b|--body)(?:{GAP}|=)"),
    ("secret", r"""\s--from-literal[= ]["']?[\w.-]+="""),
    ("vault", r"\bvault (?:login|operator unseal) +(?![-\s]|\w+=)"),
    ("htpasswd", r"\bhtpasswd +(?:-\w+ +){0,3}-(?:\w*n\w*b|\w*b\w*n|\w*b\w* +\S+)\w* +\S+ +"),
    ("openssl", r"\bopenssl passwd +(?:-salt +\S+ +|-\w+ +){0,4}+"),
)
_READS_SECRET = (
    r"(?<![\w.-])(?:sudo(?: [^\n;|&]{0,40}?)? (?:-[a-zA-Z]*S[a-zA-Z]*|--stdin)|--password-stdin|--with-token"
    r"|--passphrase-fd|(?<!/)(?:ch|smb|ht|vnc)?passwd|cryptsetup|kinit|secret +(?:set|put|create)|vault +login)"
    r"(?![\w.-])"
)
_ECHO = r"""\b(?:echo|printf) +(?:-\w+ +)*(?P<words>(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|[^\n;|&<>'"]){1,400}+)"""
_ONLY_A_FORMAT = r"""(?:%s|\\n|["':])+"""
_URL_PASSWORD = r"""://[^\s/:'"]{0,200}:([^\s/'"]{1,400}|(?!\d+/)[^\s@'"]{1,400})@"""
_URL_TOKEN = r"://([\w.~%-]{16,400})@"


def find(text: Text) -> Iterator[Span]:
    yield from _flag_values(text)
    yield from _user_passwords(text)
    for word, pattern in _BEFORE_OPERANDS:
        if word in text.names:
            yield from text.values_after(pattern)
    yield from _echoed(text)
    for reader in text.matches(_READS_SECRET):
        yield from _given_on_stdin(text, reader)
    if "@" in text.text:
        yield from (match.span(match.lastindex or 0) for match in text.matches(f"{_URL_PASSWORD}|{_URL_TOKEN}"))


def _flag_values(text: Text) -> Iterator[Span]:
    for word in text.names & clues.PASSWORD_FLAGS.keys():
        flag = rf"\s-[{clues.PASSWORD_FLAGS[word]}](?:{GAP}|=)?+(?!-)"
        yield from text.values_after(_any_word([word]) + _SAME_COMMAND + flag)
    if not text.names.isdisjoint(clues.ATTACHED_FLAG_PROGRAMS):
        yield from text.values_after(rf"(?<!name ){_any_word(clues.ATTACHED_FLAG_PROGRAMS)}{_SAME_COMMAND}\s-p")


def _any_word(choices: Iterable[str]) -> str:
    return rf"(?<![\w.-])(?:{'|'.join(map(re.escape, choices))})(?![\w.-])"


def _user_passwords(text: Text) -> Iterator[Span]:
    programs = text.names & clues.USER_FLAGS.keys()
    if not programs:
        return
    letters = "".join(clues.USER_FLAGS[program] for program in programs)
    short = rf"-[a-zA-Z]{{0,6}}?[{letters}](?:{GAP})?|" if letters else ""
    for start, end in text.values_after(rf"\s(?:{short}--(?:proxy-)?user(?:{GAP}|=))(?!-)"):
        if pair := re.match(r"""(?P<user>[^:%,]*)[:%,](?!//)["']?(?P<password>.?)""", text[start, end]):
            divide = start + pair.end("user")
            yield (divide + 1, end) if pair["password"] else (start, divide)  # alone, the name is an API key


def _echoed(text: Text) -> Iterator[Span]:
    """What is echoed to a program that reads a secret, into a Basic header, or to a file that is named for a secret."""
    for echo in text.matches(_ECHO):
        after = text[echo.end(), echo.end() + 400]
        file = re.match(r"""(?:>>?|\| *tee(?: -a)?) *["']?(?:\S*/)?([\w.-]+)""", after)
        if (
            re.match(rf"\|(?!\|)\s*{_SAME_COMMAND}{_READS_SECRET}", after, re.ASCII)
            or (re.match(r"\| *base64(?![\w.-]| +-[dD-])", after) and ":" in echo["words"])
            or (file and text.is_telling(file[1]) and not set(echo["words"].strip()) & set(" =\n"))
        ):
            words = SHELL_WORD.finditer(text.text, *echo.span("words"))
            yield from (word.span() for word in words if not re.fullmatch(_ONLY_A_FORMAT, word[0]))


def _given_on_stdin(text: Text, reader: re.Match[str]) -> Iterator[Span]:
    """Its here-string, or the lines of its here-document."""
    if string := re.compile(rf"{_SAME_COMMAND}<<< *").match(text.text, reader.end()):
        yield text.value_at(string.end())
    at = reader.start()
    line_start, line_end = text.text.rfind("\n", 0, at), text.text.find("\n", at)
    body = text.region_at(line_end + 1) if line_end >= 0 else None
    if body and line_start < body.opened_at:
        between = text[min(at, body.opened_at), max(at, body.opened_at)]
        if not re.search(r";|&&|\|\|", between):
            text.budget.spend(body.end - body.start)
            yield from (line.span() for line in re.compile(r"\S[^\n]*").finditer(text.text, body.start, body.end))
