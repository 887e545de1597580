"""Time and peak memory of `webspace fetch --timeout 10` on servers that misbehave, without the browser.

python benchmarks/hostile_servers.py
"""

import json
import tempfile
from pathlib import Path

from harness import WEBSPACE, Site, isolate, new_space, watch
from net.test_hostile_servers import FAULTS, HEAD, bomb, sends

GZIP = HEAD + b"Content-Encoding: gzip\r\n\r\n"
SERVERS = {name: make for name, (_, make) in FAULTS.items()} | {
    f"sends a bomb of {filler.decode()}": lambda _, filler=filler: sends(GZIP + bomb(filler, 2000))
    for filler in (b"<p>All work and no play.</p>", b"<p>a", b"<div>", b"<a href=x>y</a>", b"<b>a<i>")
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        site = Site()
        for number, (name, make) in enumerate(SERVERS.items()):
            fetch = (WEBSPACE, "--space", new_space(Path(scratch, str(number))), "fetch", "--json")
            with tempfile.TemporaryFile() as output:
                url = site.serve("/page", make(site))
                used = watch(*fetch, "--timeout", "10", "--browser", "never", url, output=output)
                output.seek(0)
                result = json.load(output)
            ending = result["error"]["code"] if "error" in result else result["status"]
            print(f"{name:45} {ending:20} {used.seconds:5.1f} s {used.megabytes:5.0f} MB", flush=True)
