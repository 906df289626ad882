"""Seeded properties: no respelling weakens a Refuse, and comparing globs agrees with trying every name."""

import fnmatch
import itertools
import random
import shlex

import pytest

from guardsh.model.globs import matched_lengths, may_equal
from guardsh.model.words import Budget
from guardsh.reader.expand.wildcards import read_wildcards
from guardsh.rules.pattern import wildcard_word
from tests.tables import rule_text, verdict_of

# A Refuse, and a command that it names: the words before its flags, each flag's spellings, and its path operand.
REFUSED = [
    ("rm -rf data/old", ["rm"], [["-r", "-R", "--recursive", "--recur"], ["-f", "--force"]], "data/old"),
    ("cp -a -u data/old", ["cp", "x"], [["-a", "--archive"], ["-u", "--update"]], "data/old"),
    ("git rm -r --cached data/old", ["git", "rm"], [["-r"], ["--cached", "--cach"]], "data/old"),
    ("grep -r -l data/old", ["grep", "x"], [["-r", "--recursive"], ["-l", "--files-with-matches"]], "data/old"),
    ("unheard-of -a -b data/old", ["unheard-of"], [["-a"], ["-b"]], "data/old"),
]
PATHS = [
    "{}",
    "./{}",
    "{}/",
    "x/../{}",
    "/home/dev/proj/{}",
    "../proj/{}",
    "/proc/self/cwd/{}",
    "//home/dev//proj/./{}",
]
WRAPPERS = [
    "sudo -u a",
    "env A=1",
    "nice -n 1",
    "timeout 5",
    "command",
    "nohup",
    "stdbuf -oL",
    "uv run",
    "ssh host",
    "time",
]
SETTINGS = [
    "{}", "({})", "{{ {}; }}", "true && {}", "if true; then {}; fi", 'echo "$({})"', "f() {{ {}; }}; f", "{} &",
    "for i in 1 2; do {}; done", "ls | {}", "{} > /dev/null", "case a in a) {};; esac",
]  # fmt: skip


def respelled(chance, start, flags, operand):
    chosen = [chance.choice(spellings) for spellings in flags]
    chance.shuffle(chosen)
    if all(len(flag) == 2 for flag in chosen) and chance.random() < 0.5:
        chosen = ["-" + "".join(flag[1] for flag in chosen)]
    rest = [*chosen, chance.choice(PATHS).format(operand)]
    chance.shuffle(rest)
    assignments, words = [], []
    for index, word in enumerate([*start, *rest]):
        cut = chance.randrange(len(word))
        assignments.append(f"v{index}={word}")
        words.append(
            chance.choice(
                [
                    word,
                    f"'{word}'",
                    f'"{word[:cut]}"{word[cut:]}',
                    f"{word[:cut]}\\{word[cut:]}",
                    f"$'{word}'",
                    f"$v{index}",
                ]
            )
        )
    wrappers = chance.sample(WRAPPERS, chance.randrange(2))
    command = "; ".join([*assignments, chance.choice(SETTINGS).format(" ".join(wrappers + words))])
    for _ in range(chance.randrange(3)):
        suits_sh = "\\" not in command and "$'" not in command  # dash reads these in its own way
        command = chance.choice(["bash -c {}", "eval {}", "echo {} | sh"][: 2 + suits_sh]).format(shlex.quote(command))
    return command


@pytest.mark.parametrize(("pattern", "start", "flags", "operand"), REFUSED, ids=[row[0] for row in REFUSED])
def test_respelling_never_weakens_a_refuse(pattern, start, flags, operand):
    chance, policy = random.Random(pattern), rule_text("refuse", pattern)
    commands = [respelled(chance, start, flags, operand) for _ in range(200)]
    assert [command for command in commands if verdict_of(command, policy).decision != "refuse"] == []


@pytest.mark.parametrize(("pattern", "start", "flags", "operand"), REFUSED, ids=[row[0] for row in REFUSED])
def test_respelling_another_file_is_not_refused(pattern, start, flags, operand):
    chance, policy = random.Random(pattern), rule_text("refuse", pattern)
    commands = [respelled(chance, start, flags, "data/new") for _ in range(100)]
    assert [command for command in commands if verdict_of(command, policy).decision == "refuse"] == []


NAMES = ["".join(letters) for length in range(7) for letters in itertools.product("ab/", repeat=length)]


def random_glob(chance, pieces):
    return "".join(chance.choices(pieces, k=chance.randint(1, 3)))


def shell_names(glob):
    wanted = glob.split("/")
    return {
        name
        for name in NAMES
        if name.count("/") == len(wanted) - 1 and all(map(fnmatch.fnmatchcase, name.split("/"), wanted))
    }


def test_a_rule_meets_a_glob_exactly_where_some_name_is_in_both():
    chance = random.Random(1)
    for _ in range(400):
        rule, glob = random_glob(chance, "ab/*"), random_glob(chance, ["a", "b", "/", "*", "?", "[ab]", "[!a]"])
        if "**" in rule + " " + glob:
            continue
        expected = any(fnmatch.fnmatchcase(name, rule) for name in shell_names(glob))
        found = may_equal(wildcard_word(rule), read_wildcards([(glob, True)], paths=True), Budget(10_000))
        assert found == expected, (rule, glob)


def test_an_allow_covers_a_glob_only_if_it_covers_every_name():
    chance, covered = random.Random(2), 0
    for _ in range(150):
        rule, glob = "a" + random_glob(chance, "ab*?"), "a" + random_glob(chance, ["a", "b", "*", "?", "[ab]"])
        policy = 'unmatched = "ask"' + rule_text("allow", f"grep --include={rule} x")
        if verdict_of(f"grep --include={glob} x", policy).decision == "allow":
            covered += 1
            assert all(fnmatch.fnmatchcase(name, rule) for name in shell_names(glob)), (rule, glob)
    assert covered > 5


def test_the_starts_that_a_glob_matches():
    chance = random.Random(3)
    for _ in range(400):
        glob, text = random_glob(chance, ["a", "/", "*", "?", "[!a]"]), chance.choice(NAMES)
        expected = [length for length in range(len(text) + 1) if fnmatch.fnmatchcase(text[:length], glob)]
        assert matched_lengths(read_wildcards([(glob, True)], paths=False), text, Budget(10_000)) == expected
