"""A sentence embedding model in ONNX form, from a folder or from Hugging Face. Needs the `meaning` extra."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path

import huggingface_hub
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from webspace import urls
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.net import hub
from webspace.settings import Network

_TOKENIZER = "tokenizer.json"
# The first of these that the model has is used. The quantized one is a quarter of the size, and faster.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_MOST_UNKNOWN = 0.1
_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_LEAST_CHARACTERS = 1500
_WHAT_IT_NEEDS = f"find.model must name a sentence embedding model with {_TOKENIZER} and onnx/model.onnx."


class Embedder:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        #: Tells this model's vectors from another's.
        self.id = urls.name_id(f"{weights.resolve()} {weights.stat().st_size} {weights.stat().st_mtime_ns}")
        options = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self.embed("A first text shows whether the model works.")
        except Exception as error:  # both libraries raise plain Exception
            raise WebspaceError(
                "model_error", f"{weights} cannot be used: {error}", _WHAT_IT_NEEDS
            ) from error

    def embed(self, text: str) -> NDArray[np.float32]:
        """The mean of the text's token vectors, scaled to length 1."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {one.name: given[one.name] for one in self._session.get_inputs()})[0]
        mean = tokens[0].mean(axis=0)
        vector: NDArray[np.float32] = mean / np.linalg.norm(mean, axis=0)
        return vector

    def can_read(self, text: str) -> bool:
        """False for text in a script that the model was not made for, such as Chinese for an English one."""
        if _HAN_OR_KANA.search(text) and not self._knows_han_and_kana:
            return False
        tokens = self._tokenizer.encode(text, add_special_tokens=False).tokens
        return sum(token in ("[UNK]", "<unk>") for token in tokens) <= _MOST_UNKNOWN * len(tokens)

    @functools.cached_property
    def _knows_han_and_kana(self) -> bool:
        """An English model knows a few hundred of the characters, enough to spell a short query."""
        return len(set(_HAN_OR_KANA.findall("".join(self._tokenizer.get_vocab())))) >= _LEAST_CHARACTERS


def load(name: str) -> Embedder:
    """The model in a folder, or one that has been downloaded. This never uses the network."""
    tokenizer = _on_disk(name, _TOKENIZER)
    weights = next(filter(None, (_on_disk(name, file) for file in _WEIGHTS)), None)
    if tokenizer and weights:
        return _loaded(tokenizer, weights)
    if _folder(name):
        raise WebspaceError("invalid_config", f"{name} holds no model.", _WHAT_IT_NEEDS)
    raise WebspaceError("model_error", f"{name} is not downloaded.", Hint(Command("embed"), " gets it."))


def download(name: str, network: Network) -> None:
    """Get a model from Hugging Face into that client's own cache, unless it is on this machine already."""
    if _folder(name) or (_on_disk(name, _TOKENIZER) and any(_on_disk(name, file) for file in _WEIGHTS)):
        return
    for choices in ([_TOKENIZER], _WEIGHTS):
        hub.download_first(name, choices, network, _WHAT_IT_NEEDS)


@functools.lru_cache(1)
def _loaded(tokenizer: Path, weights: Path) -> Embedder:
    return Embedder(tokenizer, weights)


def _folder(name: str) -> Path | None:
    """Only a full path names a folder. A relative one could be met by a folder that came with a space."""
    path = Path(name).expanduser()
    return path if path.is_absolute() else None


def _on_disk(name: str, file: str) -> Path | None:
    if folder := _folder(name):
        return folder / file if (folder / file).is_file() else None
    try:
        cached = huggingface_hub.try_to_load_from_cache(name, file)
    except ValueError:
        message = f"find.model is {name!r}, which is neither a name on Hugging Face nor a full path."
        raise WebspaceError("invalid_config", message, "Try Xenova/all-MiniLM-L6-v2.") from None
    return Path(cached) if isinstance(cached, str) else None
