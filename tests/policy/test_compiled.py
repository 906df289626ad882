import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from guardsh.judge import loading
from guardsh.policy import model, sources, store
from guardsh.system.process import this_caller
from tests.policy.conftest import rule, write

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs to give files to another account")


def compiled_files(layers):
    return sorted(layers.root.rglob(f"*.{sys.implementation.cache_tag}"))


def is_fresh(layers, layer="user"):
    return dict(loading.compiled_states(this_caller(layers.environment), str(layers.project)))[str(layers.path(layer))]


def patterns(policy):
    return [one.pattern for one in policy.all_rules()]


@pytest.fixture
def compiled(layers):
    layers.write(user=rule("refuse", "touch a")).load(write_compiled=True)
    assert is_fresh(layers)
    return compiled_files(layers)[0]


def test_only_written_when_asked_and_never_into_a_project(layers):
    layers.write(node="", user="", project="").load()
    assert compiled_files(layers) == []
    layers.load(write_compiled=True)
    assert {path.parent for path in compiled_files(layers)} == {
        layers.node / ".compiled",
        layers.user / ".compiled",
        layers.root / "cache" / "guardsh" / "projects",
    }
    assert all(is_fresh(layers, layer) for layer in ("node", "user", "project"))


def test_a_change_of_the_same_size_and_time_is_seen(layers, compiled):
    before = layers.path("user").stat()
    layers.write(user=rule("refuse", "touch b"))
    os.utime(layers.path("user"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not is_fresh(layers)
    assert patterns(layers.load()) == ["touch b"]


def test_a_change_in_an_earlier_files_tables_is_seen(layers):
    table = "[[program]]\nname = 'deploy'\nflags = '{}'"
    layers.write(node=table.format("-y,--force"), user=rule("ask", "deploy --force", "match = ['deploy -y']"))
    layers.load(write_compiled=True)
    with pytest.raises(model.PolicyError, match="does not match"):
        layers.write(node=table.format("-y --force")).load()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"touch a", b"touch z")),
        lambda path: path.chmod(0o664),
        lambda path: path.chmod(0o646),
        lambda path: (path.unlink(), os.mkfifo(path)),
        lambda path: path.symlink_to(path.rename(path.with_name("elsewhere"))),
        pytest.param(lambda path: os.chown(path, 54321, 54321), marks=as_root),
    ],
)
def test_a_damaged_or_foreign_file_is_passed_over_and_replaced(layers, compiled, spoil):
    spoil(compiled)
    assert not is_fresh(layers)
    assert patterns(layers.load(write_compiled=True)) == ["touch a"]
    assert is_fresh(layers)


@pytest.mark.parametrize("block", [lambda path: path.write_text(""), lambda path: path.symlink_to(path.parent.parent)])
def test_failure_to_write_is_silent(layers, block):
    layers.write(user=rule("refuse", "touch a"))
    block(layers.user / ".compiled")
    (layers.root / "cache").write_text("")
    assert patterns(layers.load(write_compiled=True)) == ["touch a"]
    assert compiled_files(layers) == []


@pytest.mark.parametrize("layer", ["node", "user"])
def test_what_cannot_be_compiled_in_place_goes_to_the_cache(layers, layer):
    layers.write(**{layer: rule("refuse", "cat package-lock.json", "id = 'lock'")})
    layers.path(layer).with_name(".compiled").write_text("")
    layers.load(write_compiled=True)
    assert is_fresh(layers, layer)
    assert patterns(layers.write(**{layer: rule("refuse", "touch b")}).load()) == ["touch b"]


