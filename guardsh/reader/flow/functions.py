"""Functions: each is read where it is called, with its arguments, and one that nothing calls is read at the end."""

from __future__ import annotations

from guardsh.model.words import Word, any_words
from guardsh.reader.expand import variables
from guardsh.reader.flow.code import attempt, calling
from guardsh.reader.flow.site import SPECIAL_BUILTINS, Site
from guardsh.reader.state.process import Jumps
from guardsh.reader.state.shell import ANY_NAME, NOT_SAVED, Function, State, Value, really_saved, union
from guardsh.reader.state.streams import INHERITED
from guardsh.reader.state.walker import TOO_MANY_STEPS, Walker
from guardsh.syntax import tree

EXACT_DEPTH = 2  # deeper recursion is read once more, knowing nothing

_ANY_ARGUMENTS = (any_words("$@"),)


def define(walker: Walker, node: tree.FunctionDefinition) -> None:
    walker.budget.spend(10 + len(walker.state.functions) // 32)
    function = walker.functions.setdefault(id(node), Function(node.name, node.body, walker.context))
    state = walker.state
    kept = state.functions.get(node.name, ()) if (node.name, "r") in state.marks else ()
    walker.settle(state.changed(functions={**state.functions, node.name: union((function,), kept)}))
    if walker.process.interrupts and not walker.context.lenient:
        from guardsh.reader.flow.traps import note_interrupts

        note_interrupts(walker)


def read_call(site: Site, words: tuple[Word, ...]) -> None:
    walker = site.walker
    start = walker.state
    definitions = start.functions[words[0].shown()]
    if "posix" in start.options and words[0].text in SPECIAL_BUILTINS:
        definitions = union(definitions, (None,))
    walker.each_way(definitions, lambda one: _call_from(site, one, words) if one else site.run(words, functions=False))


def _call_from(site: Site, function: Function, words: tuple[Word, ...]) -> None:
    walker = site.walker
    if not function.context.lenient or walker.context.lenient:
        site.add_redirections()
        call(walker, function, words[1:])
        return
    # What a function from a file does is read leniently, so the call is judged like a program of that name.
    part = site.add(site.new_part(words))
    site.print_unknown(part)
    before = walker.state
    walker.settle(before.with_streams({1: (INHERITED,)}))
    if not attempt(walker, lambda: call(walker, function, words[1:])):
        walker.note_unread(function.context, function.body.start, TOO_MANY_STEPS)
        walker.forget_all()
        walker.settle()
    walker.settle(walker.either().with_streams({1: before.streams(1)}))


def call(walker: Walker, function: Function, arguments: tuple[Word, ...]) -> None:
    function.called = True
    if "FUNCNEST" in walker.state.variables:
        walker.may_abort()
    earlier = walker.open.activations_of(function)
    with calling(walker, function, arguments):
        if earlier and function.context.lenient:
            walker.settle()  # recursion in a script on disk would show nothing definite
        elif len(earlier) < EXACT_DEPTH:
            _read_body(walker, function, arguments)
        else:
            walker.forget_all()
            walker.settle(walker.state if earlier[0].cwds == walker.state.cwds else walker.state.anywhere())
            if len(earlier) == EXACT_DEPTH:
                from guardsh.reader.flow.compounds import repeat

                # Read as a loop, so that what one call leaves behind reaches the others.
                walker.settle(repeat(walker, lambda: _read_body(walker, function, _ANY_ARGUMENTS), Jumps()))


def _read_body(walker: Walker, function: Function, arguments: tuple[Word, ...]) -> None:
    process, caller = walker.process, walker.state
    walker.settle(caller.with_variable("@", (Value(arguments, "a"),)))
    own, here = function.context, walker.context
    span = walker.span if own.span and own.lenient else own.span
    context = own.changed(span=span, launchers=here.launchers, wrappers=here.wrappers, elsewhere=here.elsewhere)
    returns, outer_loops, aborts = Jumps(), process.loops, len(process.aborts)
    process.calls.append(returns)
    process.loops = []
    try:
        with walker.inside(context):
            walker.run(function.body)
    finally:
        process.loops = outer_loops
    process.calls.pop()
    process.aborts[aborts:] = [_returned(walker, state, caller) for state in process.aborts[aborts:]]
    walker.change(lambda state: _returned(walker, walker.join(state, *returns.out), caller))


def _returned(walker: Walker, state: State, caller: State) -> State:
    """The state with the caller's arguments, and the values that local variables hid."""
    state = state.with_variable("@", caller.values("@"))
    own, hidden = variables.local_scope(walker), state.hidden
    walker.budget.spend(10 + (len(state.variables) + len(hidden)) // 4)
    if (own, "-") in hidden:  # `local -` brings the caller's options back
        state.options, state.sure_options = state.options | caller.options, state.sure_options & caller.sure_options
    state.hidden = {key: saved for key, saved in hidden.items() if key[0] != own}
    for (scope, name), saved in hidden.items():
        if scope == own:
            state.variables[name] = union(really_saved(saved), state.values(name)) if NOT_SAVED in saved else saved
    return state.forgetting() if (own, ANY_NAME) in hidden else state


def read_uncalled(walker: Walker, since: int) -> None:
    """Reads the functions defined after the first `since` that nothing called, with any arguments."""
    state = walker.either().changed(dead=False, open_ended=True)
    done = since
    while pending := list(walker.functions.values())[done:]:
        done += len(pending)
        # Bash calls the handler with the words of any command that it does not find.
        unread = [one for one in pending if one.name == "command_not_found_handle" or not one.context.is_library]
        for function in reversed(unread):
            if not function.called or function.name == "command_not_found_handle":
                _read_alone(walker, function, state)


def _read_alone(walker: Walker, function: Function, state: State) -> None:
    before = walker.state
    if function.name == "command_not_found_handle":  # which may have run at any point
        state = state.anywhere().forgetting()
    walker.subshell(state, lambda: call(walker, function, _ANY_ARGUMENTS))
    walker.settle(before)
