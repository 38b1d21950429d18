import random
import time
import tomllib
from datetime import date
from importlib import resources

import pytest

from hive_desktop.dates.formatting import format_date
from hive_desktop.dates.locales import languages, locale_for
from hive_desktop.dates.mentions import dates_in
from hive_desktop.dates.questions import TimeAsked, time_asked
from hive_desktop.dates.spans import Span

TODAY = date(2026, 7, 16)  # A Thursday.
TABLE = (resources.files("hive_desktop.dates") / "phrases.toml").read_text("utf-8")


def asked(question: str, first_weekday: int = 0) -> TimeAsked:
    found = time_asked(question, TODAY, first_weekday)
    assert found, question
    return found


def readings(question: str) -> list[str]:
    return [
        str(first)
        if first == last
        else f"{first}..{last}".replace(str(date.min), "").replace(str(date.max), "")
        for first, last in asked(question).spans
    ]


def listed(text: str) -> list[str]:
    return [each.strip() for line in text.strip().splitlines() for each in line.split("|")]


LIKELIEST = {
    "2026-06-30": """30 jun|on 30 June 2026|on June 30th|30 June|2026-06-30|6/30/2026|Tue, Jun 30 2026|20260630
        1:56 pm on 30 June, 2026|am 30. Juni|el 30 de junio|30 czerwca|6月30日|六月三十日|2026년 6월 30일에
        What did I do 2026-06-30|the last day of June|the Tuesday before 3 July 2026|two days after June 28""",
    "2026-07-16": """today|this morning|today's tasks|heute Morgen|hoy|aujourd'hui|oggi|hoje|vandaag|сегодня
        dzisiaj|bugün|اليوم|今天做了什么|今日の予定|오늘은""",
    "2026-07-15": """yesterday|last night|gestern|ayer|Qu'ai-je fait hier ?|ieri|ontem|gisteren|вчера|wczoraj
        Dün ne yaptım?|أمس|我昨天做了什么|昨日は|어제 뭐 했지""",
    "2026-07-17": "tomorrow|Was ist morgen?|mañana|demain|明天|next Friday",
    "2026-07-14": """the day before yesterday|last Tuesday|on Tuesday
        last Tue|vorgestern|am Dienstag|во вторник|周二|قبل يومين""",
    "2026-07-07": "Tuesday last week|last week on Tuesday|上周二|先週の火曜日|지난주 화요일",
    "2026-07-13": """3 days ago|on Monday|vor drei Tagen|hace 3 días|il y a 3 jours|tre giorni fa|há 3 dias
        3 dagen geleden|3 дня назад|3 dni temu|3 gün önce|قبل ٣ أيام|三天前|3日前に|3일 전에""",
    "2026-07-06..2026-07-12": """last week|letzte Woche|la semana pasada|la semaine dernière|la settimana scorsa
        na semana passada|vorige week|на прошлой неделе|w zeszłym tygodniu|geçen hafta|الأسبوع الماضي|上周|上个星期
        先週|지난주에|지난 주|неделю назад""",
    "2026-07-13..2026-07-19": """this week|diese Woche|esta semana|cette semaine|questa settimana|nesta semana
        deze week|на этой неделе|w tym tygodniu|bu hafta|هذا الأسبوع|本周|今週|이번 주""",
    "2026-08-01..2026-08-31": """next month|nächsten Monat|el mes que viene|le mois prochain|il mese prossimo
        no próximo mês|volgende maand|в следующем месяце|w przyszłym miesiącu|gelecek ay|الشهر القادم
        下个月|来月|다음 달""",
    "2025-01-01..2025-12-31": """last year|in 2025|a year ago|letztes Jahr|el año pasado|l'année dernière|l'anno scorso
        no ano passado|vorig jaar|в прошлом году|w zeszłym roku|geçen yıl|العام الماضي
        去年|昨年|작년에|2025年|в 2025 году""",
    "2026-05-01..2026-05-31": """in May|in may|In May I went where?|May 2026|last May|two months ago|vor 2 Monaten
        en mayo|en mai|a maggio|em maio|in mei|в мае|w maju|Mayıs'ta|في مايو|5月|5월에
        两个月前|2ヶ月前|두 달 전|trip to LA in May""",
    "2025-03-01..2025-03-31": "March last year|in March of 2025|去年3月|작년 3월",
    "2026-06-29..2026-07-05": "two weeks ago|2026-W27|a fortnight ago|قبل أسبوعين",
    "2026-07-11..2026-07-12": "last weekend|el fin de semana pasado",
    "2026-07-18..2026-07-19": "this weekend|next weekend",
    "2026-04-01..2026-06-30": "last quarter|Q2 2026|in Q2|the second quarter of 2026",
    "2026-07-06..2026-07-16": "in the past 10 days|in den letzten 10 Tagen|за последние 10 дней|最近10天",
    "2026-02-16..2026-07-16": "the last few months",
    "2026-03-01..2026-03-10": "early March|Anfang März|3月上旬",
    "2026-01-01..2026-01-31": "in Jan|January notes",
    "2026-03-11..2026-03-20": "mid-March",
    "2026-06-21..2026-06-30": "the end of June|late June 2026",
    "2023-05-01..2023-05-07": "the first week of May 2023",
    "2023-05-25..2023-05-31": "in the last week of May 2023|the week before 1 June 2023",
    "2025-06-01..2025-08-31": "last summer|summer 2025|in the summer of 2025",
    "2026-03-01..2026-05-31": "in spring|in the spring|this spring",
    "2023-08-11..2023-08-15": """between August 11 and August 15 2023|from 2023-08-11 to 2023-08-15|August 11-15, 2023
        between 11 and 15 August 2023|vom 11. bis 15. August 2023""",
    "2025-11-01..2026-02-28": "from November to February",
    "2020-01-01..2023-12-31": "between 2020 and 2023|from 2020 to 2023",
    "2026-03-01..": "since March|after February|seit März|3月以降",
    "..2022-12-31": "before 2023|until 2022",
    "2024-02-29": "on 29 February",
}


