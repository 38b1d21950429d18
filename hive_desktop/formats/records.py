"""What observations, sessions and SDD notes have in common: paths, timestamps, ids and layout."""

import contextlib
import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from hive_desktop.notes import yaml_writer
from hive_desktop.text.encoding import with_lf
from hive_desktop.text.folding import compose

FOLDER = "memory"

_HEADING = re.compile(r"\n*#(?: ([^\n]*))?(?:\n\n?|\Z)")
_USUAL_PLACE = re.compile(rf"(?:(.*)/)?{FOLDER}/(?:observations|sessions|sdd)/", re.IGNORECASE)
_NOT_IN_NAMES = re.compile(r"[\W_]+")
# A word or an id that no YAML reader takes for a number, a date, a truth value or null.
_PLAIN = re.compile(
    r"(?!(?:y|n|yes|no|on|off|true|false|null)$|0x)(?:[a-z]|\d+[a-df-z]\d*[a-z])[\w-]*", re.I | re.A
)
_NAME_BYTES = 60
_ID_IN_NAME = 8


def new_id() -> str:
    return str(ULID())


def now() -> str:
    return stamp(datetime.now(UTC))


def stamp(moment: datetime) -> str:
    """UTC to the second, so that stamps sort as text. A time with no zone is taken as UTC."""
    utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def stamp_at(seconds: float) -> str:
    """Of a time in Unix seconds."""
    return stamp(datetime.fromtimestamp(seconds, UTC))


def read_stamp(value: object) -> str:
    """Blank for anything but an ISO date or time."""
    try:
        return stamp(datetime.fromisoformat(str(value)))
    except (ValueError, OverflowError):
        return ""


def local_time(stamp: str) -> str:
    """To the minute, as the user's clock showed it. Blank for a blank."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"
    return ""


def path_for(folder: str, kind: str, created: str, title: str, record_id: str) -> str:
    """A folder for each month keeps listings short. The id's random end keeps two machines from clashing."""
    name = "-".join(filter(None, (slug(title), slug(record_id[-_ID_IN_NAME:]))))
    return inside(folder, f"{kind}/{created[:7]}/{name}.md")


def inside(folder: str, path: str) -> str:
    return f"{folder}/{FOLDER}/{path}".lstrip("/")


def slug(title: str) -> str:
    words = _NOT_IN_NAMES.sub("-", compose(title[: 4 * _NAME_BYTES].lower())).strip("-")
    return words.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip("-")


def project_of(path: str, written: str) -> tuple[str, str]:
    """A record's project folder and name. The path decides, since users rename folders and move notes."""
    above, named, _ = f"/{path}".rpartition(f"/{written}/")
    if usual := _USUAL_PLACE.match(path):
        folder = usual[1] or ""
    else:
        folder = f"{above}/{written}"[1:] if named else path.rpartition("/")[0]
    is_current = written == "_meta" or (written and f"/{folder}".endswith(f"/{written}"))
    return folder, written if is_current else folder.rpartition("/")[2]


def is_in_usual_place(path: str) -> bool:
    """Whether this is where an observation, a session or an SDD step is written."""
    return _USUAL_PLACE.match(path) is not None


def one_line(title: str) -> str:
    return " ".join(title.splitlines()).strip()


def titled(title: str, content: str) -> str:
    """A note's body, from which `untitled` gets both back."""
    heading = f"# {one_line(title)}".rstrip()
    return f"{heading}\n\n{with_lf(content)}\n" if content else f"{heading}\n"


def untitled(body: str, path: str) -> tuple[str, str]:
    """The title and the content. With its heading removed, a note's name is its title."""
    if heading := _HEADING.match(body):
        return (heading[1] or "").strip(), body[heading.end() :].removesuffix("\n")
    return path.rpartition("/")[2].removesuffix(".md"), body.removeprefix("\n").removesuffix("\n")


def render(properties: Mapping[str, object], title: str, content: str) -> bytes:
    """Blank properties are left out."""
    block = "".join(_property(key, value) for key, value in properties.items() if value not in ("", [], None))
    return f"---\n{block}---\n\n{titled(title, content)}".encode()


def _property(key: str, value: object) -> str:
    """PyYAML would take a quarter of a save's time, so it writes only what is not printable text."""
    items: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and item.isprintable() for item in items):
        return yaml_writer.dump({key: value})
    written = [item if _PLAIN.fullmatch(item) else json.dumps(item, ensure_ascii=False) for item in items]
    lead = "\n  - " if isinstance(value, list) else " "
    return f"{key}:{lead}{lead.join(written)}\n"


def text(properties: Mapping[str, object], key: str) -> str:
    value = properties.get(key)
    return str(value) if isinstance(value, str | int | float) else ""
