import keyring
import pytest
from keyring.backend import KeyringBackend

from hive_desktop.base import settings
from hive_desktop.base.errors import Invalid
from hive_desktop.llm.endpoints import Endpoint, check_url, worker_endpoint

OPENROUTER = "https://openrouter.ai/api/v1"


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, None),
        ({"HIVE_WORKER_MODEL": "m", "HIVE_WORKER_API_KEY": "k"}, None),
        ({"HIVE_OLLAMA_ENDPOINT": "http://box.test/"}, Endpoint("http://box.test/v1", "qwen2.5-coder:7b")),
        ({"HIVE_OLLAMA_MODEL": "m", "OPENROUTER_API_KEY": "k"}, Endpoint("http://localhost:11434/v1", "m")),
        ({"OPENROUTER_API_KEY": "k", "HIVE_OPENROUTER_MODEL": "m"}, Endpoint(OPENROUTER, "m", "k")),
        ({"HIVE_WORKER_BASE_URL": "http://a.test", "OPENROUTER_API_KEY": "k"}, Endpoint("http://a.test", "")),
        (
            {"HIVE_EMBED_BASE_URL": "http://a.test", "HIVE_EMBED_MODEL": "m", "HIVE_EMBED_API_KEY": "k"},
            Endpoint("http://a.test", "m", "k"),
        ),
        (
            {
                "HIVE_WORKER_BASE_URL": "http://b.test",
                "HIVE_EMBED_BASE_URL": "http://a.test",
                "HIVE_EMBED_API_KEY": "k",
            },
            Endpoint("http://b.test", ""),
        ),
    ],
)
def test_old_and_new_names_choose_an_endpoint_and_a_key_stays_with_its_service(environment, expected):
    assert worker_endpoint(settings.validate(settings.from_environment(environment))) == expected


@pytest.mark.parametrize(
    "url", ["box.test:11434", "file:///x", "http://a:hush@box.test", "http://box.test:hush"]
)
def test_an_unusable_url_is_refused_without_being_repeated(url):
    with pytest.raises(Invalid) as refusal:
        check_url(Endpoint(url, "m"))
    assert "hush" not in str(refusal.value)


@pytest.fixture
def os_keyring():
    stored = {}

    class InMemory(KeyringBackend):
        priority = 0

        def get_password(self, service, username):
            return stored.get(username)

        def set_password(self, service, username, password):
            stored[username] = password

        def delete_password(self, service, username):
            del stored[username]

    previous = keyring.get_keyring()
    keyring.set_keyring(InMemory())
    yield stored
    keyring.set_keyring(previous)


def test_a_key_is_kept_in_the_keyring_and_sent_to_its_endpoint(plain_hive, model, os_keyring):
    assert "owner" in plain_hive.refused("set_worker_key", key="from-the-keyring")
    for key, header in (("from-the-keyring", "Bearer from-the-keyring"), ("", None)):
        plain_hive.call("set_worker_key", plain_hive.owner, key=key)
        assert list(os_keyring.values()) == ([key] if key else [])
        plain_hive.call("delegate_task", prompt="Hi")
        assert model.requests[-1]["key"] == header
