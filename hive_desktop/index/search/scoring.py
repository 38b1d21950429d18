"""The second stage of ranked search: one note's text, scored as a whole and by its best passage."""

import bisect
import datetime
import itertools
import re
from typing import NamedTuple

from hive_desktop.index.catalog import Note
from hive_desktop.index.letters import plain_letters
from hive_desktop.index.search import language
from hive_desktop.index.search.hits import column_before, place_of
from hive_desktop.index.search.question import Exact, Question, Term
from hive_desktop.index.words import SPACELESS

_K1, _B = 1.2, 0.75
_TYPICAL_CHARS = 3000
_NAME_WEIGHT, _TAG_WEIGHT, _DETAIL_WEIGHT = 4.0, 3.0, 1.5
PASSAGE_CHARS = 400
_PASSAGE_K1 = 0.5
_ADJACENT_CHARS = 12
_ADJACENT_WEIGHT = 0.6
_MOST_OCCURRENCES, _MOST_WHEN_SHOWN = 100, 5000
"""How many of one term's occurrences are located: to rank a note, and to choose the passage of one that is shown."""
_TRIES_EACH = 20
_HELD, _ALONE, _NAMED = 4, 2, 1
"""What an exact part adds to a note's rank: for being in it, for standing alone, and for being in its name."""
_NEGLIGIBLE = 0.1
"""A term this much less rare than the rarest is only counted, not located."""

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
    is_rough: bool = False
    """Whether a term occurs too often for all of the note to have been looked at."""


def score(
    question: Question, names: str, tags: str, details: str, folded: str, *, most: int = _MOST_OCCURRENCES
) -> Scored:
    names, tags, details, body = map(plain_letters, (names, tags, details, folded))
    terms = question.terms
    rarest = max((term.rarity for term in terms), default=0)
    length = 1 - _B + _B * len(body) / _TYPICAL_CHARS
    whole, occurrences, named, is_rough = 0.0, [], [], False
    for number, term in enumerate(terms):
        if term.rarity < _NEGLIGIBLE * rarest and len(body) > _TYPICAL_CHARS:
            frequency = float(sum(map(body.count, term.beginnings)))
        else:
            found = _occurrences(body, term, number, most)
            occurrences += found
            is_rough |= len(found) >= most
            frequency = sum(each[3] for each in found)
        named.append(presence(names, term))
        labelled = _TAG_WEIGHT * presence(tags, term) + _DETAIL_WEIGHT * presence(details, term)
        whole += term.rarity * _saturated(frequency / length + _NAME_WEIGHT * named[-1] + labelled, _K1)
    occurrences.sort()
    passage, window = _best_passage(terms, occurrences, named)
    total = whole + passage + _ADJACENT_WEIGHT * _adjacency(terms, occurrences)
    total += _naming(terms, names, named)
    ranks = [_exact_rank(each, names, f"{tags}\n{details}", body) for each in question.exact]
    position = _best_mention(question, occurrences, body, most)
    if position is None:
        position = _best_line(terms, window, body)
    if position is not None and len(body) != len(folded):
        position = _among_the_marks(folded, body, position)
    return Scored(sum(ranks), total, position, max(ranks, default=0) == _HELD, is_rough)


def thorough_position(question: Question, names: str, folded: str) -> int | None:
    return score(question, names, "", "", folded, most=_MOST_WHEN_SHOWN).position


def _exact_rank(exact: Exact, names: str, *others: str) -> int:
    if exact.alone.search(names):
        return _HELD + _ALONE + _NAMED
    if any(map(exact.alone.search, others)):
        return _HELD + _ALONE
    return _HELD if any(map(exact.pattern.search, (names, *others))) else 0


def _best_mention(question: Question, occurrences: list[Occurrence], body: str, most: int) -> int | None:
    """Of the places that hold an exact part, the one with the most of the query beside it in its line."""

    def worth(start: int) -> float:
        low, high = max(0, start - PASSAGE_CHARS), start + PASSAGE_CHARS
        low, line_end = max(low, body.rfind("\n", low, start)), body.find("\n", start, high)
        edges = (
            bisect.bisect_left(occurrences, (edge,)) for edge in (low, high if line_end < 0 else line_end)
        )
        return sum(question.terms[n].rarity for n in {each[2] for each in occurrences[slice(*edges)]})

    starts = [
        found.start()
        for each in question.exact
        for found in itertools.islice(
            (each.alone if each.alone.search(body) else each.pattern).finditer(body), most
        )
    ]
    return max(starts, key=worth, default=None)


