from html.parser import HTMLParser
from urllib.parse import urlencode

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hive_desktop.server.pages.filters import diff_rows
from hive_desktop.server.pages.note_html import note_html
from hive_desktop.text.diffing import file_diff

TARGETS = {"My note": "a/My note.md", "My note.md": "a/My note.md", "pic.png": "a/pic.png"}
NOTE = "/note?path=a%2FMy+note.md"


def rendered(body, **options):
    return note_html(body, TARGETS, lambda page, **query: f"{page}?{urlencode(query)}", **options).replace(
        ' rel="noopener noreferrer"', ""
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[[My note]]", f'<a href="{NOTE}">My note</a>'),
        ("[[My note#Big Idea!|a_b_]]", f'<a href="{NOTE}#note-big-idea">a_b_</a>'),
        ("[text](My%20note.md)", f'<a href="{NOTE}">text</a>'),
        ("| a |\n|--:|\n| [[My note\\|label]] |", f'<td class="right"><a href="{NOTE}">label</a></td>'),
        ("[[Nowhere]]", '<a class="unresolved">Nowhere</a>'),
        ("# Big *Idea*!", '<h2 id="note-big-idea">'),
        ("![[pic.png|120]]", '<img src="/image?path=a%2Fpic.png" alt="pic.png" width="120">'),
        ("![[My note]]", f'<span class="embed"><a href="{NOTE}">My note</a></span>'),
        ("![cat](https://example.invalid/c.png)", '<a class="outside" href="https://example.invalid/c.png">cat</a>'),
        ("See https://example.invalid/a_b#c.", '<a class="outside" href="https://example.invalid/a_b#c">'),
        ("> [!warning] Mind *it*\n> Body", '<div class="callout warning"><div class="callout-title">Mind <em>it</em>'),
        ("> [!faq]-\n> Body", '<details class="callout warning"><summary class="callout-title">Faq</summary>'),
        ("> [!note]\n> > quoted\n\nafter", "</blockquote>\n</div>\n<p>after</p>"),
        ("- [ ] open", '<span class="task"><span class="unseen">To do:</span></span>'),
        ("- [/] half", '<span class="task done">'),
        ("a ==b== c == d", "a <mark>b</mark> c == d"),
        ("#a/b and #12", '<a class="tag" href="/search?tag=a%2Fb">#a/b</a> and #12'),
        ("a %%hidden%% b ^id", '<p>a  b <span id="note-^id"></span></p>'),
        ("`[[My note]] #a`\n\n```\n==b== %%c%%\n```", "<code>[[My note]] #a</code></p>\n<pre><code>==b== %%c%%\n"),
        ("a <progress value=4 max=9 onclick=b></progress>", '<progress value="4" max="9"></progress>'),
        ("short\nlines", "short<br>\nlines"),
        ("long " * 30 + "line \nnext", "line<br>\nnext"),
        ("$10 for [[My note]], or US$5", f'<p>$10 for <a href="{NOTE}">My note</a>, or US$5</p>'),
        ("$5-$6 and ($2x$)", '$5-$6 and (<span class="math">2x</span>)'),
        ("a ^[See [[My note]] and `b`.] c", f'<p>See <a href="{NOTE}">My note</a> and <code>b</code>.</p>\n</div>'),
        ("a^[b] c", '">1</a></sup> c</p>'),
        ("`^[a]` \\^[b] %%^[c]%%", "<p><code>^[a]</code> ^[b]</p>"),
        ("[a](zotero://select/items/1_AB)", '<a class="outside" href="zotero://select/items/1_AB">a</a>'),
        ("[a](<file:///C:/My files/a.pdf>)", '<a class="copied" href="#" title="file:///C:/My%20files/a.pdf">a</a>'),
        ("[a](obsidian://new?name=x)", '<a class="copied" href="#" title="obsidian://new?name=x">a</a>'),
        ("a[^1]\n\n[^1]: b", '<a href="#note-1">1</a>'),
    ],
)  # fmt: skip
def test_obsidians_syntax_is_rendered(body, expected):
    assert expected in rendered(body)


def test_footnotes_come_last_and_in_order():
    shown = rendered("[^a]: Unused\n\nText^[First] more[^b]\n\n[^b]: Second\n\nEnd")
    assert sorted(words := ["Text", "End", "First", "Second"], key=shown.index) == words


def test_strict_line_breaks_join_lines():
    assert rendered("one\ntwo  \nthree", strict_breaks=True) == "<p>one\ntwo<br>\nthree</p>\n"


@pytest.mark.parametrize("level", ["> ", "<div>", "<div></i>"])
def test_a_note_nested_without_end_is_shown_as_text(level):
    assert rendered(level * 20_000 + "<b>").endswith("&lt;b&gt;</pre>")


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


PIECES = [
    "<script>alert(1)</script>", "<img src=x onerror=alert(1)>", '<img src="https://example.invalid/a">',
    "<img src='/events'>", "<a href='/settings'>", '<a href="javascript:alert(1)">', "[a](javascript:alert(1))",
    "[a](obsidian://new?name=x)", "[a](//example.invalid)", '<form action="/team/add">', "<style>*{}</style>",
    '<div id="app" class="sidebar" style="color:red" data-dialog="/x">', "<iframe src=/>", "<svg onload=alert(1)>",
    "[[", "]]", "![[pic.png|", '" onload="', "> [!note] ", "# ", "\n", "\n\n", '<a title="', "</blockquote>", "`", "==",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=12))
@example(PIECES)
@example([f"{piece}\n\n" for piece in PIECES])
def test_no_note_can_run_script_load_from_elsewhere_or_pose_as_the_window(pieces):
    for tag, attributes in Elements(rendered("".join(pieces))).found:
        assert tag not in ("script", "style", "form", "iframe", "svg", "input")
        assert attributes.keys() <= {"href", "src", "alt", "width", "class", "id", "open", "title"}
        assert attributes.get("src", "/image?").startswith("/image?")
        assert attributes.get("href", "#").startswith(("#", "/note?", "/search?", "https://"))
        assert attributes.get("id", "note-").startswith("note-")
        assert "sidebar" not in attributes.get("class", "")


LINES = st.lists(st.sampled_from(["a", "b", "", "-- a/x", "++ b/y", "@@ -1 +1 @@"]), max_size=20)


@given(LINES, LINES)
def test_a_diffs_rows_carry_the_line_numbers_of_both_sides(old, new):
    before, after = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    rows = list(diff_rows(file_diff("n.md", before, after)))
    assert all(row.text == old[row.old - 1] for row in rows if row.old)
    assert all(row.text == new[row.new - 1] for row in rows if row.new)
    kinds = [row.kind for row in rows]
    assert kinds.count("added") - kinds.count("removed") == len(new) - len(old)
    assert kinds.count("file") == (old != new)
