import functools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_desktop.queries.bases.views.definition import view_names
from hive_desktop.queries.bases.views.running import run_base
from hive_desktop.queries.errors import NotEvaluated, OverLimit
from hive_desktop.queries.markdown import as_markdown
from hive_desktop.queries.results import Window
from tests.fuzz.views import CHECKS

BOOKS = {
    "Books/Dune.md": "---\nrating: 9\nshelf: sf\nread: true\ndue date: 2026-03-01\nauthor: '[[Herbert]]'\n---\n",
    "Books/emma.md": "---\nrating: 7\nshelf: classics\nread: false\ndue date: 2026-01-10\n---\n",
    "Books/Part 10.md": "---\nrating: 7\nshelf: sf\nread: true\nauthor: '[[People/Herbert|Frank]]'\n---\n",
    "Books/Part 2.md": "---\nrating: 2\nshelf: 5\n---\n",
    "Books/Unrated.md": "---\nrating:\n---\n",
    "People/Herbert.md": "",
    "cover.png": "",
}
IN_BOOKS = 'filters: file.inFolder("Books")\n'


@pytest.fixture
def run(context_of):
    context = context_of(BOOKS)

    def run(source, view="", window=Window()):  # noqa: B008
        return run_base(
            source, context, this=context.vault.file("People/Herbert.md"), view=view, window=window
        )

    return run


def view(*options, head=IN_BOOKS, kind="table"):
    return head + f"views:\n  - type: {kind}\n    name: V\n" + "".join(f"    {each}\n" for each in options)


def by(name, direction="ASC"):
    return f"{{property: {name}, direction: {direction}}}"


def names(result):
    return ", ".join(row.path.rpartition("/")[2].removesuffix(".md") for row in result.rows)


def test_a_base_with_no_views_lists_every_file_by_name(run):
    for source in ("", "\ufeff\r\n", "views: []", "# nothing yet"):
        result = run(source)
        assert names(result) == "cover.png, Dune, emma, Herbert, Part 2, Part 10, Unrated"
        assert (result.columns, result.notices) == (["file name"], [])
        assert result.which_view == "This is the view 'Table'."
        assert result.rows[1].cells[0].text == "[[Dune]]"


def test_excluded_files_are_no_rows(context_of):
    context = context_of(BOOKS | {".obsidian/app.json": '{"userIgnoreFilters": ["Books/"]}'})
    assert names(run_base("", context, this=None, window=Window())) == "cover.png, Herbert"


def test_filters_nest_and_those_of_the_base_apply_too(run):
    for written, expected in {
        "rating > 7": "Dune",
        "{and: [rating > 2, read]}": "Dune, Part 10",
        "{or: [rating == 2, {and: [read, rating < 9]}]}": "Part 2, Part 10",
        "{not: [read, rating == 2]}": "emma, Unrated",
        "{not: [{not: [read]}]}": "Dune, Part 10",
        "{or: [{and: []}, read]}": "Dune, Part 10",
        "{or: []}": "Dune, emma, Part 2, Part 10, Unrated",
        "author == this": "Dune, Part 10",
        "false": "",
    }.items():
        assert names(run(view(f"filters: {written}"))) == expected, written


def test_the_first_syntax_for_an_empty_property_is_read_and_pointed_out(run):
    assert names(run(view("filters: empty(rating)"))) == "Unrated"
    result = run(view("filters: not(empty(note.author))"))
    assert names(result) == "Dune, Part 10" and "`!note.author.isEmpty()`" in result.notices[0]


def test_columns_are_property_ids_with_display_names(run):
    head = IN_BOOKS + (
        "formulas: {per cent: rating * 10}\n"
        "properties: {rating: {displayName: Stars}, note.shelf: {displayName: Where}}\n"
        "display: {file.ext: Kind}\n"
    )
    result = run(view("order: [note.rating, shelf, due date, formula.per cent, file.ext, a-b]", head=head))
    assert result.columns == ["Stars", "Where", "due date", "per cent", "Kind", "a-b"]
    assert [cell.text for cell in result.rows[0].cells] == ["9", "sf", "2026-03-01", "90", "md", ""]


def test_sorting(run):
    for written, expected in {
        by("rating"): "Part 2, emma, Part 10, Dune, Unrated",
        by("rating", "DESC"): "Dune, emma, Part 10, Part 2, Unrated",
        "{column: note.rating, direction: DESC}": "Dune, emma, Part 10, Part 2, Unrated",
        f"{by('rating')}, {by('file.name', 'DESC')}": "Part 2, Part 10, emma, Dune, Unrated",
        by("due date", "DESC"): "Dune, emma, Part 2, Part 10, Unrated",
        by("read"): "emma, Part 2, Unrated, Dune, Part 10",
    }.items():
        assert names(run(view(f"sort: [{written}]"))) == expected, written
    assert names(run(view(f"sort: [{by('nobodys', 'DESC')}]", head=""))) == names(run(""))


