"""Korva's REST routes and reply keys, over our operations."""

from pydantic_core import to_json, to_jsonable_python
from starlette.responses import Response

from hive_desktop.base.errors import NotFound
from hive_desktop.features.briefing.recall import vault_context, vault_summary, vault_timeline
from hive_desktop.features.memory.conventions import get_conventions, save_prompt, set_conventions
from hive_desktop.features.memory.observations import Fetched, vault_get
from hive_desktop.features.memory.overview import (
    ObservationPage,
    export_observations,
    memory_stats,
    memory_status,
    purge_observations,
    remove_observation,
    search_observations,
)
from hive_desktop.features.memory.saving import create_observation
from hive_desktop.features.memory.sessions import list_sessions, vault_session_end, vault_session_start
from hive_desktop.features.sdd.phases import ProjectPhase, get_sdd_phase, set_sdd_phase
from hive_desktop.formats.observations import Observation
from hive_desktop.server.rest.endpoints import Endpoint


def _observation(fetched: Fetched) -> Observation:
    if fetched.observation is None:
        raise NotFound("There is no observation by that id.")
    return fetched.observation


def _page(page: ObservationPage) -> dict[str, object]:
    reply = {key: value for key, value in to_jsonable_python(page).items() if value is not None}
    return reply | {"results": [result | {"source": "local"} for result in reply["results"]]}


def _phase_set(phase: ProjectPhase) -> dict[str, object]:
    reply: dict[str, object] = {"status": "updated", "phase": phase.phase}
    return reply | {"notices": phase.notices} if phase.notices else reply


def _one_per_line(observations: list[Observation]) -> Response:
    return Response(
        b"".join(to_json(each) + b"\n" for each in observations), media_type="application/x-ndjson"
    )


ENDPOINTS = [
    Endpoint("GET", "/api/v1/status", memory_status),
    Endpoint("POST", "/api/v1/observations", create_observation, status=201),
    Endpoint("GET", "/api/v1/observations/{id}", vault_get, shape=_observation),
    Endpoint("GET", "/api/v1/search", search_observations, renamed={"q": "query"}, shape=_page),
    Endpoint("GET", "/api/v1/context/{project:path}", vault_context),
    Endpoint("GET", "/api/v1/timeline/{project:path}", vault_timeline),
    Endpoint("GET", "/api/v1/summary/{project:path}", vault_summary),
    Endpoint("GET", "/api/v1/stats", memory_stats),
    Endpoint("GET", "/api/v1/sessions", list_sessions),
    Endpoint("POST", "/api/v1/sessions", vault_session_start, status=201),
    Endpoint("PUT", "/api/v1/sessions/{id}", vault_session_end, renamed={"id": "session_id"}),
    Endpoint("POST", "/api/v1/prompts", save_prompt, status=201),
    Endpoint("GET", "/api/v1/sdd/{project:path}", get_sdd_phase),
    Endpoint("PUT", "/api/v1/sdd/{project:path}", set_sdd_phase, shape=_phase_set),
    Endpoint("GET", "/api/v1/openspec/{project:path}", get_conventions),
    Endpoint("PUT", "/api/v1/openspec/{project:path}", set_conventions),
    Endpoint("DELETE", "/admin/observations/{id}", remove_observation),
    Endpoint("POST", "/admin/purge", purge_observations),
    Endpoint("GET", "/admin/export", export_observations, shape=_one_per_line),
]
