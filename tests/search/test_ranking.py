import json
import statistics

import pytest

from hive_desktop.index.search import candidates
from tests.support.scratch import note


def ranked(hive, query, **arguments):
    return [each.path for each in hive.result("vault_search", query=query, ranked=True, **arguments).notes]


def test_a_question_finds_its_passage_with_heading_and_line(plain_hive):
    filler = "Nothing to see in this part of the note.\n" * 30
    body = f"# Ops\n{filler}One disk.\n## Storage\n```sh\n# not a heading\n```\nWe bought two disks for the archive.\n"
    plain_hive.put("ops.md", note("ops", body))
    plain_hive.put("other.md", f"What did we do? A disk.\n{filler}An archive.")
    lines = plain_hive.call("vault_search", query="Which disk did we buy for archiving?", ranked=True).split(
        "\n"
    )
    assert lines[0] == "# Ranked Search: 'Which disk did we buy for archiving?'"
    assert lines[2].startswith("### ops.md (score: ")
    assert lines[3] == "  - L43 (Storage): We bought two disks for the archive."


def test_words_in_every_kind_of_script_are_found_in_their_other_forms(plain_hive):
    cases = {
        "東京": "明日は東京で会議",
        "如何同步仓库": "你可以在设备之间同步你的仓库。",
        "猫": "うちの黒猫",
        "동기화": "노트를 동기화하는 방법",
        "ลิงก์": "การสร้างลิงก์ภายใน",
        "តំណ": "បង្កើតតំណភ្ជាប់",
        "как создать шаблон": "Работа с шаблонами",
        "القوالب": "إنشاء قوالب جديدة",
        "תבנית": "זו התבנית שלי",
        "টেমপ্লেট": "নতুন টেমপ্লেট।",
        "modele": "Les modèles «utiles»",
        "Einstellungen": "Eine Einstellung",
        "lien ket": "Tạo liên kết",
        "ISTANBUL": "İstanbul'da",
        "kube": "kubernetes",
        "->": "a -> b",
    }
    for number, text in enumerate(cases.values()):
        plain_hive.put(f"{number}.md", text)
    assert [ranked(plain_hive, query)[:1] for query in cases] == [[f"{n}.md"] for n in range(len(cases))]


def test_identifiers_and_quoted_phrases_match_exactly_and_come_first(plain_hive):
    plain_hive.put("adr-005.md", "We chose queues.")
    plain_hive.put("cites.md", "See ADR-005, on the rate\nlimit. " + "More words here. " * 50)
    plain_hive.put("near.md", "adr-0050 adr 005 adr-006 limit rate limit, rates limited: cache cache cache")
    assert ranked(plain_hive, "adr-005") == ["adr-005.md", "cites.md"]
    assert ranked(plain_hive, "cache in adr-005") == ["adr-005.md", "cites.md", "near.md"]
    assert ranked(plain_hive, '"the rate limit"') == ["cites.md"]
    assert ranked(plain_hive, '"the rate limit" cache') == ["cites.md", "near.md"]
    assert ranked(plain_hive, '"limit the rate"') == []


def test_names_status_and_recency_order_notes_that_match_alike(plain_hive):
    for name, status in (("a", "archived"), ("b", "draft"), ("c", "active")):
        plain_hive.put(f"{name}.md", note("n", "The deploy plan.", status=status))
    plain_hive.put("d.md", note("n", "The deploy plan.", created="2999-01-01"))
    plain_hive.put("Deploy.md", note("n", "The plan.", created="2026-02-31"))
    assert ranked(plain_hive, "deploy") == ["Deploy.md", "d.md", "c.md", "b.md", "a.md"]


@pytest.mark.parametrize(
    "query", ['"', "a AND NOT", "NEAR(a b)", "*", "names: x", "\0", '"\u0301"', "x " * 4000]
)
def test_no_query_is_taken_for_search_syntax(plain_hive, query):
    plain_hive.put("n.md", "unrelated")
    assert ranked(plain_hive, query) == []


def test_filters_reach_past_the_window_that_very_common_words_are_scored_in(plain_hive, monkeypatch):
    monkeypatch.setattr(candidates, "_WINDOW", 5)
    for number in range(24):
        plain_hive.put(f"p/{number:02}.md", note("n", "common words", type=f"t{number}"))
    assert ranked(plain_hive, "common words", type_filter="t0", project="p") == ["p/00.md"]
    assert len(set(ranked(plain_hive, "common words", max_results=0))) == 24


def test_recall_on_locomo_questions_stays_high(plain_hive, shared_data):
    data = json.loads((shared_data / "locomo-half.json").read_text())
    for name, text in data["notes"].items():
        plain_hive.put(f"{name}.md", text)
    recalls = [
        statistics.mean(f"{name}.md" in top for name in item["relevant"])
        for item in data["questions"][::8]
        if (top := ranked(plain_hive, item["question"], max_results=5)) is not None
    ]
    assert statistics.mean(recalls) > 0.85
