"""Taking an edit out of a text, and out of a file's bytes, that has been edited since."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_desktop.engine.merging.files import Unmergeable, merged
from hive_desktop.text.aligning import shortest_hunks
from hive_desktop.text.undoing import without_edit
from hive_desktop.text.words import Words

examples = settings(max_examples=20_000 if os.environ.get("SAFETY_THOROUGH") else 100)
MINE, APPENDED = "Mine.\n", "Mine.\nAgent paragraph."
SECTION = "Mine.\n\n## Agent\n\nOne here. Two here.\n"


@pytest.mark.parametrize(
    ("before", "after", "current", "undone"),
    [
        (MINE, APPENDED, f"{APPENDED}\nUser paragraph.\n", "Mine.\nUser paragraph.\n"),
        (MINE, APPENDED, f"{APPENDED}\n\nUser paragraph.", "Mine.\n\nUser paragraph."),
        (MINE, APPENDED, f"{APPENDED} User paragraph.", "Mine.\nUser paragraph."),
        ("Mine.", APPENDED, f"Top.\n{APPENDED}", "Top.\nMine."),
        (MINE, APPENDED, "Mine.\nUser first. Agent paragraph.\n", "Mine.\nUser first.\n"),
        (
            MINE,
            APPENDED,
            "Mine.\nAgent said so.\nAgent paragraph. My paragraph.",
            "Mine.\nAgent said so.\nMy paragraph.",
        ),
        (MINE, APPENDED, "Mine. Agent paragraph.", "Mine."),
        (MINE, APPENDED, "Agent paragraph.\nMine.\n", MINE),
        ("", "Agent.", "Agent.\n\nUser.\n", "User.\n"),
        (MINE, SECTION, SECTION.replace("One", "User.\n\nOne"), "Mine.\n\nUser.\n"),
        (MINE, SECTION, SECTION.replace("Two", "User too. Two"), "Mine.\n\nUser too.\n"),
        (MINE, SECTION, "Mine.\n\nUser.\n\n## Agent\n\nOne here. Two\nhere.  \n", "Mine.\n\nUser.\n"),
        (MINE, SECTION, "Mine.\n\n## Agent\n\nOne here.\n", MINE),
        (
            "Meet on Monday.\n",
            "Meet on Tuesday.\n",
            "We meet on Tuesday at noon.\n",
            "We meet on Monday at noon.\n",
        ),
        ("- [ ] buy milk\n", "- [ ] buy oat milk\n", "- [x] buy oat milk\n", "- [x] buy milk\n"),
        ("- [ ] a", "- [ ] a\n- [ ] b", "- [x] a\n- [ ] b\n\t- c", "- [x] a\n\t- c"),
        ("a. b. c.\n", "a. c.\n", "a. u. c.\n", "a. b. u. c.\n"),
        ("a\nb\n", "a\n", "a\nc\n", "a\nb\nc\n"),
        ("a\nb\n", "a\n", "a\nb\nc\n", "a\nb\nc\n"),
        ("red, big\n", "red old, big\n", "red old, bigger\n", "red, bigger\n"),
        ("a\n\nb\n", "a\nAgent.\n\nb\n", "a\n\nAgent. More.\n\nb\n", "a\n\nMore.\n\nb\n"),
        ("a\nb x\nc\nd\n", "a\nb y\nc\nd\n", "a\nc\nd\nb y\n", "a\nc\nd\nb x\n"),
        ("我去北京。\n", "我去南京。\n", "明天我去南京玩。\n", "明天我去北京玩。\n"),
        ("私の。", "私の。エージェントの文。", "私の。エージェントの文。続き。", "私の。続き。"),
        ("cafe x\n", "cafe\u0301 x\n", "cafe\u0301 y\n", "cafe y\n"),
        (
            "ok\n" * 3,
            "ok\n" * 4,
            "top\nok\nmid\n" + "ok\n" * 4 + "end\n",
            "top\nok\nmid\n" + "ok\n" * 3 + "end\n",
        ),
        ("ok\n" * 2, "ok\n" * 3, "ok\n" * 2, "ok\n" * 2),
        ("# Log\na\n", "# Log\na\n# Log\nb\n", "# Log\nb\n", ""),
    ],
)
def test_the_agents_words_go_and_the_users_stay(before, after, current, undone):
    assert without_edit(before, after, current) == (undone, [])


@pytest.mark.parametrize(
    ("before", "after", "current", "line", "forced"),
    [
        (MINE, APPENDED, "Mine.\nAgent long paragraph.\nBelow.\n", 2, "Mine.\nBelow.\n"),
        (MINE, APPENDED, "Top.\nMine.\nAgent text\nBelow.\n\nMore.", 3, "Top.\nMine.\nBelow.\n\nMore."),
        (MINE, APPENDED, "Mine.\nAgent paragraphs. And mine.\n", 2, "Mine.\nAnd mine.\n"),
        (MINE, APPENDED, "Mine.\n**Agent paragraph.**\nBelow.\n", 2, "Mine.\nBelow.\n"),
        (MINE, APPENDED, "Mine.\nAgent.\n", 2, MINE),
        (
            MINE,
            "Mine.\n- [ ] a\n- [ ] b\n",
            "Mine.\n- [x] a\n- [ ] mine\n- [ ] b\n",
            2,
            "Mine.\n- [ ] mine\n",
        ),
        ("On Monday. Hi.\n", "On Tuesday. Hi.\n", "On Friday. Hello.\n", 1, "On Monday. Hello.\n"),
        ("Due 2026-01-05\n", "Due 2026-01-09\n", "Due 2026-02-09\n", 1, "Due 2026-01-05\n"),
        ("我去北京。\n", "我去南京。\n", "我去南昌。\n", 1, "我去北京。\n"),
        ("a\n", "a\ncafe", "a\ncafe\u0301\n", 2, "a\n"),
        ("a\n", "a\n👩", "a\n👩\u200d🚀\n", 2, "a\n"),
        ("buy oat milk\nz\n", "buy oat\nz\n", "z\n", 1, "buy oat milk\nz\n"),
    ],
)
def test_a_change_to_the_agents_own_words_is_a_conflict_that_costs_only_itself(
    before, after, current, line, forced
):
    assert without_edit(before, after, current) == (forced, [line])


GAPS = st.sampled_from([" ", " ", "\n", "\n\n"])


@examples
@given(
    st.lists(st.tuples(st.sampled_from("oagu"), GAPS), max_size=12),
    st.sampled_from(["", "\n"]),
    st.booleans(),
)
def test_whole_sentences_are_always_told_apart(sentences, end, is_chinese):
    """Each is original, added by the agent, gone through the agent, or the user's."""

    def text(kinds):
        pieces = [
            (f"{chr(0x4E00 + n)}{chr(0x5E00 + n)}。", gap.strip(" "))
            if is_chinese
            else (f"{kind}{n} w{n}.", gap)
            for n, (kind, gap) in enumerate(sentences)
            if kind in kinds
        ]
        return "".join(words + gap for words, gap in pieces).rstrip() + end * bool(pieces)

    def parts(text):
        return sorted("".join(text.split()).replace("。", ".").split("."))

    undone, conflicts = without_edit(text("og"), text("oa"), text("oau"))
    assert (parts(undone), conflicts) == (parts(text("ogu")), [])
    assert "\n\n\n\n" not in undone and "  " not in undone and " \n" not in undone and "\n " not in undone


