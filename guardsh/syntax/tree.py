"""The syntax tree. Offsets index the text that was parsed; words keep their quoting."""

from __future__ import annotations


class Text:
    """Literal characters, with backslashes, single quotes and `$'…'` already decoded.

    Unquoted text still holds its braces, tildes, globs and extglob groups.
    """

    __slots__ = ("text", "quoted")

    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class DollarQuoted(Text):
    """`$'…'`, or the empty text before the quotes of `$"…"`. Dash keeps the `$` of both, and decodes nothing."""

    __slots__ = ("in_dash",)

    def __init__(self, text: str, in_dash: str) -> None:
        super().__init__(text, True)
        self.in_dash = in_dash


class DoubleQuoted:
    """`"…"`, `$"…"`, or the body of a here-document that expands. Text inside is quoted."""

    __slots__ = ("pieces",)

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces


class Parameter:
    """`$name`, or `${` prefix name `[`index`]` operator operands `}`.

    `prefix` is "", "#" or "!". `operator` is "" or one of `- :- = := ? :? + :+ # ## % %% / // /# /% ^ ^^ , ,, ~ ~~`,
    `:` (offset and length), `@` (its letter is the operand) or `*` (`${!prefix*}` and `${!prefix@}`). A form that bash
    rejects only when it expands it has the operator "bad", and its text as the operand. Text in an operand is marked
    quoted only by quotes of its own, not by double quotes around the whole expansion.
    """

    __slots__ = ("name", "prefix", "index", "operator", "operands", "bare")

    def __init__(
        self,
        name: str,
        prefix: str = "",
        index: RawWord | None = None,
        operator: str = "",
        operands: tuple[RawWord, ...] = (),
        bare: bool = False,
    ) -> None:
        self.name = name
        self.prefix = prefix
        self.index = index
        self.operator = operator
        self.operands = operands
        self.bare = bare  # a name without braces, which brace expansion may make longer


class CommandSubstitution:
    """`$(…)` or backquotes, which run in a subshell, or bash 5.3's `${ …; }` and `${| …; }`, which do not."""

    __slots__ = ("body", "in_current_shell", "gives_reply")

    def __init__(self, body: Command, in_current_shell: bool = False, gives_reply: bool = False) -> None:
        self.body = body
        self.in_current_shell = in_current_shell
        self.gives_reply = gives_reply  # `${| …; }`: the value is what the body leaves in REPLY, and not its output


class ProcessSubstitution:
    """`<(…)` or `>(…)`; `direction` is "<" or ">"."""

    __slots__ = ("direction", "body")

    def __init__(self, direction: str, body: Command) -> None:
        self.direction = direction
        self.body = body


class Arithmetic:
    """`$((…))` or `$[…]`. The expression is text with expansions in it, as between double quotes."""

    __slots__ = ("expression", "in_brackets")

    def __init__(self, expression: RawWord, in_brackets: bool = False) -> None:
        self.expression = expression
        self.in_brackets = in_brackets


class Unparsed:
    """Text that bash parses only when it expands it (backquotes, a here-document's body), and that is not valid.

    `before` is what stands complete ahead of the error, which bash may run.
    """

    __slots__ = ("message", "before")

    def __init__(self, message: str, before: list[Piece]) -> None:
        self.message = message
        self.before = before


Piece = Text | DoubleQuoted | Parameter | CommandSubstitution | ProcessSubstitution | Arithmetic | Unparsed


class RawWord:
    """A word before it is expanded.

    `plain` is its text if it is one unquoted Text without any of `{ ~ * ? [ (`, so that nothing expands.
    A lone `[` is plain too. `assignment` is set on an argument of `declare` and its kin that is written as one.
    """

    __slots__ = ("pieces", "plain", "start", "end", "assignment")

    def __init__(self, pieces: list[Piece], plain: str | None, start: int, end: int) -> None:
        self.pieces = pieces
        self.plain = plain
        self.start = start
        self.end = end
        self.assignment: Assignment | None = None

    @property
    def outline(self) -> str:
        """Its literal text, with a `?` for each other piece."""
        return "".join(piece.text if isinstance(piece, Text) else "?" for piece in self.pieces)


def bare_word(text: str) -> RawWord:
    """A word that stands in no text, and in which nothing expands."""
    return RawWord([Text(text, False)], text, 0, 0)


