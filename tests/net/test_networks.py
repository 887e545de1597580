"""The networks that people are on: company authorities, proxies and dead routes."""

import socket
from contextlib import ExitStack

import pytest
from loopback import HTML, article
from socks_server import SocksServer

import webspace
from spaces import fails_with
from webspace.clock import Deadline
from webspace.net import tls
from webspace.net.guard import Guard
from webspace.net.proxies import proxy_for


@pytest.fixture
def fresh_trust(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    tls._from_files.cache_clear()
    yield
    tls._from_files.cache_clear()


def test_the_systems_authorities_and_the_users_are_both_trusted(tls_site, get, fresh_trust, monkeypatch):
    (by_system, system), (by_user, user), (unknown, _) = tls_site(), tls_site(), tls_site()
    monkeypatch.setattr(tls, "_SYSTEM_BUNDLES", ("/absent", system["SSL_CERT_FILE"]))
    monkeypatch.setenv("SSL_CERT_FILE", user["SSL_CERT_FILE"])
    assert [get(site.serve("/", "here")).body for site in (by_system, by_user)] == [b"here"] * 2
    with fails_with("network_error") as caught:
        get(unknown.base)
    assert "trust store" in caught.value.hint and not unknown.hits


def test_with_a_native_store_too_the_users_authority_is_added(tls_site, get, fresh_trust, monkeypatch):
    (site, trust), (unknown, _) = tls_site(), tls_site()
    monkeypatch.setattr(tls, "_HAS_NATIVE_STORE", True)
    monkeypatch.setenv("SSL_CERT_FILE", trust["SSL_CERT_FILE"])
    assert get(site.serve("/", "here")).body == b"here"
    with fails_with("network_error"):
        get(unknown.base)


def test_a_certificate_file_that_is_none_is_named(tls_site, get, fresh_trust, monkeypatch, tmp_path):
    (tmp_path / "company.cer").write_bytes(b"0\x82\x03")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.cer"))
    with fails_with("invalid_config") as caught:
        get(tls_site()[0].base)
    assert "company.cer" in caught.value.message


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_given_the_name(site, get, monkeypatch, scheme):
    site.serve("/", "here")
    with SocksServer() as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.host}/")
        assert get(f"http://wiki.invalid:{site.port}/", addresses=[]).body == b"here"
    assert proxy.asked == [("wiki.invalid", site.port)]


def test_https_through_socks_with_a_password_and_the_guard(tls_site, cli):
    site, trust = tls_site()
    url = site.serve("/", article())
    with SocksServer(("ada", "p@ss")) as proxy:
        right, wrong = (
            trust | {"ALL_PROXY": f"socks5://ada:{word}@{proxy.host}"} for word in ("p%40ss", "hush")
        )
        run = cli("fetch", url, f"https://localhost:{site.port}/", "--json", env=right)
        assert {record.get("title") or record["error"]["code"] for record in run.records} == {
            "Tide tables",
            "ssrf_blocked",
        }
        refusal = cli("fetch", url, env=wrong).err
    assert proxy.asked == [("127.0.0.1", site.port)]
    assert f"socks5://{proxy.host}" in refusal and "hush" not in refusal


def test_a_proxy_may_itself_use_tls(tls_site, site, cli):
    proxy, trust = tls_site()
    proxy.routes[f"{site.base}/"] = (200, HTML, article("By proxy"))
    assert (
        cli("fetch", site.base, "--json", env=trust | {"http_proxy": proxy.base}).json["title"] == "By proxy"
    )


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_is_down_is_named(make_site, site, get, monkeypatch, scheme):
    proxy = make_site()
    proxy.close()
    monkeypatch.setenv("all_proxy", f"{scheme}://{proxy.host}")
    with fails_with("network_error") as caught:
        get(site.base)
    assert f"The proxy {scheme}://{proxy.host}" in caught.value.message and not site.hits


@pytest.mark.parametrize(
    ("exceptions", "direct", "proxied"),
    [
        ("10.0.0.0/8", "10.1.2.3", "11.1.2.3"),
        ("fd00::/8,::1", "[fd00::5]", "[fe80::5]"),
        ("[::1]", "[::1]", "[::2]"),
        ("*.corp", "wiki.corp", "wikicorp"),
        ("a.example .CORP", "wiki.corp", "corp.example"),
        ("corp", "a.wiki.corp", "acorp"),
        ("192.168.*", "192.168.1.5", "192.169.1.5"),
        ("*.corp:8080", "wiki.corp:8080", "wiki.corp:8081"),
    ],
)
def test_no_proxy(monkeypatch, exceptions, direct, proxied):
    monkeypatch.setenv("NO_PROXY", exceptions)
    assert proxy_for(f"http://{direct}/", "proxy.example:3128") is None
    assert str(proxy_for(f"http://{proxied}/", "proxy.example:3128")) == "http://proxy.example:3128"


def test_a_service_on_this_machine_is_not_asked_through_the_proxy(make_site, site, monkeypatch):
    proxy = make_site()
    monkeypatch.setenv("http_proxy", proxy.base)
    catalog = site.serve("/", "### Sea\n| [Tides](https://a.example) | Times | No | Yes | No |\n")
    with webspace.Space(None, settings={"apis.catalog_url": catalog}) as space:
        assert (space.apis().categories, proxy.hits) == (["Sea"], [])


@pytest.mark.parametrize(
    ("answers", "line"),
    [
        (["fc00::1b", "198.18.0.27"], 'allowed_hosts = ["198.18.0.0/15"]'),
        (["64:ff9b:1::5db8:d822"], 'allowed_hosts = ["64:ff9b:1::/48"]'),
    ],
)
@pytest.mark.parametrize("check", ["vet", "vet_for_proxy"])
def test_placeholder_addresses_are_refused_with_the_line_that_allows_them(answers, line, check):
    with fails_with("ssrf_blocked") as caught:
        getattr(Guard([], False, lambda _: answers), check)("example.org", 443, Deadline(30))
    assert caught.value.hint.endswith(line)
    allowed = [line.split('"')[1]]
    assert Guard(allowed, False, lambda _: answers).vet("other.org", 443, Deadline(30)) == answers[-1:]
    with fails_with("ssrf_blocked"):
        Guard(allowed, False, lambda _: ["10.0.0.5"]).vet("other.org", 443, Deadline(30))


def test_addresses_that_never_answer_cost_little(site, get):
    """A listener whose queue is full drops new connections in silence, as a dead route does."""
    dead = ["127.0.0.2", "127.0.0.3"]
    with ExitStack() as sockets:
        for address in dead:
            sockets.enter_context(socket.create_server((address, site.port), backlog=0))
            sockets.enter_context(socket.create_connection((address, site.port)))
        site.serve("/", "here")
        url = f"http://harbour.invalid:{site.port}/"
        assert get(url, [*dead, "127.0.0.1"], seconds=4.5).body == b"here"
        with fails_with("timeout"):
            get(url, dead, seconds=0.6)
