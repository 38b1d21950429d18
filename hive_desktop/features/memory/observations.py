"""Saving, changing, fetching and deleting observations."""

from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import Short, Tags, Text, Title, redacted
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.files import Place
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.memory import excerpts, repeats, store
from hive_desktop.formats import observations, records
from hive_desktop.formats.observations import Observation, ObservationType
from hive_desktop.index.projections.observations import Observations, Selection
from hive_desktop.notes import frontmatter
from hive_desktop.privacy.redaction import redact
from hive_desktop.privacy.secret_span import REDACTED
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths

_LABELS = ("tags", "team", "country", "author")
_REPLACED_AN_EDIT = (
    "The note had been edited since it was saved, and this replaced that text. "
    "vault_history shows it, and vault_restore brings it back."
)


class ObservationInput(Input):
    title: Title
    content: Text
    type: ObservationType
    tags: Tags = Field(default=[])
    project: Short = ""
    team: Short = ""
    country: Short = ""
    author: Short = ""
    session_id: Short = ""


class CreateInput(ObservationInput):
    topic_key: Short = ""
    """Saving it again updates in place"""
    working_dir: Short = ""


class SaveInput(CreateInput):
    dry_run: bool = False
    force: bool = False
    """Save despite a similar one"""


class SaveResult(TypedDict, total=False):
    status: Literal["saved", "saved_with_warnings", "duplicate_detected", "ambiguous_project", "dry_run"]
    saved: bool
    id: str
    path: str
    similar_id: str
    similar_title: str
    candidates: list[str]
    warnings: list[str]
    notices: list[str]
    message: str
    filtered_title: str
    filtered_content: str
    title_changed: bool
    content_changed: bool


@operation(writes=True)
def vault_save(call: Call, args: SaveInput) -> SaveResult:
    """Remember something as a note in the project, which is made if new. Secrets and <private> blocks are
    redacted."""
    clean = redacted(call, args)
    if args.dry_run:
        return {
            "status": "dry_run",
            "saved": False,
            "filtered_title": clean.title,
            "filtered_content": clean.content,
            "title_changed": clean.title != args.title,
            "content_changed": clean.content != args.content,
        }
    candidates = [clean.project] if clean.project.strip() else _projects_of(call, clean.working_dir)
    if len(candidates) > 1:
        return {"status": "ambiguous_project", "saved": False, "candidates": candidates}
    new = _new(call, clean, candidates[0], call.caller.session_id)
    notices = _notices(call, candidates[0], clean.session_id)
    return _save(call, new, notices, compare=not args.force, insist=args.force)


@operation(writes=True, tool=False)
def create_observation(call: Call, args: CreateInput) -> SaveResult:
    """Save an observation, even if a similar one exists."""
    new = _new(call, redacted(call, args), args.project)
    return _save(call, new, _notices(call, args.project, new.session_id), compare=False, insist=False)


class BulkInput(Input):
    observations: list[ObservationInput] = Field(min_length=1, max_length=50)


@dataclass(frozen=True)
class BulkSaved:
    saved: int
    ids: list[str]
    errors: list[str]
    """Always empty: one bad observation refuses them all."""
    notices: list[str] = field(default_factory=list)


@operation("admin", writes=True)
def vault_bulk_save(call: Call, args: BulkInput) -> BulkSaved:
    """Save up to 50 observations, all or none."""
    session_id = call.caller.session_id
    given = [_new(call, redacted(call, each), each.project, session_id) for each in args.observations]
    named = dict.fromkeys((each.project, each.session_id) for each in args.observations)
    notices = [notice for names in named for notice in _notices(call, *names)]
    fresh: dict[tuple[str, str], Observation] = {}
    with store.locked(call) as known:
        kept = [
            repeats.earlier(known, new)
            or fresh.setdefault((new.folder, observations.normalized_hash(new)), new)
            for new in given
        ]
        notes = {new.path: observations.render(new) for new in fresh.values()}
        store.create(call, notes, f"vault: save {len(notes)} observations")
    return BulkSaved(len(kept), [each.id for each in kept], [], notices)


