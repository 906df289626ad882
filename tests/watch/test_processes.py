"""The watch is invisible to what it does not stop, and fails closed."""

import contextlib
import os
import platform
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pexpect
import psutil
import pytest

from guardsh.model.caller import NOBODY
from tests.shell.conftest import POLICY
from tests.shell.stand_ins import patched_launcher
from tests.watch.conftest import PYTHON, hidden

as_root = pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="needs root and setpriv")
NO_CAPABILITIES = ("setpriv", "--bounding-set=-all", "--inh-caps=-all")


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(account, *words):
    """Gives the front, once the program has printed a line."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    front = subprocess.Popen(
        [account.launcher, "run", "--", *words], cwd=account.project, env=account.environment, **options
    )
    front.stdout.readline()
    return front


@pytest.mark.parametrize(
    "words",
    [
        ["env"],
        ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"],
        ["ls", "/proc/self/fd"],
        ["bash", "-c", "exit 42"],
        ["bash", "-c", "kill -USR1 $$"],
        ["bash", "-c", "no-such-program; ./; /usr/bin/no/rm; echo $?"],
        ["bash", "-c", "yes | head -1; printf '%s\\n' é $'\\xff' '' | xargs -0 echo | od -c"],
    ],
)
def test_the_same_as_unwatched(account, words):
    bare, watched = account.run(*words[1:], program=words[0]), account.watch(*words)
    assert (watched.returncode, watched.stdout, watched.stderr) == (bare.returncode, bare.stdout, bare.stderr)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGUSR1])
def test_a_signal_reaches_the_program(account, number):
    front = start(account, "bash", "-c", f"trap 'exit 9' {number}; echo; while :; do sleep 0.05; done")
    front.send_signal(number)
    assert front.wait(20) == 9


def test_a_kill_reaches_the_program(account):
    front = start(account, "bash", "-c", "echo; read line")
    family = psutil.Process(front.pid).children(recursive=True)
    front.kill()
    front.wait()
    wait_for(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in family))


def test_the_terminals_keys_and_size(account):
    account.write(
        "agent",
        "#!/bin/bash\ntrap 'echo int-$((++n))' INT; trap 'stty size' WINCH; echo ready\n"
        "while :; do read -t 0.1 x && exit 5; done\n",
    )
    shell = account.spawn("--norc", "-i", program="/bin/bash", env={"PS1": "prompt> "})
    shell.sendline(f"{account.launcher} run -- ./agent")
    shell.expect("ready")
    shell.sendintr()
    shell.expect("int-1")
    shell.setwinsize(33, 111)
    shell.expect("33 111")
    shell.sendcontrol("z")
    shell.expect("Stopped")
    shell.sendline("fg; echo status-$?")
    time.sleep(0.5)
    shell.sendline("x")
    shell.expect("status-5")
    assert "int-2" not in shell.before
    shell.sendline("exit")
    shell.expect(pexpect.EOF)


def test_a_daemon_that_outlives_the_agent_is_still_served_and_judged(account):
    account.write(
        "daemon", f"while [ ! -e go ]; do sleep 0.05; done; {hidden('touch', 'refused')}; echo $? $PPID > result"
    )
    assert account.agent("setsid -f sh -c 'sleep 0.2; exec sh daemon' </dev/null >/dev/null 2>&1").returncode == 0
    account.write("go", "")
    wait_for(lambda: account.has("result") and (account.project / "result").read_text())
    status, parent = (account.project / "result").read_text().split()
    assert (status, account.has("refused")) == ("126", False)
    assert int(parent) != 1  # the judge has adopted it, as Yama requires
    wait_for(lambda: not psutil.pid_exists(int(parent)) or psutil.Process(int(parent)).status() == psutil.STATUS_ZOMBIE)


def test_64_jobs_at_once(account):
    account.write("names", "".join(f"{name}\n" for number in range(64) for name in (f"made-{number}", "refused")))
    done = account.python(
        "import subprocess as s; jobs = [s.Popen(['xargs', 'touch'], stdin=s.PIPE, text=True) for _ in range(128)]\n"
        "for job, name in zip(jobs, open('names')): job.stdin.write(name); job.stdin.close()\n"
        "print(sum(job.wait() == 0 for job in jobs))"
    )
    assert (done.stdout, done.stderr.count("guardsh: refused"), account.has("refused")) == ("64\n", 64, False)


def test_nothing_starts_once_the_judge_is_dead(account):
    front = start(account, "bash", "-c", "echo; read line; touch made; exit 3")
    (judge,) = psutil.Process(front.pid).children()
    judge.kill()
    wait_for(lambda: not judge.is_running())
    _, errors = front.communicate("\n", 20)
    assert (front.returncode, account.has("made"), "judge has died" in errors) == (3, False, True)


def test_processes_that_die_while_they_are_judged_harm_no_other(account):
    code = """
