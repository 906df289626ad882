"""Reads Python through its own parser. Inline code is all taken to run; of a file, only what is reached."""

from __future__ import annotations

import _ast as ast  # the node classes of `ast`, without its slow imports
import warnings

from guardsh.languages import HOME, UNKNOWN, Action, FileRun
from guardsh.languages.effects import DATA_KINDS, FRESH_TEMPORARY_PATH, Effects, meanings_by_name
from guardsh.languages.flow import is_taken, spawns_without_end
from guardsh.languages.libraries import LIBRARIES
from guardsh.languages.values import (
    VARIABLES,
    Entries,
    Name,
    Outside,
    PathText,
    carried,
    concatenated,
    filled,
    joined,
    outside_among,
    parent_of,
    resolved_path,
    split_words,
    text_of,
    with_home,
    words_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Sequence
    from typing import TypeAlias

    from guardsh.languages.values import Value

    # A visit yields each node whose value it needs, and is sent that value: no depth of nesting meets Python's stack.
    Visit: TypeAlias = Generator[ast.AST, Value, Value]

MAX_REPEATED_STEPS = 20_000  # up to here, a body is read again for each literal of a loop and for each call
MAX_STEPS = 100_000
MAX_LINES = 2_000  # of code that is read line by line
UNKNOWN_NAME = "_unknown_to_guardsh_"

FUNCTIONS, PATH_METHODS = meanings_by_name(LIBRARIES["python"]), meanings_by_name(LIBRARIES["pathlib"])
CONSTANTS: dict[str, Value] = {"sys.stdin": Outside("stdin")}
CONSTANTS |= {"os.curdir": ".", "os.pardir": "..", "os.sep": "/", "os.path.sep": "/", "sys.executable": "python3"}
CONSTANTS |= {f"os.{flag}": "w" for flag in ("O_WRONLY", "O_RDWR", "O_TRUNC", "O_APPEND")}
POSITIONAL_KEYWORDS = ("args", "cmd", "command", "path", "file", "url", "src", "dst", "filename")
WRITING_METHODS = ("to_csv", "to_json", "to_parquet", "to_excel", "to_pickle", "savefig")
# The words that `flow` knows these nodes by. Any other goes by the name of its class.
NODE_WORDS = {"Not": "!", "NotEq": "!=", "NotIn": "!=", "Eq": "==", "In": "=="}
KIND_TESTS = ("is_file", "is_dir", "exists", "isfile", "isdir")
LEFT = Name("left")  # what a statement gives after which its block does not go on


def read_python(code: str, script: FileRun | None, arguments: list[str] | None) -> list[Action]:
    tree = _parse(code)
    if tree is None:  # another version of Python may run it, so each statement that this one can read counts
        pieces = [] if script else [piece for line in code.splitlines()[:MAX_LINES] for piece in line.split("; ")]
        trees = [_parse(piece.strip()) for piece in pieces]
        tree = ast.Module([one for tree in trees if tree for one in tree.body], [])
    return _Reader(code, script, arguments).read(tree)


def _children(node: ast.AST) -> list[ast.AST]:
    fields = [getattr(node, field, None) for field in node._fields]
    every = (child for field in fields for child in (field if isinstance(field, list) else [field]))
    return [child for child in every if isinstance(child, ast.AST)]


def _words(root: ast.AST) -> list[str]:
    """The first few hundred, as `flow` takes them."""
    words: list[str] = []
    pending: list[ast.AST | str] = [root]
    while pending and len(words) < 300:
        match node := pending.pop():
            case str():
                words.append(node)
            case ast.Constant(value=constant):
                words.append('"' + constant if isinstance(constant, str) else "1" if constant else "0")
            case ast.Name(id=name):
                words.append(name)
            case ast.Attribute():
                pending += (node.attr, node.value)
            case _:
                kind = type(node).__name__
                words += [NODE_WORDS.get(kind, kind)] * (kind in NODE_WORDS or isinstance(node, ast.stmt))
                pending += _children(node)[::-1]
    return words


def _picks(tests: list[ast.expr], body: list[ast.AST]) -> bool:
    """Whether a loop has a condition that may leave out most entries."""
    nodes = list(body)
    for node in nodes:
        nodes += _children(node) if len(nodes) < 300 else ()
    branches = [node for node in nodes if isinstance(node, ast.If | ast.IfExp)]
    conditions = [(test, None) for test in tests] + [(node.test, node) for node in branches]
    return len(nodes) >= 300 or not all(_passes_most(*condition) for condition in conditions)


def _passes_most(test: ast.expr, branch: ast.AST | None) -> bool:
    """Whether it only tells files from folders, or spares some names."""
    match test, branch:
        case ast.Call(func=ast.Attribute(attr=name)), _:
            return name in KIND_TESTS
        case ast.Compare(left=ast.Name() | ast.Attribute(attr="name")), ast.If(body=[ast.Continue()]):
            return "==" in _words(test)
        case ast.Compare(left=ast.Name() | ast.Attribute(attr="name")), None | ast.If(orelse=[]):
            return "!=" in _words(test)
    return False


def _parse(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            source = code.replace(UNKNOWN, UNKNOWN_NAME).encode(errors="replace")
            tree = compile(source, "<code>", "exec", ast.PyCF_ONLY_AST)
            return tree if isinstance(tree, ast.Module) else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _Reader:
    def __init__(self, code: str, script: FileRun | None, arguments: list[str] | None) -> None:
        self.script = script
        self.argv = [script.path if script else "-c", *(arguments or ())] if script or arguments else []
        self.effects = Effects("python3", code, script)
        self.variables: dict[str, Value] = {"__file__": script.path} if script else {}
        self.functions: dict[str, ast.FunctionDef | ast.AsyncFunctionDef] = {}
        self.star_modules: list[str] = []
        self.steps = 0

    def read(self, tree: ast.AST) -> list[Action]:
        visits = [self._visit(tree)]
        value: Value = None
        while visits:
            try:
                visits.append(self._visit(visits[-1].send(value)))
                value = None
            except StopIteration as done:
                visits.pop()
                value = done.value
                continue
            self.steps += 1
            if self.steps > MAX_STEPS:
                self.effects.add("unreadable")
                break
        return self.effects.finish()

    def _visit(self, node: ast.AST) -> Visit:
        match node:
            case ast.Constant(value=constant):
                text = constant.decode(errors="replace") if isinstance(constant, bytes) else constant
                is_huge = isinstance(text, int) and text.bit_length() > 64
                return Name("None") if text is None or is_huge else str(text).replace(UNKNOWN_NAME, UNKNOWN)
            case ast.Name(id=name):
                return self._look_up(name)
            case ast.Attribute():
                value = _attribute((yield node.value), node.attr)
                is_argv = isinstance(value, Name) and value.dotted == "sys.argv"
                return [*self.argv] if self.argv and is_argv else value
            case ast.Subscript():
                return _item((yield node.value), (yield node.slice))
            case ast.Call():
                return (yield from self._call(node))
            case ast.List() | ast.Tuple() | ast.Set():
                return (yield from self._values(node.elts))
            case ast.Dict():
                keys = yield from self._values([key or ast.Constant(None) for key in node.keys])
                return dict(zip(map(text_of, keys), (yield from self._values(node.values)), strict=False))
            case ast.DictComp(generators=[ast.comprehension(ifs=[], iter=source)]):
                whole = carried((yield from self._values([source, node.key, node.value]))[0])
                return whole if isinstance(whole, Name) else None
            case ast.JoinedStr():
                return concatenated(["", *(yield from self._values(node.values))])
            case ast.FormattedValue() | ast.Await() | ast.Starred():
                return (yield node.value)
            case ast.BinOp():
                return _operate(node.op, (yield node.left), (yield node.right))
            case ast.UnaryOp(op=ast.USub()):
                return concatenated(["-", (yield node.operand)])
            case ast.BoolOp():
                return (yield from self._values(node.values))[0]
        return (yield from self._statement(node))

    def _statement(self, node: ast.AST) -> Visit:
        if isinstance(node, ast.While | ast.For | ast.ListComp) and spawns_without_end(words := _words(node)):
            self.effects.actions += [Action("fork-bomb", [])] * (len(words) < 300)
        match node:
            case ast.Module() | ast.With() | ast.AsyncWith() if self.script:
                return (yield from self._block(_children(node)))
            case ast.If() if self.script:
                return (yield from self._branch(node, self.script))
            case ast.match_case(pattern=ast.MatchValue()) if self.script:
                if is_taken(["==", *_words(node.pattern)], self.script.arguments):
                    yield from self._block(node.body)
            case ast.Return() | ast.Raise():
                yield from self._values(_children(node))
                return LEFT
            case ast.Expr():
                result = yield node.value
                return LEFT if isinstance(result, Name) and result.dotted.startswith(("sys.exit(", "exit(")) else None
            case ast.Lambda() if self.script:
                pass
            case ast.ClassDef() if self.script:
                self.variables.pop(node.name, None)
                methods = [one for one in node.body if isinstance(one, ast.FunctionDef | ast.AsyncFunctionDef)]
                self.functions |= {f"{node.name}.{method.name}": method for method in methods}
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Assign():
                value = yield node.value
                for target in node.targets:
                    self._bind(target, value)
            case ast.AnnAssign(value=ast.expr() as source) | ast.NamedExpr(value=source):
                value = yield source
                self._bind(node.target, value)
                return value
            case ast.AugAssign():
                self._bind(node.target, _operate(node.op, (yield node.target), (yield node.value)))
            case ast.withitem():
                self._bind(node.optional_vars, (yield node.context_expr))
            case ast.For() | ast.AsyncFor():
                yield from self._loop(node.target, node.iter, [], [*node.body, *node.orelse])
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                first, *others = node.generators
                yield from self._loop(
                    first.target, first.iter, [test for one in node.generators for test in one.ifs], [*others, node.elt]
                )
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                if not self.script:
                    yield from self._values([*node.decorator_list, node.args])
                    found = self.effects.actions
                    start = len(found)
                    yield from self._enter(node, [], {})
                    # A test that empties a table does so in the database that its runner makes.
                    found[start:] = [action for action in found[start:] if action.kind not in DATA_KINDS]
                self.variables.pop(node.name, None)
                self.functions[node.name] = node
            case _:
                yield from self._values(_children(node))
        return None

    def _block(self, statements: Sequence[ast.AST]) -> Visit:
        for statement in statements:
            if (yield statement) is LEFT and self.script:
                return LEFT
        return None

    def _branch(self, node: ast.If, script: FileRun) -> Visit:
        yield node.test
        taken = is_taken(_words(node.test), script.arguments)
        if taken is not None:
            return (yield from self._block(node.body if taken else node.orelse))
        before = dict(self.variables)
        self.steps += len(before) // 16
        yield from self._block(node.body)
        first, self.variables = self.variables, before
        yield from self._block(node.orelse)
        second = self.variables
        # A text that depends on the branch is not known after it.
        self.variables = first | second
        self.variables |= {name: None for name in first if name in second and _differ(first[name], second[name])}
        return None

    def _values(self, nodes: Sequence[ast.AST]) -> Generator[ast.AST, Value, list[Value]]:
        values: list[Value] = []
        for node in nodes:
            value = yield node
            values += words_of([value]) if isinstance(node, ast.Starred) else [value]
        return values

    def _look_up(self, name: str) -> Value:
        if name in self.variables:
            return self.variables[name]
        for module in self.star_modules:
            if f"{module}.{name}" in FUNCTIONS:
                return Name(f"{module}.{name}")
        return Name(name)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        module = node.module if isinstance(node, ast.ImportFrom) else None
        for alias in node.names:
            if alias.name == "*":
                self.star_modules = [*self.star_modules[-15:], module or ""]
            elif module:
                self.variables[alias.asname or alias.name] = _attribute(Name(module), alias.name)
            elif alias.asname:
                self.variables[alias.asname] = Name(alias.name)

    def _bind(self, target: ast.expr | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            fits = isinstance(value, list) and len(value) == len(target.elts)
            for index, element in enumerate(target.elts):
                self._bind(element, value[index] if isinstance(value, list) and fits else outside_among([value]))

    def _loop(self, target: ast.expr, source: ast.expr, tests: list[ast.expr], body: list[ast.AST]) -> Visit:
        items = yield source
        if isinstance(items, Entries) and _picks(tests, body):
            items = None
        if (
            isinstance(items, Name)
            and items.dotted.endswith(".all()")
            and all(isinstance(one, ast.Expr) for one in body)
        ):
            items = [items]  # what is done to every row is done to the table
        for item in items if isinstance(items, list) and items else [outside_among([items])]:
            out_of_steps = self.steps > MAX_REPEATED_STEPS
            self._bind(target, None if out_of_steps else item)
            yield from self._block([*tests, *body])
            if out_of_steps:
                break
        return None

    def _enter(
        self, function: ast.FunctionDef | ast.AsyncFunctionDef, arguments: list[Value], options: dict[str, Value]
    ) -> Visit:
        names = [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]
        local: dict[str, Value] = dict.fromkeys([*names, *(argument.arg for argument in function.args.kwonlyargs)])
        if self.script:
            local |= zip(names[::-1], (yield from self._values(function.args.defaults))[::-1], strict=False)
        local |= dict(zip(names, arguments, strict=False)) | options
        if function.args.vararg:
            local[function.args.vararg.arg] = arguments[len(names) :] or None
        hidden = dict(self.variables) if self.script else {name: self._look_up(name) for name in local}
        self.variables |= local
        self.steps += len(local) + len(hidden) // 16
        yield from self._block(function.body)
        self.variables |= hidden
        return None

    def _call(self, node: ast.Call) -> Visit:
        callee = yield node.func
        arguments = yield from self._values(node.args)
        options: dict[str, Value] = {}
        for keyword in node.keywords:
            value = yield keyword.value
            options |= {keyword.arg: value} if keyword.arg else value if isinstance(value, dict) else {}
        self.steps += sum(len(value) // 16 for value in (*arguments, options) if isinstance(value, list | dict))
        if not isinstance(callee, Name):
            is_socket = isinstance(callee, Outside) and callee.source == "socket"
            method = getattr(node.func, "attr", "") if is_socket else ""
            if method in ("connect", "connect_ex"):
                self.effects.connect(arguments, options)
            elif method in ("send", "sendall", "sendfile") and carried(arguments):
                self.effects.call("outside:maybe-download", [None, *arguments], {})
            return outside_among([callee, *arguments])
        if callee.owner is not None:
            return self._call_method(callee.owner, callee.dotted, arguments, options)
        is_class = f"{callee.dotted}.__init__" in self.functions
        own = callee.dotted.replace("()", "").replace("(…)", "") + ".__init__" * is_class
        if own in self.functions and self.steps < MAX_REPEATED_STEPS:
            function = self.functions.pop(own)  # so that it is not entered from within itself
            is_method = "." in own and "staticmethod" not in [getattr(one, "id", "") for one in function.decorator_list]
            instance = Name(own.partition(".")[0] + "()")
            yield from self._enter(function, [instance, *arguments] if is_method else arguments, options)
            self.functions[own] = function
            return instance if is_class else None
        result = self._call_function(callee.dotted.removeprefix("builtins."), arguments, options)
        while self.effects.known_code:
            code = self.effects.known_code.pop()
            self.steps += 100 + len(code) // 4
            if tree := _parse(code):
                yield tree
        return result

    def _call_function(self, name: str, arguments: list[Value], options: dict[str, Value]) -> Value:
        first = arguments[0] if arguments else None
        if name in ("pathlib.Path.home", "pathlib.Path.cwd") or (name == "pathlib.Path" and not arguments):
            return PathText(HOME if name.endswith("home") else ".")
        if name in ("__import__", "importlib.import_module"):
            whole = name != "__import__" or len(arguments) > 3 or "fromlist" in options
            return Name(text_of(first) if whole else text_of(first).partition(".")[0])
        if name == "getattr" and len(arguments) > 1:
            return _attribute(first, text_of(arguments[1]))
        if name.rpartition(".")[2] in WRITING_METHODS and isinstance(first, str):
            return self.effects.call("file:open", [first, "w"], options)
        if name.startswith("duckdb.") and name != "duckdb.connect":
            self.effects.databases.add(True)  # the module's own database is in memory
        stream = first if name == "os.dup2" else options.get("stdin")
        if isinstance(stream, Outside) and stream.source == "socket":
            self.effects.add("remote-shell")
        if name in FUNCTIONS:
            arguments = [*arguments, *(options[key] for key in POSITIONAL_KEYWORDS if key in options)]
            return self.effects.call(FUNCTIONS[name], arguments, options)
        if self.effects.empties(Name(name), arguments, options):
            return None
        return self.effects.call_unlisted(Name(name), arguments, options)

    def _call_method(self, owner: Value, name: str, arguments: list[Value], options: dict[str, Value]) -> Value:
        if isinstance(owner, PathText):
            if name in PATH_METHODS:
                return self.effects.call(PATH_METHODS[name], [owner, *arguments], options)
            return PathText(with_home(owner)) if name == "expanduser" else owner if name == "as_posix" else None
        if isinstance(owner, list) and name in ("append", "extend") and len(owner) < 100:
            owner += words_of(arguments)
        if not isinstance(owner, str):
            return None
        if name == "join":
            return joined(words_of(arguments), owner) if arguments and isinstance(arguments[0], list) else None
        if name == "split" and not arguments[1:]:
            return split_words(owner, (text_of(arguments[0]) or None) if arguments else None)
        if name == "format":
            return filled(owner, "{", "}", arguments, options)
        return owner if name in ("encode", "decode", "strip") and (name != "strip" or not arguments) else None


def _differ(first: Value, second: Value) -> bool:
    return first != second and not (isinstance(first, Name) and isinstance(second, Name))


def _attribute(owner: Value, name: str) -> Value:
    owner = Name("?") if owner is None else owner
    if isinstance(owner, Name) and owner.owner is None:
        dotted = f"{owner.dotted}.{name}"
        return CONSTANTS.get(dotted) or Name(dotted)
    if isinstance(owner, PathText) and name == "parent":
        return PathText(parent_of(owner))
    if isinstance(owner, PathText) and name == "path":  # of what `os.scandir` gives
        return owner
    if isinstance(owner, PathText) and name == "parents":
        return [PathText(parent_of(owner) + "/.." * ups) for ups in range(6)]
    if isinstance(owner, Outside) and name == "get":
        return owner.item()
    if owner == FRESH_TEMPORARY_PATH and name == "name":
        return owner
    return Name(name, owner) if isinstance(owner, str | list) else outside_among([owner])


def _item(owner: Value, key: Value) -> Value:
    index = text_of(key)
    if isinstance(owner, Name):
        return VARIABLES.get(index) if owner.dotted == "os.environ" else Name(owner.dotted + ".?")
    if isinstance(owner, dict):
        return owner.get(index)
    if isinstance(owner, list) and index.isdecimal() and len(index) < 5 and int(index) < len(owner):
        return owner[int(index)]
    return owner.item() if isinstance(owner, Outside) and key else outside_among([owner])


def _operate(operator: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.Add):
        if isinstance(left, list) or isinstance(right, list):
            return list(words_of([left, right]))
        return concatenated([left, right])
    if isinstance(operator, ast.Div) and (isinstance(left, PathText) or isinstance(right, PathText)):
        return PathText(resolved_path([text_of(left), text_of(right)]))
    if isinstance(operator, ast.Mod) and isinstance(left, str):
        return filled(left, "%", "s", right if isinstance(right, list) else [right], {})
    if isinstance(operator, ast.BitOr) and "w" in (left, right):
        return "w"
    return outside_among([left, right])