@st.composite
def edited(draw, words, prefix):
    """Any words replaced by any number of new ones."""
    words = list(words)
    for edit in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(words)))
        new = [
            f"{prefix}{edit}{n}{draw(st.sampled_from(['', '', '.']))}" for n in range(draw(st.integers(0, 3)))
        ]
        words[start : start + draw(st.integers(0, 3))] = [word + draw(GAPS) for word in new]
    return words


@examples
@given(st.data(), st.lists(GAPS, max_size=10))
def test_with_no_conflict_no_word_of_the_users_goes_and_none_of_the_agents_stays(data, gaps):
    before = [f"o{n}{gap}" for n, gap in enumerate(gaps)]
    after = data.draw(edited(before, "a"))
    current = data.draw(edited(after, "u"))
    undone, conflicts = without_edit(*("".join(words) for words in (before, after, current)))
    old, agents, now, result = (
        [word for word in Words("".join(text)).words if word != "."]
        for text in (before, after, current, undone)
    )
    assert set(old) - set(agents) <= set(result) and set(old) & set(now) <= set(result)
    if not conflicts:
        assert [word for word in old if word in result] == [word for word in result if word[0] == "o"]
        assert [word for word in result if word[0] == "u"] == [word for word in now if word[0] == "u"]
        assert not [word for word in result if word[0] == "a"]


TEXTS = st.text("ab. \n中\u0301*", max_size=14)


@examples
@given(TEXTS, TEXTS, TEXTS)
def test_any_texts_merge_and_one_side_alone_is_exact(before, after, current):
    assert without_edit(before, after, after) == (before, [])
    assert without_edit(after, after, current) == (current, [])
    assert without_edit(before, after, before) == (before, [])
    undone, conflicts = without_edit(before, after, current)
    assert set(undone) <= {*before, *current, "\n"}
    assert all(1 <= line <= current.count("\n") + 2 for line in conflicts)


@examples
@given(st.lists(st.sampled_from("abc")), st.lists(st.sampled_from("abcd")))
def test_the_shortest_hunks_turn_one_list_into_the_other(old, new):
    patched = list(old)
    for start, end, first, last in reversed(shortest_hunks(old, new)):
        patched[start:end] = new[first:last]
    assert patched == new


