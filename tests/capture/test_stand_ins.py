"""What must never be stored as a page, and what only looks like it."""

import pytest
from loopback import article, long_article

from spaces import fails_with, rows, snapshot

CHALLENGE = """<!doctype html><html><head><title>Just a moment...</title></head><body>
<h1>example.org</h1><p>Verifying you are human. This may take a few seconds.</p></body></html>"""
SHELL = """<!doctype html><html><title>App</title><body><div id=root></div>
<noscript>You need to enable JavaScript to run this app.</noscript>
<script src=app.js></script></body></html>"""
STAND_INS = {
    "challenge": CHALLENGE,
    "empty_page": SHELL,
    "error_page": "<html><title>404 Not Found</title><h1>Not Found</h1><p>No such page.</p></html>",
    "pdf_blocked": b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>",
    "binary_blocked": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + b"sheet " * 100,
}


@pytest.mark.parametrize("code", STAND_INS)
def test_a_stand_in_is_not_stored_and_replaces_nothing(site, space, code):
    with fails_with(code):
        space.fetch(site.serve("/new", STAND_INS[code]))
    assert rows(space.path) == []
    url = site.serve("/page", article())
    space.fetch(url)
    before = snapshot(space.path / "source")
    site.serve("/page", STAND_INS[code])
    with fails_with(code):
        space.fetch(url, force=True)
    assert snapshot(space.path / "source") == before


def test_a_sign_in_form_does_not_stand_for_the_page(site, space):
    site.serve("/login", "<html><title>Sign in</title><p>Members only.<form><input type=password></form>")
    with fails_with("login_required"):
        space.fetch(site.serve("/page", "", 302, {"Location": "/login"}))
    assert space.fetch(site.base + "/login").status == "new"


def test_a_page_that_shrank_waits_for_the_user(site, space):
    url = site.serve("/", long_article())
    space.fetch(url)
    site.serve("/", article("A long read", "Subscribe to go on reading."))
    with fails_with("held_back"):
        space.fetch(url, force=True)
    assert space.fetch(url, accept=True).status == "changed"


@pytest.mark.parametrize(
    "html",
    [
        "<html><title>Status</title><p>All ferries run today.</p></html>",
        "<html><body>No article here, just words.</body></html>",
        article("Just a moment...", *['Such pages say "Verifying you are human" and run a script. ' * 5] * 5),
        article("Why sites ask", 'The page said "verify you are human", so I wrote about it.'),
    ],
)
def test_honest_pages_are_stored(site, space, html):
    assert space.fetch(site.serve("/", html)).status == "new"


@pytest.mark.parametrize("body", [b"text\0with\0NULs" * 50, bytes(range(1, 256)) * 40, b"\x89PNG\r\n\x1a\n"])
def test_content_decides_what_is_binary(site, space, body):
    with fails_with("binary_blocked") as caught:
        space.fetch(site.serve("/", body, headers={"Content-Type": "text/plain"}))
    assert "webspace download" in caught.value.hint


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("media_type", ["text/html", "text/plain"])
@pytest.mark.parametrize(
    ("charset", "sentence"),
    [
        ("shift_jis", "本日の満潮は正午ごろで、港の事務所が時刻表を配っています。"),
        ("big5", "今天的滿潮在中午，港口辦公室會發放時刻表給所有的旅客。"),
        ("gbk", "今天的满潮在中午，港口办公室会发放时刻表给所有的旅客。"),
        ("utf-16", "High water is at noon, or 正午."),
    ],
)
def test_legacy_encodings_are_text(site, space, charset, sentence, media_type, declared):
    text = f"<html><body>{f'<p>{sentence}</p>' * 200}" if media_type == "text/html" else f"{sentence}\n" * 200
    headers = {"Content-Type": media_type + (f"; charset={charset}" if declared else "")}
    assert sentence in space.fetch(site.serve("/", text.encode(charset), headers=headers)).text


def test_a_page_called_binary_is_still_a_page(site, space):
    url = site.serve("/", article(), headers={"Content-Type": "application/pdf"})
    assert space.fetch(url).title == "Tide tables"