@pytest.mark.parametrize("expected", LIKELIEST)
def test_the_likeliest_reading(expected: str) -> None:
    questions = listed(LIKELIEST[expected])
    firsts = {each: time_asked(each, TODAY) and readings(each)[0] for each in questions}
    assert {each: first for each, first in firsts.items() if first != expected} == {}


def test_a_day_without_a_year_is_in_each_recent_year_and_then_the_next() -> None:
    assert readings("March 3rd") == [f"{year}-03-03" for year in (*range(2026, 2006, -1), 2027)]
    assert readings("on 3 August") == [f"{year}-08-03" for year in (*range(2025, 2005, -1), 2026)]


def test_other_readings_follow() -> None:
    assert readings("on 3/4/2026") == ["2026-03-04", "2026-04-03"]
    assert readings("last Tuesday") == ["2026-07-14", "2026-07-07"]
    assert readings("winter 2023") == [
        "2023-12-01..2024-02-29",
        "2022-12-01..2023-02-28",
        "2023-06-01..2023-08-31",
    ]


def test_weeks_begin_on_the_given_day() -> None:
    assert asked("last week", first_weekday=6).spans[0] == Span(date(2026, 7, 5), date(2026, 7, 11))


@pytest.mark.parametrize(
    ("question", "order", "phrase", "rest"),
    [
        ("What did I work on on 30 June 2026?", None, "on 30 June 2026", "What did I work on?"),
        ("What did I clip most recently?", "newest", "most recently", "What did I clip?"),
        ("When did I last see Anna?", "newest", "last", "When did I see Anna?"),
        ("When did Jon first visit Rome", "oldest", "first", "When did Jon visit Rome"),
        ("the latest  budget in March", "newest", "the latest in March", "budget"),
        ('Last week, who said "see you tomorrow"?', None, "Last week", 'who said "see you tomorrow"?'),
        ("tasks in [[2026-06-30]]", None, "2026-06-30", "tasks in"),
        ("İİ Straße 昨天", None, "昨天", "İİ Straße"),
    ],
)
def test_the_words_about_time_are_taken_out(question: str, order: str | None, phrase: str, rest: str) -> None:
    found = asked(question)
    assert (found.order, found.phrase, found.rest) == (order, phrase, rest)


