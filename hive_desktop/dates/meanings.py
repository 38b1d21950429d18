"""The days that a phrase stands for. The kinds and their values are explained in `phrases.toml`."""

from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from hive_desktop.dates.phrases import Phrase
from hive_desktop.dates.spans import Span, days_from, months_from
from hive_desktop.dates.yearly import date_spans, in_years

_YEARS_BACK = 20
_EARLIEST_BARE_YEAR = 1900
_BARE_YEARS_AHEAD = 10
_MOST_OF_A_FEW = 5
_SATURDAY = 5
_DAY = timedelta(1)
_UNITS = ("day", "week", "weekend", "month", "quarter", "year")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_WEEKDAYS = ("weekday", "clear_weekday", "weekday_numeral")
_LAST_RANK = 4


@dataclass(frozen=True)
class Calendar:
    today: date
    first_weekday: int
    """Monday is 0."""

    def spans(self, phrase: Phrase) -> list[Span]:
        """Likeliest first. Empty, or ValueError or OverflowError, where the words make no date."""
        match phrase.kind:
            case "date":
                return list(date_spans(phrase))
            case "year":
                is_near = _EARLIEST_BARE_YEAR <= phrase.value <= self.today.year + _BARE_YEARS_AHEAD
                return [months_from(phrase.value, 1, 12)] if is_near else []
            case "yearly" | "clear_yearly":
                return self._every_year(phrase)
            case "weekday" | "clear_weekday":
                latest = _on_or_before(self.today, _weekday(phrase))
                return [days_from(latest + timedelta(days)) for days in (0, -7, 7)]
            case "near_day":
                return [days_from(self.today + timedelta(phrase.value - 2))]
            case "near_month":
                return [months_from(self.today.year, self.today.month + phrase.value - 1)]
            case "near_year":
                return [months_from(self.today.year + phrase.value - 2, 1, 12)]
            case "last_night":
                return [days_from(self.today - _DAY), days_from(self.today)]
            case "step":
                return self._step(phrase, phrase.value - 1)
            case "ago":
                return self._away(phrase, self.today, -1)
            case "stretch":
                return self._stretch(phrase)
            case "within":
                return self._within(phrase)
            case "part" | "half" | "ranked":
                return [_part_of(span, phrase) for span in self._inner(phrase)]
            case "counted":
                return [self._counted_from(span, phrase) for span in self._inner(phrase)]
            case "open":
                return [_opened(span, phrase.value) for span in self._inner(phrase)]
            case "range":
                return _ranges(*(self.spans(part) for part in phrase.parts if part.kind in _TIMES))
            case "days":
                return self._days(phrase)
        return self._inner(phrase)

    def _inner(self, phrase: Phrase) -> list[Span]:
        """Of the one part that is a time, among words such as `in` and `of`."""
        part = next((part for part in reversed(phrase.parts) if part.kind in _TIMES), None)
        return self.spans(part) if part else []

    def _every_year(self, phrase: Phrase) -> list[Span]:
        years = list(range(self.today.year + 1, self.today.year - _YEARS_BACK - 1, -1))
        spans = []
        for is_southern in _hemispheres(phrase):
            each = in_years(phrase, years, is_southern=is_southern)
            spans += [span for span in each if span.first <= self.today][:_YEARS_BACK]
            spans += [span for span in each if span.first > self.today][-1:]
        return spans

    def _step(self, phrase: Phrase, step: int) -> list[Span]:
        """Last, this or next."""
        if phrase.find("weekday"):
            return [days_from(day) for day in self._stepped_weekday(_weekday(phrase), step)]
        if not phrase.find("unit"):
            return [self._stepped_yearly(phrase, step, southern) for southern in _hemispheres(phrase)]
        unit = _unit(phrase)
        if unit == "day":  # The last day of something, and not yesterday.
            return []
        if unit == "weekend":
            saturdays = self._stepped_weekday(
                _SATURDAY, step, self.today - _DAY * (self.today.weekday() == 6)
            )
            return [days_from(day, 2) for day in saturdays]
        moved = _moved(self.today, unit, step)
        rolling = [Span(moved, self.today)] if step < 0 else []
        return [self._period(moved, unit), *rolling]

    def _stepped_weekday(self, weekday: int, step: int, today: date | None = None) -> list[date]:
        """People differ on whether `last Tuesday` may be in this week."""
        today = today or self.today
        in_week = _on_or_before(self._period(_moved(today, "week", step), "week").last, weekday)
        before, coming = (_on_or_before(today + timedelta(days), weekday) for days in (-1, 7))
        if step:
            return [before if step < 0 else coming, in_week]
        return [in_week] if in_week <= today else [in_week, before]

    def _stepped_yearly(self, phrase: Phrase, step: int, is_southern: bool) -> Span:
        today = self.today
        spans = in_years(phrase, list(range(today.year - 2, today.year + 2)), is_southern=is_southern)
        if step < 0:
            return max(span for span in spans if span.last < today)
        if step > 0:
            return min(span for span in spans if span.first > today)
        return min(span for span in spans if span.first.year == today.year or span.last >= today)

    def _period(self, day: date, unit: str) -> Span:
        """The calendar's week, month or the like that holds the day."""
        if months := _MONTHS_IN.get(unit):
            return months_from(day.year, day.month - (day.month - 1) % months, months)
        if unit == "week":
            return days_from(_on_or_before(day, self.first_weekday), 7)
        return days_from(_on_or_before(day, _SATURDAY), 2) if unit == "weekend" else days_from(day)

    def _away(self, phrase: Phrase, origin: date, direction: int) -> list[Span]:
        """People count loosely, so the days around are a second reading."""
        unit = _unit(phrase)
        if phrase.find("few"):
            return [Span(*sorted(_moved(origin, unit, direction * count) for count in (1, _MOST_OF_A_FEW)))]
        day = _moved(origin, unit, direction * _count(phrase))
        if unit == "weekend":  # The one that has just ended is one weekend ago.
            return [self._period(day + timedelta(5), unit)]
        slack = max(_DAY, (_moved(day, unit, 1) - day) // 2)
        return [self._period(day, unit), Span(day - slack, day + slack)]

    def _stretch(self, phrase: Phrase) -> list[Span]:
        count = _MOST_OF_A_FEW if phrase.find("few") else _count(phrase)
        end = _moved(self.today, _unit(phrase), count if phrase.value else -count)
        return [Span(*sorted((self.today, end)))]

    def _counted_from(self, origin: Span, phrase: Phrase) -> Span:
        """Such as `the week before 3 May`."""
        distance = phrase._replace(parts=tuple(part for part in phrase.parts if part.kind != "period"))
        direction, edge = (1, origin.last) if phrase.value else (-1, origin.first)
        if distance.find("weekday"):
            return days_from(_on_or_before(edge + timedelta(7 if phrase.value else -1), _weekday(distance)))
        unit = _unit(distance)
        if unit == "weekend":
            return days_from(_on_or_before(edge + timedelta(7 if phrase.value else -2), _SATURDAY), 2)
        if distance.find("amount"):
            return self._away(distance, edge, direction)[0 if unit == "day" else -1]
        return Span(*sorted((edge + direction * _DAY, _moved(edge, unit, direction))))

    def _within(self, phrase: Phrase) -> list[Span]:
        """Such as `Tuesday last week` or `summer 2023`."""
        inner = next(part for part in phrase.parts if part.kind in ("yearly", *_WEEKDAYS))
        outer = next(part for part in phrase.parts if part.kind in ("year", "near_year", "step"))
        for first, last in self.spans(outer)[:1]:
            days = (last - first).days + 1
            if inner.kind in _WEEKDAYS:
                return [days_from(_on_or_before(last, _weekday(inner)))] if days == 7 else []
            if days >= 365:
                return [
                    span
                    for is_southern in _hemispheres(inner)
                    for span in in_years(inner, [first.year, first.year - 1], is_southern=is_southern)
                    if span.last >= first
                ]
        return []

    def _days(self, phrase: Phrase) -> list[Span]:
        """Such as `3 to 5 June`, where two days share a month."""
        one, other = (part for part in phrase.parts if part.kind == "nth")
        year = phrase.find("year")
        ends = []
        for omitted in (other, one):
            day = phrase._replace(parts=tuple(part for part in phrase.parts if part is not omitted))
            ends.append(in_years(day, [year.value]) if year else self._every_year(day))
        return [span for span in _ranges(*ends) if span.last - span.first < timedelta(31)]


_TIMES = frozenset(
    (
        *("date", "year", "yearly", "clear_yearly", "weekday", "clear_weekday", "near_day", "near_year"),
        *("last_night", "step", "ago", "stretch", "within", "part", "half", "ranked", "counted", "open"),
        *("range", "days", "relative", "named", "period", "whole", "near_month"),
    )
)


def _hemispheres(phrase: Phrase) -> tuple[bool, ...]:
    return (False, True) if phrase.find("season") else (False,)


def _unit(phrase: Phrase) -> str:
    return _UNITS[phrase.value_of("unit", "two_units")]


def _count(phrase: Phrase) -> int:
    if number := phrase.find("number"):
        return number.value
    if word := phrase.find("count"):
        return word.value + 1
    return 2 if phrase.find("two_units") else 1


def _weekday(phrase: Phrase) -> int:
    """Monday is 0, where the table begins with Sunday."""
    return (phrase.value_of(*_WEEKDAYS) - 1) % 7


def _on_or_before(day: date, weekday: int) -> date:
    return day - timedelta((day.weekday() - weekday) % 7)


def _moved(day: date, unit: str, count: int) -> date:
    if unit in _MONTHS_IN:
        return day + relativedelta(months=count * _MONTHS_IN[unit])
    return day + timedelta(count if unit == "day" else count * 7)


def _part_of(whole: Span, phrase: Phrase) -> Span:
    if phrase.kind == "ranked":
        return _ranked(whole, phrase)
    pieces = 3 if phrase.kind == "part" else 2
    days = (whole.last - whole.first).days + 1
    if days >= 365:
        months = 12 // pieces
        return months_from(whole.first.year, whole.first.month + phrase.value * months, months)
    first, after = (days * piece // pieces for piece in (phrase.value, phrase.value + 1))
    return days_from(whole.first + timedelta(first), max(1, after - first))


def _ranked(whole: Span, phrase: Phrase) -> Span:
    """Such as `the second week of May`."""
    own = phrase._replace(parts=tuple(part for part in phrase.parts if part.kind != "whole"))
    rank = _LAST_RANK if own.find("final") else own.value_of("rank")
    is_last = rank == _LAST_RANK
    unit = "weekday" if own.find("weekday") else _unit(own)
    if unit in ("weekday", "weekend"):
        days, weekday = (2, _SATURDAY) if unit == "weekend" else (1, _weekday(own))
        latest = whole.last if is_last else whole.first + timedelta(7 * rank + 6)
        return days_from(_on_or_before(latest, weekday), days)
    first = _moved(whole.last + _DAY, unit, -1) if is_last else _moved(whole.first, unit, rank)
    return Span(first, _moved(first, unit, 1) - _DAY)


def _opened(span: Span, side: int) -> Span:
    since, after = Span(span.first, date.max), Span(span.last + _DAY, date.max)
    before, until = Span(date.min, span.first - _DAY), Span(date.min, span.last)
    return (since, after, before, until)[side]


def _ranges(starts: list[Span], ends: list[Span]) -> list[Span]:
    """The side with fewer readings is the surer one, and each of them takes the nearest of the other's."""
    if len(ends) < len(starts):
        pairs = [(max((s for s in starts if s.first <= end.last), default=None), end) for end in ends]
        return [Span(start.first, end.last) for start, end in pairs if start]
    ended = [(start, min((e for e in ends if e.last >= start.first), default=None)) for start in starts]
    return [Span(start.first, end.last) for start, end in ended if end]
