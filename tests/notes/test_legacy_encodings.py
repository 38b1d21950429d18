"""Telling encodings apart, and keeping each note in one."""

import contextlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hive_desktop.base.errors import Conflict
from hive_desktop.engine.merging.files import merged
from hive_desktop.notes import edits, patches, properties, relinking
from hive_desktop.text.encoding import decode, detect, is_text, with_lf

SENTENCES = {
    "gbk": "今天的会议讨论了项目的进度，我们决定下周发布新的版本。",
    "cp932": "今日の会議では、プロジェクトの進み具合について話し合いました。",
    "cp1251": "Сегодня на встрече мы обсудили ход проекта и новую версию.",
    "cp1252": "La réunion d’aujourd’hui a porté sur le coût du “projet”.",
    "utf-16": "Réunion, встреча, 会議.",
    "utf-16-be": "Réunion, встреча, 会議.",
    "big5": "今天的會議討論了專案的進度，我們決定下週發布新的版本。",
    "euc-jp": "今日の会議では、プロジェクトの進み具合について話し合いました。",
    "cp949": "오늘 회의에서 프로젝트의 진행 상황을 논의했습니다.",
    "koi8-r": "Сегодня на встрече мы обсудили ход проекта и новую версию.",
}
ENGLISH = "These are the minutes of the meeting, which nobody reads.\n"

misleading = st.sampled_from(
    [
        *("\x1b$B$3$s\x1b(B", "\x1b[1m", "~{<:Ky~}", "+AGE-", "+/v8-", "GIF89a", "BM", "%PDF-", "\0\0\0\0"),
        *('<meta charset="windows-1251">', "# coding: shift_jis\n", '<?xml version="1.0" encoding="gbk"?>'),
    ]
)
ascii_text = st.text(st.characters(min_codepoint=1, max_codepoint=127), max_size=20)
multibyte = st.characters(min_codepoint=128, exclude_categories=["Cs"])
# chardet's samples end at these sizes.
padding = st.sampled_from([0, 1, 4095, 16_383, 199_998, 199_999, 262_143, 1_100_000])


@given(st.lists(misleading | ascii_text).map("".join), padding, st.just("") | multibyte)
@example("note\n" * 160 + "\0" * 3296, 0, "")
def test_valid_utf8_is_read_as_utf8(start, size, last):
    text = start.ljust(size, "a") + last
    assert detect(text.encode()).name == "UTF-8"
    assert decode(text.encode()) == with_lf(text.removeprefix("\ufeff"))


@given(st.text("a \0"), multibyte, st.text("a \0"))
def test_no_pattern_of_nuls_hides_utf8_that_has_a_multibyte_character(before, character, after):
    assert detect((before + character + after).encode()).name == "UTF-8"


@pytest.mark.parametrize("text", ["é", "café [[Old]]", "it’s", "På ", "5 €", "20°C", "ação", "Größe"])
def test_a_very_short_windows_1252_note_is_read_and_edited(text):
    assert decode(text.encode("cp1252")) == text
    assert edits.append(text.encode("cp1252"), "é") == f"{text}\né".encode("cp1252")


@pytest.mark.parametrize("byte", [0x81, 0x8D, 0x8F, 0x90, 0x9D])
def test_the_bytes_that_windows_1252_leaves_undefined_are_kept(byte):
    data = b"\x93caf\xe9\x94 and " + bytes([byte])
    assert decode(data) == "“café” and " + chr(byte)
    assert edits.append(data, "é") == data + b"\n\xe9"


@pytest.mark.parametrize("codec", ["utf-8", "gbk", "cp932", "cp1251", "cp1252"])
def test_zeros_from_a_crash_and_lines_of_english_do_not_change_the_encoding(codec):
    text = ENGLISH * 400 + SENTENCES.get(codec, "café") + "\0" * 4000
    assert decode(text.encode(codec)) == text


def test_empty_files_are_text_and_attachments_are_not():
    assert decode(b"") == ""
    assert is_text("a.txt", b"")
    assert is_text("a.txt", SENTENCES["gbk"].encode("gbk"))
    assert not is_text("a.bin", bytes(range(256)) * 4)


EDITS = {
    "append": edits.append,
    "append under": lambda data, new: edits.append_under(data, "Plan", new),
    "patch": lambda data, new: patches.apply(data, [("draft", "ready"), ("ready", new)]),
    "replace": lambda data, new: edits.replace_whole(data, decode(data) + new),
    "properties": lambda data, new: properties.set_properties(data, {"status": new}),
    "relink": lambda data, new: relinking.repointed("a.md", data, 6, ("Old", ""), (new, ""), ""),
}


def note(codec):
    return f"---\nstatus: draft\n---\n# Plan\n{SENTENCES[codec]}\n[[Old]]\n"


