"""cmd.secret-upload: a secret file, or the whole environment, sent over the network."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.defaults.patterns import is_one_of
from guardsh.model.parts import Part, upstream_of
from guardsh.model.paths import absolute, is_socket
from guardsh.model.words import Word, known
from guardsh.policy.model import Policy
from guardsh.programs.effects import connects_as, host_length, roles, touched
from guardsh.programs.touches import files_read, texts_in
from guardsh.rules.classes import may_name_secret, secret_level
from guardsh.rules.levels import YES
from guardsh.rules.path_lists import is_left_out, named_on_disk
from guardsh.rules.places import Places, may_be, without_every_entry
from guardsh.system.hints import Iterator

_DEFAULT = "cmd.secret-upload"
_CREDENTIAL_FLAGS = ("-H", "--header", "-u", "--user", "--oauth2-bearer", "--password", "-b")
_LIST_FLAG = "--files-from"
_PUTTING = (["put"], ["mput"], ["reput"])  # as typed to sftp and ftp
_LONGEST_LIST = 64 * 1024
_MAX_FOLDERS = 500
_PACKED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".gpg", ".asc")  # programs add these to a name by themselves


def find(part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    arguments, to_socket = part.arguments, any(map(is_socket, part.outputs))
    if "remote-paths" in roles(arguments):
        to_socket |= any(
            one.does in ("fill", "append") and host_length(one.word, arguments) for one in touched(arguments)
        )
    if not (to_socket or connects_as(arguments, "sends")):
        return
    own = [touch.word for touch in touched(arguments) if touch.does == "send" or (to_socket and touch.does == "read")]
    own += arguments.values(_LIST_FLAG)
    typed = [line.split() for text in part.inputs for line in text.shown().splitlines()]
    own += [
        known(name) for line in typed if line[:1] in _PUTTING for name in [one for one in line if one[0] != "-"][1:2]
    ]
    # A token picked out of a file to sign in with is no upload of that file.
    signing_in = {origin for value in arguments.values(*_CREDENTIAL_FLAGS) for origin in value.origins}
    picked = set(upstream_of(one for one in signing_in if "passes-whole" not in roles(one.arguments)))
    feeders = [feeder for feeder in part.feeders if feeder not in picked]
    if secret := next(_secrets([(word, part) for word in (*own, *part.reads)], feeders, part, places, policy), None):
        from guardsh.programs.contacts import contacts

        reached = contacts(part, places.host)
        if not (reached and "web" in roles(arguments) and all(one.is_loopback for one in reached)):
            yield Finding(_DEFAULT, f"it sends {secret}", [(one.url, part) for one in reached])


def _secrets(
    files: list[tuple[Word, Part]], feeders: list[Part], sender: Part, places: Places, policy: Policy
) -> Iterator[str]:
    """Those among the files and in the feeders' output, followed back through what the command packed or copied."""
    seen: set[object] = set()
    while files or feeders:
        places.budget.spend(5)
        found = feeders.pop() if feeders else files.pop()
        if found in seen:
            continue
        seen.add(found)
        if isinstance(found, tuple):
            word, holder = _unpacked(found[0]), found[1]
            if _holds_secret(word, holder, places):
                yield found[0].shown()
            yield from _secrets_inside(word, holder, places, policy.default(_DEFAULT).data)
            files += [(known(name), holder) for name in _listed_in(word, holder, places)]
            if sender.repeats:  # it may wait at a named pipe for what a later part writes
                places.budget.spend(len(places.parts))
                feeders += [one for one in places.parts if word in one.outputs and one is not sender]
            for text in _put_in(word, holder, sender, places) + _put_in(found[0], holder, sender, places):
                files += [(known(text), holder)] if isinstance(text, str) else []
                feeders += text.origins if isinstance(text, Word) else []
            continue
        if "prints-environment" in roles(found.arguments) and not found.arguments.operands:
            yield "the whole environment"
        elif is_one_of(policy.default(_DEFAULT).data["printers"], found, places, policy):
            yield f"the output of `{found.shown()}`"
        feeders += found.feeders
        files += [(word, found) for word in (*found.arguments.values(_LIST_FLAG), *files_read(found))]


def _unpacked(word: Word) -> Word:
    return known(word.text.rpartition(".")[0]) if word.text and word.text.endswith(_PACKED_ENDINGS) else word


def _listed_in(word: Word, part: Part, places: Places) -> list[str]:
    """The likely secrets that the file names, if it is the part's list of files."""
    if word not in part.arguments.values(_LIST_FLAG):
        return []
    texts = part.inputs if word.text == "-" else texts_in(word, part, places.host, _LONGEST_LIST)
    return [name for text in texts for name in text.shown().splitlines() if may_name_secret(name)]


def _put_in(word: Word, holder: Part, sender: Part, places: Places) -> list[Word | str]:
    """What the command has written to the file, to a folder that holds it, or to a file below it."""
    written = {**(holder.files or {}), **(sender.files or {})}
    places.budget.spend(len(written))
    found = holder.written_into(word)
    for path in places.paths(word, holder) if written and not word.unknown else ():
        for key, texts in written.items():
            names = absolute(key).names
            if key[:1] == "/" and all(may_be(*pair, places.budget) for pair in zip(path.names, names, strict=False)):
                below = "".join(f"/{name}" for name in path.names[len(names) :] if isinstance(name, str))
                found += [key] * (len(names) > len(path.names))
                found += [text + below if isinstance(text, str) else text for text in texts if text != key]
    return found


def _holds_secret(word: Word, part: Part, places: Places) -> bool:
    return any(
        secret_level(path, part, places) == YES
        or (places.in_a_home(without_every_entry(path)) == () and word.text != ".")
        for path in places.paths(word, part)
    )


def _secrets_inside(word: Word, part: Part, places: Places, data: dict[str, list[str]]) -> Iterator[str]:
    """Those on the disk that the word's glob makes, or that its folder holds and no flag leaves out."""
    arguments = part.arguments
    if part.elsewhere or word.unknown or "picks-lines" in roles(arguments) or arguments.has(*data["selecting"]):
        return
    pending = [(text, list[str]()) for text in named_on_disk(word, part, places)]
    folders, own = 0, [name for name in (word.text or "").split("/") if name.strip(".")]
    for text, below in pending:
        name = text.rpartition("/")[2]
        if any(is_left_out(names, word, part, places.budget) for names in (below, [*own, *below] or [name])):
            continue
        if may_name_secret(name) and secret_level(absolute(text), part, places) == YES:
            yield text
        elif folders < _MAX_FOLDERS and not (below and name in data["unsearched"]):
            folders += 1
            pending += [
                (f"{text}/{one}", [*below, one])
                for one, is_folder in places.entries(text)
                if is_folder or may_name_secret(one)
            ]