class Assignment:
    """`name[index]+=value`. An array's value is a list of (key, word), the key None unless written as `[key]=`."""

    __slots__ = ("name", "index", "append", "value")

    def __init__(
        self, name: str, index: RawWord | None, append: bool, value: RawWord | list[tuple[RawWord | None, RawWord]]
    ) -> None:
        self.name = name
        self.index = index
        self.append = append
        self.value = value


class Redirect:
    """`descriptor` is a number, the name in `{name}>`, or None. A here-document's `target` is its body."""

    __slots__ = ("descriptor", "operator", "target")

    def __init__(self, descriptor: int | str | None, operator: str, target: RawWord) -> None:
        self.descriptor = descriptor
        self.operator = operator  # < > >> >| <> <& >& &> &>> <<< << <<-
        self.target = target


class Command:
    __slots__ = ("start", "end")

    start: int
    end: int


class Simple(Command):
    __slots__ = ("assignments", "words", "redirects")

    def __init__(self, assignments: list[Assignment], words: list[RawWord], redirects: list[Redirect]) -> None:
        self.assignments = assignments
        self.words = words
        self.redirects = redirects


class Pipeline(Command):
    """Several commands joined by `|`, or any number after `!` or `time`."""

    __slots__ = ("commands", "negated")

    def __init__(self, commands: list[Command], negated: bool) -> None:
        self.commands = commands
        self.negated = negated


class AndOr(Command):
    """`rest` pairs "&&" or "||" with the command after it."""

    __slots__ = ("first", "rest")

    def __init__(self, first: Command, rest: list[tuple[str, Command]]) -> None:
        self.first = first
        self.rest = rest


class Sequence(Command):
    """Commands one after another, as also between `{` and `}`. It may be empty."""

    __slots__ = ("commands",)

    def __init__(self, commands: list[Command]) -> None:
        self.commands = commands


class Background(Command):
    __slots__ = ("body",)

    def __init__(self, body: Command) -> None:
        self.body = body


class Subshell(Command):
    __slots__ = ("body",)

    def __init__(self, body: Command) -> None:
        self.body = body


class Redirected(Command):
    """A compound command with redirections after it."""

    __slots__ = ("body", "redirects")

    def __init__(self, body: Command, redirects: list[Redirect]) -> None:
        self.body = body
        self.redirects = redirects


class If(Command):
    """`branches` pairs each `if` or `elif` condition with its body."""

    __slots__ = ("branches", "otherwise")

    def __init__(self, branches: list[tuple[Command, Command]], otherwise: Command | None) -> None:
        self.branches = branches
        self.otherwise = otherwise


class While(Command):
    __slots__ = ("until", "condition", "body")

    def __init__(self, until: bool, condition: Command, body: Command) -> None:
        self.until = until
        self.condition = condition
        self.body = body


class For(Command):
    """`for` or `select`. `words` is None where there is no `in`."""

    __slots__ = ("select", "name", "words", "body")

    def __init__(self, select: bool, name: str, words: list[RawWord] | None, body: Command) -> None:
        self.select = select
        self.name = name
        self.words = words
        self.body = body


class ArithmeticFor(Command):
    """`for ((…))`. `expressions` is all the text between the parentheses."""

    __slots__ = ("expressions", "body")

    def __init__(self, expressions: RawWord, body: Command) -> None:
        self.expressions = expressions
        self.body = body


class Case(Command):
    """Each item is its patterns, its body, and its ending: ";;", ";&" or ";;&"."""

    __slots__ = ("subject", "items")

    def __init__(self, subject: RawWord, items: list[tuple[list[RawWord], Command, str]]) -> None:
        self.subject = subject
        self.items = items


class ArithmeticCommand(Command):
    __slots__ = ("expression",)

    def __init__(self, expression: RawWord) -> None:
        self.expression = expression


class Conditional(Command):
    """`[[ … ]]`, as its tests in order: an operator ("-n" for a lone word) and its one or two words."""

    __slots__ = ("tests",)

    def __init__(self, tests: list[tuple[str, list[RawWord]]]) -> None:
        self.tests = tests


class FunctionDefinition(Command):
    __slots__ = ("name", "body")

    def __init__(self, name: str, body: Command) -> None:
        self.name = name
        self.body = body


class Coprocess(Command):
    __slots__ = ("name", "body")

    def __init__(self, name: str, body: Command) -> None:
        self.name = name
        self.body = body
