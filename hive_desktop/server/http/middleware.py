"""The middleware in front of every route: Host and Origin checks, authentication, rate and size limits."""

import asyncio
import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hive_desktop.base import limits
from hive_desktop.base.errors import Forbidden, HiveError, Unauthenticated
from hive_desktop.server.http import sign_in
from hive_desktop.server.http.admission import Admission
from hive_desktop.server.http.bodies import BodyLimiter, too_large
from hive_desktop.server.http.credentials import Identity, NoCredential
from hive_desktop.server.http.site import Site

_UNAUTHENTICATED_PATHS = ("/healthz", "/vault-api/healthz", sign_in.PATH)
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_REVOCATION_POLL_S = 0.5
_SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def _wants_a_page(request: HTTPConnection) -> bool:
    return "text/html" in request.headers.get("accept", "")


def refusal_response(request: HTTPConnection, error: HiveError) -> Response:
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}.get(error.status)
    if _wants_a_page(request):
        if isinstance(error, Unauthenticated):
            return sign_in.sign_in_page(request, error)
        return PlainTextResponse(str(error), error.status, headers)
    return JSONResponse({"error": str(error)}, error.status, headers)


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, site: Site, admission: Admission) -> None:
        self._app = app
        self._site = site
        self._admission = admission
        self._body_limiter = BodyLimiter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = HTTPConnection(scope)
        scope["site"] = self._site
        try:
            self._check_host_and_origin(request)
            scope["identity"] = identity = (
                None if scope["path"] in _UNAUTHENTICATED_PATHS else self._identify(request)
            )
            if int(request.headers.get("content-length", 0)) > limits.REQUEST_BYTES:
                raise too_large()
        except HiveError as refusal:
            return await refusal_response(request, refusal)(scope, receive, send_with_headers)
        with self._body_limiter.bounded(receive) as receive_bounded:
            handling = self._app(scope, receive_bounded, send_with_headers)
            if identity and identity.member and scope["method"] == "GET":
                return await self._cancel_when_revoked(identity, asyncio.ensure_future(handling))
            return await handling

    def _check_host_and_origin(self, request: HTTPConnection) -> None:
        host = request.headers.get("host", "").lower()
        if not self._is_allowed_host(host):
            raise Forbidden(
                "The Host header names another server.", "Behind a proxy, give `serve --public-name`."
            )
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("Requests from other sites are refused.")

    def _is_allowed_host(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if "@" in host or "/" in host:
                return False
            if name in _LOOPBACK_NAMES or name in self._site.public_names:
                return True
            # DNS rebinding needs a host name, so a bare IP address is safe to accept.
            return self._site.is_shared and bool(
                name == socket.gethostname().lower() or ipaddress.ip_address(name)
            )
        except ValueError:
            return False

    def _identify(self, request: HTTPConnection) -> Identity:
        credentials, headers, admit = self._site.credentials, request.headers, self._admission.admit
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if key := headers.get("x-admin-key"):
            return admit(request, lambda: credentials.identify_admin_key(key))
        if token := (token.strip() if scheme.lower() == "bearer" else headers.get("x-session-token", "")):
            return admit(request, lambda: credentials.identify(token))
        cookie = request.cookies.get(sign_in.cookie_name(self._site), "")
        session = cookie if cookie or _wants_a_page(request) else None
        return admit(request, lambda: self._identify_browser(request, cookie), session=session)

    def _identify_browser(self, request: HTTPConnection, cookie: str) -> Identity:
        if not cookie:
            raise NoCredential
        # A page on another local port counts as the same site, so SameSite alone does not stop it.
        if request.scope["method"] not in ("GET", "HEAD") and "origin" not in request.headers:
            raise Forbidden("A change made with the window's cookie has to come from the window.")
        return self._site.credentials.identify_cookie(cookie)

    async def _cancel_when_revoked(self, identity: Identity, handling: "asyncio.Future[None]") -> None:
        """An event stream can stay open for days. It ends when its member's token does."""
        try:
            while not (await asyncio.wait([handling], timeout=_REVOCATION_POLL_S))[0]:
                self._site.credentials.identify(identity.secret)
            handling.result()
        except Unauthenticated:
            pass
        finally:
            handling.cancel()
