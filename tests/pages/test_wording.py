"""What people are told when something is refused."""

import html
import re

import pytest

from hive_desktop.base.errors import HiveError, Invalid
from hive_desktop.features.catalog import registry
from hive_desktop.server.pages.routes import page_routes
from hive_desktop.server.pages.wording import advice_for_people, for_people

JARGON = re.compile(
    rf"Bad arguments|\b(?:{'|'.join(name for name in registry.operations if '_' in name)})\b"
    r"|use_regex|since_days|change_id|\w+_folders|\w=(?:true|false)|\^\[|(?:String|Input) should|met a fault"
)
FIELDS = (
    "path name project projects q change id session member team profile type before offset days view show"
)
# These act on the computer, whatever they are sent.
NOT_WALKED = ("/events", "/static", "/setup", "/hosts", "/settings/login")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("No project 'a'. Did you mean 'b'? vault_list() lists the projects.", "No project 'a'. Did you mean 'b'?"),
        ("It was edited. Pass force=true to replace it. Nothing was lost.", "It was edited. Nothing was lost."),
        ("It is gone. vault_history(change_id=3) shows it.", "It is gone. The Activity page shows it."),
        ("commit_tick_s is over 300.", "“Seconds between commits” is over 300."),
        ("Too slow. Raise http_timeout.", "Too slow. Raise http_timeout (in config.toml)."),
        ("Bad. Correct hidden_folders in config.toml.", "Bad. Correct hidden_folders in config.toml."),
        ("Saved vault_history.md. See 'a use_regex b' and notes/vault_list, or set debug=true.", None),
    ],
)  # fmt: skip
def test_advice_for_agents_is_dropped_and_the_users_own_text_is_kept(said, shown):
    assert for_people(said) == (shown or said)


def test_an_errors_own_wording_is_for_people_alone():
    error = Invalid("x_y is bad.", "Use vault_list.", for_people="That is bad.")
    assert (for_people(error), str(error)) == ("That is bad.", "x_y is bad. Use vault_list.")
    assert advice_for_people(error.hint) == ""


@pytest.mark.parametrize(
    ("operation", "given", "shown"),
    [
        ("view_note", {}, "Path has to be filled in."),
        ("view_note", {"path": "a", "backlinks_from": "x"}, "Backlinks from should be a whole number."),
        ("view_note", {"path": "a", "backlinks_from": -1}, "Backlinks from should be greater than or equal to 0."),
    ],
)  # fmt: skip
def test_a_bad_argument_is_named_as_a_field(operation, given, shown):
    with pytest.raises(HiveError, match=f"Bad arguments for {operation}") as refusal:
        registry.named(operation).parse(given)
    assert for_people(refusal.value) == shown


def words_of(response):
    if "json" in response.headers["content-type"]:
        return response.json().get("error") or response.json().get("message", "")
    return html.unescape(re.sub(r"<[^>]*>", " ", response.text))


def test_no_page_or_action_answers_bad_input_in_an_agents_words(owner):
    answers = [
        owner.get(address)
        for address in ("/search?mode=regex&q=(", "/search?mode=obsidian&where=1", "/note?path=nowhere.md")
    ]
    for route in page_routes():
        for value in ("", "no/such <thing>", "987654") if not route.path.startswith(NOT_WALKED) else ():
            fields = dict.fromkeys(FIELDS.split(), value)
            is_action = "POST" in route.methods
            answer = (
                owner.post(route.path, data=fields) if is_action else owner.get(route.path, params=fields)
            )
            # The audit log is a record of the calls themselves.
            if answer.is_error or (is_action and not route.path.startswith("/audit")):
                answers.append(answer)
    answers.append(owner.post("/settings/save", data={"stale_threshold_days": "soon"}))
    assert len(answers) > 50
    said = {f"{answer.url.path}: {hit[0]}" for answer in answers if (hit := JARGON.search(words_of(answer)))}
    assert not said
    assert {answer.url.path for answer in answers if answer.status_code == 500} == set()
