"""The second stage of ranked search: BM25 over one note's whole text, and over its best passage."""

import bisect
import datetime
import itertools
import re
from typing import NamedTuple

from hive_desktop.index.catalog import Note
from hive_desktop.index.letters import plain_letters
from hive_desktop.index.projections.dates import NoteDate
from hive_desktop.index.search import language
from hive_desktop.index.search.hits import column_before, place_of
from hive_desktop.index.search.query import ExactMatch, Query, Term
from hive_desktop.index.words import SPACELESS, search_form

_K1, _B = 1.2, 0.75
_AVERAGE_NOTE_CHARS = 3000
_NAME_WEIGHT, _TAG_WEIGHT, _DETAIL_WEIGHT, _FOLDER_WEIGHT = 4.0, 3.0, 1.5, 1.5
PASSAGE_CHARS = 400
_PASSAGE_K1 = 0.5
_ADJACENT_CHARS = 12
_ADJACENT_WEIGHT = 0.6
_MAX_OCCURRENCES, _MAX_WHEN_SHOWN = 100, 5000
"""How many of one term's occurrences are located: to rank a note, and to choose the passage of one that is shown."""
_TRIES_PER_OCCURRENCE = 20
_CONTAINED, _ALONE, _NAMED = 4, 2, 1
"""What an exact part adds to a note's rank: for being in it, for standing alone, and for being in its name."""
_NEGLIGIBLE_IDF_RATIO = 0.1
"""A term whose IDF is below this share of the highest is only counted, not located."""

_STATUS_WEIGHTS = {"active": 1.2, "completed": 0.9, "accepted": 0.9, "superseded": 0.5, "archived": 0.4}
_RECENCY_WEIGHT, _RECENCY_DAYS = 0.1, 365
_WORD_REST = re.compile(
    rf"[^\s!-/:-@\[-`{{-¿\u2000-\u2bff\u3000-\u3004\u3008-\u303f\uff00-\uff0f،؛؟।{SPACELESS}]*"
)

Occurrence = tuple[int, int, int, float]
"""Its start and end, the number of its term, and how much it counts."""


class Scored(NamedTuple):
    exact: int
    """Its rank by the exact parts, which goes before the score. 0 when it holds none."""
    score: float
    position: int | None
    """Where in the folded body its best passage starts."""
    is_partial: bool = False
    """Whether it holds exact parts only inside longer identifiers."""
    is_truncated: bool = False
    """Whether a term occurs too often for all of the note to have been looked at."""
    held: tuple[Term, ...] = ()
    """The terms that it holds."""
    passage_key: int = 0
    """Equal for notes with the same best passage."""
    date: NoteDate | None = None
    """What put it in the period or the order that the question asks for."""
    copies: tuple[str, ...] = ()


Ranked = tuple[Note, Scored]


def score(
    query: Query,
    names: str,
    tags: str,
    details: str,
    folded: str,
    *,
    folder: str = "",
    most: int = _MAX_OCCURRENCES,
) -> Scored:
    names, tags, details, body = map(plain_letters, (names, tags, details, folded))
    folder = folder and folder_words(folder)
    terms, held = query.terms, []
    max_idf = max((term.idf for term in terms), default=0)
    length = 1 - _B + _B * len(body) / _AVERAGE_NOTE_CHARS
    whole, occurrences, named, is_truncated = 0.0, [], [], False
    for number, term in enumerate(terms):
        if term.idf < _NEGLIGIBLE_IDF_RATIO * max_idf and len(body) > _AVERAGE_NOTE_CHARS:
            frequency = float(sum(map(body.count, term.prefixes)))
        else:
            found = _occurrences(body, term, number, most)
            occurrences += found
            is_truncated |= len(found) >= most
            frequency = sum(each[3] for each in found)
        named.append(presence(names, term))
        labelled = _TAG_WEIGHT * presence(tags, term) + _DETAIL_WEIGHT * presence(details, term)
        labelled += _FOLDER_WEIGHT * presence(folder, term) if folder else 0
        if weight := frequency / length + _NAME_WEIGHT * named[-1] + labelled:
            whole += term.idf * _bm25_saturation(weight, _K1)
            held.append(term)
    occurrences.sort()
    passage, window = _best_passage(terms, occurrences, named)
    total = whole + passage + _ADJACENT_WEIGHT * _proximity_bonus(terms, occurrences)
    total += _name_bonus(terms, names, named)
    ranks = [_exact_rank(each, names, f"{tags}\n{details}", body) for each in query.exact]
    position = _best_mention(query, occurrences, body, most)
    if position is None:
        position = _best_line(terms, window, body)
    passage_key = hash(body[position or 0 : (position or 0) + PASSAGE_CHARS].rstrip())
    if position is not None and len(body) != len(folded):
        position = _position_in_folded(folded, body, position)
    return Scored(
        sum(ranks),
        total,
        position,
        is_partial=max(ranks, default=0) == _CONTAINED,
        is_truncated=is_truncated,
        held=tuple(held),
        passage_key=passage_key,
    )


def folder_words(folder: str) -> str:
    return plain_letters(search_form(folder))


def thorough_position(query: Query, names: str, folded: str) -> int | None:
    return score(query, names, "", "", folded, most=_MAX_WHEN_SHOWN).position


def _exact_rank(exact: ExactMatch, names: str, *others: str) -> int:
    if exact.alone.search(names):
        return _CONTAINED + _ALONE + _NAMED
    if any(map(exact.alone.search, others)):
        return _CONTAINED + _ALONE
    return _CONTAINED if any(map(exact.pattern.search, (names, *others))) else 0


