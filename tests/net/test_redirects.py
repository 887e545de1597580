"""What a redirect carries over, and what it must not."""

import pytest

from webspace.net.cookies import Cookies


def redirect(site, location, *headers):
    def route(handler):
        lines = [b"HTTP/1.1 302 Found", b"Connection: close", b"Location: " + location, *headers, b"", b""]
        handler.wfile.write(b"\r\n".join(lines))

    return site.serve("/from", route)


@pytest.mark.parametrize("value", ["München".encode(), "voilà".encode(), "München".encode("latin-1")])
def test_a_cookie_goes_back_byte_for_byte(site, get, value):
    get(redirect(site, b"/to", b"Set-Cookie: city=" + value))
    assert site.hits[1].headers["cookie"].encode("latin-1") == b"city=" + value


@pytest.mark.parametrize(
    ("header", "url", "is_sent"),
    [
        ("a=1", "http://www.site.example/docs/b", True),
        ("a=1", "http://www.site.example/other", False),
        ("a=1; Path=/", "http://www.site.example/other", True),
        ("a=1; Path=/doc", "http://www.site.example/docs/", False),
        ("a=1", "http://deep.www.site.example/docs/", False),
        ("a=1; Domain=.Site.example", "http://shop.site.example/docs/", True),
        ("a=1; Domain=site.example", "http://othersite.example/docs/", False),
        ("a=1; Domain=other.example", "http://other.example/docs/", False),
        ("a=1; Domain=example", "http://other.example/docs/", False),
        ("a=1; Secure", "http://www.site.example/docs/", False),
        ("a=1; Secure", "https://www.site.example/docs/", True),
        ("a=1; Max-Age=0", "http://www.site.example/docs/", False),
        ("a=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "http://www.site.example/docs/", False),
        ("a=1; Expires=Wed, 09 Jxx 2020 10:00:00 GMT", "http://www.site.example/docs/", True),
    ],
)
def test_where_a_cookie_is_sent(header, url, is_sent):
    cookies = Cookies()
    cookies.take("https://www.site.example/docs/a", [(b"Set-Cookie", header.encode())])
    assert cookies.header_for(url) == (b"a=1" if is_sent else b"")


def test_calls_share_cookies_only_if_asked(site, get):
    url, cookies = site.serve("/", "", headers={"Set-Cookie": "seen=1"}), Cookies()
    get(url, cookies=cookies), get(url, cookies=cookies), get(url)
    assert [hit.headers.get("cookie") for hit in site.hits] == [None, "seen=1", None]


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("/新聞?q=潮".encode(), "/%E6%96%B0%E8%81%9E?q=%E6%BD%AE"),
        ("/新聞?q=潮".encode("big5"), "/%B7s%BBD?q=%BC%E9"),
        ("/功".encode("big5"), "/%A5%5C"),
    ],
)
def test_a_location_keeps_its_bytes(site, get, location, path):
    get(redirect(site, location))
    assert site.hits[1].path == path


def test_a_host_that_only_browsers_accept(site, get):
    site.serve("/", "here")
    assert get(redirect(site, f"http://i❤.invalid:{site.port}/".encode())).body == b"here"
    assert site.hits[1].headers["host"] == f"xn--i-7iq.invalid:{site.port}"


def test_validators_go_only_to_the_address_that_they_came_from(site, get):
    validators = {"If-None-Match": '"1"', "If-Modified-Since": "Tue, 22 Dec 2026 08:30:00 GMT"}
    target = site.serve("/to", lambda h: (304 if any(map(h.headers.get, validators)) else 200, {}, ""))
    assert get(redirect(site, b"/to"), headers=validators).status == 200
    assert get(redirect(site, b"/to"), headers=validators, validated_url=target).status == 304
    assert ["if-none-match" in hit.headers for hit in site.hits] == [True, False, False, True]
