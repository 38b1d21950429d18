"""Routes for members and the audit log."""

from hive_desktop.features.team.administration import audit_log, team_add, team_list, team_revoke, team_rotate
from hive_desktop.server.rest.endpoints import Endpoint

ENDPOINTS = [
    Endpoint("GET", "/admin/members", team_list),
    Endpoint("POST", "/admin/members", team_add, status=201),
    Endpoint("DELETE", "/admin/members/{name}", team_revoke),
    Endpoint("POST", "/admin/members/{name}/rotate", team_rotate),
    Endpoint("GET", "/admin/audit", audit_log),
]
