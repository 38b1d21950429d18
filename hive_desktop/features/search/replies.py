"""Replies of vault_search and vault_ask."""

from hive_desktop.base import limits
from hive_desktop.calls.replies import metadata, truncated
from hive_desktop.features.lessons.replies import lesson_bullets
from hive_desktop.features.search.asking import Answer, Source
from hive_desktop.features.search.searching import FoundNote, Mode, SearchResults
from hive_desktop.index.search.hits import Passage

_PAGE_CHARS = limits.REPLY_CHARS - 3000
_HEADING_CHARS = 80


def results(results: SearchResults) -> str:
    query = " ".join(results.query.split())[:300]
    entries = [_entry(note, results.mode) for note in results.notes]
    entries += [lesson_bullets([each]) for each in results.lessons]
    if not entries:
        return "\n\n".join([_nothing(results, query), *results.notices])
    headline = _headline(results, query)
    shown, lines_left = _fitting(entries, results.max_lines - 2 if results.max_lines else None)
    text = "\n".join([headline, "", *shown])
    if lines_left:
        text += truncated(lines_left, f"Raise max_lines, or go on with offset={results.offset + len(shown)}.")
    elif results.next_offset is not None:
        text += f"\n\nFor more results, repeat with offset={results.next_offset}."
    return "\n\n".join([text, *results.notices])


def _fitting(entries: list[str], max_lines: int | None) -> tuple[list[str], int]:
    """Whole entries, so that an offset can go on from them, and how many lines that leaves out."""
    sizes = [entry.count("\n") + 1 for entry in entries]
    room = sum(sizes) if max_lines is None else max(1, max_lines)
    shown = ["\n".join(entries[0].split("\n")[:room])]
    lines, characters = min(room, sizes[0]), len(shown[0])
    for entry, size in zip(entries[1:], sizes[1:], strict=True):
        characters += len(entry) + 1
        if lines + size > room or characters > _PAGE_CHARS:
            break
        shown.append(entry)
        lines += size
    return shown, sum(sizes) - lines


def _headline(results: SearchResults, query: str) -> str:
    match results.mode:
        case "recent":
            return f"# Recent Changes (last {results.since_days} days)"
        case "lessons":
            return f"# Lesson search ({results.rank_by}): '{query}'"
        case "ranked":
            return f"# Ranked Search: '{query}'"
    return f"# Search: '{query}'"


def _nothing(results: SearchResults, query: str) -> str:
    if results.offset:
        return f"No more results: offset {results.offset} is past the last."
    if results.mode == "recent":
        return f"No changes found in the last {results.since_days} days."
    if results.mode == "lessons":
        return f"No lessons found for '{query}'."
    if not query:
        return "No matches found for these filters."
    several_words = results.mode == "plain" and " " in query
    hint = " This looks for the exact text; ranked=true finds the words wherever they are." * several_words
    return f"No matches found for '{query}'.{hint}"


def _entry(note: FoundNote, mode: Mode) -> str:
    if note.deleted:
        return f"- {note.path} (deleted)"
    facts = metadata(vars(note)) + (f", id={note.id}" if note.id else "")
    bracket = f" [{facts}]" if any((note.type, note.status, note.tags, note.created, note.id)) else ""
    score = "" if note.score is None else f" (score: {note.score:.1f})"
    bullets = [f"  - {_place(passage, mode)}{passage.text}" for passage in note.passages]
    return "\n".join([f"{'-' if mode == 'recent' else '###'} {note.path}{score}{bracket}", *bullets])


def _place(passage: Passage, mode: Mode) -> str:
    heading = f" ({passage.heading[:_HEADING_CHARS]})" if passage.heading and mode == "ranked" else ""
    return f"L{passage.line}{heading}: " if passage.line else ""


def answer(answer: Answer) -> str:
    question = " ".join(answer.question.split())[:300]
    if not answer.sources:
        return "\n\n".join([f"Nothing in the vault matches '{question}'.", *answer.notices])
    written = [f"## Answer (model: {answer.model})", answer.text] if answer.text else []
    sources = [_source(number, source) for number, source in enumerate(answer.sources, 1)]
    return "\n\n".join([f"# Ask: '{question}'", *written, "## Sources", *sources, *answer.notices])


def _source(number: int, source: Source) -> str:
    heading = f", under '{source.heading}'" if source.heading else ""
    place = f"line {source.line}{heading}" if source.line else "properties"
    return f"### [{number}] {source.path} ({place})\n> {source.text}"