def test_every_window_is_a_slice_of_one_plain_sort(context_of):
    notes = {f"{n:02}.md": {"a": n * 7 % 3 or None, "b": n * 5 % 4 or None} for n in range(24)}
    context = context_of(
        {path: f"---\na: {each['a'] or ''}\nb: {each['b'] or ''}\n---\n" for path, each in notes.items()}
    )
    expected = sorted(notes, key=lambda path: (-(notes[path]["a"] or 0), notes[path]["b"] or 9))[:20]
    source = view(f"sort: [{by('a', 'DESC')}, {by('b')}]", "limit: 20", head="")
    for offset in range(23):
        result = run_base(source, context, this=None, window=Window(offset, 3))
        assert ([row.path for row in result.rows], result.total) == (expected[offset : offset + 3], 20)


def test_the_limit_comes_before_the_groups_and_summaries(run):
    options = f"groupBy: {by('shelf')}", f"sort: [{by('rating', 'DESC')}]", "order: [rating]"
    source = view(*options, "summaries: {rating: Sum}", "limit: 3")
    assert [(row.group, row.cells[0].value) for row in run(source).rows] == [
        ("classics", 7),
        ("sf", 9),
        ("sf", 7),
    ]
    for window, expected in {
        Window(): {"classics": 7, "sf": 16, None: 23},
        Window(2, 1): {"sf": 16, None: 23},
    }.items():
        assert {each.group: each.cell.value for each in run(source, window=window).summaries} == expected


def test_groups_are_of_equal_values_and_the_one_with_none_is_last(run):
    for direction in ("ASC", "DESC"):
        result = run(view(f"groupBy: {by('author', direction)}"))
        assert [row.group for row in result.rows] == ["[[Herbert]]"] * 2 + [""] * 3
    result = run(view(f"groupBy: {by('rating', 'DESC')}"))
    assert [row.group for row in result.rows] == ["9", "7", "7", "2", ""]
    assert "**None**" in as_markdown(result)


def test_summaries(run):
    head = IN_BOOKS + "summaries: {Rows: values.length, Broken: 'values[0].lower()'}\n"
    for (column, name), expected in {
        ("rating", "Average"): "6.25",
        ("rating", "Min"): "2",
        ("rating", "Max"): "9",
        ("rating", "Sum"): "25",
        ("rating", "Range"): "7",
        ("rating", "Median"): "7",
        ("rating", "Stddev"): "2.59",
        ("shelf", "Sum"): "5",
        ("read", "Sum"): "",
        ("due date", "Earliest"): "2026-01-10",
        ("due date", "Latest"): "2026-03-01",
        ("read", "Checked"): "2",
        ("read", "Unchecked"): "1",
        ("read", "Empty"): "2",
        ("read", "Filled"): "3",
        ("shelf", "Unique"): "4",
        ("rating", "Rows"): "5",
    }.items():
        (summary,) = run(
            view(f"order: [{column}]", f"summaries: {{note.{column}: {name}}}", head=head)
        ).summaries
        assert (summary.name, summary.cell.text) == (name, expected)
    (broken,) = run(view("order: [rating]", "summaries: {rating: Broken}", head=head)).summaries
    assert broken.cell.text.startswith("Error: ")
    span = "formulas: {span: \"date('2026-03-01') - date('2026-01-10')\"}\n"
    result = run(view("order: [due date, formula.span]", "summaries: {due date: Range}", head=span))
    assert result.summaries[0].cell == result.rows[0].cells[1]


def test_a_fault_in_one_file_is_shown_or_counted(run):
    head = IN_BOOKS + "formulas: {loud: shelf.lower()}\n"
    cells = [row.cells[0] for row in run(view("order: [formula.loud]", head=head)).rows]
    assert [cell.text.startswith("Error: ") for cell in cells] == [False, False, True, False, False]
    for options, expected, step in [
        (["filters: {not: ['formula.loud == \"sf\"']}"], "emma, Unrated", "The filter"),
        ([f"sort: [{by('formula.loud')}]"], "emma, Dune, Part 10, Part 2, Unrated", "Sorting by 'loud'"),
        ([f"groupBy: {by('formula.loud')}"], "emma, Dune, Part 10, Part 2, Unrated", "Grouping by 'loud'"),
        (["order: [formula.loud]", "summaries: {formula.loud: Filled}"], None, "The Filled of 'loud'"),
    ]:
        result = run(view(*options, head=head))
        assert expected in (None, names(result))
        assert (
            result.notices[-1].startswith(f"{step} failed on 1 file")
            and "Books/Part 2.md" in result.notices[-1]
        )


SEVERAL = """formulas:
  bad: nonsense(1)
views:
  - {type: cards, name: Café, filters: read, shadow: true}
  - {type: table, name: 2026, order: [formula.bad]}
  - {type: kanban, name: Board}
"""


