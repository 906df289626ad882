"""cmd.drop-data: the statements that a database's client is given, in its words, its input or a file."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.model.call import MAX_COMMAND_BYTES
from guardsh.model.parts import Part, upstream_of
from guardsh.model.words import Word, known
from guardsh.policy.model import Policy
from guardsh.programs.effects import clauses, named, roles
from guardsh.programs.touches import files_read, with_passing_feeders
from guardsh.rules.places import Places
from guardsh.system.files import as_bytes
from guardsh.system.hints import Iterator

_DEFAULT = "cmd.drop-data"
# Text with none of these destroys nothing, and the readers of statements are not loaded for it.
_CUES = ("drop", "truncate", "delete", "update", "replace", "overwrite", "remove", "flush", "nosave", "eval")
# The clients' own commands that read another file of statements.
_INCLUDING = ("\\i", "\\ir", "\\include", "\\include_relative", ".read", "source", "\\.", ":r", "!source", "!load")
MAX_FILE_BYTES = 256 * 1024
MAX_FILES = 64


def find(part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    arguments = part.arguments
    is_embedded = "embedded" in roles(arguments)  # its file is saved before it is changed
    if is_embedded and _is_scratch(part, places):
        return
    typed = [_text(word) for clause in clauses(arguments, "statements") for word in named(arguments, clause)]
    held = list(_held_in_files(part, places, [*typed, *map(_text, part.inputs)]))
    # One client may print the statements that the next one runs.
    makers = [one.arguments for one in upstream_of(part.feeders)]
    made = [_text(word) for maker in makers for one in clauses(maker, "statements") for word in named(maker, one)]
    for clause in clauses(arguments, "statements"):
        dialect, given = clause["does"], [_text(word) for word in named(arguments, clause)]
        if dialect == "redis" and _deletes_every_key(part):
            yield Finding(_DEFAULT, "it deletes every key")
        texts = [*map(_text, part.inputs), *([" ".join(given)] if dialect == "redis" else given)]
        for where, text in [*(("", text) for text in texts + made), *held]:
            lowered = text.lower()
            if any(cue in lowered for cue in _CUES):
                places.budget.spend(0 if where else len(text))  # files have limits of their own
                if loss := _loss(dialect, text, not (where or is_embedded), text in made):
                    subjects = [(word, part) for word in arguments.operands[:1]]
                    yield Finding(_DEFAULT, f"it runs {loss}{where}", subjects)
                    return


def _held_in_files(part: Part, places: Places, typed: list[str]) -> Iterator[tuple[str, str]]:
    """Where each text is, and the text, of the files that it is given, that `cat` gives it, and that those include."""
    pending = [(word, one) for one in with_passing_feeders(part) for word in files_read(one)]
    pending += [(word, one) for one in part.launchers for word in one.reads if word in part.reads]
    pending += [(known(name), part) for text in typed for _, name in _included(text)]
    seen: set[Word | str] = set()
    room = MAX_COMMAND_BYTES * (not _is_new(part, places))
    while pending and len(seen) < MAX_FILES:
        word, reader = pending.pop(0)
        written = reader.written_into(word)
        for source in written or ([] if reader.elsewhere else _on_disk(word, reader, places)):
            if source in seen:
                continue
            seen.add(source)
            text = _text(source) if isinstance(source, Word) else _head(source, min(room, MAX_FILE_BYTES), places)
            room -= len(text) * isinstance(source, str)
            yield ("" if isinstance(source, Word) else f", in {source}"), text
            for is_relative, name in _included(text)[:MAX_FILES]:
                beside = is_relative and isinstance(source, str) and not name.startswith("/")
                pending.append((known(f"{str(source).rpartition('/')[0]}/{name}" if beside else name), part))


def _on_disk(word: Word, part: Part, places: Places) -> list[Word | str]:
    """A loop's variable may be any file that its glob names."""
    from guardsh.rules.path_lists import named_on_disk

    return [*named_on_disk(word, part, places)[:MAX_FILES]]


def _head(path: str, limit: int, places: Places) -> str:
    """A statement that the limit cuts is left out: its WHERE may be in the rest."""
    text = places.host.read(path, limit) or "" if limit > 0 and path.startswith("/") else ""
    return (text if len(as_bytes(text)) < limit else text[: text.rfind(";") + 1]).removeprefix("\ufeff")


def _included(text: str) -> list[tuple[bool, str]]:
    """Each file that the text includes, and whether its name starts at the folder of the including file."""
    lines = [line.split(None, 1) for line in text.replace(";", "\n").split("\n")]
    named_files = [words for words in lines if len(words) == 2 and words[0].lower() in _INCLUDING]
    return [(command in ("\\ir", "\\include_relative"), name.strip("'\" \r")) for command, name in named_files]


def _is_new(part: Part, places: Places) -> bool:
    """Whether an embedded database is not there yet, so that a schema's file finds nothing to drop."""
    database = part.arguments.operands[:1] if "embedded" in roles(part.arguments) else []
    paths = [path for word in database if not part.written_into(word) for path in places.paths(word, part)]
    is_path = not any(word.prefix.startswith("file:") for word in database)
    return is_path and bool(paths) and all(path.text and not places.host.kind(path.text) for path in paths)


def _loss(dialect: str, text: str, updates_count: bool, is_generating: bool) -> str:
    from guardsh.defaults import statements

    if dialect == "redis":
        return next(filter(None, (statements.redis_loss(line.split()) for line in text.splitlines())), "")
    if dialect in ("mongo", "cypher"):
        return statements.mongo_loss(text) if dialect == "mongo" else statements.cypher_loss(text)
    return statements.sql_loss(text, dialect, updates_count=updates_count, is_generating=is_generating)


def _text(word: Word) -> str:
    """The word with a plain name in the place of what is not known. A glob's marks are the statement's own."""
    return "".join(piece if isinstance(piece, str) else "x" if piece.unknown else piece.label for piece in word.pieces)


def _is_scratch(part: Part, places: Places) -> bool:
    """Whether an embedded database is in memory or in a temporary folder."""
    texts = [word.shown().lower() for word in (*part.words, *part.inputs)]
    if any(".open" in text or "attach" in text for text in texts):
        return False
    database = next(iter(part.arguments.operands), None)
    if database is None or database.text in ("", ":memory:"):
        return True
    return all(places.in_temp(path) for path in places.paths(database, part))


def _deletes_every_key(part: Part) -> bool:
    """`redis-cli keys '*' | xargs redis-cli del`, and the same with `--scan`."""
    operands = part.arguments.operands
    if not operands or operands[0].shown().lower() not in ("del", "unlink"):
        return False
    for origin in (origin for word in operands[1:] for origin in word.origins if origin.entry is part.entry):
        listing = [word.shown().lower() for word in (*origin.arguments.operands, *origin.arguments.values("--pattern"))]
        if listing == ["keys", "*"] or (origin.arguments.has("--scan") and listing in ([], ["*"])):
            return True
    return False
