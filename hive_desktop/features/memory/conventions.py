"""Korva's two kinds of named text: a project's conventions ("openspec") and saved prompts."""

from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import Field

from hive_desktop.base.errors import Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import Short, Tags, Text, redacted
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.memory import store
from hive_desktop.features.memory.store import Home, ProjectInput
from hive_desktop.formats import records
from hive_desktop.notes import edits, frontmatter
from hive_desktop.notes.properties import set_properties
from hive_desktop.text.encoding import decode
from hive_desktop.vault.files import digest

PROMPTS_FOLDER = records.inside("", "prompts")


@dataclass(frozen=True)
class NamedText:
    path: str
    type: Literal["conventions", "prompt"]
    title: str
    content: str
    tags: list[str] | None = None

    def over(self, current: bytes | None) -> bytes:
        """The note's new bytes. An existing one keeps its other properties."""
        if current is None:
            properties = {"id": records.new_id(), "type": self.type, "status": "active", "tags": self.tags}
            return records.render(properties, self.title, self.content)
        replaced = edits.replace_body(current, "\n" + records.titled(self.title, self.content))
        return replaced if self.tags is None else set_properties(replaced, {"tags": self.tags or None})


def conventions_note(call: Call, home: Home, content: str = "") -> NamedText:
    path = store.spelled(call, records.inside(home.folder, "conventions.md"))
    return NamedText(path, "conventions", "Conventions", content)


def prompt_note(call: Call, name: str, content: str, tags: list[str]) -> NamedText:
    if not (stem := records.slug(name)):
        raise Invalid("A prompt's name needs a letter or a digit.")
    if stem != "-".join(name.lower().replace("_", " ").split()):  # "C++ review" must not replace "C review"
        stem += f"-{digest(name.strip().lower().encode())[:6]}"
    return NamedText(store.spelled(call, f"{PROMPTS_FOLDER}/{stem}.md"), "prompt", name, content, tags)


@dataclass(frozen=True)
class Conventions:
    project: str
    content: str
    updated_at: str
    notices: list[str] = field(default_factory=list)


def read_conventions(call: Call, home: Home) -> Conventions:
    path, files = conventions_note(call, home).path, call.files
    found = files.stat(path)
    if found is None:
        return Conventions(home.name, "", "")
    content = records.untitled(frontmatter.parse(decode(files.read(path) or b"")).body, path)[1]
    return Conventions(home.name, content, records.stamp_at(found.st_mtime))


@operation("readonly", tool=False)
def get_conventions(call: Call, args: ProjectInput) -> Conventions:
    """The conventions that vault_context gives with a project's memory."""
    found = read_conventions(call, store.home(call, args.project))
    return replace(found, notices=store.missing_project(call, args.project))


class ConventionsInput(ProjectInput):
    content: Text


@dataclass(frozen=True)
class TextSaved:
    project: str
    path: str
    status: Literal["saved"] = "saved"
    notices: list[str] = field(default_factory=list)


@operation("admin", writes=True, destructive=True, tool=False)
def set_conventions(call: Call, args: ConventionsInput) -> TextSaved:
    """Replace a project's conventions."""
    args = redacted(call, args)
    home = store.home(call, args.project)
    notices = store.near_miss(call, args.project)
    return replace(_save(call, home.name, conventions_note(call, home, args.content)), notices=notices)


class PromptInput(Input):
    name: Short
    content: Text
    tags: Tags = Field(default=[])


@operation(writes=True, destructive=True, tool=False)
def save_prompt(call: Call, args: PromptInput) -> TextSaved:
    """Keep a prompt under a name, in place of any by that name."""
    args = redacted(call, args)
    return _save(call, "", prompt_note(call, args.name, args.content, args.tags))


def _save(call: Call, project: str, note: NamedText) -> TextSaved:
    def plan(draft: Draft) -> None:
        draft.put(note.path, note.over(draft.read(note.path)))

    call.write(plan, subject=f"vault: update {note.path}")
    return TextSaved(project, note.path)