class IdInput(Input):
    id: Short


@dataclass(frozen=True)
class Fetched:
    found: bool
    observation: Observation | None


@operation("readonly")
def vault_get(call: Call, args: IdInput) -> Fetched:
    """One observation by id."""
    indexed = _find(call, call.index().observations, args.id)
    current = indexed and _read(indexed.path, call.files.read(indexed.path) or b"")
    return Fetched(current is not None, current)


class UpdateInput(IdInput):
    title: Title = ""
    content: Text = ""
    type: ObservationType | None = None
    tags: Tags | None = None


@dataclass(frozen=True)
class Updated:
    status: Literal["updated", "not_found"]
    id: str
    notices: list[str] = field(default_factory=list)


@operation(writes=True, destructive=True)
def vault_update(call: Call, args: UpdateInput) -> Updated:
    """Change the given fields of an observation."""
    args = redacted(call, args)
    changes = {name: value for name, value in args if name != "id" and value not in ("", None)}
    if not changes:
        raise Invalid("Nothing says what to change.", "Give a title, content, a type or tags.")
    with store.locked(call) as known:
        if (indexed := _find(call, known, args.id)) is None:
            return Updated("not_found", args.id)

        def plan(draft: Draft) -> None:
            current = _still_there(indexed.path, data := draft.existing(indexed.path))
            excerpts.refuse_a_cut(current, args.content)
            draft.put(indexed.path, observations.revised(data, replace(current, **changes)))

        call.write(plan, subject=f"vault: update {indexed.path}")
    is_cleared = args.tags == [] and indexed.tags
    return Updated(
        "updated", args.id, [f"Its tags were removed: {', '.join(indexed.tags)}."] if is_cleared else []
    )


def delete_observation(call: Call, observation_id: str) -> Saved | None:
    """None when there is none by that id."""
    found = _find(call, call.index().observations, observation_id)
    return remove_notes(call, [found.path], f"vault: delete {found.path}") if found else None


def remove_notes(call: Call, paths: list[str], subject: str) -> Saved:
    """One commit, after git has been given whatever it lacked to bring them back."""
    seen = {edit.path: edit.before for edit in call.rehearse(lambda draft: [*map(draft.remove, paths)])}
    uncommitted = set(seen)
    if len(seen) > 1:  # keep_in_git costs several git processes a note, so one commit takes what it can first
        call.git.commit_queued(paths, f"vault: keep {len(seen)} notes before deleting them")
        if backlog := call.git.backlog(fresh=True):
            uncommitted &= {entry.path for entry in backlog.entries}

    def plan(draft: Draft) -> None:
        for path, data in seen.items():
            if draft.read(path) != data:
                raise Conflict(f"'{path}' changed just now, so nothing was deleted.", "Try again.")
            draft.remove(path, keep_in_git=path in uncommitted)

    return call.write(plan, subject=subject, commit=True)[1]


def _find(call: Call, known: Observations, observation_id: str) -> Observation | None:
    """Of a note and the copy that a user made of it, the original has the shorter name."""
    copies = known.select(Selection(id=observation_id.strip()))
    found = min(copies, key=lambda copy: (len(copy.path), copy.path), default=None)
    if found:
        call.record.about(Place(call.projects.at(found.folder), found.path))
    return found


def _read(path: str, data: bytes) -> Observation | None:
    return observations.read(path, frontmatter.parse(decode(data)))


def _still_there(path: str, data: bytes) -> Observation:
    if (current := _read(path, data)) is None:
        raise Conflict(f"'{path}' was edited just now.", "Fetch it again.")
    return current