import os, random, subprocess, time
random.seed(1)
for round in range(150):
    child = os.fork()
    if child == 0:
        os.close(2)
        os.execv(*(('/usr/bin/touch', ['touch', 'refused']) if round % 10 else ('/bin/mkdir', ['mkdir', 'asked'])))
    time.sleep(random.random() / 300)
    os.kill(child, 9)
    os.waitpid(child, 0)
print(subprocess.call(['touch', 'made']))
"""
    done = account.python(code)
    assert (done.stdout, done.stderr, account.has("refused"), account.has("asked")) == ("0\n", "", False, False)


def test_an_internal_error_is_a_stop(account):
    code = "from guardsh.watch import judging; judging.judge = lambda *_: 1 / 0"
    done = account.run("run", "--", "touch", "refused", program=patched_launcher(account, code))
    assert (done.returncode, "internal error: ZeroDivisionError" in done.stderr) == (126, True)
    assert account.logged("decision") == [("refuse",)]


def test_a_traced_process_is_stopped_with_an_error_number(account):
    code = """
import ctypes, os
if os.fork() == 0:
    ctypes.CDLL(None).ptrace(0, 0, 0, 0)
    try:
        os.execv('/usr/bin/touch', ['touch', 'refused'])
    except PermissionError:
        print('failed')
else:
    os.wait()
"""
    done = account.python(code)
    assert (done.stdout, "Markers are made" in done.stderr, account.has("refused")) == ("failed\n", True, False)


def test_a_bad_address_fails_as_it_would(account):
    code = "import ctypes as c; libc = c.CDLL(None, use_errno=True); print(libc.execve(8, 0, 0), c.get_errno())"
    assert account.python(code).stdout == "-1 14\n"


@pytest.fixture
def by_the_32_bit_table(account):
    """A program that makes `touch refused` through `int 0x80`, and exits with the error's number."""
    source = account.write(
        "old.c",
        'static char path[] = "/usr/bin/touch", name[] = "refused"; static int words[3];\n'
        "int main(void) { int result; words[0] = (long) path; words[1] = (long) name;\n"
        '__asm__ volatile ("int $0x80" : "=a"(result) : "a"(11), "b"(path), "c"(words), "d"(0) : "memory");\n'
        "return -result; }",
    )
    if platform.machine() != "x86_64" or not shutil.which("cc"):
        pytest.skip("needs a compiler for x86-64")
    subprocess.run(["cc", "-no-pie", "-o", account.project / "old", source], check=True)
    if account.run(program="./old").returncode:
        pytest.skip("the kernel has no 32-bit calls")
    (account.project / "refused").unlink()
    return "./old"


def test_a_32_bit_call_is_judged(account, by_the_32_bit_table):
    done = account.watch(by_the_32_bit_table)
    assert (done.returncode, "Markers are made" in done.stderr, account.has("refused")) == (1, True, False)


def test_a_call_from_an_unknown_table_ends_the_process(account, by_the_32_bit_table):
    code = "from guardsh.watch import kernel as k; k.MACHINE = k.MACHINE._replace(tables=k.MACHINE.tables[:1])"
    done = account.run("run", "--", by_the_32_bit_table, program=patched_launcher(account, code))
    assert (done.returncode, account.has("refused")) == (-signal.SIGSYS, False)


def test_where_nothing_can_be_watched_run_says_so_and_watch_true_stops(account):
    launcher = patched_launcher(account, "from guardsh.watch import kernel; kernel.MACHINE = None")
    done = account.run("run", "--", "bash", "-c", "$SHELL -c 'touch refused'", program=launcher)
    assert (done.returncode, "nothing can be watched here" in done.stderr) == (126, True)
    assert "cannot watch" in account.run("doctor", program=launcher).stdout
    account.run("policy", "init", "strict", "--force", program=launcher)
    assert account.run("-c", "touch made", program=launcher).returncode == 0
    account.run("policy", "init", "strict", "--force")
    done = account.run("-c", "touch other", program=launcher)
    assert (done.returncode, "watch = true" in done.stderr, account.has("other")) == (126, True, False)


