"""Redirections: which streams a command's descriptors lead to while it runs."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.paths import is_socket
from guardsh.model.words import Word, joined, known, number
from guardsh.reader.expand.expansion import Expansion
from guardsh.reader.state import files
from guardsh.reader.state.process import Unwinding
from guardsh.reader.state.shell import State, Value, differing
from guardsh.reader.state.streams import Stream, output_of
from guardsh.reader.state.walker import Walker
from guardsh.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    Files = dict[str, tuple[Word | str, ...]]

_FIRST_NAMED_DESCRIPTOR = 10
_UNKNOWN_DESCRIPTOR = -1


class Opened:
    """Applies the redirections at once. `close` undoes them, and notes what was written to each file."""

    def __init__(self, walker: Walker, redirects: list[tree.Redirect]) -> None:
        self.walker = walker
        self.writes: tuple[Word, ...] = ()
        self.reads: tuple[Word, ...] = ()
        self._before = walker.state
        self._may_fail = False  # and then the command does not run
        self._expansion = Expansion(walker, defers=True)
        self._saved: dict[int, tuple[Stream, ...]] = {}
        self._written: list[_Written] = []
        self._unwinding = Unwinding(walker.process)
        for redirect in redirects:
            self._apply(redirect)
        self._may_fail |= bool(self.reads or self.writes)
        self.assigned = differing(self._before.variables, walker.state.variables, walker.budget)
        open_files = tuple((written.keys, written.capture) for written in self._written)
        self._inside = walker.inside(branches=self._may_fail, files=open_files)

    @property
    def appends(self) -> tuple[Word, ...]:
        replaced = {one.target for one in self._written if not one.operator.endswith(">>")}
        return tuple(target for target in self.writes if target not in replaced)

    def _apply(self, redirect: tree.Redirect) -> None:
        walker, operator, descriptor = self.walker, redirect.operator, redirect.descriptor
        walker.budget.spend(20 + len(walker.state.descriptors) // 8)
        fed_before = len(self._expansion.feeders)
        both, start = operator.startswith("&"), walker.state
        if operator.startswith("<<"):
            ending = "\n" if operator == "<<<" else ""
            bodies = self._expansion.texts(redirect.target, assignment=True)
            texts = [text if text.many else joined((*text.pieces, ending)) for text in bodies]
            streams = [Stream(tuple(texts), tuple(self._expansion.feeders[fed_before:]))]
        else:
            targets = [word for words in self._expansion.lists([redirect.target]) for word in words]
            streams = []
            for target in targets:
                copies = operator.endswith("&") and (target.text == "-" or (target.text or "").rstrip("-").isdecimal())
                both |= operator == ">&" and descriptor is None and not copies
                streams += self._copy(target) if copies else self._open(target, operator, len(targets) > 1)
                if operator.endswith("&"):
                    self._note_closed(descriptor, target)
            if isinstance(descriptor, str) and operator.endswith("&") and targets == [known("-")]:
                return  # the variable keeps its value
        if walker.state.variables is not start.variables:
            # For a program, bash expands the target in another process, and what that assigns is lost.
            walker.maybe(walker.state.changed(variables=start.variables))
        self._may_fail |= len(streams) != 1
        opened = tuple(streams) or (Stream(),)
        if isinstance(descriptor, str):
            self._name_descriptor(descriptor, opened)
            return
        numbers = (1, 2) if both else (int(operator[0] == ">") if descriptor is None else descriptor,)
        for stream in opened if 2 in numbers else ():
            if stream.capture:
                stream.capture.takes_errors = True
        for one in numbers:
            self._saved.setdefault(one, walker.state.streams(one))
        walker.state = walker.state.with_streams(dict.fromkeys(numbers, opened))

    def _note_closed(self, descriptor: int | str | None, target: Word) -> None:
        """`{name}<&-` and `<&5-` close a descriptor that is not on their left. The state then lists it as touched."""
        state = self.walker.state
        closed = [known(target.text[:-1]) if target.text else target] if target.shown().endswith("-") else []
        name, subscript, _ = descriptor.partition("[") if isinstance(descriptor, str) else ("", "", "")
        if name and target.text in ("-", None) and state.has(name):
            words = [word for value in state.values(name) for word in value.words]
            # Bash picked a free one for `{name}<file`, as it does for the array of a coprocess.
            closed += [word for word in words if word.text or not (subscript or _picked(name) in words)]
        numbers = [_UNKNOWN_DESCRIPTOR for word in closed if word.text is None]
        numbers += [int(text[-9:]) for word in closed if (text := (word.text or "").strip(" \t\n+")).isdecimal()]
        if numbers:
            self.walker.state = state.with_streams({one: state.streams(one) for one in numbers})

    def _copy(self, target: Word) -> tuple[Stream, ...]:
        number = (target.text or "").rstrip("-")[:9]
        self._may_fail |= number not in ("", "0", "1", "2")
        return self.walker.state.streams(int(number)) if number else (Stream((known(""),)),)

    def _open(self, target: Word, operator: str, uncertain: bool) -> tuple[Stream, ...]:
        walker = self.walker
        if target.text == "/dev/null":
            return (Stream((known(""),)),)
        self._may_fail |= target.text is None
        if streams := files.streams_named(walker, target):
            return streams
        # A target that splits into several words is an error, so what is opened has all of its known text.
        target = Word(target.pieces) if is_socket(target) or target.splits else target
        if operator.endswith("&") and target.text is None and not target.unknown:
            return files.any_stream(walker)
        if operator[0] == "<":
            self.reads += (target,)
        if operator in ("<", "<&"):
            texts = tuple(text for text in files.contents(walker, target) if isinstance(text, Word))
            return (Stream(texts, tuple(part for text in texts for part in text.origins), file=target),)
        self.writes += (target,)
        self._written.append(_Written(walker, target, operator, uncertain))
        return (Stream(file=target, writes=True, capture=self._written[-1].capture),)

    def _name_descriptor(self, name: str, streams: tuple[Stream, ...]) -> None:
        from guardsh.reader.expand.variables import assign_named

        walker = self.walker
        descriptor = _FIRST_NAMED_DESCRIPTOR
        while descriptor in walker.state.descriptors:
            descriptor += 1
        walker.state = walker.state.with_streams({descriptor: streams})
        # Which number bash picks depends on what else is open.
        assign_named(walker, known(name), (Value((_picked(name),)),))

    def keep(self, part: Part) -> None:
        """For `exec`: the redirections stay, and anything may be written through them later."""
        self._saved = {}
        for written in self._written:
            written.capture.add(part, (output_of((part,)),))

    def close(self) -> None:
        walker = self.walker
        self._inside.__exit__()
        self._unwinding.apply(self._closed)
        has_written = walker.failed.files is not self._before.files
        walker.change(self._closed)
        if self._may_fail and has_written:
            walker.failed = walker.join(walker.failed, self._closed(self._before))
        elif self._may_fail and not walker.failed.is_same_shell(self._before):
            walker.failed = walker.join(walker.failed, self._before.with_files_of(walker.failed))
        for body, capture in self._expansion.readers or ():
            from guardsh.reader.expand.substitutions import read_fed

            read_fed(walker, body, capture, walker.found.parts[-1:])

    def _closed(self, state: State) -> State:
        closed = state.with_streams(self._saved)
        for written in self._written:
            closed = written.noted_in(closed, self.walker, self._before.files, state.files)
        return closed


def _picked(name: str) -> Word:
    return number(f"${{{name}}}")


class _Written:
    """A file that a redirection opens for writing."""

    def __init__(self, walker: Walker, target: Word, operator: str, uncertain: bool) -> None:
        self.target = target
        self.keys = files.keys_of(walker, target)
        self.capture = walker.capture(branches=1)  # that the file may not open leaves out none of its text
        self.operator = operator
        self.uncertain = uncertain or (operator in (">", "&>", ">&") and "noclobber" in walker.state.options)

    def noted_in(self, state: State, walker: Walker, at_start: Files, at_end: Files) -> State:
        texts = self.capture.texts()
        # What is written over other text, or among what another descriptor writes, may come out as anything.
        mixed = self.operator == "<>" or any(at_start.get(key) != at_end.get(key) for key in self.keys)
        if mixed and self.capture.parts:
            texts += (output_of(self.capture.parts),)
        appends, certain = self.operator.endswith(">>"), not (self.uncertain or mixed)
        return files.written_at(walker, state, self.keys, texts, appends=appends, certain=certain)
