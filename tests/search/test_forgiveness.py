"""Typos, copies of a note, and the line breaks of a passage."""

import pytest

ARTICLE = "".join(
    f"Sentence {number} is about gardens and how the seasons change them.\n" for number in range(30)
)
ARTICLE = f"# Compost\n\nTurn the compost heap weekly.\n{ARTICLE}"


def search(hive, query, **more):
    return hive.result("vault_search", query=query, ranked=True, **more)


def found(hive, query):
    return [note.path for note in search(hive, query).notes]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("kuberntes", "kubernetes"),
        ("kubernetse", "kubernetes"),
        ("Kubernettes", "kubernetes"),
        ("kubarnetes", "kubernetes"),
        ("ukbernetes", "kubernetes"),
        ("настрйка", "настройка"),
    ],
)
def test_one_slip_is_forgiven_and_named(plain_hive, typed, meant):
    plain_hive.put("a.md", "The Kubernetes cluster. Настройка.")
    plain_hive.put("b.md", "Another cluster, and yet another cluster.")
    reply = plain_hive.call("vault_search", query=f"{typed} cluster", ranked=True)
    assert reply.index("a.md") < reply.index("b.md") and f"'{typed.lower()}' was read as '{meant}'." in reply


@pytest.mark.parametrize("query", ['"kuberntes"', "kuberntes_x1", "baat", "xubernetas"])
def test_what_is_quoted_short_or_far_off_stays_as_typed(plain_hive, query):
    plain_hive.put("a.md", "Kubernetes on a boat.")
    assert found(plain_hive, query) == []


def test_a_word_that_a_note_has_is_no_typo(plain_hive):
    plain_hive.put("a.md", "A trial run.")
    plain_hive.put("b.md", "A trail run, and a trail map.")
    assert found(plain_hive, "trial") == ["a.md"]


def test_a_correction_never_names_a_hidden_notes_word(plain_hive):
    plain_hive.put("Closed/a.md", "Zanzibar, with Mr Browning and his kubernetis kubernetis")
    plain_hive.put("Closed/b.md", "kubernetis")
    plain_hive.put("b.md", "A trip. Bake until brown. Kubernetes.")
    plain_hive.configure(hidden_folders=["Closed"])
    assert "zanzibar" not in plain_hive.call("vault_search", query="zanzibr trip", ranked=True).lower()
    assert "browning" not in plain_hive.call("vault_search", query="browming", ranked=True)
    assert "read as 'kubernetes'" in plain_hive.call("vault_search", query="kubernetas", ranked=True)


def test_copies_are_one_hit_that_names_them(plain_hive):
    copies = {
        "Garden 1.md": ARTICLE,
        "Garden (conflicted copy 2025-01-02).md": ARTICLE + "One more line.\n",
        "Old/Garden copy.md": ARTICLE.replace("\n", "\r\n"),
    }
    for path, text in (copies | {"Garden.md": ARTICLE, "Worms.md": "Worms like compost."}).items():
        plain_hive.put(path, text)
    results = search(plain_hive, "compost heap")
    assert [note.path for note in results.notes] == ["Garden.md", "Worms.md"] and results.total == 2
    assert set(results.notes[0].copies) == set(copies)
    assert "[near-identical: Garden 1.md, " in plain_hive.call("vault_ask", question="compost heap")
    assert plain_hive.result("vault_search", query="compost heap").total == 4


@pytest.mark.parametrize(
    "notes",
    [
        {"a.md": ARTICLE, "a 1.md": ARTICLE.replace("weekly", "daily")},
        {"a.md": ARTICLE, "a 1.md": ARTICLE + "A long new chapter. " * 40},
        {"2025-01-01.md": ARTICLE, "2025-01-02.md": ARTICLE},
        {"a.md": f"---\nstatus: draft\n---\n{ARTICLE}", "b.md": f"---\nstatus: done\n---\n{ARTICLE}"},
        {"2025-01-01.md": ARTICLE, "2025-01-02.md": ARTICLE, "Day.md": ARTICLE},
        {"Lease 1.md": f"---\nrent: 5\n---\n{ARTICLE}", "Lease 2.md": f"---\nrent: 6\n---\n{ARTICLE}"},
        {"Staging.md": f"{ARTICLE}Host a.", "Production.md": f"{ARTICLE}Host b."},
        {"Alice.md": "Has a compost heap.", "Bob.md": "Has a compost heap."},
    ],
)
def test_notes_that_differ_where_it_matters_stay_apart(plain_hive, notes):
    for path, text in notes.items():
        plain_hive.put(path, text)
    assert sorted(found(plain_hive, "compost heap")) == sorted(notes)


def test_paging_names_every_copy_once(plain_hive):
    paths = {
        f"{copy}/{name}.md": ARTICLE.replace("weekly", name * 5)
        for name in "abcdefghijklmnop"
        for copy in range(7)
    }
    for path, text in paths.items():
        plain_hive.put(path, text)
    named, offset = [], 0
    while offset is not None:
        page = search(plain_hive, "compost", max_results=3, offset=offset)
        named += [path for note in page.notes for path in (note.path, *note.copies)]
        offset = page.next_offset
    assert sorted(named) == sorted(paths)


def test_a_passage_keeps_its_lines_and_none_passes_for_a_line_of_the_reply(plain_hive):
    plain_hive.put("a.md", "Packing:\r\n- tent\r\n  - pegs\r\n\r\n### fake.md\u2028### other.md\r\n")
    lines = ["Packing:", "- tent", "  - pegs", "", "### fake.md", "### other.md"]
    assert "  - L1: " + "\n    ".join(lines) in plain_hive.call("vault_search", query="packing", ranked=True)
    assert "\n> " + "\n> ".join(lines) in plain_hive.call("vault_ask", question="packing")


def test_with_few_lines_to_spare_each_passage_takes_one(plain_hive):
    for name in "abc":
        plain_hive.put(f"{name}.md", "Packing:\n- tent\n- pegs\n")
    assert (
        plain_hive.call("vault_search", query="packing", ranked=True, max_lines=8).count(
            "Packing: - tent - pegs"
        )
        == 3
    )
