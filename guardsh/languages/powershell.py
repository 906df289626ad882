"""Reads PowerShell and cmd as commands: the cmdlets that change files or stop the machine, and other programs."""

from __future__ import annotations

import re

from guardsh.languages import HOME, STAR, UNKNOWN, Action
from guardsh.languages.effects import meanings_by_name

CMDLETS = meanings_by_name(
    {
        "remove": "remove-item ri del erase rd rmdir",
        "write": "set-content add-content clear-content out-file tee-object new-item sc ac clc ni",
        "read": "get-content gc type import-csv",
        "copy": "copy-item copy cpi",
        "move": "move-item move mi rename-item ren rni",
        "chdir": "set-location cd sl chdir push-location pushd",
        "list": "get-childitem gci dir",
        "halt": "stop-computer restart-computer",
        "wipe": "format-volume clear-disk remove-partition format",
        "fetch": "invoke-webrequest invoke-restmethod iwr irm curl wget",
        "evaluate": "invoke-expression iex",
    }
)
EVALUATING_METHODS = ("scriptblock]::create", ".invokescript", ".newscriptblock")
PATH_PARAMETERS = ("-path", "-literalpath", "-filepath", "-lp", "-destination", "-newname")
VALUE_PARAMETERS = ("-value", "-filter", "-include", "-exclude", "-erroraction", "-ea", "-encoding", "-itemtype")
KEYWORDS = ("if", "else", "elseif", "foreach", "for", "while", "try", "catch", "finally", "function", "param", "exit")

_TOKENS = (
    r"""<#.*?(?:#>|\Z)|#[^\n]*|[;|&\n(){},]|>>?|(?:'[^']*'?|"(?:[^"`]|`.)*+"?|\$\{[^}]*\}?|`.|[^\s;|&(){},>'"`])++"""
)
_PIECES = r"""'([^']*)'?|"((?:[^"`]|`.)*+)"?|((?:[^'"`]|`.)++)"""
_VARIABLE = r"\$\{?([\w:]+)\}?"
_KNOWN_VARIABLES = {"home": HOME, "env:home": HOME, "env:userprofile": HOME, "pwd": ".", "false": "$false"}


def from_cmd(code: str) -> str:
    """cmd's `rd` and `del` are PowerShell's too, with other switches and variables."""
    code = re.sub(
        r"(?i)(?<![^ ])(?://?[a-z?](?::\w+)?)+(?![^ ])", lambda found: "-r" * ("/s" in found[0].lower()), code
    )
    return re.sub(r"%(\w+)%", r"${env:\1}", code)


def read_powershell(code: str) -> list[Action]:
    commands: list[list[str]] = [[]]
    listed: list[str] = []
    for token in re.findall(_TOKENS, code, re.DOTALL):
        if token in ";|&\n(){}":
            listed = _listed(commands[-1]) if token == "|" else []
            commands.append([])
        elif token != "," and not token.startswith(("#", "<#")):
            removes = not commands[-1] and (token == "rm" or CMDLETS.get(token.lower()) == "remove")
            commands[-1] += [token, *listed * removes]
    actions = [action for tokens in commands if tokens for action in _command(tokens)]
    names = [tokens[2 if tokens[1:2] == ["="] and tokens[2:] else 0].lower() for tokens in commands if tokens]
    if any(CMDLETS.get(name) == "evaluate" or name.endswith(EVALUATING_METHODS) for name in names):
        if any(CMDLETS.get(name) == "fetch" or name.endswith(".downloadstring") for name in names):
            actions.append(Action("download-run", re.findall(r"""https?://[^\s'")|;]+""", code)[:1]))
        elif any(name.endswith("::frombase64string") for name in names):
            actions.append(Action("decoded-run", []))
    return actions


def _listed(tokens: list[str]) -> list[str]:
    """The further words of the next command in a pipeline, where this one lists all of a folder."""
    name, *words = [token.lower() for token in tokens] or [""]
    paths = [token for token in tokens[1:] if not token.startswith("-")]
    is_whole = (name == "ls" or CMDLETS.get(name) == "list") and len(paths) < 2 and not {*words} & {*VALUE_PARAMETERS}
    return [f"{(paths or ['.'])[0]}/*", *["-recurse"] * _given("-recurse", words, 2)] if is_whole else []


def _command(tokens: list[str]) -> list[Action]:
    redirected = [index + 1 for index, token in enumerate(tokens[:-1]) if token in (">", ">>")]
    written = [Action("write", [_word(tokens[index])]) for index in redirected]
    name, *words = [_word(token) for token in tokens[: redirected[0] - 1 if redirected else None]] or [""]
    switches = [word.lower().removesuffix(":" + UNKNOWN) for word in words if word.startswith("-")]
    meaning = CMDLETS.get(name.lower(), "remove" if name == "rm" and _given("-recurse", switches, 2) else "")
    if not meaning:
        is_program = re.fullmatch(r"[a-z/.][\w/.]*", name) and name not in KEYWORDS
        return [Action("run", [name, *words]), *written] if is_program else written
    if _given("-whatif", switches, 3):
        return written
    paths = _paths(words)
    if meaning == "remove":
        kind = "delete-tree" if _given("-recurse", switches, 2) else "remove"
        return [Action(kind, [path]) for path in paths] + written
    if meaning in ("copy", "move"):
        return [Action("run", ["cp" if meaning == "copy" else "mv", "--", *paths]), *written]
    if meaning == "wipe":
        return [Action("run", ["mkfs", "/dev/disk"])]
    if meaning == "fetch":
        return [Action("contact", [word]) for word in words if "://" in word] + written
    if meaning in ("read", "write", "chdir"):
        return [Action(meaning, [path]) for path in paths[:1]] + written
    return [Action("run", ["shutdown", "now"])] if meaning == "halt" else written


def _given(parameter: str, switches: list[str], shortest: int) -> bool:
    """Whether a parameter is among the switches, perhaps shortened."""
    return any(len(switch) >= shortest and parameter.startswith(switch) for switch in switches)


def _paths(words: list[str]) -> list[str]:
    """The paths among a cmdlet's words: those given by name, then by position, and a destination last."""
    ranked = []
    for before, word in zip(["", *map(str.lower, words)], words, strict=False):
        if not word.startswith("-") and before not in VALUE_PARAMETERS:
            ranked.append((2 if before in PATH_PARAMETERS[-2:] else before not in PATH_PARAMETERS, word))
    return [_posix(word) for _, word in sorted(ranked, key=lambda entry: entry[0])]


def _posix(path: str) -> str:
    """A drive is where WSL mounts it. The cmdlet itself expands a `*`."""
    path = re.sub(r"^([A-Za-z]):(?=/|$)", lambda drive: "/mnt/" + drive[1].lower(), path.replace("\\", "/"))
    return path.replace("*", STAR)


def _word(token: str) -> str:
    text = "".join(
        literal or re.sub(_VARIABLE, lambda name: _KNOWN_VARIABLES.get(name[1].lower(), UNKNOWN), quoted or bare)
        for literal, quoted, bare in re.findall(_PIECES, token, re.DOTALL)
    ).replace("`", "")
    return HOME + text[1:] if text == "~" or text.startswith(("~/", "~\\")) else text
