import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hive_desktop.notes.resolver import Resolver
from hive_desktop.notes.summary import summarize


def targets(text):
    return [(link.target, link.subpath) for link in summarize("n.md", text).links]


@pytest.mark.parametrize(
    ("text", "target", "subpath"),
    [
        ("東京 [[ Note.md |text]]", "Note.md", ""),
        ("![[a.png#icon|100x20]]", "a.png", "icon"),
        ("|a|\n|-|\n|[[Note#H\\|x]]|", "Note", "H"),
        ("[[#Parent#Child]]", "", "Parent#Child"),
        ("[[Note#^id]]", "Note", "^id"),
        ("[[a]b]]", "a]b", ""),
        ("[[[Note]]]", "Note", ""),
        ("[[Note]](aside)", "Note", ""),
        ("[[Note#`code()`]]", "Note", "`code()`"),
        ("[[a%20b]]", "a%20b", ""),
        ('é **[t](My%20Note+.md#A%20B "title")**', "My Note+.md", "A B"),
        ("[t](<My Note.md>)", "My Note.md", ""),
        ("[t](a\\(1\\)&amp;(2).md)", "a(1)&(2).md", ""),
        ("[![](a.png)](https://example.org)", "a.png", ""),
        ("[t][r]\n\n[r]: Note.md\n[unused]: Other.md", "Note.md", ""),
        ("- a\n\t- b\n\t\t- [[Note]]", "Note", ""),
        ("Costs $5, see [[Note]] or pay $6", "Note", ""),
        ("<тег>\n[[Note]]", "Note", ""),
        ("---\nup: '[[It''s]]'\nplain: [[List]]\n# [[Comment]]\n---\n", "It's", ""),
        ('---\nup:\n  - "[t](A%20b.md)"\n---\n', "A b.md", ""),
        ('---\nup: "[[Caf\\xe9]]"\n---\n', "Café", ""),
    ],
)
def test_each_form_of_link_is_found(text, target, subpath):
    assert targets(text) == [(target, subpath)]


@pytest.mark.parametrize(
    "text",
    [
        "`[[a]]` and `` ` [[a]] ``",
        "````\n```\n[[a]]\n```\n[[a]]\n````",
        "> [!note]\n> ~~~sh\n> [[ -f a ]]\n> ~~~",
        "text\n\n    [[a]]",
        "$[[a]]$ and $$\n[[a]]\n$$",
        "<!-- [[a]] --> x <!-- [t](a) -->",
        "\\[[a]] \\[\\[a]] [[]] [[a\nb]]",
        "[t](https://example.org) [t](mailto:a@example.org) [t](obsidian://open) [t]() <a@example.org>",
    ],
)
def test_code_maths_html_and_addresses_hold_no_links(text):
    assert targets(text) == []


def test_links_have_their_lines_and_know_when_they_are_commented_out():
    links = summarize("n.md", '---\nup: "[[a]]"\n---\n```\n%%\n```\n%% é\n[[b]] %% [c](c)').links
    assert [(link.target, link.line, link.commented) for link in links] == [
        ("a", 2, False),
        ("b", 8, True),
        ("c", 8, False),
    ]


def test_a_canvas_links_through_file_cards_and_text_cards():
    nodes = [{"type": "file", "file": "é/a.md"}, {"type": "text", "text": '"file": "x"\n`[[no]]` [[b]]'}]
    assert [link.target for link in summarize("c.canvas", json.dumps({"nodes": nodes})).links] == [
        "/é/a.md",
        "b",
    ]
    assert summarize("c.canvas", '{"nodes": [{"file": "a.md"').links == ()


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("---\ntags: [a, '#b/c', 2026]\n---\n#A #d", ("a", "b/c", "2026", "d")),
        ("---\nTags: a, b c\n---\n", ("a", "b", "c")),
        ("#東京。 #y1984 #1984 #🎉 #end.", ("東京", "y1984", "🎉", "end")),
        ("# Title\na#b `#c` [[n #d]] https://example.org/#e \\#f\n```\n#g\n```", ()),
    ],
)
def test_tags_are_read_in_every_form(text, tags):
    assert summarize("n.md", text).tags == tags


def test_title_aliases_headings_and_block_ids():
    summary = summarize("f/n.md", "---\naliases: Pup, Hound\n---\n## Sub ##\n# C#\ntext ^id-1\nx^2\n\n^own")
    assert (summary.title, summary.aliases, summary.block_ids) == ("C#", ("Pup", "Hound"), ("id-1", "own"))
    assert summary.headings == ((2, "Sub", 4), (1, "C#", 5))
    assert summarize("f/v1.2 plan.md", "text").title == "v1.2 plan"
    assert summarize("Kevin.md", "## Books\n# Clippings\n# Podcasts\n").title == "Kevin"


def test_conflict_markers_count_outside_code_only():
    markers = "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> origin/main\n"
    assert summarize("n.md", f"x\n{markers}").conflict_line == 2
    assert summarize("n.md", f"---\n{markers}---\n").conflict_line
    assert not summarize("n.md", f"```\n{markers}```\n").conflict_line


@given(
    st.lists(
        st.sampled_from([*"[]()<>!#|`$\\\n é😀a\"'", "[[", "]]", "](", "---\n", "k: ", "%%"]), max_size=25
    )
)
def test_every_link_in_any_text_lies_on_its_line(pieces):
    text = "".join(pieces)
    for link in summarize("n.md", text).links:
        assert link.line == text.count("\n", 0, link.start) + 1
        if link.form == "wiki" and not link.quote:
            assert text[link.start : link.end] == link.target


FILES = [
    "n.md",
    "a/n.md",
    "a/b/m.md",
    "far/away/m.md",
    "x/m.md",
    "v1.2 plan.md",
    "Cafe\u0301.md",
    "p.png",
    "x/P.md",
]


@pytest.mark.parametrize(
    ("target", "path"),
    [
        *[("n", "n.md"), ("./../n", "a/n.md"), ("../n.md", "a/n.md"), ("/a/n", "a/n.md"), ("/m", None)],
        *[("M", "a/b/m.md"), ("away/m", "far/away/m.md"), ("way/m", None), ("../../../n", None)],
        *[("v1.2 plan", "v1.2 plan.md"), ("CAFÉ", "Cafe\u0301.md"), ("p.png", "p.png"), ("p", "x/P.md")],
        *[("", "a/b/s.md"), ("a/", None), ("p.png.md", None)],
    ],
)
def test_a_target_resolves_as_in_obsidian(target, path):
    assert Resolver(FILES).resolve(target, "a/b/s.md") == path


def test_away_from_its_folder_the_shortest_path_wins_until_it_is_removed():
    resolver = Resolver(FILES)
    assert resolver.resolve("m", "q/s.md") == "x/m.md"
    resolver.remove("x/m.md")
    assert resolver.resolve("m", "q/s.md") == "a/b/m.md"