def _best_mention(query: Query, occurrences: list[Occurrence], body: str, most: int) -> int | None:
    """Of the places that hold an exact part, the one with the most of the query beside it in its line."""

    def nearby_idf(start: int) -> float:
        low, high = max(0, start - PASSAGE_CHARS), start + PASSAGE_CHARS
        low, line_end = max(low, body.rfind("\n", low, start)), body.find("\n", start, high)
        edges = (
            bisect.bisect_left(occurrences, (edge,)) for edge in (low, high if line_end < 0 else line_end)
        )
        return sum(query.terms[n].idf for n in {each[2] for each in occurrences[slice(*edges)]})

    starts = [
        found.start()
        for each in query.exact
        for found in itertools.islice(
            (each.alone if each.alone.search(body) else each.pattern).finditer(body), most
        )
    ]
    return max(starts, key=nearby_idf, default=None)


def _position_in_folded(folded: str, plain: str, position: int) -> int:
    """Maps a position in the text without accents back to the text with them."""
    line, column = place_of(plain, position)
    rest = folded.split("\n", line)[-1]
    return len(folded) - len(rest) + column_before(plain_letters, rest.partition("\n")[0], column)


def _bm25_saturation(frequency: float, k1: float) -> float:
    return frequency * (k1 + 1) / (frequency + k1)


def _occurrences(text: str, term: Term, number: int = 0, most: int = _MAX_OCCURRENCES) -> list[Occurrence]:
    found: list[Occurrence] = []
    for prefix in term.prefixes:
        start = text.find(prefix)
        for _ in range(_TRIES_PER_OCCURRENCE * most):
            if start < 0 or len(found) >= most:
                break
            end = start + len(prefix)
            if term.spaceless:
                found.append((start, end, number, 1.0))
            elif not (start and text[start - 1].isalnum() and not language.is_spaceless(text[start - 1])):
                rest = _WORD_REST.match(text, end)
                end = rest.end() if rest else end
                if weight := term.forms.get(text[start:end]):
                    found.append((start, end, number, weight))
            start = text.find(prefix, end)
    return found


def presence(text: str, term: Term) -> float:
    """The weight of the best form of the term in the text, or 0."""
    if not any(map(text.__contains__, term.prefixes)):
        return 0
    return max((each[3] for each in _occurrences(text, term)), default=0)


def _best_passage(
    terms: list[Term], occurrences: list[Occurrence], named: list[float]
) -> tuple[float, list[Occurrence]]:
    """Slides a window over the occurrences. A term in the note's name counts in every window."""
    counts = list(named)
    parts = [
        term.idf * _bm25_saturation(count, _PASSAGE_K1) for term, count in zip(terms, counts, strict=True)
    ]
    best, window, first = sum(parts), slice(0), 0
    for last, (start, _, number, weight) in enumerate(occurrences):
        counts[number] += weight
        changed = [number]
        while occurrences[first][0] < start - PASSAGE_CHARS:
            counts[occurrences[first][2]] -= occurrences[first][3]
            changed.append(occurrences[first][2])
            first += 1
        for each in changed:
            parts[each] = terms[each].idf * _bm25_saturation(counts[each], _PASSAGE_K1)
        if (total := sum(parts)) > best + 1e-9:
            best, window = total, slice(first, last + 1)
    return best, occurrences[window]


def _best_line(terms: list[Term], window: list[Occurrence], body: str) -> int | None:
    """The first occurrence in the line that holds the most of the query."""
    if not window:
        return None
    lines = itertools.groupby(window, key=lambda each: body.rfind("\n", window[0][0], each[0]))
    groups = [list(group) for _, group in lines]
    return max(groups, key=lambda group: sum(terms[n].idf for n in {each[2] for each in group}))[0][0]


def _proximity_bonus(terms: list[Term], occurrences: list[Occurrence]) -> float:
    """Terms that are neighbours in the query and, somewhere, in the note."""
    pairs = {
        min(left[2], right[2])
        for left, right in itertools.pairwise(occurrences)
        if abs(right[2] - left[2]) == 1
        and right[0] - left[1] <= (0 if terms[left[2]].spaceless else _ADJACENT_CHARS)
    }
    return sum(min(terms[number].idf, terms[number + 1].idf) for number in pairs)


def _name_bonus(terms: list[Term], names: str, named: list[float]) -> float:
    """Rewards a name that the query spells out in full, over one that only contains its words."""
    best = 0.0
    for name in names.split("\n"):
        found = [
            each[0] for n, term in enumerate(terms) if named[n] and (each := _occurrences(name, term, n))
        ]
        if found:
            covered = len({at for start, end, _, _ in found for at in range(start, end + 1)}) / (
                len(name) + 1
            )
            best = max(best, covered**2 * sum(terms[number].idf * weight for _, _, number, weight in found))
    return best


def boost(note: Note) -> float:
    """Active and recent notes come a little earlier, and archived ones much later."""
    weight = _STATUS_WEIGHTS.get(note.status.lower(), 1.0)
    try:
        age = (datetime.date.today() - datetime.date.fromisoformat((note.updated or note.created)[:10])).days
    except ValueError:
        return weight
    return weight * (1 + _RECENCY_WEIGHT * max(0, 1 - max(age, 0) / _RECENCY_DAYS))
