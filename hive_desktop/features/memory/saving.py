"""Saving observations."""

from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from hive_desktop.base.errors import Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import Short, Tags, Text, Title, redacted
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.memory import entries, excerpts, repeats, reversals, store, working
from hive_desktop.features.memory.observations import still_there
from hive_desktop.formats import observations, records
from hive_desktop.formats.observations import Observation, ObservationType
from hive_desktop.privacy.redaction import redact
from hive_desktop.privacy.secret_span import REDACTED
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
    supersedes: Short = ""
    """The id, lesson title or ADR it retires"""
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
    superseded: str
    may_supersede: str
    """What this one seems to reverse, as `supersedes` takes it."""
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
    """Remember a decision, fix or fact; for a mistake, use capture_lesson. Secrets are redacted."""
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
    candidates = [clean.project] if clean.project.strip() else _likely_projects(call, clean)
    if len(candidates) > 1:
        return {"status": "ambiguous_project", "saved": False, "candidates": candidates}
    new = _new(call, clean, candidates[0], call.caller.session_id)
    notices = _notices(call, candidates[0], clean.session_id)
    if not candidates[0]:
        notices += working.without_project(call, working.Working())
    if clean.supersedes.strip():
        return _with_notices(_supersede(call, new, clean.supersedes), notices)
    reversed_one = reversals.candidate(call, new)
    result = _save(call, new, compare=not args.force, insist=args.force)
    if reversed_one and result.get("id") == new.id:
        result["may_supersede"] = reversed_one.reference
        notices.append(
            f"This may reverse the {reversed_one.kind} '{reversed_one.title[:200]}', which still stands. "
            f"If it does, call vault_update(id='{new.id}', supersedes={reversed_one.reference!r})."
        )
    return _with_notices(result, notices)


@operation(writes=True, tool=False)
def create_observation(call: Call, args: CreateInput) -> SaveResult:
    """Save an observation, even if a similar one exists."""
    project = (
        working.project_or_default(call, args.project, args.session_id) if args.session_id else args.project
    )
    new = _new(call, redacted(call, args), project)
    notices = _notices(call, project, new.session_id)
    return _with_notices(_save(call, new, compare=False, insist=False), notices)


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
    projects = [working.project_or_default(call, each.project, each.session_id) for each in args.observations]
    pairs = list(zip(args.observations, projects, strict=True))
    given = [_new(call, redacted(call, each), project, call.caller.session_id) for each, project in pairs]
    named = dict.fromkeys((project, each.session_id) for each, project in pairs)
    notices = [notice for names in named for notice in _notices(call, *names)]
    fresh: dict[tuple[str, str], Observation] = {}
    with store.locked(call) as known:
        kept = [
            repeats.earlier(known, new)
            or fresh.setdefault((new.folder, observations.normalized_hash(new)), new)
            for new in given
        ]
        notes = {new.path: _note(call, new) for new in fresh.values()}
        store.create(call, notes, f"vault: save {len(notes)} observations")
    return BulkSaved(len(kept), [each.id for each in kept], [], notices)


def _likely_projects(call: Call, args: SaveInput) -> list[str]:
    """For the working_dir `/code/app/src`: the projects called `src`, else `app`, else `code`.

    Failing that, the project of what it supersedes, or the one that is being worked in, or a new one, `src`.
    """
    names = [name for name in args.working_dir.replace("\\", "/").split("/") if name.strip(". ")]
    projects = call.projects.all() if names else []
    for name in reversed(names):
        if labels := [each.label for each in projects if paths.name_key(each.name) == paths.name_key(name)]:
            return labels
    if old := args.supersedes.strip() and working.find_observation(call, args.supersedes):
        return [call.projects.at(old.folder).label]
    new = names[-1] if names and REDACTED not in names[-1] else ""
    is_hosts_folder = any(name in names for each in call.caller.workplaces for name in each.names)
    if new and not (is_hosts_folder or args.session_id or call.caller.session_id):
        folder = call.index().observations.folder_known_as(new)
        return [call.projects.at(folder).label if folder else new]
    found = working.working_project(call, args.session_id)
    return found.candidates or [found.project.label or new]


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


