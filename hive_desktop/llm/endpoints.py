"""Which OpenAI-style endpoint the settings name, under their present names or their older ones."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from hive_desktop.base.errors import Invalid
from hive_desktop.base.settings import Settings

_OLLAMA_URL = "http://localhost:11434"
_OLLAMA_MODEL = "qwen2.5-coder:7b"
_OPENROUTER_URL = "https://openrouter.ai/api/v1"
_OPENROUTER_MODEL = "qwen/qwen3-coder:free"


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    """From the environment. When blank, the client asks the OS keyring."""

    @property
    def origin(self) -> str:
        """Scheme, host and port: safe to show, and what a stored key belongs to."""
        return _origin(self.base_url)

    @property
    def is_local(self) -> bool:
        return urlsplit(self.origin).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def is_openrouter(self) -> bool:
        return self.origin == _origin(_OPENROUTER_URL)


def worker_endpoint(settings: Settings) -> Endpoint | None:
    """None until the user configures one. There is no falling back from a local model to a remote one."""
    if not settings.has_worker:
        return None
    if settings.worker_base_url:
        url, model = settings.worker_base_url, settings.ollama_model or settings.openrouter_model
    elif settings.ollama_endpoint or settings.ollama_model:
        url = (settings.ollama_endpoint or _OLLAMA_URL).rstrip("/").removesuffix("/v1") + "/v1"
        model = settings.ollama_model or _OLLAMA_MODEL
    elif settings.openrouter_api_key.get_secret_value() or settings.openrouter_model:
        url, model = _OPENROUTER_URL, settings.openrouter_model or _OPENROUTER_MODEL
    else:
        url, model = settings.embed_base_url, ""
    keyless = Endpoint(url, settings.worker_model or model or settings.embed_model)
    return Endpoint(url, keyless.model, _worker_key(settings, keyless))


def embed_endpoint(settings: Settings) -> Endpoint | None:
    if not settings.embed_base_url:
        return None
    return Endpoint(settings.embed_base_url, settings.embed_model, settings.embed_api_key.get_secret_value())


def check_url(endpoint: Endpoint) -> None:
    if not endpoint.origin or "@" in endpoint.base_url or "?" in endpoint.base_url:
        raise Invalid(
            "The model's base URL must be http:// or https://, a host and a path, with no login or query.",
            "Correct it in the settings; for Ollama it is http://localhost:11434/v1.",
        )


def _worker_key(settings: Settings, endpoint: Endpoint) -> str:
    """A key is inherited only by the service that it was issued for, or by a proxy on this computer."""
    keys = [settings.worker_api_key]
    if endpoint.is_openrouter or (endpoint.is_local and settings.worker_base_url):
        keys.append(settings.openrouter_api_key)
    if endpoint.origin == _origin(settings.embed_base_url):
        keys.append(settings.embed_api_key)
    return next((key.get_secret_value() for key in keys if key.get_secret_value()), "")


def _origin(url: str) -> str:
    """Blank for a URL that cannot be used."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}" if usable else ""
