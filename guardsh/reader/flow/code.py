"""Code that a command runs: a word, as for `eval` and `sh -c`, or a function, a script or an alias."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.words import ANY, DATA, NAME_KINDS, Gap, PastBound, Word, joined, known
from guardsh.reader.state.process import Activation
from guardsh.reader.state.shell import Function
from guardsh.reader.state.walker import Inside, Walker
from guardsh.system.hints import Callable


def read_code(walker: Walker, part: Part, code: Word) -> None:
    """Reads `code` in the present shell. What is not known of it is noted on `part`, which runs it."""
    part.runs_shell_code = True
    if code.has(*NAME_KINDS):
        code = _with_blanks_in_names(walker, code)
    unknown = [gap for gap in code.gaps if gap.kind == ANY]
    has_text = bool(unknown) and any(isinstance(piece, str) and piece.strip() for piece in code.pieces)
    if printed := [gap for gap in unknown if has_text and _is_printed_command(gap, code)]:
        read_code(walker, part, Word(tuple(printed)))
        read_code(walker, part, joined(":" if piece in printed else piece for piece in code.pieces))
        return
    # A value among known text is an unknown word of that text.
    if unknown and not (has_text and all(gap.nature or _is_its_own(walker, gap, code) for gap in unknown)):
        origins = tuple(origin for gap in unknown for origin in gap.origins)
        part.code_from = tuple(dict.fromkeys(part.code_from + origins))
        part.feeders = tuple(dict.fromkeys(part.feeders + tuple(origin for origin in origins if origin is not part)))
        if has_text or not all(gap.origins for gap in unknown):
            part.unreadable = "it runs code that cannot be known"
        walker.forget_all()
        if not has_text:
            walker.settle()
            return
    walker.run_text(walker.nested(walker.with_holes(code), part))


def _is_printed_command(gap: Gap, code: Word) -> bool:
    """Whether a program's output stands as a command of its own, as in `bash -c "$(pyenv init -); make"`."""
    at = code.pieces.index(gap)
    before, after = ("\n" + Word(code.pieces[:at]).shown()).rstrip(" "), Word(code.pieces[at + 1 :]).shown() + "\n"
    if before.endswith('eval "') and after.startswith('"'):
        before, after = before.removesuffix('eval "').rstrip(" "), after[1:]
    ends = (";", "\n", "&&")
    return bool(gap.origins) and not gap.nature and before.endswith(ends) and after.lstrip(" ").startswith(ends)


def _with_blanks_in_names(walker: Walker, code: Word) -> Word:
    from guardsh.reader.state.names import is_name, may_hold

    if not may_hold(walker, code):
        return code
    return Word(tuple(Gap(ANY, "…", nature=DATA) if is_name(piece) else piece for piece in code.pieces))


def _is_its_own(walker: Walker, gap: Gap, code: Word) -> bool:
    """Whether it is a variable that the code sets and nothing else has, as in `sh -c "for f in *; do wc $f; done"`."""
    name, text = gap.label[1:], " ".join(["", *code.shown().replace(";", " ").split()])
    setters = (f" {name}=", f" for {name} ", f" read {name}", f" read -r {name}")
    return walker.state.is_setting(name) and any(setter in text for setter in setters)


def attempt(walker: Walker, read: Callable[[], object]) -> bool:
    """Reads code from disk on the budget for that, and says whether it was enough. If not, the state stays."""
    budget, states, process = walker.budget, (walker.state, walker.failed), walker.process
    loops, calls = len(process.loops), len(process.calls)
    walker.budget = walker.script_budget
    try:
        with walker.inside(walker.context):
            read()
    except PastBound:
        walker.state, walker.failed = states
        del process.loops[loops:], process.calls[calls:]
        return False
    finally:
        walker.budget = budget
    return True


def calling(walker: Walker, code: Function | str, arguments: tuple[Word, ...] = ()) -> Inside:
    """For a `with` block that reads a function, a script or an alias."""
    now = walker.open
    for earlier in now.activations_of(code):
        then = earlier.around
        unconditional = now.branches == then.branches
        repeats = arguments == earlier.arguments and (unconditional or not walker.context.lenient)
        if now.forks > then.forks and (repeats or (unconditional and now.loops == then.loops)):
            notice(walker, "cmd.halt", "it starts copies of itself without end")
            break
    return walker.inside(activations=(Activation(code, arguments, walker.state.cwds, now),))


def notice(walker: Walker, default: str, detail: str) -> None:
    part, text = walker.new_part(), walker.context.text
    part.path = known(text[slice(*walker.span)] if walker.context.span is None else text[:200])
    part.noticed, part.needs_allow = ((default, detail),), False
    walker.add(part)
