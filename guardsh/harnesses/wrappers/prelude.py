"""What a snapshot does before the model's command."""

from __future__ import annotations

from guardsh.harnesses.wrappers.snapshot import CODE, EXPORT, OPTION, bearing_on, names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.harnesses.wrappers import Wrapper
    from guardsh.harnesses.wrappers.snapshot import Snapshot
    from guardsh.host import Host
    from guardsh.reader.parts import Part

NOT_FOUND_HANDLER = "command_not_found_handle"
# What the usual aliases add to the program of their own name: letters of flags that only colour, or ask first.
_STYLE_LETTERS = {"ls": "aAbCFGhlNp", "rm": "iIv", "cp": "iv", "mv": "iv", "mkdir": "pv", "df": "hT", "du": "h"}
_COLOURED = ("ls", "dir", "vdir", "grep", "egrep", "fgrep", "diff")


class Prelude:
    """`exports` are the harness's own, which count as inherited. Any other is read as a command."""

    __slots__ = ("host", "is_valid", "options", "exports", "_entries")

    def __init__(self, wrapper: Wrapper, snapshot: Snapshot, host: Host, remember: bool) -> None:
        entries = snapshot.entries(host, remember)
        self.host = host
        self.is_valid = entries is not None
        self.exports: dict[str, str] = {}
        self._entries = []
        options = {}
        for entry in [(CODE, "", "", snapshot.text)] if entries is None else entries:
            kind, name, value, text = entry
            if kind == OPTION:
                options[name] = value
            elif kind != EXPORT:
                self._entries.append(entry)
            elif not snapshot.is_own_export(entry):
                self._entries.append((CODE, "", "", text))
            elif host.environment.get(name) != value or name in self.exports:
                self.exports[name] = value
        self.options = frozenset(name for name, value in options.items() if value) - wrapper.options_off

    def text_for(self, mentioning: str, bare: list[Part]) -> str:
        if not self._entries:
            return ""
        names = names_in(mentioning)
        is_handled = any(name == NOT_FOUND_HANDLER for _, name, _, _ in self._entries) and self._any_missing(bare)
        entries = bearing_on(names | {NOT_FOUND_HANDLER} if is_handled else names, self._entries)
        return "\n".join([*(text for _, _, _, text in entries), *([NOT_FOUND_HANDLER] if is_handled else [])])

    @staticmethod
    def only_restyles(part: Part, bare: list[Part]) -> bool:
        """Whether `part` is one of the command's own, to which an alias such as `ls --color=auto` added flags."""
        words = [word.shown() for word in part.words]
        styling = 0
        while styling < len(words) and _is_styling(part.program or "", words[styling]):
            styling += 1
        surroundings = _surroundings(part)
        return bool(styling) and any(
            _surroundings(own) == surroundings
            and 0 < len(words) - len(own.words) <= styling
            and [word.shown() for word in own.words] == words[len(words) - len(own.words) :]
            for own in bare
        )

    def _any_missing(self, bare: list[Part]) -> bool:
        folders = self.host.environment.get("PATH", "").split(":")
        names = {part.program for part in bare if part.needs_allow and part.program and part.path.text == part.program}
        return any(all(self.host.kind(f"{folder}/{name}") is None for folder in folders) for name in names)


def _surroundings(part: Part) -> tuple[object, ...]:
    return part.path.text, part.supplied, [word.shown() for word in part.outputs]


def _is_styling(program: str, flag: str) -> bool:
    if flag.startswith("--"):
        return program in _COLOURED and flag.partition("=")[0] in ("--color", "--colour", "--group-directories-first")
    return flag.startswith("-") and len(flag) > 1 and not flag[1:].strip(_STYLE_LETTERS.get(program, ""))
