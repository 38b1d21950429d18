"""The HTTP application: every route, behind the security middleware."""

import contextlib
import functools
from collections.abc import AsyncIterator

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from hive_desktop import __version__
from hive_desktop.base import limits
from hive_desktop.base.errors import HiveError
from hive_desktop.server.http import sign_in
from hive_desktop.server.http.admission import Admission
from hive_desktop.server.http.middleware import SecurityMiddleware, refusal_response
from hive_desktop.server.http.site import Site, identity_of, site_of, using_vault
from hive_desktop.server.mcp.handlers import Context, Requester, build_server
from hive_desktop.server.pages.routes import page_routes
from hive_desktop.server.rest import admin_routes, knowledge_routes, korva_routes
from hive_desktop.server.rest.endpoints import Endpoint, json_response, operation_endpoints, routes_for
from hive_desktop.server.rest.openapi import openapi_document
from hive_desktop.server.threads import run_in_thread_pool


def endpoints() -> list[Endpoint]:
    return [
        *operation_endpoints(),
        *korva_routes.ENDPOINTS,
        *knowledge_routes.ENDPOINTS,
        *admin_routes.ENDPOINTS,
    ]


def build_app(site: Site) -> ASGIApp:
    sessions = StreamableHTTPSessionManager(
        build_server(_http_requester),
        json_response=True,
        max_request_body_size=limits.REQUEST_BYTES,
        max_sessions=4 * limits.CONNECTIONS,
    )

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with sessions.run():
            yield

    admission = Admission(site)
    routes = [
        Route("/healthz", _healthz),
        Route(sign_in.PATH, functools.partial(sign_in.enter, admission), methods=["GET", "POST"]),
        Route("/openapi.json", _openapi),
        Route("/api/v1/openapi.json", _openapi),
        Route("/api/v1/tickets", _issue_ticket, methods=["POST"]),
        Route("/mcp", StreamableHTTPASGIApp(sessions)),
        *routes_for(endpoints()),
        # Korva's clients expect the REST routes under this prefix.
        Mount("/vault-api", routes=[Route("/healthz", _healthz), *routes_for(endpoints())]),
        *page_routes(),
    ]
    app = Starlette(
        routes=routes, lifespan=lifespan, exception_handlers={HiveError: _refuse, HTTPException: _refuse}
    )
    app.router.redirect_slashes = False
    return SecurityMiddleware(app, site, admission)


def _http_requester(context: Context) -> Requester:
    request = context.request
    assert isinstance(request, Request)
    client = context.session.client_params
    # The stateless protocol has no session, so the client's name has to tell conversations apart.
    conversation = request.headers.get("mcp-session-id") or (client.client_info.name if client else "")
    caller = site_of(request).credentials.caller_for(identity_of(request), "mcp", conversation[:200])
    return Requester(caller, lambda: using_vault(request))


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = json_response({"error": f"{error.detail}."}, error.status_code)
        response.headers.update(error.headers or {})
        return response
    assert isinstance(error, HiveError)
    return refusal_response(request, error)


async def _healthz(_: Request) -> Response:
    return json_response({"status": "ok", "service": "hive-desktop", "version": __version__})


async def _issue_ticket(request: Request) -> Response:
    ticket = site_of(request).credentials.issue_ticket(identity_of(request))
    return json_response({"url": str(request.base_url.replace(path="/enter", query=f"ticket={ticket}"))}, 201)


async def _openapi(request: Request) -> Response:
    return json_response(
        await run_in_thread_pool(lambda: openapi_document(endpoints(), identity_of(request).role))
    )
