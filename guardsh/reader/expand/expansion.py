"""Expands words as bash does."""

from __future__ import annotations

from guardsh.model.words import ANY, NAME_KINDS, NUMBER, Word, any_words
from guardsh.reader.expand.fields import BARE, EXPANDED, QUOTED, as_text
from guardsh.reader.expand.outcomes import DEFAULT_IFS, Expander
from guardsh.reader.expand.plain import plain_words
from guardsh.reader.state.shell import NO_BRACES, ZSH
from guardsh.reader.state.texts import FIRST_HOLE
from guardsh.syntax import tree
from guardsh.system.hints import Sequence
from guardsh.system.stack import with_room

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.reader.expand.fields import Segment


class Expansion(Expander):
    def lists(self, words: Sequence[tree.RawWord]) -> list[tuple[Word, ...]]:
        """Each list of fields that the words may become."""
        if (plain := plain_words(self.walker, words)) is not None:
            return [plain]
        self.walker.budget.spend(3 * len(words))
        return self.outcomes(lambda: self._list(words))

    def _list(self, words: Sequence[tree.RawWord]) -> tuple[Word, ...]:
        # After `command` or `builtin`, only some shells and modes keep a declaration's assignments whole.
        wrapped = bool(words) and words[0].plain in ("command", "builtin") and any(word.assignment for word in words)
        as_written = wrapped and self.choose("declaration", 2)
        fields = []
        for word in words:
            if word.assignment and not as_written:
                from guardsh.reader.expand.assignments import declared

                fields.append(declared(self, word.assignment))
            else:
                fields += self.fields(word)
        if "failglob" in self.walker.state.options and any(field.many for field in fields):
            self.walker.may_abort()  # bash looks for files only after it has expanded all the words
        return tuple(fields)

    def fields(self, word: tree.RawWord, *, element: bool = False) -> list[Word]:
        walker = self.walker
        if plain := plain_words(walker, (word,)):
            return [*plain]
        if ZSH in walker.state.options:
            from guardsh.reader.expand.zsh import without_qualifier

            word = without_qualifier(self, word)
        variants = [word.pieces]
        if any(type(piece) is tree.Text and not piece.quoted and "{" in piece.text for piece in word.pieces):
            from guardsh.reader.expand.braces import expand_braces

            if not self.is_posix(NO_BRACES):
                variants = expand_braces(walker, word.pieces)
        fields = []
        for pieces in variants:
            segments: list[Segment] = []
            self._add(self._with_tildes(pieces, False, argument=not element), BARE, segments)
            if len(segments) > 3:
                self._drop_empty_ends(segments)
            lists = self.results.get(id(pieces[0]), (None, ()))[1] if len(pieces) == 1 else ()
            if lists[1:] and all(one.many for one in lists):  # lines of several shapes, as `find` prints them
                segments = [(content, EXPANDED) for one in lists for content in (one, None)]
            if all(mode == QUOTED and isinstance(content, str) for content, mode in segments):
                fields += [as_text(segments)] if segments else []
                continue
            from guardsh.reader.expand.splitting import split_fields

            separators = self._separators_in([content for content, mode in segments if mode == EXPANDED])
            if separators is not None and "\n" not in separators and any(one.many for one in lists):
                separators = None  # the lines stay together
            fields += split_fields(segments, separators, walker.state, walker.budget)
        if "failglob" in walker.state.options and any(field.many for field in fields):
            walker.may_abort()
        return fields

    def _drop_empty_ends(self, segments: list[Segment]) -> None:
        """An element at the end of a list may be no word at all, and then the text beside it joins the next one."""
        for _ in range(2):  # from either side
            index = 1
            while index + 2 < len(segments):
                (beside, _), (element, _), (between, mode) = segments[index - 1 : index + 2]
                is_parted = between is None or (mode == EXPANDED and isinstance(between, str) and len(between) == 1)
                is_end = beside and isinstance(element, Word) and element.many and is_parted
                if is_end and self.choose(self.fresh_key(), 2):
                    del segments[index : index + 2]
                else:
                    index += 1
            segments.reverse()

    def _separators_in(self, unquoted: list[str | Word | None]) -> str | None:
        """What splits these values, or None where they may be split anywhere."""
        separators = self.separators() if unquoted else DEFAULT_IFS
        for value in unquoted:
            if separators and isinstance(value, Word) and value.has(*NAME_KINDS):
                from guardsh.reader.state.names import may_hold

                if may_hold(self.walker, value, separators):
                    return None
        return separators

    def segments(self, word: tree.RawWord, mode: int = BARE, *, assignment: bool = False) -> list[Segment]:
        segments: list[Segment] = []
        self._add(word.pieces if mode == QUOTED else self._with_tildes(word.pieces, assignment), mode, segments)
        return segments

    def _add(self, pieces: Sequence[tree.Piece], mode: int, segments: list[Segment]) -> None:
        """Adds the pieces' segments; `mode` is that of text without quotes of its own."""
        walker = self.walker
        walker.budget.spend(2 * len(pieces) + 2)
        if ZSH in walker.state.options:
            from guardsh.reader.expand.zsh import with_parameters_read

            pieces = with_parameters_read(self, pieces, mode)
        for piece in pieces:
            if isinstance(piece, tree.Text):
                own = QUOTED if piece.quoted else mode
                text = piece.in_dash if type(piece) is tree.DollarQuoted and self.is_posix() else piece.text
                if walker.texts.holes and not text.isascii():
                    self._add_with_holes(text, own, segments)
                else:
                    segments.append((text, own))
            elif isinstance(piece, tree.DoubleQuoted):
                count = len(segments)
                self._add(piece.pieces, QUOTED, segments)
                if len(segments) == count and not any(_is_list(inner) for inner in piece.pieces):
                    segments.append(("", QUOTED))
                elif len(piece.pieces) > 1 and _mixes_lists(piece.pieces):
                    mixed = as_text(segments[count:])
                    segments[count:] = [(any_words(mixed.shown(), mixed.origins), QUOTED)]
            elif isinstance(piece, tree.Parameter):
                from guardsh.reader.expand.parameters import add_parameter

                with_room(add_parameter, self, piece, QUOTED if mode == QUOTED else EXPANDED, segments)
            else:
                from guardsh.reader.expand.substitutions import substitute

                whole = mode == QUOTED or isinstance(piece, tree.ProcessSubstitution)
                segments.append((substitute(self, piece), QUOTED if whole else EXPANDED))

    def _add_with_holes(self, text: str, mode: int, segments: list[Segment]) -> None:
        holes, start = self.walker.texts.holes, 0
        self.walker.budget.spend(len(text) // 8)
        for index, character in enumerate(text):
            if 0 <= ord(character) - FIRST_HOLE < len(holes):
                gap = holes[ord(character) - FIRST_HOLE]
                loose = gap.kind == ANY and mode != QUOTED
                many = gap.kind == NUMBER and gap.label.startswith("{")  # the middle of a long `{1..n}`
                segments += [(text[start:index], mode), (Word((gap,), many), EXPANDED if loose else QUOTED)]
                start = index + 1
        segments.append((text[start:], mode))

    def _with_tildes(self, pieces: list[tree.Piece], assignment: bool, argument: bool = False) -> list[tree.Piece]:
        if ZSH in self.walker.state.options:
            from guardsh.reader.expand.zsh import with_program_paths

            pieces = with_program_paths(pieces, assignment)
        if not any(type(piece) is tree.Text and not piece.quoted and "~" in piece.text for piece in pieces):
            return pieces
        from guardsh.reader.expand.tildes import expand_tildes

        return expand_tildes(self, pieces, assignment, argument)


def _is_list(piece: tree.Piece) -> bool:
    """Whether it is `$@` or `${name[@]}`, which make no word when they are empty, even in quotes."""
    if not isinstance(piece, tree.Parameter):
        return False
    return piece.name == "@" or (piece.index is not None and piece.index.plain == "@")


def _mixes_lists(pieces: list[tree.Piece]) -> bool:
    """Within the same quotes as a `$@`, bash joins the elements of `$*` or `${name[*]}` in ways of its own."""
    values = [piece for piece in pieces if isinstance(piece, tree.Parameter) and piece.prefix != "#"]
    starred = [piece for piece in values if piece.name == "*" or (piece.index and _is_star(piece.index))]
    return bool(starred) and _holds_list(pieces)


def _holds_list(pieces: list[tree.Piece]) -> bool:
    inner = [piece.pieces for piece in pieces if isinstance(piece, tree.DoubleQuoted)]
    inner += [word.pieces for piece in pieces if isinstance(piece, tree.Parameter) for word in piece.operands]
    return any(map(_is_list, pieces)) or any(map(_holds_list, inner))


def _is_star(index: tree.RawWord) -> bool:
    return any(isinstance(piece, tree.Text) and piece.text == "*" for piece in index.pieces)
