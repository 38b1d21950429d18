"""Dates written without words: `2026-06-30`, `30.06.2026`, `202606301215`, `2026-W27`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from hive_desktop.dates.spans import Span, days_from, months_from

YEARS = range(1500, 2200)
_STAMP_YEARS = range(1970, 2100)
"""Narrower, because a plain run of digits is more often an id."""

_CLOCK = r"(?:(?:T| (?=\d\d:))\d\d(?::?\d\d){1,2}(?:\.\d{1,9})?(?:Z|[-+]\d\d:?\d\d)?)?"
_STARTS = r"(?<![\da-z#$€£¥])(?<!\d[.,])"
_ENDS = r"(?![\da-z%€]|[.,]\d)"
_NO_NUMBER_BEFORE = r"(?<!\d[-/])"
_NO_DAY_AFTER = r"(?![-/]\d|-[^\W\d]{3,12}/)"
"""Also not as in `2026/06-June/30`."""
_SPELLINGS = {
    "year_first": rf"\d{{4}}(?:[-/\\_]\d\d?[-/\\_]\d\d?|\.\d\d\.\d\d| \d\d \d\d|\. \d\d?\. \d\d?){_CLOCK}",
    "year_last": rf"{_NO_NUMBER_BEFORE}\d\d?(?:/\d\d?/|-\d\d?-|_\d\d?_|\. ?\d\d?\. ?)\d{{4}}{_CLOCK}",
    "stamp": rf"\d{{8}}(?:(?:[01]\d|2[0-3])(?:[0-5]\d){{1,2}}|{_CLOCK})",
    "week": r"\d{4}[-/_ ]?W\d\d?",
    "quarter": r"\d{4}[-/_ ]?Q[1-4]|Q[1-4][-/_ ]?\d{4}",
    "month": rf"{_NO_NUMBER_BEFORE}(?:\d{{4}}[-/]\d\d|\d\d/\d{{4}}){_NO_DAY_AFTER}",
}
_DATE = re.compile(
    rf"(?=[\dq]){_STARTS}(?:{'|'.join(f'(?P<{name}>{each})' for name, each in _SPELLINGS.items())}){_ENDS}",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"\b(?:v|ver|version|build|id|no\.|nr|number|order|ticket|serial|isbn|issn|iso|cve|rfc|port)[-.:=# ]{1,2}\Z",
    re.IGNORECASE,
)
_LABEL_CHARS = 10
_NUMBER = re.compile(r"\d+")


def numeric_dates(text: str) -> Iterator[tuple[int, int, tuple[Span, ...]]]:
    """Where each starts and ends, and its readings."""
    for found in _DATE.finditer(text):
        start, end = found.span()
        is_iso = found.lastgroup == "year_first" and "." not in found[0][:5]
        if not is_iso and _LABEL.search(text, max(0, start - _LABEL_CHARS), start):
            continue
        with suppress(ValueError):
            if readings := _readings(found.lastgroup, found[0]):
                yield start, end, readings


def _readings(spelling: str | None, written: str) -> tuple[Span, ...]:
    if spelling == "stamp":
        day = date(int(written[:4]), int(written[4:6]), int(written[6:8]))
        return (Span(day, day),) if day.year in _STAMP_YEARS else ()
    numbers = [int(digits) for digits in _NUMBER.findall(written)[:3]]
    year = max(numbers)
    if year not in YEARS:
        return ()
    numbers.remove(year)
    match spelling:
        case "year_first":
            return (days_from(date(year, *numbers)),)
        case "year_last":
            one, other = numbers if "/" in written else reversed(numbers)  # Slashes are the American way.
            orders = dict.fromkeys([(one, other), (other, one)])
            return tuple(days_from(date(year, month, day)) for month, day in orders if month <= 12)
        case "week":
            return (days_from(date.fromisocalendar(year, numbers[0], 1), 7),)
        case "quarter":
            return (months_from(year, numbers[0] * 3 - 2, 3),)
    return (months_from(year, numbers[0]),) if 1 <= numbers[0] <= 12 else ()
