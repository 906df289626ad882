"""Where the programs run: their environment, a small tree of files, and the stand-ins that record each call."""

from __future__ import annotations

from dataclasses import dataclass

HOME = "/home/dev"
CWD = HOME + "/proj"
OWN = "/oracle"  # the stand-ins and their records, out of the programs' way

# Of the files, the reader is shown only these, whose names are not one word.
ODD_FILES = [f"{OWN}/names/{name}" for name in ("a b", "c.txt", "d/e f.txt", "s/g h/i.log", "k:l.log")]

_ENVIRONMENT = {"HOME": HOME, "USER": "dev", "PATH": f"{OWN}/bin:/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
_RECORD = f'cd -P .\nprintf \'%s\\0\' "${{0##*/}}" "$PWD" $# "$@" >>{OWN}/calls\n'


@dataclass(frozen=True)
class Stage:
    environment: dict[str, str]
    scripts: dict[str, str]  # by path
    files: dict[str, str]  # made anew for each program, by path


def _stand_ins(endings: dict[str, str]) -> dict[str, str]:
    """One that is sourced is no call, and does nothing."""
    return {
        f"{OWN}/bin/{name}": f'#!/bin/sh\n[ "${{0##*/}}" = {name} ] || return 0\n{_RECORD}{ending}\n'
        for name, ending in endings.items()
    }


GENERATED = Stage(
    environment=_ENVIRONMENT | {"E": "inherited"},
    scripts=_stand_ins({"rec": "", "alt": "", "no": "exit 1", "out": "echo o1 o2"})
    | dict.fromkeys(ODD_FILES, "")
    | {f"{OWN}/unread": "x=u1 E=u2\n"}
    # `more` succeeds four times in a program, which ends every loop and recursion.
    | {f"{OWN}/bin/more": f'#!/bin/sh\nread -r n <{OWN}/count\necho "$n." >{OWN}/count\n[ "${{#n}}" -lt 4 ]\n'},
    files={
        f"{CWD}/{name}": "line1\nline2\n"
        for name in ("a.txt", "b.txt", "c.log", ".hid", "d/e.txt", "d/d/f.log", "s/g.txt")
    },
)

_HELPERS = ("argv.py", "printenv.py", "stdout_stderr.py", "read_from_fd.py", "show_fd_table.py", "python2")
_PASSED_ON = ("echo", "cat", "touch", "mkdir", "rm", "ls", "sed", "wc", "head", "tr", "od", "seq", "chmod")

OILS = Stage(
    # The cases mostly call `echo`. Turning the builtin off, which the reader is not told, gets those calls recorded.
    environment=_ENVIRONMENT | {"SH": "bash", "TMP": CWD, "BASH_ENV": f"{OWN}/start"},
    scripts=_stand_ins(
        dict.fromkeys(_HELPERS, "") | {name: f'PATH=/usr/bin:/bin exec env {name} "$@"' for name in _PASSED_ON}
    )
    | {f"{OWN}/start": "enable -n echo\n"},
    files={f"{CWD}/_tmp/.keep": ""},
)
