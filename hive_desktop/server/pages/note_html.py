"""A note's body as HTML that is safe to show: no script, no style, and nothing fetched from elsewhere."""

import html
import re
from collections import Counter
from collections.abc import Callable, Mapping
from urllib.parse import quote, unquote

import nh3
import pyromark
from pyromark import Options

from hive_desktop.features.files.viewing import image_type
from hive_desktop.features.queries.rendering.renderer import is_base
from hive_desktop.notes.headings import anchor
from hive_desktop.notes.markdown import is_external
from hive_desktop.server.pages.obsidian_syntax import (
    CALLOUT_CLASSES,
    TAG_SCHEME,
    as_commonmark,
    with_callouts,
)

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
)
_ID_PREFIX = "note-"
# These only show something. Other addresses can write to a vault or run a program, so a click copies them.
_OUTSIDE = re.compile(
    r"https?://|mailto:|obsidian://open/?\?|zotero://(?:select|open-pdf|open)/", re.IGNORECASE
)
_COPIED = re.compile(r"(?!javascript:|vbscript:|data:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_DEEPEST = 200
_PLAIN = re.compile(r"(?:[^\W_]|[ ,.-])*")
_LEAD = "<span></span> "
_NEVER_CLOSED = ("br", "hr", "img", "input", "p")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)")
_LINK = re.compile(r'<a href="([^"<>]*)"')
_IMAGE = re.compile(r'<img src="([^"<>]*)"(?: alt="([^"<>]*)")?[^<>]*>')
_IMAGE_SIZE = re.compile(r"(?:^|\|)\s*(\d{1,4})(?:x\d+)?\s*$")
_HEADING = re.compile(r"<h([1-6])>((?:(?!</?h[1-6]>).)*+)</h\1>")
_TASK = re.compile(r'<input disabled="" type="checkbox"( checked="")?/>')
_FOOTNOTE = re.compile(r'(<div class="footnote-definition" id=")([^"]*)')
_DEFINITION = re.compile(
    r'<div class="footnote-definition" id="[^"]*"><sup class="footnote-definition-label">(\d{1,9})</sup>'
    r"(?:(?!</?div\b).)*+</div>\n",
    re.DOTALL,
)
_ALIGNMENT = re.compile(r'<(t[dh]) style="text-align: (\w+)"')
_TAGS = set(
    "a abbr b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p "  # noqa: SIM905
    "pre progress s small span strong sub summary sup table tbody td th thead tr u ul".split()
)
_ATTRIBUTES = {
    "*": {"id"},
    "a": {"href", "title"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "details": {"open"},
    "progress": {"value", "max"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_CLASSES = {
    "a": {"tag", "unresolved", "outside", "copied"},
    "span": {"embed", "task", "done", "math", "math-display", "unseen"},
    "div": {"footnote-definition", *CALLOUT_CLASSES},
    "details": CALLOUT_CLASSES,
    "summary": CALLOUT_CLASSES,
    "td": {"center", "right"},
    "th": {"center", "right"},
}


def note_html(
    body: str, targets: Mapping[str, str], url: Callable[..., str], *, strict_breaks: bool = False
) -> str:
    """`targets` holds the file that each link names, and `url` makes the address of one of our pages."""
    addresses = _Addresses(targets, url)
    rendered = with_callouts(_PARSER.html(as_commonmark(body, strict_breaks=strict_breaks)))
    if _nests_too_deeply(rendered):
        return f"<pre>{html.escape(body)}</pre>"
    rendered = _HEADING.sub(_heading, _with_footnotes_last(rendered))
    rendered = _IMAGE.sub(addresses.image, _LINK.sub(addresses.link, rendered))
    rendered = _FOOTNOTE.sub(lambda hit: hit[1] + _element_id(html.unescape(hit[2])), rendered)
    rendered = _ALIGNMENT.sub(r'<\1 class="\2"', _TASK.sub(_task, rendered))
    return nh3.clean(
        rendered,
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        allowed_classes=_CLASSES,
        attribute_filter=addresses.vet,
        url_schemes={"http", "https", "mailto", "obsidian", "zotero"},
    )


def inline_html(text: str, targets: Mapping[str, str], url: Callable[..., str]) -> str:
    """The same for a table's cell, where `# ` or `1. ` at the start is only text."""
    if _PLAIN.fullmatch(text):
        return text
    rendered = note_html(_LEAD + "<br>".join(text.strip().splitlines()), targets, url).strip()
    inside = rendered.removeprefix(f"<p>{_LEAD}").removesuffix("</p>")
    return (
        inside
        if rendered.startswith(f"<p>{_LEAD}") and rendered.count("</p>") == 1 and rendered.endswith("</p>")
        else rendered
    )


def _nests_too_deeply(rendered: str) -> bool:
    """The sanitiser's time grows with the square of the depth."""
    depths = Counter[str]()
    for slash, name in _TAG.findall(rendered.lower()):
        depths[name] = max(0, depths[name] + (-1 if slash else name not in _NEVER_CLOSED))
        if depths[name] > _DEEPEST:
            return True
    return False


def _with_footnotes_last(rendered: str) -> str:
    """In the order of their numbers, wherever the note defines them."""
    definitions = sorted(_DEFINITION.finditer(rendered), key=lambda hit: int(hit[1]))
    return _DEFINITION.sub("", rendered) + "".join(hit[0] for hit in definitions)


def _element_id(subpath: str) -> str:
    name = subpath.rpartition("#")[2]
    return name if name.startswith("^") else anchor(name).replace(" ", "-")


def _heading(hit: re.Match[str]) -> str:
    """One level down, since the page has a title of its own."""
    level, title = min(6, int(hit[1]) + 1), html.unescape(re.sub(r"<[^<>]*>", "", hit[2]))
    return f'<h{level} id="{html.escape(_element_id(title.replace("#", " ")))}">{hit[2]}</h{level}>'


def _task(hit: re.Match[str]) -> str:
    classes, words = ("task done", "Done:") if hit[1] else ("task", "To do:")
    return f'<span class="{classes}"><span class="unseen">{words}</span></span>'


class _Addresses:
    """Makes the addresses inside the vault, and has the sanitiser drop any local one that it did not make."""

    def __init__(self, targets: Mapping[str, str], url: Callable[..., str]) -> None:
        self._targets = targets
        self._url = url
        self._made: set[str] = set()

    def link(self, hit: re.Match[str]) -> str:
        written = html.unescape(hit[1])
        if written.startswith(TAG_SCHEME):
            tag = unquote(written.removeprefix(TAG_SCHEME))
            return f'<a class="tag" href="{self._own(self._url("/search", tag=tag))}"'
        if is_external(written):
            return self._external(written)
        name, _, subpath = (unquote(piece).strip() for piece in written.partition("#"))
        if name and name not in self._targets:
            return '<a class="unresolved"'
        if name and is_base(self._targets[name]):
            return f'<a href="{self._own(self._url("/note", path=self._targets[name], view=subpath))}"'
        page = self._url("/note", path=self._targets[name]) if name else ""
        fragment = f"#{_ID_PREFIX}{quote(_element_id(subpath))}" if subpath else ""
        return f'<a href="{self._own(page + fragment)}"'

    def image(self, hit: re.Match[str]) -> str:
        written, alt = html.unescape(hit[1]), html.unescape(hit[2] or "")
        size, described = _IMAGE_SIZE.search(alt), html.escape(_IMAGE_SIZE.sub("", alt))
        if is_external(written):
            where = "on the web" if written.lower().startswith("http") else "outside the vault"
            return f"{self._external(written)}>{described or f'Picture {where}'}</a>"
        name = unquote(written.partition("#")[0]).strip()
        if (path := self._targets.get(name)) is None:
            return f'<a class="unresolved">{html.escape(name)}</a>'
        if not image_type(path):
            address = self._own(self._url("/note", path=path))
            return f'<span class="embed"><a href="{address}">{html.escape(name)}</a></span>'
        width = f' width="{size[1]}"' if size else ""
        source = self._own(self._url("/image", path=path))
        return f'<img src="{source}" alt="{described or html.escape(name)}"{width}>'

    def _external(self, address: str) -> str:
        if _COPIED.match(address) and not _OUTSIDE.match(address):
            return f'<a class="copied" href="{self._own("#")}" title="{html.escape(address)}"'
        return f'<a class="outside" href="{html.escape(address)}"'

    def vet(self, element: str, attribute: str, value: str) -> str | None:
        if attribute == "id":
            return _ID_PREFIX + value
        if attribute in ("href", "src") and value not in self._made:
            return value if attribute == "href" and _OUTSIDE.match(value) else None
        return value

    def _own(self, address: str) -> str:
        self._made.add(address)
        return html.escape(address)
