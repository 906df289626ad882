"""The files that the command itself writes, so that running one later is read like running its text."""

from __future__ import annotations

from guardsh.model.paths import file_keys, resolve, walk
from guardsh.model.words import EMPTY, NUMBER, Word, joined, known, origins_of
from guardsh.reader.state.shell import State, differing, union
from guardsh.reader.state.streams import INHERITED, Stream, output_of
from guardsh.reader.state.walker import Walker

MAX_VERSIONS = 8

_STANDARD = {"stdin": 0, "stdout": 1, "stderr": 2}


def streams_named(walker: Walker, word: Word) -> tuple[Stream, ...]:
    """The open streams that a path such as /dev/stdin leads to."""
    names = resolve(word, walker.state.cwds[0]).names
    if len(names) == 2 and names[0] == "dev" and names[1] in _STANDARD:
        return walker.state.streams(_STANDARD[str(names[1])])
    if len(names) != 3 or names[:2] != ("dev", "fd"):
        return ()
    if isinstance(names[2], str):
        return walker.state.streams(int(names[2][:9])) if names[2].isdecimal() else ()
    return any_stream(walker) if names[2].has(NUMBER) else ()


def any_stream(walker: Walker) -> tuple[Stream, ...]:
    """What a descriptor whose number is not known may lead to."""
    opened = [stream for number, streams in walker.state.descriptors.items() if number > 2 for stream in streams]
    return tuple(opened) or (INHERITED,)


def keys_of(walker: Walker, word: Word) -> list[str]:
    """The keys of the files that the word may name: as it is, through links that the command made, or as a glob."""
    state, elsewhere = walker.state, walker.context.elsewhere
    keys = file_keys(word, state.cwds, elsewhere)
    paths = [resolve(word, cwd) for cwd in state.cwds] if walker.found.links or word.many else []
    for link, target in walker.found.links:
        walker.budget.spend(len(paths))
        linked = [walk(target, rest) for path in paths if (rest := path.below(link)) is not None]
        keys += file_keys(known("."), tuple(linked), elsewhere)
    if word.many and state.files:
        from guardsh.model.globs import may_equal

        globs = [path.word() for path in paths]
        keys += [key for key in state.files if any(may_equal(glob, known(key), walker.budget) for glob in globs)]
    return keys


def contents(walker: Walker, word: Word) -> list[Word | str]:
    """What the file may hold: a text that the command put there, or a path whose text on disk it has."""
    if streams := streams_named(walker, word):
        return [text for stream in streams for text in contents_of_stream(walker, stream)]
    state, keys = walker.state, keys_of(walker, word)
    unfinished = [capture for names, capture in walker.open.files if not set(names).isdisjoint(keys)]
    found = [text for key in keys for text in state.files.get(key, (key,)) + walker.late_files.get(key, ())]
    return found + [text for capture in unfinished for text in capture.texts()]


def note_late_writes(walker: Walker, before: State) -> None:
    """A job has been read since `before`. It may not have written yet, and no later write is sure to replace that."""
    for key in differing(before.files, walker.state.files, walker.budget):
        walker.late_files[key] = union(walker.late_files.get(key, ()), walker.state.files[key])
    walker.state = walker.state.with_files_of(walker.join(walker.state, before))


def contents_of_stream(walker: Walker, stream: Stream) -> list[Word | str]:
    if stream.file is not None and not stream.writes:
        return contents(walker, stream.file)
    return list(stream.unread()) or [output_of(stream.feeders)]


def write(walker: Walker, word: Word, texts: tuple[Word | str, ...], *, appends: bool = False) -> None:
    """Notes that the file now holds one of `texts`, or has one added to it."""
    keys = file_keys(word, walker.state.cwds, walker.context.elsewhere)
    walker.state = written_at(walker, walker.state, keys, texts, appends=appends)


def written_under(walker: Walker, word: Word) -> list[tuple[str, str]]:
    """The key of each written file that the word names or holds, with the rest of its path."""
    folders = keys_of(walker, word) if walker.state.files else []
    walker.budget.spend(len(folders) * len(walker.state.files) // 8)
    return [(key, key[len(one) :]) for one in folders for key in walker.state.files if f"{key}/".startswith(f"{one}/")]


def remove(walker: Walker, word: Word) -> None:
    """Notes that what was written there may be gone."""
    if keys := [key for key, _ in written_under(walker, word)]:
        walker.state = written_at(walker, walker.state, keys, (EMPTY,), appends=False, certain=False)


def written_at(
    walker: Walker, state: State, keys: list[str], texts: tuple[Word | str, ...], *, appends: bool, certain: bool = True
) -> State:
    walker.budget.spend(10 + len(state.files) // 32)
    state = state.changed(files=dict(state.files))
    for key in keys:
        before = state.files.get(key, (key,))
        after = tuple(new for old in before for text in texts for new in _appended(old, text)) if appends else texts
        after = union(after[:1] if certain and len(keys) == 1 else before, after)
        words = [text for text in after if isinstance(text, Word)]
        walker.budget.spend(sum(len(word.prefix) // 2048 + len(word.pieces) for word in words))
        if len(after) > MAX_VERSIONS:
            after = (*after[: MAX_VERSIONS - 1], output_of(origins_of(words)))
        state.files[key] = after
    return state


def _appended(old: Word | str, text: Word | str) -> tuple[Word | str, ...]:
    if isinstance(old, str) or isinstance(text, str):
        return old, text
    return (joined((*old.pieces, *text.pieces)),)
