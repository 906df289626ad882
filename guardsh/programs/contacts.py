"""The hosts that a part connects to, by its table's `contacts` and its redirections."""

from __future__ import annotations

from guardsh.model.arguments import Arguments
from guardsh.model.parts import Part
from guardsh.model.paths import is_socket, is_url
from guardsh.model.words import ANY, GLOB_KINDS, NUMBER, Gap, Word, known, split_word, unknown
from guardsh.programs.effects import clauses, host_length, named, roles
from guardsh.system.hints import Iterator, Sequence
from guardsh.system.host import Host

_GAP = "\0"
_UNKNOWN = unknown("…")
# In these URLs a bucket stands where the host would.
_STORES = {"s3": "s3.amazonaws.com", "gs": "storage.googleapis.com"}
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_PROTOCOLS = ("tcp", "udp", "sctp", "ssl", "openssl", "socks", "proxy", "dtls")
_WEB_STARTS = ("http://", "https://", "ws://", "wss://", "ftp://")
_LOCAL_STARTS = ("/", ".", "~", "file:", "unix:", "fd:", "npipe:", "sqlite:")


class Contact:
    """`host` is None where it is not known. `word` is what names it."""

    __slots__ = ("host", "word")

    def __init__(self, host: str | None, word: Word) -> None:
        self.host = host
        self.word = word

    @property
    def is_loopback(self) -> bool:
        host = self.host or ""
        return host in ("localhost", "::1", "0.0.0.0") or (host[:4] == "127." and host.replace(".", "").isdecimal())

    @property
    def url(self) -> Word:
        """A word that a class can only take for a host, never for a file."""
        if self.host is None or is_url(self.word):
            return self.word if is_url(self.word) else _UNKNOWN
        return known(f"tcp://[{self.host}]/" if ":" in self.host else f"tcp://{self.host}/")


def contacts(part: Part, host: Host) -> list[Contact]:
    words = [word.after(len("/dev/tcp/")) for word in (*part.reads, *part.writes, *part.outputs) if is_socket(word)]
    if not part.entry.table:  # a program that no table has fetches its URLs
        words += [word for word in part.words if word.prefix.lower().startswith(_WEB_STARTS)]
    for arguments in part.readings if part.entry.table else ():
        for clause in clauses(arguments, "contacts") if not arguments.asks_for_help() else ():
            kind, given = clause["does"], named(arguments, clause)
            given += [value for flag, value in part.flags_from_variables(arguments) if flag in clause["to"].split()]
            if kind in ("remote", "remotes"):
                asked: Sequence[Word | None] = given or (None,)
                kind, given = "repository", [url for one in asked for url in _remotes(kind, one, arguments, part, host)]
            words += [_UNKNOWN] * (kind == "unknown")
            words += [address for word in given for address in _addresses(kind, word, arguments)]
    words = words or _own_server(part, host)
    # An inherited proxy is the machine's own way out, and no choice of the command's.
    proxies = [name for name in part.supplied if name.lower() in _PROXY_VARIABLES] if words else []
    words += [value for name in proxies for value in part.variable(name) if value]
    words = [_with_port(word, part) for word in words]
    found = {(name, word): Contact(name, word) for word in words for name in _names(word) if name != ""}
    return list(found.values())


def _own_server(part: Part, host: Host) -> list[Word]:
    """Where a forge's client goes when no word names a host: to that of `--repo`, of the remotes, or its usual one."""
    arguments = part.arguments
    tables = [entry.table for entry in arguments.program.lineage if "server" in entry.table]
    *ways, usual = tables[-1]["server"].split(" ") if tables and arguments.path else [""]
    if not usual or arguments.asks_for_help():
        return []
    chosen = arguments.values("--repo")
    chosen += [value for flag, value in part.flags_from_variables(arguments) if flag == "--repo"]
    found = [word for word in chosen if word.shown().count("/") > 1 or ":" in word.prefix or word.unknown]
    if "remote" in ways and not chosen:
        found = [url for url in _remotes("remotes", None, arguments, part, host) if url.text and hosts_of(url) != [""]]
    return found or [known(usual)]


def _with_port(word: Word, part: Part) -> Word:
    """After `localhost:`, a variable that neither the command nor the environment sets is empty, or else a port."""
    if (
        not word.unknown
        or not word.prefix.endswith(":")
        or not Contact((hosts_of(known(word.prefix)) or [""])[0], word).is_loopback
    ):
        return word
    label = word.gaps[0].label
    if not label[1:].isidentifier() or any(label[1:] in shell.variables for shell in part.shells):
        return word
    return Word((word.prefix, Gap(NUMBER, label), *word.pieces[2:]))