def _projects_of(call: Call, working_dir: str) -> list[str]:
    """For `/code/app/src`: the projects called `src`, else `app`, else `code`; or else a new one, `src`."""
    names = [name for name in working_dir.replace("\\", "/").split("/") if name.strip(". ")]
    projects = call.projects.all() if names else []
    for name in reversed(names):
        if labels := [each.label for each in projects if paths.name_key(each.name) == paths.name_key(name)]:
            return labels
    return [names[-1] if names and REDACTED not in names[-1] else ""]


def _new(call: Call, args: ObservationInput, project: str, session_id: str = "") -> Observation:
    if not (args.title.strip() or args.content.strip()):
        raise Invalid("The title and the content are both blank, so there is nothing to save.")
    home = store.home(call, project)
    record_id, created = records.new_id(), records.now()
    path = records.path_for(home.folder, "observations", created, args.title or args.content, record_id)
    author, team = call.caller.signature(args.author, args.team)
    given = args.model_dump(include=set(CreateInput.model_fields))
    given |= {"project": home.name, "title": args.title.strip(), "author": author, "team": team}
    given["session_id"] = args.session_id or session_id
    # Once redacted, different keys would look alike and overwrite each other.
    if REDACTED in given.get("topic_key", ""):
        given["topic_key"] = ""
    return Observation(id=record_id, created_at=created, path=store.spelled(call, path), **given)


def _notices(call: Call, project: str, session_id: str) -> list[str]:
    session_id = redact(session_id, call.settings.private_patterns)
    return [*store.missing_session(call, session_id), *store.near_miss(call, project)]


def _save(call: Call, new: Observation, notices: list[str], *, compare: bool, insist: bool) -> SaveResult:
    with store.locked(call) as known:
        earlier = repeats.earlier(known, new, insist=insist) or _proposed_on_topic(call, new)
        if compare and not (earlier or new.topic_key) and (similar := repeats.similar(known, new)):
            return {
                "status": "duplicate_detected",
                "saved": False,
                "similar_id": similar[0],
                "similar_title": similar[1],
                "message": "Not saved. Change that one with vault_update, or save again with force=true.",
            }
        result = _store(call, new, earlier)
    if notices:
        result["notices"] = notices
    return result


def _proposed_on_topic(call: Call, new: Observation) -> Observation | None:
    """The caller's own save that waits for review, which the index does not have."""
    if not new.topic_key:
        return None
    home = records.inside(new.folder, "observations")
    waiting = (path for path in call.proposed_paths() if paths.is_within(path, home))
    found = (_read(path, call.files.read(path) or b"") for path in waiting)
    return next((each for each in found if each and each.topic_key == new.topic_key), None)


def _store(call: Call, new: Observation, earlier: Observation | None) -> SaveResult:
    if earlier is None:
        saved = store.create(call, {new.path: observations.render(new)}, f"vault: save {new.path}")
    elif new.topic_key:
        new = replace(new, id=earlier.id, path=earlier.path)
        saved = _update_topic(call, new)
    else:
        return {"status": "saved", "id": earlier.id, "path": earlier.path}
    if saved.warnings:
        return {"status": "saved_with_warnings", "id": new.id, "path": new.path, "warnings": saved.warnings}
    return {"status": "saved", "id": new.id, "path": new.path}


def _update_topic(call: Call, new: Observation) -> Saved:
    """Labels that the save leaves out stay, since the user may have added them."""

    def plan(draft: Draft) -> list[str]:
        current = _still_there(new.path, data := draft.existing(new.path))
        excerpts.refuse_a_cut(current, new.content)
        labels = {name: getattr(new, name) or getattr(current, name) for name in _LABELS}
        is_lost = observations.was_edited(data, current) and current.content.strip() not in new.content
        draft.put(new.path, observations.revised(data, replace(new, **labels)))
        return [_REPLACED_AN_EDIT] if is_lost else []

    warnings, saved = call.write(plan, subject=f"vault: update {new.path}")
    return saved.with_warnings(warnings)
