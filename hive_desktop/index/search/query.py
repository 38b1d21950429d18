"""A query as ranked search reads it: weighted terms, and parts that must match exactly."""

import math
import re
import sqlite3
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from hive_desktop.index import words
from hive_desktop.index.index import TextIndex
from hive_desktop.index.letters import plain_letters
from hive_desktop.index.search import language, spelling

_MAX_WORDS = 64
_MAX_TERMS = 40
_MAX_EXACT = 8
_MAX_FORMS = 200
_LONGEST_WORD = 200
_MIN_PREFIX_LETTERS = 4
_PREFIX_NOTES = 4000
"""The most notes for a prefix query, since FTS5 merges all its matches before it returns any."""
_QUOTED = re.compile(r'["«「`]([^"«»「」`]{1,500})["»」`]')
_LETTER = rf"[^\W_{words.SPACELESS}]"
_JOINED = re.compile(rf"(?<!{_LETTER}){_LETTER}++(?:(?:[-_./:]{{1,2}}{_LETTER}++)+|\+\+|#(?!\w))")
_CODE_LIKE = re.compile(r"[\d_+#]|\w\w[./:]+\w")
_SPACE_AND_MARKUP = r"[*_~=`\]]*+\s[\s>*_~=`\[]*"

# How much an occurrence counts, when the word typed counts 1.
_SAME_STEM = 0.9
_RELATED_FORM = 0.3
_CORRECTION = 0.6


@dataclass(frozen=True)
class Term:
    word: str
    """As typed."""
    forms: dict[str, float]
    """The words that count as this term, and for how much."""
    prefixes: tuple[str, ...]
    """Each form starts with one of these."""
    expression: str
    """For FTS5's MATCH."""
    document_frequency: int
    """An estimate of how many notes hold it."""
    idf: float
    """Inverse document frequency (IDF), as BM25 defines it."""
    spaceless: bool = False
    correction: str = ""
    """The word that stands in for `word`, which no note has."""


@dataclass(frozen=True)
class ExactMatch:
    """A quoted phrase, or an identifier such as adr-005."""

    pattern: re.Pattern[str]
    alone: re.Pattern[str]
    """The same, where it is not part of a longer identifier."""
    expression: str


@dataclass(frozen=True)
class Query:
    terms: list[Term]
    """In the order typed."""
    exact: list[ExactMatch]
    only_exact: bool
    """Whether the query is nothing but quoted phrases and identifiers."""
    is_quoted: bool
    documents: int
    """How many its terms' IDFs are out of."""
    words: list[str]
    """Those that no note has as well."""


def parse_query(
    index: TextIndex,
    connection: sqlite3.Connection,
    query: str,
    beside: Query | None = None,
    *,
    may_stand_in: Callable[[str, str], bool] | None = None,
    folders: Collection[str] = (),
) -> Query:
    """`beside` is the same query in another index. IDFs then count both, so that the scores can be compared.

    Typos are corrected if `may_stand_in` is given, which is asked about each typed word and its correction.
    The words of `folders` count as indexed too.
    """
    folded = words.search_form(query)
    phrases = _QUOTED.findall(folded)
    loose = _QUOTED.sub(" ", folded)
    identifiers = [
        each for each in _JOINED.findall(loose) if _CODE_LIKE.search(each) or each == loose.strip()
    ]
    exact = [
        ExactMatch(
            *_exact_patterns(text), words.quoted(" ".join(tokens)) + "*" * language.is_spaceless(tokens[-1])
        )
        for text in list(dict.fromkeys(phrases + identifiers))[:_MAX_EXACT]
        if (tokens := index.tokenizer.tokens(text))
    ]
    rest = _JOINED.sub(lambda found: "" if found[0] in identifiers else found[0], loose)
    typed = _query_words(index.tokenizer.tokens(folded))
    folder_words = index.tokenizer.tokens(words.search_form(" ".join(folders))) if folders else []
    builder = _TermBuilder(connection, index.catalog.count(), folder_words)
    elsewhere = {term.word: term for term in beside.terms} if beside else {}
    whole = {word for word, term in elsewhere.items() if word in term.forms}
    # What is quoted, or part of an identifier, is meant as typed.
    correctable = set(index.tokenizer.tokens(rest) if exact else typed)
    correctable -= {word for word, term in elsewhere.items() if not term.correction}
    terms: list[Term] = []
    for word in typed:
        term = builder.term(word, is_open=word == typed[-1] and word not in whole)
        if may_stand_in and word in correctable and _may_be_typo(word, term):
            term = builder.corrected(word, may_stand_in) or term
        terms += filter(None, [term])
    documents = index.catalog.count() + (beside.documents if beside else 0)
    if beside:
        terms = [_pooled(term, elsewhere.get(term.word), documents) for term in terms]
    terms = list({term.expression: term for term in terms}.values())
    common = sorted(terms, key=lambda term: term.document_frequency)[_MAX_TERMS:]
    only_exact = bool(exact) and not any(map(str.isalnum, rest))
    return Query(
        [term for term in terms if term not in common], exact, only_exact, bool(phrases), documents, typed
    )


