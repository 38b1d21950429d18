from hive_desktop.base import limits


def test_a_patched_status_is_a_one_line_diff_and_metadata_copes_with_a_bare_date(hive):
    hive.put(
        "p/n.md", '---\r\ncreated: 2026-01-02\r\nwho: "[[Ana]]"\r\n# why\r\nstatus: draft\r\n---\r\nText'
    )
    hive.commit_all()
    hive.call("vault_patch", project="p", path="n.md", find="status: draft", replace="status: done")
    assert hive.git("diff", "--numstat") == "1\t1\tp/n.md\n"
    reply = hive.call("vault_query", project="p", path="n.md", include_metadata=True)
    assert "status=done, tags=[none], created=2026-01-02" in reply


def test_no_write_stacks_a_second_block_and_bad_yaml_is_kept_and_reported(plain_hive):
    plain_hive.call("vault_write", path="new.md", operation="create", content="---\ntags: [a]\n---\nText")
    assert plain_hive.read("new.md").count("---") == 2
    plain_hive.put("bad.md", "---\ntitle: a: b\n---\nText")
    plain_hive.call("vault_write", path="bad.md", content="More")
    assert plain_hive.read("bad.md") == "---\ntitle: a: b\n---\nText\nMore"
    reply = plain_hive.call("vault_health", checks=["frontmatter"])
    assert "Found 1 issues" in reply
    assert "[error] bad.md: Invalid frontmatter" in reply


def test_a_note_too_large_to_read_is_reported_and_links_to_it_still_resolve(plain_hive):
    with plain_hive.put("huge.md", "").open("wb") as file:
        file.truncate(limits.NOTE_BYTES + 1)
    plain_hive.put("s.md", "[[huge#Somewhere]]")
    reply = plain_hive.call("vault_health", checks=["frontmatter", "links"])
    assert "Found 1 issues" in reply
    assert "[error] huge.md: Unreadable file" in reply


def test_an_attachment_is_never_edited_as_text(hive):
    hive.put("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    hive.put("b.pdf", b"%PDF-1.4\nPNG\n%%EOF\n")
    for path in ("a.png", "b.pdf"):
        assert "not a text file" in hive.refused("vault_write", path=path, content="x")
        assert "not a text file" in hive.refused("vault_write", path=path, content="x", operation="replace")
        assert "not a text file" in hive.refused("vault_patch", path=path, find="PNG", replace="x")


def test_a_note_with_a_zero_byte_is_still_read_and_can_be_mended(hive):
    hive.put("a.md", "saved in a power cut\0")
    assert hive.call("vault_query", path="a.md", include_metadata=True).startswith("saved in")
    hive.call("vault_patch", path="a.md", patches=[{"find": "\0", "replace": ""}])
    assert hive.read("a.md") == "saved in a power cut"


def test_an_edit_may_not_break_a_canvas_and_is_told_when_it_breaks_properties(hive):
    hive.put("a.canvas", '{"nodes": []}')
    assert "invalid JSON" in hive.refused("vault_write", path="a.canvas", content="- a task")
    assert "invalid JSON" in hive.refused("vault_patch", path="a.canvas", find="]", replace="1")
    hive.call("vault_patch", path="a.canvas", find="[]", replace="[{}]")

    hive.put("a.md", "---\ntitle: a\n---\n")
    assert "no longer valid" in hive.call("vault_patch", path="a.md", find=": a", replace=": a: b")
    assert "Warning" not in hive.call("vault_write", path="a.md", content="more")