def _with_notices(result: SaveResult, notices: list[str]) -> SaveResult:
    return result | {"notices": [*result.get("notices", ()), *notices]} if notices else result


def _note(call: Call, new: Observation) -> bytes:
    session = store.find_session(call, new.session_id)
    return observations.render(new, store.links_from(call, new.path, new.folder, session))


def _save(call: Call, new: Observation, *, compare: bool, insist: bool) -> SaveResult:
    with store.locked(call) as known:
        earlier = repeats.earlier(known, new, insist=insist) or _proposed_on_topic(call, new)
        if compare and not (earlier or new.topic_key) and (similar := repeats.similar(known, new)):
            return {
                "status": "duplicate_detected",
                "saved": False,
                "similar_id": similar[0],
                "similar_title": similar[1],
                "message": f"Not saved. If this reverses that one, save again with supersedes='{similar[0]}'. "
                "Otherwise change that one with vault_update, or save again with force=true.",
            }
        return _store(call, new, earlier)


def _supersede(call: Call, new: Observation, reference: str) -> SaveResult:
    """What was saved before without `supersedes` is linked, and not saved twice."""
    with store.locked(call) as known:
        old = entries.find(call, reference, new.folder)
        earlier = repeats.earlier(known, new) or next(iter(repeats.with_same_text(known, new)), None)
        if earlier and earlier.path == old.path:
            if observations.normalized_hash(earlier) == observations.normalized_hash(new):
                raise Invalid(
                    "This says the same as the observation that it would supersede. Nothing was saved."
                )
            earlier = None
        kept = replace(new, id=earlier.id, path=earlier.path) if earlier else new
        note = _note(call, new)

        def plan(draft: Draft) -> list[str]:
            warnings = _update_topic(draft, kept) if earlier and new.topic_key else []
            if not earlier:
                store.put_new(draft, new.path, note)
            entries.supersede(draft, old, entries.of_observation(kept))
            return warnings

        warnings, saved = call.write(plan, subject=f"vault: save {kept.path}")
    return _saved(kept, saved.with_warnings(warnings)) | {
        "superseded": old.reference,
        "notices": [entries.superseded_notice(old)],
    }


def _proposed_on_topic(call: Call, new: Observation) -> Observation | None:
    for each in store.proposed_observations(call) if new.topic_key else ():
        if (each.folder, each.topic_key) == (new.folder, new.topic_key) and not each.status:
            return each
    return None


def _store(call: Call, new: Observation, earlier: Observation | None) -> SaveResult:
    if earlier is None:
        return _saved(new, store.create(call, {new.path: _note(call, new)}, f"vault: save {new.path}"))
    if not new.topic_key:
        return {"status": "saved", "id": earlier.id, "path": earlier.path}
    kept = replace(new, id=earlier.id, path=earlier.path)
    warnings, saved = call.write(
        lambda draft: _update_topic(draft, kept), subject=f"vault: update {kept.path}"
    )
    return _saved(kept, saved.with_warnings(warnings))


def _saved(kept: Observation, saved: Saved) -> SaveResult:
    if saved.warnings:
        return {"status": "saved_with_warnings", "id": kept.id, "path": kept.path, "warnings": saved.warnings}
    return {"status": "saved", "id": kept.id, "path": kept.path}


def _update_topic(draft: Draft, new: Observation) -> list[str]:
    """Labels that the save leaves out stay, since the user may have added them. Returns warnings."""
    current = still_there(new.path, data := draft.existing(new.path))
    excerpts.refuse_a_cut(current, new.content)
    labels = {name: getattr(new, name) or getattr(current, name) for name in _LABELS}
    is_lost = observations.was_edited(data, current) and current.content.strip() not in new.content
    draft.put(new.path, observations.revised(data, replace(new, **labels)))
    return [_REPLACED_AN_EDIT] if is_lost else []
