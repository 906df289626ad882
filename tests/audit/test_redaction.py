import gzip
import json
import random
from pathlib import Path

import pytest

import guardsh
from guardsh.audit.clues import may_hold_secret
from guardsh.audit.redaction import Redaction
from guardsh.audit.secrets.search import SecretSearch
from tests.audit.examples import SECRET, WITH_PLAIN_WORD, WITH_SECRET

CORPUS = Path(__file__).parents[3] / "shared/corpus/agents.jsonl.gz"


def redacted(command, **environment):
    return Redaction(command, environment).text


@pytest.mark.parametrize("template", WITH_SECRET)
def test_a_secret_is_suspected_and_removed(template):
    command = template.replace("§", SECRET)
    assert may_hold_secret(command, {})
    assert "hunter2" not in redacted(command)


@pytest.mark.parametrize("template", WITH_PLAIN_WORD)
def test_a_plain_word_is_known_by_its_place(template):
    assert redacted(template.replace("§", "plumtree")) == template.replace("§", "REDACTED")


@pytest.mark.parametrize("command", ['mysql "-p${X%/}"', "c=mysql; $c -p$X", "f() { mysql -p$1; }; f $X"])
def test_a_value_that_lands_in_a_secrets_place_is_hidden_in_json(command):
    shown = json.dumps(guardsh.check(command, env={"X": "plumtree"}, policy=[]).as_json())
    assert "-pREDACTED" in shown
    assert "plumtree" not in shown


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("TOKEN=abc make; ls", "TOKEN=REDACTED make; ls"),
        ("TOKEN=abc;ls", "TOKEN=REDACTED;ls"),
        ("TOKEN='a b' make", "TOKEN='REDACTED' make"),
        ('TOKEN="abc$(touch "x y")def" make', 'TOKEN="REDACTED$(touch "x y")REDACTED" make'),
        ("TOKEN=abc`touch x` make", "TOKEN=REDACTED`touch x` make"),
        (
            "curl -H 'Authorization: Bearer abc' https://a.test",
            "curl -H 'Authorization: Bearer REDACTED' https://a.test",
        ),
        ("curl 'https://a.test/?token=abc&page=2'", "curl 'https://a.test/?token=REDACTED&page=2'"),
        ("git push https://me:abc@a.test/x main", "git push https://me:REDACTED@a.test/x main"),
        ("mysql -u root -pabc app", "mysql -u root -pREDACTED app"),
        ("TOKENS=(plum 'a b'); ls", "TOKENS=(REDACTED 'REDACTED'); ls"),
        ("PASSWORDS+=( plum ); ls", "PASSWORDS+=( REDACTED ); ls"),
        ("IFS= read -r DB_PASS <<< plum", "IFS= read -r DB_PASS <<< REDACTED"),
        ("echo plum | vercel env add A", "echo REDACTED | vercel env add A"),
        ("jq --arg password plum . a", "jq --arg password REDACTED . a"),
        ("""python -c 'smtp.login("me", "plum")'""", """python -c 'smtp.login("me", "REDACTED")'"""),
        ("""node -e 'db.authenticate(me, "plum")'""", """node -e 'db.authenticate(me, "REDACTED")'"""),
        ("""python -c 'u.check_password("plum")'""", """python -c 'u.check_password("REDACTED")'"""),
        ("""node -e 'page.fill("#password", "plum")'""", """node -e 'page.fill("#password", "REDACTED")'"""),
    ],
)
def test_only_the_secret_goes(command, expected):
    assert redacted(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "TOKEN=$(cat file) make",
        "TOKEN= make all",
        'curl -H "Authorization: Bearer $TOKEN" https://a.test',
        "docker run -e 'TOKEN=${TOKEN}' app",
        """echo "password='"; touch x; echo "'\"""",
        "echo '-----BEGIN PRIVATE KEY-----'\ntouch x\necho '-----END PRIVATE KEY-----'",
        "echo -----BEGIN PRIVATE KEY-----\nsync\necho -----END PRIVATE KEY-----",
        "tool --password-file secrets/db --no-password x",
        "SECRET=/home/dev; ls $SECRET",
        "ssh -i ~/.ssh/id_key host; tool --key server.pem",
        "grep -rn password src",
        "printf -v greeting %s hello",
        "su - app <<EOF\nmake clean\nEOF",
        "(cd app; make) | sudo -S tee log",
        """php -r 'new PDO("sqlite:a.db"); new PDO($dsn, $user, $word);'""",
        """expect -c 'expect "password:"; interact; expect "$ "; send "make\\r"'""",
        """psql -c "INSERT INTO users (name, password) VALUES ('bob', NULL)\"""",
        "echo 'a row is identified by its key'",
        """python -c 'input("Password: "); print("done")'""",
        "grep JsonFieldHasKeyTestCase; echo key base64.b64encode",
        "git show 8a1b022f6c0d4e5f9a7b3c2d1e0f9a8b7c6d5e4f; ls 3f2504e0-4f89-11d3-9a0c-0305e82c3301",
        "cat /var/folders/zz/Xk9Qw3Lp7Zt2Vb8Nm4Rc6Yd1/T/x newBaseDir/Data/NewDataCopy",
        "grep Qwen2VLForConditionalGeneration Meta-Llama-3-8B-Instruct/config.json",
        "echo sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=",
        "echo dG91Y2ggc29tZS9tYXJrZXIgMTIzNDU2Nzg5MA== | base64 -d",
        "mkdir -p build; mysql -p app",
        "docker run -u 1000:1000 -p 80:80 app",
        "git clone ssh://git@a.test:22/x",
        "pytest tests/test_token.py::test_password_reset",
        "python -c 'sorted(x, key=len); token = lexer.next(); f(max_tokens=4096)'",
        "npm_config_registry_fallback=x pip install flask-sqlalchemy-extras",
    ],
)
def test_code_and_ordinary_words_stay(command):
    assert redacted(command) == command


