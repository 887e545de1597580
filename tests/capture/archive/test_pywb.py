"""A real archive: pywb, which has an environment of its own because of its licence and its old pins."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from loopback import HTML, article
from programs import need

import webspace
from spaces import fails_with

URL = "http://news.example/2015/tide-tables"
COPIES = [
    (
        URL,
        "2015-03-04",
        "200 OK",
        HTML,
        article("Tides", "In 2015 the tide came to <a href='/ft'>15 feet</a>."),
    ),
    (URL, "2019-03-04", "200 OK", HTML, article("Tides", "In 2019 the tide came to 19 feet.")),
    (URL, "2022-03-04", "200 OK", HTML, "<title>Just a moment...</title><p>Verifying you are human.</p>"),
    (URL, "2023-03-04", "301 Moved", {"Location": "http://news.example/"}, ""),
    (URL, "2024-03-04", "404 Not Found", HTML, "no"),
    ("http://news.example/", "2023-03-04", "200 OK", HTML, article("The front page")),
    ("http://news.example/old/name", "2015-03-04", "301 Moved", {"Location": URL}, ""),
]
# `wayback` cannot say which port it was given, so its application is served from here.
SERVE = """
from gevent import monkey; monkey.patch_all()
from gevent.pywsgi import WSGIServer
from pywb.apps.frontendapp import FrontEndApp
server = WSGIServer(("127.0.0.1", 0), FrontEndApp(), log=None)
server.start()
print("port", server.server_port, flush=True)
server.serve_forever()
"""


@pytest.fixture(scope="module")
def pywb(tmp_path_factory):
    manager, folder = Path(need("wb-manager")), tmp_path_factory.mktemp("pywb")
    python = manager.with_name("python")
    writer = [python, Path(__file__).with_name("write_warc.py"), "copies.warc.gz"]
    subprocess.run(writer, cwd=folder, input=json.dumps(COPIES).encode(), check=True)
    for arguments in (["init", "web"], ["add", "web", "copies.warc.gz"]):
        subprocess.run([manager, *arguments], cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([python, "-c", SERVE], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(found[1] for line in server.stdout if (found := re.match(r"port (\d+)", line)))
            yield f"http://127.0.0.1:{port}/web/"
        finally:
            server.kill()


@pytest.fixture
def space(tmp_path, web, pywb):
    webspace.Space.create(tmp_path / "space").close()
    with webspace.Space(tmp_path / "space", settings={"archive.url": pywb}) as opened:
        yield opened


def test_the_nearest_copy_has_its_own_links_and_no_toolbar(space):
    page = space.fetch(URL, archived="2014")
    assert (page.url, page.archived_at) == (URL, "2015-03-04T12:00:00Z")
    assert "[15 feet](http://news.example/ft)" in page.text


def test_the_newest_good_copy_lies_behind_an_error_a_redirect_home_and_a_bot_check(space):
    assert "In 2019" in space.fetch(URL, archived=True).text


def test_an_archived_redirect_is_followed(space, web):
    assert ("In 2015" in space.fetch("http://news.example/old/name", archived=True).text, web.site.hits) == (
        True,
        [],
    )


def test_never_archived(space):
    with fails_with("never_archived"):
        space.fetch("http://news.example/invented", archived=True)


def test_doctor_tries_it(space, pywb):
    settings = {"archive.url": pywb, "doctor.page_url": URL, "browser.path": "absent"}
    with webspace.Space(space.path, settings=settings) as opened:
        assert {check.name: check.status for check in opened.doctor(online=True).checks}["archive"] == "ok"
