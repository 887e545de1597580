"""Download a model's files with Hugging Face's own client, under the user's network settings.

That client, and the native library that fetches its large files, take a proxy from the environment only.
So it runs in a child process, which this module is too, and the host program's environment stays as it is.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence

import huggingface_hub

from webspace import urls
from webspace.errors import WebspaceError
from webspace.settings import Network

_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


def download_first(name: str, files: Sequence[str], network: Network, hint: str) -> None:
    """Put the first of these files that the model has into the client's cache. It shows its own progress."""
    host = urls.host(huggingface_hub.constants.ENDPOINT)
    if network.only_allowed_hosts and host not in network.allowed_hosts:
        advice = f"Add {host} to network.allowed_hosts, or name a folder as the model."
        raise WebspaceError("ssrf_blocked", f"{host} is not an allowed host.", advice)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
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
