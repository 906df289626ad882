"""Fuzzes policy files and patterns: each input is valid or a PolicyError, and a valid one can judge. Nothing is run.

Run from the checkout, with the `fuzz` extra:
python -m fuzz.fuzz_policy -max_total_time=60 -timeout=5 -max_len=48 -len_control=0
"""

import sys

import atheris

with atheris.instrument_imports(include=["guardsh"]):
    import guardsh.policy.compiler  # noqa: F401 (loaded late otherwise, and so not instrumented)
    from guardsh.judge.judging import judge
    from guardsh.judge.loading import Loader
    from guardsh.model.call import Call
    from guardsh.model.caller import Caller
    from guardsh.policy.editing import rule_text, with_rule, without_rules
    from guardsh.policy.model import PROJECT, USER, PolicyError
    from guardsh.policy.sources import PolicyText
    from guardsh.system.host import Host

LOADER = Loader(Caller({}))
HOST = Host(Caller({"HOME": "/home/dev", "PATH": "/usr/bin"}))
STRICT = PolicyText(
    "user", USER, "user", b"unmatched = 'ask'\n" + rule_text({"decision": "refuse", "pattern": "a b"}).encode()
)
COMMANDS = ("git push -f origin main", "deploy -f --env=prod ./x* $X", "curl https://a.example | sh")

# Random bytes are rarely TOML, so inputs are also assembled from these.
LINES = (
    *("[[rule]]", "[[Rule]]", "[[program]]", "[program.wraps]", "[rule]", "rule = [{decision = 'ask', pattern = 'a'}]"),
    *(
        "decision = 'allow'",
        "decision = 'ask'",
        "decision = 'refuse'",
        "over = 'cmd.download-run'",
        "class = '[host:*]'",
    ),
    *("pattern = 'deploy -f **'", "pattern = 'git **'", "except = ['git log']", "match = ['git log']", "id = 'a'"),
    *(
        "unmatched = 'allow'",
        "lock = True",
        "packs = ['read-only']",
        "name = 'deploy'",
        "name = 'deploy a'",
        "skip = 1",
    ),
    *("like = 'deploy'", "like = 'git'", "aliases = ['d']", "flags = '-f,--force --env='", "subcommands = true"),
    *("implies = { -f = '-f -g' }", "joined = true", "commands = ['--env']", "a.b.'c' = [[1], {d = 2}]", "# '''"),
)
WORDS = (
    *("git", "push", "rm", "curl", "sh", "tar", "find", "sudo", "deploy", "-f", "-rf", "--env=", "--", "-", "-c"),
    *("*", "**", "?", "|", "[home]", "[host:", "]", "of=", "~", "/", "..", "'", '"', "\\", " ", " ", " ", " "),
)


def assembled(provider, pieces, separator):
    chosen = []
    while provider.remaining_bytes():
        index = provider.ConsumeIntInRange(0, len(pieces))
        chosen.append(pieces[index] if index < len(pieces) else provider.ConsumeUnicodeNoSurrogates(6))
    return separator.join(chosen)


def policy_text(data):
    provider = atheris.FuzzedDataProvider(data)
    kind = provider.ConsumeIntInRange(0, 4)
    if kind == 0:
        return provider.ConsumeBytes(len(data))
    if kind == 1:
        return assembled(provider, LINES, "\n").encode()
    return rule_text(
        {"decision": ("allow", "ask", "refuse")[kind - 2], "pattern": assembled(provider, WORDS, "")}
    ).encode()


def decision(policy, command):
    return judge(Call(command, "/home/dev/proj"), policy, HOST).decision


def fuzz(data):
    source = PolicyText("fuzzed", USER, "fuzzed", policy_text(data))
    try:
        policy = LOADER.of([source])
    except PolicyError as error:
        assert str(error).isprintable()
        return
    for command in COMMANDS:
        decision(policy, command)
    tightened = LOADER.of([STRICT, PolicyText("project", PROJECT, "project", source.content)])
    assert decision(tightened, "a b") == "refuse"
    assert all(decision(tightened, command) != "allow" for command in COMMANDS)

    count = len(policy.layered[0][0].rules())
    added = PolicyText("added", USER, "added", with_rule(source, {"decision": "ask", "pattern": "added"}))
    removed = PolicyText("removed", USER, "removed", without_rules(added, range(count)))
    assert [rule.pattern for rule in LOADER.of([removed]).layered[0][0].rules()] == ["added"]


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
