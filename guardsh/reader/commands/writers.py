"""Programs that put text into files or make links, which later parts of the command may then run or follow."""

from __future__ import annotations

from guardsh.model.parts import Part, upstream_of
from guardsh.model.paths import resolve
from guardsh.model.words import EMPTY, Word, joined, known
from guardsh.programs.effects import clauses, copies, host_length, roles, touched
from guardsh.reader.flow.site import Site
from guardsh.reader.state import files
from guardsh.reader.state.streams import output_of


def read_writes(site: Site, part: Part) -> None:
    walker, arguments = site.walker, part.arguments
    kinds = {effect["does"] for effect in filter(arguments.holds, arguments.program.changing_effects)}
    if kinds.isdisjoint(("fill", "copy", "move", "link", "edit", "unpack")) and not walker.state.files:
        return
    if "unpack" in kinds:
        _note_unpacked(site, part)
    for does, source, target in copies(arguments):
        if does == "link":
            for cwd in part.cwds:
                link = resolve(target, cwd)
                walker.found.links.append((link, resolve(source, link.parent())))
        texts = (output_of((part,)),) if host_length(source, arguments) else tuple(files.contents(walker, source))
        files.write(walker, target, texts)
        for key, rest in files.written_under(walker, source):
            if rest:  # the folder may not arrive
                files.write(walker, joined((*target.pieces, rest)), (*walker.state.files[key], EMPTY))
        if does == "move":
            files.remove(walker, source)
    for touch in touched(arguments):
        does, target = touch.does, touch.word
        if does == "remove":
            files.remove(walker, target)
        elif does == "fill":
            passes_input = part.entry.has_form("tee") and part.inputs and not part.reads
            given = part.inputs if passes_input else (output_of((part,)),)
            for stream in files.streams_named(walker, target):
                if stream.capture:
                    stream.capture.add(part, given)
            given += (EMPTY,) * site.is_captured()  # a pipe that is closed ends it before it writes the file
            files.write(walker, target, given, appends=bool(passes_input) and arguments.has("-a"))
        elif does == "edit" and any(isinstance(text, Word) for text in files.contents(walker, target)):
            edited = (*files.contents(walker, target), output_of((part,)))
            files.write(walker, target, edited)


def _note_unpacked(site: Site, part: Part) -> None:
    """Under the name `folder/**`, that any file in there may now be one from an archive that the command fetched."""
    arguments = part.arguments
    archives = [text for touch in touched(arguments) if touch.does == "read" for text in part.written_into(touch.word)]
    origins = [*part.feeders, *(one for text in archives if isinstance(text, Word) for one in text.origins)]
    if not any("downloads" in roles(one.arguments) for one in upstream_of(origins)):
        return
    places = [place for one in clauses(arguments, "effects") if one["does"] == "unpack" for place in one["to"].split()]
    for folder in arguments.values(*(place for place in places if place[0] == "-"))[-1:] or [known(".")]:
        files.write(site.walker, joined((*folder.pieces, "/**")), (output_of(origins),))
