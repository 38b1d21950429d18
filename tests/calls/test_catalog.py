"""Nothing that a feature defines is left off its list, where it would silently do nothing."""

import importlib
import inspect
import pkgutil
from pathlib import Path

import pytest

import hive_desktop
from hive_desktop import features
from hive_desktop.calls.operation import Operation
from hive_desktop.calls.registry import Registry
from hive_desktop.features.catalog import FEATURES, registry


def defined_in_features():
    for found in pkgutil.walk_packages(features.__path__, f"{features.__name__}."):
        yield from vars(importlib.import_module(found.name)).values()


def test_the_write_guards_are_these():
    assert sorted(guard.__name__ for guard in registry.guards) == [
        "added_secrets_are_warned_of",
        "agents_obey_the_rules",
        "limited_members_add_no_skills",
        "only_sdd_tools_write_steps",
        "scrolls_stay_in_their_writers_projects",
    ]


def test_every_function_shaped_like_a_guard_is_listed():
    functions = filter(inspect.isfunction, defined_in_features())
    guards = {
        each for each in functions if list(inspect.signature(each).parameters) == ["call", "edit", "intent"]
    }
    assert guards == set(registry.guards)


def test_every_operation_is_listed():
    assert {each for each in defined_in_features() if isinstance(each, Operation)} == set(
        registry.operations.values()
    )


def test_every_reply_is_listed():
    functions = filter(inspect.isfunction, defined_in_features())
    public = {
        each
        for each in functions
        if each.__module__.startswith(features.__name__)
        and each.__module__.endswith(".replies")
        and not each.__name__.startswith("_")
    }
    unlisted = public - {reply for feature in FEATURES for reply in feature.replies}
    assert {each.__name__ for each in unlisted} == {"lesson_bullets", "project_line"}  # parts of replies


def test_two_operations_cannot_share_a_name():
    with pytest.raises(ValueError, match="one name"):
        Registry([*FEATURES, *FEATURES])


def test_no_package_has_more_than_twenty_modules():
    packages = [path.parent for path in Path(hive_desktop.__file__).parent.rglob("__init__.py")]
    assert [path.name for path in packages if len(list(path.glob("[!_]*.py"))) > 20] == []
