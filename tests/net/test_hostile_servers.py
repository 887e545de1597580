"""Each ends in a named error or a marked cut, and leaves a good capture as it was."""

import gzip
import zlib

import pytest
from loopback import HTML, article, long_article

from spaces import fails_with, snapshot

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
PAGE = long_article("Changed").encode()


def sends(data):
    def route(handler):
        handler.wfile.write(data)

    return route


def drips(site, first):
    def route(handler):
        handler.wfile.write(first)
        while not site.closing.wait(0.05):
            handler.wfile.write(b"x")

    return route


def hangs(site):
    return lambda _: site.closing.wait() and None


def refreshes_onward(handler):
    return 200, HTML, f'<html><meta http-equiv=refresh content="0;url=/page?{len(handler.path) * "x"}">'


def bomb(filler, megabytes):
    packer = zlib.compressobj(wbits=31)
    block = filler * (2**20 // len(filler))
    start = packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)
    return start + (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes


FAULTS = {
    "drips the body": ("timeout", lambda site: drips(site, HEAD + b"\r\n" + PAGE)),
    "drips the headers": ("timeout", lambda site: drips(site, HEAD + b"X-Slow: ")),
    "hangs": ("timeout", hangs),
    "says nothing": ("network_error", lambda _: sends(b"")),
    "is not HTTP": ("network_error", lambda _: sends(b"SSH-2.0-OpenSSH\r\n\r\n")),
    "promises more": ("network_error", lambda _: sends(HEAD + b"Content-Length: 9999999\r\n\r\n" + PAGE)),
    "stops between chunks": (
        "network_error",
        lambda _: sends(HEAD + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(PAGE), PAGE)),
    ),
    "cuts the gzip stream": (
        "network_error",
        lambda _: sends(HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)[:-40]),
    ),
    "closes early with no length": ("held_back", lambda _: sends(HEAD + b"\r\n" + PAGE[:-9000])),
    "promises less": (
        "held_back",
        lambda _: sends(HEAD + b"Content-Length: %d\r\n\r\n" % (len(PAGE) - 9000) + PAGE),
    ),
    "loops": ("too_many_redirects", lambda _: lambda _: (302, {"Location": "/page"}, "")),
    "loops by meta refresh": ("too_many_redirects", lambda _: refreshes_onward),
    "sends a text bomb": (
        "held_back",
        lambda _: sends(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + bomb(b"all work\n", 2000)),
    ),
    "sends a bomb of zeros": (
        "binary_blocked",
        lambda _: sends(HEAD + b"Content-Encoding: gzip\r\n\r\n" + bomb(b"\0", 2000)),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_good_capture_survives_a_server_that(site, space, fault):
    url = site.serve("/page", long_article())
    space.fetch(url)
    before = snapshot(space.path / "source")
    code, make_route = FAULTS[fault]
    site.serve("/page", make_route(site))
    with fails_with(code):
        space.fetch(url, force=True, timeout=1 if code == "timeout" else 60)
    assert snapshot(space.path / "source") == before


def test_a_bomb_is_cut_after_decompression_and_marked(site, space):
    headers = {"Content-Type": "text/plain", "Content-Encoding": "gzip"}
    page = space.fetch(site.serve("/", bomb(b"all work\n", 2000), headers=headers))
    stored = (space.path / page.file).read_text()
    assert stored.endswith("[truncated: body exceeded 5MB]\n")
    assert "[truncated: source exceeded 2MB]" in stored
    assert len(stored) <= 2 * 2**20


def test_a_page_that_never_had_an_end_tag_can_still_change(site, space):
    url = site.serve("/", article().removesuffix("</body></html>"))
    space.fetch(url)
    site.serve("/", article("Tide tables", "Now it says another thing.").removesuffix("</body></html>"))
    assert space.fetch(url, force=True).status == "changed"


def test_plain_text_that_stops_short_does_not_replace_the_whole(site, space):
    text = "".join(f"Line {n} of the timetable.\n" for n in range(50))
    url = site.serve("/", text, headers={"Content-Type": "text/plain"})
    space.fetch(url)
    site.serve("/", sends(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n" + text[:-100].encode()))
    with fails_with("held_back"):
        space.fetch(url, force=True)


def test_a_page_of_too_many_elements_is_cut_and_marked(site, space, monkeypatch):
    monkeypatch.setattr("webspace.capture.bodies.MAX_ELEMENTS", 101)
    page = space.fetch(site.serve("/", "<html>" + "".join(f"<p>Line {n}." for n in range(200))))
    assert page.text.rstrip().endswith("Line 99.\n\n[truncated: page exceeded 101 elements]")
    assert "size limit" in page.notes[0]


def test_a_first_capture_that_stops_short_says_so(site, space):
    page = space.fetch(site.serve("/", sends(HEAD + b"\r\n" + PAGE[:-9000])))
    assert page.notes == ["The page has no end tag, so the server may have cut it short."]
