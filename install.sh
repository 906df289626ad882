#!/usr/bin/env bash
# Installs guardsh into a private environment under PREFIX, and writes nothing outside PREFIX.
set -euo pipefail

usage() {
    cat <<'END'
usage: ./install.sh [--prefix DIR] [--python PATH] [--fleet] [--uninstall]

  --prefix DIR    install DIR/bin/guardsh and DIR/lib/guardsh (default: ~/.local)
  --python PATH   the Python to use, 3.11 or newer (default: the first found)
  --fleet         add what reaches a fleet's NATS server; an upgrade keeps it
  --uninstall     remove guardsh; policies, saves and the audit log stay
END
}

fail() {
    printf 'install.sh: %s\n' "$*" >&2
    exit 1
}

read_options() {
    prefix='' python='' extras='' action=install_guardsh
    while (($#)); do
        case $1 in
        --prefix=* | --python=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
        --prefix) prefix=${2-} && [[ $prefix ]] && shift || fail '--prefix needs a folder' ;;
        --python) python=${2-} && [[ $python ]] && shift || fail '--python needs a program' ;;
        --fleet) extras='[fleet]' ;;
        --uninstall) action=uninstall_guardsh ;;
        -h | --help) usage && exit ;;
        *) usage >&2 && fail "unknown option: $1" ;;
        esac
        shift
    done
    case ${prefix:=${HOME:?give --prefix, or set HOME}/.local} in
    /*) ;;
    '~' | '~/'*) prefix=$HOME${prefix#'~'} ;;
    *) prefix=$PWD/$prefix ;;
    esac
    prefix=${prefix%/}
    private=$prefix/lib/guardsh
    launcher=$prefix/bin/guardsh
}

find_python() {
    local name
    for name in "${python:-python3}" python3.14 python3.13 python3.12 python3.11; do
        "$name" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && python=$name && return
        [[ $python ]] && fail "$python is not Python 3.11 or newer"
    done
    fail 'Python 3.11 or newer is needed; name one with --python PATH'
}

check_bash() {
    "$python" -IBS - "$1" <<'END'
import os, sys
sys.path.insert(0, sys.argv[1])
from guardsh.model.errors import ShellError
from guardsh.system.real_bash import find_bash

try:
    find_bash(os.environ)
except ShellError as error:
    sys.exit(f"install.sh: {error}")
END
}

# The harnesses whose launcher, written by `guardsh setup`, starts this installation. Under sudo, the caller's too.
wired_harnesses() {
    local callers_home='' data file
    [[ ! ${SUDO_USER-} =~ ^[A-Za-z_][A-Za-z0-9._-]*$ ]] || eval "callers_home=~$SUDO_USER"
    for data in "${XDG_DATA_HOME-}" {"${HOME-}","$callers_home"}/{.local/share,'Library/Application Support'}; do
        for file in "$data"/guardsh/harnesses/*/receipt.json; do
            [[ -f $file ]] && starts_this "${file%/*}/guardsh" && basename -- "${file%/*}"
        done
    done | sort -u
}

# By the environment's random name, which holds however the prefix is spelt.
starts_this() {
    local environment
    for environment in "$private"/env.*; do
        grep -qsF "/lib/guardsh/${environment##*/}/" "$1" && return
    done
}

is_ours() {
    grep -qsI 'guardsh\.entry' "$1"
}

# A virtual environment without pip, which any pip can fill: Debian's Python has no ensurepip unless it is asked for.
make_environment() {
    "$python" -I -m venv --without-pip "$1"
    if "$1/bin/python" -I -m ensurepip >/dev/null 2>&1; then
        pip=("$1/bin/python" -I -m pip)
    elif "$python" -m pip --python "$1/bin/python" --version >/dev/null 2>&1; then
        pip=("$python" -m pip --python "$1/bin/python")
    else
        fail "$python has neither ensurepip nor pip; on Debian and Ubuntu, install the package python3-venv"
    fi
}

