"""The one command that runs under a broken project policy, so that a harness that keeps its `cd` is not trapped."""

from __future__ import annotations

from guardsh.harnesses.envelopes import commands_in
from guardsh.syntax.tree import DoubleQuoted, Parameter, Piece, Simple, Text


def is_lone_cd(command: str) -> bool:
    match commands_in(command):
        case [Simple(assignments=[], redirects=[], words=[program, *operands])]:
            return program.plain == "cd" and all(_runs_nothing(piece) for word in operands for piece in word.pieces)
    return False


def _runs_nothing(piece: Piece) -> bool:
    if isinstance(piece, DoubleQuoted):
        return all(map(_runs_nothing, piece.pieces))
    if isinstance(piece, Parameter):
        return not (piece.prefix or piece.index or piece.operator)
    return isinstance(piece, Text)