@pytest.mark.parametrize(
    "binding",
    [
        "lock = true",
        "\ufeffLOCK=true\r\n",
        "# a\n\t'lock' = true",
        '"l\\u006fck" = true',
        '"\\U0000006cock" = true',
        "syslog = true",
        "[ fleet ]\nserver = 'nats://127.0.0.1'\nsigners = '/signers'",
        "fleet = { server = 'nats://127.0.0.1', signers = '/signers' }",
    ],
)
def test_a_node_that_binds_its_accounts_takes_nothing_from_their_cache(layers, binding):
    layers.write(node=rule("refuse", "touch a"))
    (layers.node / ".compiled").write_text("")
    layers.load(write_compiled=True)
    source = sources.read_source(str(layers.path("node")), "node", str(layers.node))
    *_, slot = store.slots_of(source, store.shipped()["digest"], this_caller(layers.environment))
    assert slot.write(slot.read() | {"stops": {}})
    assert patterns(layers.load()) == []
    write(layers.node / "policy.d" / "later.toml", binding)
    assert patterns(layers.load()) == ["touch a"]


@pytest.mark.parametrize(("source", "umask", "expected"), [(0o600, 0, 0o600), (0o666, 0, 0o644), (0o644, 0o77, 0o644)])
def test_it_is_as_readable_as_its_source(layers, source, umask, expected):
    layers.write(node="").path("node").chmod(source)
    before = os.umask(umask)
    try:
        layers.load(write_compiled=True)
    finally:
        os.umask(before)
    (path,) = compiled_files(layers)
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (expected, 0o755)


@pytest.mark.parametrize("shape", ["tool{} run **", "tool run job{} **"])
def test_of_many_rules_only_those_mentioned_are_built(layers, monkeypatch, shape):
    layers.write(user="".join(rule("refuse", shape.format(number)) for number in range(1000, 2000)))
    layers.load(write_compiled=True)
    built = []
    monkeypatch.setattr(model, "Rule", lambda **fields: built.append(fields["pattern"]))
    command = shape.format(1234)
    layers.load().rules_for(command.split()[0], command)
    assert built == [command]


def run_python(code, folder, environment):
    arguments = [sys.executable, "-I", "-S", "-B", "-c", f"import sys; sys.path.insert(0, {str(folder)!r}); {code}"]
    return subprocess.run(arguments, env=environment, capture_output=True, text=True, check=True).stdout.split()


def test_loading_from_compiled_form_imports_nothing_slow(tmp_path):
    shutil.copytree(store.PACKAGE, tmp_path / "guardsh", ignore=shutil.ignore_patterns(".compiled", "__pycache__"))
    shutil.copytree(store.policies_folder(), tmp_path / "guardsh" / "policies", dirs_exist_ok=True)
    write(tmp_path / "config" / "guardsh" / "policy.toml", rule("refuse", "touch a", "match = ['touch a']"))
    environment = {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    code = (
        "import guardsh.judge.loading as l, guardsh.system.process as p; "
        "l.load(p.this_caller(), None, write_compiled=True); print(*sys.modules)"
    )
    slow = {"tomllib", "re", "typing", "collections"}
    assert slow <= set(run_python(code, tmp_path, environment))
    assert not slow & set(run_python(code, tmp_path, environment))
    with Path(tmp_path, "guardsh", "policies", "packs", "secrets.toml").open("a") as pack:
        pack.write("\n")
    assert slow <= set(run_python(code, tmp_path, environment))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(path.read_bytes().replace(b"--recursive", b"--recursivE")),
        lambda path: path.write_bytes(path.read_bytes()[:-100]),
        lambda path: path.unlink(),
    ],
)
def test_damage_to_the_shipped_bundle_during_a_run_changes_nothing(tmp_path, monkeypatch, spoil):
    slot = store.Slot(str(tmp_path), "shipped", b"key", tmp_path.stat())
    monkeypatch.setattr(store, "_shipped_slot", lambda: slot)
    built = store.Bundle().load()
    loaded = store.Bundle().load()
    assert isinstance(loaded["tables"], store.Shelf)
    assert loaded["tables"]["git"] == built["tables"]["git"]
    spoil(Path(slot.path))
    assert model.Policy(loaded).catalog.program("rm").flag("--recursive")
    assert store.Bundle().is_fresh()
