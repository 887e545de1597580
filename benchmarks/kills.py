"""Kill `webspace fetch` and its children at random moments, then see that nothing reported is lost.

    python benchmarks/kills.py [--kills 200] [--seed 1]

The pages change from run to run, so most writes replace a version. Each kill comes after the
first write has begun. No repair is run in between.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from harness import HTML, WEBSPACE, Site, article, isolate, new_space, paragraphs

import webspace
from spaces import assert_sound, git, rows


def run(root, addresses, patience):
    """The results that were printed, and the time from the first write to the end. None is no kill."""
    command = [WEBSPACE, "--space", root, "fetch", "--force", "--json", *addresses]
    raw = root / "logs/raw"
    raw.mkdir(exist_ok=True)
    untouched = raw.stat().st_mtime_ns
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        while raw.stat().st_mtime_ns == untouched and process.poll() is None:
            time.sleep(0.001)
        started = time.perf_counter()
        with suppress(subprocess.TimeoutExpired):
            process.wait(patience)
        if killed := process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        printed = [json.loads(line) for line in process.stdout if line.endswith(b"\n")]
    assert killed or process.returncode == 0, printed
    assert not any("error" in result for result in printed), printed
    return printed, killed, time.perf_counter() - started


def main(root, kills, rng):
    site, edition, reported, done = Site(), 0, [], 0

    def page(hit):
        return 200, HTML, article(hit.path, f"Edition {edition}.", *paragraphs(f"{hit.path}{edition}"))

    site.serve("/page", page)
    addresses = [f"{site.base}/page?{number}" for number in range(60)]
    usual: dict[int, float] = {}
    while done < kills:
        edition += 1
        count = rng.choice((1, 6))
        # Some runs are left to finish, so that a kill meets both a tidy space and what the last one left.
        patience = rng.uniform(0, usual[count]) if count in usual and rng.random() < 0.65 else None
        printed, killed, seconds = run(root, rng.sample(addresses, count), patience)
        reported += [(result["id"], result["text"]) for result in printed]
        done += killed
        if patience is None:
            usual[count] = min(seconds, 1.2 * usual.get(count, seconds))
    run(root, [f"{site.base}/page?last"], None)
    assert_sound(root)
    git(root, "fsck", "--no-dangling")
    with webspace.Space.open(root) as space:
        assert not space.check().failed
        versions = [row for row in rows(root) if "blob" in row]
        texts = {(row["id"], space.read(row["id"], at=row["blob"], all=True).text) for row in versions}
    stored = {(source_id, text.strip()) for source_id, text in texts}
    lost = sum((source_id, text.strip()) not in stored for source_id, text in reported)
    print(
        f"{done} kills: {lost} of {len(reported)} reported captures lost; {len(versions)} versions read back"
    )
    return lost > 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        raise SystemExit(main(new_space(Path(scratch, "space")), options.kills, random.Random(options.seed)))
