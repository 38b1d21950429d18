import json

from hypothesis import given, settings
from hypothesis import strategies as st

from hive_desktop.machine.hosts import jsonc

GAPS = st.sampled_from(["", " ", "\n", "\n  ", ' // §, "}\n', " /* §, // ] */ "])
KEYS = st.sampled_from(["a", "b", "//", 'é",}'])
LEAVES = st.sampled_from([1, None, "x // y", "/*", "\\", [1, {}]])


@st.composite
def documents(draw, depth=2):
    """An object, and its text with comments and blanks between any two tokens."""
    value, members = {}, []
    for key in draw(st.lists(KEYS, unique=True, max_size=3)):
        leaf = LEAVES.map(lambda leaf: (leaf, json.dumps(leaf)))
        value[key], text = draw(leaf | documents(depth - 1) if depth else leaf)
        members.append(f"{draw(GAPS)}{json.dumps(key)}:{text}{draw(GAPS)}")
    comma = draw(st.sampled_from(["", ","])) if members else ""
    return value, "{" + ",".join(members) + comma + draw(GAPS) + "}"


@settings(max_examples=80)
@given(documents(), KEYS)
def test_an_added_member_can_be_removed_with_no_comment_or_value_lost(document, key):
    value, text = document
    assert jsonc.parse(text) == value

    added = jsonc.put(text, ["new", key], [key])
    assert jsonc.parse(added) == value | {"new": {key: [key]}}
    removed = jsonc.remove(added, ["new"])
    assert jsonc.parse(removed) == value
    assert removed.count("§") == text.count("§")


@settings(max_examples=80)
@given(documents(), KEYS)
def test_any_member_can_be_replaced_or_removed(document, key):
    value, text = document
    assert jsonc.parse(jsonc.put(text, [key], {"k": 2})) == value | {key: {"k": 2}}
    assert jsonc.parse(jsonc.remove(text, [key])) == {k: v for k, v in value.items() if k != key}


def test_strict_json_stays_strict():
    text = jsonc.put('{"a":1,"b":2}', ["c", "d"], 3)
    assert json.loads(jsonc.remove(jsonc.remove(text, ["c", "d"]), ["c"])) == {"a": 1, "b": 2}


def test_a_file_of_only_comments_gains_an_object():
    assert jsonc.put("// empty", ["a"], 1) == '// empty\n{\n  "a": 1\n}\n'


@settings(max_examples=150)
@given(st.lists(st.tuples(GAPS, documents(1), GAPS), max_size=3), st.booleans(), st.integers(0, 3))
def test_an_array_gains_and_loses_items_with_the_others_kept(items, trailing_comma, index):
    values = [value for _, (value, _), _ in items]
    inside = ",".join(before + text + after for before, (_, text), after in items)
    text = '{"list": [' + inside + "," * (trailing_comma and bool(items)) + "]}"

    added = jsonc.put(text, ["list", len(items), "k"], [1])
    assert jsonc.parse(added) == {"list": [*values, {"k": [1]}]}
    assert jsonc.remove(added, ["list", len(items)]) == text
    assert jsonc.parse(jsonc.remove(text, ["list", index])) == {"list": values[:index] + values[index + 1 :]}
