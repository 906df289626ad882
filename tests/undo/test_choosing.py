"""What the words after `guardsh undo` select, and what it says of earlier saves."""

import pytest


def test_a_path_alone_comes_from_the_newest_save_that_holds_it(project):
    project.make("mkdir d; echo one > d/a; echo b > d/b; echo c > c")
    for command in ("echo two > d/a", "rm -r d", "rm c"):
        project.shell(command)
    assert [save["command"] for save in project.saves("d/a")] == ["rm -r d", "echo two > d/a"]
    assert "+two" in project.undo("--diff", "d/a")
    project.undo("d/a")
    assert sorted(project.tree()) == ["d", "d/a"] and project.text("d/a") == "two\n"
    project.undo(str(project.project / "c"), cwd="/")
    assert project.text("c") == "c\n"
    assert "none holds such a file" in project.undo("never", status=1)


def test_a_file_named_like_the_start_of_an_id_is_that_file(project):
    project.make("touch other")
    project.shell("rm other")
    [save] = project.saves()
    name = save["id"][:2]
    project.make(f"touch {name}")
    project.shell(f"rm {name}")
    project.undo(name)
    assert sorted(project.tree()) == [name]
    project.undo(save["id"][:7].upper())
    assert "other" in project.tree()


@pytest.mark.parametrize("words", [["--forget", ""], ["--forget", "./a"], [""], ["--forget", "--all", ""]])
def test_an_empty_or_wrong_id_selects_nothing(project, words):
    project.make("touch a")
    project.shell("rm a")
    [save] = project.saves()
    assert project.run("undo", *words).returncode in (1, 2)
    assert (project.saves(), project.tree()) == ([save], {})


def test_a_file_that_is_still_gone_is_named_once_with_its_newest_copy(project):
    for name, text in (("a", "older"), ("a", "newer"), ("b", "last")):
        project.make(f"echo {text} > {name}")
        project.shell(f"rm {name}")
    _, newer, older = project.saves()
    said = project.undo()
    assert f"guardsh undo {newer['id']}" in said and older["id"] not in said


def test_a_difference_shows_a_last_line_end_and_folders(project):
    project.make("printf a > a; mkdir -p d/empty d/closed; touch d/closed/b; chmod 700 d/closed")
    project.shell("echo a > a; rm -r d; mkdir -p -m 755 d/closed")
    said = project.undo("--diff")
    assert "-a\n+a\n\\ No newline at end of file\n" in said
    assert "d/empty: an empty folder comes back" in said and "d/closed: mode drwxr-xr-x becomes drwx------" in said
