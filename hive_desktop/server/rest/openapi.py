"""The OpenAPI document, generated from the operations that the reader may call."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from hive_desktop import __version__
from hive_desktop.base.profiles import Role, allows
from hive_desktop.features.catalog import registry
from hive_desktop.server.rest.endpoints import Endpoint
from hive_desktop.server.schemas import input_schema

_REFUSAL = {
    "description": "A refusal: its cause, and what to do next",
    "content": {
        "application/json": {
            "schema": {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
        }
    },
}


def openapi_document(endpoints: Iterable[Endpoint], role: Role) -> dict[str, Any]:
    allowed = [endpoint for endpoint in endpoints if allows(role, endpoint.role)]
    results, shared = TypeAdapter.json_schemas(
        [
            (name, "serialization", registry.operations[name].results)
            for name in sorted({e.operation.name for e in allowed})
        ],
        ref_template="#/components/schemas/{model}",
    )
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in allowed:
        path = re.sub(r":\w+}", "}", endpoint.path)
        result = None if endpoint.shape else results[endpoint.operation.name, "serialization"]
        paths.setdefault(path, {})[endpoint.method.lower()] = _describe(endpoint, path, result)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Hive Desktop", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": shared.get("$defs", {}),
            "responses": {"Refusal": _REFUSAL},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(endpoint: Endpoint, path: str, result: dict[str, Any] | None) -> dict[str, Any]:
    found = endpoint.operation
    schema = input_schema(found)
    wire = {own: name for name, own in endpoint.renamed.items()}
    fields = {
        wire.get(n, n): field for n, field in schema.get("properties", {}).items() if n not in endpoint.fixed
    }
    required = [wire.get(name, name) for name in schema.get("required", ())]
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": fields.pop(name)}
        for name in re.findall(r"{(\w+)}", path)
    ]
    refusal = {"$ref": "#/components/responses/Refusal"}
    content = {"*/*": {}} if result is None else {"application/json": {"schema": result}}
    described: dict[str, Any] = {
        "operationId": re.sub(r"\W+", "_", f"{endpoint.method.lower()}{path}").strip("_"),
        "description": found.description,
        "tags": [endpoint.role],
        "parameters": parameters,
        "responses": {
            str(endpoint.status): {"description": "Done", "content": content},
            "4XX": refusal,
            "503": refusal,
        },
    }
    if endpoint.method in ("POST", "PUT"):
        body = schema | {"properties": fields, "required": [name for name in required if name in fields]}
        described["requestBody"] = {
            "required": bool(body["required"]),
            "content": {"application/json": {"schema": body}},
        }
    else:
        parameters += [
            {"name": name, "in": "query", "required": name in required, "schema": field}
            for name, field in fields.items()
        ]
    return described
