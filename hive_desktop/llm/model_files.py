"""Finding a model's files, in a folder or on the Hugging Face hub."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hive_desktop.base.errors import Unavailable

STRONGER_MODEL = "Xenova/all-MiniLM-L6-v2"
"""The one that Settings offers."""

Downloading = Callable[[int, int], None]
"""Is told the bytes done and in all."""


def model_file(name: str, choices: tuple[str, ...], downloading: Downloading) -> str:
    """The first of `choices` that the model has."""
    if (folder := Path(os.path.expanduser(name))).is_dir():
        found = next((str(folder / choice) for choice in choices if (folder / choice).is_file()), None)
    elif folder.is_absolute():
        raise Unavailable(f"There is no folder '{name}'.", "Correct the setting semantic_model.")
    else:
        found = _from_hub(name, choices, downloading)
    if found is None:
        raise Unavailable(f"'{name}' has no {' or '.join(choices)}.", "Name a model with ONNX weights.")
    return found


def _from_hub(name: str, choices: tuple[str, ...], downloading: Downloading) -> str | None:
    """The hub is not contacted once the model is in its cache."""
    import huggingface_hub
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False)  # A windowed program has no standard error.
            super().__init__(**options)

        def display(self, *_: Any, **__: Any) -> None:
            downloading(int(self.n), int(self.total or 0))

    for choice in choices:
        if isinstance(cached := huggingface_hub.try_to_load_from_cache(name, choice), str):
            return cached
    for choice in choices:
        try:
            return str(huggingface_hub.hf_hub_download(name, choice, tqdm_class=Reporter))
        except RemoteEntryNotFoundError:
            continue
    return None
