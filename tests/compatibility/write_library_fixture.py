"""Wrote format-1-library.tar.gz when run with the first release. An existing fixture is never rewritten."""

import os
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from loopback import HTML, Site, article

import webspace

LIBRARY = """
@article{lind2021, title = {Terns of the Arctic}, author = {Lind, Ada and {Mayo Clinic}}, year = 2021,
  journal = {Polar Biology}, doi = {10.5555/terns.21}, url = {BASE/terns}, keywords = {birds}}
@inproceedings{8578166, title = {Counting gulls by drone}, author = {Ek, Bo}, year = 2018, url = {BASE/gulls}}
@book{holm1999, title = {Harbours of the North}, author = {Holm, Eva}, year = 1999, annote = {On loan.}}
@techreport{survey2020, title = {Seabed survey}, author = {Berg, Jon}, year = 2020,
  file = {Full Text PDF:files/7/survey.pdf:application/pdf}}
"""
SAVED_PAGE = """From: <Saved by Blink>
Snapshot-Content-Location: https://harbour.example/dues
Subject: Harbour dues
Date: Tue, 3 Mar 2026 10:00:00 -0000
MIME-Version: 1.0
Content-Type: multipart/related; type="text/html"; boundary="B"

--B
Content-Type: text/html
Content-Location: https://harbour.example/dues

PAGE
--B--
"""


def pdf(line):
    content = f"BT /F 10 Tf 72 700 Td ({line}) Tj ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}/Contents 4 0 R>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    )
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def import_library(space, site, folder):
    site.serve("/terns", article("Terns of the Arctic", "Arctic terns fly 71,000 kilometres in a year."))
    site.serve("/gulls", article("Counting gulls by drone", "The drone counted 412 gulls on the roof."))
    (folder / "files/7").mkdir(parents=True)
    (folder / "files/7/survey.pdf").write_bytes(pdf("The channel is nine metres deep at low water."))
    (folder / "library.bib").write_text(LIBRARY.replace("BASE", site.base))
    space.import_sources(folder / "library.bib", tags=["library"])
    space.edit("lind2021", volume="44", pages="201-209")
    space.tag("lind2021", ["migration"], note="Read the methods again.")


def add_files(space, folder):
    (folder / "bylaws.pdf").write_bytes(pdf("No vessel may anchor within the fairway."))
    page = article("Harbour dues", "A yacht pays 18 pounds a night.")
    (folder / "dues.mhtml").write_text(SAVED_PAGE.replace("PAGE", page))
    space.add([folder / "bylaws.pdf", folder / "dues.mhtml"])


def sign_in(space, site):
    form = "<title>Sign in</title><form method=post action=/login><input type=password name=p><button>Go"

    def login(request):
        if request.body:
            return 303, {"Location": "/minutes", "Set-Cookie": "sid=abc123; HttpOnly; Path=/"}, ""
        return 200, HTML, form

    site.serve("/minutes", article("Minutes", "The committee voted to dredge the harbour."))
    steps = [{"fill": "input[type=password]", "value": "tide-pool-77"}, {"click": "Go"}]
    with webspace.Space(None, allow_hosts=[site.host]) as nowhere:
        nowhere.browse(site.serve("/login", login), actions=steps)
    assert space.browse(f"{site.base}/minutes").signed_in


def fill(space, site, folder):
    import_library(space, site, folder)
    add_files(space, folder)
    feed = article("Notices", "The north quay is closed until May.")
    notices = space.fetch(site.serve("/notices?feed_token=Zk3p9QwLx7Tb2Vn8Rr5c", feed))
    sign_in(space, site)
    (space.path / "notes.md").write_text(
        "Arctic terns fly 71,000 kilometres in a year [@lind2021].\n\n"
        "The drone counted 412 gulls on the roof [@8578166].\n\n"
        f"{space.cite(notices.id, 'The north quay is closed until May.')}\n\n"
        f"{space.cite(f'{site.base}/minutes', 'The committee voted to dredge the harbour.')}\n\n"
        f"{space.cite('https://harbour.example/dues', 'A yacht pays 18 pounds a night.')}\n"
    )
    space.export(keys="id", output=space.path / "by-id.bib")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as name,
        tarfile.open(Path(__file__).with_name("format-1-library.tar.gz"), "x:gz") as archive,
    ):
        folder = Path(name)
        os.environ |= {"WEBSPACE_HOME": f"{folder}/home", "GIT_CONFIG_GLOBAL": os.devnull}
        os.environ["WEBSPACE_NETWORK_ONLY_ALLOWED_HOSTS"] = "1"
        site = Site()
        with webspace.Space.create(folder / "library", allow_hosts=[site.host]) as space:
            fill(space, site, folder)
        archive.add(folder / "library", "library", filter=anonymous)