@pytest.mark.parametrize("line", ["ok\n", "line {}\n"])
def test_a_long_log_that_was_edited_at_both_ends_is_merged(line):
    log = "".join(map(line.format, range(50_000)))
    current = f"top\n{log}{line.format('x')}end\n"
    assert without_edit(log, log + line.format("x"), current) == (f"top\n{log}end\n", [])


def undone(before, after, current, path="a.md", **more):
    data, conflicts = merged(path, before and before.encode(), after.encode(), current.encode(), **more)
    return data and data.decode(), conflicts


SAVED_AS = [("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]


@pytest.mark.parametrize("then", SAVED_AS)
@pytest.mark.parametrize("now", SAVED_AS)
def test_the_note_keeps_the_encoding_and_line_ends_that_it_has_now(then, now):
    def saved(text, way):
        return text.replace("\n", way[1]).encode(way[0])

    before, after = saved("Un café à Paris.\nGone.\n", then), saved("Un thé à Paris.\n", then)
    current = saved("Déjà vu.\nUn thé à Paris, merci.\n", now)
    assert merged("a.md", before, after, current) == (
        saved("Déjà vu.\nUn café à Paris, merci.\nGone.\n", now),
        [],
    )


@pytest.mark.parametrize("codec", ["gbk", "cp932", "cp950"])
def test_a_short_note_in_a_legacy_encoding_is_merged_in_its_own_bytes(codec):
    versions = (text.encode(codec) for text in ("日本 a\r\n文章\r\n", "日本 b\r\n", "中文\r\n日本 b 大\r\n"))
    assert merged("a.md", *versions) == ("中文\r\n日本 a 大\r\n文章\r\n".encode(codec), [])


def test_what_cannot_be_merged_says_why():
    with pytest.raises(Unmergeable, match="not text"):
        merged("a.png", b"\0\xff\xfe1\n", b"\0\xff\xfe2\n", b"\0\xff\xfe2\n3\n")
    with pytest.raises(Unmergeable, match="encoding"):
        merged("a.md", "café\n中\n".encode(), "café\n".encode(), "café\nmore\n".encode("cp1252"))
    with pytest.raises(Unmergeable, match="JSON"):
        merged("a.json", b"[1,\n", b"[1,\n2]", b"[0,\n2]")


def test_properties_are_merged_by_value_once_obsidian_has_laid_them_out_anew():
    before = "---\ntags: [a]\nstatus: 'draft'\ndue:\n---\nBody\n"
    after = "---\ntags: [a, agent]\nstatus: 'done'\ndue:\nby: \"agent\"\n---\nBody\n"
    current = (
        "---\ntags:\n  - a\n  - agent\n  - mine\nstatus: done\ndue:\nby: agent\nrating: 5\n---\nBody too\n"
    )
    text, conflicts = undone(before, after, current)
    assert conflicts == []
    assert (
        text.replace("  - ", "- ")
        == "---\ntags:\n- a\n- mine\nstatus: draft\ndue:\nrating: 5\n---\nBody too\n"
    )
    assert undone(before, after, current.replace("done", "late"))[1] == ["the property 'status'"]


def test_of_a_created_note_only_the_users_text_and_properties_remain():
    created = "---\nid: a\ntype: note\n---\n\nAgent."
    assert undone(None, created, f"{created}\nUser.\n") == ("User.\n", [])
    assert undone(None, created, created.replace("note\n", "note\nrating: 5\n")) == (
        "---\nrating: 5\n---\n",
        [],
    )
    assert undone(None, created, f"{created}\n\n") == (None, [])


def test_a_canvas_is_merged_by_its_cards():
    def canvas(*cards, edges=(), **layout):
        nodes = [{"id": name, "type": "text", "text": name, "x": x} for name, x in cards]
        ends = [{"id": "edge", "fromNode": one, "toNode": other} for one, other in edges]
        return json.dumps({"nodes": nodes, "edges": ends}, **layout)

    before, after = canvas(("a", 0)), canvas(("a", 0), ("agent", 1))
    text, conflicts = undone(before, after, canvas(("agent", 1), ("a", 7), ("b", 2), indent="\t"), "c.canvas")
    assert (json.loads(text), conflicts) == (json.loads(canvas(("a", 7), ("b", 2))), [])
    for current, where in [
        (canvas(("a", 0), ("agent", 9)), "agent"),
        (canvas(("a", 0), ("agent", 1), edges=[("a", "agent")]), "edge"),
    ]:
        text, conflicts = undone(before, after, current, "c.canvas")
        assert (json.loads(text), conflicts) == (json.loads(before), [f"the card or edge '{where}'"])
