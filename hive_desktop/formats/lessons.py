"""Lessons as hive-vault keeps them: dated level-three entries in a project's lessons note."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hive_desktop.formats import retirement
from hive_desktop.formats.retirement import Retirement
from hive_desktop.notes import frontmatter
from hive_desktop.notes.document import Document
from hive_desktop.notes.headings import read_headings
from hive_desktop.notes.markdown import outline
from hive_desktop.text.encoding import with_lf
from hive_desktop.text.folding import fold
from hive_desktop.text.view import Splice

_DATED_TITLE = re.compile(r"\[(\d{4}-\d\d-\d\d)\]\s*(.+)", re.DOTALL)
_MARK = re.compile(r"(?<=\S)[ \t]+\((superseded|archived)\)(?=[ \t#]*$)", re.IGNORECASE)
_SUCCESSOR = re.compile(r"^\*\*Superseded by:\*\* *(.*)\n?", re.MULTILINE)
_PREDECESSOR = re.compile(r"^\*\*Supersedes:\*\* *(.*)\n?", re.MULTILINE)
_PROBLEM = re.compile(r"^\*\*Problem:\*\*(.*)", re.MULTILINE)
_SOLUTION = re.compile(r"^\*\*Solution:\*\*(.*?)(?=^\*\*[\w ]+:\*\*|\Z)", re.MULTILINE | re.DOTALL)
_TAGS = re.compile(r"^\*\*Tags:\*\*(.*)", re.MULTILINE)
_LABEL = re.compile(r"^(?:### \[[\d-]+\]|\*\*\w+:\*\*)", re.MULTILINE)
_ASIDES = re.compile(r"^(?:###|\*\*(?:Tags|Author|Supersedes):\*\*).*", re.MULTILINE)
_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})", re.MULTILINE)
_BLOCK_OPENER = re.compile(r"^( {0,3})(?=[#<`~=-]|\$\$)", re.MULTILINE)
_TOOL_MARKUP = re.compile(
    r"</?(?:\w+:)?(?:parameter|invoke|function_calls)\b|</(?:context|problem|solution)>"
)
_WORD = re.compile(r"\w{3,}")
_STOP_WORDS = {"the", "and", "for", "with", "not", "was", "that", "when", "from", "after", "con", "que"}
_CLOSING_HASHES = re.compile(r"(?:(?:^| )#+)+$")
_NEXT_ENTRY = "\n### next\n"
_MIN_SIMILARITY = 0.6


@dataclass(frozen=True)
class Lesson:
    date: str
    title: str
    text: str
    """The whole entry, heading included."""
    line: int
    retired: Retirement = ""
    """Marked at the end of its heading, so that it shows wherever the heading does. `title` lacks the mark."""

    @property
    def heading(self) -> str:
        """The key of its reinforcement counters."""
        return f"[{self.date}] {self.title}"

    @property
    def body(self) -> str:
        """All that is below its heading."""
        return self.text.partition("\n")[2]

    @property
    def tags(self) -> list[str]:
        line = _TAGS.search(self.text)
        return re.findall(r"#([^\s`,]+)", line[1]) if line else []

    @property
    def gist(self) -> str:
        """Its solution, or else all that it says."""
        solution = _SOLUTION.search(self.text)
        return (solution and solution[1].strip()) or _LABEL.sub("", self.body).strip()

    @property
    def superseded_by(self) -> str:
        line = _SUCCESSOR.search(self.text)
        return line[1] if line and self.retired else ""

    @property
    def supersedes(self) -> str:
        line = _PREDECESSOR.search(self.text)
        return line[1] if line else ""


def retired_as(heading: str) -> Retirement:
    """Blank too for a heading that is not a lesson's."""
    mark = _DATED_TITLE.match(heading) and _MARK.search(heading)
    return retirement.of_status(mark[1]) if mark else ""


def parse(text: str) -> list[Lesson]:
    """In the note's order. A heading inside a code block is not a lesson."""
    shift = frontmatter.body_start(text)
    body = text[shift:]
    parsed = outline(body)
    headings = read_headings(body, parsed, text.count("\n", 0, shift) + 1)
    dividers = [
        (start, heading)
        for (start, _, level), heading in zip(parsed.headings, headings, strict=True)
        if _ends_a_lesson(body, start, level)
    ]
    ends = [*(start for start, _ in dividers[1:]), len(body)]
    return [
        Lesson(
            dated[1], _MARK.sub("", dated[2]), body[start:end].rstrip(), heading.line, retired_as(dated[0])
        )
        for (start, heading), end in zip(dividers, ends, strict=False)
        if heading.level == 3 and (dated := _DATED_TITLE.fullmatch(heading.text))
    ]


def _ends_a_lesson(text: str, start: int, level: int) -> bool:
    """Of the heading at `start`. One that is quoted, indented or underlined does not."""
    return level <= 3 and text.startswith("#", start) and text[max(0, start - 1) : start] in ("", "\n")


