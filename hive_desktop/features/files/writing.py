"""Creating a note, and adding to or replacing one or a part of it."""

from dataclasses import dataclass

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, Invalid, TooLarge
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import operation
from hive_desktop.calls.secret_warnings import secret_warnings
from hive_desktop.calls.views.files import Place
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.files import new_notes, replacing
from hive_desktop.features.files.composing import Composer, WriteInput
from hive_desktop.features.templates.starting import starting_text
from hive_desktop.notes import damage, frontmatter
from hive_desktop.text import encoding
from hive_desktop.vault import paths


@dataclass(frozen=True)
class Written:
    label: str
    """The target as the caller named it."""
    path: str
    operation: str
    doc_type: str
    saved: Saved
    template: str = ""
    """The one that a new note was made from."""


@operation(writes=True, destructive=True)
def vault_write(call: Call, args: WriteInput) -> Written:
    """Append or prepend to, replace or create a note. Create never overwrites; append makes a missing note,
    a daily one from its template."""
    if not (args.path or args.section):
        raise Invalid("Nothing says which note to write.", "Give a path or a section.")
    if len(args.content) > limits.NOTE_BYTES:
        raise TooLarge(f"content is larger than the limit of {limits.NOTE_BYTES // limits.MIB} MiB.")
    project = call.project(args.project)
    place = call.place(project, args.path) if args.path else call.section(project, args.section)
    was_there = call.files.is_taken(place.path)
    if not was_there and place.relative and not paths.extension(place.path):
        place = call.place(project, f"{place.relative}.md")
    call.files.check_write(place.path)
    composer = Composer(
        call, place, args, place.named_part(args.heading), starting_text(call, place, args.template)
    )
    _check_arguments(composer)
    start, doubts = composer.start, _doubts(call, place, args, was_there)

    def plan(draft: Draft) -> tuple[bytes | None, list[str]]:
        """Returns the bytes of a file that it creates, and any warnings."""
        current = read_text_file(draft, place.path)
        if current is None and was_there and args.operation != "create":
            raise Conflict(
                f"'{place.path}' was moved or deleted just now, so nothing was written.", "Try again."
            )
        written, warnings = (composer.made(), doubts) if current is None else composer.changed(current)
        draft.put(place.path, written)
        warnings = [*warnings, *damage.check(place.path, current or b"", written)]
        if replacing.is_cut_read(args.content, None) and args.operation != "replace":
            warnings.append("The text has the mark of a truncated read, so it is only part of its source.")
        if replacing.has_rendered_text(args.content, None) and args.operation != "replace":
            warnings.append(replacing.RENDERED_COPY)
        return written if current is None else None, warnings

    label = place.label(args.project) if args.path else paths.join(args.project, args.section)
    is_new = args.operation == "create" or (args.path and not was_there)
    subject = commit_subject(
        "create" if is_new else "update", args.project, place, "" if args.path else args.section
    )
    (new_file, warnings), saved = call.write(
        plan, subject=subject, commit=args.commit, is_addition=args.operation in ("append", "prepend")
    )
    saved = saved.with_warnings(warnings)
    if args.operation == "replace":
        saved = saved.with_warnings(secret_warnings(call, args.content))
    if new_file is None or (args.operation == "replace" and not start):
        return Written(label, place.path, args.operation, "", saved)
    no_type = "" if paths.is_note(place.path) else "file"
    doc_type = str(frontmatter.parse(new_file.decode()).properties.get("type") or no_type)
    done = "create" if args.path else args.operation
    if start is None:
        return Written(label, place.path, done, doc_type, saved)
    if args.operation == "replace" and not composer.part:
        unused = [f"content is the whole note, so '{start.template}' was not used."] if start.template else []
        return Written(label, place.path, done, doc_type, saved.with_warnings(unused))
    return Written(label, place.path, done, doc_type, saved.with_warnings(start.warnings), start.template)


def _check_arguments(composer: Composer) -> None:
    args = composer.args
    if composer.part and args.operation == "create":
        raise Invalid("heading does not go with create.", "Append with it, which makes a missing note too.")
    if args.template and args.operation == "replace" and not composer.part:
        raise Invalid(
            "A replace would leave nothing of the template.", "For a new note, use operation='create'."
        )
    if args.operation in ("append", "prepend") and not (args.content or composer.start):
        exists = " The note already exists." if args.template or composer.place.period else ""
        raise Invalid(f"content is empty, so there is nothing to {args.operation}.{exists}")


def _doubts(call: Call, place: Place, args: WriteInput, was_there: bool) -> list[str]:
    """Whether the caller may mean another note. It comes before the plan, since it may wait for the index."""
    if was_there and args.operation == "replace":
        replacing.catch_up_on_renames(call, place.path)
    if was_there or (args.operation == "replace" and args.path and not (place.period or args.template)):
        return []
    return new_notes.check_new(call, place, is_asked_for=args.operation == "create", is_section=not args.path)


def read_text_file(draft: Draft, path: str) -> bytes | None:
    if (current := draft.read(path)) and not encoding.is_text(path, current):
        raise Invalid(f"'{path}' is not a text file, and writing to it would ruin it.", "Name a note.")
    return current


def commit_subject(verb: str, project: str, place: Place, section: str = "") -> str:
    shown = place.project.folder if project == "_meta" or place.reference else project
    return f"vault: {verb} {paths.join(shown, section or place.relative)}"
