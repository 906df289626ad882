"""The only code that a session's bash takes as its own commands. It calls the functions of driver.bash.

A command is evaluated outside of any function, so that `declare` and `set --` last. Aliases may be on, hence the
backslashes.
"""

from __future__ import annotations

from shlex import quote

from guardsh.system.files import PACKAGE

PREFIX = "__guardsh"
# Each is handed over at this number, and used at three more. Bash puts aside what it replaces at the next ones.
JUDGE, STDIN, STDERR = 235, 240, 245
SOURCED = 234
DESCRIPTORS = range(SOURCED, STDERR + 5)
STEPS_IN_A_LINE = 100

_DRIVER = rf"\builtin . {quote(PACKAGE + '/shell/session/driver.bash')} {JUDGE}"
_OR_END = r"|| \builtin exit 126"
_RECOVER = r'{ \__guardsh_recover "$?" "$_"; } 2>/dev/null'
# No function can see the traps.
_NEXT = rf'\__guardsh_begin t; \builtin trap -p >&{JUDGE + 3}; \__guardsh_next "$@"'
_EVAL = r'\builtin eval -- "${__guardsh[code]}'

# For `bash -c`. The outer loop is for a stray `break`. LINENO makes errors name the line of the input.
ON_A_PIPE = (
    rf"{_DRIVER} {_OR_END}; while \builtin :; do while \builtin :; do {_RECOVER}; {_NEXT}; "
    rf'{_EVAL}${{__guardsh[code]:0:0*(LINENO=__guardsh[first])}}"; done; done'
)

# An interactive bash reads these lines from a pipe, and prompts for them into /dev/null. Ctrl-C ends a line, and bash
# reads the next. The steps are no loop, since Ctrl-Z would break out of one. The comment closes the quotes of a line
# whose start Ctrl-C has cut off.
_STEP = rf'\__guardsh_before "$@"; {_EVAL}"' + "\n" + rf'{_NEXT}; {_EVAL}"' + f"\n{_RECOVER}\n"
_STEPS = ' "$__guardsh"' * STEPS_IN_A_LINE
# Bash puts its own input aside and closes it, so that undoing the inner redirection is a close, which cannot fail. If
# what was put aside is lost, bash then has no input, and never the terminal.
_ON_THE_TERMINAL = rf"{{ \command exec 0<&-; \builtin eval --{_STEPS} 0<&{STDIN + 3}; }} 0<&{STDIN + 3} 2>&{STDERR + 3}"
NEXT_LINE = rf'\__guardsh_enter "$?"; {_ON_THE_TERMINAL}; \__guardsh_rest && \builtin : #"' + "\n"
_QUOTED_STEP = _STEP.replace("\\", "\\\\").replace("\n", "\\n")
FIRST_LINE = rf"{_DRIVER} {STDIN} {STDERR} {_OR_END}; __guardsh[0]=$'{_QUOTED_STEP}'; {NEXT_LINE}"