@pytest.mark.parametrize("edit", EDITS.values(), ids=list(EDITS))
@pytest.mark.parametrize("codec", SENTENCES)
def test_a_note_is_edited_in_its_own_encoding(codec, edit):
    new = SENTENCES[codec][:4]
    assert edit(note(codec).encode(codec), new) == edit(note(codec).encode(), new).decode().encode(codec)


@pytest.mark.parametrize("codec", ["gbk", "cp932", "cp1251", "cp1252", "utf-16", "utf-16-be"])
@given(st.sampled_from(list(EDITS)), st.text("aé—€¥〜яあ会表한😀", min_size=1, max_size=6))
def test_no_edit_leaves_two_encodings(codec, name, new):
    expected = EDITS[name](note(codec).encode(), new).decode()
    with contextlib.suppress(Conflict):
        edited = EDITS[name](note(codec).encode(codec), new)
        assert edited == expected.encode(codec)
        assert decode(edited) == expected


@pytest.mark.parametrize(("text", "codec"), [("你好", "gbk"), ("テスト", "cp932"), ("да", "cp1251")])
@given(new=st.text("a—é好スя", min_size=1, max_size=3))
def test_a_note_too_short_to_be_sure_of_is_not_given_a_second_encoding(text, codec, new):
    data = text.encode(codec)
    assert edits.append(data, ENGLISH) == f"{text}\n{ENGLISH}".encode(codec)
    with contextlib.suppress(Conflict):
        assert edits.append(data, new) == f"{text}\n{new}".encode(codec)


def test_a_refusal_says_that_the_encoding_is_uncertain():
    with pytest.raises(Conflict, match="encoding is uncertain, so 'é' cannot be added"):
        edits.append("да".encode("cp1251"), "é")


def test_utf16_that_was_not_recognised_is_not_edited():
    with pytest.raises(Conflict, match="may be UTF-16"):
        edits.append("\n".join([SENTENCES["gbk"]] * 2).encode("utf-16-le"), "x")


def test_shift_jis_keeps_whichever_of_two_codes_a_character_was_saved_with():
    data = SENTENCES["cp932"].encode("cp932") + b"\xfb\xfc\xee\xe0 draft\n"
    assert patches.apply(data, [("draft", "済")]) == data.replace(b"draft", "済".encode("cp932"))


@pytest.mark.parametrize("codec", ["gbk", "cp932", "cp1251", "cp1252"])
@pytest.mark.parametrize("saved_since_as", [None, "utf-8"])
def test_undo_brings_lines_back_in_the_encoding_that_the_note_has_now(codec, saved_since_as):
    line = SENTENCES[codec] + "\n"
    before, after = f"{line}a\nb\n".encode(codec), b"a\nb\n"
    current = after + line.encode(saved_since_as or codec)
    assert merged("a.md", before, after, current) == (
        f"{line}a\nb\n{line}".encode(saved_since_as or codec),
        [],
    )


@pytest.mark.parametrize("codec", ["gbk", "cp932", "cp1251"])
def test_a_legacy_note_is_found_and_patched_through_the_tools(plain_hive, codec):
    word = SENTENCES[codec][:7]
    path = plain_hive.put("a.md", note(codec).encode(codec))
    assert "a.md" in plain_hive.call("vault_search", query=word)
    plain_hive.call("vault_patch", path="a.md", find=word, replace=word * 2)
    assert path.read_bytes() == note(codec).replace(word, word * 2).encode(codec)


@pytest.mark.parametrize(
    "text",
    [
        "Ask Zoë.\nJosé agreed.\nName: ………",
        "Ça va à côté, see [[a]]",
        "•\xa0\xa0\xa0Noël ——— “…”",
        "«\xa0Été\xa0»",
        "Þýðing á íslensku",
        "Käytä CSS:ää ja muuta",
        "Skriv på formen ÅÅÅÅ-MM-DD",
    ],
)
def test_runs_of_western_punctuation_and_accents_are_not_taken_for_another_script(text):
    assert decode(text.encode("cp1252")) == text
    assert edits.append(
        text.encode("cp1252"), "Réunion à Noël — “ok”"
    ) == f"{text}\nRéunion à Noël — “ok”".encode("cp1252")


@pytest.mark.parametrize(
    ("text", "codec", "new"),
    [("会議 記録", "euc-jp", "来週の計画"), ("на следующую неделю и задачи", "cp866", "Привет")],
)
def test_a_guess_between_two_legacy_encodings_is_not_written_in_unless_it_is_sure(text, codec, new):
    with contextlib.suppress(Conflict):
        assert edits.append(text.encode(codec), new) == f"{text}\n{new}".encode(codec)
