"""Turning a function of a visit into a route: a page to look at, or an action that a form sends."""

import contextlib
import logging
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote_to_bytes

from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from hive_desktop.base import limits
from hive_desktop.base.errors import Forbidden, HiveError, Invalid, Unavailable
from hive_desktop.base.profiles import Role
from hive_desktop.features.health.report import vault_problems
from hive_desktop.server.pages.rendering import render
from hive_desktop.server.pages.visit import Done, TurnedBack, View, Visit
from hive_desktop.server.pages.wording import for_people
from hive_desktop.server.rest.endpoints import json_response
from hive_desktop.server.threads import run_in_thread_pool

log = logging.getLogger(__name__)

_INDEX_WAIT_S = 1.0
_FORM_FIELDS = 5000
_URL_ENCODED = "application/x-www-form-urlencoded"


def page(
    path: str, show: Callable[[Visit], View], role: Role = "readonly", *, indexed: bool = False
) -> Route:
    """An `indexed` page needs the index, and shows its progress instead of waiting long for it."""

    def answer(visit: Visit) -> Response:
        try:
            _require(visit, role)
            if visit.holds("owner") and not (visit.vault_if_any or path.startswith("/setup")):
                return RedirectResponse("/" if visit.text("vault") else "/setup", 303)
            if is_offline := visit.vault_if_any is not None and not visit.vault.files.online():
                # The watcher can miss a short outage. Once the indexer knows of it, it announces the vault's return.
                visit.vault.indexer.refresh([""])
            if indexed and (is_offline or not visit.vault.indexer.settle(_INDEX_WAIT_S)):
                return render(visit, View("waiting.html", problems=visit.run(vault_problems).problems), 202)
            while True:
                with contextlib.suppress(TurnedBack):
                    return render(visit, show(visit))
        except HiveError as error:
            return render(visit, View("refusal.html", error=error), error.status)
        except Exception:
            log.exception("The page %s failed", path)
            fault = Unavailable("This page met a fault in Hive Desktop.", "The details are in its log.")
            return render(visit, View("refusal.html", error=fault), 500)

    return _route(path, "GET", answer)


def part(path: str, show: Callable[[Visit], View | Response], role: Role = "readonly") -> Route:
    """A piece of a page, fetched when it is opened. A refusal goes out as JSON, as REST's do."""
    return _route(path, "GET", lambda visit: _reply(visit, show, role))


def action(path: str, act: Callable[[Visit], Done | View], role: Role = "owner") -> Route:
    """A view in reply is shown in a dialog, or in the form's own output."""
    return _route(path, "POST", lambda visit: _reply(visit, act, role))


def _reply(visit: Visit, work: Callable[[Visit], Done | View | Response], role: Role) -> Response:
    _require(visit, role)
    result = work(visit)
    if isinstance(result, View):
        return render(visit, result)
    if isinstance(result, Done):
        return json_response(replace(result, message=for_people(result.message)))
    return result


def _require(visit: Visit, role: Role) -> None:
    if not visit.holds(role):
        whose = (
            "the person at the computer that runs Hive Desktop" if role == "owner" else f"the {role} profile"
        )
        visit.record(visit.request.url.path, f"This is for {whose}.", "refused")
        raise Forbidden(f"This is for {whose}.", f"You are signed in with the {visit.identity.role} profile.")


def _route(path: str, method: str, answer: Callable[[Visit], Response]) -> Route:
    def answer_and_close(visit: Visit) -> Response:
        with contextlib.closing(visit):
            return answer(visit)

    async def handle(request: Request) -> Response:
        try:
            visit = Visit(request, await _read_form(request))
            return await run_in_thread_pool(lambda: answer_and_close(visit))
        except HiveError as error:
            reworded = HiveError(for_people(error))
            reworded.status = error.status
            raise reworded from error

    return Route(path, handle, methods=[method])


async def _read_form(request: Request) -> ImmutableMultiDict[str, str]:
    """Refuses what Starlette would read wrongly and in silence, since a field can be a note's new text."""
    body = await request.body()
    media_type = request.headers.get("content-type", "").partition(";")[0].strip()
    # Starlette reads an unknown type as an empty form, and bytes that are not percent-encoded as Latin-1.
    if body and (media_type != _URL_ENCODED or not body.isascii()):
        raise Invalid("The form is not URL-encoded UTF-8 text.", f"Send it as {_URL_ENCODED}, with no files.")
    try:
        form = await request.form(max_files=0, max_fields=_FORM_FIELDS, max_part_size=limits.REQUEST_BYTES)
    except HTTPException as error:
        raise Invalid(f"The form cannot be read. {error.detail}") from None
    fields = [(name, str(value)) for name, value in form.multi_items()]
    # It turns invalid UTF-8 into U+FFFD, which a note may also really hold.
    if any("\ufffd" in name or "\ufffd" in value for name, value in fields):
        try:
            unquote_to_bytes(body).decode()
        except UnicodeDecodeError:
            raise Invalid("The form is not UTF-8 text.") from None
    return ImmutableMultiDict(fields)
