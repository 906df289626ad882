"""Output that is only the assignments of a `.env` file, as in `env $(grep -v '^#' .env | xargs) make`."""

from __future__ import annotations

from guardsh.model.parts import Part, upstream_of
from guardsh.model.paths import file_name
from guardsh.model.words import SHELL_MARKS, Budget, Word
from guardsh.programs.touches import files_read, texts_in
from guardsh.system.hints import Iterable
from guardsh.system.host import Host

_LONGEST_FILE = 64 * 1024
_WHOLE_LINES = {"content", "lines", "picked-lines"}
_BLANK_WORDS = ("-E", "-e", "-r", "-d", "\\n", "\\r", "\\0", " ")
_TRIMMING = ("/d", "//", "/^/export /")  # how sed's commands end that only drop text, or export


def assigned_by(parts: Iterable[Part], host: Host, budget: Budget) -> list[str] | None:
    """The variables that these parts' output sets, as far as the disk tells. None where it may do anything else."""
    texts: list[str] = []
    for part in upstream_of(parts):
        budget.spend(20)
        files = files_read(part)
        has_other_input = not (files or part.feeders) or any(text.prefix for text in part.inputs)
        if has_other_input or not (_only_filters(part, files) and all(map(_is_env_file, files))):
            return None
        for text in (text for file in files for text in texts_in(file, part, host, _LONGEST_FILE)):
            texts.append("`" if text.text is None else text.text)
            budget.spend(len(texts[-1]) // 8)
    names = [_assigned_in(line.strip()) for text in texts for line in text.removeprefix("\ufeff").splitlines()]
    is_whole = texts and all(len(text) < _LONGEST_FILE for text in texts)
    return [name for name in names if name] if is_whole and None not in names else None


def _is_env_file(word: Word) -> bool:
    name = file_name(word).text or ""
    return name.startswith(".env") or name.endswith(".env")


def _only_filters(part: Part, files: list[Word]) -> bool:
    verbs = {clause["does"] for clause in part.entry.table.get("prints", ())}
    if verbs & _WHOLE_LINES or part.program == "":
        return not part.arguments.has("--only-matching", "--label")
    own = [word.shown() for word in part.words if word not in files and (word.prefix or not word.origins)]
    return bool(verbs & {"parts", "arguments"}) and all(
        text in _BLANK_WORDS or all(one.rstrip("g ").endswith(_TRIMMING) for one in text.split(";")) for text in own
    )


def _assigned_in(line: str) -> str | None:
    """The name that the line sets; "" for a comment, and None for what may be code."""
    if not line or line[0] == "#":
        return ""
    name, equals, value = line.removeprefix("export ").partition(" #")[0].rstrip().partition("=")
    is_quoted = value[:1] in ("'", '"') and value.find(value[0], 1) == len(value) - 1
    is_plain = len(value.split()) < 2 and not value[:1].isspace() and SHELL_MARKS.isdisjoint(value.replace("&", ""))
    runs = "$(" in value or "`" in value
    return name if equals and name.isidentifier() and (is_quoted or is_plain) and not runs else None
