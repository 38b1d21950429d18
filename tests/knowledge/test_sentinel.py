import pytest
from hypothesis import given
from hypothesis import strategies as st

from hive_desktop.calls.caller import Caller
from hive_desktop.formats import rules

RULES_FILE = "sentinel-rules.yaml"
RULES = """\
version: 1
profile: standard
rules:
  - id: NO-TODO
    pattern: '\\bTODO\\b'
    message: Finish it first
    paths_include: ["published/**"]
    paths_exclude: ["*.draft.md"]
  - id: NO-CODENAME
    pattern: '(?i)café'
  - id: SOFT
    pattern: maybe
    severity: warning
"""


@pytest.fixture
def hive(hive):
    hive.put(RULES_FILE, RULES)
    return hive


def found(hive, **arguments):
    return [
        (f.path, f.line, f.rule, f.severity)
        for f in hive.result("check_vault", hive.owner, **arguments).findings
    ]


def test_check_gives_rules_and_health_findings_by_line_errors_first(hive):
    hive.put("published/a.md", "maybe\r\n[[nowhere]]\r\nTODO\r\n")
    hive.put("published/b.draft.md", "TODO\n")
    hive.put("published/list.txt", "TODO".encode("utf-16"))
    hive.put("published/blob.bin", b"\x01\x02\x03\0TODO")
    hive.put("other.md", "---\na: [\n---\nTODO\n")
    assert found(hive)[0][::2] == ("other.md", "frontmatter")
    assert found(hive)[1:] == [
        ("published/a.md", 3, "NO-TODO", "error"),
        ("published/list.txt", 1, "NO-TODO", "error"),
        ("published/a.md", 1, "SOFT", "warning"),
        ("published/a.md", 2, "links", "warning"),
    ]
    assert found(hive, health=False, offset=2) == [("published/a.md", 1, "SOFT", "warning")]


def test_an_error_refuses_an_agents_write_and_a_warning_goes_with_it(hive):
    hive.put("published/a.md", "One.\n")
    refusal = hive.refused("vault_write", path="published/a.md", content="Two.\nTODO hunter2\n")
    assert "published/a.md:3: Finish it first [NO-TODO]" in refusal
    assert "hunter2" not in refusal
    assert "[SOFT]" in hive.call("vault_write", path="published/a.md", content="maybe\n")
    assert "Sentinel" not in hive.call("vault_write", path="elsewhere.md", content="TODO\n")
    assert hive.call("vault_write", hive.owner, path="published/a.md", content="TODO\n")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("vault_patch", {"path": "a.md", "find": "One", "replace": "CAFÉ"}),
        ("vault_write", {"path": "a.md", "content": "cafe\u0301"}),
        ("vault_write", {"path": "a.md", "content": "\0 café"}),
        ("vault_write", {"path": "new.txt", "content": "café"}),
        ("vault_write", {"path": "new.txt", "content": "long enough, \0 café"}),
        ("vault_write", {"path": "new.png", "content": "café"}),
        ("vault_save", {"project": "p", "title": "Lunch", "content": "café", "type": "context"}),
        ("save_scroll", {"name": "Lunch", "content": "café"}),
    ],
)
def test_no_way_of_writing_gets_round_a_rule(hive, tool, arguments):
    hive.put("a.md", "One, and enough text to be plainly UTF-8.\n")
    assert "NO-CODENAME" in hive.refused(tool, **arguments)


def test_the_users_own_lines_are_not_held_against_an_agent(hive):
    hive.put("published/a.md", "TODO: see [[b]]\nOther.\n")
    hive.put("b.md", "")
    hive.call("vault_write", path="published/a.md", content="Fine.\n")
    hive.call("vault_patch", path="published/a.md", find="see", replace="read")
    hive.call("vault_move", path="b.md", to="c.md")
    hive.call("vault_move", path="published/a.md", to="published/z.md")
    assert hive.read("published/z.md") == "TODO: read [[c]]\nOther.\nFine.\n"
    assert "NO-TODO" in hive.refused("vault_write", path="published/z.md", content="TODO: read [[c]]\n")
    assert "NO-TODO" in hive.refused("vault_patch", path="published/z.md", find="read", replace="TODO")

    hive.call("vault_delete", path="published/z.md")
    hive.call("vault_restore", path="published/z.md")
    assert "TODO" in hive.read("published/z.md")


def test_moving_a_note_into_a_rules_paths_is_checked(hive):
    hive.call("vault_write", path="drafts/a.md", content="TODO\n")
    assert "NO-TODO" in hive.refused("vault_move", path="drafts/a.md", to="published/a.md")


