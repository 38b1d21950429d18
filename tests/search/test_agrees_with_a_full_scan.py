"""The word index only narrows a search down. It must never lose a note that a full scan finds."""

import random
import re

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_desktop.base.settings import Settings
from hive_desktop.index import vocabulary
from hive_desktop.index.index import Index
from hive_desktop.index.search import literals, scanning
from hive_desktop.index.search.selection import Selection, Source
from hive_desktop.index.updating import Updater
from hive_desktop.index.words import search_form
from hive_desktop.notes import frontmatter
from hive_desktop.text.folding import compose
from hive_desktop.vault.files import VaultFiles

SPACED = "call out Callout CALL ing the ab abc café cafe\u0301 Straße STRASSE İstanbul ısı ΟΔΟΣ οδος привет"
OTHERS = "東 京 東京 都で 会議 ガ カ\u3099 ภาษา ไทย 한국어 हिन्दी كِتاب ﬁn ǰ \u0301 😀 007 v1.2"
MARKED = "θέμα ΘΕΜΑ счёт счет إضافة اضافة \u0651 \u0640 שָׁלוֹם שלום ＡＰＩ api"
LOOK_ALIKES = ["’", "ʼ", "“", "\u00a0", "\u202f", "–", "-"]
PIECES = [*LOOK_ALIKES, *f"{SPACED} {OTHERS} {MARKED}".split(), *" " * 12, *"\n\n\"'*_-./(・。\0"]
SYNTAX = r"""
call out ing the abc café straße I ı οδος 東京 ไทย 007 . \. \w \s \b \d [a-c] [^a] ^ $ | | \x61 []a] \A
(call|the) (?:ab)? (ing|) (?!out) (?<=ab) (?i) \p{L} t? c* l+ l{2} t{0,1} (abc){0} (the)+ ' \- ’ (?:call){e<=1}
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
            properties = "".join(chance.choices(PIECES, k=8)).replace("'", "")
            # As a name, a value or a comment, since each gets into the word index in its own way.
            properties = chance.choice(["{}: x", "x: {}", "x: y # {}"]).format(properties)
            opening = f"---\n{properties}\n---\n" * (number % 2)
            bodies[f"{chr(0x2460 + number)}.md"] = f"{opening}x{''.join(chance.choices(PIECES, k=40))}"
        for path, body in bodies.items():
            (root / path).write_bytes(body.encode())
        list(updater.carry_out(updater.plan({""}), lambda _: None))

    bodies["_.md"] = "q" * 40_000 + "tailend"
    save(range(50))
    list(vocabulary.relist(index.database))
    save(range(45, 55))
    yield index, bodies
    index.close()


def scanned(index, query, **how):
    """Each note with the numbers of its matching lines, in the order given."""
    scan = scanning.Scan([Source(index, Selection(visible=lambda path: path != "_.md"))], query, **how)
    return [
        (each.note.path, [passage.line for passage in scan.passages(each, 0, each.line_count, 240)])
        for each in scan.matches()
    ]


def full_scan(notes, lines_in):
    """`lines_in` gives the matching lines of a text, counted from 0."""
    in_text, in_properties = [], []
    for path in sorted(notes.keys() - {"_.md"}):
        block = frontmatter.parse(notes[path])
        text = [block.body_line + number for number in lines_in(block.body)]
        properties = [2 + number for number in lines_in(block.source)]
        if text or lines_in(path[:-3]):
            in_text.append((path, text + properties))
        elif properties:
            in_properties.append((path, properties))
    return in_text + in_properties


@settings(max_examples=200)
@given(st.data())
def test_plain_search_finds_exactly_the_lines_that_hold_the_text(corpus, data):
    index, bodies = corpus
    body = bodies[data.draw(st.sampled_from(sorted(bodies)))]
    start = data.draw(st.integers(0, len(body) - 1))
    for query in (body[start : start + data.draw(st.integers(1, 12))], data.draw(texts).upper()):

        def lines_in(text, needle=search_form(query)):  # noqa: B008
            text = search_form(text)
            starts = [each.start() for each in re.finditer(f"(?={re.escape(needle)})", text)]
            return sorted({text.count("\n", 0, at) for at in starts})

        assert scanned(index, query) == full_scan(bodies, lines_in)


def test_the_end_of_a_word_too_long_for_the_index_is_found(corpus):
    matches = scanning.Scan([Source(corpus[0], Selection())], "tailend").matches()
    assert [each.note.path for each in matches] == ["_.md"]


@settings(max_examples=150)
@given(patterns)
def test_regex_search_finds_exactly_the_matching_lines(corpus, pattern):
    index, bodies = corpus
    compiled = regex.compile(literals.with_look_alikes(pattern), regex.IGNORECASE)

    def lines_in(text):
        lines = compose(text).removesuffix("\n").split("\n") if text else []
        return [number for number, line in enumerate(lines) if compiled.search(line)]

    assert scanned(index, pattern, is_regex=True) == full_scan(bodies, lines_in)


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
