"""The options of builtins."""

from __future__ import annotations

from guardsh.model.words import Word

# The option letters of those that change or run something. The ones after a colon take a value.
_LETTERS = {
    **dict.fromkeys(("declare", "typeset", "local"), "aAcfFgiIlnprtux"),
    **dict.fromkeys(("export", "readonly"), "aAfnp"),
    **dict.fromkeys(("mapfile", "readarray"), "t:dnOsuCc"),
    **dict.fromkeys(("exit", "return", "break", "continue", "shift", "eval", "source", "."), ""),
    "cd": "LPe@",
    "compgen": "abcdefgjksuv:oAGWFCXPSV",
    "enable": "adnps:f",
    "exec": "cl:a",
    "fc": "lnrs:e",
    "hash": "dlrt:p",
    "printf": ":v",
    "read": "ers:adinNptu",
    "set": "abefhkmnptuvxBCEHPT:o",
    "shopt": "opqsu",
    "unset": "fnv",
    "wait": "fn:p",
}


def split_options(words: tuple[Word, ...]) -> tuple[dict[str, Word], list[Word]]:
    """A builtin's options, by sign and letter, and its operands."""
    with_value = _LETTERS.get(words[0].shown(), "").partition(":")[2]
    options: dict[str, Word] = {}
    rest = list(words[1:])
    while rest and rest[0].prefix[:1] in ("-", "+") and rest[0].text not in ("-", "+"):
        word = rest.pop(0)
        if word.text == "--":
            break
        for position, letter in enumerate(word.prefix[1:], 2):
            attached = word.after(position) if letter in with_value else word
            options[word.prefix[0] + letter] = attached if attached.pieces or not rest else rest.pop(0)
            if letter in with_value:
                break
    return options, rest


def is_rejected(words: tuple[Word, ...]) -> bool:
    """Whether the builtin has an option that it does not know, and so may do nothing."""
    letters = _LETTERS.get(words[0].shown())
    return letters is not None and any(option[1] not in letters.replace(":", "") for option in split_options(words)[0])


def after_dashes(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """The operands of a builtin that takes no option but `--`."""
    return words[2:] if words[1:] and words[1].text == "--" else words[1:]
