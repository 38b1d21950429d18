"""Input schemas, trimmed: every byte of `tools/list` is paid for in every conversation."""

import functools
from typing import Any

from hive_desktop.calls.operation import AnyOperation

_NOISE = ("title", "$defs")
_BLANKS: tuple[object, ...] = ("", [], None, False)


@functools.cache
def input_schema(operation: AnyOperation) -> dict[str, Any]:
    """Self-contained, since some hosts follow no `$ref`."""
    schema = operation.input_type.model_json_schema()
    schema.pop("description", None)
    return _trimmed(schema, schema.get("$defs", {})) | {"type": "object"}


def _trimmed(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    schema = dict(schema)
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:  # null is taken to mean "left out" for every argument
        del schema["anyOf"]
        schema = options[0] | schema
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    trimmed: dict[str, Any] = {}
    for key, value in schema.items():
        if key == "properties":
            trimmed[key] = {name: _trimmed(field, definitions) for name, field in value.items()}
        elif key == "items":
            trimmed[key] = _trimmed(value, definitions)
        elif key not in _NOISE and not (key == "default" and value in _BLANKS):
            trimmed[key] = value
    return trimmed
