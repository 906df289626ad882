"""What is stopped, asked, saved and logged beneath the watch."""

import json
import os
import shutil
import subprocess

import pexpect
import pytest

from guardsh.harnesses.envelopes import fingerprint
from guardsh.system import folders
from tests.harnesses.shapes import LIBRARY_FIX
from tests.shell.conftest import POLICY
from tests.shell.stand_ins import patched_launcher
from tests.tables import rule_text
from tests.watch.conftest import AGENT, PYTHON, hidden

JUSTIFICATION = "Markers are made by the test."
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def approve(account):
    (request,) = (account.folder(folders.user_state) / "approvals").glob("*.waiting")
    request.rename(request.with_suffix(".granted"))


def test_a_shell_of_the_agent_is_judged_whole(account):
    done = account.agent("touch first; touch refused", "touch second")
    assert (done.returncode, JUSTIFICATION in done.stderr) == (126, True)
    assert [account.has(name) for name in ("first", "refused", "second")] == [False, False, True]
    assert account.logged("decision", "command") == [
        ("refuse", "touch first; touch refused"),
        ("allow", "touch second"),
    ]


@needs_make
@pytest.mark.parametrize("recipe", ["touch refused", "cd . && env A=b touch ./refused", "echo refused | xargs touch"])
def test_a_program_in_a_makefile_is_stopped_and_the_rest_lives_on(account, recipe):
    account.write("Makefile", f"all:\n\ttouch before\n\t{recipe}\n")
    done = account.agent("make; touch after")
    assert JUSTIFICATION in done.stderr and "No part of the command ran" not in done.stderr
    assert [account.has(name) for name in ("before", "refused", "after")] == [True, False, True]
    command, stop = account.audit_log()
    assert (command["command"], stop["decision"], stop["rules"]) == ("make; touch after", "refuse", ["no-marker"])
    assert "make" in stop["chain"]
    assert "make" in account.run("log").stdout.splitlines()[-1]


@pytest.mark.parametrize(
    "code",
    [
        "import subprocess; exit(subprocess.call(['touch', 'refused']))",
        "import subprocess; exit(subprocess.call(['/usr/bin/touch', 'refused'], env={}))",
        "import os; os.execv('/usr/bin/touch', ['another-name', 'refused'])",
        "import os; os.execve(os.open('/usr/bin/touch', os.O_RDONLY), ['x', 'refused'], {})",
        "import os; os.execv(f'/proc/self/fd/{os.open(\"/usr/bin/touch\", os.O_RDONLY)}', ['x', 'refused'])",
        "import os; exit(os.waitpid(os.posix_spawnp('touch', ['touch', 'refused'], {}), 0)[1] >> 8)",
        "import os, threading; threading.Thread(target=os.execvp, args=('touch', ['touch', 'refused'])).start()",
        "import os; os.chdir('/usr/bin'); os.execv('touch', ['touch', os.environ['HOME'] + '/project/refused'])",
    ],
)
def test_every_way_to_start_a_program(account, code):
    account.write_policy(POLICY + rule_text("refuse", "touch ~/project/refused", justification=JUSTIFICATION))
    done = account.python("import sys; exit = sys.exit; " + code)
    assert (done.returncode, done.stderr.count("guardsh: refused"), account.has("refused")) == (126, 1, False)
    assert JUSTIFICATION in done.stderr


@needs_make
def test_a_branch_that_is_not_taken_stops_nothing(account):
    account.write("Makefile", "all:\n\tif [ -e nothing ]; then touch refused; fi\n")
    assert account.agent("make").returncode == 0


@needs_make
def test_a_redirection_in_a_recipe_meets_the_rules(account):
    account.write_policy(rule_text("refuse", writes=["*.lock"]))
    account.write("Makefile", "all:\n\techo a > yarn.lock\n")
    assert "guardsh: refused" in account.agent("make").stderr
    assert not account.has("yarn.lock")


