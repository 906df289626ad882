import os

import pytest

from guardsh.syntax import tree
from guardsh.syntax.parser import parse, parse_expansions
from tests.syntax.tables import DOUBTFUL, RUNS_BB
from tests.syntax.trees import nodes, shape

COMMANDS = {
    "a | b |& c": "Pipeline([a, b 2>&1, c], False)",
    "! a": "Pipeline([a], True)",
    "! time -p ! a": "Pipeline([a], False)",
    "time": "Pipeline([], False)",
    "a && b ||\n c": "AndOr(a, [[&&, b], [||, c]])",
    "a && b &": "Background(AndOr(a, [[&&, b]]))",
    "{ a; b & } 2>x": "Redirected(Sequence([a, Background(b)]), [2>x])",
    "((a) )": "Subshell(Subshell(a))",
    "(( a * $b ))": "ArithmeticCommand(« a * »·${b}·« »)",
    "if a; then b; elif c; then d; else e; fi": "If([[a, b], [c, d]], e)",
    "until a; do b; done": "While(True, a, b)",
    "for x; do a; done": "For(False, x, None, a)",
    "select x in; do a; done": "For(True, x, [], a)",
    "for ((;i;)) do a; done": "ArithmeticFor(«;i;», a)",
    "case x in a|b) ;& (c) d;;& e) f\nesac": "Case(x, [[[a, b], Sequence([]), ;&], [[c], d, ;;&], [[e], f, ;;]])",
    "[[ ! (a && -f b) || c < d ]]": "Conditional([[-n, [a]], [-f, [b]], [<, [c, d]]])",
    "[[ a =~ ^(b c)|'d'$ ]]": "Conditional([[=~, [a, ^(b c)|·«d»·$]]])",
    "f() (a) >x": "FunctionDefinition(f, Redirected(Subshell(a), [>x]))",
    "coproc a b": "Coprocess(COPROC, a b)",
    "coproc n (a)": "Coprocess(n, Subshell(a))",
    "x=1 y+=$z a b=2": "x:=1 y+:=${z} a b=2",
    "x[1 + 1]+=y": "x[1 + 1]+:=y",
    "x[1 + 1] y": "x[1 + 1] y",
    "x=(a [k]=b [c])": "x:=[[None, a], [k, b], [None, [c]]]",
    "x=(a)b": "x:=«(»·a·«)»·b",
    "local -a x=(a) y[1]=b 'z'=c": "local -a x:=[[None, a]] y[1]:=b «z»·=c",
    "command -p export x=$y": "command -p export x:=${y}",
    "eval x=(a $b)": "eval x=·«(»·a·« »·${b}·«)»",
    "a 2>&1 {fd}<>x 3&>>y <<<z >|w": "a 3 2>&1 'fd'<>x &>>y <<<z >|w",
    "a 99999999999>x": "a 99999999999 >x",
    "a <<-E <<'F'\n\t$x\n\tE\n$y\nF": 'a <<-"${x}·«\n»" <<«$y\n»',
}

WORDS = {
    "a\\ b'c'\"d\"": 'a·« »·b·«c»·"«d»"',
    "''": "«»",
    "a\\": "a·«\\»",
    '"\\a\\$\\"$"': '"«\\a$"$»"',
    '$"a"$': '«»·"«a»"·$',
    "$12$ab-$@": "${1}·2·${ab}·-·${@}",
    "${#}${##}${#x}${#x[@]}": "${#}·${##}·${#x}·${#x[@]}",
    "${!}${!x}${!x[@]}${!x@}": "${!}·${!x}·${!x[@]}·${!x *}",
    "${x:-a b}": "${x :- a b}",
    "\"${x:+a'b'}\"": "\"${x :+ a'b'}\"",
    "${x%%.*}": "${x %% .*}",
    "${x/#a\\//b/c}": "${x /# a·«/» b/c}",
    "${x////_}": "${x // / _}",
    "${x:1:2}": "${x : 1 2}",
    "${x:a?1:2:3}": "${x : a?1:2 3}",
    "${x@P}": "${x @ P}",
    "${x['k']^^}": "${x[«k»] ^^}",
    "${x y}": "${x bad x y}",
    "$((1+(2)))": "Arithmetic(«1+(2)», False)",
    "$[a[1]]": "Arithmetic(«a[1]», True)",
    "$()": "$(Sequence([]))",
    "`a \\`b\\``": "$(a $(b))",
    "a>(b)": "a·ProcessSubstitution(>, b)",
    "a@(b|$c d)e": "a@(b|·${c}· d)e",
    "$'\\t\\101\\x41\\cA\\q\\''": "«\tAA\x01\\q'»",
    "$'a\\0b'c": "«a»·c",
}


def argument(text):
    return parse(f": {text}", extglob=True).commands[0].words[1]


@pytest.mark.parametrize(("text", "expected"), COMMANDS.items())
def test_command(text, expected):
    assert [shape(command) for command in parse(text).commands] == [expected]


@pytest.mark.parametrize(("text", "expected"), WORDS.items())
def test_word(text, expected):
    assert shape(argument(text)) == expected


@pytest.mark.parametrize(
    ("text", "plain"),
    [("a-b", "a-b"), ("é", "é"), ("[", "["), ("a\\\nb", "ab"), ("a$", "a$"), ("'a'", None), ("~", None), ("a*", None)],
)
def test_plain(text, plain):
    assert argument(text).plain == plain


def test_escapes_give_bytes():
    assert os.fsencode(argument("$'\\xc3\\xa9\\u00e9\\xff'").pieces[0].text) == b"\xc3\xa9\xc3\xa9\xff"


def test_expansions_are_read_as_a_here_document():
    assert shape(parse_expansions("'$(a)' \"\\$b")) == '"«\'»·$(a)·«\' "$b»"'


def test_offsets_give_the_text_of_each_command():
    text = "é 'x'  >y && { b `c d` ; } <<E # z\n$(e ${f:-$(g)})\nE\n"
    spans = {text[node.start : node.end] for node in nodes(parse(text)) if isinstance(node, tree.Simple)}
    assert spans == {"é 'x'  >y", "b `c d`", "c d", "e ${f:-$(g)}", "g"}


@pytest.mark.parametrize("text", [*RUNS_BB, *DOUBTFUL, *COMMANDS])
def test_offsets_lie_within_the_text(text):
    for node in nodes(parse(text)):
        if isinstance(node, tree.Command | tree.RawWord):
            assert 0 <= node.start <= node.end <= len(text)


@pytest.mark.parametrize(
    ("text", "in_current_shell", "gives_reply"),
    [
        ("$(a)", False, False),
        ("`a`", False, False),
        ("${ a; }", True, False),
        ('"${\na\n}"', True, False),
        ("${| a; }", True, True),
    ],
)
def test_a_substitution_says_where_it_runs(text, in_current_shell, gives_reply):
    (node,) = (node for node in nodes(parse(f": {text}")) if isinstance(node, tree.CommandSubstitution))
    assert (node.in_current_shell, node.gives_reply) == (in_current_shell, gives_reply)
