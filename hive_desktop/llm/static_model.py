"""The built-in embedding model: WordLlama's table, with one vector for each token. It knows English best."""

import functools
import importlib.metadata
import re
import threading

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

# Only these two files of the package are used. Its code sets up logging and can download.
_TABLE = "wordllama/weights/l2_supercat_256.safetensors"
_TOKENIZER = "wordllama/tokenizers/l2_supercat_tokenizer_config.json"
_ROWS_AT_ONCE = 1000
_STEPS_PER_UNIT = 16
"""For int8, which halves the table and is far quicker to add up than float16. Its values lie within ±8."""
_WORD = re.compile(r"[^\W\d_]+")
_TOKENS_PER_ENGLISH_WORD = 1.25
_WEIGHT, _MIN_SIMILARITY = 0.12, 0.2


class StaticModel:
    """A text's vector is the sum of its tokens' vectors."""

    batch_size = 256

    def __init__(self) -> None:
        package = importlib.metadata.distribution("wordllama")
        tokenizer = Tokenizer.from_file(str(package.locate_file(_TOKENIZER)))
        tokenizer.truncation = tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._tokenizing = threading.Lock()
        """It keeps another cache, of about 7 MB, for each thread that uses it at the same time."""
        with safe_open(str(package.locate_file(_TABLE)), "numpy") as file:
            weights = file.get_slice("embedding.weight")
            self._table = np.empty(weights.get_shape(), np.int8)
            for start in range(0, len(self._table), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                self._table[rows] = np.rint(weights[rows].astype(np.float32) * _STEPS_PER_UNIT).clip(
                    -127, 127
                )

    def passages(self, texts: list[str]) -> NDArray[np.float32]:
        return np.stack([self.query(text) for text in texts])

    def query(self, text: str) -> NDArray[np.float32]:
        return np.asarray(self._table[self._tokens(text)].sum(axis=0, dtype=np.int32), np.float32)

    def trust(self, query: str) -> tuple[float, float]:
        """A word that it has no token for, as in another language, is spelled out in pieces that mean little."""
        words = _WORD.findall(query)
        known = min(1, _TOKENS_PER_ENGLISH_WORD * len(words) / max(1, len(self._tokens(" ".join(words)))))
        return _WEIGHT * known, _MIN_SIMILARITY / known if known else 1

    def _tokens(self, text: str) -> list[int]:
        # A word has its own token only after a space.
        spaced = " ".join(text.split())
        with self._tokenizing:
            return list(self._tokenizer.encode(spaced, add_special_tokens=False).ids)


@functools.cache
def shared_model() -> StaticModel:
    """One for all vaults."""
    return StaticModel()