# Each installation gets a folder of its own and the launcher changes last, so agents keep a working shell meanwhile.
install_guardsh() {
    local source old
    source=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
    find_python
    check_bash "$source"
    [[ ! -e $launcher ]] || is_ours "$launcher" || fail "$launcher exists and is not guardsh; move it away first"
    ! compgen -G "$private/env.*/lib/*/site-packages/nats" >/dev/null || extras='[fleet]'
    umask 022
    mkdir -p "$private" "$prefix/bin" || fail "cannot write in $prefix; choose another --prefix, or use sudo"
    fresh=$(mktemp -d "$private/env.XXXXXX")
    trap 'rm -rf -- "$fresh"' EXIT
    chmod 755 "$fresh"
    mkdir "$fresh/tmp"
    export TMPDIR=$fresh/tmp PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_USER=0
    export RUSTUP_HOME=$fresh/tmp # pip asks rustc for its version, and rustup then writes in the home folder
    unset PIP_TARGET PIP_PREFIX PYTHONPATH PYTHONHOME

    echo "Installing guardsh into $prefix"
    make_environment "$fresh"
    "${pip[@]}" install --quiet --compile --no-warn-script-location "$source$extras" || fail 'pip could not install guardsh'
    "$fresh/bin/python" -I - "$launcher" <<'END'
import sys
from guardsh.judge.loading import compile_ahead
from guardsh.system.launcher import write_launcher

compile_ahead()
write_launcher(sys.argv[1])
END
    trap - EXIT
    # Launchers that `guardsh setup` wrote name the environment, so an earlier one's name now leads to this one.
    for old in "$private"/env.*; do
        [[ $old == "$fresh" ]] || { rm -rf -- "$old" && ln -s "${fresh##*/}" "$old"; }
    done
    demonstrate "$fresh/tmp"
    rm -rf -- "$fresh/tmp"
}

# The stopped command is harmless even if it ran: its rule is written for this one call, in a scratch home.
demonstrate() {
    local shell=(env -i "PATH=$PATH" "HOME=$1" "XDG_CONFIG_HOME=$1" "$launcher") status=0
    mkdir "$1/guardsh"
    printf '%s\n' '[[rule]]' 'id = "demo"' 'decision = "refuse"' 'pattern = "echo stop me"' \
        'justification = "A rule made for this demonstration."' >"$1/guardsh/policy.toml"
    echo "Installed $launcher"
    [[ :$PATH: == *:"$prefix/bin":* ]] || echo "Add $prefix/bin to PATH to call it by name."
    echo 'Next: guardsh run -- AGENT, or to guard one for good: guardsh setup HARNESS, then guardsh doctor'
    printf '\n%s\n' "\$ guardsh -c 'echo this command is allowed'"
    (cd "$1" && "${shell[@]}" -c 'echo this command is allowed' 2>&1) || status=$?
    ((status == 0 || status == 126)) || fail 'the installed guardsh does not start'
    printf '\n%s\n' "\$ guardsh -c 'echo stop me'"
    if (cd "$1" && "${shell[@]}" -c 'echo stop me' 2>&1); then
        fail 'the installed guardsh did not stop the command'
    fi
}

uninstall_guardsh() {
    if [[ ! -d $private ]]; then
        echo "guardsh is not installed in $prefix"
        return
    fi
    local name undo=''
    for name in $(wired_harnesses); do
        undo+=$'\n'"    $launcher setup $name --undo"
    done
    [[ ! $undo ]] || fail "nothing was removed, because a harness would be left without a shell. First run:$undo"
    for name in $(cut -d: -f7 /etc/passwd | sort -u); do
        ! starts_this "$name" || fail "nothing was removed, because $name is an account's login shell; see chsh"
    done
    if is_ours "$launcher"; then
        rm -f -- "$launcher"
    fi
    rm -rf -- "$private"/env.*
    rmdir -- "$private" "$prefix/lib" "$prefix/bin" 2>/dev/null || true
    echo "Removed guardsh from $prefix. Policies, saves and the audit log stay."
    echo "A harness that was wired by hand, or by another account, needs its settings put back."
}

read_options "$@"
"$action"
