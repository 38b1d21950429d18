from datetime import date

import pytest

from hive_desktop.dates.formatting import format_date
from hive_desktop.dates.locales import languages, locale_for
from hive_desktop.dates.mentions import dates_in
from hive_desktop.dates.spans import Span


def found(text: str) -> str:
    return " ".join(str(first) if first == last else f"{first}..{last}" for first, last in dates_in(text))


@pytest.mark.parametrize(
    "text",
    """2026-06-30|2026/06/30|Daily/2026/06/30.md|20260630|202606301215 An idea|20260630121559|IMG_20260630_1215.png
    2026-06-30T12:15:00.123+02:00|2026-06-30 12:15|20260630T121500Z|2026_06_30|2026.06.30|2026. 6. 30.|30.06.2026
    6/30/2026|30-06-2026|30 June 2026|June 30th, 2026|Tue, Jun 30 2026|1:56 pm on 30 June, 2026|30-Jun-2026
    30 de junio de 2026|30. Juni 2026|30 июня 2026|2026年6月30日|2026년 6월 30일|Met on [[2026-06-30]]|Jun-30-2026
    Daily/2026/06/2026-06-30.md|2026/2026-06/2026-06-30.md|2026/June/2026-06-30.md|2026/06-June/30.md|٢٠٢٦-٠٦-٣٠
    2026/06-June/2026-06-30-Tuesday.md|the 30th of June 2026|会议2026-06-30记录|Build 2026-06-30""".replace(
        "\n    ", "|"
    ).split("|"),
)
def test_a_day_in_any_spelling(text: str) -> None:
    assert found(text) == "2026-06-30"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-W27", "2026-06-29..2026-07-05"),
        ("2026-06", "2026-06-01..2026-06-30"),
        ("Review of June 2026", "2026-06-01..2026-06-30"),
        ("2026年6月", "2026-06-01..2026-06-30"),
        ("2026-Q2", "2026-04-01..2026-06-30"),
        ("Q2 2026", "2026-04-01..2026-06-30"),
        ("3/4/2026", "2026-03-04 2026-04-03"),
        ("03.04.2026", "2026-04-03 2026-03-04"),
        ("4/4/2026", "2026-04-04"),
        ("2026-06-01 to 5 July 2026", "2026-06-01 2026-07-05"),
    ],
)
def test_periods_and_several_readings(text: str, expected: str) -> None:
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    """|2026|Plans for 2026|v1.2.3|v2026.06.30|PyCharm 2024.1.2|version 1.2.2026|1.2.2026.4|10.0.19041|$2026.06|12345678
    #20260630|id: 20260630|CVE-2021-12|a20260630f|2026063012|2026-13|2026-02-31|31 February 2026|0000-01-01|2026-W60
    iPhone 13 Pro 2021|Office for Mac 2021|set 2026|555-2026-06|2019-2020|0/0/2026|30 June""".replace(
        "\n    ", "|"
    ).split("|"),
)
def test_what_is_no_date(text: str) -> None:
    assert dates_in(text) == []


@pytest.mark.parametrize("language", languages())
def test_what_obsidian_writes_in_each_language_is_read(language: str) -> None:
    for month in range(1, 13):
        day = date(2026, month, 23)
        written = format_date(day, "LL", locale_for(language))
        assert dates_in(written) == [Span(day, day)], written
