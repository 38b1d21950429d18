"""Figures by day, placed on a chart's axes in percent. The templates draw them as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta


@dataclass(frozen=True)
class Point:
    day: date
    x: float
    values: Sequence[int]
    heights: Sequence[float]


@dataclass(frozen=True)
class Chart:
    first: date
    last: date
    top: int
    step: float
    """The width of one day."""
    points: list[Point]


def by_day(figures: Mapping[str, Sequence[int]], days: int) -> Chart:
    """The last `days` days. `figures` holds one value for each series, by ISO date."""
    last = date.today()
    span = [last - timedelta(days - 1 - index) for index in range(days)]
    known = [(index, day, figures[str(day)]) for index, day in enumerate(span) if str(day) in figures]
    top, step = _round_above(max((max(values) for *_, values in known), default=0)), 100 / days
    points = [
        Point(day, round((index + 0.5) * step, 2), values, [round(100 * value / top, 2) for value in values])
        for index, day, values in known
    ]
    return Chart(span[0], last, top, round(step, 2), points)


def _round_above(highest: int) -> int:
    """Even, so that the middle grid line has a whole number too."""
    scale = 10 ** (len(str(highest)) - 1)
    return int(next(scale * factor for factor in (2, 4, 6, 8, 10) if scale * factor >= highest))
