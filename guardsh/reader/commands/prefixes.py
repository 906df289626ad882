"""Assignments before a command, which hold for that command alone."""

from __future__ import annotations

from guardsh.model.words import Word
from guardsh.reader.expand.assignments import read_assignment
from guardsh.reader.expand.expansion import Expansion
from guardsh.reader.flow.site import SPECIAL_BUILTINS, Site
from guardsh.reader.state.process import Unwinding
from guardsh.reader.state.shell import PREFIX, State, Value, or_unknown, union
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree

# Variables that programs give to a shell.
_COMMAND_VARIABLES = frozenset(
    ("PAGER", "GIT_PAGER", "MANPAGER", "EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_SSH_COMMAND")
    + ("GIT_EXTERNAL_DIFF", "RSYNC_RSH", "KUBE_EDITOR")
)
_KEEPING = (*SPECIAL_BUILTINS, "declare", "typeset", "local")  # an assignment before one of these may outlast it


def run_with_assignments(
    site: Site, expansion: Expansion, assignments: list[tree.Assignment], words: tuple[Word, ...]
) -> None:
    walker = site.walker
    before = walker.state
    for assignment in assignments:
        if words and any(value.attributes.strip("x") for value in walker.state.values(assignment.name)):
            # The variable for this command is a plain one, whatever attributes the hidden one has.
            values = walker.state.values(assignment.name)
            plain = tuple(Value(value.words[:1]) for value in values)
            walker.state = walker.state.with_variable(assignment.name, union(values, plain))
        for name in read_assignment(expansion, assignment, exports=bool(words)):
            before = before.with_variable(name, or_unknown(name, before.values(name)))
    if not words:
        site.run(words)
        return
    names = [assignment.name for assignment in assignments]
    for name in set(names).intersection(site.opened.assigned if site.opened else ()):  # bash redirects last
        walker.state = walker.state.with_variable(name, or_unknown(name, walker.state.values(name)))
    prefix = _Prefix(walker, before, names, lasting=words[0].text in _KEEPING)
    unwinding = Unwinding(walker.process)
    for name in _COMMAND_VARIABLES.intersection(names):
        from guardsh.reader.commands.options import read_side_command

        for value in walker.state.values(name):
            if value.words and value.words[0].text:
                read_side_command(walker, walker.new_part(), value.words[0])
    site.run(words)
    unwinding.apply(prefix.undone)
    walker.change(prefix.undone)


class _Prefix:
    def __init__(self, walker: Walker, before: State, names: list[str], *, lasting: bool) -> None:
        self.walker = walker
        self.before = before
        # A name may be a reference to another.
        assigned = [name for name, values in walker.state.variables.items() if values is not before.variables.get(name)]
        self.lasting = lasting or not set(assigned) <= set(names)
        # The hidden values are kept where `unset` and `declare -g` find them.
        self.keys = {name: ((PREFIX, walker.open.contexts), name) for name in assigned}
        hidden = {key: before.values(name) for name, key in self.keys.items()}
        self.during = walker.state = walker.state.changed(hidden=walker.state.hidden | hidden)

    def undone(self, state: State) -> State:
        before, during = self.before, self.during
        variables = dict(state.variables)
        undone = state.changed(variables=variables, hidden=dict(state.hidden))
        self.walker.budget.spend(len(variables) // 16)
        lasting = self.lasting
        for name, key in self.keys.items():
            hidden = undone.hidden.pop(key, ())
            if self.lasting or variables.get(name) is not during.variables[name]:
                variables[name], lasting = union(union(before.values(name), hidden), state.values(name)), True
            elif name in before.variables:
                variables[name] = before.variables[name]
            else:
                del variables[name]
        if not lasting:
            undone.exported = before.exported + tuple(name for name in state.exported if name not in during.exported)
        return undone