@as_root
def test_with_no_capabilities(account):
    done = account.run(
        *NO_CAPABILITIES[1:], account.launcher, "run", "--", "sh", "-c", hidden("touch", "refused"), program="setpriv"
    )
    assert (done.returncode, "Markers are made" in done.stderr) == (126, True)


@as_root
def test_words_that_cannot_be_read_are_a_stop_that_is_told_and_logged(account):
    code = "import ctypes, os; ctypes.CDLL(None).prctl(4, 0); os.execv('/usr/bin/touch', ['touch', 'made'])"
    done = account.run(*NO_CAPABILITIES[1:], account.launcher, "run", "--", PYTHON, "-c", code, program="setpriv")
    assert ("not dumpable" in done.stderr, account.has("made")) == (True, False)
    assert account.logged("decision") == [("refuse",)]


@as_root
def test_an_agent_under_another_account_is_asked_once(account):
    account.write_policy(POLICY.replace("mkdir asked", "seq 2"))
    words = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "bash", "-c", "seq 2; true"]
    child = account.spawn("run", "--", *words)
    child.expect(r"\[y/N\] ")
    child.sendline("y")
    child.expect(pexpect.EOF)
    assert child.before.split() == ["y", "1", "2"]


# Fails some system calls with EPERM, as a container's filter does, and then lets guardsh start.
CONTAINER = """
import ctypes, struct
from guardsh.watch import kernel
lines = [(0x20, 0, 0, 0)]
for number in {numbers}:
    lines += [(0x15, 0, 1, number), (6, 0, 0, 0x50001)]
code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *one) for one in [*lines, (6, 0, 0, 0x7FFF0000)]))
kernel._call("prctl", 38, 1, 0, 0, 0)
kernel._call("seccomp", 1, 0, struct.pack("HP", len(lines) + 1, ctypes.addressof(code)))
"""
DOCKER_DENIES = [438, 310, 311, 312, 272, 308]  # pidfd_getfd, process_vm_*, kcmp, unshare, setns
PTRACE = 101


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the numbers are those of x86-64")
@pytest.mark.parametrize("numbers", [DOCKER_DENIES, [*DOCKER_DENIES, PTRACE]])
def test_under_a_containers_filter(account, numbers):
    account.write("words", "touch refused")
    account.write("step", "#!/bin/bash\n$(cat words); echo $?")
    launcher = patched_launcher(account, CONTAINER.format(numbers=numbers))
    done = account.run("run", "--", "bash", "-c", "./step", program=launcher)
    assert (done.stdout.strip(), "Markers are made" in done.stderr, account.has("refused")) == ("126", True, False)


@as_root
def test_as_an_ordinary_account_where_sudo_cannot_work(account):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.copytree(account.home / ".config", home / ".config")
        for path in (home, *home.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
        shutil.copy("/bin/true", home / "sudo")
        (home / "sudo").chmod(0o4755)
        (home / "step").write_text("$(cat words); echo $?; $HOME/sudo true; echo $?")
        (home / "words").write_text("touch refused")
        launcher = Path(account.launcher).read_text().partition("\n")[2]
        stranger = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": home, "env": {"HOME": folder}}
        for python in (PYTHON, "/usr/bin/python3"):
            with contextlib.suppress(OSError):
                if account.run("-ISc", launcher, "--version", program=python, **stranger).returncode == 0:
                    break
        else:
            pytest.skip("no other account can read this Python and this checkout")
        done = account.run("-ISc", launcher, "run", "--", "bash", "-c", "bash step", program=python, **stranger)
    assert done.stdout.split() == ["126", "126"]
    assert all(text in done.stderr for text in ("Markers are made", "sudo cannot gain privileges", "--no-watch"))


def test_a_stop_reaches_an_agent_that_reads_a_terminal_only_while_its_child_lives(account):
    code = "import pexpect\nfor _ in range(8): pexpect.spawn('/bin/sh', ['-ic', 'touch refused']).interact()"
    agent = account.spawn("run", "--", PYTHON, "-c", code)
    agent.expect(pexpect.EOF)
    assert agent.before.count("Markers are made") == 8
