"""Whatever a server sends, each page of a batch ends as a page or a named error."""

import random

import pytest
from loopback import article

import webspace

STATUS_LINES = [
    *(b"HTTP/1.1 %d X" % status for status in (100, 101, 204, 206, 300, 304, 401, 403, 407, 500, 599, 999)),
    *(b"HTTP/1.1 %d" % status for status in (200, 301, 302, 303, 307, 308) * 4),
    *(b"HTTP/1.1 429 Slow", b"HTTP/1.0 200 \xff\x1b[2J", b"HTTP/2 200", b"HTTP/1.1 000 ", b"ICY 200 OK", b""),
]
DATES = [
    *(b"Wed, 09 Jxx 2020 10:00:00 GMT", b"Thu, 01 Jan 0000 00:00:00 GMT", b"31 Feb 2027 25:61:61 +9999"),
    *(
        b"Fri, 99999999999 Dec 9999 23:59:59 -2359",
        b"1 Jan 1" + b"0" * 30 + b" 0:0",
        b"-1",
        b"9" * 500,
        b"\xb2",
    ),
    "٣٣٣٣".encode(),
]
# Every host here is refused by name, so nothing is looked up or dialled.
LOCATIONS = [
    *(
        b"/echo",
        b"/echo?\xb7s\xbbD",
        b"/echo#\xff",
        b"//",
        b"///",
        b"http://",
        b"http://[",
        b"http://[::1",
        b"?",
    ),
    *("http://i❤.invalid/".encode(), b"http://xn--a.invalid/", b"http://a..invalid/", b"http://%ff.invalid"),
    *(
        b"http://" + b"a" * 70 + b".invalid",
        b"http://a.invalid:99999/",
        b"http://a.invalid:0",
        b"javascript:x",
    ),
    *(
        b"http://\xff:\xfe@a.invalid/",
        b"http://{a}_b.invalid",
        b"/%",
        b"/" + b"x" * 9000,
        b"\\\\a.invalid",
        b"/[]|^",
    ),
]
VALUES = {
    b"Location": LOCATIONS,
    b"Refresh": [b"0; url=" + location for location in LOCATIONS],
    b"Set-Cookie": [
        *(
            "city=München".encode(),
            b"\xff=\xfe",
            b"=",
            b";",
            b"a",
            b'a="b',
            b"a=\x01\x7f",
            b"a=" + b"b" * 5000,
        ),
        *(b"a=1; Domain=" + domain for domain in (b".", b"\xff", b"0.1", b"127.0.0.1", b"[")),
        *(b"a=1; " + name + date for name in (b"Expires=", b"Max-Age=") for date in DATES),
    ],
    b"Content-Type": [
        *(b"text/html", b"text/markdown", b"application/json", b"/", b";", b"\xff/\xfe", b"application/pdf"),
        *(
            b"text/html; charset=" + name
            for name in (b"\xff", b'"', b"hex", b"idna", b"utf-16", b"undefined")
        ),
        *(
            b"text/html; charset*=x'y'%ff",
            b"text/html; charset*0*=a; charset*=b",
            b"text/plain; charset*=%00''a",
        ),
    ],
    b"Content-Disposition": [
        *(
            b"attachment; filename*=hex''%ff",
            b"attachment; filename*0*=a; filename*=b",
            b'a; filename="../\xff',
        ),
        b"attachment; filename*" + b"9" * 5000 + b"=a",
    ],
    b"Content-Encoding": [b"gzip", b"br", b"zstd", b"deflate", b"compress", b"gzip, br", b"\xff"],
    b"Content-Length": [b"0", b"5", b"-1", b"1, 2", b"9" * 30],
    b"Content-Range": [b"bytes 0-0/0", b"bytes */\xb2"],
    b"Transfer-Encoding": [b"chunked", b"gzip"],
    b"Retry-After": DATES,
    b"Last-Modified": DATES,
    b"ETag": [b'"\xff"', '"é"'.encode(), b"\x1b"],
}
STRAY_BYTES = b"\x00\t\x0b\x0c\x1c\x7f\x85\xa0\xff %;=\"'*"


def reply(rng):
    status = rng.choice(STATUS_LINES)
    names = [*rng.sample(list(VALUES), rng.randint(0, 3)), b"Set-Cookie", b"Location"]
    lines = [status, b"Connection: close"]
    for name in names:
        value = b"/echo" if name == b"Location" and rng.random() < 0.5 else rng.choice(VALUES[name])
        if name != b"Location" and rng.random() < 0.2:
            cut = rng.randrange(len(value) + 1)
            value = value[:cut] + bytes([rng.choice(STRAY_BYTES)]) + value[cut:]
        lines.append(name + b": " + value)
    return b"\r\n".join([*lines, b"", article(f"Page {rng.random()}").encode()])


def serve_replies(site, seed, count):
    rng = random.Random(seed)
    site.serve("/echo", article())

    def sending(data):
        return lambda handler: handler.wfile.write(data) and None

    return [site.serve(f"/{n}", sending(reply(rng))) for n in range(count)]


pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(autouse=True)
def no_pause_between_retries(monkeypatch):
    monkeypatch.setattr("webspace.net.client._FIRST_PAUSE_SECONDS", 0)


def test_a_batch_goes_on(site, space):
    urls = serve_replies(site, seed=1, count=300)
    for _ in ("the first time", "with what was stored of the replies"):
        results = space.fetch_many(urls, brief=True, force=True)
        codes = {result.error.code if result.failed else "page" for result in results}
        assert len(results) == len(urls)
        assert {"page", "http_error", "network_error", "invalid_url", "ssrf_blocked"} <= codes
        assert [str(r) for r in results if r.failed and r.error.code == "internal_error"] == []


@pytest.mark.parametrize("operation", ["fetch", "download", "request"])
def test_a_single_call_raises_nothing_else(site, space, operation):
    worked = 0
    for url in serve_replies(site, seed=operation, count=60):
        try:
            worked += bool(str(getattr(space, operation)(url)))
        except webspace.WebspaceError as error:
            assert error.message and error.code != "internal_error"
    assert worked
