"""The Audit log page, and its export."""

import csv
import io
from collections.abc import Iterator
from dataclasses import asdict, fields
from datetime import UTC, datetime

from pydantic_core import to_json
from starlette.responses import Response, StreamingResponse

from hive_desktop.features.team.administration import AuditPage, audit_log
from hive_desktop.server.pages.routing import page, part
from hive_desktop.server.pages.visit import PAGE_ROWS, View, Visit
from hive_desktop.state.audit import AuditEntry

_EXPORT_ROWS = 5000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _filters(visit: Visit) -> dict[str, str]:
    return {
        name: visit.text(name).strip() for name in ("actor", "action", "outcome", "target", "since", "until")
    }


def _read(visit: Visit, before_id: int, limit: int) -> AuditPage:
    filters = _filters(visit)
    since, until = filters["since"], filters["until"]
    days = {"since": since and f"{since}T00:00:00", "until": until and f"{until}T23:59:59.999999"}
    given = {name: value for name, value in (filters | days).items() if value}
    return visit.run(audit_log, before_id=before_id, limit=limit, **given)


def audit(visit: Visit) -> View:
    return View("audit.html", audit=_read(visit, visit.number("before"), PAGE_ROWS), filters=_filters(visit))


def export(visit: Visit) -> Response:
    is_csv = visit.text("format") == "csv"
    first = _read(visit, 0, _EXPORT_ROWS)  # a refusal has to come before the download starts
    visit.record("audit_log", "exported the audit log")

    def chunks() -> Iterator[bytes]:
        if is_csv:
            yield _as_csv([[field.name for field in fields(AuditEntry)]])
        found: AuditPage | None = first
        while found:
            rows = [asdict(e) | {"at": datetime.fromtimestamp(e.at, UTC).isoformat()} for e in found.logs]
            if is_csv:
                yield _as_csv([list(row.values()) for row in rows])
            else:
                yield b"".join(to_json(row) + b"\n" for row in rows)
            found = _read(visit, found.next_before_id, _EXPORT_ROWS) if found.next_before_id else None

    name, media_type = ("audit.csv", "text/csv") if is_csv else ("audit.jsonl", "application/jsonl")
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks(), headers=headers, media_type=media_type)


def _as_csv(rows: list[list[object]]) -> bytes:
    """A spreadsheet would run a cell that starts like a formula, and agents choose their own names."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if str(cell).startswith(_FORMULA_STARTS) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode()


ROUTES = [page("/audit", audit, "admin"), part("/audit/export", export, "admin")]
