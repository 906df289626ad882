"""Builtins that put input or results into variables: `read`, `mapfile`, `printf -v`, `getopts` and `wait -p`."""

from __future__ import annotations

from guardsh.model.arguments import may_be_flag
from guardsh.model.parts import upstream_of
from guardsh.model.words import DATA, EMPTY, Word, any_words, known, number, split_word, unknown
from guardsh.reader.builtins.options import split_options
from guardsh.reader.expand import variables
from guardsh.reader.expand.outcomes import DEFAULT_IFS
from guardsh.reader.flow.site import Site
from guardsh.reader.state.shell import MAX_VALUES, Value, merged_word
from guardsh.reader.state.streams import ANY_AMOUNT, SOME_LINES, Stream
from guardsh.reader.state.walker import Walker


def read_read(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    before = walker.state
    options, names = split_options(words)
    streams = _streams(walker, options)
    origins = [part for stream in streams for part in stream.feeders]
    whole_lines = not any(option in options for option in ("-n", "-N", "-t", "-a"))
    lines = _lines(streams, options, raw="-r" in options) if whole_lines else None
    holds_data = all(one.texts and not one.file and all(text.nature for text in one.texts) for one in streams)
    nature = DATA if holds_data else ""
    for stream in streams:
        stream.take(site, ANY_AMOUNT if lines is None or "-d" in options else SOME_LINES)
    separators = {value.words[0].text if value.words else DEFAULT_IFS for value in walker.state.values("IFS")}
    if "-a" in options:
        variables.assign_named(walker, options["-a"], (Value((any_words("$" + options["-a"].shown(), origins),), "a"),))
    elif not names:
        replies = [*lines, EMPTY] if lines else [unknown("$REPLY", origins)]
        variables.assign(walker, "REPLY", tuple(Value((reply,)) for reply in replies), voids=False)
    succeeded = failed = walker.state
    errors = len(walker.process.aborts)
    for index, name in enumerate(names):
        label = "$" + name.shown()
        fields = [_field(line, separators, index, len(names)) for line in lines or ()]
        values = [field or unknown(label, origins, nature) for field in fields or [None]]
        values = list(dict.fromkeys(values))
        values = values if len(values) < MAX_VALUES else [merged_word(label, values)]
        walker.state = failed
        variables.assign_named(walker, name, tuple(Value((value,)) for value in (*values, EMPTY)))
        failed, walker.state = walker.state, succeeded
        variables.assign_named(walker, name, tuple(Value((value,)) for value in values))
        succeeded = walker.state
    # Where the descriptor is closed or a name is wrong, it assigns nothing, and after an error no more.
    unassigned = "-u" in options or "-t" in options or not all(name.shown().isidentifier() for name in names)
    unassigned |= len(walker.process.aborts) > errors
    walker.state, walker.failed = succeeded, walker.join(failed, before) if unassigned else failed


def _streams(walker: Walker, options: dict[str, Word]) -> tuple[Stream, ...]:
    from guardsh.reader.state.files import any_stream

    descriptor = options["-u"].text if "-u" in options else "0"
    return walker.state.streams(int(descriptor[:9])) if descriptor and descriptor.isdecimal() else any_stream(walker)


def _lines(streams: tuple[Stream, ...], options: dict[str, Word], *, raw: bool) -> list[Word] | None:
    """Every line that the streams may give, or None where they are not known."""
    delimiter = options["-d"].text if "-d" in options else "\n"
    if delimiter is None or not all(one.texts and not one.file and one.taken < ANY_AMOUNT for one in streams):
        return None
    # A list of files has a name on each line, unless it was printed with one of these.
    feeders = upstream_of(part for stream in streams for part in stream.feeders)
    is_parted = delimiter == "\n" or any(word.text in ("-print0", "%s\\0") for one in feeders for word in one.words)
    lines = []
    for text in (text for stream in streams for text in stream.texts):
        if text.many and not text.splits and is_parted:
            lines.append(text.single())
        elif text.text is None or len(text.text) > 10_000 or ("\\" in text.text and not raw):
            return None
        else:
            found = split_word(text, delimiter[:1] or "\0")
            lines += found if found[-1].pieces else found[:-1]
    return lines or [EMPTY]


def _field(line: Word, separators: set[str | None], index: int, count: int) -> Word | None:
    """What the variable at `index` of `count` gets of a line, where the splitting is simple."""
    if separators == {""} or (separators == {DEFAULT_IFS} and line.text is None and count == 1):
        return EMPTY if index else line
    mark = next(iter(separators)) if len(separators) == 1 else None
    if mark and len(mark) == 1 and mark not in DEFAULT_IFS and line.text is not None:
        field = [*line.text.split(mark, count - 1), *[""] * count][index]
        return known(field[:-1] if field.endswith(mark) and field.count(mark) == 1 else field)
    if separators != {DEFAULT_IFS} or line.text is None or not line.text.replace("\t", " ").isprintable():
        return None
    fields = line.text.strip(DEFAULT_IFS).split(None, count - 1)
    return known(fields[index]) if index < len(fields) else EMPTY


def read_mapfile(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    options, names = split_options(words)
    streams = _streams(walker, options)
    name = names[0] if names else known("MAPFILE")
    element = any_words("$" + name.shown(), [part for stream in streams for part in stream.feeders])
    shapes = [text for stream in streams for text in stream.texts]
    if len(shapes) == 1 and shapes[0].many and "-O" not in options and ("-t" in options or "-d" in options):
        element = shapes[0]
    for stream in streams:
        stream.take(site, ANY_AMOUNT if "-d" in options else SOME_LINES)
    if "-C" in options:
        from guardsh.reader.builtins.indirect import read_callback

        read_callback(site, options["-C"])
    variables.assign_named(walker, name, (Value((element,), "a"),))
    walker.settle()


def read_printf(site: Site, words: tuple[Word, ...]) -> None:
    from guardsh.reader.commands.printing import formatted

    walker = site.walker
    open_formats = [word for word in words[1:2] if may_be_flag(word) and not (word.nature or word.suffix)]
    may_be_option = any(word.splits or words[2:] for word in open_formats)
    if any("%n" in word.prefix for word in words[1:4]) or (may_be_option and not walker.context.lenient):
        walker.forget_all()  # `%n` assigns a count to the variable that an argument names, and `-v` the text
    if not words[1:] or not words[1].prefix.startswith("-v"):
        site.start(words)
        return
    options, operands = split_options(words)
    part = site.add_inert(words)
    text = formatted(operands, walker.budget) or unknown("$" + options["-v"].shown(), part.feeders)
    variables.assign_named(walker, options["-v"], (Value((text,)),))
    walker.settle()


def read_getopts(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    for name in words[2:3]:
        variables.assign_named(walker, name, (Value((unknown("$" + name.shown()),)),))
    variables.forget(walker, "OPTARG", voids=False)
    walker.settle()


def read_wait(site: Site, words: tuple[Word, ...]) -> None:
    options, _ = split_options(words)
    if "-p" in options:
        variables.assign_named(site.walker, options["-p"], (Value((number("$!"),)), Value(())))
    site.walker.settle()
