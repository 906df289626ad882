"""The one way by which a command, and anything made from it, reaches a message or a file: without its secrets."""

from __future__ import annotations

from guardsh.audit import clues, signs
from guardsh.audit.secrets.search import SecretSearch, is_ordinary
from guardsh.audit.secrets.text import Span
from guardsh.model.caches import keep
from guardsh.model.decision import ALLOW
from guardsh.model.parts import Part
from guardsh.model.verdict import Verdict
from guardsh.system.hints import Any, Iterable, Iterator, Mapping, Sequence

MARK = "REDACTED"  # a plain word, so that the command still parses as it did
_STRETCH = 6  # this much of a secret is known for it, however the rest was cut or changed
_LONGEST_SECRET = 16 * 1024
_BREAKS = str.maketrans(dict.fromkeys("\t\n;&|()<>`'\"\\", " "))
_MOST_COMPARED = 10_000_000
_MOST_KEPT, _LONGEST_KEPT = 8192, 256
_unsuspected: dict[str, bool] = {}  # most words come again and again


class Redaction:
    """`text` is the command without its secrets, and `arguments` are $0, $1, … without theirs.

    `variables` are names, or paths, with the texts that they held. `parts`, as judged, tell code from a secret.
    """

    def __init__(
        self,
        command: str,
        environment: Mapping[str, str],
        parts: Iterable[Part] = (),
        variables: Iterable[tuple[str, str]] = (),
        arguments: Sequence[str] = (),
    ) -> None:
        self._command, self._parts = command, list(parts)
        shown = [part.shown() for part in self._parts]
        self._shown = "\n".join(shown)
        starts = [(part.program, _tokens(text)[1:2]) for part, text in zip(self._parts, shown, strict=True)]
        self._beginnings = {(program, *words[:count]) for program, words in starts if program for count in (0, 1)}
        self._in_secret_places: set[str] = set()  # variables
        spans = self._search(command)
        self._written = {command[start:end] for start, end in spans}
        self._held = {*self._secrets_among(environment.items()), *self._secret_arguments(arguments)}
        # What the command itself assigns was searched for as it is written.
        self._held.update(self._secrets_among([pair for pair in variables if pair[1] not in command]))
        whole = [value for value in self._held if len(value) >= clues.SHORTEST_INHERITED]
        whole += filter(clues.looks_random, self._written)
        self._spans = spans + _occurrences(command, whole)
        self.text = _hidden(command, self._spans)
        # Expansion may put a value in a secret's place, as in `mysql -p${X%/}`, and JSON shows each word alone.
        expanded = {part.shown() for part in self._parts if any((one.text or "") not in command for one in part.words)}
        placed = {text[start:end] for text in expanded for start, end in self._search(text)}
        self._learn(self._written | self._held | placed, whole)
        self.arguments = [MARK if argument in self._held else self.hide(argument) for argument in arguments]

    @classmethod
    def of(cls, verdict: Verdict, command: str | None = None) -> Redaction:
        """`command` is the model's own, where the verdict is that of a harness's wrapper."""
        call = verdict.call
        return cls(
            call.command if command is None else command,
            {**verdict.environment, **call.supplied},
            verdict.parts,
            verdict.variables,
            call.arguments if len(call.arguments) > 1 else (),
        )

    def hide(self, text: str) -> str:
        """For text that was made from the command, such as a part with its variables expanded."""
        spans = self._search(text) if self._searches else []
        if self._pieces or self._stretches:
            lower = clues.folded(text)
            spans += _occurrences(lower, self._pieces)
            spans += [(at, at + _STRETCH) for at in range(len(text)) if lower[at : at + _STRETCH] in self._stretches]
        return _hidden(text, spans) if spans else text

    def offset_of(self, at: int) -> int:
        """Where a place in the command is in `text`."""
        return len(_hidden(self._command[:at], [span for span in self._spans if span[0] < at]))

    def hide_within(self, value: Any) -> Any:
        """For each text in what is to become JSON."""
        if isinstance(value, dict):
            return {key: self.hide_within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [*map(self.hide_within, value)]
        return self.hide(value) if type(value) is str else value

    def may_hide_code(self) -> bool:
        """Whether something that was taken out could be code, so that nobody can approve what is left."""
        return self.text == MARK or any(map(self._may_be_code, self._written | self._held))

    def show_code(self) -> None:
        """For a person who is asked now. What the model wrote, and whatever else may be code, is no longer hidden."""
        if self.may_hide_code():
            secrets = {value for value in self._held if not self._may_be_code(value)}
            self.text = _hidden(self._command, _occurrences(self._command, filter(clues.looks_random, secrets)))
            self._learn(secrets, [])
            self._searches = False

    def _learn(self, secrets: set[str], whole: list[str]) -> None:
        """Expansion splits, quotes and cuts a secret. Its pieces are hidden too, but for those that are in the open."""
        self._searches = True
        lower = [clues.folded(value[:_LONGEST_SECRET]) for value in secrets]
        in_the_open = clues.folded(self.text) if secrets else ""
        pieces = {piece for value in lower for piece in (value, *_tokens(value)) if 2 < len(piece) < _STRETCH}
        self._pieces = {piece for piece in pieces if piece not in in_the_open} | {*map(clues.folded, whole)}
        self._stretches = _stretches(lower) - _stretches([in_the_open])

    def _search(self, text: str) -> list[Span]:
        if _is_unsuspected(text):
            return []
        search = SecretSearch(text)
        self._in_secret_places |= search.variables
        return search.spans if search.gave_up else [self._before_code(text, *span) for span in search.spans]

    def _before_code(self, text: str, start: int, end: int) -> Span:
        """The span up to where a command that was judged begins in it, as in `TOKEN='make clean'; eval "$TOKEN"`."""
        value, at = text[start:end], 0
        tokens = _tokens(value) if self._beginnings else []
        for index, token in enumerate(tokens):
            at = value.find(token, at)
            if (_program(token), *tokens[index + 1 : index + 2]) in self._beginnings:
                return start, start + len(value[:at].rstrip(" ;&|(`\n$"))
            at += len(token)
        return start, end

    def _secrets_among(self, variables: Iterable[tuple[str, str]]) -> Iterator[str]:
        for path, text in variables:
            name, value = path.rpartition("/")[2], text.strip()
            if is_ordinary(value):
                continue
            if name in self._in_secret_places or clues.is_secret_variable(name, value):
                yield value
            elif name in self._command or value[:_STRETCH] in self._shown:
                yield from (value[start:end] for start, end in self._search(value[:_LONGEST_SECRET]))
                if value not in self._command and _may_be_a_key(name, value):
                    yield value

    def _secret_arguments(self, arguments: Sequence[str]) -> Iterator[str]:
        """Those that the command uses as secrets, and those that say so themselves."""
        used = self._in_secret_places
        for number, argument in enumerate(arguments):
            flag = arguments[number - 1] if number else ""
            if str(number) in used or (number and used & {"@", "*"}) or (flag[:1] == "-" and clues.name_grade(flag)):
                yield argument
            else:
                yield from (argument[start:end] for start, end in self._search(argument))

    def _may_be_code(self, secret: str) -> bool:
        tokens = _tokens(secret)
        is_phrase = len(secret.split()) > 1 or "(" in secret
        if not is_phrase and clues.looks_random(secret):
            # It is no program's name, but it may be decoded and run.
            runs_output = any(part.code_from for part in self._parts)
            return runs_output and secret in self._written and clues.is_random(secret) and "base64" in self._command
        if any((_program(token),) in self._beginnings and token in self._shown for token in tokens):
            return True
        if not is_phrase or secret not in self._written:
            return False
        is_cookies = all("=" in cookie and " " not in cookie for cookie in secret.split("; ")[1:]) and "; " in secret
        if any(mark in secret for mark in ("$(", "`", "\n", ")", *(";|&>" * (not is_cookies)))):
            return True
        # A phrase that also arrives where no secret goes, as in `psql -c "$SECRET"`.
        return " ".join(tokens) in " ".join(_tokens(_hidden(self._shown, self._search(self._shown))))


class Redacted(Verdict):
    """A verdict whose `as_json` may be printed."""

    __slots__ = ()

    def __init__(self, verdict: Verdict) -> None:
        for name in Verdict.__slots__:
            setattr(self, name, getattr(verdict, name))

    def as_json(self) -> dict[str, object]:
        fields = super().as_json()
        return fields if self._is_in_the_open() else Redaction.of(self).hide_within(fields)

    def _is_in_the_open(self) -> bool:
        """Whether it shows nothing but its rules and pieces of the command, which the log would keep as they are."""
        call = self.call
        if self.decision != ALLOW or call.supplied:
            return False
        written = "\n".join([call.command, *(f"{one.rule}\n{one.justification}" for one in self.reasons)])
        shown = [word.shown() for part in self.decisions for word in (part.path, *part.words, *part.writes)]
        if len(shown) * len(written) > _MOST_COMPARED or [text for text in shown if text not in written]:
            return False
        return not clues.may_hold_secret(written, self.environment)


def without_secrets(text: str, environment: Mapping[str, str]) -> str:
    """For a text that no verdict goes with."""
    return Redaction(text, environment).text


def _is_unsuspected(text: str) -> bool:
    if text in _unsuspected:
        return True
    if clues.may_hold_secret(text, {}):
        return False
    if len(text) <= _LONGEST_KEPT:
        keep(_unsuspected, text, True, _MOST_KEPT)
    return True


def _may_be_a_key(name: str, value: str) -> bool:
    """What a variable or a file holds needs less to count than what is written out, unless its name explains it."""
    if any(word in signs.HASH_WORDS for word in clues.runs(name.lower(), clues.LOWER)):
        return False
    return clues.is_random(value, 10) if len(value) < 32 or not value.isalnum() else clues.looks_random(value)


def _tokens(text: str) -> list[str]:
    return text.translate(_BREAKS).split()


def _program(token: str) -> str:
    return token.rpartition("/")[2].lower()


def _stretches(texts: Iterable[str]) -> set[str]:
    return {text[at : at + _STRETCH] for text in texts for at in range(len(text) - _STRETCH + 1)}


def _occurrences(text: str, values: Iterable[str]) -> list[Span]:
    return [(at, at + len(value)) for value in values if value for at in clues.offsets(text, value)]


def _hidden(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start < end:
            pieces += [text[at:start], MARK] * (start > at or not pieces)
            at = max(at, end)
    return "".join([*pieces, text[at:]])
