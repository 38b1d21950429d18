from hypothesis import given
from hypothesis import strategies as st

from hive_desktop.formats import lessons


def lesson(title, problem="", solution=""):
    return lessons.parse(lessons.entry("2026-01-02", title, "", problem, solution, []))[0]


def test_an_entry_has_hive_vaults_layout():
    assert lessons.entry("2026-01-02", "Stale cache", "Deploy", "500s", "Flush", ["#ops", "two words"]) == (
        "\n### [2026-01-02] Stale cache\n**Context:** Deploy\n**Problem:** 500s\n**Solution:** Flush\n"
        "**Tags:** `#ops` `#two-words`\n"
    )


def test_only_dated_headings_outside_code_are_lessons():
    text = (
        "---\nid: x\n---\n# Lessons\n"
        "### [2026-01-02] One\nbody\n#### Detail\n```\n### [2026-01-03] Example\n```\n"
        "### Undated\nother\n### [2026-01-04] Two\n**Tags:** `#a` `#b`\n"
    )
    one, two = lessons.parse(text)
    assert (one.heading, one.line) == ("[2026-01-02] One", 5)
    assert one.text.endswith("Example\n```")
    assert (two.title, two.tags) == ("Two", ["a", "b"])


def test_code_in_a_field_is_kept_as_it_was_given():
    code = "```sh\n# a comment\nmake\n```"
    assert lesson("Build", solution=code).text.endswith(f"**Solution:** \n{code}")


FIELD = st.lists(
    st.sampled_from(
        ["\n", "\r", "```", "~~~~", "### [2020-01-01] forged", "# x", "<!--", "<pre>", "---", "- ", " ", "a"]
    ),
    max_size=8,
).map("".join)


@given(FIELD, FIELD, FIELD)
def test_no_field_can_forge_a_lesson_or_hide_the_next(context, problem, solution):
    text = lessons.entry("2026-01-02", "First\nline ##", context, problem, solution, [])
    text += lessons.entry("2026-01-02", "Second", "", "", "", [])
    assert [each.title for each in lessons.parse(text)] == ["First line", "Second"]


def test_a_reworded_lesson_is_recognised_and_an_unrelated_one_is_not():
    older = [lesson("Pin the Node version", "CI broke"), lesson("Redis cache is stale after deploy", "500s")]
    assert lessons.most_similar(lesson("Stale Redis cache on deploys"), older) == older[1]
    assert lessons.most_similar(lesson("Deploy needs a migration lock", "Two ran at once"), older) is None
