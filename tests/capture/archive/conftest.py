import email.utils
import json
import re
import socket
from datetime import UTC, datetime
from urllib.parse import parse_qs

import pytest
from fake_clock import FakeClock
from loopback import HTML

import webspace


class Web:
    """Sites under .example, which one loopback server plays as their proxy."""

    def __init__(self, site):
        self.site = site

    def serve(self, url, body, status=200, headers=HTML):
        self.site.routes[url] = (status, headers, body)
        return url


class Wayback:
    """Answers as the Wayback Machine does: a redirect to the nearest copy, then that copy as it was."""

    def __init__(self, site):
        self.site, self.url, self.copies = site, site.base + "/web/", {}
        #: If set, the answer to everything.
        self.fault = None
        site.routes = self

    def add(self, url, stamp, body, status=200, headers=HTML):
        self.copies.setdefault(url, {})[stamp] = (status, headers, body)
        return url

    def get(self, path, default=None):
        if self.fault:
            return self.fault
        if path.startswith("/cdx/search/cdx?"):
            copies = self.copies.get(parse_qs(path.partition("?")[2])["url"][0], {})
            rows = [[stamp, "200"] for stamp, copy in copies.items() if copy[0] == 200]
            return 200, {}, json.dumps([["timestamp", "statuscode"], *rows] if rows else [])
        stamp, url = re.fullmatch(r"/web/(\d{14})id_/(.*)", path).groups()
        if url not in self.copies:
            return 404, HTML, "<title>Wayback Machine</title>The Wayback Machine has not archived that URL."
        nearest = min(self.copies[url], key=lambda other: abs(moment(other) - moment(stamp)))
        if nearest != stamp:
            return 302, {"Location": f"{self.url}{nearest}id_/{url}"}, ""
        status, headers, body = self.copies[url][stamp]
        return status, headers | {"Memento-Datetime": email.utils.format_datetime(moment(stamp), True)}, body


def moment(stamp):
    return datetime.strptime(stamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)


@pytest.fixture
def web(make_site, monkeypatch):
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror("no such name")
        return look_up(host, *arguments, **options)

    proxy = make_site()
    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("WEBSPACE_NETWORK_ALLOWED_HOSTS", "127.0.0.1,*.example")
    monkeypatch.setenv("http_proxy", proxy.base)
    monkeypatch.setenv("no_proxy", "127.0.0.1,gone.example")
    return Web(proxy)


@pytest.fixture
def wayback(make_site, monkeypatch):
    archive = Wayback(make_site())
    monkeypatch.setenv("WEBSPACE_ARCHIVE_URL", archive.url)
    return archive


@pytest.fixture
def fake_clock(monkeypatch):
    return FakeClock(monkeypatch)


@pytest.fixture
def space(tmp_path, web, wayback):
    with webspace.Space.create(tmp_path / "space") as made:
        yield made
