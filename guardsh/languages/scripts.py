"""Reads the calls of a language from its tokens, in one pass and with no grammar of each."""

from __future__ import annotations

from guardsh.languages import UNKNOWN, Action, FileRun, stores
from guardsh.languages.dialects import DIALECTS
from guardsh.languages.effects import SHELLS, Effects, meanings_by_name
from guardsh.languages.flow import spawns_without_end
from guardsh.languages.libraries import LIBRARIES
from guardsh.languages.scanner import Token, Tokenizer
from guardsh.languages.values import (
    VARIABLES,
    Entries,
    Name,
    Outside,
    OwnFunction,
    PathText,
    carried,
    concatenated,
    joined,
    outside_among,
    parent_of,
    text_of,
    with_home,
    words_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from guardsh.languages.values import Value

    Item: TypeAlias = "Value | Token"  # a token here is a mark

MAX_DEPTH = 8  # of code within strings
MAX_TOKENS = 100_000
ENVIRONMENTS = ("env", "ENV", "$ENV", "ENVIRON", "$_ENV", "$_SERVER")
IGNORED_WORDS = ("const", "let", "var", "my", "our", "local", "async", "await", "new", "return")
ENDING_WORDS = ("if", "unless", "while", "until", "for", "foreach", "or", "and", "do", "then", "else", "end")
OPTIONS = ("recursive", "force", "args", "host", "port")  # where they are written as `name = value`
PICKING = {"if", "?", "&&", "||", "switch"}
CREDENTIALS = ("key", "token", "secret", "id", "password")  # how the names of such fields end
PRINTS = ("print", "printf")
# These run the function that they are given. Any other, such as a route or a test, may never do so.
CALLING = ("then", "finally", "forEach", "map", "serialize", "connect", "transaction", "setTimeout", "Promise")


class _Frame:
    """What has been read since an opening bracket."""

    __slots__ = ("opener", "owner", "items", "values", "options", "bare_calls", "target")

    def __init__(self, opener: str, owner: Value = None) -> None:
        self.opener = opener
        self.owner = owner  # what the bracket calls or indexes
        self.items: list[Item] = []  # of the expression being read
        self.values: list[Value] = []  # of the expressions before it
        self.options: dict[str, Value] = {}
        self.bare_calls: list[tuple[Name, int, str]] = []  # without brackets: name, first value, target
        self.target = ""  # the variable that the expression is assigned to


def read_script(language: str, code: str, script: FileRun | None, arguments: list[str] | None) -> list[Action]:
    if language not in DIALECTS:
        return []
    reader = _Reader(language, code, script)
    if script or arguments:
        reader.variables["process.argv"] = ["node", *([script.path] if script else []), *(arguments or ())]
    reader.read(code, 0)
    effects = reader.effects
    # What a callback or a loop is given cannot be followed, so it is taken to be what was fetched.
    opened = None if script else effects.opened
    if opened and effects.runs_unknown_text and (opened.source != "download" or "://" in opened.place):
        effects.run_outside_text(opened, language)
    return effects.finish()


class _Reader:
    def __init__(self, language: str, code: str, script: FileRun | None) -> None:
        self.language = language
        self.dialect = DIALECTS[language]
        self.functions = meanings_by_name(LIBRARIES[language])
        self.effects = Effects({"r": "Rscript"}.get(language, language), code, script)
        self.variables: dict[str, Value] = dict.fromkeys(self.dialect.inputs, Outside("stdin"))
        self.calls_bare = self.dialect.calls_bare
        self.tokens_left = MAX_TOKENS
        self.entered: list[OwnFunction] = []
        self.picks = False  # whether the code has a condition, so that a loop may leave entries out
        if script:
            self.variables |= dict.fromkeys(("__dirname", "import.meta.dirname"), parent_of(script.path))

    def read(self, code: str, depth: int) -> Value:
        """Records the actions of `code`, and gives the value of its last expression."""
        tokens = list(Tokenizer(self.language, code).tokens()) if depth <= MAX_DEPTH and self.tokens_left > 0 else []
        self.tokens_left -= len(code) // 8
        self.picks |= any(token.text in PICKING for token in tokens)
        if not self.effects.script and spawns_without_end([token.word for token in tokens]):
            self.effects.add("fork-bomb")
        return self._read_tokens(tokens, depth)

    def _read_tokens(self, tokens: list[Token], depth: int) -> Value:
        self.tokens_left -= len(tokens)
        if depth > MAX_DEPTH or self.tokens_left <= 0:
            self.effects.add("unreadable")
            return None
        if self.effects.script:
            from guardsh.languages.reachable import reachable

            tokens = reachable(tokens, self.effects.script.arguments)
        frames = [_Frame("")]
        for token, following in zip(tokens, [*tokens[1:], Token("mark", ";")], strict=False):
            if token.kind == "mark":
                self._take_mark(frames, token, following)
            elif token.kind == "name":
                self._take_name(frames[-1], token.text, following)
            elif token.kind == "function":
                frames[-1].items.append(token.function)
            else:
                self._take_quoted(frames[-1], token, depth)
            self._read_evaluated(depth)
        while len(frames) > 1:
            self._close(frames, Token("mark", ";"))
        self._end_statement(frames[0])
        self._read_evaluated(depth)
        return frames[0].values[-1] if frames[0].values else None

    def _read_evaluated(self, depth: int) -> None:
        while self.effects.known_code:
            self.read(self.effects.known_code.pop(), depth + 1)

    def _enter(self, function: OwnFunction, arguments: list[Value]) -> None:
        if function in self.entered or len(self.entered) > MAX_DEPTH:
            return
        outer = self.variables
        self.variables = outer | dict.fromkeys(function.parameters)
        self.variables |= zip(function.parameters, arguments, strict=False)
        self.tokens_left -= len(outer) // 16
        self.entered.append(function)
        self._read_tokens(function.body, 0)
        self.entered.pop()
        self.variables = outer

    def _take_quoted(self, frame: _Frame, token: Token, depth: int) -> None:
        pieces = [self.read(piece, depth + 1) if index % 2 else piece for index, piece in enumerate(token.pieces)]
        value = pieces[0] if len(pieces) == 1 else concatenated(pieces)
        tag = frame.items[-1] if frame.items and not token.spaced else None
        if token.kind == "command" or (self.language == "node" and isinstance(tag, Name) and tag.dotted[-1:] == "$"):
            self.effects.shell(value)
            fetches = text_of(value).startswith(("curl ", "wget "))
            value = Outside("download") if fetches else None
        elif isinstance(tag, Name) and tag.dotted.rpartition(".")[2] in stores.QUERYING:
            self.effects.call_unlisted(tag, [value], {})
        elif self.language in ("r", "lisp") and isinstance(value, str):
            value = with_home(value)
        elif token.kind == "words":
            value = list(text_of(value).split())
        elif self.language == "awk" and text_of(value).startswith("/inet"):
            self.effects.call("outside:connection", [*text_of(value).split("/")[4:5]], {})
        frame.items.append(Name("/") if token.kind == "other" else value)

    def _take_name(self, frame: _Frame, word: str, following: Token) -> None:
        items = frame.items
        value: Value
        if len(items) > 1 and _mark(items[-1]) in self.dialect.members:
            items.pop()
            value = self._member(_value(items.pop()), word)
        elif word in IGNORED_WORDS:
            return
        elif word in ENDING_WORDS and self.calls_bare:
            self._end_statement(frame)
            return
        elif following.kind == "mark" and following.text == "=":
            frame.target = word
            return
        elif _mark(following) in ("+=", ".="):
            frame.target = word
            value = self.variables.get(word)
        elif word == "as" or (following.kind == "mark" and following.text in (":", "=>") and not items):
            value = Name(word)
            if following.text == "=>" and isinstance(frame.owner, Name) and frame.owner.dotted == "?.forEach":
                self._bind_entry(value, frame.owner.owner)
        else:
            value = word if word in ("false", "FALSE", "TRUE") else self.variables.get(word, Name(word))
        items.append(value)
        if isinstance(value, Outside) and value.source == "stdin":
            self.effects.opened = self.effects.opened or value
        if isinstance(value, Name) and self.calls_bare and not self._continues_name(following):
            self._start_bare_call(frame, value, following)

    def _continues_name(self, following: Token) -> bool:
        return _mark(following) in ("(", "=>", *self.dialect.members) or (
            following.text == ":" and not following.spaced
        )

    def _start_bare_call(self, frame: _Frame, name: Name, following: Token) -> None:
        if not self._meaning(name) and not ("." in name.dotted and name.dotted.rpartition(".")[2] in stores.NAMES):
            return
        frame.items.pop()
        if following.kind != "mark" or following.text in ("[", "-"):
            frame.bare_calls.append((name, len(frame.values), frame.target))
            frame.items, frame.target = [], ""
        elif following.text != "{":
            frame.items.append(
                self._call(name, [self.variables["$_"]] if name.dotted == "eval" and "$_" in self.variables else [], {})
            )

    def _member(self, owner: Value, word: str) -> Value:
        if isinstance(owner, Name):
            is_variable = word not in ("get", "fetch") and not carried(Name(f"{owner.dotted}.{word}"))
            if is_variable and owner.dotted.rpartition(".")[2] in ENVIRONMENTS:
                return VARIABLES.get(word)
            dotted = f"{owner.dotted}.{word}"
            return self.variables.get(dotted) or Name(dotted)
        if isinstance(owner, list) and word.isdecimal():
            return owner[int(word)] if len(word) < 5 and int(word) < len(owner) else None
        if isinstance(owner, Outside) and owner.source == "socket" and word == "connect":
            return Name("?.connect", owner)
        if isinstance(owner, Outside) and (word.isdecimal() or word.isupper() or word.lower().endswith(CREDENTIALS)):
            return owner.item()
        if word in ("toString", "to_s", "trim", "strip", "chomp") or isinstance(owner, Outside):
            return owner
        return owner.get(word) if isinstance(owner, dict) else Name("?." + word, owner)

    def _take_mark(self, frames: list[_Frame], token: Token, following: Token) -> None:
        frame, mark = frames[-1], token.text
        last = frame.items[-1] if frame.items else token
        if mark in ("(", "[", "{"):
            applies = self.language != "lisp" and not isinstance(last, Token)
            applies = applies and (mark != "{" or (self.language == "perl" and not token.spaced))
            if self.language == "awk" and mark == "(" and not (isinstance(last, Name) and last.dotted not in PRINTS):
                applies = False
            if mark == "{" and not applies and not isinstance(last, Token):
                self._end_statement(frame)  # a block follows
            frames.append(_Frame(mark, (_value(frame.items.pop()) or Name("?")) if applies else None))
        elif mark in (")", "]", "}"):
            if len(frames) > 1:
                self._close(frames, following)
        elif mark == "," and not (self.language == "awk" and frame.opener != "("):
            self._end_expression(frame)
        elif mark == ";" or (mark in ("&&", "||") and self.calls_bare):
            self._end_statement(frame)
        elif mark == "\n":
            continues = frame.opener in ("(", "[") or isinstance(last, Token) or _mark(following) == "."
            if not continues and self.dialect.ends_at_newline:
                self._end_statement(frame)
        elif mark == "=":
            frame.items = []
        else:
            frame.items.append(Token("mark", mark[0]) if mark in ("+=", ".=") else token)

    def _close(self, frames: list[_Frame], following: Token) -> None:
        frame = frames.pop()
        self._end_statement(frame)
        owner, values = frame.owner, frame.values
        result: Value
        if owner is None:
            is_group = frame.opener == "(" and len(values) == 1
            result = frame.options if frame.opener == "{" else values[0] if is_group else values
        elif frame.opener == "(":
            result = self._call(owner, values, frame.options)
        else:
            key = values[0] if values else None
            result = self._member(owner, key.dotted if isinstance(key, Name) else text_of(key))
        frames[-1].items.append(result)
        if frame.opener == "{" and owner is None and following.kind == "name" and following.text != "from":
            self._end_statement(frames[-1])

    def _end_statement(self, frame: _Frame) -> None:
        self._end_expression(frame)
        while frame.bare_calls:
            name, start, target = frame.bare_calls.pop()
            frame.values[start:] = [self._call(name, frame.values[start:], frame.options)]
            if target:
                self.variables[target] = frame.values[-1]

    def _end_expression(self, frame: _Frame) -> None:
        items, target = frame.items, frame.target
        frame.items, frame.target = [], ""
        if not items:
            return
        first, last = items[0], items[-1]
        if len(items) > 2 and isinstance(first, Name | str) and _is_key_mark(items[1]):
            key = first.dotted if isinstance(first, Name) else first
            frame.options[key] = self._evaluate(items[2:])
            if isinstance(last, Name) and isinstance(first, Name) and self._meaning(first):
                self.variables[last.dotted] = first  # `{execSync: run}` and `execSync as run` rename a function
            if _mark(items[1]) != "=>" or self.language != "node":
                return
        if self.language == "awk":
            self._redirect_awk(items)
        if len(items) > 2 and isinstance(items[-2], Name) and items[-2].dotted == "from":
            self._import(items[-3], self.effects.call("text:module", [_value(last)], {}))
        if len(items) == 3 and isinstance(items[1], Name) and items[1].dotted == "of":
            self._bind_entry(first, last)
        value = self._evaluate(items)
        if target:
            self.variables[target] = value
        if target and frame.owner is not None and target in OPTIONS:
            frame.options[target] = value
        else:
            frame.values.append(value)

    def _bind_entry(self, variable: Item, source: Item) -> None:
        if isinstance(variable, Name) and isinstance(source, Entries) and not self.picks:
            self.variables[variable.dotted] = source[0]

    def _import(self, binding: Item, module: Value) -> None:
        if isinstance(binding, Name):
            self.variables[binding.dotted] = module

    def _evaluate(self, items: list[Item]) -> Value:
        if len(items) == 1:
            return _value(items[0])
        marks = {item.text for item in items if isinstance(item, Token)}
        values = [item for item in items if not isinstance(item, Token)]
        if _mark(items[0]) == "-" and len(items) == 2:
            return concatenated(["-", *values])
        if marks == {"&", ":"} and isinstance(items[-1], Name):
            return items[-1].dotted  # Ruby's `&:name`
        if marks == {"||"} or (marks == {"*"} and len(values) == 1):
            return values[0] if values else None
        if values and marks == set(self.dialect.joining):
            return concatenated(values)
        return outside_among(values)

    def _redirect_awk(self, items: list[Item]) -> None:
        """`print … | command`, `print … > file` and `command | getline`."""
        names = [item.dotted if isinstance(item, Name) else "" for item in items]
        start = next((index + 1 for index, name in enumerate(names) if name in PRINTS), 0)
        at = next((index for index in range(start, len(items)) if _mark(items[index]) in ("|", "|&", ">", ">>")), None)
        if "getline" in names and len(items) > 2 and _mark(items[-2]) == "<":
            self.effects.call("file:read", [_value(items[-1])], {})
        if at is None:
            return
        before, after = self._evaluate(items[start:at] or [Outside("stdin")]), self._evaluate(items[at + 1 :] or [None])
        if _mark(items[at]) in (">", ">>"):
            if start:
                self.effects.add("write" if _mark(items[at]) == ">" else "append", text_of(after))
            return
        command = before if names[at + 1 : at + 2] == ["getline"] else after
        if not text_of(command).startswith("/inet"):
            self.effects.shell(before if text_of(command).rpartition("/")[2] in SHELLS and start else command)

    def _meaning(self, name: Name) -> str:
        parts = name.dotted.split(".")
        for key in (name.dotted, ".".join(parts[-2:]), "*." + parts[-1]):
            if key in self.functions:
                return self.functions[key]
        return ""

    def _call(self, callee: Value, values: list[Value], options: dict[str, Value]) -> Value:
        arguments: list[Value] = [value for value in values if not isinstance(value, dict)]
        for value in values:
            if isinstance(value, dict) and len(value) < 100:
                options |= value
            elif isinstance(value, Name) and self._meaning(value) == "eval":
                self.effects.evaluate(None)  # as in `.then(eval)`
        if not isinstance(callee, Name):
            return callee if isinstance(callee, str) else outside_among([callee])
        if isinstance(callee, OwnFunction):
            self._enter(callee, values)
            return None
        if callee.dotted.rpartition(".")[2] in CALLING:
            items = None if self.picks and isinstance(callee.owner, Entries) else callee.owner
            for function in (value for value in values if isinstance(value, OwnFunction)):
                for item in items if isinstance(items, list) else [None]:
                    self._enter(function, [item])
        if callee.dotted == "?.join" and isinstance(callee.owner, list):
            return joined(words_of(callee.owner), text_of(arguments[0]) if arguments else UNKNOWN)
        if isinstance(callee.owner, Outside):
            self.effects.connect(arguments, options)
            return callee.owner
        if self.effects.empties(callee, arguments, options):
            return None
        meaning = self._meaning(callee)
        if not meaning or (meaning == "file:read" and outside_among(arguments)):
            return self.effects.call_unlisted(callee, arguments, options)
        if isinstance(callee.owner, PathText):
            arguments.insert(0, callee.owner)
        return self.effects.call(meaning, arguments, options)


def _mark(item: Item) -> str:
    return item.text if isinstance(item, Token) and item.kind == "mark" else "none"


def _value(item: Item) -> Value:
    return None if isinstance(item, Token) else item


def _is_key_mark(item: Item) -> bool:
    return _mark(item) in (":", "=>") or (isinstance(item, Name) and item.dotted == "as")
