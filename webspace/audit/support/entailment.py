"""Run an entailment model with torch. Needs the `nli` extra, and takes seconds to import."""

from __future__ import annotations

import functools
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
import transformers

from webspace.audit.support.features import Entailment
from webspace.audit.support.model_files import WHAT_IT_NEEDS
from webspace.errors import WebspaceError
from webspace.terminal import one_line

_MAX_TOKENS = 512
#: A batch has at most so many tokens, with its padding. On a CPU, this keeps the process under 2 GB.
_CPU_BATCH, _GPU_BATCH = 1024, 8192

#: The evidence, and the claim.
Pair = tuple[str, str]


class EntailmentModel:
    def __init__(self, folder: Path) -> None:
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        # A tokenizer cannot be used by two threads at once, and two batches would take twice the memory.
        self._lock = threading.Lock()
        with _as_model_error(folder), _without_progress_bars():
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, local_files_only=True, trust_remote_code=False
            )
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder,
                local_files_only=True,
                trust_remote_code=False,
                use_safetensors=True,
                dtype=_number_type(self._device),
                output_loading_info=True,
            )
            # transformers would fill them with random numbers.
            if loading["missing_keys"]:
                raise ValueError(f"its weights lack {min(loading['missing_keys'])}")
            self._labels = {label.lower(): int(number) for number, label in model.config.id2label.items()}
            if "entailment" not in self._labels:
                raise ValueError('none of its labels is "entailment"')
            self._model = model.to(self._device).eval()
        self._folder = folder

    def read(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Entailment]]:
        """Each pair with its answer, a batch at a time. Pairs of like length go together."""
        most = _CPU_BATCH if self._device.type == "cpu" else _GPU_BATCH
        lengths = {pair: self._tokens([pair])["input_ids"].shape[1] for pair in pairs}
        waiting = sorted(lengths, key=lengths.__getitem__, reverse=True)
        while waiting:
            count = most // lengths[waiting[0]]
            batch, waiting = waiting[:count], waiting[count:]
            yield from zip(batch, self._answers(batch), strict=True)

    def _tokens(self, pairs: Sequence[Pair]) -> transformers.BatchEncoding:
        premises, claims = map(list, zip(*pairs, strict=True))
        with self._lock, _as_model_error(self._folder):
            tokens: transformers.BatchEncoding = self._tokenizer(
                premises,
                claims,
                padding=True,
                truncation=True,
                max_length=_MAX_TOKENS,
                # A page that has "[SEP]" in it must not end the evidence there.
                split_special_tokens=True,
                return_tensors="pt",
            )
        return tokens

    def _answers(self, pairs: Sequence[Pair]) -> list[Entailment]:
        tokens = self._tokens(pairs)
        with self._lock, _as_model_error(self._folder), torch.inference_mode():
            rows = self._model(**tokens.to(self._device)).logits.float().softmax(-1).tolist()
        named = ({label: row[number] for label, number in self._labels.items()} for row in rows)
        return [Entailment(chances["entailment"], chances.get("contradiction", 0.0)) for chances in named]


@functools.lru_cache(1)
def load(folder: Path, model_id: str) -> EntailmentModel:
    """`model_id` is there so that a model whose files have changed is loaded again."""
    return EntailmentModel(folder)


def _number_type(device: torch.device) -> torch.dtype:
    """bfloat16 takes half the time on a CPU that has it, and many times longer on one that does not."""
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return torch.bfloat16
    return torch.float32


@contextmanager
def _as_model_error(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # safetensors and tokenizers raise plain Exception
        message = f"The model in {folder} cannot be used: {one_line(str(error), 300)}"
        raise WebspaceError("model_error", message, WHAT_IT_NEEDS) from error


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    """transformers draws one as it loads, even if stderr is not a terminal."""
    before = transformers.logging.set_tqdm_hook(
        lambda make, args, options: make(*args, **options | {"disable": True})
    )
    try:
        yield
    finally:
        transformers.logging.set_tqdm_hook(before)
