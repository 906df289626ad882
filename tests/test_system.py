import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import guardsh
from guardsh.model.caller import Caller
from guardsh.system import bundling, quick_json
from guardsh.system import files as system
from guardsh.system.cores import map_on_cores
from guardsh.system.host import Host, NoDisk


@pytest.mark.parametrize(
    "path", ["", "a", "a/b/", "a//./b", "link", "link/c", "link/../d", "file/x", "missing/../a", "loop"]
)
def test_paths_come_out_as_os_path_has_them(tmp_path, path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("a/b")
    (tmp_path / "loop").symlink_to("loop")
    whole = f"{tmp_path}/{path}"
    assert system.real_path(whole) == os.path.realpath(whole)
    assert system.normal_path(whole) == os.path.abspath(whole)


def test_a_program_is_installed_by_its_name_or_in_a_folder_of_the_system_or_of_path():
    host = NoDisk(Caller({"PATH": "/opt/tools/:bin::."}))
    programs = ["git", "/opt/tools/git", "/usr/bin/git", "bin/git", "./git", "/git", "/tmp/git", "/usr/bin/../x/git"]
    assert [program for program in programs if host.is_installed(program)] == programs[:3]
    assert [program for program in programs if host.is_installed(program, also=())] == programs[:2]


def test_the_entries_of_a_folder(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "link").symlink_to("folder")
    host = Host(Caller({}))
    assert sorted(host.entries(str(tmp_path))) == [("folder", True), ("link", False)]
    assert host.entries(f"{tmp_path}/missing") == host.entries("\0") == []


@pytest.mark.parametrize("text", ["", "{", '{"a": 1} x', '{"a" 1}', '"\\x"', "[1,]"])
def test_broken_json_is_a_value_error_where_json_was_never_imported(text):
    code = "from guardsh.system.quick_json import loads\ntry: loads(sys.argv[1])\nexcept ValueError: sys.exit(7)"
    start = f"import sys; sys.path.append({str(Path(guardsh.__file__).parents[1])!r}); "
    assert subprocess.call([sys.executable, "-IS", "-c", start + code, text]) == 7


@pytest.fixture
def bundled(tmp_path):
    """A copy of the package with its bundle written, and a function that asks the copy for a constant."""
    shutil.copytree(Path(guardsh.__file__).parent, tmp_path / "guardsh", ignore=shutil.ignore_patterns("__pycache__"))

    def run(code):
        start = f"import sys; sys.path.append({str(tmp_path)!r}); from guardsh.system.bytecode import *; "
        return subprocess.check_output([sys.executable, "-ISB", "-c", start + code], text=True).split()

    assert run("from guardsh.system.bundling import *; print(write_bundle())") == ["True"]
    return lambda: run("use_bundle(); import guardsh.model.verdict as v; print(v.ALLOW, type(v.__loader__).__name__)")


def test_the_bundle_gives_way_to_a_changed_source(tmp_path, bundled):
    assert bundled() == ["allow", "_Importer"]
    with (tmp_path / "guardsh/model/verdict.py").open("a") as file:
        file.write('ALLOW = "changed"\n')
    assert bundled() == ["changed", "SourceFileLoader"]


def test_a_damaged_bundle_costs_only_time(tmp_path, bundled):
    (bundle,) = (tmp_path / "guardsh/__pycache__").glob("*.bundle")
    for content in (bundle.read_bytes()[:30_000], b"\xff" * 100, b""):
        bundle.write_bytes(content)
        assert bundled() == ["allow", "SourceFileLoader"]


def test_bundled_code_can_be_traced_to_its_first_line():
    code = bundling._lean(compile(Path(bundling.__file__).read_text(), "bundling.py", "exec"))
    for one in (code, *(constant for constant in code.co_consts if isinstance(constant, type(code)))):
        assert [line for line, *_ in one.co_positions()] == [one.co_firstlineno] * (len(one.co_code) // 2)


@pytest.mark.parametrize("count", [0, 1, 399, 1001])
def test_work_on_several_cores_keeps_its_order(count):
    assert list(map_on_cores(str, range(count))) == list(map(str, range(count)))


def test_work_that_a_fork_drops_is_done_all_the_same():
    parent = os.getpid()

    def work(number):
        return os._exit(1) if number > 900 and os.getpid() != parent else "x" * number

    assert list(map(len, map_on_cores(work, range(1000)))) == list(range(1000))


def test_an_error_in_a_fork_is_raised():
    with pytest.raises(ZeroDivisionError):
        list(map_on_cores(lambda number: 1 / (number - 777), range(1000)))


@pytest.mark.parametrize("value", [{"a": [1, 2.5, None, True, ("\u00e9\ud800\n",)]}, "", []])
def test_quick_json_writes_as_json_does(value):
    assert quick_json.dumps(value) == json.dumps(value)
