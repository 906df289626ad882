"""Redirections: which streams a command's descriptors lead to while it runs."""

from __future__ import annotations

from guardsh import values
from guardsh.reader import files
from guardsh.reader.expansion import Expansion
from guardsh.reader.streams import Stream, output_of
from guardsh.values import Word, joined, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.parts import Part
    from guardsh.reader.state import State
    from guardsh.reader.streams import Capture
    from guardsh.reader.walker import Walker
    from guardsh.syntax import tree

_FIRST_NAMED_DESCRIPTOR = 10


class Opened:
    """Applies the redirections at once. `close` undoes them, and notes what was written to each file."""

    __slots__ = ("walker", "writes", "reads", "_expansion", "_saved", "_written")

    def __init__(self, walker: Walker, redirects: list[tree.Redirect]) -> None:
        self.walker = walker
        self.writes: tuple[Word, ...] = ()
        self.reads: tuple[Word, ...] = ()
        self._expansion = Expansion(walker, defers=True)
        self._saved: dict[int, tuple[Stream, ...]] = {}
        self._written: list[tuple[Word, Capture, bool]] = []
        for redirect in redirects:
            self._apply(redirect)

    def _apply(self, redirect: tree.Redirect) -> None:
        walker, operator, descriptor = self.walker, redirect.operator, redirect.descriptor
        walker.budget.spend(20 + len(walker.state.descriptors) // 8)
        fed_before = len(self._expansion.feeders)
        both = operator.startswith("&")
        if operator.startswith("<<"):
            ending = "\n" if operator == "<<<" else ""
            texts = [
                text if text.many else joined((*text.pieces, ending)) for text in self._expansion.texts(redirect.target)
            ]
            streams = [Stream(tuple(texts), tuple(self._expansion.feeders[fed_before:]))]
        else:
            targets = [word for words in self._expansion.lists([redirect.target]) for word in words]
            streams = []
            for target in targets:
                copies = operator.endswith("&") and (target.text == "-" or (target.text or "").rstrip("-").isdecimal())
                both |= operator == ">&" and descriptor is None and not copies
                streams += self._copy(target) if copies else self._open(target, operator, len(targets) > 1)
        opened = tuple(streams) or (Stream(),)
        if isinstance(descriptor, str):
            self._name_descriptor(descriptor, opened)
            return
        numbers = (1, 2) if both else (int(operator[0] == ">") if descriptor is None else descriptor,)
        for number in numbers:
            self._saved.setdefault(number, walker.state.streams(number))
        walker.state = walker.state.with_streams(dict.fromkeys(numbers, opened))

    def _copy(self, target: Word) -> tuple[Stream, ...]:
        number = (target.text or "").rstrip("-")[:9]
        return self.walker.state.streams(int(number)) if number else (Stream((known(""),)),)

    def _open(self, target: Word, operator: str, uncertain: bool) -> tuple[Stream, ...]:
        walker = self.walker
        if target.text == "/dev/null":
            return (Stream((known(""),)),)
        if streams := files.streams_named(walker, target):
            return streams
        target = target.single() if target.splits else target
        if operator.endswith("&") and target.text is None and not target.unknown:
            return files.any_stream(walker)
        if operator[0] == "<":
            self.reads += (target,)
        if operator in ("<", "<&"):
            texts = tuple(text for text in files.contents(walker, target) if isinstance(text, Word))
            return (Stream(texts, tuple(part for text in texts for part in text.origins), file=target),)
        self.writes += (target,)
        capture = walker.capture()
        self._written.append((target, capture, uncertain or operator.endswith(">>") or operator == "<>"))
        return (Stream(file=target, writes=True, capture=capture),)

    def _name_descriptor(self, name: str, streams: tuple[Stream, ...]) -> None:
        from guardsh.reader.state import Value
        from guardsh.reader.variables import assign_named

        walker = self.walker
        number = _FIRST_NAMED_DESCRIPTOR
        while number in walker.state.descriptors:
            number += 1
        walker.state = walker.state.with_streams({number: streams})
        # Which number bash picks depends on what else is open.
        assign_named(walker, known(name), (Value((values.number("$" + name),)),))

    def keep(self, part: Part) -> None:
        """For `exec`: the redirections stay, and anything may be written through them later."""
        self._saved = {}
        for _, capture, _ in self._written:
            capture.add(part, (output_of((part,)),), optional=False, repeated=False)

    def close(self) -> None:
        walker = self.walker
        failed_alike = walker.failed is walker.state
        walker.state = self._closed(walker.state)
        walker.failed = walker.state if failed_alike else self._closed(walker.failed)
        for body, capture in self._expansion.readers or ():
            from guardsh.reader.substitutions import read_fed

            read_fed(walker, body, capture, walker.parts[-1:])

    def _closed(self, state: State) -> State:
        state = state.with_streams(self._saved)
        for target, capture, appends in self._written:
            state = files.written(self.walker, state, target, capture.texts(), appends=appends)
        return state