@needs_make
def test_unmatched_and_the_floor_hold_only_for_the_agents_commands(account):
    account.write_policy('unmatched = "refuse"\n' + rule_text("allow", "make"))
    account.write("Makefile", 'all:\n\teval "$$(cat steps)"\n')
    account.write("steps", "touch made")
    assert account.agent("touch other").returncode == 126
    assert account.agent("make").returncode == 0
    assert (account.has("other"), account.has("made")) == (False, True)


def test_an_approval_is_not_asked_again_beneath_but_lifts_no_other_words(account):
    account.write_policy(rule_text("ask", "mkdir asked*"))
    command = f"mkdir asked && {hidden('mkdir', 'asked-too')}"
    assert account.agent(command).returncode == 126
    approve(account)
    assert "mkdir asked-too" in account.agent(command).stderr
    assert (account.has("asked"), account.has("asked-too")) == (True, False)


def test_a_hidden_program_can_be_approved_once(account):
    command = hidden("mkdir", "asked")
    assert "guardsh approve" in account.agent(command).stderr
    approve(account)
    assert [account.agent(command).returncode for _ in range(2)] == [0, 126]
    assert account.logged("outcome")[1::2] == [("unattended",), ("approved",), ("unattended",)]


def test_an_allow_of_a_script_lifts_its_defaults(account):
    (account.home / "old").mkdir()
    (account.home / "old" / "a").write_text("a")
    account.write("tidy.sh", '#!/bin/sh\nrm -r "$(cat target)"\n')
    account.write("target", "../old")
    environment = {"TMPDIR": "/nonexistent"}
    asks = account.run("check", "rm -r ../old", env=environment).returncode == 3
    assert account.agent("./tidy.sh", env=environment).returncode == (126 if asks else 0)
    (account.home / "old").mkdir(exist_ok=True)
    account.write_policy(rule_text("allow", "./tidy.sh"))
    assert account.agent("./tidy.sh", env=environment).returncode == 0


def test_a_question_holds_up_no_other_process(account):
    child = account.spawn(
        "run", "--", "bash", "-c", f"(sleep 0.5; /bin/echo other$((1 + 1))) & {hidden('mkdir', 'asked')}"
    )
    child.expect(r"\[y/N\] ")
    child.expect("other2")
    child.sendline("y")
    child.expect(pexpect.EOF)
    assert account.has("asked")


def test_a_question_ends_with_its_process(account):
    account.write("words", "mkdir asked")
    account.write("step", "#!/bin/sh\nexec $(cat words)")
    command = "timeout --foreground 3 ./step; sleep 0.3; echo over; read line; echo got-$line"
    child = account.spawn("run", "--", "bash", "-c", command)
    child.expect(r"\[y/N\] ")
    child.expect("over")
    child.sendline("y")
    child.expect("got-y")
    assert not account.has("asked")


def test_a_policy_change_holds_at_once(account):
    path = account.write_policy("")
    rule = rule_text("refuse", "touch second")
    code = (
        "import subprocess; path = open('name').read(); first = subprocess.call(['touch', 'first'])\n"
        f"open(path, 'w').write({rule!r}); second = subprocess.call(['touch', 'second'])\n"
        f"open(path, 'w').write('unmached = 1'); third = subprocess.call(['touch', 'third'])\n"
        "print(first, second, third)"
    )
    account.write("name", str(path))
    done = account.python(code)
    assert (done.stdout, "broken policy" in done.stderr) == ("0 126 126\n", True)


def test_another_home_drops_neither_the_policy_nor_the_log(account):
    assert account.watch("env", "HOME=/nonexistent", *AGENT, "touch refused").returncode == 126
    assert account.logged("decision") == [("refuse",)]


def test_a_projects_rules_hold_where_a_program_runs(account):
    account.write("sub/.guardsh.toml", rule_text("refuse", "seq **"))
    code = "import subprocess as s; print(s.call(['seq', '0']), s.call(['seq', '0'], cwd='sub'))"
    assert account.python(code).stdout == "0 126\n"