def _among_the_marks(folded: str, plain: str, position: int) -> int:
    line, column = place_of(plain, position)
    rest = folded.split("\n", line)[-1]
    return len(folded) - len(rest) + column_before(plain_letters, rest.partition("\n")[0], column)


def _saturated(frequency: float, k1: float) -> float:
    return frequency * (k1 + 1) / (frequency + k1)


def _occurrences(text: str, term: Term, number: int = 0, most: int = _MOST_OCCURRENCES) -> list[Occurrence]:
    found: list[Occurrence] = []
    for beginning in term.beginnings:
        start = text.find(beginning)
        for _ in range(_TRIES_EACH * most):
            if start < 0 or len(found) >= most:
                break
            end = start + len(beginning)
            if term.spaceless:
                found.append((start, end, number, 1.0))
            elif not (start and text[start - 1].isalnum() and not language.is_spaceless(text[start - 1])):
                rest = _WORD_REST.match(text, end)
                end = rest.end() if rest else end
                if weight := term.forms.get(text[start:end]):
                    found.append((start, end, number, weight))
            start = text.find(beginning, end)
    return found


def presence(text: str, term: Term) -> float:
    if not any(map(text.__contains__, term.beginnings)):
        return 0
    return max((each[3] for each in _occurrences(text, term)), default=0)


def _best_passage(
    terms: list[Term], occurrences: list[Occurrence], named: list[float]
) -> tuple[float, list[Occurrence]]:
    """A window slides over the occurrences. What the note's name says holds for each of its passages."""
    counts = list(named)
    parts = [term.rarity * _saturated(count, _PASSAGE_K1) for term, count in zip(terms, counts, strict=True)]
    best, window, first = sum(parts), slice(0), 0
    for last, (start, _, number, weight) in enumerate(occurrences):
        counts[number] += weight
        changed = [number]
        while occurrences[first][0] < start - PASSAGE_CHARS:
            counts[occurrences[first][2]] -= occurrences[first][3]
            changed.append(occurrences[first][2])
            first += 1
        for each in changed:
            parts[each] = terms[each].rarity * _saturated(counts[each], _PASSAGE_K1)
        if (total := sum(parts)) > best + 1e-9:
            best, window = total, slice(first, last + 1)
    return best, occurrences[window]


def _best_line(terms: list[Term], window: list[Occurrence], body: str) -> int | None:
    """The first occurrence in the line that holds the most of the query."""
    if not window:
        return None
    lines = itertools.groupby(window, key=lambda each: body.rfind("\n", window[0][0], each[0]))
    groups = [list(group) for _, group in lines]
    return max(groups, key=lambda group: sum(terms[n].rarity for n in {each[2] for each in group}))[0][0]


def _adjacency(terms: list[Term], occurrences: list[Occurrence]) -> float:
    """Terms that are neighbours in the query and, somewhere, in the note."""
    pairs = {
        min(left[2], right[2])
        for left, right in itertools.pairwise(occurrences)
        if abs(right[2] - left[2]) == 1
        and right[0] - left[1] <= (0 if terms[left[2]].spaceless else _ADJACENT_CHARS)
    }
    return sum(min(terms[number].rarity, terms[number + 1].rarity) for number in pairs)


def _naming(terms: list[Term], names: str, named: list[float]) -> float:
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
            best = max(
                best, covered**2 * sum(terms[number].rarity * weight for _, _, number, weight in found)
            )
    return best


def standing(note: Note) -> float:
    """Active and recent notes come a little earlier, and archived ones much later."""
    weight = _STATUS_WEIGHTS.get(note.status.lower(), 1.0)
    try:
        age = (datetime.date.today() - datetime.date.fromisoformat((note.updated or note.created)[:10])).days
    except ValueError:
        return weight
    return weight * (1 + _RECENCY_WEIGHT * max(0, 1 - max(age, 0) / _RECENCY_DAYS))
