import json

from tests.support.scratch import note


def test_korvas_routes_and_tools_share_one_memory(sandbox):
    sandbox.put("10_projects/alpha/00-context.md", note())
    host = sandbox.connect()
    host.call("vault_save", project="alpha", title="From MCP", content="okapi", type="learning")
    api, admin = sandbox.http(), sandbox.http(sandbox.admin_key)

    started = api.post("/api/v1/sessions", json={"project": "alpha", "goal": "Ship", "agent": "cli"})
    session_id = started.json()["session_id"]
    body = {"project": "alpha", "title": "From REST", "content": "token=abc", "type": "decision"}
    created = api.post("/api/v1/observations", json=body | {"session_id": session_id})
    assert (started.status_code, created.status_code) == (201, 201)
    address = f"/observations/{created.json()['id']}"
    assert api.get(f"/api/v1{address}").json()["content"] == "token=[REDACTED]"
    assert "type" in api.post("/api/v1/observations", json=body | {"type": "idea"}).json()["error"]
    assert api.put(f"/api/v1/sessions/{session_id}", json={"summary": "Done"}).json()["status"] == "ended"
    assert api.get("/api/v1/sessions").json()["sessions"][0]["obs_count"] == 1

    found = api.get("/api/v1/search", params={"q": "okapi", "limit": 999}).json()
    assert (found["count"], found["limit"], found["results"][0]["source"]) == (1, 200, "local")
    assert "total" not in found
    assert api.get("/api/v1/search").json()["total"] == 2
    assert len(api.get("/api/v1/context/projects/alpha").json()["context"]) == 2
    assert len(api.get("/api/v1/timeline/alpha?from=2020-01-01T00:00:00+02:00").json()["timeline"]) == 2
    assert api.get("/api/v1/summary/alpha").json()["sessions"] == 1
    assert api.post("/api/v1/prompts", json={"name": "Review", "content": "Look"}).status_code == 201
    assert api.get("/api/v1/stats").json()["total_prompts"] == 1
    assert api.get("/api/v1/status").json()["observations_total"] == 2

    assert admin.put("/api/v1/openspec/alpha", json={"content": "Tabs"}).json()["project"] == "alpha"
    assert api.get("/api/v1/openspec/alpha").json()["content"] == "Tabs"
    assert admin.put("/api/v1/sdd/alpha", json={"phase": "apply"}).json()["phase"] == "apply"
    assert admin.put("/api/v1/sdd/alpha", json={"phase": "verify"}).status_code == 409
    assert api.get("/api/v1/sdd/alpha").json()["phase"] == "apply"

    for method, path in (
        ("PUT", "/api/v1/sdd/alpha"),
        ("GET", "/admin/export"),
        ("DELETE", f"/admin{address}"),
    ):
        assert api.request(method, path).status_code == 403
    exported = admin.get("/admin/export", params={"type": "learning"}).text.splitlines()
    assert [json.loads(line)["title"] for line in exported] == ["From MCP"]
    assert admin.delete(f"/admin{address}").json()["status"] == "deleted"
    assert api.get(f"/api/v1{address}").status_code == 404
    assert admin.post("/admin/purge", json={"project": "alpha"}).json()["deleted"] == 1
    assert "/api/v1/observations/{id}" in api.get("/openapi.json").json()["paths"]
