"""Saying what ranked search went by, so that a guess is not taken for a match."""

from datetime import date

from hive_desktop.dates.spans import Span
from hive_desktop.index.projections.dates import NoteDate
from hive_desktop.index.search.hits import Hit
from hive_desktop.index.search.ranking import Ranking

_PHRASE_CHARS = 80


def understood(ranking: Ranking) -> list[str]:
    corrections = dict(pair for hit in ranking.hits for pair in hit.corrections)
    said = [f"'{typed}' was read as '{meant}'." for typed, meant in corrections.items()]
    question = ranking.question
    if asked := question.asked:
        phrase = " ".join(asked.phrase.split())[:_PHRASE_CHARS]
        if question.period and _days(question.period.span) == phrase:
            said.append(f"Notes dated {phrase} rank higher.")
        elif question.period:
            said.append(
                f"'{phrase}' was read as {_days(question.period.span)}. Notes dated then rank higher."
            )
        elif asked.spans:
            said.append(
                f"'{phrase}' was read as {_days(asked.spans[0])}, but no note was found that is dated then."
            )
        if asked.order and any(hit.date and hit.date.span.first > date.min for hit in ranking.hits):
            said.append(f"The notes that match best are in order of date, {asked.order} first.")
    return said


def remarks(hit: Hit) -> list[str]:
    said = [_dated(hit.date)] if hit.date else []
    if not hit.has_query_word:
        said.append("no word of the query" + ("" if hit.date else ", but near in meaning"))
    return said


def _dated(found: NoteDate) -> str:
    match found.source:
        case "history":
            return "date unknown" if found.span.first == date.min else f"changed {_days(found.span)}"
        case "property":
            return (
                f"dated {_days(found.span)} by its property '{' '.join(found.name.split())[:_PHRASE_CHARS]}'"
            )
    return f"dated {_days(found.span)} by {'its name' if found.source == 'name' else 'a heading'}"


def _days(span: Span) -> str:
    if span.first == date.min:
        return f"up to {span.last}"
    if span.last == date.max:
        return f"{span.first} or later"
    return str(span.first) if span.first == span.last else f"{span.first} to {span.last}"