@needs_make
def test_all_that_one_command_destroys_comes_back_with_one_undo(account):
    for name in "abc":
        account.write(name, name)
    account.write("Makefile", "all:\n\ttouch scratch\n\tsleep 0.05\n\ttouch later\n\trm b later\n\techo new > c\n")
    assert account.agent("rm a && make").returncode == 0
    (save,) = json.loads(account.run("undo", "--list", "--json").stdout)
    assert (save["command"], sorted(path[-1] for path in save["paths"])) == ("rm a && make", [*"abc"])
    account.run("undo")
    assert [(account.project / name).read_text() for name in "abc"] == [*"abc"]


@needs_make
def test_what_a_build_makes_and_clears_is_not_saved(account):
    account.write("Makefile", "all:\n\tsleep 0.05\n\tmkdir -p work/a\n\ttouch work/a/b\n\trm -r work\n")
    assert account.agent("make").returncode == 0
    assert json.loads(account.run("undo", "--list", "--json").stdout) == []


@pytest.mark.parametrize("way", ["-c", "script", "sh"])
def test_guardsh_beneath_a_watch_asks_saves_and_logs_once(account, way):
    account.write("a", "a")
    account.write("script", "mkdir asked; rm a")
    words = [account.launcher, *(["-c", "mkdir asked; rm a"] if way == "-c" else ["script"])]
    if way == "sh":
        words = ["sh", "-c", f"GUARDSH_MINI=1 exec {account.launcher} -c -- 'mkdir asked; rm a'"]
    assert account.watch(*words).returncode == 126
    approve(account)
    assert account.watch(*words).returncode == 0
    assert account.logged("outcome") == [("unattended",), ("approved",)]
    assert len(json.loads(account.run("undo", "--list", "--json").stdout)) == 1


def test_guardsh_with_another_policy_keeps_to_it_beneath_a_watch(account):
    account.write("other/guardsh/policy.toml", rule_text("refuse", "touch other"))
    moved = f"XDG_CONFIG_HOME={account.project}/other"
    assert account.watch("env", moved, account.launcher, "-c", "touch other").returncode == 126


def test_a_harness_that_a_command_started_is_an_agent(account):
    account.write_policy('unmatched = "refuse"\n' + rule_text("allow", "start"))
    account.write(
        "start", f"#!{PYTHON}\nimport os\nos.execve('/bin/bash', ['bash', '-c', os.environ['C']], {{'OPENCODE': '1'}})"
    )
    assert account.agent("./start", env={"C": ": > made; seq 1"}).returncode == 126
    assert not account.has("made")


def test_watch_true_watches_beneath_the_shell(account):
    account.write_policy("watch = true\n" + POLICY)
    done = account.run("-c", f"{hidden('touch', 'refused')}; echo $?; exit 7")
    assert (done.returncode, done.stdout, JUSTIFICATION in done.stderr) == (7, "126\n", True)
    assert account.logged("decision") == [("allow",), ("refuse",)]
    assert account.run("-c", "mkdir asked").returncode == 126
    approve(account)
    assert account.run("-c", "mkdir asked").returncode == 0


def test_a_tools_inner_steps_meet_no_default_but_its_hooks_do(account):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    account.write("a", "one")
    for words in (["init", "-q"], ["add", "a"], ["commit", "-qm", "one"]):
        subprocess.run([*git, *words], cwd=account.project, env=account.environment, check=True)
    account.write("a", "two")
    done = account.agent(" ".join([*git, "stash", "-u", "&&", *git, "stash", "pop"]))
    assert (done.returncode, done.stderr) == (0, "")
    account.write(".git/hooks/pre-commit", "#!/bin/sh\ngit reset --hard\n")
    assert "cmd.discard-work" in account.agent(" ".join([*git, "commit", "-m", "two"])).stderr
    assert (account.project / "a").read_text() == "two"


