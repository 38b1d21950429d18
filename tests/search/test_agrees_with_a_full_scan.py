"""The word index only narrows a search down. It must never lose a note that a full scan finds."""

import random

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_desktop.base.settings import Settings
from hive_desktop.index import vocabulary
from hive_desktop.index.index import Index
from hive_desktop.index.search import literals, scanning
from hive_desktop.index.search.selection import Selection
from hive_desktop.index.updating import Updater
from hive_desktop.text.folding import compose, fold
from hive_desktop.vault.files import VaultFiles

SPACED = "call out Callout CALL ing the ab abc café cafe\u0301 Straße STRASSE İstanbul ısı ΟΔΟΣ οδος привет"
OTHERS = "東 京 東京 都で 会議 ガ カ\u3099 ภาษา ไทย 한국어 हिन्दी كِتاب ﬁn ǰ \u0301 😀 007 v1.2"
MARKED = "θέμα ΘΕΜΑ счёт счет إضافة اضافة \u0651 \u0640 שָׁלוֹם שלום ＡＰＩ api"
PIECES = [*f"{SPACED} {OTHERS} {MARKED}".split(), *" " * 12, *"\n\n\"'*_-./(・。\0"]
SYNTAX = r"""
call out ing the abc café straße I ı οδος 東京 ไทย 007 . \. \w \s \b \d [a-c] [^a] ^ $ | | \x61 []a] \A
(call|the) (?:ab)? (ing|) (?!out) (?<=ab) (?i) \p{L} t? c* l+ l{2} t{0,1} (abc){0} (the)+ (?:call){e<=1}
"""
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
patterns = st.lists(st.sampled_from([*SYNTAX.split(), " "]), min_size=1, max_size=4).map("".join)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Some notes are in the word list, some were edited after it was made, and some are newer."""
    root, chance = tmp_path_factory.mktemp("scan"), random.Random(1)
    index = Index(tmp_path_factory.mktemp("db") / "index.db", lambda: None)
    index.open()
    updater, bodies = Updater(VaultFiles(root, Settings), index), {}

    def save(numbers):
        for number in numbers:
            bodies[f"{chr(0x2460 + number)}.md"] = "x" + "".join(chance.choices(PIECES, k=40))
        for path, body in bodies.items():
            (root / path).write_bytes(body.encode())
        list(updater.carry_out(updater.plan({""})))

    bodies["_.md"] = "q" * 40_000 + "tailend"
    save(range(50))
    list(vocabulary.relist(index.database))
    save(range(45, 55))
    yield index, bodies
    index.close()


def plain(index, query):
    return [hit.note.path for hit in scanning.plain(index, query, Selection())]


@settings(max_examples=200)
@given(st.data())
def test_plain_search_finds_exactly_the_notes_that_hold_the_text(corpus, data):
    index, bodies = corpus
    body = bodies[data.draw(st.sampled_from(sorted(bodies)))]
    start = data.draw(st.integers(0, len(body) - 1))
    for query in (body[start : start + data.draw(st.integers(1, 12))], data.draw(texts).upper()):
        named = {path: f"{path[:-3]}\x01{text}" for path, text in bodies.items()}
        assert plain(index, query) == sorted(path for path in named if fold(query) in fold(named[path]))


def test_the_end_of_a_word_too_long_for_the_index_is_found(corpus):
    assert plain(corpus[0], "tailend") == ["_.md"]


@settings(max_examples=150)
@given(patterns)
def test_regex_search_finds_exactly_the_notes_with_a_matching_line(corpus, pattern):
    index, bodies = corpus
    compiled = regex.compile(pattern, regex.IGNORECASE)
    lines = {
        path: [path[:-3], *compose(body).removesuffix("\n").split("\n")] for path, body in bodies.items()
    }
    del lines["_.md"]
    expected = sorted(path for path in lines if any(map(compiled.search, lines[path])))
    hits = scanning.matching(index, pattern, Selection(visible=lines.__contains__))
    assert [hit.note.path for hit in hits] == expected


@pytest.mark.parametrize(
    ("pattern", "choices"),
    [
        (r"canvas\w*\s\w+", [["canvas"]]),
        (r"\b(todo|fixme): v\.2", [["todo", ": v.2"], ["fixme", ": v.2"]]),
        ("colou?r|hue", [["colo", "r"], ["hue"]]),
        ("word|.", [[]]),
        ("(?x) a b", [[]]),
    ],
)
def test_a_regex_is_narrowed_down_by_the_texts_it_needs(pattern, choices):
    assert literals.required(pattern) == choices