def entry(
    date: str, title: str, context: str, problem: str, solution: str, tags: Sequence[str], author: str = ""
) -> str:
    """The text to append. It reads back as exactly one lesson, whatever the fields hold."""
    fields = {"Context": context, "Problem": problem, "Solution": solution}
    body = "".join(
        _escaped_field(f"**{label}:** ", with_lf(value).strip()) for label, value in fields.items()
    )
    names = [name for tag in tags if (name := "-".join(tag.replace("`", "").lstrip("# ").split()))]
    if names:
        body += f"**Tags:** {' '.join(f'`#{name}`' for name in names)}\n"
    if author:
        body += f"**Author:** {one_line(author)}\n"
    if has_tool_markup(title + body):
        body = (
            "<!-- POSSIBLE_CORRUPTION: this lesson holds what looks like an agent's tool-call markup -->\n"
            + body
        )
    return f"\n### [{date}] {one_line(title)}\n{body}"


def one_line(title: str) -> str:
    """Trailing hashes would be read as the heading's closing mark, and "(archived)" as ours."""
    return _MARK.sub(r", \1", _CLOSING_HASHES.sub("", " ".join(title.split())))


def marked(lesson: Lesson, retired: Retirement, successor: str = "") -> str:
    """The entry's text with another mark, or with none."""
    heading, *body = lesson.text.split("\n", 1)
    heading = _CLOSING_HASHES.sub("", _MARK.sub("", heading).rstrip()) + (f" ({retired})" if retired else "")
    lead = [f"**Superseded by:** {successor}"] if successor else []
    return "\n".join([heading, *lead, *(_SUCCESSOR.sub("", each) for each in body)]).rstrip()


def superseding(entry: str, predecessor: str) -> str:
    """The entry's text, naming what it replaces just below its heading."""
    return re.sub(
        r"^###.*", lambda line: f"{line[0]}\n**Supersedes:** {predecessor}", entry, count=1, flags=re.M
    )


def without_lineage(text: str) -> str:
    """Less the lines that name what it superseded, and what superseded it."""
    return _PREDECESSOR.sub("", _SUCCESSOR.sub("", text))


def reworded(lesson: Lesson, title: str | None, body: str | None) -> str:
    """The entry's text, which reads back as exactly one lesson. None leaves that part as it is."""
    heading = lesson.text.partition("\n")[0]
    if title is not None:
        heading = f"### [{lesson.date}] {one_line(title)}" + (
            f" ({lesson.retired})" if lesson.retired else ""
        )
    return f"{heading}\n{lesson.body if body is None else _contained(body)}".rstrip()


def _contained(body: str) -> str:
    """Escapes only the headings that would end the lesson, so that a comment in its code stays as it is."""
    for start, _, level in reversed(outline(body).headings):
        if _ends_a_lesson(body, start, level):
            body = f"{body[:start]}\\{body[start:]}"
    body = body.rstrip() + "\n"
    for candidate in (body, *(f"{body}{fence}\n" for fence in dict.fromkeys(_FENCE.findall(body)))):
        if parse(f"\n{candidate}\n### [2000-01-01] next\n"):
            return candidate
    return _BLOCK_OPENER.sub(r"\1\\", body)


def replaced(data: bytes, lesson: Lesson, text: str) -> bytes:
    """`lesson` was parsed from `data`. A blank text removes it, with the blank lines below it."""
    document = Document(data)
    start = sum(len(line) + 1 for line in document.text.split("\n", lesson.line)[: lesson.line - 1])
    end = start + len(lesson.text)
    if not text:
        end = len(document.text) - len(document.text[end:].lstrip())
    return document.edited([Splice(start, end, text)])


def has_tool_markup(text: str) -> bool:
    return _TOOL_MARKUP.search(text) is not None


def says_the_same(one: Lesson, other: Lesson) -> bool:
    """Apart from their headings, tags, authors and what they supersede."""
    return _ASIDES.sub("", one.text).split() == _ASIDES.sub("", other.text).split()


def most_similar(new: Lesson, older: Iterable[Lesson]) -> Lesson | None:
    """The older lesson that the new one seems to repeat, by its title, its problem or its whole text."""
    parts = _compared_parts(new)
    scored = ((max(map(_similarity, parts, _compared_parts(lesson))), lesson) for lesson in older)
    score, lesson = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return lesson if score >= _MIN_SIMILARITY else None


def _escaped_field(label: str, value: str) -> str:
    """A heading in a field would start another entry, and an open code fence would hide all later ones."""
    field = f"{label}\n{value}\n" if _FENCE.match(value) else f"{label}{value}".rstrip() + "\n"
    fences = _FENCE.findall(field)
    for candidate in (field, f"{field}{fences[-1]}\n" if fences else field):
        dividers = [start for start, _, level in outline(candidate + _NEXT_ENTRY).headings if level <= 3]
        if dividers == [len(candidate) + 1]:
            return candidate
    return _BLOCK_OPENER.sub(r"\1\\", field)


def _compared_parts(lesson: Lesson) -> list[set[str]]:
    problem = _PROBLEM.search(lesson.text)
    parts = (lesson.title, problem[1] if problem else "", _LABEL.sub("", lesson.text))
    return [
        {word.removesuffix("s") for word in set(_WORD.findall(fold(part))) - _STOP_WORDS} for part in parts
    ]


def _similarity(one: set[str], other: set[str]) -> float:
    """The overlap coefficient from three shared words on, and the stricter Jaccard index for two."""
    shared = len(one & other)
    if shared < 2:
        return 0.0
    return shared / (min(len(one), len(other)) if shared >= 3 else len(one | other))