@pytest.mark.parametrize("role", ["agent", "admin"])
def test_agents_cannot_touch_the_rules_file(hive, role):
    hive.put("empty.yaml", "")
    change = hive.result("save_rules", hive.owner, text=RULES + "# saved\n").saved.change_id
    attempts = [
        ("vault_write", {"path": RULES_FILE, "operation": "replace", "content": "rules: []"}),
        ("vault_write", {"path": RULES_FILE.upper(), "content": "x"}),
        ("vault_patch", {"path": RULES_FILE, "find": "maybe", "replace": "never"}),
        ("vault_delete", {"path": RULES_FILE}),
        ("vault_move", {"path": RULES_FILE, "to": "gone.yaml"}),
        ("vault_restore", {"change_id": change}),
    ]
    for tool, arguments in attempts:
        assert "Sentinel's rules" in hive.refused(tool, Caller("host", role), **arguments)

    hive.configure(rules_file="later.yaml")
    assert "Sentinel's rules" in hive.refused("vault_move", path="empty.yaml", to="later.yaml")
    assert "Sentinel's rules" in hive.refused("vault_write", path="later.yaml/a.md", content="x")


def test_a_bad_rule_is_said_and_the_others_still_hold(hive):
    hive.put(RULES_FILE, RULES + "  - id: BROKEN\n    pattern: '('\n")
    [fault] = hive.result("check_vault", hive.owner).bad_rules
    assert (fault.path, fault.line) == (RULES_FILE, 14)
    assert "Rule BROKEN: Invalid regex" in hive.call("vault_write", path="a.md", content="Fine.")
    assert "NO-CODENAME" in hive.refused("vault_write", path="a.md", content="café")
    assert "BROKEN" in hive.call("vault_health")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rules: [", "not valid YAML"),
        ("- id: A", "list under `rules:`"),
        ("rule:\n- id: A", "Did you mean rules?"),
        ("rules: []\nrules: []", "appears twice"),
        ("rules: [x]", "Rule 1: It needs an id"),
        ("rules: [{id: A}]", "needs a pattern"),
        ("rules: [{id: A, pattern: [a-z]}]", "single quotes"),
        ('rules: [{id: A, pattern: "\\bword"}]', "single quotes"),
        ("rules: [{id: A, pattern: a, severity: fatal}]", "error, warning or info"),
        ("rules: [{id: A, pattern: a, path_include: x}]", "Did you mean paths_include?"),
        ("rules: [{id: A, pattern: a, paths_include: '*.{md,txt}'}]", "braces"),
        ("rules: [{id: A, pattern: a}, {id: A, pattern: b}]", "earlier rule"),
        ("rules: [{id: A, pattern: '(a{9999}){9999}'}]", "too many times"),
    ],
)
def test_each_kind_of_bad_rule_is_explained(text, said):
    [fault] = rules.parse(text.encode()).faults
    assert said in fault.message


@given(st.lists(st.sampled_from([*"[]{},:-'\n *&a1", "rules", "id", "pattern", "severity", "paths_include"])))
def test_any_text_gives_rules_or_faults(pieces):
    assert isinstance(rules.parse(("rules:\n- id: A\n  " + "".join(pieces)).encode()), rules.RuleSet)


def test_a_pattern_that_takes_too_long_is_stopped_and_lets_nothing_through(hive):
    hive.put(RULES_FILE, "rules: [{id: SLOW, pattern: '^(a|aa)+$'}]")
    text = "a" * 80 + "!"
    assert "took too long" in hive.refused("vault_write", path="new.md", content=text)
    for name in ("a.md", "b.md"):
        hive.put(name, text)
    [fault] = hive.result("check_vault", hive.owner).bad_rules
    assert "SLOW" in fault.message


def test_rules_can_be_read_tried_and_saved(hive):
    loaded = hive.result("read_rules")
    assert [rule.id for rule in loaded.rules] == ["NO-TODO", "NO-CODENAME", "SOFT"]
    trial = hive.result("try_rules", hive.owner, sample="fine\nTODO")
    assert [(each.line, each.rule) for each in trial.findings] == [(2, "NO-TODO")]
    assert hive.result("try_rules", hive.owner, sample="TODO", path="other.md").findings == []
    assert hive.result("try_rules", hive.owner, sample="", rules="rules: [").faults

    assert "admin" in hive.refused("save_rules", text="")
    assert "not saved" in hive.refused("save_rules", hive.owner, text="rules: [x]")
    hive.result("save_rules", Caller("rest", "admin"), text="rules: []\n", revision=loaded.revision)
    assert hive.read(RULES_FILE) == "rules: []\n"
    assert "has changed" in hive.refused("save_rules", hive.owner, text=RULES, revision=loaded.revision)
