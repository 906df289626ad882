"""`xargs` and `parallel`, which make commands out of their input."""

from __future__ import annotations

from guardsh.model.arguments import Arguments
from guardsh.model.parts import Context, Part
from guardsh.model.words import ANY, Word, any_words, join_words, joined, known, split_word, unknown
from guardsh.reader.commands import children
from guardsh.reader.flow.site import Site
from guardsh.reader.state.files import contents
from guardsh.reader.state.names import BLANKS, may_hold
from guardsh.reader.state.shell import State, merged_word
from guardsh.reader.state.streams import output_of

MAX_COMMANDS = 100

_SPLITTING = BLANKS + "'\"\\"
_PARALLEL_MARKS = ("{.}", "{/}", "{//}", "{/.}", "{#}", "{%}", "{1}", "{2}", "{3}", "{=")


def read_batches(site: Site, part: Part, arguments: Arguments, context: Context, start: State) -> None:
    walker = site.walker
    from_file = arguments.values("-a")
    if from_file:
        texts = [text if isinstance(text, Word) else unknown("…") for text in contents(walker, from_file[-1])]
    else:
        texts = list(part.inputs) or [output_of(part.feeders)]
        texts += [unknown("…")] * bool(part.reads and part.inputs)
        start = children.without_input(start)
    is_xargs = arguments.program.has_form("xargs")
    if is_xargs and not arguments.has("-0", "-d", "-I", "-i"):
        texts = [any_words(one.shown(), one.origins) if may_hold(walker, one, _SPLITTING) else one for one in texts]
    # Lines of several shapes, as `find` prints them, end up in the same command.
    together = is_xargs and all(text.many and not text.splits for text in texts)
    with walker.inside(loops=1):
        for text in texts[:1] if together else texts:
            walker.budget.spend(len(text.shown()) // 2)
            if is_xargs:
                for words in _xargs_commands(arguments, texts if together else [text]):
                    children.run_words(site, context, start, words)
            else:
                for code in _parallel_commands(arguments, text):
                    children.run_shell_code(walker, part, context, start, code)
    if not is_xargs:
        site.add_redirections()


def _xargs_commands(arguments: Arguments, texts: list[Word]) -> list[tuple[Word, ...]]:
    command = tuple(arguments.operands) or (known("echo"),)
    marks = arguments.values("-I", "-i", "-J") or [known("{}")] * arguments.has("-i")
    delimiters = [known("\0")] if arguments.has("-0") else arguments.values("-d")
    delimiter = (delimiters[-1].text or "?").replace("\\n", "\n").replace("\\0", "\0") if delimiters else ""
    items = [item for text in texts for item in _items(text, delimiter or "\n" * bool(marks), quotes=not delimiter)]
    if marks:
        mark = marks[-1].shown()
        return [tuple(filled(word, mark, item.single()) for word in command) for item in _few(items)] or [command]
    size = "".join(value.shown() for value in arguments.values("-n")[-1:])
    if not arguments.has("-n", "-L", "-l", "-s", "-E", "-e") or len(items) < 2:
        return [(*command, *items)]
    if size.isdecimal() and int(size[:9]) and len(items) <= MAX_COMMANDS and not any(item.many for item in items):
        return [(*command, *items[index : index + int(size[:9])]) for index in range(0, len(items), int(size[:9]))]
    # A command may begin at any item, and end at any later one.
    if len(items) >= 20:
        return [(*command, any_words("…"))]
    optional = [Word(item.pieces, True, item.splits) for item in items]
    return [(*command, item, *optional[index + 1 :]) for index, item in enumerate(items)]


def _few(items: list[Word]) -> list[Word]:
    return items if len(items) <= MAX_COMMANDS else [merged_word("{}", items)]


def _items(text: Word, delimiter: str, *, quotes: bool) -> list[Word]:
    """The items in the input. Without a delimiter, white space parts them."""
    if text.many and not text.splits:
        return [text]
    if text.has(ANY) or len(delimiter) > 1 or delimiter == "?" or (quotes and _has_unclear_quotes(text)):
        return [any_words(text.shown().strip()[:40], text.origins, text.nature if text.has(ANY) else "")]
    if text.text is not None and quotes:
        lines = filter(str.strip, text.text.split("\n"))
        plain = not any(mark in text.text for mark in "'\"\\")
        if delimiter:
            return [known(line.lstrip(" \t") if plain else " ".join(split_quoted(line))) for line in lines]
        return [known(item) for item in split_quoted(text.text)]
    if delimiter:
        items = split_word(text, delimiter)
        if quotes:
            items = [item.after(len(item.prefix) - len(item.prefix.lstrip(" \t"))) for item in items]
        return items if items[-1].pieces else items[:-1]
    spaced = filled(filled(text, "\n", known(" ")), "\t", known(" "))
    return [item for item in split_word(spaced, " ") if item.pieces]


def _has_unclear_quotes(text: Word) -> bool:
    """Whether it has quotes among text that is not settled, or one that is left open."""
    shown = text.shown()
    return any(shown.count(quote) % 2 if text.text is not None else quote in shown for quote in "'\"")


def split_quoted(text: str) -> list[str]:
    """Splits at white space, as `xargs` does: quotes and backslashes protect it."""
    items: list[list[str]] = []
    quote, open_item = "", False
    characters = iter(text)
    for character in characters:
        if not quote and character in " \t\n":
            open_item = False
            continue
        if not open_item:
            items.append([])
        open_item = True
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
        else:
            items[-1].append(next(characters, "") if character == "\\" and not quote else character)
    return ["".join(item) for item in items]


def filled(word: Word, mark: str, item: Word) -> Word:
    """The word with `item` in the place of each `mark`."""
    around = split_word(word, mark) if mark else [word]
    pieces = [piece for half in around for piece in (*item.pieces, *half.pieces)][len(item.pieces) :]
    return joined(pieces, word.many or (item.many and len(around) > 1), word.splits)


def _parallel_commands(arguments: Arguments, text: Word) -> list[Word]:
    """Parallel gives each command to a shell, with the item quoted."""
    operands = arguments.operands
    cuts = [index for index, word in enumerate(operands) if word.prefix.startswith(":::")]
    command = operands[: cuts[0]] if cuts else operands
    if arguments.has("-q"):
        command = [_quoted(word) for word in command]
    listed = [word for word in operands[cuts[0] :] if not word.prefix.startswith(":::")] if cuts else []
    items = listed or _items(text, "\0" if arguments.has("-0") else "\n", quotes=False)
    if any(operands[cut].prefix.startswith("::::") for cut in cuts):
        items = [any_words("…")]
    if not command:
        return [item.single() for item in _few(items)]
    line = join_words(command, " ")
    together = len(cuts) > 1 or arguments.has("-X", "-m", "-n", "-N", "--xargs", "-L", "-C")
    fillers = [join_words(map(_quoted, items), " ")] if together else []
    fillers += [_quoted(item) for item in _few(items)]
    mark = "".join(value.shown() for value in arguments.values("-I", "-i")[-1:]) or "{}"
    if not any(one in line.shown() for one in (mark, *_PARALLEL_MARKS)):
        line = joined((*line.pieces, " ", mark))
    for derived in _PARALLEL_MARKS:
        line = filled(line, derived, known("${UNKNOWN_PART_OF_ITEM}"))
    return [filled(line, mark, filler).single() for filler in fillers]


def _quoted(item: Word) -> Word:
    """Shell text for one item. An unknown one is a variable that is not set: unknown, but no code."""
    if item.has(ANY):
        return known('"${ITEM_OF_INPUT}"')
    return joined(("'", *filled(item, "'", known("'\\''")).pieces, "'"))
