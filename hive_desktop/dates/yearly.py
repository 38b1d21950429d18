"""What comes round each year: a day, a month, a quarter or a season."""

from datetime import date

from hive_desktop.dates.phrases import Phrase
from hive_desktop.dates.spans import Span, days_from, months_from

_MONTH_NAMES = ("month", "clear_month", "short_month", "everyday_short_month")


def date_spans(phrase: Phrase) -> tuple[Span, ...]:
    """Of a phrase of the kind `date`. Empty for a day that does not exist."""
    if numeric := phrase.find("numeric"):
        return numeric.spans
    return tuple(in_years(phrase, [phrase.value_of("year")]))


def in_years(phrase: Phrase, years: list[int], *, is_southern: bool = False) -> list[Span]:
    """One span for each of the years that has it. A season is in the year that it begins in."""
    if season := phrase.find("season"):
        month = 3 + 3 * ((season.value + 2 * is_southern) % 4)
        return [months_from(year, month, 3) for year in years]
    if quarter := phrase.find("quarter"):
        return [months_from(year, quarter.value * 3 + 1, 3) for year in years]
    name = phrase.find(*_MONTH_NAMES)
    month = name.value + 1 if name else phrase.value_of("to_12")
    if not (nth := phrase.find("nth", "ordinal")):
        return [months_from(year, month) for year in years]
    day = nth.value_of("to_31") if nth.find("to_31") else nth.value_of("rank") + 1
    spans = []
    for year in years:
        try:
            spans.append(days_from(date(year, month, day)))
        except ValueError:
            continue
    return spans
