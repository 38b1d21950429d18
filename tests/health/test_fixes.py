def offered(hive, check):
    issues = hive.result("vault_health", hive.owner, checks=[check]).issues.page
    return [issue.fix.model_dump() for issue in issues if issue.fix]


def apply(hive, fix):
    before = hive.snapshot()
    preview = hive.result("preview_fix", hive.owner, **fix)
    assert hive.snapshot() == before
    hive.result("apply_fix", hive.owner, **fix, version=preview.version)
    return preview.diff


def test_each_form_of_broken_link_is_fixed_in_place(plain_hive):
    lines = {
        "---": "---",
        "up: '[[Pup]]'": "up: '[[Ana''s dog|Pup]]'",
        "--- ": "--- ",
        "[[Pup]] `[[Pup]]` [[Pup|him]]": "[[Ana's dog|Pup]] `[[Pup]]` [[Ana's dog|him]]",
        "![[Ana's dog#Feding tims|x]]": "![[Ana's dog#Feeding times|x]]",
        '[t](Ana\'s%20dog.md#feeding-times "title")': '[t](Ana\'s%20dog.md#Feeding%20times "title")',
        "(see [t](Anas-dog.md))\r\n": "(see [t](Ana's%20dog.md))\r\n",
        "|a|\r\n|-|\r\n|[[Pup]]|\r\n": "|a|\r\n|-|\r\n|[[Ana's dog\\|Pup]]|\r\n",
        "[[Nothing like it]]": "[[Nothing like it]]",
    }
    plain_hive.put("Pets/Ana's dog.md", "---\naliases: [Pup]\n---\n## Feeding times")
    plain_hive.put("s.md", "\r\n".join(lines))
    while fixes := offered(plain_hive, "links"):
        apply(plain_hive, fixes[0])
    assert plain_hive.read("s.md") == "\r\n".join(lines.values())


def test_missing_properties_are_added_and_the_others_kept(plain_hive):
    plain_hive.put("10_projects/p/my plan.md", "---\r\nday: 2026-01-02 # why\r\ntype:\r\n---\r\nText")
    plain_hive.put("10_projects/p/broken.md", "---\na: b: c\n---\n")
    [fix] = offered(plain_hive, "frontmatter")
    assert "+id: my_plan\n" in apply(plain_hive, fix)
    assert plain_hive.read(fix["path"]) == (
        "---\r\nday: 2026-01-02 # why\r\ntype: note\r\nid: my_plan\r\nstatus: draft\r\n---\r\nText"
    )
    assert "no longer has that issue" in plain_hive.refused("preview_fix", plain_hive.owner, **fix)


def test_a_fix_is_refused_to_agents_and_once_the_note_has_changed(plain_hive):
    plain_hive.put("10_projects/p/a.md", "Text")
    [fix] = offered(plain_hive, "frontmatter")
    version = plain_hive.result("preview_fix", plain_hive.owner, **fix).version
    assert "owner" in plain_hive.refused("apply_fix", **fix, version=version)
    plain_hive.put(fix["path"], "Other text")
    assert "since the preview" in plain_hive.refused("apply_fix", plain_hive.owner, **fix, version=version)
