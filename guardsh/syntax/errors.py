"""The one error that parsing raises."""

from __future__ import annotations


class ParseError(Exception):
    """Text that is not valid bash or, with `past_limit`, that is too deep or too much work to read."""

    def __init__(self, message: str, text: str, offset: int, past_limit: bool = False) -> None:
        super().__init__(message, text, offset, past_limit)
        self.message = message
        self.offset = min(offset, len(text))
        self.past_limit = past_limit
        self._text = text

    @property
    def line(self) -> int:
        """Counted from 1."""
        return self._text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        """In characters, counted from 1."""
        return self.offset - self._text.rfind("\n", 0, self.offset)

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"
