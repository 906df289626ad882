"""Text for another shell than bash: it is read as that shell reads it, or else as unknown."""

from __future__ import annotations

from guardsh.programs.catalog import Catalog
from guardsh.reader.state.shell import OTHER_SHELL, PLAIN_SH, ZSH, State
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree

# By the `form` of a shell's table. In zsh the end of a pipeline is no subshell, and a word may hold parentheses.
_OPTIONS = {"posix-shell": (PLAIN_SH,), "zsh": (ZSH, "lastpipe", "extglob"), "other-shell": (OTHER_SHELL,)}
# How the commands begin that change something in bash, and fail in dash.
_BASH_ONLY = (
    *("declare ", "typeset ", "let ", "source ", "builtin ", "mapfile ", "readarray ", "shopt ", "printf -v"),
    *("read -a", "read -d", "read -n", "pushd ", "popd "),
)
# Of fish and csh.
_OTHER_KEYWORDS = (
    *("and", "or", "not", "begin", "end", "else", "switch", "foreach", "set", "setenv", "chdir", "alias", "abbr"),
    *("function", "repeat", "goto", "read", "@"),
)


def dialect_options(catalog: Catalog, program: str) -> frozenset[str]:
    """The options, as of `Call.options`, with which the text of the shell of this name is read. Bash has none."""
    return frozenset(option for form in catalog.program(program).listed("form") for option in _OPTIONS.get(form, ()))


def as_bash(walker: Walker, node: tree.Simple) -> tree.Simple:
    """The command that does in bash what this one does in the present shell."""
    if ZSH in walker.state.options:
        from guardsh.reader.flow.zsh import translated

        return translated(walker, node)
    text = walker.context.text[node.start : node.end]
    if OTHER_SHELL not in walker.state.options:
        _check_plain_sh(walker, node, text)
    elif (node.words and node.words[0].plain in _OTHER_KEYWORDS) or _has_other_syntax(text):
        walker.unreadable("it is in the language of another shell", text)
    return node


def _has_other_syntax(text: str) -> bool:
    """Quotes, globs and plain variables mean what they do in bash. Escapes, subscripts and modifiers do not."""
    return any(mark in text for mark in "\\(!") or any(mark in text.partition("$")[2] for mark in "[:")


def _check_plain_sh(walker: Walker, node: tree.Simple, text: str) -> None:
    both = [redirect.target.end for redirect in node.redirects if redirect.operator.startswith("&")]
    if both and node.words and node.words[-1].start >= both[0]:
        walker.unreadable("sh may take the words after `&>` for a command of their own", text)
    if "\\'" in text.partition("$'")[2]:
        walker.unreadable("sh may end a `$'…'` at its `\\'`", text)


def also_as_dash(walker: Walker, node: tree.Command, before: State) -> None:
    """After a command that has been read from `before` as bash would: in dash it may fail, or run something else."""
    if PLAIN_SH not in before.options or walker.context.lenient:
        return
    if isinstance(node, (tree.Simple, tree.Redirected)) and not _differs_in_dash(node):
        return
    text, after = walker.context.text[node.start : node.end].strip(), (walker.state, walker.failed)
    walker.settle(before)
    if isinstance(node, tree.ArithmeticCommand):
        walker.subshell(before, lambda: walker.run_text(walker.nested(text[2:-2])))
    elif isinstance(node, tree.Conditional) and (">" in text or "||" in text) and "(" not in text:
        walker.run_text(walker.nested("\\" + text))
    walker.state, walker.failed = (walker.join(state, walker.either()) for state in after)


def _differs_in_dash(node: tree.Simple | tree.Redirected) -> bool:
    if any(redirect.operator.startswith("&") for redirect in node.redirects):
        return True  # it becomes a job
    if isinstance(node, tree.Redirected):
        return False
    start = "".join(f"{word.plain} " for word in node.words[:2])
    return start.startswith(_BASH_ONLY) or any(one.append or one.index for one in node.assignments)