ORDERS = {
    "newest": """most recent|newest|lately|the last time|neueste Notiz|más reciente|le plus récent|più recente
        mais recente|meest recente|самая последняя|najnowsza|en son|الأحدث|最新的笔记|最近のメモ|가장 최근에""",
    "oldest": "earliest|oldest|the first time|älteste|la primera vez|впервые|最早",
}


@pytest.mark.parametrize("order", ORDERS)
def test_an_order_alone_has_no_spans(order: str) -> None:
    for question in listed(ORDERS[order]):
        assert (asked(question).order, asked(question).spans) == (order, ()), question


def test_what_is_not_about_time() -> None:
    questions = listed(
        """may I|May I ask|march on|the last step|first name|Windows 2000|port 2049|RFC 2045|v1.2.3|Sun|spring boot
        mar|el mar|"last week"|the song 'Yesterday'|`today`|“in March”|in Spring Boot|beans in Spring|this may help
        Python 3 may fail|log in may fail|What did June say?|the last day of the trip|the last week of school
        the next day|the fall of Rome|in the fall of Rome|Black Friday|every Monday|monday.com|ubuntu-latest
        node:latest|today()|in 2048 bytes|after 2000 steps|from 1000 to 2000|at the latest|least recently used
        Was steht hier?|Wat staat hier?|Guten Morgen|por la mañana|la marca|il a été|mayo recipe|real estate
        interest in estate planning|Smith et al. 2020|set 5|Marco|life on Mars|listopad|오늘날|지난 주제|日本年金
        31 February|31 February 2026|twenty two days ago|1.5 years ago|99999999999 days ago|in 0000
        How long did it last?
        When did the last build fail?|When was the first release?|vor 2000 Jahren|the last march of the Ents
        2000-2010 rpm|ratio 2020|the sun sat low|second half|I march|the first day|a quarter|2 weeks|Q2
        Windows 2000 to 2003|a limit of 2000|may 2 people edit|the 2nd may be wrong|step 3. May I skip|优先月份"""
    )
    assert {each: found.phrase for each in questions if (found := time_asked(each, TODAY))} == {}


@pytest.mark.parametrize("language", languages())
def test_the_names_of_every_language(language: str) -> None:
    locale = locale_for(language)
    for month in range(1, 13):
        day = date(2026, month, 23)
        for preset in ("LL", "dddd LL"):
            written = format_date(day, preset, locale)
            assert asked(written).spans[0] == Span(day, day), written


def test_the_table_names_only_languages_that_are_known() -> None:
    sections = {name for name, value in tomllib.loads(TABLE).items() if isinstance(value, dict)}
    assert sections - {code.partition("-")[0] for code in languages()} == {"all"}


def test_any_text_gives_spans_that_run_forwards() -> None:
    chance = random.Random(1)
    known = [word for each in LIKELIEST.values() for question in listed(each) for word in question.split()]
    odd = [
        "0",
        "0000",
        "9999",
        "31",
        "999",
        "9" * 5000,
        "²",
        "十",
        "一二",
        "\ud800",
        "\0",
        "-",
        "'",
        '"',
        "1:1",
        "ß",
    ]
    phrases = [question for each in LIKELIEST.values() for question in listed(each)]
    for _ in range(3000):
        pieces = (
            chance.choice(chance.choice((known, known, phrases, odd))) for _ in range(chance.randint(1, 6))
        )
        text = chance.choice((" ", " ", " ", "", "-", " to ")).join(pieces)
        found = time_asked(text, chance.choice((TODAY, TODAY, date(2024, 2, 29), date.min, date.max)), 6)
        assert all(first <= last for first, last in (*dates_in(text), *(found.spans if found else ()))), text
        assert not found or (found.phrase and (found.spans or found.order)), text


@pytest.mark.parametrize(
    "piece", ["1 ", "1", "1.", "in the last ", "3 may ", "“", " '", "april 2026 - ", "1月", " "]
)
def test_a_long_question_stays_quick(piece: str) -> None:
    question = piece * (10_000 // len(piece))
    started = time.process_time()
    time_asked(question, TODAY)
    dates_in(question)
    assert time.process_time() - started < 2
