"""The parser against bashlex and against `bash -n`, which runs nothing."""

import random
import subprocess

import bashlex
import pytest

from guardsh.syntax import tree
from guardsh.syntax.parser import parse
from tests.syntax.tables import RUNS_BB
from tests.syntax.trees import corpus, has_unparsed, is_valid, nodes, programs

TOKENS = [
    *["a", "b", "x=1", "x=(a)", "'c d'", '"$x"', "$(a)", "`a`", "${x:-a}", "$((1))", "<(a)", "#c", "\\\n"],
    *[";", ";", "\n", "&", "&&", "||", "|", "(", ")", "{", "}", "!", ">", "2>&1", "<<<", ";;", "f()", "((1))"],
    *["if", "then", "else", "fi", "while", "for", "in", "do", "done", "case", "esac", "function", "[[ a ]]"],
]
TEMPLATES = [
    "a x=1 > b | b && ! a ; a &",
    "if a ; then b ; else ( a ) fi",
    "while a ; do { b ; } done > a",
    "for a in a b ; do b ; done",
    "case a in a | b ) a ;; ( b ) b ; esac",
    "function a { b ; } ; f() ( a )",
]


class ProgramFinder(bashlex.ast.nodevisitor):
    def __init__(self, text):
        self.text = text
        self.found = set()

    def visitcommand(self, node, parts):
        first = next((part for part in parts if part.kind == "word"), None)
        if first and first.word.replace("-", "").isalnum():
            self.found.add(first.word)


def missed(text):
    """The programs that bashlex finds and we do not; None if either cannot read the text."""
    finder = ProgramFinder(text)
    try:
        for root in bashlex.parse(text):
            finder.visit(root)
    except Exception:  # bashlex fails in many ways on what it does not know
        return None
    if not is_valid(text) or has_unparsed(root := parse(text)):
        return None
    # bashlex takes a substitution in single quotes for a real one.
    quoted = [node.text for node in nodes(root) if isinstance(node, tree.Text) and node.quoted]
    inert = " ".join(text for text in quoted if "$(" in text or "`" in text or "<(" in text)
    return {name for name in finder.found - programs(root) if name not in inert}


def test_we_find_what_bashlex_finds():
    results = {text: missed(text) for text in RUNS_BB}
    assert sum(result is not None for result in results.values()) > 25
    assert {text: result for text, result in results.items() if result} == {}


@pytest.mark.parametrize("name", ["agents", "nl2bash"])
def test_we_find_what_bashlex_finds_in_the_corpus(name):
    results = {row["command"]: missed(row["command"]) for row in corpus(name)[::10]}
    assert sum(result is not None for result in results.values()) > 500
    assert {text: result for text, result in results.items() if result} == {}


# `bash -n` 5.2 passes an empty `[[ ]]` and a malformed `${ …; }`, though it can run neither.
@pytest.mark.parametrize(("name", "most"), [("agents", 0), ("nl2bash", 0), ("oils", 3)])
def test_corpus_validity_agrees_with_bash(name, most):
    differing = [row["command"] for row in corpus(name) if is_valid(row["command"]) != row["bash_ok"]]
    assert len(differing) <= most, differing


def mutated(chance):
    tokens = chance.choice(TEMPLATES).split()
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.randint(0, 1)] = chance.choices(TOKENS, k=chance.randint(0, 1))
    return " ".join(tokens)


def test_validity_agrees_with_bash():
    if subprocess.run(["bash", "-c", "((BASH_VERSINFO >= 5))"], env={"PATH": "/usr/bin:/bin"}).returncode:
        pytest.skip("needs bash 5")
    chance = random.Random(1)
    texts = [mutated(chance) for _ in range(400)]
    verdicts = {
        text: subprocess.run(["bash", "-n"], input=text.encode(), env={"PATH": "/usr/bin:/bin"}, capture_output=True)
        for text in texts
    }
    assert [text for text, done in verdicts.items() if is_valid(text) != (done.returncode == 0)] == []
