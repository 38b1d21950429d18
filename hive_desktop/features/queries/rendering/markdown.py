"""A rendering as an agent reads it, with marks around all that is not the note's own text."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from hive_desktop.base.plurals import plural
from hive_desktop.calls.paging import shortened
from hive_desktop.features.queries.rendering.pieces import Embed, Insert, Piece, Query, Written
from hive_desktop.queries.markdown import as_markdown
from hive_desktop.queries.results import Row

MARK = re.compile(r"⟦(?:(?:Computed|Embedded from|End of|Not evaluated)\b|(?:[^⟦⟧\n]*, )?line \d+⟧)")
_LOOK_ALIKES = str.maketrans("⟦⟧", "〚〛")
_JSON_ESCAPES = str.maketrans({"⟦": r"\u27e6", "⟧": r"\u27e7"})
_LIST_ROW = re.compile(r"^ *- .*", re.MULTILINE)
_MARK_CHARS = 4000
_BARE_BAR = re.compile(r"(?<!\\)\|")
_KINDS = {"base": "base block", "query": "search", "dataview": "Dataview query"}


def marked(pieces: list[Piece], read: Mapping[str, str]) -> str:
    """`read` holds the arguments of vault_query that name what was rendered."""
    return "".join(_unmarked(each) if isinstance(each, str) else _placed(each, read) for each in pieces)


def alone(query: Query, rows: int) -> str:
    """With the first `rows` of its rows. The reply says how to go on."""
    if query.result is None:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", query.source)), default=0))
        return (
            f"{_not_evaluated(query)}\n{fence}{query.language}\n{_unmarked(query.source.rstrip())}\n{fence}"
        )
    return _computed(replace(query, result=replace(query.result, rows=query.result.rows[:rows])), "")


def _placed(insert: Insert, read: Mapping[str, str]) -> str:
    written, way_on = insert.written, _way_to_the_rest(insert, read) if isinstance(insert, Query) else ""
    if insert.problem:
        gap = f"\n{written.indent}" if written.is_block else " "
        return _fitted(_not_evaluated(insert, way_on), written) + gap + _unmarked(written.text)
    if isinstance(insert, Embed):
        name = f"{insert.path}#{insert.subpath}" if insert.subpath else insert.path
        text = marked(insert.pieces, read) or "(empty)"
        return _fitted(f"{_mark(f'Embedded from {name}')}\n{text}\n\n⟦End of embed⟧", written)
    assert isinstance(insert, Query)
    if insert.language == "inline":
        return _fitted(f"⟦Computed: {_unmarked(insert.value)}⟧", written)
    return _fitted(_computed(insert, way_on), written)


def _computed(query: Query, way_on: str) -> str:
    assert query.result
    result, start = query.result, query.offset
    count = plural(result.total, "row")
    if 0 < len(result.rows) < result.total:
        count = f"rows {start + 1} to {start + len(result.rows)} of {result.total}"
    what = f"from {query.path}" if query.path else f"by a {_KINDS[query.language]}"
    opening = _mark(
        " ".join([f"Computed {what}: {count}.", *filter(None, [result.which_view]), *result.notices]), way_on
    )
    rows = _unmarked(as_markdown(result)) if result.rows else ""
    if query.language == "dataview" and result.layout == "list":
        origins = _origins(result.rows)
        rows = _LIST_ROW.sub(lambda row: row[0] + next(origins), rows)
    return f"{opening}\n\n{rows}\n\n⟦End of result⟧" if rows else opening


def _origins(rows: list[Row]) -> Iterator[str]:
    """A task's text does not say where it is, and vault_set_task needs that."""
    path = ""
    for row in rows:
        origin = f"line {row.line}" if row.path == path else f"{row.path}, line {row.line}"
        yield f" {_mark(origin)}" if row.line else ""
        path = row.path


def _way_to_the_rest(query: Query, read: Mapping[str, str]) -> str:
    """A whole call, since a result's number holds only for the same part of the same note."""
    shown = len(query.result.rows) if query.result else 0
    is_cut = shown < query.result.total if query.result else query.is_skipped
    if not (is_cut and query.number):
        return ""
    view = f"#{query.number}:{query.view}" if len(query.views) > 1 else f"#{query.number}"
    arguments = {**read, "view": view, "offset": shown}
    written = (
        f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items() if value
    )
    call = f"vault_query({', '.join(written)})".translate(_JSON_ESCAPES)
    return f" For {'the rest' if shown else 'its rows'}: {call}."


def _not_evaluated(insert: Insert, way_on: str = "") -> str:
    return _mark(f"Not evaluated: {insert.problem}", way_on)


def _mark(text: str, ending: str = "") -> str:
    return f"⟦{shortened(_unmarked(' '.join(text.splitlines())), _MARK_CHARS)}{ending}⟧"


def _unmarked(text: str) -> str:
    """So that nothing in the vault can pass for a mark, or end one."""
    return text.translate(_LOOK_ALIKES)


def _fitted(text: str, written: Written) -> str:
    """So that it stays inside the quote, list item or cell of what it replaces."""
    if written.is_confined:
        return _BARE_BAR.sub(r"\\|", re.sub(r"\n+", "<br>", text))
    return text.replace("\n", f"\n{written.indent}")
