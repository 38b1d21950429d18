"""Defining an operation: typed input, a typed result, and who may call it."""

import contextlib
import functools
import importlib
import inspect
import json
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from hive_desktop.base.errors import Invalid
from hive_desktop.base.profiles import Role


class Input(BaseModel):
    """An operation's arguments. A docstring under a field describes it to agents."""

    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _as_hosts_send_them(cls, given: Any) -> Any:
        """Some hosts send null for an argument left out, and a list as its JSON text."""
        if not isinstance(given, dict):
            return given
        arguments = {name: value for name, value in given.items() if value is not None}
        for name, value in arguments.items():
            field = cls.model_fields.get(name) if isinstance(value, str) and value.startswith("[") else None
            if field and get_origin(field.annotation) is list:
                with contextlib.suppress(ValueError, RecursionError):
                    arguments[name] = json.loads(value)
        return arguments


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    run: Callable[[Any, Any], Any]
    input_type: type[Input]
    result_type: Any
    profile: Role
    writes: bool
    destructive: bool
    open_world: bool
    tool: bool

    @functools.cached_property
    def results(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.result_type)

    def parse(self, arguments: Mapping[str, object]) -> Input:
        try:
            return self.input_type.model_validate(dict(arguments))
        except ValidationError as error:
            # The values stay out of the message: they may be huge, or secret.
            faults = error.errors(include_input=False)
            causes = "; ".join(
                f"{'.'.join(map(str, fault['loc']))[:80] or 'input'}: {fault['msg']}" for fault in faults[:5]
            )
            known = ", ".join(self.input_type.model_fields) or "no arguments"
            hint = f"It takes {known}." if any(fault["type"] == "extra_forbidden" for fault in faults) else ""
            raise Invalid(f"Bad arguments for {self.name}. {causes}.", hint) from None


Function = TypeVar("Function", bound=Callable[..., object])
_defined: dict[str, Operation] = {}


def operation(
    profile: Role = "agent",
    *,
    writes: bool = False,
    destructive: bool = False,
    open_world: bool = False,
    tool: bool = True,
) -> Callable[[Function], Function]:
    """Registers `function(call, args)` under its own name, described by its docstring.

    `writes`: it can change the vault or its administration. `destructive`: it can take text away.
    `open_world`: it can contact a model or a git remote. `tool=False` keeps it out of MCP.
    """

    def register(function: Function) -> Function:
        hints = get_type_hints(function)
        description = " ".join(inspect.cleandoc(function.__doc__ or "").split())
        flags = (writes, destructive, open_world, tool)
        _defined[function.__name__] = Operation(
            function.__name__, description, function, hints["args"], hints["return"], profile, *flags
        )
        return function

    return register


def import_modules_of(package_name: str) -> None:
    for module in pkgutil.walk_packages(importlib.import_module(package_name).__path__, f"{package_name}."):
        importlib.import_module(module.name)


@functools.cache
def operations() -> Mapping[str, Operation]:
    import_modules_of("hive_desktop.features")
    return dict(sorted(_defined.items()))
