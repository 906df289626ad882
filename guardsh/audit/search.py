"""The thorough search for secrets in a command. Whatever it finds, `clues.may_hold_secret` must suspect."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from guardsh.audit import clues
from guardsh.audit.quoting import EXPANSION, SHELL_WORD, Quoting, Span
from guardsh.values import PastBound

_NAME = r"(?<![\w.-])(?P<name>[\w.-]++)"
_GAP = r"(?:[ \t]|\\\n)++"
_REST_OF_COMMAND = r"(?:[^\n;|&]|(?<=\\)\n){0,400}?"
_ARGUMENTS = r"""(?P<text>(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|[^\n;|&<>'"]){1,400}+)"""
_HEADERS = ("cookie", "authorization")
_EVERYDAY_NAMES = ("key", "session", "sig", "signature", "pat")
_BASE64 = "[A-Za-z0-9+/=]"
_SCHEME = r"(?i:(?:bearer|basic|token|digest|apikey|bot) +)?"
_READS_SECRET = (
    r"(?<![\w.-])(?:sudo(?: [^\n;|&]{0,40}?)? (?:-[a-zA-Z]*S[a-zA-Z]*|--stdin)|--password-stdin|--with-token"
    r"|--passphrase-fd|(?<!/)(?:ch|smb|ht|vnc)?passwd|cryptsetup|kinit|secret +(?:set|put|create)|vault +login)"
    r"(?![\w.-])"
)
_EVERYDAY_VALUES = re.compile(
    r"(?i:true|false|none|null|nil|yes|no|on|off|lambda|await|new|self|str|string|int|bool|bearer|basic|token|%s)|\d{1,3}|\W*"
)
_CALL = re.compile(r"""[A-Za-z_][\w.]*+[(\[](?:["'\\]|[\w.]*+[)\],])(?!\w*[!@#%^&*])""")


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.ASCII)


def _word(choices: Iterable[str]) -> str:
    """A pattern for any of `choices` as a whole word."""
    return rf"(?<![\w.-])(?:{'|'.join(map(re.escape, choices))})(?![\w.-])"


class Search:
    """`spans` are the pieces of `text` to hide: all of it, if it is too tangled to search.

    `variables` are those that are used where a secret goes.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.variables: set[str] = set()
        self._lower = text.lower()
        self._quoting = Quoting(text)
        self._names = {match[0] for match in _matches(r"[\w.-]+", text)}
        self._secret_names = {name for name in self._names if clues.is_secret_name(name)}
        self._has_attached_flags = not self._names.isdisjoint(clues.ATTACHED_FLAG_PROGRAMS)

        try:
            self.spans = self._find()
        except PastBound:
            self.spans = [(0, len(text))]

    def _find(self) -> list[Span]:
        values = [*self._named_values(), *self._flag_values(), *self._program_passwords(), *self._stdin_passwords()]
        values += self._url_passwords()
        spans = [piece for value in values for piece in self._literal_pieces(value)]
        for assignment in _matches(rf"{_NAME}=", self.text) if self.variables else ():
            if assignment["name"] in self.variables:
                spans += self._literal_pieces(self._quoting.value_at(assignment.end()))
        return [*spans, *self._known_tokens(), *self._private_keys()]

    def _literal_pieces(self, value: Span) -> list[Span]:
        written = self.text[slice(*value)].strip("'\"")
        if _EVERYDAY_VALUES.fullmatch(written) or is_path(written):
            return []
        if variable := re.fullmatch(r"\$\{?(\w+|[@*])\}?", written):
            self.variables.add(variable[1])
        return self._quoting.literal_pieces(value)

    def _named_values(self) -> Iterator[Span]:
        """NAME=…, "name": "…", name: …, a header, <name>…, ${NAME:-…}."""
        if not self._secret_names:
            return
        separator = r"""\\*["']?\]?(?P<sign>:-|:=[ \t]*|[ \t]*=>[ \t]*|:(?!:)[ \t]*|[ \t]+=[ \t]*|=(?!=)|>)"""
        for match in _matches(rf"{_NAME}(?={separator}{_SCHEME}(?P<value>))", self.text):
            name, sign, at = match["name"], match["sign"], match.start("value")
            before = self.text[match.start() - 1 : match.start()]
            if name not in self._secret_names or before == "$" or (before == "/" and sign[0] == ":"):
                continue
            if (name == "PASS" and sign[0] == ":") or self.text.endswith("alias ", 0, match.start()):
                continue
            if sign == ">" and (before != "<" or name.lower() in clues.ENDINGS):
                continue
            if self._quoting.region_at(at) and _CALL.match(self.text, at):
                continue
            start, end = self._quoting.value_at(at)
            if before == "{" and self.text[match.start() - 2] == "$":
                end = start + len(self.text[start:end].partition("}")[0])
            elif sign[0] == ":" and (name.lower().endswith(_HEADERS) or self._begins_line(match.start())):
                start, end = self._quoting.rest_of_line(at, before)
                if re.fullmatch(r"[|>][-+]?", self.text[start:end]):
                    yield from self._quoting.indented_lines(at)
            if name not in _EVERYDAY_NAMES or looks_random(self.text[start:end]):
                yield start, end
        # Kubernetes and its like give the name and the value a field each.
        for match in _matches(rf"""name["']?: *["']?{_NAME}["']?,?\s++["']?value["']?: *""", self.text):
            if self._is_telling(match["name"]):
                yield self._quoting.value_at(match.end())

    def _begins_line(self, at: int) -> bool:
        before = self.text[max(0, at - 80) : at]
        return before.rstrip(" \t-").endswith("\n")

    def _is_telling(self, name: str) -> bool:
        return name in self._secret_names and name.lower() not in clues.ENDINGS

    def _flag_values(self) -> Iterator[Span]:
        """--password …, `config set token …`, Bearer …, and SQL's ways."""
        if self._secret_names:
            for match in _matches(rf"""{_NAME}(?:{_GAP}|["'], *(?=["']))(?![-\s])""", self.text):
                name = match["name"]
                if not self._is_telling(name) or (name.startswith("-p") and self._has_attached_flags):
                    continue
                before = self.text[max(0, match.start() - 200) : match.start()]
                value = self._quoting.value_at(match.end())
                if (
                    name[0] == "-"
                    or re.search(r"(?:\b(?:set|setenv|ENV|config(?: --\w+)?|login +\S+) +\S*|\bwifi .*)$", before)
                    or name.lower() in ("bearer", "requirepass", "masterauth")
                    or (name.lower() == "password" and self.text.startswith(("'", "\\'"), match.end()))
                ):
                    yield value
        if "identified " in self._lower:
            for match in _matches(r"(?i)identified (?:with \w+ )?by +(?=\\?['\"])", self.text):
                yield self._quoting.value_at(match.end())

    def _program_passwords(self) -> Iterator[Span]:
        for word in self._names & clues.PASSWORD_FLAGS.keys():
            flag = rf"\s-[{clues.PASSWORD_FLAGS[word]}](?:{_GAP}|=)?+(?!-)"
            yield from self._values_after(_word([word]) + _REST_OF_COMMAND + flag)
        if self._has_attached_flags:
            yield from self._values_after(
                "(?<!name )" + _word(clues.ATTACHED_FLAG_PROGRAMS) + _REST_OF_COMMAND + r"\s-p"
            )
        letters = "".join(clues.USER_FLAGS[word] for word in self._names & clues.USER_FLAGS.keys())
        if not self._names.isdisjoint(clues.USER_FLAGS):
            short = rf"-[a-zA-Z]{{0,6}}?[{letters}](?:{_GAP})?|" if letters else ""
            for start, end in self._values_after(rf"\s(?:{short}--(?:proxy-)?user(?:{_GAP}|=))(?!-)"):
                if pair := re.match(r"""([^:%,]*)[:%,](?!//)["']?(.?)""", self.text[start:end]):
                    # With no password, the user's name is an API key.
                    yield (start + pair.end(1) + 1, end) if pair[2] else (start, start + pair.end(1))
        if "secret" in self._names:
            yield from self._values_after(rf"\bsecret set\b{_REST_OF_COMMAND}\s(?:-b|--body)(?:{_GAP}|=)")
            yield from self._values_after(r"""\s--from-literal[= ]["']?[\w.-]+=""")
        if "vault" in self._names:
            yield from self._values_after(r"\bvault (?:login|operator unseal) +(?![-\s]|\w+=)")
        if "htpasswd" in self._names:
            yield from self._values_after(r"\bhtpasswd +(?:-\w+ +){0,3}-(?:\w*n\w*b|\w*b\w*n|\w*b\w* +\S+)\w* +\S+ +")
        if "openssl" in self._names:
            yield from self._values_after(r"\bopenssl passwd +(?:-salt +\S+ +|-\w+ +){0,4}+")

    def _values_after(self, pattern: str) -> Iterator[Span]:
        return (self._quoting.value_at(match.end()) for match in _matches(pattern, self.text))

    def _stdin_passwords(self) -> Iterator[Span]:
        """What is echoed, or given in a here-document, to a program that reads a secret or to a file named for one."""
        readers = [match.span() for match in _matches(_READS_SECRET, self.text)]
        if not (readers or self._secret_names or "base64" in self._names):
            return
        for match in _matches(rf"\b(?:echo|printf) +(?:-\w+ +)*{_ARGUMENTS}", self.text):
            after = self.text[match.end() : match.end() + 400]
            file = re.match(r"""(?:>>?|\| *tee(?: -a)?) *["']?(?:\S*/)?([\w.-]+)""", after)
            if (
                re.match(rf"\|(?!\|)\s*{_REST_OF_COMMAND}{_READS_SECRET}", after, re.ASCII)
                or (re.match(r"\| *base64(?![\w.-]| +-[dD-])", after) and ":" in match["text"])
                or (file and self._is_telling(file[1]) and not set(match["text"].strip()) & set(" =\n"))
            ):
                words = SHELL_WORD.finditer(self.text, *match.span("text"))
                yield from (word.span() for word in words if not re.fullmatch(r"""(?:%s|\\n|["':])+""", word[0]))
        for start, end in readers:
            if string := re.compile(rf"{_REST_OF_COMMAND}<<< *").match(self.text, end):
                yield self._quoting.value_at(string.end())
            yield from self._here_document_lines(start)

    def _here_document_lines(self, at: int) -> Iterator[Span]:
        line_start, line_end = self.text.rfind("\n", 0, at), self.text.find("\n", at)
        region = self._quoting.region_at(line_end + 1) if line_end >= 0 else None
        if region and line_start < region.opened_at:
            between = self.text[min(at, region.opened_at) : max(at, region.opened_at)]
            if not re.search(r";|&&|\|\|", between):
                yield from (
                    line.span() for line in re.compile(r"\S[^\n]*").finditer(self.text, region.start, region.end)
                )

    def _url_passwords(self) -> Iterator[Span]:
        if "@" in self.text:
            password = r"(?:[^\s/'\"]{1,400}|(?!\d+/)[^\s@'\"]{1,400})"
            for match in _matches(rf"://[^\s/:'\"]{{0,200}}:({password})@|://([\w.~%-]{{16,400}})@", self.text):
                yield match.span(match.lastindex or 0)

    def _known_tokens(self) -> Iterator[Span]:
        anywhere = [re.escape(prefix) for prefix in clues.TOKEN_PREFIXES if prefix in self.text]
        at_start = [rf"(?<![\w.-]){re.escape(prefix)}" for prefix in clues.SHORT_PREFIXES if prefix in self.text]
        if anywhere or at_start:
            for match in _matches(rf"(?:{'|'.join(anywhere + at_start)})[\w-]{{12,}}+(?:\.[\w-]{{8,}}+)*", self.text):
                if match[0].startswith(clues.TOKEN_PREFIXES) or (len(match[0]) >= 20 and not _is_words(match[0])):
                    yield match.span()
        for match in _matches(r"(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]{16,})", self.text):
            yield match.span(1)

    def _private_keys(self) -> Iterator[Span]:
        """Only lines of base64 are taken, so no command can hide between the markers."""
        gap = r"""(?:\s|\\+[nr]|["',]|\b[A-Z][\w-]+: [\w,. -]+)*+"""
        # A short line counts only as the last one, or where it holds a digit or a capital, as few commands do.
        line = rf"{gap}({_BASE64}{{16,}}+|{_BASE64}++(?={gap}-----END)|(?=[a-z+/]*+[A-Z\d=]){_BASE64}++(?![ \w.-]))"
        for begin in _matches(r"BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-+", self.text):
            at = begin.end()
            while match := re.compile(line).match(self.text, at):
                yield match.span(1)
                at = match.end()


def is_path(value: str) -> bool:
    """A key's file is no secret, and an approver must see which file it is."""
    folders = "home|root|etc|tmp|var|run|usr|opt|srv|mnt|dev|Users|work|app|data"
    return bool(
        re.fullmatch(
            rf"(?:[/~]|(?:~|\.\.?|\$\{{?HOME\}}?)/\S*|/(?:{folders})(?:/\S*)?|[\w/-]+\.(?:pem|key|txt|json))", value
        )
    )


def looks_random(value: str) -> bool:
    literal = EXPANSION.sub("", value)
    return (
        len(literal) >= 8 and bool(re.search(r"\d", literal) and re.search("[A-Za-z]", literal)) and "(" not in literal
    )


def _is_words(name: str) -> bool:
    """npm_config_registry and hf_hub_download are names."""
    return max(map(len, re.split(r"[_.-]", name))) < 16 and not re.search(r"\d{3}", name)
