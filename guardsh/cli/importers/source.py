"""What another tool's file says, in terms that all the tools share, and with its secrets taken out."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from guardsh.audit.redaction import MARK, without_secrets
from guardsh.cli.importers.globs import ANY, NO_TEXT, REST, shown
from guardsh.harnesses.wiring import jsonc
from guardsh.model.decision import ALLOW, ASK, REFUSE, Decision
from guardsh.policy.model import PolicyError

COMMAND, READS, WRITES, CONTACTS = "command", "reads", "writes", "contacts"
OUTSIDE = "outside"  # reads and writes of paths, where these are outside the workdir
ACTIONS = {"allow": ALLOW, "ask": ASK, "deny": REFUSE}
NOT_ABOUT_COMMANDS = "it decides no shell command"

_KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}
_Value = TypeVar("_Value")


class Note(NamedTuple):
    written: str
    cause: str


@dataclass
class ForeignRule:
    written: str  # how the file puts it
    decision: Decision
    glob: str
    kind: str = COMMAND
    names: Sequence[str] = ()  # the paths or hosts of any other kind, as a rule lists them
    only_for: str = ""  # the agent or mode that it is limited to
    justification: str = ""
    match: Sequence[str] = ()
    not_match: Sequence[str] = ()


@dataclass
class Source:
    """Of the `entries` that match a command, the last one decides."""

    path: str
    entries: list[ForeignRule] = field(default_factory=list)
    is_the_tools: bool = False  # for a file that has no rules, but surely is this tool's
    default: Decision = ASK  # what the tool does where no entry matches
    unmatched: Decision | None = None  # the same, where the file says it
    has_fallbacks: bool = False  # whether an entry for every command is how the file says that
    never_allowed: dict[str, list[str]] = field(default_factory=dict)  # by program: the tool asks despite an allow
    unknown_stops: list[ForeignRule] = field(default_factory=list)  # commands that something left out may have stopped
    left_out: list[Note] = field(default_factory=list)
    widened: list[Note] = field(default_factory=list)

    def add(self, entry: ForeignRule) -> None:
        if entry.kind == COMMAND:
            entry.glob = re.sub(f"{ANY}+", ANY, re.sub(r"[^\S\n]", " ", entry.glob.strip()))
        plain = shown(entry.glob.removesuffix(REST))
        # The redactor takes the wildcard of `--password=*` for a secret too.
        if re.sub(f"{MARK}|[*?]", "", clean := hidden(plain)) != re.sub(f"{MARK}|[*?]", "", plain):
            if entry.decision == ALLOW or entry.kind != COMMAND:
                self.leave_out(entry.written, "it holds a secret")
                return
            entry.glob = re.sub(f"(?:{MARK}|[*?])+", ANY, clean) + REST * entry.glob.endswith(REST)
            self.widen(entry.written, "a wildcard stands in the place of its secret")
        entry.written, entry.justification = hidden(entry.written), hidden(entry.justification)
        entry.match = [example for example in entry.match if hidden(example) == example]
        self.entries.append(entry)

    def leave_out(self, written: str, cause: str) -> None:
        self.left_out.append(Note(hidden(written), hidden(cause)))

    def widen(self, written: str, cause: str) -> None:
        self.widened.append(Note(hidden(written), cause))

    def error(self, cause: str, line: int = 0) -> PolicyError:
        return PolicyError(self.path, line, hidden(cause))

    def json(self, text: str) -> dict[str, Any]:
        """An object, which may hold comments and a comma after a last item."""
        try:
            return self.checked(jsonc.loads(text), dict, "the file")
        except json.JSONDecodeError as error:
            raise self.error(f"is not JSON: {error.msg}", error.lineno) from None
        except (ValueError, RecursionError) as error:
            raise self.error(f"is not a settings file: {error}") from None

    def checked(self, value: object, kind: type[_Value], name: str) -> _Value:
        if not isinstance(value, kind):
            raise self.error(f"{name} must be {_KINDS[kind]}")
        if isinstance(value, str) and NO_TEXT.search(value):
            raise self.error(f"{name} holds a character that is no text")
        return value

    def get(self, table: dict[str, Any], key: str, kind: type[_Value]) -> _Value:
        """A key's value, or an empty one. In another letter case the tool would pass over it, stops and all."""
        if other := next((name for name in table if name != key and name.strip().lower() == key.lower()), None):
            raise self.error(f'unknown key "{other}"; write "{key}"')
        return self.checked(table.get(key, kind()), kind, key)

    def strings(self, table: dict[str, Any], key: str) -> list[str]:
        return [self.checked(item, str, f"each item of {key}").strip() for item in self.get(table, key, list)]

    def permissions(self, table: dict[str, Any]) -> list[tuple[str, Decision, str, str]]:
        """The lists of Claude Code and Cursor, loosest first: each item as written, its decision, tool and argument."""
        listed = []
        for key, decision in ACTIONS.items():
            for tool, argument, written in map(tool_call, self.strings(table, key)):
                if decision != ALLOW and not re.fullmatch(r"[\w*.:-]+", tool):
                    raise self.error(f"{key} {written} is no permission; write Tool or Tool(argument)")
                listed.append((f"{key} {written}", decision, tool, argument))
        return listed

    def decision(self, word: object, words: dict[str, Decision] = ACTIONS) -> Decision:
        if str(word) not in words:
            raise self.error(f'"{str(word)[:64]}" is no decision; write one of: {", ".join(words)}')
        return words[str(word)]


def hidden(command: str) -> str:
    """A command is searched on its own, before any label is put around it: where a word stands tells a password."""
    return without_secrets(command, os.environ)


def tool_call(text: str) -> tuple[str, str, str]:
    """`Tool` or `Tool(argument)` as its name, its argument, and the whole without secrets."""
    found = re.fullmatch(r"([^(]*)\((.*)\)", text, re.DOTALL)
    if not found:
        name, bracket, rest = text.partition("(")
        return text, "", name + bracket + hidden(rest)
    return found[1].strip(), found[2].strip(), f"{found[1]}({hidden(found[2])})"
