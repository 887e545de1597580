"""Verdicts on outside addresses use a fake resolver, and nothing here dials them."""

import pytest
from loopback import article

import webspace
from spaces import fails_with
from webspace import urls
from webspace.clock import Deadline
from webspace.net.client import Client
from webspace.net.guard import Guard
from webspace.settings import Network

PUBLIC = "93.184.216.34"


def vet(url, allowed=(), answers=(PUBLIC,), only_allowed=False):
    url = urls.parse(url)
    guard = Guard(allowed, only_allowed, lambda _: list(answers))
    return guard.vet(urls.host(url), urls.port(url), Deadline(30))


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "0x7f000001", "127.0.0.1.", "0"),
        *("①②⑦.0.0.1", "%31%32%37.0.0.1", "localhost", "LOCALHOST.", "app.localhost", "a@127.0.0.1"),
        *("10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "198.18.0.1"),
        *("224.0.0.1", "255.255.255.255", "192.0.0.192", "192.88.99.1", "168.63.129.16", "203.0.113.9"),
        *("[::1]", "[::]", "[fe80::1]", "[fc00::1]", "[fd12::1]", "[fec0::1]", "[ff02::1]", "[2001:db8::1]"),
        *("[::ffff:127.0.0.1]", "[::ffff:100.64.0.1]", "[::127.0.0.1]", "[::ffff:0:7f00:1]"),
        *("[64:ff9b::7f00:1]", "[64:ff9b:1::1]", "[2002:7f00:1::]", "[2001::1]"),
    ],
)
def test_every_spelling_of_a_private_address_is_refused(host):
    with fails_with("ssrf_blocked"):
        vet(f"http://{host}/")


@pytest.mark.parametrize("host", [PUBLIC, "example.org", "[2606:2800:220:1::1]", "[64:ff9b::5db8:d822]"])
def test_public_addresses_pass(host):
    assert len(vet(f"https://{host}/")) == 1


def test_a_name_is_judged_by_what_it_resolves_to():
    with fails_with("ssrf_blocked"):
        vet("https://example.org", answers=["10.0.0.5"])
    assert vet("https://example.org", answers=["10.0.0.5", PUBLIC]) == [PUBLIC]
    with fails_with("network_error"):
        vet("https://example.org", answers=[])


@pytest.mark.parametrize(
    ("rule", "opens"),
    [
        *[(rule, True) for rule in ("wiki.corp.example", "WIKI.corp.example:8080", "*.corp.example")],
        *[(rule, True) for rule in ("10.0.0.0/8", "10.0.0.5", "10.0.0.5:8080", "http://wiki.corp.example/")],
        *[(rule, False) for rule in ("corp.example", "wiki.corp.example:80", "10.1.0.0/16", "*.rp.example")],
    ],
)
def test_an_exception_opens_only_what_it_names(rule, opens):
    if opens:
        assert vet("http://wiki.corp.example:8080", [rule], ["10.0.0.5"]) == ["10.0.0.5"]
    else:
        with fails_with("ssrf_blocked"):
            vet("http://wiki.corp.example:8080", [rule], ["10.0.0.5"])


def test_only_allowed_hosts_refuses_public_ones_too():
    with fails_with("ssrf_blocked"):
        vet("https://example.org", only_allowed=True)


def test_a_rule_that_names_no_host_is_an_error():
    with fails_with("invalid_config"):
        Guard(["not a host"])


def test_the_address_that_was_checked_is_the_one_dialled(site):
    site.serve("/", "here")
    asked = []
    guard = Guard(["pinned.invalid"], True, lambda host: asked.append(host) or ["127.0.0.1"])
    client = Client(Network(), guard)
    assert client.request("GET", f"http://pinned.invalid:{site.port}/", Deadline(30)).body == b"here"
    client.close()
    assert asked == ["pinned.invalid"]
    assert site.hits[0].headers["host"] == f"pinned.invalid:{site.port}"


@pytest.mark.parametrize("way", ["direct", "redirect", "meta refresh"])
def test_a_refused_server_is_never_reached(make_site, monkeypatch, way):
    monkeypatch.delenv("WEBSPACE_NETWORK_ALLOWED_HOSTS")
    monkeypatch.delenv("WEBSPACE_NETWORK_ONLY_ALLOWED_HOSTS")
    allowed, other = make_site(), make_site()
    target = other.serve("/", article())
    url = {
        "direct": target,
        "redirect": allowed.serve("/a", "", 302, {"Location": target}),
        "meta refresh": allowed.serve("/b", f'<html><meta http-equiv="refresh" content="0;url={target}">'),
    }[way]
    with fails_with("ssrf_blocked"):
        webspace.fetch(url, allow_hosts=[allowed.host])
    assert other.hits == []


@pytest.mark.parametrize("url", ["file:///etc/hostname", "ftp://127.0.0.1/x", "data:text/plain,x"])
def test_only_http_and_https(site, url):
    for start in (url, site.serve("/", "", 302, {"Location": url})):
        with fails_with("invalid_url"):
            webspace.fetch(start)
