"""What descriptors lead to, and what is written into pipes, substitutions and files."""

from __future__ import annotations

from guardsh.model.parts import Part
from guardsh.model.words import ANY, DATA, EMPTY, Gap, Word, joined, unknown

MAX_TEXTS = 8
ALL_OR_NONE, SOME_LINES, ANY_AMOUNT = 1, 2, 3  # how much a command takes of its input


class Stream:
    """An open descriptor. `texts` is each thing that reading it may give; a text that is `many` stands for lines of
    that shape. Where nothing is known, as of the caller's own input, there are none."""

    def __init__(
        self,
        texts: tuple[Word, ...] = (),
        feeders: tuple[Part, ...] = (),
        *,
        file: Word | None = None,
        writes: bool = False,
        capture: Capture | None = None,
    ) -> None:
        self.texts = texts
        self.feeders = feeders
        self.file = file
        self.writes = writes
        self.capture = capture
        self.taken = 0
        self._first_taker: object = None

    def take(self, by: object, how: int) -> None:
        """Notes that a command may have read from it. Lines of some shape keep that, however many are gone."""
        if not all(text.many for text in self.texts):
            self.taken, self._first_taker = max(self.taken, how), self._first_taker or by

    def unread(self, by: object = None) -> tuple[Word, ...]:
        """What the command `by` may still read of it."""
        if self._first_taker in (None, by):
            return self.texts
        return (*self.texts, EMPTY if self.taken == ALL_OR_NONE else output_of(self.feeders))


INHERITED = Stream()


class Capture:
    """Collects the output of the commands that write to one place.

    `branches` and `loops` are how many of each stood open when it began: output from deeper in may be left out or
    repeated. After a jump, such as `return`, all output may be left out.
    """

    def __init__(self, branches: int, loops: int, jumps: int) -> None:
        self.parts: list[Part] = []
        self.branches = branches
        self.loops = loops
        self.jumps = jumps
        self._texts: list[list[Word]] | None = [[]]
        self._nature = DATA
        self.takes_errors = False  # so a message of the shell or of any program may stand anywhere in it

    def add(self, part: Part, texts: tuple[Word, ...], *, optional: bool = False, repeated: bool = False) -> None:
        self.parts.append(part)
        if self._nature and not all(text.text is None and text.nature for text in texts):
            self._nature = ""
        if self._texts is None:
            return
        if len(texts) == 1 and not optional and not repeated:
            for written in self._texts:
                written.append(texts[0])
        elif repeated or len(self._texts) * (len(texts) + optional) > MAX_TEXTS:
            self._texts = None
        else:
            longer = [[*written, text] for written in self._texts for text in texts]
            self._texts = longer + self._texts if optional else longer

    def texts(self) -> tuple[Word, ...]:
        texts = [output_of(self.parts, self._nature)] if self._texts is None else map(self._whole, self._texts)
        return tuple(dict.fromkeys((*texts, *[output_of(self.parts)] * self.takes_errors)))

    def _whole(self, written: list[Word]) -> Word:
        if len(written) == 1:
            return written[0]
        if written and all(text.unknown and not text.prefix and text.nature for text in written):
            return output_of(self.parts, DATA)  # as of `a || b`, where the second is not taken for a line of code
        pieces: list[str | Gap] = []
        for text in written:
            pieces += output_of(self.parts, self._nature).pieces if text.many else text.pieces
            pieces += "\n" * (text.has(ANY) and bool(text.nature) and not text.suffix and text is not written[-1])
        return joined(pieces)

    def as_output(self) -> dict[int, tuple[Stream, ...]]:
        return {1: (Stream(capture=self),)}

    def as_input(self) -> Stream:
        return Stream(self.texts(), tuple(self.parts))


def output_of(parts: list[Part] | tuple[Part, ...], nature: str = "") -> Word:
    """Unknown text that these parts print."""
    return unknown(f"$({parts[0].program or '…'} …)" if parts else "…", parts, nature)
