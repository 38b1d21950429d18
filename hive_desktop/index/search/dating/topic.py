"""What a question that names a time is about, apart from that time."""

import sqlite3

from hive_desktop.index.search.dating.sections import DatedSections
from hive_desktop.index.search.query import Query
from hive_desktop.index.search.scoring import Scored

_BROAD_TERMS = 2


class Topic:
    def __init__(self, connection: sqlite3.Connection, query: Query, time_words: list[str]) -> None:
        self.terms = [term for term in query.terms if term.word not in time_words]
        self.time_terms = [term for term in query.terms if term.word in time_words]
        self.is_anything = set(query.words) <= set(time_words)
        """As in "what is new?"."""
        self.is_broad = len(self.terms) <= _BROAD_TERMS
        """So few terms name a kind of note, and a time picks among those. More describe one, and a time is a hint."""
        self.sections = DatedSections(connection, self.terms)

    def idf_in(self, scored: Scored) -> float:
        return sum(term.idf for term in scored.held if term not in self.time_terms)
