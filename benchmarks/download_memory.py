"""Peak memory of `webspace download` on a large file from loopback. Exits with 1 above 150 MB.

python benchmarks/download_memory.py [--megabytes 1024]
"""

import argparse
import hashlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

WEBSPACE = str(Path(sys.executable).with_name("webspace"))
BLOCK = os.urandom(1 << 20)
LIMIT_MB = 150


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    blocks = parser.parse_args().megabytes
    sent = hashlib.sha256()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(blocks * len(BLOCK)))
            self.end_headers()
            for _ in range(blocks):
                sent.update(BLOCK)
                self.wfile.write(BLOCK)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        url = f"http://127.0.0.1:{server.server_port}/big.bin"
        command = [WEBSPACE, "download", url, f"{folder}/big.bin", "--allow-host", "127.0.0.1", "--json"]
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=folder, env=os.environ | {"WEBSPACE_HOME": folder}, capture_output=True, check=True
        )
        seconds = time.perf_counter() - start
    is_intact = json.loads(done.stdout)["sha256"] == sent.hexdigest()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{blocks:,} MB in {seconds:.1f} s; peak memory {peak / 1e6:.0f} MB; bytes intact: {is_intact}")
    return 0 if is_intact and peak / 1e6 < LIMIT_MB else 1


if __name__ == "__main__":
    sys.exit(main())
