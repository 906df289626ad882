"""Bash keeps its own input at a descriptor. Without it, Ctrl-C would leave bash reading the terminal."""

import time

import pexpect

CLOSING = [
    "own=244; exec {own}<&-",
    "own=$(echo 442 | rev); exec {own}>&-",
    "for ((one = 200; one < 250; one++)); do exec {one}<&-; done",
    "all=(244); exec {all[0]}<&-",
    "own=244; exec {own}<&$(echo - | rev)",
    "exec 5<&244-",
    "exec 5<&$(echo 442 | rev)-",
]
ORDINARY = [
    "exec {log}>../log; echo a >&$log; exec {log}>&-",
    "exec {log}>../log",
    "exec {log}>&-",
    "exec 5>&1; exec 6>&5-; exec 6>&-",
    "coproc cat; exec {COPROC[1]}>&-; wait",
]


def test_the_sessions_descriptors_cannot_be_closed_by_another_name(terminal):
    for command in CLOSING:
        output, status = terminal.run(command)
        assert (status, "the session's own" in output) == (126, True), command
    for command in ORDINARY:
        assert terminal.run(command)[1] == 0, command


def test_closing_a_descriptor_leaves_its_variable(pipe):
    assert (pipe.run("name=refused; true {name}<&-; touch $name")[1], pipe.made()) == (126, [])


def test_bash_never_reads_the_terminal_itself(terminal):
    (terminal.project / "closer").write_text('eval "$(echo "-&<442 cexe" | rev)"')
    terminal.send(". ./closer; sh -c 'echo $((6 * 7)); exec sleep 20'\n")
    terminal.wait_for("42")
    terminal.child.sendintr()
    time.sleep(0.5)
    terminal.send("touch refused; exit\n")
    terminal.child.expect(pexpect.EOF)
    assert terminal.made() == ["closer"]


def test_no_shell_reads_a_named_pipe(pipe):
    pipe.run("mkfifo old; ln -s old link")
    making = ["mkfifo a; bash < a &", "mknod b p; sh ./b &", 'c=$(mktemp -u); mkfifo "$c"; bash < "$c" &']
    for command in ["bash < old &", "(. ./link) &", "mkdir d; cd d; bash ../old &", *making]:
        output, status = pipe.run(command)
        assert (status, "named pipe" in output or "cmd.unreadable" in output) == (126, True), command
    assert pipe.run("echo a > old & cat old; bash <(echo true); mkfifo e; bash -c true") == ("a\n", 0)
