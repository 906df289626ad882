import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from guardsh.cli.policy.listing import rule_as_json
from guardsh.judge.loading import load_files
from guardsh.policy.model import SETTINGS, PolicyError
from guardsh.policy.schema import policy_schema
from guardsh.policy.store import policies_folder, shipped_files
from tests.policy.conftest import over, rule, write

CLEAN = """\
# Mixed Case in a comment, and "quotes"
unmatched = "ask"
unknown_words = "always"
packs = ["secrets"]
lock = true

[[rule]]
id = "Prod"
decision = "refuse"
pattern = "deploy --env=Prod* **"
except = ["deploy --env=Prod* status"]
justification = '''Use the
Pipeline.'''
match = ["deploy -e Prod-eu"]
not_match = ["deploy -e test"]

[[program]]
name = "deploy"
flags = "-e,--env= -D -d"
implies = { -D = "-d" }

[[rule]]
decision = "ask"
over = "cmd.delete-tree"
class = "[home]"
"""


def respelled(*words):
    text = CLEAN
    for word in words:
        assert word.lower() in text
        text = text.replace(word.lower(), word, 1)
    return text.encode()


def meaning(path):
    policy = load_files([path])
    settings = [getattr(policy, name) for name in (*SETTINGS, "packs")]
    return settings, [rule_as_json(one) for one in policy.all_rules()], policy.catalog.program("deploy").table


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.rstrip().encode(),
        respelled("Unmatched", "UNKNOWN_WORDS", "Packs", "[[Rule]]", "[[PROGRAM]]", "Decision", "Flags", "Not_Match"),
        respelled('"ASK"', '"Always"', '"Secrets"', "TRUE", '"Refuse"', '"CMD.Delete-Tree"', "[HOME]"),
        CLEAN.replace('"refuse"', '"Forbidden"').replace('"ask"', '"prompt"').encode(),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, content):
    clean = meaning(write(tmp_path / "policy.toml", CLEAN))
    assert clean[1][0]["pattern"] == "deploy --env=Prod* **"
    assert clean[2]["implies"] == {"-D": "-d"}
    assert meaning(write(tmp_path / "policy.toml", content)) == clean


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLEAN.encode("utf-16"), 1, "save it as UTF-8"),
        (CLEAN.encode("utf-16-le"), 1, "save it as UTF-8"),
        ("\n# café".encode("cp1252"), 2, "save it as UTF-8"),
        ("\nunmatched = ask", 2, "straight quotes"),
        ("unmatched = \u201cask\u201d", 1, "straight quotes"),
        ("unmatched = 'ask'\nUnmatched = 'allow'\n", 2, "each key once"),
        ("a = " + "[" * 10**5, 0, "nested"),
        ("unmatched =\u00a0'ask'", 1, "no-break space"),
        ("lock = true\raudit = true\r", 1, "CR alone"),
        ("```toml\nlock = true\n```\n", 1, "Markdown fence"),
        ("a." * 5000 + "a = 1", 0, "nested"),
        ("\n\nunmached = 'ask'", 3, 'unknown key "unmached"; write "unmatched"'),
        ("[[rules]]\ndecision = 'ask'", 1, 'write "rule"'),
        ("[rule]\ndecision = 'ask'", 1, "double brackets"),
        ("unmatched = 'deny'", 1, '"allow", "ask" or "refuse"'),
        ("unknown_words = 'never'", 1, "relevant, always"),
        ("lock = 'true'", 1, "without quotes"),
        ("audit = 0", 1, "true or false"),
        ("packs = 'secrets'", 1, "must be a list"),
        ("packs = [\n'secrets',\n'secret',\n]", 3, 'unknown pack "secret"; write "secrets"'),
        (rule("ask", "ls", "unmatched = 'ask'"), 5, "move it above"),
        (rule("ask", "ls") + rule("ask", "ls", "justifcation = 'x'"), 10, 'write "justification"'),
        ("rule = [\n{decision = 'ask', pattern = 'ls'},\n{decision = 'ask', pattern = 3},\n]", 3, "must be text"),
        ("\n[[rule]]\npattern = 'ls'", 2, "no decision"),
        ("[[rule]]\ndecision = 'ask'", 1, "names nothing"),
        (rule("ask", " "), 3, "needs a program"),
        (rule("ask", "sudo rm **"), 3, 'Write the rule for "rm **"'),
        (rule("ask", "rm [hmoe]"), 3, "write [home]"),
        (rule("ask", "ls", "except = [\n'ls -l',\n'eval x']"), 7, "wrapper"),
        (rule("ask", "rm", "class = '[home]'"), 5, "only with over"),
        (rule("ask", "rm", "over = 'cmd.delete-tree'"), 5, "not both"),
        (over("ask", "cmd.delete-trees"), 3, 'write "cmd.delete-tree"'),
        (over("ask", "cmd.delete-tree", "class = '[hmoe]'"), 5, "write [home]"),
        (over("ask", "cmd.delete-tree", "class = ''"), 5, "class"),
        (over("allow", "cmd.unreadable"), 3, "cannot be lifted"),
        (over("allow", "cmd.guard"), 3, "cannot be lifted"),
        (over("ask", "cmd.guard"), 3, 'write decision = "refuse"'),
        (rule("ask", "ls -l", "match = [\n'ls -la',\n'ls']"), 7, 'does not match its match example "ls"'),
        (rule("allow", "ls **", "not_match = ['ls -l']"), 5, "matches its not_match example"),
        (over("ask", "cmd.delete-tree", "match = ['ls']"), 5, "does not match"),
        ("[[program]]\nname = 'a'\n\n[[program]]\nname = 'b'\nflags = 'force'", 6, "is no flag"),
        ("[[effect]]\nprograms = ['a']", 1, "unknown key"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_an_invalid_file_gives_its_line_and_cause(tmp_path, content, line, cause):
    path = write(tmp_path / "policy.toml", content)
    with pytest.raises(PolicyError) as raised:
        load_files([path])
    assert cause in raised.value.cause
    assert (raised.value.path, raised.value.line) == (str(path), line)


def test_an_error_is_one_printable_line(tmp_path):
    with pytest.raises(PolicyError) as raised:
        load_files([write(tmp_path / "a\nb.toml", '"x\\u001b[2J\\ny" = 1')])
    assert str(raised.value).isprintable()


def test_examples_are_judged_against_their_rule_alone(tmp_path):
    text = rule("refuse", "ls **") + rule("allow", "ls -l", "match = ['ls -l']\nnot_match = ['ls -a']")
    text += over("refuse", load_files([write(tmp_path / "a", "packs = ['secrets']")]).pack_defaults[0].id)
    assert len(load_files([write(tmp_path / "b", text + "match = ['cat ~/.ssh/id_rsa']")]).all_rules()) == 3


def test_the_shipped_schema_is_current():
    shipped = json.loads(Path(policies_folder(), "policy.schema.json").read_text())
    current = json.loads(json.dumps(policy_schema(load_files([]).shipped)))
    assert shipped == current, "run: guardsh policy schema > policies/policy.schema.json"


def test_the_schema_agrees_with_validation():
    validator = jsonschema.Draft7Validator(json.loads(json.dumps(policy_schema(load_files([]).shipped))))
    validator.check_schema(validator.schema)
    for text in (CLEAN, *(Path(path).read_text() for path in shipped_files("presets"))):
        validator.validate(tomllib.loads(text))
    for text in ("unmached = 1", "packs = ['x']", rule("deny", "ls"), rule("ask", "ls", "class = '[home]'")):
        assert not validator.is_valid(tomllib.loads(text))
