import email.utils
import gzip
import socket
import sys
import zlib

import brotli
import pytest
from fake_clock import FakeClock
from loopback import HTML, article

import webspace
from spaces import fails_with
from webspace.net.compression import decompressed

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def test_tls_is_verified(tls_site, cli):
    site, trust = tls_site()
    url = site.serve("/", article())
    assert "certificate" in cli("fetch", url, "--json").json["error"]["message"]
    assert cli("fetch", url, "--json", env=trust).json["title"] == "Tide tables"


def test_a_certificate_for_another_name_is_refused(tls_site, cli):
    site, trust = tls_site("other.example")
    assert (
        cli("fetch", site.serve("/", article()), "--json", env=trust).json["error"]["code"] == "network_error"
    )
    assert site.hits == []


def test_the_users_proxy_carries_the_request(make_site, monkeypatch):
    proxy, origin = make_site(), make_site()
    url = origin.base + "/page"
    proxy.routes[url] = (200, HTML, article("By proxy"))
    monkeypatch.setenv("http_proxy", f"http://me:s3cret@{proxy.host}")
    assert webspace.fetch(url).title == "By proxy"
    assert proxy.hits[0].headers["proxy-authorization"] == "Basic bWU6czNjcmV0"
    assert origin.hits == []


def test_https_tunnels_through_the_proxy(make_site, tls_site, cli):
    proxy, (origin, trust) = make_site(), tls_site()

    def tunnel(handler):
        import select

        with socket.create_connection(("127.0.0.1", origin.port)) as far:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: handler.connection, handler.connection: far}
            while (ready := select.select(other, [], [], 30)[0]) and (data := ready[0].recv(65536)):
                other[ready[0]].sendall(data)

    proxy.routes[origin.host] = tunnel
    run = cli("fetch", origin.serve("/", article()), "--json", env=trust | {"HTTPS_PROXY": proxy.base})
    assert run.json["title"] == "Tide tables"
    assert [hit.method for hit in proxy.hits] == ["CONNECT"]


def test_a_proxy_is_no_way_round_the_guard(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.base)
    with fails_with("ssrf_blocked"):
        webspace.fetch("http://localhost:1/")
    assert site.hits == []


@pytest.mark.parametrize("as_date", [False, True])
def test_a_retry_waits_as_long_as_the_server_asks(site, as_date, monkeypatch):
    time, ready_at = FakeClock(monkeypatch).time, []

    def busy(_):
        if not ready_at:
            ready_at.append(int(time()) + 11 if as_date else time() + 10)
            return (
                429,
                {"Retry-After": email.utils.formatdate(ready_at[0], usegmt=True) if as_date else 10},
                "",
            )
        return (200, HTML, article()) if time() >= ready_at[0] else (403, {}, "too soon")

    assert webspace.fetch(site.serve("/", busy)).title == "Tide tables"
    assert site.count("/") == 2


def test_a_wait_longer_than_the_timeout_is_reported_instead(site):
    with fails_with("http_error") as caught:
        webspace.fetch(site.serve("/", "", 503, {"Retry-After": 3600}))
    assert "3600 s" in caught.value.hint
    assert site.count("/") == 1


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data)[2:-4]),
        ("br", brotli.compress),
        ("zstd", lambda data: zstd.compress(data[:100]) + zstd.compress(data[100:])),
    ],
)
def test_compressed_bodies(site, coding, pack):
    url = site.serve("/", pack(article().encode()), headers=HTML | {"Content-Encoding": coding})
    assert "harbour office" in webspace.fetch(url).text


@pytest.mark.parametrize("coding", ["br", "zstd"])
def test_unasked_compression_comes_in_bounded_pieces_and_must_be_whole(coding):
    size = 20 * 2**20
    packed = brotli.compress(b"x" * size, quality=1) if coding == "br" else zstd.compress(b"x" * size)
    for step in (7, len(packed)):
        chunks = (packed[start : start + step] for start in range(0, len(packed), step))
        pieces = [len(piece) for piece in decompressed(chunks, coding)]
        assert sum(pieces) == size and max(pieces) <= 2**20
    for broken in (packed[:-3], b"not compressed at all"):
        with fails_with("network_error"):
            list(decompressed(iter([broken]), coding))


def test_a_password_stays_with_its_origin(make_site):
    first, second = make_site(), make_site()
    first.serve("/", "", 302, {"Location": second.serve("/", article())})
    webspace.fetch(f"http://me:s3cret@{first.host}/")
    assert first.hits[0].headers["authorization"] == "Basic bWU6czNjcmV0"
    assert "authorization" not in second.hits[0].headers


def test_a_cookie_set_on_the_way_is_sent_on(site):
    site.serve("/in", lambda h: (200, HTML, article()) if h.headers["Cookie"] == "a=1" else (403, {}, ""))
    assert webspace.fetch(site.serve("/", "", 302, {"Location": "/in", "Set-Cookie": "a=1"})).chars > 200


def test_a_closed_port_is_a_network_error(make_site):
    site = make_site()
    site.close()
    with fails_with("network_error"):
        webspace.fetch(site.base)
