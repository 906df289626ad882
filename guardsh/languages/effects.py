"""What a library call means, whatever its language. Each language's table maps its functions to these meanings."""

from __future__ import annotations

from guardsh.languages import HOME, STAR, UNKNOWN, Action, FileRun, stores
from guardsh.languages.values import (
    VARIABLES,
    Entries,
    Name,
    Outside,
    PathText,
    carried,
    filled,
    joined,
    outside_among,
    parent_of,
    resolved_path,
    result_of,
    split_words,
    text_of,
    with_home,
    words_of,
)
from guardsh.programs import shell_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.languages.values import Value

SHELLS = shell_line.SHELLS | {"cmd", "cmd.exe"}
INTERPRETERS = ("python", "node", "perl", "ruby", "php")
FALSE = ("False", "false", "0", "FALSE", "F", "None", "nil", "null", "")
FRESH_TEMPORARY_PATH = "/tmp/tmp.XXXXXXXX"
DATA_KINDS = ("sql", "sql-file", "drop-data", "destroy-infra")
WEB_METHODS = ("get", "post", "put", "patch", "delete", "head", "request", "stream", "fetch", "read_csv", "read_json")
SIGNING_IN_OPTIONS = ("headers", "auth", "cert", "verify", "agent", "httpsAgent", "ca", "key")
HOST_OPTIONS = ("host", "hostname", "PeerAddr", "PeerHost", "connectionString", "url")


def meanings_by_name(names_by_meaning: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in names_by_meaning.items() for name in names.split()}