def test_views_are_chosen_by_name_and_a_fault_spoils_only_its_own(run):
    assert view_names(SEVERAL) == ["Café", "2026", "Board"]
    assert run(SEVERAL) == run(SEVERAL.replace("\n", "\r\n"), "cafe\u0301")
    layout, unknown = run(SEVERAL).notices
    assert run(SEVERAL).which_view == "This is the view 'Café'. The base's other views: '2026', 'Board'."
    assert "as cards" in layout and "'shadow'" in unknown
    for name, expected in {
        "2026": "formula.bad.*nonsense",
        "Board": "line 6 .*'kanban'.*other views are 'Café', '2026'",
        "Nope": "no view 'Nope'. Its views are 'Café', '2026', 'Board'",
    }.items():
        with pytest.raises(NotEvaluated, match=expected):
            run(SEVERAL, name)


def test_what_is_not_understood_is_refused_with_its_line(run):
    for source, expected in {
        "views:\n  - a: [\n": "not valid YAML in line 3",
        "- 1": "not a set of",
        "filters: a\nfilters: b": "repeats a key in line 2",
        "filters:\n  and:\n    - !read\n": "line 3.*needs quotes",
        "filters:\n  and:\n    - ! read\n": "line 3.*needs quotes",
        "filters:\n  or:\n    - !read && rating\n": "line 3.*needs quotes",
        "filters: {not: [! read]}": "line 1.*needs quotes",
        "formulas:\n  Unread?: !read": "line 2.*needs quotes",
        "filters:\n  and: [read]\n  and: [rating]": "repeats a key in line 3",
        view("filters: read", "filters: rating"): "repeats a key in line 6",
        view("groupBy: {property: shelf, direction: ASC, filters: read}"): "Use `filters`",
        view("sort: [{property: shelf, direction: ASC, limit: 1}]"): "`limit` in a view",
        "properties:\n  filters:\n    and: [read]": "Use `filters`",
        "filters:\n  and:\n    - read\n    - rating >\n": "filter in line 4 .*Syntax error",
        "\nfilters: [read]": "`filters` in line 2",
        "filters: {and: [read], or: [read]}": "single `and`",
        "filters: {xor: [read]}": "single `and`",
        "filter: read": "Use `filters`",
        "limit: 3": "`limit` in a view",
        "views: table": "not a list",
        "views: [table]": "not a view",
        view("group_by: shelf"): "line 5 .*`groupBy`",
        view("groupBy: shelf"): "line 5 .*needs a `property`",
        view(f"groupBy: {by('shelf')}", "groupOrder: [sf]"): "line 6 .*not supported",
        view(f"sort: [{by('rating', 'down')}]"): "ASC or DESC",
        view("limit: many"): "whole number",
        view("order: [file.colour]"): "file.colour",
        view("order: [formula.gone]"): "formula.gone",
        view("order: [rating]", "summaries: {rating: Mode}"): "no summary 'Mode'.*'Median'",
    }.items():
        with pytest.raises(NotEvaluated, match=expected):
            run(source)


def test_limits(run):
    for source in ("#" * 1_000_000, view(f"order: [{'a, ' * 201}]"), view(f"sort: [{(by('a') + ',') * 51}]")):
        with pytest.raises(OverLimit):
            run(source)
    with pytest.raises(NotEvaluated, match="nests deeper"):
        run("filters: " + functools.reduce(lambda inner, _: f"{{and: [{inner}]}}", range(500), "read"))


_check, (_SEED, *_) = CHECKS["views"]
_PIECES = st.sampled_from(
    [b"", b"[]", b"{}", b"- ", b": ", b"\n", b"null", b"true", b"-1", b"[[a]]", b"*a", b"'"]
)


@settings(max_examples=150)
@given(st.integers(0, len(_SEED)), st.integers(0, 30), _PIECES)
def test_a_damaged_base_is_read_or_refused(start, length, piece):
    _check(_SEED[:start] + piece + _SEED[start + length :])


def test_texts_among_numbers_are_named_where_they_change_an_order_or_a_sum(run):
    notices = run(view("order: [shelf]", f"sort: [{by('shelf')}]", "summaries: {shelf: Sum}")).notices
    assert notices == [
        "Sorting by 'shelf' met texts among numbers, as in 'Books/Dune.md'. They count as greater.",
        "The Sum of 'shelf' met texts among numbers, as in 'Books/emma.md'. They are passed over.",
    ]
    assert not run(view("order: [shelf]", f"sort: [{by('rating')}]", "summaries: {shelf: Unique}")).notices


@pytest.mark.parametrize("test", ['note["due date"] >= "2026-03"', '"today" > note["due date"]'])
def test_a_date_is_not_silently_compared_with_a_text_that_is_none(run, test):
    result = run(view(f"filters: '{test}'"))
    assert "The filter failed on 2 files" in result.notices[0] and "is not a date" in result.notices[0]
    assert run(view("""filters: 'shelf > "d"'""")).total == 2


def test_tags_written_on_one_line_are_those_of_the_file(context_of):
    context = context_of({"A.md": "---\ntags: book, other\n---\n"})
    (row,) = run_base(view("order: [tags, file.tags]", head=""), context, this=None, window=Window()).rows
    assert [cell.value for cell in row.cells] == [["#book", "#other"]] * 2