def _addresses(kind: str, word: Word, arguments: Arguments) -> list[Word]:
    """What names a host in a word of this kind."""
    if kind == "path":
        # A word that is not known may be the remote one, unless another is.
        open_word = word.unknown and len(word.pieces) == 1 and not any(":" in one.shown() for one in arguments.operands)
        return [word] * (open_word or ":" in split_word(word, "/")[0].shown())
    if kind == "alias":
        return [_UNKNOWN] * bool(host_length(word, arguments))
    if kind == "repository":
        return [word] * (":" in word.prefix.partition("/")[0] or (word.unknown and "/" not in word.prefix))
    if kind == "image":
        registry, *rest = split_word(word, "/")
        return [registry] if rest and (registry.text is None or {".", ":"} & {*registry.text}) else []
    if kind == "setting":
        return [word] if word.unknown and not word.prefix else list(_settings(word))
    if kind == "endpoint":
        protocol, *rest = split_word(word, ":")
        name = protocol.shown().lower()
        return [word] if protocol.unknown else rest[:-1] * (name.startswith(_PROTOCOLS) and "listen" not in name)
    if kind == "request" and word.shown().upper() in _METHODS:
        return arguments.operands[1:2]
    if (kind == "url" and not is_url(word)) or (kind == "name" and "." not in word.shown() and not word.unknown):
        return []
    first, *others = split_word(word, ",")
    in_path = first.shown().count("/") > 2 * is_url(first)
    return [word] if in_path else [first, *others]


def _remotes(kind: str, word: Word | None, arguments: Arguments, part: Part, host: Host) -> list[Word]:
    """The URLs of the git remote that the word names, or of those that git takes where none is named."""
    from guardsh.programs.git import folders, is_redirected, remote_urls

    if word and (word.text is None or word.text.startswith(_LOCAL_STARTS) or ":" in word.text):
        return [word]
    if is_redirected(part) or any("url" in one.shown() for one in arguments.values("-c")):
        return [_UNKNOWN]
    name, pushing = word.text if word else None, "pushes" in roles(arguments)
    found = [
        remote_urls(part, host, cwd, name, pushing=pushing, every=kind == "remotes") for cwd in folders(part, host)
    ]
    return [known(url) for urls in found for url in urls] if all(found) else [_UNKNOWN]


def _names(word: Word) -> Sequence[str | None]:
    scheme = word.prefix.partition("://")[0]
    is_port_or_count = word.text is not None and word.text.isdecimal() and len(word.text) < 6
    if word.prefix.startswith(_LOCAL_STARTS) or is_port_or_count:
        return []
    return [_STORES[scheme]] if is_url(word) and scheme in _STORES else hosts_of(word) or (None,)


def _settings(word: Word) -> Iterator[Word]:
    """From `host=db port=5432` and `ProxyJump gate`."""
    items = [one for item in split_word(word, " ") for one in split_word(item, "=") if one.pieces]
    for key, value in zip(items[::2], items[1::2], strict=False):
        name = key.shown().lower()
        if name in ("host", "hostaddr", "hostname", "proxyjump") and value.text != "none":
            yield from split_word(value, ",")


def hosts_of(word: Word) -> list[str] | None:
    """The host that the word names, as each kind of client would read it; None where its text does not settle that."""
    text = "".join(
        piece
        if isinstance(piece, str)
        else piece.label
        if piece.kind in GLOB_KINDS
        else _GAP
        if piece.kind == ANY
        else "0"
        for piece in word.pieces
    ).strip()
    scheme, found, rest = text.partition(":/")
    has_scheme = (
        found
        and scheme.replace("+", "").isalnum()
        and (rest[:1] in ("/", _GAP) or scheme.lower()[:3] in ("htt", "ftp"))
    )
    authority = (rest.lstrip("/") if has_scheme else text).partition("/")[0].partition("?")[0].partition("#")[0]
    if _GAP in authority:
        return None
    hosts = []
    for reading in (authority, authority.partition("\\")[0]):
        host = reading.rpartition("@")[2].lower()
        host = host.partition("]")[0][1:] if host.startswith("[") and ":" in host else host.partition(":")[0]
        if (has_scheme and any(mark in host for mark in "%{[*")) or (has_scheme and not host.isascii()):
            return None  # curl expands or decodes these
        hosts.append(host.rstrip("."))
    return hosts
