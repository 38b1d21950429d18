"""The bytes that vault_write gives a file, whether it is new or not."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import model_validator

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input
from hive_desktop.calls.views.files import Place
from hive_desktop.features.files import new_notes, replacing
from hive_desktop.features.templates.filling import Filled
from hive_desktop.features.templates.starting import signed
from hive_desktop.notes import blocks, damage, frontmatter, headings, parts, properties
from hive_desktop.notes.document import Document
from hive_desktop.vault import periodic

_EDITS = {"append": parts.append, "prepend": parts.prepend, "replace": parts.replace, "create": parts.append}


class WriteInput(Input):
    project: str = ""
    content: str = ""
    operation: Literal["append", "prepend", "replace", "create"] = "append"
    section: str = ""
    """context, tasks, roadmap or lessons"""
    path: str = ""
    """Any file, [[Name]] or daily:today; beats section"""
    heading: str = ""
    """Only under this heading, or ^block"""
    template: str = ""
    """Make a missing note from this one"""
    doc_type: str = ""
    """type property of a new note"""
    commit: bool = False
    """Commit now, not at the next tick"""
    idempotency_key: str = ""

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        has_other_text = self.operation != "replace" and (self.template or periodic.is_reference(self.path))
        if not (has_other_text or "content" in self.model_fields_set):
            raise ValueError("content: Field required")
        return self


@dataclass(frozen=True)
class Composer:
    call: Call
    place: Place
    args: WriteInput
    part: str
    """The heading or block that the write is limited to, or blank."""
    start: Filled | None
    """For a missing note that is made from a template or a date."""

    def changed(self, current: bytes) -> tuple[bytes, list[str]]:
        """With any warnings."""
        call, path, args = self.call, self.place.path, self.args
        if args.operation == "create":
            raise Conflict(
                f"'{path}' already exists.", "Use operation='append' to add to it, or another path."
            )
        if args.operation == "replace":
            replacing.require_no_reply_text(path, args.content, current)
            if self.part:
                replacing.require_part_seen(call, path, current, self.part)
            else:
                replacing.require_seen(call, path, current)
                replacing.require_properties(call, path, args.content)
        written = _EDITS[args.operation](current, self.part, args.content)
        warnings = ["The note already existed, so the template was not used."] if args.template else []
        if self.part and args.operation == "replace":
            warnings += damage.lost_anchors(current, written)
        return written, warnings

    def made(self) -> bytes:
        call, args, start = self.call, self.args, self.start
        if args.operation == "replace" and not (start and self.part):
            return self._made_whole()
        if start and start.template and start.text.strip():
            return self._made_from(start.text)
        if blocks.is_id(self.part):
            raise call.not_found(self.place)
        text = (headings.heading_lines(self.part) if self.part.strip() else "") + args.content
        return new_notes.new_text(call, self.place.path, text, args.doc_type, is_bare=bool(start)).encode()

    def _made_whole(self) -> bytes:
        """A replace makes a project's section or a day's note, but a path that leads nowhere is a mistake."""
        call, content = self.call, self.args.content
        if self.part or (self.args.path and not self.start):
            absent = call.not_found(self.place)
            raise Invalid(
                f"{absent.cause.removesuffix('.')}, so it cannot be replaced.",
                f"{absent.hint} For a new note, use operation='create'.",
            )
        replacing.require_no_reply_text(self.place.path, content, None)
        replacing.require_properties(call, self.place.path, content)
        return (signed(call, content) if self.start else content).encode()

    def _made_from(self, template: str) -> bytes:
        """The content's own properties join the template's, and beat them."""
        args, content = self.args, self.args.content
        values: dict[str, object] = {"type": args.doc_type} if args.doc_type else {}
        if not self.part and (given := frontmatter.parse(properties.with_defaults(content, {}))).properties:
            values |= properties.as_meant(given)
            content = given.body.lstrip("\n")
        if values:
            document = Document(template.encode())
            block = properties.editable(document.text)
            values = {properties.as_spelt(name, block.properties): value for name, value in values.items()}
            merged = properties.changed(document, block, values)
            template = signed(self.call, merged.decode())
        if not (content or self.part):
            return template.encode()
        return _EDITS[args.operation](template.encode(), self.part, content)
