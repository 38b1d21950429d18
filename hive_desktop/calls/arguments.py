"""Arguments as hosts and models really send them.

A value that its parameter accepts stands as it is, so `max_results=0` and `commit=false` keep their meaning.
One that would be refused is read again, and taken only where its meaning is plain.
"""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from hive_desktop.notes.properties import LINK
from hive_desktop.vault.projects import SECTIONS, loose_name

Fields = Mapping[str, FieldInfo]
"""By the names that callers use."""

_LARGEST_NUMBER = 2**53 - 1  # the last that JSON holds exactly; SQLite holds the sum of a few
WORDS_FOR_NOTHING = ("", "null", "none", "nil", "undefined")
_LIMIT = re.compile(r"(\w+_)?limit|max_\w+|budget_\w+|since_days")
_ALIAS = re.compile(r"Alias of (\w+)")
_WIKILINK = re.compile(rf"!?{LINK.pattern}")
_WIKILINKS = re.compile(rf"\s*\[?(?:[\s,']*{_WIKILINK.pattern})+[\s,']*\]?\s*")
_BRACKETED_WORDS = re.compile(r"\[([^\[\]{}]*)\]")


def fields_of(model: type[BaseModel]) -> Fields:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def takes_list(field: FieldInfo) -> bool:
    return get_origin(_bare(field.annotation)) is list


def from_json_text(value: object) -> object:
    """A list or an object that came as its JSON text. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def without_fillers(fields: Fields, given: Mapping[str, object]) -> dict[str, object]:
    """Drops what only stands in for an argument or an item that is left out. An empty text stays."""
    arguments = {name: value for name, value in given.items() if value is not None}
    for name, field in fields.items():
        if name not in arguments:
            continue
        if name == "paths" and isinstance(names := arguments[name], str) and _WIKILINKS.fullmatch(names):
            arguments[name] = _WIKILINK.findall(names)  # before JSON, which `[[2026]]` is too
        elif takes_list(field) and isinstance(items := from_json_text(arguments[name]), list):
            arguments[name] = [item for item in items if not _is_blank_object(item, field)]
        elif arguments[name] == "" and isinstance(field.default, str) and field.default:
            del arguments[name]
    # Sections are a closed set, but their parameter is text, since a path beats whatever it holds.
    if isinstance(section := arguments.get("section"), str) and not arguments.get("path"):
        arguments["section"] = _spelled(section, tuple(SECTIONS))
    return arguments


def without_likely_fillers(
    fields: Fields, given: Mapping[str, object], fillers: list[object]
) -> dict[str, object]:
    """A caller who filled in one argument with nothing has filled in others: its `[]` clears no list."""
    words = {filler for filler in fillers if isinstance(filler, str)} - {""}

    def is_filler(name: str, value: object) -> bool:
        if not fillers or name not in fields or fields[name].is_required():
            return False
        # An empty list of paths is a choice of none, where leaving it out would choose all.
        return (value == [] and name != "paths") or (isinstance(value, str) and value in words)

    return {name: value for name, value in given.items() if not is_filler(name, value)}


def read_again(name: str, field: FieldInfo, value: object, *, writes: bool) -> object:
    """What a refused value plainly means: None for "left out", or itself when nothing is plain."""
    kind = _bare(field.annotation)
    if not field.is_required() and _means_nothing(value, kind):
        return None
    if get_origin(kind) is list:
        return _as_list(name, value, _bare(get_args(kind)[0]))
    if get_origin(kind) is Literal:
        return _spelled(value, get_args(kind))
    if kind is str:
        return str(value) if type(value) is int and not writes else value
    if kind is int and _LIMIT.fullmatch(name):
        maximum = min((rule.le for rule in field.metadata if hasattr(rule, "le")), default=_LARGEST_NUMBER)
        return maximum if (_number(value) or 0) > maximum else value
    return value.strip() if isinstance(value, str) else value


def keep_numbers_in_range(args: BaseModel) -> None:
    """A huge limit asks for everything. No other number that large means anything."""
    for name, value in args:
        if isinstance(value, int | float) and abs(value) > _LARGEST_NUMBER:
            if not _LIMIT.fullmatch(name):
                raise ValueError(f"{name} is out of range")
            setattr(args, name, _LARGEST_NUMBER)


def aliases_of(model: type[BaseModel]) -> dict[str, str]:
    """By alias, the parameter that it stands for. It is described to agents as `Alias of NAME`."""
    described = ((name, _ALIAS.match(field.description or "")) for name, field in model.model_fields.items())
    return {name: twin[1] for name, twin in described if twin}


def disagreeing_aliases(args: BaseModel) -> Iterator[tuple[str, str]]:
    for alias, name in aliases_of(type(args)).items():
        ours, theirs = getattr(args, alias), getattr(args, name)
        if ours and theirs and ours != theirs:
            yield name, alias


def _bare(annotation: Any) -> Any:
    """The type without its constraints and its `| None`."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(inner for inner in get_args(annotation) if inner is not NoneType))
    return annotation


def _is_blank_object(item: object, field: FieldInfo) -> bool:
    kind = _bare(get_args(_bare(field.annotation))[0])
    takes_objects = isinstance(kind, type) and issubclass(kind, BaseModel)
    return takes_objects and isinstance(item, dict) and all(value in (None, "") for value in item.values())


def _means_nothing(value: object, kind: Any) -> bool:
    if kind is float and _number(value) == 0:
        return False  # a token that expires in 0 days is not one that never does
    if isinstance(value, str):
        return kind is not str and (
            value.strip().lower() in (*WORDS_FOR_NOTHING, "[]", "{}") or (kind is int and _number(value) == 0)
        )
    return value in (0, [], {})


def _number(value: object) -> float | None:
    with contextlib.suppress(ValueError):
        return float(value) if isinstance(value, str) else value if isinstance(value, int | float) else None
    return None


def _spelled(value: object, options: tuple[str, ...]) -> object:
    """The option that differs from it only in case, spaces, hyphens or underscores."""
    typed = loose_name(value.strip()) if isinstance(value, str) else None
    return next((option for option in options if loose_name(option) == typed), value)


def _as_list(name: str, value: object, item_kind: Any) -> object:
    items = from_json_text(value)
    if isinstance(items, dict) or (item_kind is int and type(items) is int):
        return [items]
    if isinstance(items, str):
        if bracketed := _BRACKETED_WORDS.fullmatch(items.strip()):
            items = [word.strip(" '\"") for word in bracketed[1].split(",")]
        elif not items.lstrip().startswith(("[", "{")):  # else it is JSON that was cut short
            # A note's name can hold a comma.
            items = [word.strip() for word in re.split("\n" if name == "paths" else "[,\n]", items)]
    if not isinstance(items, list):
        return value
    kept = [item for item in items if item not in (None, "")]
    if get_origin(item_kind) is Literal:
        return [_spelled(item, get_args(item_kind)) for item in kept]
    # An empty list of names can mean all of them, so blank names never turn into one.
    return kept if kept or item_kind is not str else value
