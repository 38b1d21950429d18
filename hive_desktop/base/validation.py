"""What Pydantic finds wrong with a value, said as a form would say it."""

import re

from pydantic_core import ErrorDetails

_SUBJECT = re.compile(r"(?:Input|String|List|Tuple|Value) (?=should)")
_ASIDE = re.compile(r", (?:unable to|got a) .*| after validation")


def fault_for_people(label: str, fault: ErrorDetails) -> str:
    """One sentence, about the field with this label."""
    said = _ASIDE.sub("", fault["msg"].removeprefix("Value error, ")).rstrip(".")
    if fault["type"] == "missing" or (fault.get("input") == "" and fault["type"] != "value_error"):
        return f"{label} has to be filled in."
    if fault["type"] == "string_pattern_mismatch":
        return f"{label} is too long, or has a character that it cannot hold."
    if subject := _SUBJECT.match(said):
        return f"{label} {said[subject.end() :].replace('a valid integer', 'a whole number')}."
    return f"{label}: {said}." if label else f"{said[:1].upper()}{said[1:]}."