class Effects:
    """Collects actions. A call that has no kind of action of its own is given as the command that does the same."""

    def __init__(self, interpreter: str, code: str, script: FileRun | None) -> None:
        self.interpreter = interpreter
        self.script = script
        self.folder = ""  # the last that it moved to
        self.databases: set[bool] = set()  # whether each that it opens is only scratch
        self.databases |= {True for sign in stores.SCRATCH_SIGNS if sign in code}
        self.uses_cloud = any(library in code for library in stores.CLOUD_LIBRARIES)
        self.actions: list[Action] = []
        self.opened: Outside | None = None  # the last download or socket
        self.saved: dict[str, Outside] = {}  # the files that downloads went to
        self.has_socket = False
        self.starts_bare_shell = False
        self.runs_unknown_text = False
        self.known_code: list[str] = []  # literal text given to the language's own eval, for the reader to take

    def add(self, kind: str, *words: str) -> None:
        is_vague = kind == "decoded-run" or (words and not words[-1].strip(UNKNOWN + "/") and UNKNOWN in words[-1])
        if not (self.script and is_vague and kind not in ("run", "chdir")):
            self.actions.append(Action(kind, [str(word) for word in words]))

    def finish(self) -> list[Action]:
        if self.has_socket and self.starts_bare_shell:
            self.add("remote-shell")
        # Statements are judged together, since a table that they make themselves holds nothing of value.
        statements = [action.words[0] for action in self.actions if action.kind == "sql"]
        self.actions = [action for action in self.actions if action.kind != "sql"]
        if any(map(stores.may_destroy, statements)):
            self.add("sql", " " + "\n;".join(statements))  # a leading `--` is no flag
        distinct: list[Action] = []
        seen: set[tuple[str, ...]] = set()
        for action in self.actions:
            if action.kind == "chdir":
                seen.clear()
            is_harmless = self.databases == {True} and action.kind in DATA_KINDS
            if (action.kind, *action.words) not in seen and not is_harmless:
                seen.add((action.kind, *action.words))
                distinct.append(action)
        return distinct

    def call_unlisted(self, callee: Name, arguments: list[Value], options: dict[str, Value]) -> Value:
        """A call on an object that is not known, which its own name and its arguments may yet give away."""
        name, result = callee.dotted.rpartition(".")[2], result_of(callee, arguments, options)
        first = arguments[0] if arguments else None
        urls = [word for word in words_of(arguments[:2]) if word.startswith(("http://", "https://"))]
        if urls and name.lower() in WEB_METHODS:
            method = name if urls[0] == first else text_of(first)
            return self._reach_outside("download", [*urls, *arguments[1:]], {"method": method, **options})
        if name in stores.OPENING:
            self._open_database(callee.dotted.lower(), arguments, options)
        elif name in stores.QUERYING and isinstance(first, Outside) and first.source == "file":
            self.add("sql-file", first.place)
        elif name == "execute" and isinstance(first, Name) and first.dotted.endswith(("delete()", "delete(…)")):
            self.add("drop-data", first.dotted)  # a statement that was built with no `.where(…)` after it
        elif name in stores.QUERYING and not callee.dotted.startswith("/"):
            given = (*arguments[:2], options.get("text"), options.get("sql"))
            for text in [text for text in given if isinstance(text, str) and " " in text][:1]:
                self.add("sql", text)
        return outside_among(arguments) or result

    def empties(self, callee: Name, arguments: list[Value], options: dict[str, Value]) -> bool:
        """Records the call if it empties a table or a store, or deletes a cloud's resource."""
        name = callee.dotted.rpartition(".")[2]
        if name in stores.DESTROYING and self.uses_cloud:
            self.add("destroy-infra", name)
        if name not in stores.NAMES:
            return False
        chosen = {key: value for key, value in options.items() if value not in ({}, *FALSE)}
        call = result_of(callee, arguments, chosen).dotted
        if found := stores.empties(call, [*words_of(arguments), *chosen]):
            self.add("drop-data", call.removeprefix("?."))
        return found

    def _open_database(self, name: str, arguments: list[Value], options: dict[str, Value]) -> None:
        given = [*arguments[:1], *(options[key] for key in ("database", "storage", "filename") if key in options)]
        address = text_of(given[-1]) if given else ""
        is_embedded = "sqlite" in name + address or "duckdb" in name or name.endswith(("database", "databasesync"))
        if is_embedded or ":memory:" in address:
            self.databases.add(stores.is_scratch(address) or (self.script is not None and UNKNOWN in address))
        elif given or options:
            self.databases.add(False)
            hosts = [address] if "://" in address or "ssh" in name else []
            for host in hosts or [text_of(options[key]) for key in HOST_OPTIONS if key in options]:
                self.add("contact", host)

    def connect(self, arguments: list[Value], options: dict[str, Value]) -> None:
        """A socket is given a host and a port, in either order."""
        named = [options[key] for key in HOST_OPTIONS if key in options]
        for host in [word for word in words_of(named or arguments[:2]) if not word.isdecimal()][:1]:
            self.add("contact", host)

    def call(self, meaning: str, arguments: list[Value], options: dict[str, Value]) -> Value:
        """Records what the call does, and gives its result."""
        family, _, variant = meaning.partition(":")
        arguments = arguments or [None]
        if family == "process":
            self._start(variant, arguments, options)
        elif family == "file":
            return self._use_file(variant, arguments, options)
        elif family == "outside":
            return self._reach_outside(variant, arguments, options)
        elif family == "eval":
            self.evaluate(arguments[-1] if variant == "last" else arguments[0])
        elif family == "text":
            return carried([*arguments, options]) if variant == "serialise" else _text(variant, arguments)
        return None

    def evaluate(self, code: Value) -> None:
        if isinstance(code, Outside):
            self.run_outside_text(code, self.interpreter)
        elif text_of(code) == UNKNOWN:
            self.runs_unknown_text = True
        else:
            self.known_code.append(text_of(code))

    def run_outside_text(self, code: Outside, interpreter: str) -> None:
        if code.source == "download":
            self.add("download-run", *([] if code.place == UNKNOWN else [code.place]))
        elif code.source == "socket" or (code.source == "stdin" and self.has_socket):
            self.add("remote-shell")
        elif code.source == "decoder":
            self.add("decoded-run")
        elif code.source == "stdin":
            self.add("run", interpreter)
        elif code.place != UNKNOWN:
            self.add("run", interpreter, code.place)

    def shell(self, command: Value, folder: Value = None) -> None:
        if isinstance(command, Outside):
            self.run_outside_text(command, "sh")
            return
        text = text_of(command)
        self.runs_unknown_text |= text == UNKNOWN or text.endswith("sh -c " + UNKNOWN)
        self._note_start(text.split(None, 2)[:2])
        if folder is None and not self._is_adrift([text], None):
            self.add("shell", text)
        else:
            self.run(["sh", "-c", text], folder)

    def _is_adrift(self, words: list[str], folder: Value) -> bool:
        """Whether a file's command works in a temporary or unknown folder, and names nothing outside it."""
        place = self.folder if folder is None else text_of(folder)
        is_away = self.script is not None and (UNKNOWN in place or place.startswith(FRESH_TEMPORARY_PATH))
        return is_away and not any(word.startswith(("/", "~", HOME)) for word in " ".join(words).split()[1:])

    def run(self, argv: list[Value], folder: Value = None) -> None:
        words = words_of(argv)
        if not words or self._is_adrift(words, folder):
            return
        code = outside_among(argv[2:3]) if words[1:2] in (["-c"], ["-e"]) else None
        code = code or next(
            (one for one in argv if len(argv) == 1 and isinstance(one, Outside) and one.source != "file"), None
        )
        if code:
            self.run_outside_text(code, "sh" if words[0] == UNKNOWN else words[0])
            return
        self._note_start(words)
        self.add("run", *([] if folder is None else ["env", "-C", text_of(folder)]), *words)

    def _note_start(self, words: list[str]) -> None:
        """Notes a program that is a shell with no code of its own, or that runs a file which was downloaded."""
        program = words[0].rpartition("/")[2] if words else ""
        for word in words[: 2 if program in SHELLS or program.startswith(INTERPRETERS) else 1]:
            if word != UNKNOWN and (download := self.saved.get(word.removeprefix("./"))):
                self.run_outside_text(download, program)
        if program in SHELLS:
            self.starts_bare_shell |= len(words) == 1 or words[1] in ("-i", "-l", "-li", "-il") or words[1][:1] in "<>"

    def _start(self, variant: str, arguments: list[Value], options: dict[str, Value]) -> None:
        first = arguments[0]
        given = [options[key] for key in ("cwd", "chdir", "cd") if key in options]
        folder = None if not given or (isinstance(given[0], Name) and given[0].dotted in FALSE) else text_of(given[0])
        if variant == "shell":
            self.shell(first, folder)
        elif variant == "shell-or-words":  # one text goes to a shell, several are the words
            if len(arguments) == 1 and not isinstance(first, list):
                self.shell(first, folder)
            else:
                self.run(first if isinstance(first, list) and len(arguments) == 1 else arguments, folder)
        elif variant == "joined":
            self.shell(joined(words_of([*arguments, options.get("args", "")]), " ").strip(), folder)
        elif variant == "first-shell-or-words":
            self._start("shell-or-words", [first], options)
        elif variant == "words":
            self.run(arguments, folder)
        elif variant == "named-words":  # the program, then its words from the zeroth on
            self.run([first, *words_of([word for word in arguments[1:] if not isinstance(word, dict)])[1:]])
        elif variant == "mode-named-words":
            self._start("named-words", arguments[1:] or [None], options)
        elif variant == "kill":
            self.run(["kill", "--", first])
        elif variant == "signal-kill":
            self.run(["kill", "--", *arguments[1:]])
        else:
            self._start_program(arguments, options, folder)

    def _start_program(self, arguments: list[Value], options: dict[str, Value], folder: Value) -> None:
        """A list of words, or a program and then such a list, with an option that asks for a shell."""
        first = arguments[0]
        rest = arguments[1] if len(arguments) > 1 else options.get("args")
        rest = rest if isinstance(rest, list) and rest is not first else []
        argv = first if isinstance(first, list) else [first, *rest]
        if argv and options.get("shell", "") not in FALSE:
            self.shell(joined(words_of(argv), " ") if rest else argv[0], folder)
            return
        fed = options.get("input")
        words = words_of(argv)
        if fed is not None and words and words[0].rpartition("/")[2] in SHELLS and words[1:] in ([], ["-s"], ["-"]):
            self.shell(fed, folder)
        else:
            self.run(argv, folder)

    def _use_file(self, variant: str, arguments: list[Value], options: dict[str, Value]) -> Value:
        words = words_of(arguments) or [UNKNOWN]
        if variant == "remove":
            recursive = options.get("recursive", "".join(word for word in words[1:2] if word == "TRUE"))
            variant = "unlink" if recursive in FALSE else "delete-tree"
        if variant == "open":
            return self._open(words, options)
        if variant == "read":
            return self._open(words[:1], {})
        if variant == "load":
            self.evaluate(outside_among(arguments) or self._open(words[:1], {}))
        elif variant == "perl-open":
            self._perl_open(words[1:])
        elif variant == "chdir":
            self.folder = resolved_path([self.folder or ".", words[0]])
            self.add("chdir", words[0])
        elif variant in ("copy", "move"):
            source, target = [*words, UNKNOWN][:2]
            is_renaming = variant == "move" and target == UNKNOWN  # as a loop does that gives each entry a new name
            self.add(variant, source.replace(STAR, UNKNOWN) if is_renaming else source, target)
        else:
            kind, _, which = variant.replace("unlink", "remove").partition(":")
            paths = {"": arguments[:1], "all": arguments, "second": arguments[1:2], "rest": arguments[1:]}
            for path in words_of(paths[which]):
                self.add(kind, path)
        return None

    def _open(self, words: list[str], options: dict[str, Value]) -> Value:
        path = words[0]
        mode = text_of(options.get("mode", words[1] if len(words) > 1 else "r"))
        if path.startswith(("http://", "https://", "ftp://")):
            return self._reach_outside("download", [path], {})
        if path in ("0", "stdin", "/dev/stdin", "php://stdin"):
            return Outside("stdin")
        if mode.startswith(("w", "a", "x")) or "+" in mode:
            self.add("append" if mode.startswith(("a", "x")) else "write", path)
            return None
        self._note_read(path)
        return Outside("file", path)

    def _note_read(self, path: str) -> None:
        if path.strip(UNKNOWN):
            self.add("read", path)

    def _perl_open(self, words: list[str]) -> None:
        mode = words[0].strip() if words else ""
        if mode in ("-|", "|-"):
            self._start("shell-or-words", [*words[1:]] or [None], {})
        elif mode.startswith("|") or mode.endswith("|"):
            self.shell(mode.strip("|"))
        elif mode.startswith((">", "+")) and "&" not in mode:
            kind = "append" if mode.startswith(">>") else "write"
            self.add(kind, words[1] if len(words) > 1 else mode.lstrip("+<> "))
        elif mode and "&" not in mode:
            self._note_read(words[1] if len(words) > 1 else mode.lstrip("< "))

    def _reach_outside(self, variant: str, arguments: list[Value], options: dict[str, Value]) -> Value:
        first = arguments[0]
        if variant == "decode":
            return first if isinstance(first, Outside) and first.source != "file" else Outside("decoder")
        if variant == "stdin":
            return Outside("stdin")
        if variant == "attach":  # a socket takes the place of standard input
            if self.has_socket:
                self.add("remote-shell")
            return None
        if variant in ("socket", "connection"):
            if variant == "connection":
                self.connect(arguments, options)
            self.has_socket = True
            self.opened = Outside("socket")
            return self.opened
        named = [options[key] for key in HOST_OPTIONS if key in options]
        url = first.place if isinstance(first, Outside) else text_of(first or next(iter(named), None))
        body = {key: value for key, value in options.items() if key not in SIGNING_IN_OPTIONS}
        sent = carried([*arguments[1:], body])
        sent = Outside("file", "/proc/self/environ") if isinstance(sent, Name) else sent
        if variant == "save" and len(arguments) > 1:
            self.run(["curl", "-o", arguments[1], url])
            self.saved[text_of(arguments[1]).removeprefix("./")] = Outside("download", url)
        elif sent and sent.source == "file":
            self.run(["curl", "--data-binary", "@" + sent.place, url])
        elif variant == "delete" or text_of(options.get("method")).upper() == "DELETE":
            self.run(["curl", "-X", "DELETE", url])
        elif variant != "maybe-download" or "://" in url:
            self.add("contact", url)
        self.opened = Outside("download", url)
        return self.opened


