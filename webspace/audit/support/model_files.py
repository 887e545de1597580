"""Find the files of the entailment model that `audit.model` names, without importing torch."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from webspace import urls
from webspace.errors import WebspaceError
from webspace.settings import Network

RECOMMENDED = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
WHAT_IT_NEEDS = (
    f"audit.model must name an entailment model that has model.safetensors, such as {RECOMMENDED}. "
    "Unset it to judge by words alone."
)
_PACKAGES = ("huggingface_hub", "torch", "transformers")
#: Nothing else is downloaded: no code, and no pickled weights.
_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")


class ModelFiles(NamedTuple):
    folder: Path
    #: Changes when the files do, so that one model's answers are never taken for another's.
    id: str


def find_model(name: str, network: Network | None) -> ModelFiles:
    """With `network`, a model that is not on this machine is downloaded first."""
    if not all(map(find_spec, _PACKAGES)):
        hint = "In webspace's folder, run: pip install '.[nli]'"
        raise WebspaceError("missing_extra", "audit.model needs the `nli` extra.", hint)
    from webspace.net import hub

    paths = []
    for file in _FILES:
        if network and not hub.folder(name) and not hub.on_disk(name, file):
            hub.download_first(name, [file], network, WHAT_IT_NEEDS)
        path = hub.on_disk(name, file)
        if path is None:
            raise WebspaceError("model_error", f"The model {name} has no {file}.", WHAT_IT_NEEDS)
        paths.append(path)
    states = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return ModelFiles(paths[-1].parent, urls.name_id(repr(states)))
