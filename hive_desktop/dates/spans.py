"""Runs of days, and the calendar's own: weeks, months, quarters and years."""

from datetime import date, timedelta
from typing import NamedTuple


class Span(NamedTuple):
    first: date
    last: date
    """Inclusive. Open ends are `date.min` and `date.max`."""


def days_from(first: date, count: int = 1) -> Span:
    return Span(first, first + timedelta(count - 1))


def months_from(year: int, month: int, count: int = 1) -> Span:
    """A month below 1 or above 12 runs into another year."""

    def first_of(number: int) -> date:
        return date(year + (number - 1) // 12, (number - 1) % 12 + 1, 1)

    return Span(first_of(month), first_of(month + count) - timedelta(1))
