"""Commands that come from a file or a stream: read whole, and then given to bash as they were judged."""

from __future__ import annotations

import fcntl
import os
import select
import stat

from guardsh.harnesses.invocation import Invocation
from guardsh.model.call import MAX_COMMAND_BYTES
from guardsh.model.errors import ShellError

QUIET_SECONDS = 3
NOT_FOUND = 127
ON_A_TERMINAL = "a shell that is started so takes commands from the terminal, unseen"


class Script:
    """`unseen` says why `text` is not all that bash would run. A script that is `cut_short` can never run."""

    __slots__ = ("invocation", "content", "unseen", "cut_short", "_path", "_descriptor", "_is_file")

    def __init__(self, invocation: Invocation, environment: dict[str, str]) -> None:
        self.invocation = invocation
        self.content = b""
        self.unseen = ""
        self.cut_short = False
        self._is_file = False
        self._path = None if invocation.script is None else _locate(invocation.script, environment)
        self._descriptor = 0 if self._path is None else _descriptor_named(self._path)
        try:
            self._read()
        except OSError as error:
            raise ShellError(f"{invocation.script or 'stdin'}: {error.strerror}") from None

    @property
    def text(self) -> str:
        return os.fsdecode(self.content.replace(b"\0", b""))  # bash skips NUL bytes

    @property
    def shares_stdin(self) -> bool:
        """Whether the commands can read from the very stream that bash takes them from."""
        return self._path is None

    def hand_over(self) -> list[str]:
        """Makes sure that bash will get the judged bytes, and gives the arguments to start it with."""
        words = self.invocation.words
        if self._path is not None and self._is_file:
            if _read_file(self._path) != self.content:
                raise ShellError(f"{self.invocation.script} changed while it was being judged")
        elif self._descriptor is None:
            # A named pipe cannot be read twice, and a descriptor in its place would change $0.
            options = [word for word in words[: self.invocation.operands_at] if word not in ("-", "--")]
            return [*options, "-c", "--", self.text, *self.invocation.arguments]
        elif _is_open(self._descriptor) and not os.path.samestat(os.fstat(self._descriptor), os.stat(os.devnull)):
            source = _sealed_copy(self.content) if self._is_file else _filled_pipe(self.content)
            os.dup2(source, self._descriptor)
            os.close(source)
        return words

    def _read(self) -> None:
        if self._path is not None and os.path.isfile(self._path):
            self._is_file = True
            self.content = _read_file(self._path)
        elif self._descriptor is None:
            descriptor = os.open(self._path or "", os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
            try:
                self._read_stream(descriptor)
            finally:
                os.close(descriptor)
        elif _is_open(self._descriptor):
            self._is_file = stat.S_ISREG(os.fstat(self._descriptor).st_mode)
            self._read_stream(self._descriptor)
        if len(self.content) > MAX_COMMAND_BYTES:
            self.unseen, self.cut_short = "the commands are longer than 1 MiB", True

    def _read_stream(self, descriptor: int) -> None:
        if os.isatty(descriptor):
            self.unseen, self.cut_short = ON_A_TERMINAL, True
            return
        content = bytearray()
        while len(content) <= MAX_COMMAND_BYTES:
            if not select.select([descriptor], [], [], QUIET_SECONDS)[0]:
                self.cut_short = True
                self.unseen = (
                    f"the input went quiet for {QUIET_SECONDS} s without ending, and guardsh judges commands "
                    "only when it has them all: close the pipe, or pass each command with -c"
                )
                break
            chunk = os.read(descriptor, 65536)
            if not chunk:
                break
            content += chunk
        self.content = bytes(content)


def _locate(name: str, environment: dict[str, str]) -> str:
    """The file that `bash NAME` reads: the one here, or else the first readable one on PATH."""
    if os.path.exists(name):
        return name
    if name and "/" not in name:
        for folder in environment.get("PATH", "").split(":"):
            path = os.path.join(os.path.expanduser(folder), name)
            if os.access(path, os.R_OK) and not os.path.isdir(path):
                return path
    hint = " (for guardsh's own commands, see guardsh --help)" if name.isalpha() else ""
    raise ShellError(f"{name}: No such file or directory{hint}", NOT_FOUND)


def _descriptor_named(path: str) -> int | None:
    if path == "/dev/stdin":
        return 0
    folder, _, number = path.rpartition("/")
    return int(number) if folder in ("/dev/fd", "/proc/self/fd") and number.isdecimal() else None


def _is_open(descriptor: int) -> bool:
    try:
        os.fstat(descriptor)
    except OSError:
        return False
    return True


def _read_file(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    with open(descriptor, "rb") as file:
        start = file.tell()  # on macOS, /dev/fd/N shares its position with N
        content = file.read(MAX_COMMAND_BYTES + 1)
        file.seek(start)
    return content


def _sealed_copy(content: bytes) -> int:
    """A file in memory that nothing can add to: seekable, as the original was."""
    if not hasattr(os, "memfd_create"):
        return _filled_pipe(content)
    descriptor = os.memfd_create("commands", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    with open(descriptor, "wb", closefd=False) as file:
        file.write(content)
    fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK)
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor


def _filled_pipe(content: bytes) -> int:
    """The reading end of a pipe that gives `content` and then ends."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    rest = content[os.write(writer, content) :]
    if rest:
        _write_in_background(writer, rest)
    os.close(writer)
    return reader


def _write_in_background(writer: int, content: bytes) -> None:
    """Forks twice, so that bash has no child that it did not start."""
    child = os.fork()
    if child == 0:
        status = 1
        try:
            if os.fork() == 0:
                os.closerange(0, writer)
                os.closerange(writer + 1, os.sysconf("SC_OPEN_MAX"))
                os.set_blocking(writer, True)
                with open(writer, "wb") as file:
                    file.write(content)
            status = 0
        finally:
            os._exit(status)
    try:
        failed = os.waitpid(child, 0)[1] != 0
    except ChildProcessError:  # SIGCHLD is ignored
        return
    if failed:
        raise ShellError("cannot start a process to pass the commands on")