def test_many_operands_are_neither_a_stop_nor_a_way_round(account):
    code = "import subprocess as s; many = [f'name-{n}' for n in range(5000)]\n"
    code += (
        "print(s.call(['rm', '-f', *many]), s.call(['touch', '-c', *many]), s.call(['touch', '-c', *many, 'refused']))"
    )
    assert account.python(code).stdout == "0 0 126\n"


@pytest.mark.parametrize(
    ("approved", "beneath", "is_lifted"),
    [
        ("ln a b", "a b", True),
        ("ln a b > log 2>&1", "a b", True),
        ('ln a "$(cat name)"', "a b", True),
        ("ln $(cat name) b", "-f a b", True),
        ("ln a* b", "a b", True),
        ("ln a b", "b a", False),
        ("ln a b", "a b b", False),
        ('ln a "$(cat name)"', "-f a b", False),
        ("ln a* b", "a c b", False),
    ],
)
def test_an_approval_lifts_what_its_words_may_come_to_and_no_more(account, approved, beneath, is_lifted):
    account.write_policy(rule_text("ask", "ln"))
    account.write("name", "b")
    command = f"{approved}; echo next >&2; {hidden('ln', *beneath.split())}"
    account.agent(command)
    approve(account)
    assert "guardsh:" not in (said := account.agent(command).stderr.partition("next"))[0]
    assert ("guardsh:" not in said[2]) == is_lifted
    assert len(account.audit_log()) == 3 - is_lifted


def test_an_approval_holds_in_a_sandbox_with_process_ids_of_its_own(account):
    sandbox = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
    if not shutil.which("unshare") or subprocess.run([*sandbox, "true"], capture_output=True).returncode:
        pytest.skip("needs namespaces")
    account.write("script", "mkdir asked")
    start = f"import os; os.execv({str(account.launcher)!r}, ['guardsh', 'script'])"
    account.write("start", f"#!{PYTHON} -IS\n{start}")
    assert account.watch(*sandbox, "./start").returncode == 126
    approve(account)
    assert account.watch(*sandbox, "./start").returncode == 0


@needs_make
def test_a_rebuild_saves_nothing_unless_other_files_go_too(account):
    account.write("Makefile", "all:\n\trm a.o program\nboth:\n\tcd .. && rm project/b.o project/notes\n")
    for name, text in {"a.o": "", "b.o": "", "program": "\x7fELF", "notes": ""}.items():
        account.write(name, text)
    assert account.agent("make", "make both").returncode == 0
    (save,) = json.loads(account.run("undo", "--list", "--json").stdout)
    assert [path.rpartition("/")[2] for path in save["paths"]] == ["b.o", "notes"]
    assert save["cwd"] == str(account.project)


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
@pytest.mark.parametrize("start", ["npm start", "npm exec --offline -- agent"])
def test_an_agent_that_npm_starts_has_commands_of_its_own(account, start):
    account.write("package.json", '{"scripts": {"start": "agent"}}')
    code = "import os; os.system('sleep 0.05; echo work > notes'); os.system('rm notes')"
    account.write("node_modules/.bin/agent", f"#!{PYTHON} -IS\n{code}")
    assert account.watch(*start.split(), env={"PATH": os.environ["PATH"]}).returncode == 0
    assert "$ rm notes" in account.run("undo").stdout and account.has("notes")


@pytest.mark.parametrize(
    ("step", "is_stopped"),
    [
        ("rm -r ../new", False),
        ("rm -r ../new/*", False),
        ("find ../new -type f -delete", False),
        ("mv ../new/* .", False),
        ("find ../old -type f -delete", True),
        ("ln -s ../old ../new/link; rm -r ../new/*/*", True),
        ("mv ../old/d ../new", True),
    ],
)
def test_what_a_command_made_itself_may_go_in_any_way(account, step, is_stopped):
    account.write("../old/d/a", "a")
    account.write("step", step)
    account.write("steps", 'sleep 0.05; mkdir -p ../new/d; touch ../new/d/a; sh -c "$(cat step)"')
    done = account.agent(hidden("sh", "steps"))
    assert ("cmd.delete-tree" in done.stderr, account.has("../old/d/a")) == (is_stopped, True)


