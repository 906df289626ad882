"""What the command's text does not show: names on disk, and what unknown code does to variables and input."""

import pytest

from guardsh.model.caller import Caller
from guardsh.system.host import Host
from tests.tables import ENVIRONMENT, rule_text, verdict_of

REFUSING = rule_text("refuse", "rec bad")


@pytest.mark.parametrize(
    ("name", "command", "decision"),
    [
        ("d/a bad", "for f in d/*; do rec $f; done", "refuse"),
        ("d/a\tbad", "cd d && set -- * && rec x$1", "refuse"),
        ("d/a bad c.log", "for f in d/*.log; do rec ${f##*/}; done", "refuse"),
        ("d/a bad c/e.log", "rec $(find d -name '*.log')", "refuse"),
        ("d/e/a bad", "find d -type f | xargs rec", "refuse"),
        ("d/a bad", "find d | while read -r f; do rec $f; done", "refuse"),
        ("d/a bad", r"find d -exec sh -c 'rec {}' \;", "refuse"),
        ("d/a bad", 'for f in d/*; do sh -c "rec $f"; done', "refuse"),
        ("d/a,bad", "IFS=,; for f in d/*; do rec $f; done", "refuse"),
        ("d/a;b", "eval rec d/*", "refuse"),
        ("d/a", "for f in d/*; do rec $f; done", "allow"),
        ("d/a bad", 'for f in d/*; do rec "$f"; done; rec d/*', "allow"),
        ("d/a bad", "for f in d/*.log; do rec $f; done", "allow"),
        ("d/e/a bad", "for f in d/*; do rec $f; done", "allow"),
        ("a bad", "for f in d/*; do rec $f; done", "allow"),
        ("d/a bad", r"IFS=$'\n'; for f in $(find d); do rec $f; done", "allow"),
        ("d/a bad", "find d -print0 | xargs -0 rec; find d | xargs -I{} rec {}", "allow"),
        ("d/a bad", "ssh host 'for f in d/*; do rec $f; done'", "allow"),
        ("d/a b.py", "find d -name '*.py' | xargs grep x; for f in d/*; do wc $f; cp $f $f.old; done", "allow"),
    ],
)
def test_a_name_on_disk_that_is_several_words(tmp_path, name, command, decision):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).touch()
    assert verdict_of(command, REFUSING, str(tmp_path), host=Host(Caller(ENVIRONMENT))).decision == decision


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ('. ./made; rec "$E"', "refuse"),
        ("source made && bash -c 'rec $E'", "refuse"),
        ('sh ./made; rec "$E"', "allow"),
        ('. ./made; E=own; rec "$E" ~ "$HOME"', "allow"),
        ('. ./made; "$E" --version; rm -r ~/.cache/pip', "allow"),
        ('. venv/bin/activate; rec "$E"', "allow"),
        ('. ./made; . venv/bin/activate; rec "$E"', "refuse"),
        ('n=$(cat f); ((n)); rec "$E"', "refuse"),
        ("p=python3 d=build; n=$(cat f); echo $((n + 1)); $p x.py; rm -r $d", "allow"),
        (r"""printf 'a\nb\n' | while read d; do ./build "$d"; rm -r "out/$d"; done""", "allow"),
        ('find . -name build -print0 | sort -z | while read -d \'\' d || [ -n "$d" ]; do rm -r "$d"; done', "allow"),
        ("ssh host 'mkdir -p d && cat >d/run && sh d/run' <<<make", "allow"),
        ("python3 - $(no || echo a) <<<'print(1)'", "allow"),
    ],
)
def test_after_code_that_is_not_known(command, decision):
    host = Host(Caller(ENVIRONMENT | {"E": "ok"}))
    assert verdict_of(command, REFUSING, host=host).decision == decision