def _may_be_typo(word: str, term: Term | None) -> bool:
    """No note has it, another form of it, or a word that starts with it."""
    forms = term.forms if term else {}
    return not any(weight >= _SAME_STEM or form.startswith(word) for form, weight in forms.items())


def _pooled(term: Term, elsewhere: Term | None, documents: int) -> Term:
    holding = term.document_frequency + (elsewhere.document_frequency if elsewhere else 0)
    return replace(term, idf=idf(holding, documents) * (_CORRECTION if term.correction else 1))


def idf(holding: int, documents: int) -> float:
    return math.log(1 + (max(0, documents - holding) + 0.5) / (holding + 0.5))


def _exact_patterns(text: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    text = plain_letters(text).strip()
    first, *others = map(re.escape, text.split())
    # Checking the boundary after the first word lets the engine skip ahead to that word.
    before = rf"(?<!{_LETTER}{first})" if re.match(_LETTER, text) else ""
    after = rf"(?!{_LETTER})" if re.match(_LETTER, text[-1]) else ""
    # v1.2.3 and http_max_retries are longer identifiers, while adr-005-queues is adr-005 and a title.
    starts = rf"(?<!\d[-.]{first})" if text[0].isdigit() else rf"(?<!{_LETTER}_{first})"
    ends = r"(?![-.]\d)" if text[-1].isdigit() else rf"(?!_{_LETTER})"
    rest = "".join(_SPACE_AND_MARKUP + word for word in others) + after
    return re.compile(first + before + rest), re.compile(first + before + starts + rest + ends)


def _query_words(tokens: list[str]) -> list[str]:
    """Without stop words. Text in a script with no spaces is joined again and cut into word-sized n-grams."""
    typed: list[str] = []
    run = ""
    for token in tokens:
        if not language.is_spaceless(token):
            typed += [token] * (len(token) <= _LONGEST_WORD)
            continue
        run += token[0]
        if len(token) == 1:  # A lone character closes each run.
            typed += language.ngrams(run)
            run = ""
    return list(dict.fromkeys([word for word in typed if word not in language.STOP_WORDS] or typed))[
        :_MAX_WORDS
    ]


class _TermBuilder:
    def __init__(self, connection: sqlite3.Connection, notes: int, folder_words: list[str]) -> None:
        self._connection = connection
        self._folder_words = folder_words
        self._notes = max(notes, 1)

    def term(self, word: str, is_open: bool) -> Term | None:
        """`is_open`: the word may still be being typed."""
        if language.is_spaceless(word):
            expression = (
                words.quoted(words.spaced(word).rstrip()[:-1]) if word[1:] else f"{words.quoted(word)}*"
            )
            sql = "SELECT count(*) FROM words WHERE words MATCH ?"
            (notes,) = self._connection.execute(sql, (expression,)).fetchone()
            return (
                Term(word, {word: 1}, (word,), expression, notes, idf(notes, self._notes), True)
                if notes
                else None
            )
        may_be_partial = is_open and len(word) > 1 and not self._is_indexed(word)
        counts: dict[str, int] = {}
        forms: dict[str, float] = {}
        clauses = []
        for variant in dict.fromkeys((word, *language.variants(word))):
            if forms.get(variant) == _SAME_STEM:
                continue
            prefix = _common_prefix_of_forms(variant)
            last = prefix + "\U0010ffff" * (len(prefix) > 2 or may_be_partial)
            nearby = self._counts(prefix, last)
            if len(nearby) >= _MAX_FORMS:
                nearby |= self._counts(variant, variant)
            weights = _weigh_forms(variant, list(nearby), may_be_partial)
            forms = weights | forms
            counts |= nearby
            # A prefix query makes FTS5 rank the forms as one term. Use it if few unrelated words match it.
            held = sum(nearby[form] for form in weights)
            if len(weights) > 1 and 0.6 * sum(nearby.values()) < held < _PREFIX_NOTES:
                clauses.append(words.quoted(prefix) + "*")
            else:
                clauses += map(words.quoted, sorted(weights, key=lambda form: -nearby[form])[:8])
        if not forms:
            return None
        if word in forms:
            forms[word] = 1.0
        # The share of notes that hold none of the forms, if they occur independently.
        absent = math.prod(1 - min(1, weight * counts[form] / self._notes) for form, weight in forms.items())
        notes = max(1, round(self._notes * (1 - absent)))
        expression = f"({' OR '.join(dict.fromkeys(clauses or map(words.quoted, forms)))})"
        return Term(word, forms, _prefixes(forms), expression, notes, idf(notes, self._notes))

    def corrected(self, word: str, may_stand_in: Callable[[str, str], bool]) -> Term | None:
        nearby = [] if language.is_spaceless(word) else spelling.corrections(self._connection, word)
        meant = next((each for each in nearby if may_stand_in(word, each)), None)
        if meant is None or meant in language.STOP_WORDS or not (term := self.term(meant, is_open=False)):
            return None
        return replace(term, word=word, idf=_CORRECTION * term.idf, correction=meant)

    def _is_indexed(self, word: str) -> bool:
        sql = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
        return bool(self._connection.execute(sql, (words.quoted(word),)).fetchone())

    def _counts(self, first: str, last: str) -> dict[str, int]:
        sql = "SELECT CAST(term AS BLOB), doc FROM terms WHERE term >= ? AND term <= ? LIMIT ?"
        rows = self._connection.execute(sql, (first, last, _MAX_FORMS))
        in_folders = {word: 1 for word in self._folder_words if first <= word <= last}
        return in_folders | {term.decode(errors="ignore"): notes for term, notes in rows}


def _common_prefix_of_forms(word: str) -> str:
    """Where in the sorted vocabulary to look for a word's forms, since the index holds words and not stems."""
    shared = _common_prefix([word, *language.stems(word, [word])])
    if not word.isalpha() and word.isalnum():
        return word
    return shared[: max(5, len(word) - 2)] if len(shared) > 2 else word


def _weigh_forms(word: str, nearby: list[str], may_be_partial: bool) -> dict[str, float]:
    """The indexed words that count as `word`, each with its weight."""
    own, *stems = language.stems(word, [word, *nearby])
    weights = {form: _SAME_STEM for form, stem in zip(nearby, stems, strict=True) if stem == own}
    if may_be_partial or not any(map(str.isdigit, word)):
        others = [form for form in nearby if form not in weights]
        related = language.same_stem_in_any_language(word, others)
        is_prefix = may_be_partial or len(word) >= _MIN_PREFIX_LETTERS
        weights |= {
            form: _RELATED_FORM for form in others if form in related or (is_prefix and form.startswith(word))
        }
    return weights


def _prefixes(forms: dict[str, float]) -> tuple[str, ...]:
    groups: dict[str, list[str]] = {}
    for form in sorted(forms):
        groups.setdefault(next((key for key in groups if form.startswith(key)), form[:3]), []).append(form)
    return tuple(_common_prefix(group) for group in groups.values())


def _common_prefix(forms: list[str]) -> str:
    first, last = min(forms), max(forms)
    return next((first[:at] for at, letter in enumerate(first) if letter != last[at]), first)
