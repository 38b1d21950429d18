"""Defining an operation: typed input, a typed result, and who may call it."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails

from hive_desktop.base.errors import Invalid
from hive_desktop.base.profiles import Role
from hive_desktop.base.validation import fault_for_people
from hive_desktop.calls import arguments
from hive_desktop.calls.call import Call
from hive_desktop.text.nearest import did_you_mean, nearest

_READING = "reading"
"""The validation context of an operation that changes nothing."""
_FAULTS_NAMED = 5


class Input(BaseModel):
    """An operation's arguments. A docstring under a field describes it to agents."""

    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="wrap")
    @classmethod
    def _as_hosts_send_them(
        cls, given: Any, validate: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        if not isinstance(given := arguments.from_json_text(given), dict):
            return validate(given)
        fields, writes = arguments.fields_of(cls), info.context != _READING
        values = arguments.without_fillers(fields, given)
        try:
            args = validate(values)
        except ValidationError as error:
            refused = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
            again = {
                name: arguments.read_again(name, fields[name], values[name], writes=writes)
                for name in fields.keys() & values.keys() & refused
            }
            fillers = [values[name] for name, value in again.items() if value is None]
            values = arguments.without_likely_fillers(fields, values | again, fillers)
            args = validate(arguments.without_fillers(fields, values))
        arguments.keep_numbers_in_range(args)
        # In a read, the parameter beats its alias. A write does not guess.
        for name, alias in arguments.disagreeing_aliases(args) if writes else ():
            raise ValueError(f"{name} and its alias {alias} differ; give one of them")
        return args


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

    def parse(self, given: Mapping[str, object]) -> Args:
        try:
            return self.input_type.model_validate(dict(given), context=None if self.writes else _READING)
        except ValidationError as error:
            faults = error.errors()
            causes = "; ".join(map(_cause, faults[:_FAULTS_NAMED]))
            if len(faults) > _FAULTS_NAMED:
                causes += f"; and {len(faults) - _FAULTS_NAMED} more"
            hints = list(filter(None, map(_nearest_option, faults[:_FAULTS_NAMED])))
            if any(fault["type"] == "extra_forbidden" for fault in faults):
                hints.append(f"It takes {', '.join(arguments.fields_of(self.input_type)) or 'no arguments'}.")
            plainly = " ".join(dict.fromkeys(map(self._for_people, faults[:_FAULTS_NAMED])))
            raise Invalid(
                f"Bad arguments for {self.name}. {causes}.", " ".join(hints), for_people=plainly
            ) from None

    def _for_people(self, fault: ErrorDetails) -> str:
        """A field's `title` is its label in the window, where that is more than its name."""
        name = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "")
        field = arguments.fields_of(self.input_type).get(name)
        label = (field and field.title) or name[:80].replace("_", " ").capitalize()
        return fault_for_people(label, fault)


def _cause(fault: ErrorDetails) -> str:
    """The value stays out of the message: it may be huge, or secret."""
    where, what = ".".join(map(str, fault["loc"]))[:80], fault["msg"].removeprefix("Value error, ")
    return f"{where}: {what}" if where else what


def _nearest_option(fault: ErrorDetails) -> str:
    if fault["type"] != "literal_error" or not isinstance(fault["input"], str):
        return ""
    return did_you_mean(nearest(fault["input"], re.findall(r"'(\w+)'", fault["ctx"]["expected"])))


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
