"""Download a model's files with Hugging Face's own client, under the user's network settings.

That client, and the native library that fetches its large files, take a proxy from the environment only.
So it runs in a child process, which this module is too, and the host program's environment stays as it is.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import huggingface_hub

from webspace import urls
from webspace.errors import WebspaceError
from webspace.settings import Network

_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


def folder(name: str) -> Path | None:
    """Only a full path names a folder. A relative one could be met by a folder that came with a space."""
    path = Path(name).expanduser()
    return path if path.is_absolute() else None


def on_disk(name: str, file: str) -> Path | None:
    """A model's file, in its folder or in the client's cache. This never uses the network."""
    if own := folder(name):
        return own / file if (own / file).is_file() else None
    try:
        cached = huggingface_hub.try_to_load_from_cache(name, file)
    except ValueError:
        message = f"The model {name!r} is neither a name on Hugging Face nor a full path."
        raise WebspaceError("invalid_config", message, "See docs/settings.md.") from None
    return Path(cached) if isinstance(cached, str) else None


def download_first(name: str, files: Sequence[str], network: Network, hint: str) -> None:
    """Put the first of these files that the model has into the client's cache. It shows its own progress."""
    host = urls.host(huggingface_hub.constants.ENDPOINT)
    if network.only_allowed_hosts and host not in network.allowed_hosts:
        advice = f"Add {host} to network.allowed_hosts, or name a folder as the model."
        raise WebspaceError("ssrf_blocked", f"{host} is not an allowed host.", advice)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    environment["HF_HUB_DISABLE_TELEMETRY"] = "1"
    if proxy := network.proxy.strip():
        environment |= dict.fromkeys(_PROXY_VARIABLES, proxy if "://" in proxy else f"http://{proxy}")
    # -P keeps it from importing out of the working folder, which may be a cloned space.
    command = [sys.executable, "-P", "-m", __name__, name, *files]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, errors="replace")
    if done.returncode:
        why = done.stdout.strip().rpartition("\n")[2]
        message = f"{name} could not be downloaded from {host}: {why}"
        raise WebspaceError("model_error", message, f"Check the connection. {hint}")


def _main(name: str, *files: str) -> int:
    for file in files:
        try:
            huggingface_hub.hf_hub_download(name, file)
        except Exception as error:  # noqa: BLE001 (the client also passes on its HTTP library's errors)
            sys.stdout.write(str(error).partition("\n")[0] + "\n")
        else:
            return 0
    return 1


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
