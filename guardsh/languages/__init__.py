"""What code in another language visibly does, as far as its literals tell. Nothing is run and no file is read."""

from __future__ import annotations

HOME = "\U0010fff0"  # in a word: the home folder
UNKNOWN = "\U0010fff1"  # in a word or in the code: text that is not known
STAR = "\U0010fff2"  # in a word: a glob's `*`

MAX_CODE_LENGTH = 200_000

# Code that holds none of its language's cues has no action, and no reader is loaded for it.
_DATA_CUES = """ drop delete truncate flusha flushd 'flush "flush destroy terminate_ 'http "http """
_CUES = {
    "python": (
        "system open subprocess exec eval spawn getoutput getstatusoutput rmtree remove unlink rmdir rename move copy "
        "link read_ write_ touch chmod chown chdir kill fork dup2 urlretrieve __import__ import_module getattr "
        "os.replace pathlib requests http. httpx socket connect smtp ftp multiproc trash .to_ .save dotenv"
    ),
    "node": (
        "exec spawn eval function runin rm rimraf remove emptydir unlink rename move copy cp link read write append "
        "chmod chown open chdir kill command $` require( import( fetch http axios connect fork del( sync("
    ),
    "perl": (
        "system exec eval ` qx readpipe open rmtree remove_tree pathrm unlink rmdir rename move copy link chmod chown "
        "chdir kill fork getstore _file socket"
    ),
    "ruby": "system exec eval ` %x spawn open file dir io pathname rm_ remove_ kill fork socket http",
    "php": (
        "system exec eval ` passthru open unlink rmdir rename copy link file chmod chown chdir kill include require "
        "fork socket curl_"
    ),
}
_FILTER_CUES = {"awk": "system | > getline", "sed": "e w r", "escapes": "shell system !"}
# Nearly every file holds one of those. It reaches the machine only through a module, so it must name one of these.
_FILE_CUES = {
    "python": "subprocess shutil pathlib open( exec( system( os.rem os.ren os.rep os.rmd unlink os.exec spawn os.kill "
    "requests httpx urllib socket .to_c",
    "node": """child_process fs' fs" fs/ fs-extra rimraf execa shelljs zx bun. deno. .kill( fetch( axios :http""",
}
_BY_LINE = ("tcl", "vim", "ed", "nu", "escapes")


class FileRun:
    """A file on disk that is run. Only what is sure to happen with these arguments counts in it."""

    __slots__ = ("path", "arguments")

    def __init__(self, path: str, arguments: list[str]) -> None:
        self.path = path
        self.arguments = arguments


class Action:
    """One thing that the code does. By `kind`, the words are:

    - "shell": one text that is given to a shell;
    - "run": a program and its arguments;
    - "delete-tree": a path that is deleted with all below it;
    - "read", "write", "append", "remove": a path; "append" is any change that loses no content;
    - "copy", "move": a source and its target;
    - "contact": a URL or a host;
    - "sql", "sql-file": statements that a database is given, or the path of a file of them;
    - "drop-data": the call that empties a table or a store;
    - "destroy-infra": the call that deletes a cloud's resource;
    - "chdir": the working directory from here on;
    - "download-run": the URL, if it is known, of fetched text that is run as code;
    - "decoded-run": none; text is decoded and then run as code;
    - "remote-shell": none; a socket is tied to a shell;
    - "fork-bomb": none; it starts processes in an endless loop;
    - "unreadable": none; the code is past a limit.
    """

    __slots__ = ("kind", "words")

    def __init__(self, kind: str, words: list[str]) -> None:
        self.kind = kind
        self.words = words


def actions(
    language: str, code: str, script: FileRun | None = None, arguments: list[str] | None = None
) -> list[Action]:
    """The actions of `code`, in order. The languages are those that the tables name. `arguments` follow inline code."""
    if not _has_cue(language, code, script is not None):
        return []
    if len(code) > MAX_CODE_LENGTH:
        return [Action("unreadable", [])]
    arguments = script.arguments if script else arguments
    if language == "python":
        from guardsh.languages.python import read_python

        return read_python(code, script, arguments)
    if language == "sed":
        from guardsh.languages.sed import read_sed

        return read_sed(code)
    if language in ("powershell", "cmd"):
        from guardsh.languages.powershell import from_cmd, read_powershell

        return read_powershell(from_cmd(code) if language == "cmd" else code)
    if language in _BY_LINE:
        from guardsh.languages.lines import read_lines

        return read_lines(language, code)
    from guardsh.languages.scripts import read_script

    return read_script(language, code, script, arguments)


def _has_cue(language: str, code: str, is_file: bool) -> bool:
    if language == "awk" and not ('"' in code or "system" in code or "getline" in code):
        return False  # `NR > 10` and `/a|b/` name no file and no command
    own = (is_file and _FILE_CUES.get(language)) or _CUES.get(language)
    cues = own + _DATA_CUES if own else _FILTER_CUES.get(language)
    lowered = code.lower()
    return cues is None or any(cue in lowered for cue in cues.split())