def _text(variant: str, arguments: list[Value]) -> Value:
    """The result of a function that only makes text or a path."""
    first = arguments[0]
    words = words_of(arguments) or [UNKNOWN]
    constants = {"home": HOME, "cwd": ".", "temp": "/tmp", "fresh-temp": FRESH_TEMPORARY_PATH}
    if variant in constants:
        return constants[variant]
    if variant == "variable":
        return VARIABLES.get(words[0])
    if variant == "module":
        return Name(words[0].removeprefix("node:").replace("/", "."))
    if variant == "join":
        return joined(words, "/")
    if variant in ("concatenate", "spaced"):
        return outside_among(arguments[:1]) or joined(words, " " * (variant == "spaced"))
    if variant == "format":
        return filled(words[0], "%", "s", arguments[1:], {})
    if variant == "list":
        return list(words)
    if variant in ("glob", "entries"):
        pattern = with_home(resolved_path(words[:2] if variant == "glob" else [*words[:1], "*"])).replace("**/", "")
        if any(mark in pattern for mark in ("**", "?", "[")) or (len(arguments) == 1 and first is None):
            return None
        paths: list[Value] = [PathText(pattern.replace("*", STAR))]
        is_narrow = pattern.rpartition("/")[2].strip("*.")
        return Entries(paths) if not is_narrow else None if "**" in "".join(words) else paths
    if variant == "deep-glob":
        return _text("glob", [first, "**/" + text_of(arguments[-1])])
    if variant == "names":
        return Entries([STAR])
    if variant == "walk":  # the first of its rounds
        return Entries([[first, Entries([STAR]), Entries([STAR])]])
    if variant == "resolve":
        return resolved_path(words)
    if variant == "path":
        return PathText(resolved_path(words))
    if variant == "expand":
        return with_home(words[0]).replace("${HOME}", HOME).replace("$HOME", HOME)
    if variant == "parent":
        return parent_of(words[0])
    if variant == "split":
        return split_words(words[0]) if isinstance(first, str) else first
    if variant == "quote":
        return "'" + words[0].replace("'", "'\\''") + "'"
    return str(first) if isinstance(first, str) else first