@pytest.mark.parametrize(
    ("making", "is_stopped"),
    [("git init -q new", False), ("git -C old worktree add -q ../new", True), ("mv old new", True)],
)
def test_work_in_a_repository_that_the_command_made_may_be_discarded(account, making, is_stopped):
    account.write("../.gitconfig", "[user]\nname = a\nemail = a@example.com\n")
    account.run("-c", "git init -q old && git -C old commit -q --allow-empty -m one", program="bash")
    account.write("steps", f'sleep 0.05; {making}; touch new/a; sh -c "$(cat step)"')
    account.write("step", "git -C new clean -fdq")
    done = account.agent(hidden("sh", "steps"))
    assert ("cmd.discard-work" in done.stderr, account.has("new/a")) == (is_stopped, is_stopped), done.stderr


@pytest.mark.parametrize(("command", "status"), [("cd ..", 0), ("cd .. && touch made", 126)])
def test_a_wired_harness_can_leave_a_broken_project(account, command, status):
    account.write("broken/.guardsh.toml", "unmached = 1")
    words = [account.launcher, "-c", command]
    account.write("start", f"#!{PYTHON} -IS\nimport os\nos.chdir('broken')\nos.execv({words[0]!r}, {words!r})")
    assert account.agent("./start").returncode == status

    account.write(".guardsh.toml", "unmached = 1")
    assert account.watch(account.launcher, "-c", command).returncode == status
    assert account.watch(account.launcher, "hook", "claude", input="{}").returncode != 126


def test_a_secret_of_a_program_further_up_is_neither_told_nor_logged(account):
    code = "import os, subprocess; subprocess.call(['/bin/mkdir', 'asked', os.environ['API_TOKEN']], env={})"
    done = account.python(code, env={"API_TOKEN": "xhunter2x"})
    kept = "".join(path.read_text() for path in account.folder(folders.user_state).rglob("*") if path.is_file())
    assert "mkdir asked REDACTED" in done.stderr
    assert "xhunter2x" not in done.stderr + kept


def test_a_script_that_is_the_agent_saves_all_but_what_it_has_just_made(account):
    account.write("old", "old")
    account.write("build", "#!/bin/sh\nsleep 0.1; touch scratch; rm scratch; rm old")
    assert account.watch("./build").returncode == 0
    (save,) = json.loads(account.run("undo", "--list", "--json").stdout)
    assert save["paths"] == [str(account.project / "old")]


@needs_make
@pytest.mark.parametrize(
    "recipe", [f"{PYTHON} -m mark refused", "git -c alias.x='tag refused' x", "bundle exec mark refused"]
)
def test_what_a_program_runs_without_an_exec_meets_the_rules(account, recipe):
    account.write_policy(rule_text("refuse", "mark refused") + rule_text("refuse", "git tag refused"))
    account.write("Makefile", f"all:\n\t{recipe}\n")
    account.write("bin/bundle", "#!/bin/sh")
    done = account.agent("make", env={"PATH": f"{account.project}/bin:/usr/bin:/bin"})
    assert "guardsh: refused" in done.stderr


@pytest.mark.parametrize(("runner", "status"), [("./pytest", 0), (f"{PYTHON} -Sm pytest", 0), ("./agent", 126)])
def test_a_test_runner_is_not_the_agent(account, runner, status):
    account.write("steps", "touch made")
    code = (
        f"#!{PYTHON} -IS\nimport subprocess\nraise SystemExit(subprocess.call('eval $(cat $(ls -d st*))', shell=True))"
    )
    for name in ("pytest", "pytest.py", "agent"):
        account.write(name, code)
    assert (account.watch(*runner.split()).returncode, account.has("made")) == (status, not status)


