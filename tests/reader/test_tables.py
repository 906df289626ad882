from pathlib import Path

import pytest

from tests.tables import groups_in, verdict_of, wrong_verdicts

TABLES = sorted(Path(__file__).parent.glob("*.toml"))


@pytest.mark.parametrize("group", groups_in(*TABLES))
def test_verdicts(group):
    assert wrong_verdicts(group) == []


@pytest.mark.parametrize(
    "command",
    [
        "shopt -s expand_aliases; alias s=sh\ns <<END\nrec bad\nEND",
        "shopt -s expand_aliases; alias a='x=1; rec'\na | cat",
        "shopt -s expand_aliases; alias fi='rec bad; fi'",
        "declare -a 'a=(<(rec bad))'",
        "compgen -W '<(rec bad)'",
        "shopt -s expand_aliases; alias y='echo \\'\ny #; rec bad",
        ": 'a[$(rec bad)]'; echo $((_))",
        "x=$(cat <<END\na\nEND\nrec; bad)",
        "shopt -s extdebug; trap no DEBUG; rec",
        "sh -c 'true &>/dev/null rec bad'",
        "sh -c 'echo $[1; rec bad]'",
        r"""sh -c "echo \$'a\\'; rec bad #'" """,
    ],
)
def test_what_is_not_followed_meets_the_floor(command):
    assert "cmd.unreadable" in [reason.rule for reason in verdict_of(command).reasons]


def test_a_shifted_word_that_splits_loses_its_known_start():
    parts = verdict_of('set -- a$x; shift; rec "$@"').parts
    assert {word.prefix for part in parts if part.program == "rec" for word in part.words} == {""}


@pytest.mark.parametrize(("shell", "runs"), [("sh", True), ("bash", False)])
def test_sh_may_take_an_arithmetic_command_for_subshells(shell, runs):
    assert ("rec" in [part.program for part in verdict_of(f"{shell} -c '((rec a))'").parts]) == runs


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ("cd .. d; rec", "/home/dev/proj"),
        ("pushd d && { dirs -c; popd; rec; }", "/home/dev/proj/d"),
        ("ln -s /srv link; cd link && rec", "/srv"),
        ("trap 'cd /srv' ERR; cd /tmp && { no; rec; }", "…"),
        ("f() { more && f; cd d; }; f; rec", "…"),
    ],
)
def test_a_folder_that_the_last_part_may_stand_in(command, folder):
    parts = [part for part in verdict_of(command).parts if part.program == "rec"]
    assert folder in [cwd.shown() for part in parts for cwd in part.cwds]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("eval rec *.txt", [("*.txt", True)]),
        ("find d s -maxdepth 0 | xargs rec", [("d", True), ("s", True)]),
        ("for f in z/*; do rec ${f##*/}; done", [("*", True)]),
        ("rec ${PIPESTATUS[@]}", [("$PIPESTATUS", True)]),
    ],
)
def test_words_that_stand_for_many(command, words):
    (part,) = [part for part in verdict_of(command).parts if part.program == "rec"]
    assert [(word.shown(), word.many) for word in part.words] == words