def test_an_inherited_secret_is_known_by_its_value():
    environment = {"DEPLOY_TOKEN": "opensesame", "EDITOR": "vim-nox"}
    assert may_hold_secret("vim-nox opensesame", environment)
    assert redacted("vim-nox opensesame", **environment) == "vim-nox REDACTED"


@pytest.mark.parametrize(
    ("command", "environment", "part"),
    [
        ("send $API_KEY", {"API_KEY": SECRET}, f"send {SECRET}"),
        ("send $API_KEY", {"API_KEY": f"it's {SECRET}"}, f"send 'it'\\''s {SECRET}'"),
        (f"TOKEN={SECRET}; send $TOKEN", {}, f"send {SECRET}"),
        ("mysql -p$P; send $P", {"P": SECRET}, f"send {SECRET}"),
        ("bash script", {}, f"send {SECRET}{SECRET}"),
        ("send ${API_KEY:3}", {"API_KEY": SECRET}, f"send {SECRET[3:]}"),
        ("send $API_KEY", {"API_KEY": "my hunter2 phrase"}, "send my hunter2 phrase"),
    ],
)
def test_expanded_parts_are_redacted(command, environment, part):
    assert "hunter2" not in Redaction(command, environment).hide(part)


@pytest.mark.parametrize(
    "command", ["git status && pwd", "ls -la | grep key", "cat <<E\ndef f():\n  pass\nE", "curl -s x"]
)
def test_ordinary_commands_are_not_suspected(command):
    assert not may_hold_secret(command, {"PWD": "/", "HOME": "/home/dev"})


def test_the_cheap_test_misses_nothing_in_mutated_commands():
    generator = random.Random(1)
    scraps = [*" \t\n'\"\\=:-_.;|é/@$", "", "x", "X", "9"]
    for _ in range(4000):
        text = generator.choice(WITH_SECRET).replace("§", SECRET)
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(text))
            text = text[:at] + generator.choice(scraps) + text[at + generator.randint(0, 2) :]
        assert may_hold_secret(text, {}) or not SecretSearch(text).spans, text


@pytest.mark.skipif(not CORPUS.exists(), reason="no corpus")
def test_the_cheap_test_misses_nothing_in_real_commands():
    with gzip.open(CORPUS, "rt") as lines:
        for line in list(lines)[::20]:
            command = json.loads(line)["command"]
            assert may_hold_secret(command, {}) or not SecretSearch(command).spans, command
