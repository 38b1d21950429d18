"""Defining an operation: typed input, a typed result, and who may call it."""

import contextlib
import functools
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from hive_desktop.base.errors import Invalid
from hive_desktop.base.profiles import Role
from hive_desktop.calls.call import Call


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


Args = TypeVar("Args", bound=Input)
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Operation(Generic[Args, Result]):
    """Calling it runs the bare function, as one feature does with another's. All else goes by the dispatcher."""

    name: str
    description: str
    run: Callable[[Call, Args], Result]
    input_type: type[Args]
    result_type: Any
    profile: Role
    writes: bool
    destructive: bool
    open_world: bool
    tool: bool

    def __call__(self, call: Call, args: Args) -> Result:
        return self.run(call, args)

    @functools.cached_property
    def results(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.result_type)

    def parse(self, arguments: Mapping[str, object]) -> Args:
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


AnyOperation = Operation[Any, Any]


def operation(
    profile: Role = "agent",
    *,
    writes: bool = False,
    destructive: bool = False,
    open_world: bool = False,
    tool: bool = True,
) -> Callable[[Callable[[Call, Args], Result]], Operation[Args, Result]]:
    """Makes `function(call, args)` an operation of the same name, described by its docstring.

    `writes`: it can change the vault or its administration. `destructive`: it can take text away.
    `open_world`: it can contact a model or a git remote. `tool=False` keeps it out of MCP.
    """

    def define(function: Callable[[Call, Args], Result]) -> Operation[Args, Result]:
        hints = get_type_hints(function)
        description = " ".join(inspect.cleandoc(function.__doc__ or "").split())
        flags = (writes, destructive, open_world, tool)
        return Operation(
            function.__name__, description, function, hints["args"], hints["return"], profile, *flags
        )

    return define
