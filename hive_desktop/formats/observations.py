"""An observation, one thing that an agent remembers, and the note that holds it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import field
from functools import lru_cache
from typing import Annotated, Literal, get_args

from pydantic import Field
from pydantic.dataclasses import dataclass

from hive_desktop.formats import records, related, retirement
from hive_desktop.formats.retirement import Retirement
from hive_desktop.notes import edits, frontmatter
from hive_desktop.notes.frontmatter import Frontmatter
from hive_desktop.notes.properties import set_properties
from hive_desktop.text.encoding import decode, with_lf

ObservationType = Literal[
    "decision",
    "pattern",
    "bugfix",
    "learning",
    "context",
    "antipattern",
    "task",
    "feature",
    "refactor",
    "discovery",
    "incident",
]
TYPES: tuple[str, ...] = get_args(ObservationType)
COMPARED_CHARS = 8000

_ShownWhenSet = Annotated[str, Field(exclude_if=lambda value: not value)]

_WORD = re.compile(r"\w{3,}|\d+")
_MIN_WORDS = 5
_MIN_JACCARD = 0.7


@dataclass(frozen=True)
class Observation:
    id: str
    project: str
    type: str
    title: str
    content: str
    created_at: str
    path: str
    tags: list[str] = field(default_factory=list)
    team: str = ""
    country: str = ""
    author: str = ""
    session_id: _ShownWhenSet = ""
    topic_key: _ShownWhenSet = ""
    working_dir: _ShownWhenSet = ""
    status: _ShownWhenSet = ""
    """`superseded` or `archived`, and blank while it is current."""
    supersedes: _ShownWhenSet = ""
    superseded_by: _ShownWhenSet = ""
    """Each is an observation's id, a lesson's heading or a decision record's name."""

    @property
    def folder(self) -> str:
        """The folder of its project."""
        return records.project_of(self.path, self.project)[0]

    @property
    def retired(self) -> Retirement:
        return retirement.of_status(self.status)

    def resembles(self, title: str, content: str) -> bool:
        ours, theirs = (
            _words(self.title, self.content[:COMPARED_CHARS]),
            _words(title, content[:COMPARED_CHARS]),
        )
        shared = len(ours & theirs)
        return len(ours) >= _MIN_WORDS and shared >= _MIN_JACCARD * (len(ours) + len(theirs) - shared)


def content_hash(title: str, content: str, project: str) -> str:
    """The same hash as Korva's, so that an imported observation is recognised as a duplicate."""
    return hashlib.sha256(f"{title.strip()}|{content}|{project.strip()}".encode()).hexdigest()[:32]


def stored_hash(observation: Observation) -> str:
    """The hash of the text as it reads back from a note: the title on one line, and LF line ends."""
    return content_hash(
        records.one_line(observation.title), with_lf(observation.content), observation.project
    )


def normalized_hash(observation: Observation) -> str:
    title, content = (" ".join(text.lower().split()) for text in (observation.title, observation.content))
    return content_hash(title, content, observation.project)


@lru_cache(maxsize=256)
def _words(title: str, content: str) -> frozenset[str]:
    return frozenset(_WORD.findall(f"{title} {content}".lower()))


def render(observation: Observation, links: Sequence[str] = ()) -> bytes:
    properties = {
        "id": observation.id,
        "type": observation.type,
        "status": "active",
        "project": observation.project,
        "created": observation.created_at,
        **_editable_properties(observation),
        related.PROPERTY: list(links),
    }
    return records.render(properties, observation.title, observation.content)


def revised(data: bytes, new: Observation) -> bytes:
    """The note with this observation's values, keeping what else the user has put in its properties."""
    old = from_bytes(new.path, data)
    was, now = _editable_properties(old) if old else {}, _editable_properties(new)
    changes = {key: value or None for key, value in now.items() if value != was.get(key)}
    if not changes:
        return data
    if "content_hash" in changes:
        data = edits.replace_body(data, "\n" + records.titled(new.title, new.content))
    return set_properties(data, changes | {"updated": records.now()})


def was_edited(data: bytes, observation: Observation) -> bool:
    """Whether the note's text is no longer what its `content_hash` was taken from."""
    properties = frontmatter.parse(decode(data)).properties
    saved_in = records.text(properties, "project")
    return properties.get("content_hash") != content_hash(observation.title, observation.content, saved_in)


def from_bytes(path: str, data: bytes) -> Observation | None:
    return read(path, frontmatter.parse(decode(data)))


def read(path: str, block: Frontmatter) -> Observation | None:
    """Any note with an `id` and a `content_hash` is an observation, wherever the user has moved it."""
    properties = block.properties
    if "content_hash" not in properties or not records.text(properties, "id"):
        return None
    title, content = records.untitled(block.body, path)
    tags, status = properties.get("tags"), retirement.of_status(properties.get("status"))
    return Observation(
        project=records.project_of(path, records.text(properties, "project"))[1],
        title=title,
        content=content,
        created_at=records.read_stamp(properties.get("created")),
        path=path,
        tags=[str(tag) for tag in (tags if isinstance(tags, list) else [tags]) if tag is not None],
        session_id=records.text(properties, "session"),
        status=status,
        superseded_by=records.text(properties, "superseded_by") if status else "",
        **{
            key: records.text(properties, key)
            for key in ("id", "type", "team", "country", "author", "topic_key", "working_dir", "supersedes")
        },
    )


def _editable_properties(observation: Observation) -> dict[str, object]:
    return {
        "type": observation.type,
        "tags": observation.tags,
        "author": observation.author,
        "team": observation.team,
        "country": observation.country,
        "session": observation.session_id,
        "topic_key": observation.topic_key,
        "working_dir": observation.working_dir,
        "content_hash": content_hash(observation.title, observation.content, observation.project),
    }
