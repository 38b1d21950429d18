"""Which vault paths are acceptable, judged from their text alone."""

import re
import unicodedata
from pathlib import PurePosixPath

from hive_desktop.base import limits
from hive_desktop.base.errors import Forbidden, Invalid, TooLarge
from hive_desktop.text.folding import fold_look_alikes

_CONTROL_OR_SURROGATE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_BREAKS_LINKS_OR_WINDOWS = re.compile(r'[<>:"|?*#^]|%%|\[\[|\]\]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
_NAME_BYTES = 255
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
_EXTENSION = re.compile(r"\.(?:[a-z][a-z0-9]{0,11}|[A-Z]{1,6})")
_KNOWN_EXTENSIONS = {
    ".md",
    ".canvas",
    ".base",
    ".rmd",
    ".txt",
    ".pdf",
    ".png",
    ".jpg",
    ".mp3",
    ".mp4",
    ".m4a",
    ".3gp",
    ".7z",
}
"""In any case."""
_WEB_DOMAINS = {".com", ".net", ".io", ".ai", ".app", ".co", ".edu", ".gov"}


def name_key(text: str) -> str:
    """Equal for names that Obsidian, macOS and Windows take to be the same."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def typed_key(text: str) -> str:
    """Equal for names that look the same, so that somebody who types one could mean either."""
    if not text.isascii():
        text = _INVISIBLE.sub("", fold_look_alikes(text)).replace("…", "...")
    return " ".join(name_key(text).split())


def extension(path: str) -> str:
    """With its dot. Blank for a title that only has a dot in it, such as `Plan v1.5`, `2026.W10` or `Mr.Smith`."""
    suffix = PurePosixPath(path).suffix
    is_extension = _EXTENSION.fullmatch(suffix) or suffix.lower() in _KNOWN_EXTENSIONS
    return suffix if is_extension and suffix.lower() not in _WEB_DOMAINS else ""


def as_note(path: str) -> str:
    """A name with no extension is a note's."""
    return path if extension(path) else f"{path}.md"


def join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and path else folder or path


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> list[str]:
    """Nearest first, without the root."""
    folders = []
    while path := parent(path):
        folders.append(path)
    return folders


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def holders(path: str) -> list[str]:
    """All that it `is_within`: itself, the folders above it, and the root."""
    return [path, *folders_above(path), ""]


def has_dot_name(path: str) -> bool:
    """Whether it is a dot file or folder, or lies in one."""
    return "/." in f"/{path}"


def relative_to(path: str, folder: str) -> str:
    return path[len(folder) + 1 :] if folder and is_within(path, folder) else path


def is_note(path: str) -> bool:
    return path[-3:].lower() == ".md"


def is_storable(name: str) -> bool:
    """False for a name that is not valid Unicode or would break a line of a reply."""
    return not _CONTROL_OR_SURROGATE.search(name)


def clean(path: str) -> str:
    """A caller's relative path in normal form. Refuses one that climbs out or names a dot folder."""
    if len(path) > limits.PATH_CHARS:
        raise TooLarge(f"The path is longer than {limits.PATH_CHARS} characters.")
    if not is_storable(path):
        raise Invalid(f"The path {path!r} has a control character in it.")
    slashed = path.replace("\\", "/")
    if _ABSOLUTE.match(slashed):
        raise Forbidden(
            f"The path '{path}' is absolute, and could lead outside the vault.",
            "Give it relative to the project.",
        )
    parts: list[str] = []
    for part in slashed.split("/"):
        if part == "..":
            if not parts:
                raise Forbidden(
                    f"The path '{path}' leads outside the project or the vault.",
                    "Name the other project, or leave project blank and start at the vault root.",
                )
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    cleaned = "/".join(parts)
    refuse_dot_names(cleaned)
    return cleaned


def refuse_dot_names(path: str) -> None:
    """Keeps callers out of `.git` and Obsidian's config folder, whose hooks and plugins get executed."""
    for part in path.split("/"):
        # HFS+ ignores zero-width characters, so they could disguise the dot.
        shown = part if part.isascii() else "".join(c for c in part if unicodedata.category(c) != "Cf")
        if shown.startswith("."):
            raise Forbidden(
                f"The path '{path}' enters '{part}'.",
                "Dot files and folders, such as .git and Obsidian's config folder, are off limits.",
            )


def check_new_name(name: str) -> None:
    """A new file or folder must be linkable in Obsidian and survive a sync to any system."""
    if found := _BREAKS_LINKS_OR_WINDOWS.search(name):
        reason = f"'{found.group()}' breaks links or is not allowed on Windows"
    elif _WINDOWS_DEVICE.match(name):
        reason = "Windows reserves it for a device"
    elif name != name.strip() or name.endswith("."):
        reason = "it begins or ends with a space, or ends with a dot"
    elif len(name.encode()) > _NAME_BYTES:
        reason = f"it is longer than {_NAME_BYTES} bytes"
    else:
        return
    raise Invalid(f"The name '{name}' cannot be used: {reason}.", "Choose another.")
