from hive_desktop.cli.staged import check_staged
from tests.health.test_health import rows


def test_without_scope_folders_only_a_list_that_the_user_set_applies(hive):
    hive.put("Books/Emma.md", "---\nAuthor: Austen\n---\ntext\n")
    hive.put("loose.md", "text\n")
    hive.put("Books/memory/kept.md", "text\n")
    hive.git("add", "-A")
    assert rows(hive, "frontmatter") == []

    hive.configure(required_properties=["author"])
    assert rows(hive, "frontmatter") == ["[error] loose.md: Missing frontmatter and required fields: author"]
    assert [finding.path for finding in check_staged(hive.root).findings] == ["loose.md"]
    hive.call("vault_query", path="Books/Emma.md")
    replace = {"path": "Books/Emma.md", "operation": "replace"}
    assert "is missing author" in hive.refused("vault_write", **replace, content="text\n")
    hive.call("vault_write", **replace, content="---\nAuthor: Jane Austen\n---\ntext\n")

    hive.put("10_projects/app/a.md", "text\n")
    assert [row.partition(":")[0] for row in rows(hive, "frontmatter")] == ["[error] app/a.md"]


def test_no_property_is_added_beside_its_other_spelling(plain_hive):
    plain_hive.configure(required_properties=["ID", "type", "status"])
    plain_hive.put("a.md", "---\nStatus: done\nType:\n---\ntext\n")
    [issue] = plain_hive.result("vault_health", checks=["frontmatter"]).issues.page
    assert issue.message == "Missing required fields: ID, type"
    fix = issue.fix.model_dump()
    version = plain_hive.result("preview_fix", plain_hive.owner, **fix).version
    plain_hive.result("apply_fix", plain_hive.owner, **fix, version=version)
    assert plain_hive.read("a.md") == "---\nStatus: done\nType: note\nID: a\n---\ntext\n"

    plain_hive.call("vault_write", path="b.md", operation="create", content="---\nStatus: done\n---\ntext\n")
    assert plain_hive.read("b.md").lower().count("status:") == 1
    plain_hive.put("Templates/Book.md", "---\nStatus: unread\n---\n")
    content = "---\nstatus: read\n---\n"
    plain_hive.call(
        "vault_write", path="c.md", operation="create", template="Templates/Book.md", content=content
    )
    assert "Status: read\n" in plain_hive.read("c.md")
    assert "status:" not in plain_hive.read("c.md")
