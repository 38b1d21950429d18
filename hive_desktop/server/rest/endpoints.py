"""The operations over REST. Each has `POST /api/v1/ops/NAME`, and some have a route of their own too."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from hive_desktop.base.errors import Forbidden, Invalid
from hive_desktop.base.profiles import Role, allows
from hive_desktop.calls.arguments import fields_of, from_json_text, takes_list
from hive_desktop.calls.operation import AnyOperation
from hive_desktop.calls.writing import AlreadyApplied, Proposed
from hive_desktop.features.catalog import registry
from hive_desktop.server.http.site import identity_of, perform, record
from hive_desktop.server.threads import run_in_thread_pool


@dataclass(frozen=True)
class Endpoint:
    """A route whose path parameters, query and JSON body together are an operation's arguments."""

    method: str
    path: str
    operation: AnyOperation
    status: int = 200
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Names on the wire that the operation calls something else."""
    fixed: Mapping[str, object] = field(default_factory=dict)
    """Arguments that the route decides."""
    shape: Callable[[Any], object] | None = None
    """Turns the result into other JSON, or into a whole Response."""

    @property
    def role(self) -> Role:
        """Its operation's, and no less than admin under /admin/."""
        needed = self.operation.profile
        return "admin" if self.path.startswith("/admin/") and not allows(needed, "admin") else needed


def operation_endpoints() -> list[Endpoint]:
    return [Endpoint("POST", f"/api/v1/ops/{name}", found) for name, found in registry.operations.items()]


def json_response(content: object, status: int = 200) -> Response:
    return Response(to_json(content, inf_nan_mode="null"), status, media_type="application/json")


async def json_body(request: Request) -> dict[str, Any]:
    try:
        body = from_json_text(json.loads(await request.body() or b"{}"))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Invalid("The body has to be a JSON object.")
    return body


def _query(endpoint: Endpoint, request: Request) -> dict[str, object]:
    """A list can be given by repeating its name. Of any other repeated name, the last value counts."""
    query, fields = request.query_params, fields_of(endpoint.operation.input_type)
    given: dict[str, object] = {name: value for name, value in query.items() if name != "vault"}
    for name in given.keys() & fields.keys():
        if takes_list(fields[name]) and len(values := query.getlist(name)) > 1:
            given[name] = values
    return given


async def _answer(endpoint: Endpoint, request: Request) -> Response:
    # An operation's own profile is left to the dispatcher, which audits the refusal.
    role = identity_of(request).role
    if allows(role, endpoint.operation.profile) and not allows(role, endpoint.role):
        cause = "Routes under /admin/ need the admin key or an admin member."
        await run_in_thread_pool(lambda: record(request, "rest", endpoint.operation.name, "refused", cause))
        raise Forbidden(cause)
    given = _query(endpoint, request)
    if endpoint.method in ("POST", "PUT"):
        given |= await json_body(request)
    arguments = {
        endpoint.renamed.get(name, name): value for name, value in (given | request.path_params).items()
    }

    def present(result: object) -> Response:
        status = 202 if isinstance(result, Proposed) else endpoint.status
        if "text/markdown" in request.headers.get("accept", ""):
            return PlainTextResponse(registry.reply_text(result), status, media_type="text/markdown")
        shaped = (
            endpoint.shape(result)
            if endpoint.shape and not isinstance(result, AlreadyApplied | Proposed)
            else result
        )
        return shaped if isinstance(shaped, Response) else json_response(shaped, status)

    response: Response = await perform(
        request, "rest", endpoint.operation, arguments | dict(endpoint.fixed), present
    )
    return response


def routes_for(endpoints: Iterable[Endpoint]) -> list[Route]:
    by_path: dict[str, dict[str, Endpoint]] = {}
    for endpoint in endpoints:
        by_path.setdefault(endpoint.path, {})[endpoint.method] = endpoint

    def route(path: str, by_method: dict[str, Endpoint]) -> Route:
        async def handle(request: Request) -> Response:
            return await _answer(by_method["GET" if request.method == "HEAD" else request.method], request)

        return Route(path, handle, methods=list(by_method))

    return [route(path, by_method) for path, by_method in by_path.items()]
