"""What `echo` and `printf` print."""

from __future__ import annotations

from guardsh.model.words import NUMBER, Budget, Gap, Word, join_words, joined, known, unknown
from guardsh.reader.expand.fields import is_glob
from guardsh.system.hints import Sequence


def echoed(words: Sequence[Word], *, in_sh: bool) -> tuple[Word, ...]:
    """Each text that `echo` may print. Dash's takes no option but a first `-n`."""
    letters, rest = "", words
    while rest and (text := rest[0].text) and len(text) > 1 and text[0] == "-" and not text[1:].strip("neE"):
        letters, rest = letters + text[1:], rest[1:]
    texts = _echoed(rest, letters)
    if texts and in_sh and letters not in ("", "n"):
        in_dash = _echoed(words[1:], "n") if words[0].text == "-n" else _echoed(words, "")
        return in_dash and texts + in_dash
    return texts


def _echoed(words: Sequence[Word], letters: str) -> tuple[Word, ...]:
    """Whether it decodes backslashes depends on the shell and its options. Gives nothing where that is not known."""
    ending = "" if "n" in letters else "\n"
    if any(word.many for word in words):
        if len(words) > 1 or words[0].splits:
            return (_unknown_among(words, ending),)
        # A list that a command printed keeps its lines, but the names of a glob end up on one.
        return (words[0], _unknown_among(words, ending)) if is_glob(words[0]) else (words[0],)
    line = joined((*join_words(words, " ").pieces, ending))
    if not any(isinstance(piece, str) and "\\" in piece for piece in line.pieces):
        return (line,)
    from guardsh.reader.expand.escapes import unescaped

    decoded = unescaped(line)
    if decoded is None:
        return ()
    return (decoded,) if letters.rfind("e") > letters.rfind("E") else (line, decoded)


def _unknown_among(words: Sequence[Word], ending: str) -> Word:
    loose = [unknown(word.shown(), word.origins, word.nature) if word.many else word for word in words]
    return joined((*join_words(loose, " ").pieces, ending))


def formatted(words: Sequence[Word], budget: Budget) -> Word | None:
    """What `printf` prints for a format and its arguments, where the format is a simple one."""
    from guardsh.reader.expand.escapes import unescaped

    words = words[1:] if words and words[0].text == "--" else words
    template = words[0].text if words else None
    if template is None:
        return None
    arguments = list(words[1:])
    if any(word.many for word in arguments):
        is_list = template in ("%s\\n", "%s\n", "%s\\0") and len(arguments) == 1 and not arguments[0].splits
        return arguments[0] if is_list else None
    pieces: list[str | Gap] = []
    while True:
        count = len(arguments)
        rest = template
        budget.spend(5 + len(template) // 64 + 5 * template.count("%"))
        while rest:
            literal, percent, rest = rest.partition("%")
            texts = [unescaped(known(literal), in_format=True)]
            if percent:
                conversion, rest = rest[:1], rest[1:]
                texts.append(known("%") if conversion == "%" else _converted(conversion, arguments))
            for text in texts:
                if text is None:
                    return None
                pieces += text.pieces
        if not arguments or len(arguments) == count:
            return joined(pieces)


def _converted(conversion: str, arguments: list[Word]) -> Word | None:
    from guardsh.reader.expand.escapes import unescaped

    argument = arguments.pop(0) if arguments else known("")
    if conversion == "s":
        return argument
    if conversion == "b":
        return unescaped(argument)
    if conversion == "d":
        return Word((Gap(NUMBER, "%d", negated=True),))
    plain = argument.text and argument.text.translate(dict.fromkeys(map(ord, "._/-"))).isalnum()
    return argument if conversion == "q" and plain else None