def test_an_agent_whose_code_names_a_build_is_still_the_agent(account):
    account.write_policy('unmatched = "refuse"\n')
    account.python("import os; os.system('make > log'); os.system(os.environ['C'])", env={"C": ": > made"})
    assert (account.has("made"), account.logged("rules")[-1]) == (False, (["unmatched"],))


@pytest.mark.parametrize(("making", "is_stopped"), [("mkdir fake", False), ("mv old fake", True)])
def test_a_home_that_the_command_made_is_nobodys(account, making, is_stopped):
    account.write("old/notes", "")
    account.write("steps", f'sleep 0.05; {making}; HOME=$PWD/fake sh -c "$(cat step)"')
    account.write("step", "echo a > ~/.bashrc")
    done = account.agent(hidden("sh", "steps"))
    assert ("cmd.system-files" in done.stderr, account.has("fake/.bashrc")) == (is_stopped, not is_stopped)


def test_a_session_with_another_home_works_and_is_watched(account):
    code = (
        "import subprocess as s, time\n"
        f"p = s.Popen([{account.launcher!r}], stdin=s.PIPE, env={{'HOME': {str(account.project)!r}}}, text=True)\n"
        "print('touch made; touch refused', file=p.stdin, flush=True); time.sleep(2); p.communicate()"
    )
    assert JUSTIFICATION in account.python(code).stderr
    assert (account.has("made"), account.has("refused")) == (True, False)


def test_a_long_script_is_read_before_any_of_it_runs(account):
    account.write("configure", "#!/bin/sh\ntouch first\ntouch refused\n" + f"#{'-' * 999}\n" * 300)
    assert JUSTIFICATION in account.agent("./configure").stderr
    assert not account.has("first")


@pytest.mark.parametrize(("making", "is_stopped"), [("git init -q new", False), ("mv old new", True)])
def test_only_a_new_repositorys_store_may_be_written(account, making, is_stopped):
    account.run("init", "-q", "old", program="git")
    account.write("steps", f'sleep 0.05; {making}; touch new/a; git -C new add a; sh -c "$(cat step)"')
    account.write("step", "echo broken > new/.git/index")
    assert ("cmd.discard-work" in account.agent(hidden("sh", "steps")).stderr) == is_stopped


def test_an_agent_that_was_approved_is_still_the_agent(account):
    account.write_policy('unmatched = "refuse"\n' + rule_text("ask", "agent"))
    account.write("agent", f"#!{PYTHON} -IS\nimport os\nos.system(': > made; seq 1')")
    assert account.watch("env", "./agent").returncode == 126
    approve(account)
    assert ("unmatched" in account.watch("env", "./agent").stderr, account.has("made")) == (True, False)


@pytest.mark.parametrize("words", [["env", "mkdir", "asked"], ["flock", ".", "-c", "mkdir asked"]])
def test_what_the_agent_starts_through_a_wrapper_is_asked_once(account, words):
    assert account.watch(*words).returncode == 126
    approve(account)
    assert (account.watch(*words).returncode, account.has("asked")) == (0, True)


def test_what_the_agent_removes_through_a_wrapper_is_saved_once(account):
    account.write("a", "a")
    assert account.watch("timeout", "9", "rm", "a").returncode == 0
    assert len(json.loads(account.run("undo", "--list", "--json").stdout)) == 1


def test_what_is_excused_in_a_harnesss_probe_is_not_asked_beneath_it(account):
    account.write_policy('packs = ["secrets"]\n')
    known = f"from guardsh.harnesses.claude import envelope as e; e.LIBRARY_FIXES = {{{fingerprint(LIBRARY_FIX)!r}}}"
    options = {"program": patched_launcher(account, known), "env": {"CLAUDECODE": "1"}}
    probe, command = (account.run("run", *AGENT, text, **options) for text in (f"{LIBRARY_FIX} && env", hidden("env")))
    assert (probe.returncode, "CLAUDECODE=1" in probe.stdout, "pack.secrets" in command.stderr) == (0, True, True)
