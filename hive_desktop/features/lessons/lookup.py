"""Finding lessons, and ranking them by how much they have been used."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, get_args

from pydantic import Field

from hive_desktop.base.errors import Invalid
from hive_desktop.base.failures import logged_failure
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.formats import lessons
from hive_desktop.formats.lessons import Lesson
from hive_desktop.state.lessons import STARTING_CONFIDENCE, Reinforcement
from hive_desktop.text.encoding import decode
from hive_desktop.text.folding import fold
from hive_desktop.vault.paths import parent
from hive_desktop.vault.projects import SECTIONS

log = logging.getLogger(__name__)

Ranking = Literal["reinforcements", "confidence", "hybrid"]
LESSON_RANKINGS: tuple[str, ...] = get_args(Ranking)

_NAMES = (SECTIONS["lessons"], "lessons.md")
_HALF_LIFE_S = 180 * 86_400
_TEXT_WEIGHT = 0.7
_BM25_K1, _BM25_B = 1.2, 0.75


@dataclass(frozen=True)
class RankedLesson:
    path: str
    project: str
    heading: str
    text: str
    line: int
    reinforcements: int
    confidence: float
    """Decayed since the lesson was last used."""
    last_used: float
    score: float = 0.0


def is_lessons_note(path: str) -> bool:
    return path.rpartition("/")[2] in _NAMES


def search_lessons(
    call: Call, query: str, rank_by: str, paths: Iterable[str], limit: int
) -> list[RankedLesson]:
    """The lessons with every word of the query, best first. Those returned are reinforced. 0 is no limit."""
    words = fold(query).split()
    return _best_and_reinforced(
        call, paths, words, rank_by, limit, lambda lesson: _has_all(lesson.text, words)
    )


def look_up(call: Call, find: str, rank_by: str, path: str, limit: int) -> list[RankedLesson]:
    """As `search_lessons`, but only headings are searched."""
    words = fold(find).split()
    return _best_and_reinforced(
        call, [path], words, rank_by, limit, lambda lesson: _has_all(lesson.heading, words)
    )


def reinforce_read(call: Call, path: str, text: str) -> None:
    if is_lessons_note(path):
        call.lesson_counters.reinforce(parent(path), [lesson.heading for lesson in lessons.parse(text)])


def read_lessons(call: Call, path: str) -> list[Lesson]:
    """Empty for a note that is missing, unreadable or closed to the caller."""
    with logged_failure(log, f"The lessons in {path} were left out"):
        return lessons.parse(decode(call.files.read(path) or b""))
    return []


class ListInput(Input):
    project: str = ""
    """Blank lists every project's"""
    query: str = ""
    rank_by: Ranking = "reinforcements"
    limit: int = Field(default=50, ge=1, le=200)
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class LessonList:
    lessons: list[RankedLesson]
    total: int


@operation("readonly", tool=False)
def list_lessons(call: Call, args: ListInput) -> LessonList:
    """Lessons in order of use. Listing them does not reinforce them."""
    notes = call.index().notes(call.project(args.project).folder)
    words = fold(args.query).split()
    everything = _counted(call, (note.path for note in notes))
    ranked = _ranked(
        everything, [each for each in everything if _has_all(each.text, words)], words, args.rank_by
    )
    return LessonList(ranked[args.offset : args.offset + args.limit], len(ranked))


def _best_and_reinforced(
    call: Call,
    paths: Iterable[str],
    words: list[str],
    rank_by: str,
    limit: int,
    matches: Callable[[RankedLesson], bool],
) -> list[RankedLesson]:
    if rank_by not in LESSON_RANKINGS:
        raise Invalid(f"Unknown rank_by '{rank_by[:40]}'.", f"Use one of {', '.join(LESSON_RANKINGS)}.")
    everything = _counted(call, paths)
    best = _ranked(everything, list(filter(matches, everything)), words, rank_by)[: limit or None]
    for path in {lesson.path for lesson in best}:
        call.lesson_counters.reinforce(
            parent(path), [lesson.heading for lesson in best if lesson.path == path]
        )
    return best


def _has_all(text: str, words: list[str]) -> bool:
    folded = fold(text)
    return all(word in folded for word in words)


def _counted(call: Call, paths: Iterable[str]) -> list[RankedLesson]:
    counted = []
    for path in filter(is_lessons_note, paths):
        counters = {row.heading: row for row in call.lesson_counters.of(parent(path))}
        project = call.projects.at(parent(path)).label
        for lesson in read_lessons(call, path):
            row = counters.get(lesson.heading) or _unused(lesson)
            last_used = row.last_referenced or row.first_seen
            confidence = row.confidence * 0.5 ** (max(0.0, time.time() - last_used) / _HALF_LIFE_S)
            described = (path, project, lesson.heading, lesson.text, lesson.line)
            counted.append(RankedLesson(*described, row.reinforcements, round(confidence, 4), last_used))
    return counted


def _unused(lesson: Lesson) -> Reinforcement:
    try:
        written = datetime.fromisoformat(f"{lesson.date}T23:59Z").timestamp()
    except ValueError:
        written = time.time()
    return Reinforcement("", lesson.heading, 0, STARTING_CONFIDENCE, min(written, time.time()), None)


def _ranked(
    everything: list[RankedLesson], matching: list[RankedLesson], words: list[str], rank_by: str
) -> list[RankedLesson]:
    if rank_by == "hybrid":
        relevance = _bm25(everything, matching, words)
        best = max(relevance, default=0) or 1
        scores = [
            _TEXT_WEIGHT * score / best + (1 - _TEXT_WEIGHT) * lesson.confidence
            for score, lesson in zip(relevance, matching, strict=True)
        ]
    else:
        scores = [getattr(lesson, rank_by) for lesson in matching]
    scored = [replace(lesson, score=score) for lesson, score in zip(matching, scores, strict=True)]
    return sorted(scored, key=lambda lesson: (-lesson.score, -lesson.last_used))


def _bm25(everything: list[RankedLesson], matching: list[RankedLesson], words: list[str]) -> list[float]:
    """Each lesson is a document. Terms are counted as substrings, which also serves scripts without spaces."""
    texts = [fold(lesson.text) for lesson in everything]
    average = sum(map(len, texts)) / max(1, len(texts))
    document_frequency = {word: sum(word in text for text in texts) for word in words}
    idf = {
        word: math.log(1 + (len(texts) - count + 0.5) / (count + 0.5))
        for word, count in document_frequency.items()
    }

    def score(text: str) -> float:
        damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * len(text) / average)
        counts = {word: text.count(word) for word in idf}
        return sum(idf[word] * count * (_BM25_K1 + 1) / (count + damping) for word, count in counts.items())

    return [score(fold(lesson.text)) for lesson in matching]
