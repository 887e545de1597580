"""Writes format-N.tar.gz, once for each new format. An existing fixture is never rewritten."""

import os
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from loopback import Site, article

import webspace
from webspace.store.layout import FORMAT


def fill(space, site):
    fares = site.serve("/fares", article("Fares", "A single crossing costs 4 pounds."))
    space.fetch(fares)
    citation = space.cite(fares, "A single crossing costs 4 pounds.")
    site.serve("/fares", article("Fares", "A single crossing costs 5 pounds."))
    space.fetch(fares, force=True)
    space.tag(fares, ["money"], note="Check each spring.")
    space.fetch(site.serve("/prices", "", 301, {"Location": "/fares"}))
    tides = site.serve(
        "/tides", article("潮汐表", "明日の満潮は午前六時です。", "<p id=low>Low water is at noon.</p>")
    )
    space.fetch(tides)
    space.fetch(tides, selector="#low")
    space.remove(space.fetch(site.serve("/old", article("Old timetable"))).id)
    closed = site.serve("/kiosk", article("Kiosk"))
    space.fetch(closed)
    site.serve("/kiosk", "", 404)
    space.refresh([closed])
    sheet = site.serve("/berths.csv", "berth,depth\nNorth quay,7\n", headers={"Content-Type": "text/csv"})
    space.download(sheet, section="source")
    second = space.cite(tides, "明日の満潮は午前六時です。")
    (space.path / "notes.md").write_text(f"{citation}\n\n{second}\n")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(Path(__file__).with_name(f"format-{FORMAT}.tar.gz"), "x:gz") as archive,
    ):
        os.environ |= {"WEBSPACE_HOME": f"{folder}/home", "GIT_CONFIG_GLOBAL": os.devnull}
        site = Site()
        settings = {"fetch.browser": "never"}
        with webspace.Space.create(
            Path(folder, "harbour"), allow_hosts=[site.host], settings=settings
        ) as space:
            fill(space, site)
        archive.add(Path(folder, "harbour"), "harbour", filter=anonymous)
