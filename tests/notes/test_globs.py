import pytest

from hive_desktop.text import globs


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("adr-*", "a/b/ADR-1.md", True),
        ("old/*.md", "a/old/b.md", True),
        ("./old//*.md", "old/b.md", True),
        ("old/*.md", "old/deep/b.md", False),
        ("old/**/*.md", "old/b.md", True),
        ("old/**", "old/deep/b.md", True),
        ("old", "old/b.md", False),
        ("CAFÉ.*", "cafe\u0301.md", True),
        ("*", ".hidden", True),
        ("[a-c]?.md", "b1.md", True),
        ("[!a].md", "a.md", False),
        ("[^a].md", "b.md", False),
        ("[[:alpha:]].md", "b.md", False),
        ("[[]draft]*", "[draft] plan.md", True),
        ("\\*", "\\a", True),
        ("{a,b}.md", "a.md", False),
        ("*a" * 90 + "b", "a" * 250, False),
        ("**/a/" * 39 + "b", "a/" * 500 + "a", False),
    ],
)
def test_a_file_pattern_matches_the_end_of_a_path(pattern, path, expected):
    assert globs.file_matcher(pattern)(path) is expected


@pytest.mark.parametrize(
    "name", ["!a", "#a", "-a", "~a", "{a,b}", "a|b", "@(a)", "[a", " a ", "a^b:c", "<1-2>"]
)
def test_what_other_glob_dialects_treat_as_special_stands_for_itself(name):
    assert globs.matches(name, f"folder/{name}")
    assert globs.file_matcher(name)(f"folder/{name}")
    assert not globs.matches(name, "a")


@pytest.mark.parametrize("path", ["/home/me/src/a.py", "../src/a.py", "./src/a.py", "C:\\me\\src\\a.py"])
def test_a_callers_path_need_not_be_in_normal_form(path):
    assert globs.matches("**/src/*.py", path)


def test_an_empty_pattern_matches_nothing():
    assert not globs.matches("", "a")
    assert not globs.matches("/", "a")
