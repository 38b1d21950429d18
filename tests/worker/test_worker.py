import json

import pytest

LESSONS = "10_projects/alpha/90-lessons.md"


def test_nothing_is_contacted_until_a_worker_is_configured(plain_hive):
    plain_hive.put("alpha/note.md", "x")
    assert "No worker model is configured" in plain_hive.call("worker_status")
    assert "HIVE_WORKER_BASE_URL" in plain_hive.refused("delegate_task", prompt="Hi")
    assert "HIVE_WORKER_BASE_URL" in plain_hive.refused("capture_lesson", project="alpha", text="We learnt")


def test_a_task_goes_out_filtered_and_its_cost_is_counted(plain_hive, model):
    model.says("<think>hm</think> Four", cost=0.25)
    reply = plain_hive.call(
        "delegate_task", prompt="2+2? token=abc", context="<private>abc</private>", model="big"
    )
    assert reply.startswith("## Worker Response (model: big, 12 tokens, $0.2500, ")
    assert reply.endswith("\n\nFour")
    (request,) = model.requests
    assert request["path"] == "/v1/chat/completions"
    assert [message["content"] for message in json.loads(request["body"])["messages"]] == [
        "[REDACTED]",
        "2+2? token=[REDACTED]",
    ]
    model.answers({"data": [{"id": "small"}]})
    status = plain_hive.call("worker_status")
    assert "- Spent: $0.2500 of a $1.00 budget" in status
    assert "## Available Models\n- small" in status
    assert "spent_usd: 0.25" in plain_hive.call("vault_health", include_runtime=True)


def test_the_monthly_cap_stops_a_paid_model_but_not_a_free_one(plain_hive, model):
    model.says("", cost=1.0)
    assert "no answer" in plain_hive.refused("delegate_task", prompt="Hi")
    plain_hive.close()
    model.says("ok", cost=-5)
    assert "ok" in plain_hive.call("delegate_task", prompt="Hi", model="other:free")
    assert "budget" in plain_hive.refused("delegate_task", prompt="Hi")
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("answer", "cause", "status"),
    [
        ((b"", 200, b" "), "timed out", "timeout"),
        ((b"", 200, b"x" * 2**20), "more than", "task_failed"),
        ((b"<html>",), "JSON", "task_failed"),
        (({"choices": []},), "no choices", "task_failed"),
        (
            ({"choices": [{"message": {"content": "Half"}, "finish_reason": "error"}]},),
            "no answer",
            "task_failed",
        ),
        (({"error": {"code": 402, "message": "No credits"}}, 402), "Add credit", "pool_unavailable"),
        (({"error": {"code": 502, "message": "Provider down"}},), "502: Provider down", "pool_unavailable"),
        (({"error": "model 'small' not found"}, 404), "not found", "task_failed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_slow_or_babbling_model_gives_a_clear_error_and_writes_nothing(
    plain_hive, model, answer, cause, status
):
    plain_hive.configure(http_timeout=0.3 if status == "timeout" else 60)
    model.answers(*answer)
    assert cause in plain_hive.refused("capture_lesson", project="alpha", text="We learnt")
    assert json.loads(plain_hive.call("delegate_task", prompt="Hi", structured=True))["status"] == status


def test_a_dead_model_is_named_and_a_note_then_comes_back_unsummarised(plain_hive, model):
    plain_hive.put("10_projects/alpha/long.md", "line\n" * 51)
    assert "It is short" in plain_hive.call("delegate_task", project="alpha")
    assert plain_hive.call("delegate_task", project="alpha", path="long.md").endswith("long.md:\n\nok")
    model.stop()
    assert "unreachable" in plain_hive.refused("delegate_task", prompt="Hi")
    assert "unreachable" in plain_hive.call("worker_status")
    assert plain_hive.call("delegate_task", project="alpha", path="long.md").endswith("line\n" * 51)


def test_a_key_that_the_endpoint_echoes_reaches_no_reply_or_log(plain_hive, model, caplog):
    key = "plain" + "wordskey"
    plain_hive.vault.settings.offer({"worker_api_key": key}, "launcher", opened_vault=True)
    caplog.set_level("DEBUG")
    model.answers({"error": {"message": f"Nobody knows {key}"}}, 401)
    said = plain_hive.refused("delegate_task", prompt="Hi") + plain_hive.call("worker_status")
    assert model.requests[0]["key"] == f"Bearer {key}"
    assert "Check the API key" in said
    assert key not in said + caplog.text


def test_confident_lessons_are_extracted_filtered_and_seeded(plain_hive, model):
    proposed = [
        {"title": "Unsure", "confidence": 0.6},
        {"title": "No score"},
        {"title": "Flush the cache", "solution": "pwd=abc", "tags": ["ops"], "confidence": 0.9},
        {"title": "One too many", "confidence": 0.8},
    ]
    model.says(f"Here [as asked]:\n```json\n{json.dumps(proposed)}\n```")
    reply = plain_hive.call("capture_lesson", project="alpha", text="secret=abc " + "x" * 9000, max_lessons=1)
    assert reply.startswith("Extracted 1 lesson: 'Flush the cache'")
    assert "first 8,000 characters" in reply
    assert "abc" not in model.requests[0]["body"] + plain_hive.read(LESSONS)
    assert [each.confidence for each in plain_hive.result("list_lessons").lessons] == [0.9]
    model.says('{"lessons": []}')
    assert "no lessons" in plain_hive.call("capture_lesson", project="alpha", text="Hello")


def test_an_answer_that_is_not_lessons_writes_nothing(plain_hive, model):
    for answer in (
        "Sure!",
        '[{"title": "Cut',
        '[{"title": 3}]',
        '{"lessons": "none"}',
        '[{"title": "a", "confidence": 9}]',
    ):
        model.says(answer)
        assert "nothing was written" in plain_hive.refused(
            "capture_lesson", project="alpha", text="We learnt"
        )
