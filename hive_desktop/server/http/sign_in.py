"""Signing a browser in, by a one-use link or with a token typed into a form."""

import functools
import secrets
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from hive_desktop.base.errors import Forbidden, HiveError, TooLarge
from hive_desktop.base.locations import bundled
from hive_desktop.server.http.admission import Admission
from hive_desktop.server.http.credentials import NoCredential
from hive_desktop.server.http.site import Site, site_of

if TYPE_CHECKING:
    from jinja2 import Template

PATH = "/enter"
_FORM_BYTES = 32_768


def cookie_name(site: Site) -> str:
    # Browsers share cookies between ports, so without the port two residents would sign each other out.
    return f"hive_session_{site.port}"


def sign_in_page(request: HTTPConnection, refusal: HiveError) -> Response:
    """What a browser gets in place of a 401. Its styles are inline, since nothing else is served to it yet."""
    asked = f"{request.url.path}?{request.url.query}".rstrip("?")
    nonce = secrets.token_urlsafe()
    html = _template().render(
        nonce=nonce,
        reason="" if isinstance(refusal, NoCredential) else refusal.for_people or refusal.cause,
        next_page=request.scope.get("next_page", "/" if request.url.path == PATH else asked),
    )
    policy = (
        f"default-src 'none'; style-src 'nonce-{nonce}'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
    return HTMLResponse(html, 401, {"content-security-policy": policy, "www-authenticate": "Bearer"})


@functools.cache
def _template() -> "Template":
    import jinja2

    def sheet(name: str) -> str:
        return Path(bundled("webui", "static", f"{name}.css")).read_text(encoding="utf-8")

    loader = jinja2.FileSystemLoader(bundled("webui", "templates"))
    return jinja2.Environment(loader=loader, autoescape=True).get_template(
        "sign_in.html", globals={"sheet": sheet}
    )


async def enter(admission: Admission, request: Request) -> Response:
    site, is_form = site_of(request), request.method == "POST"
    given = await _read_form(request) if is_form else dict(request.query_params)
    page = given.get("next", "/")
    is_ours = page.startswith("/") and page[1:2] not in ("/", "\\") and page.isprintable()
    request.scope["next_page"] = page = page if is_ours else "/"
    if is_form:
        token = given.get("token", "").strip().removeprefix("Bearer ")
        identity = admission.admit(request, lambda: site.credentials.identify(token))
    elif "ticket" in given:
        identity = admission.admit(request, lambda: site.credentials.redeem(given["ticket"]))
    else:
        raise NoCredential
    admission.record_sign_in(request, identity)
    response = RedirectResponse(page, 303)
    cookie = site.credentials.start_session(identity)
    response.set_cookie(
        cookie_name(site), cookie, httponly=True, samesite="strict", secure=request.url.is_secure
    )
    return response


async def _read_form(request: Request) -> dict[str, str]:
    # The middleware has refused any other Origin. With none, another site could sign a browser in as itself.
    if "origin" not in request.headers:
        raise Forbidden("A sign-in has to come from the sign-in page.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _FORM_BYTES:
            raise TooLarge("That is too long to be a token.")
    return dict(parse_qsl(body.decode(errors="replace")))
