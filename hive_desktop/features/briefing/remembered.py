"""The sections of a briefing that come from a project's context note and its memory. Nothing retired is in them."""

import json
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace

from hive_desktop.base import limits
from hive_desktop.base.errors import HiveError, NotFound
from hive_desktop.base.plurals import listed
from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.features.briefing.budget import Section
from hive_desktop.features.briefing.results import LINE_CHARS, Excerpt, excerpt_of
from hive_desktop.features.memory import entries, sessions, store, working
from hive_desktop.features.memory.entries import Entry
from hive_desktop.formats import lessons, records
from hive_desktop.formats.sessions import Session
from hive_desktop.index.projections.observations import Selection
from hive_desktop.notes import frontmatter
from hive_desktop.text.encoding import decode
from hive_desktop.vault.projects import ROOT, SECTIONS, Project, is_lessons_note

_UNDATED_LESSON_LINES = 30
_LINES_BEFORE_OWN_WORDS = 6
_TITLE_CHARS = 160
_BARE_ROW_CHARS = 90
"""About what a date, a title and an id take."""
_NEWEST, _LEAST_GIST, _MOST_GIST = 2, 160, 600
_HANDOVERS_SEARCHED = 20
_LINK = re.compile(r"\[\[([^\]|#]+)[^\]]*\]\]")


def sections(call: Call, index: VisibleIndex, project: Project, room: int) -> dict[str, Section[Excerpt]]:
    return {
        "handover": _handover(index, index.observations.handovers(project.folder, _HANDOVERS_SEARCHED)),
        "decisions": _decisions(call, index, project, room),
        "lessons": _lessons(call, index, project, room),
        "other_memory": _other_memory(index, project, room),
    }


def without_project(call: Call, index: VisibleIndex, room: int) -> dict[str, Section[Excerpt]]:
    """What agents saved at the vault's root. A handover from some other repository is of no use here."""
    handovers = index.observations.handovers("", _HANDOVERS_SEARCHED)
    found = {
        "handover": _handover(
            index, [each for each in handovers if each.repository == working.repository(call)]
        ),
        "other_memory": _other_memory(index, ROOT, room),
    }
    for key, kind in (("decisions", "decision"), ("lessons", "learning")):
        saved, total = _observations(index, Selection(folder="", type=kind, is_current=True), room)
        found[key] = excerpt_of(_rows(saved, room), f"vault_search(type={kind!r}) lists them.", total=total)
    return {
        key: found[key] for key in ("handover", "decisions", "lessons", "other_memory") if found[key].rows
    }


def context(call: Call, project: Project) -> Section[Excerpt]:
    conventions = records.inside(project.folder, "conventions.md")
    notices = [f"Its conventions are in {conventions}."] if call.files.stat(conventions) else []
    if not (path := store.context_note(call, project.folder)):
        how = f" vault_write({_within(project)}section='context') starts one." * (
            call.caller.role != "readonly"
        )
        return excerpt_of([], notices=[f"The project has no {SECTIONS['context']}.{how}", *notices])
    try:
        text = decode(call.files.read(path) or b"")
    except HiveError as error:
        return excerpt_of([], notices=[f"Not read. {error.cause}", *notices])
    lines = _lines(text[frontmatter.body_start(text) :])
    return excerpt_of(lines, f"vault_query(path={path!r}) has it all.", notices=notices)


def _handover(index: VisibleIndex, found: list[Session]) -> Section[Excerpt]:
    """A list of what was written does not say what comes next, so an agent's last own words follow it."""
    shown = found[:1]
    if shown and not shown[0].own_words:
        shown += [each for each in found if each.own_words][:1]
    told = [_handover_lines(index, session) for session in shown]
    if len(told) > 1 and len(told[0]) > _LINES_BEFORE_OWN_WORDS:
        told[0][_LINES_BEFORE_OWN_WORDS:] = [
            f"- {len(told[0]) - _LINES_BEFORE_OWN_WORDS} more in {shown[0].path}"
        ]
    way_on = f"vault_query(paths={[each.path for each in shown]!r}) has it all."
    return excerpt_of([line for lines in told for line in lines], way_on)


def _handover_lines(index: VisibleIndex, session: Session) -> list[str]:
    goal = (
        "" if session.goal in ("", sessions.HANDOVER_GOAL) else f', on "{_short(session.goal, _TITLE_CHARS)}"'
    )
    who = _short(session.author or session.agent or "an agent", _TITLE_CHARS)
    lead = f"From {who}, {records.local_time(session.ended_at or session.started_at)}{goal}"
    own = _lines(session.own_words)
    if not own:
        lead += ". It left no summary, so Hive Desktop recorded what it wrote"
    leads_to = {each.link.target: each.path for each in index.links.outgoing(session.path)}
    log = [told for line in session.log if (told := _log_line(index, line, leads_to))]
    return [f"{lead}:" if own or log else f"{lead}, which has since been retired or removed.", *own, *log]


def _log_line(index: VisibleIndex, line: str, leads_to: dict[str, str | None]) -> str:
    """With its note's present path or title. Blank if that is gone, retired or hidden from the caller."""
    if not (link := _LINK.search(line)):
        return _short(line, LINE_CHARS)
    path = leads_to.get(link[1])
    if not path or ((note := index.note(path)) and note.retired):
        return ""
    return line.replace(
        link[0], f'"{_short(note.title, _TITLE_CHARS)}"' if note and note.is_observation else path
    )


