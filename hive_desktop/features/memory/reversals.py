"""Guessing which earlier entry a new one reverses. A guess is only ever named, never acted on."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hive_desktop.calls.call import Call
from hive_desktop.features.memory import entries
from hive_desktop.features.memory.entries import Entry
from hive_desktop.formats.observations import Observation
from hive_desktop.index import words
from hive_desktop.index.projections.observations import Selection
from hive_desktop.index.search import language

_REVERSIBLE_TYPES = ("decision", "learning", "pattern", "context")
_COMPARED_WITH = 200
_COMPARED_CHARS = 1000
_CHANGE_OF_MIND = re.compile(
    r"\b(?:instead|no longer|any ?more|rather than|after all|(?:switch|migrat|mov)\w* (?:\w+ )?(?:to|from|off|back)"
    r"|replac|revers|revert|supersed|abandon|drop|stop|away from|never|not\b|don.t"
    r"|en (?:vez|lugar) de|ya no|anstatt|statt\b|nicht mehr|au lieu d|plutot que)"
)
_WORDS_OF_ANY_DECISION = """
    adopt adr always choose chose decide decided decision keep never not prefer use used uses using
"""
_SAY_NOTHING = language.STOP_WORDS | frozenset(_WORDS_OF_ANY_DECISION.split())


def candidate(call: Call, new: Observation) -> Entry | None:
    """Among what a briefing would show beside it."""
    if new.type not in _REVERSIBLE_TYPES:
        return None
    index, chosen = call.index(), Selection(folder=new.folder, type=new.type, is_current=True)
    texts = index.observations.texts(chosen, _COMPARED_WITH)
    earlier = [Entry("observation", old_id, "", title, text, "") for old_id, title, text in texts]
    if new.folder and new.type == "decision":
        earlier += entries.decision_records_in(call, index, new.folder)
    if new.folder and new.type == "learning":
        earlier += entries.lessons_in(call, new.folder)
    return likeliest(entries.of_observation(new), earlier)


def likeliest(new: Entry, earlier: Iterable[Entry]) -> Entry | None:
    """One on the same subject, going by the titles, or one whose subject the new one turns away from."""
    title, everything = _title_terms(new.title), _terms(f"{new.title} {new.text[:_COMPARED_CHARS]}")
    turns = bool(_CHANGE_OF_MIND.search(words.search_form(f"{new.title} {new.text[:_COMPARED_CHARS]}")))

    def likelihood(old: Entry) -> float:
        """1 and above is likely."""
        subject = _title_terms(old.title)
        if not (subject and title) or _are_numbered_alike(subject, title):
            return 0
        same_subject = len(subject & title) / max(len(subject), len(title)) / 0.5
        mentioned = len(subject & everything) / len(subject) / 0.5
        return max(same_subject, mentioned * turns)

    scored = [(likelihood(old), old) for old in earlier if not old.retired and old.reference != new.reference]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if score >= 1 else None


def _are_numbered_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Such as "Sprint 4" and "Sprint 5". With more words, the number may be what was decided."""
    return len(one & other) == 1 and all(term.isdigit() for term in one ^ other) and one != other


@lru_cache(maxsize=4 * _COMPARED_WITH)
def _title_terms(title: str) -> frozenset[str]:
    return _terms(title)


def _terms(text: str) -> frozenset[str]:
    found = set(re.findall(r"\w+", words.spaced(words.search_form(text)))) - _SAY_NOTHING
    return frozenset(language.stems(word, [word])[0] for word in found)