def _decisions(call: Call, index: VisibleIndex, project: Project, room: int) -> Section[Excerpt]:
    saved, total = _observations(
        index, Selection(folder=project.folder, type="decision", is_current=True), room
    )
    written = entries.decision_records_in(call, index, project.folder)
    current = [each for each in written if not each.retired]
    way_on = f"vault_search({_within(project)}type='decision') lists the saved ones."
    if current:
        folders = sorted({each.path.rpartition("/")[0] for each in current})
        way_on += f" Decision records are in {listed(folders, 3)}."
    return excerpt_of(_rows([*saved, *reversed(current)], room), way_on, total=total + len(current))


def _lessons(call: Call, index: VisibleIndex, project: Project, room: int) -> Section[Excerpt]:
    """With the observations of type `learning`. A missing or unreadable note leaves the rest whole."""
    learnings, total = _observations(
        index, Selection(folder=project.folder, type="learning", is_current=True), room
    )
    ways = [f"vault_search({_within(project)}type='learning') lists the saved ones."] if learnings else []
    path, body, notices = "", "", []
    try:
        path = (place := call.section(project, "lessons")).path
        text = decode(call.read(place))
        body = text[frontmatter.body_start(text) :]
        ways.insert(0, f"vault_query(path={path!r}) has it all.")
    except NotFound:
        notices += (
            [] if learnings else [f"The project has no {SECTIONS['lessons']}; capture_lesson starts one."]
        )
    except HiveError as error:
        notices.append(f"Not read. {error.cause}")
    if others := [n.path for n in index.notes(project.folder) if is_lessons_note(n.path) and n.path != path]:
        notices.append(f"Not shown: {listed(others)}. vault_search with rank_by searches every lesson.")
    dated = lessons.parse(body)
    current = [entries.of_lesson(path, each) for each in reversed(dated) if not each.retired]
    rows, undated = _rows([*learnings, *current], room), [] if dated else _lines(body)
    section = excerpt_of(
        rows + undated[::-1][:_UNDATED_LESSON_LINES],
        " ".join(ways),
        total=total + len(current) + len(undated),
        notices=notices,
    )

    def cut(count: int) -> Excerpt:
        """A note with no dated entries gives its last lines, in their own order."""
        shown = section.cut(count)
        return replace(shown, lines=shown.lines[: len(rows)] + shown.lines[len(rows) :][::-1])

    return Section(section.rows, cut)


def _other_memory(index: VisibleIndex, project: Project, room: int) -> Section[Excerpt]:
    chosen = Selection(
        folder=project.folder, is_current=True, types_left_out=json.dumps(["decision", "learning"])
    )
    found = index.observations.select(chosen, room // _BARE_ROW_CHARS)
    types = {each.id: f"{each.type}: " for each in found}
    rows = _rows(list(map(entries.of_observation, found)), room, lambda entry: types[entry.reference])
    way_on = f"vault_context({_within(project, blank='.').rstrip(', ')}) pages through all that was saved."
    return excerpt_of(rows, way_on, total=index.observations.count("observations", chosen))


def _observations(index: VisibleIndex, chosen: Selection, room: int) -> tuple[list[Entry], int]:
    found = index.observations.select(chosen, room // _BARE_ROW_CHARS)
    return list(map(entries.of_observation, found)), index.observations.count("observations", chosen)


def _rows(found: Sequence[Entry], room: int, kind: Callable[[Entry], str] = lambda _: "") -> list[str]:
    """The newest first, each with what `supersedes` takes. Those of one day stay in the order given.

    The more there are, the less of its text each gets, since naming them all matters more.
    """
    rows, share = [], min(_MOST_GIST, room // 4 // max(1, len(found)) - _BARE_ROW_CHARS)
    for place, entry in enumerate(
        sorted(found, key=lambda each: each.day, reverse=True)[: room // _BARE_ROW_CHARS]
    ):
        chars = max(share, _LEAST_GIST) if place < _NEWEST else share
        gist = _short(entry.text, chars) if chars >= _LEAST_GIST // 4 else ""
        title = _short(entry.title, _TITLE_CHARS)
        source = {
            "observation": f" (id {entry.reference})",
            "decision record": f" ({_short(entry.status, 40) + ', ' if entry.status else ''}{entry.path})",
        }
        said = f"{title} — {gist}" if gist not in ("", title) else title
        rows.append(f"- [{entry.day}] {kind(entry)}{said}{source.get(entry.kind, '')}")
    return rows


def _within(project: Project, blank: str = "") -> str:
    return f"project={label!r}, " if (label := project.label or blank) else ""


def _lines(text: str) -> list[str]:
    """A long paragraph is wrapped, so that as much of it comes as fits. What no reply could hold is only counted."""
    head, rest = text[: limits.REPLY_CHARS].split("\n"), text[limits.REPLY_CHARS :].split("\n")
    wrap = textwrap.TextWrapper(
        LINE_CHARS, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False
    ).wrap
    wrapped = [part for line in head for part in (wrap(line) if len(line) > LINE_CHARS else [line])]
    return [
        line for line in (*wrapped, *(paging.shortened(each, LINE_CHARS) for each in rest)) if line.strip()
    ]


def _short(text: str, most: int) -> str:
    """On one line."""
    line = " ".join(text[: 2 * most].split())
    return line if len(line) <= most and len(text) <= 2 * most else f"{line[:most].rstrip()}…"
