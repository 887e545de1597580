"""What may be named to an outside service, and the record of what a link answered."""

import shutil

import pytest
from loopback import article

from spaces import fails_with
from webspace.capture.answers import last_answer
from webspace.capture.outside import why_withheld
from webspace.clock import Deadline
from webspace.net.guard import Guard


@pytest.mark.parametrize(
    ("address", "why"),
    [
        ("https://me:pw@news.example/a", "credential"),
        ("https://news.example/a?feed_token=abc", "credential"),
        ("https://news.example/a?token=redacted-0123abcd", "credential"),
        ("https://news.example/a#access_token=abc", "credential"),
        ("http://127.0.0.1:8000/a", "private network"),
        ("http://192.168.1.4/a", "private network"),
        ("http://wiki/a", "private network"),
        ("http://wiki.corp/a", "private network"),
        ("file:notes/a.pdf", "not a web address"),
    ],
)
def test_what_is_never_sent(space, address, why):
    assert why in why_withheld(space._context, address)


def test_a_public_address_is_sent_unless_you_are_signed_in_there(space, tmp_path):
    assert why_withheld(space._context, "https://news.example/a?id=7") is None
    (tmp_path / "cookies.txt").write_text("news.example\tFALSE\t/\tFALSE\t0\tsession\tabc\n")
    space.login(cookies=tmp_path / "cookies.txt")
    assert "signed in" in why_withheld(space._context, "https://news.example/a?id=7")


@pytest.mark.parametrize(
    ("found", "is_local"),
    [(["10.1.2.3"], True), (["93.184.216.34"], False), (["198.18.0.9"], False), ([], False)],
)
def test_a_name_is_local_if_it_leads_to_a_private_address(found, is_local):
    guard = Guard(["wiki.firm.example"], resolver=lambda host: found)
    assert guard.is_local("wiki.firm.example", 443, Deadline(5)) is is_local


def test_a_links_last_answer_outlasts_the_caches_until_it_is_captured(space, site):
    store, url = space._context.store, site.serve("/a", "no", 403)
    assert last_answer(store, url) is None
    space.fetch_many([url, site.base + "/b"])
    first = last_answer(store, url)
    assert (first.summary, last_answer(store, site.base + "/b").status) == ("HTTP 403", 404)
    with fails_with("http_error"):
        space.fetch(url)
    space.fetch_many([url])
    space.close()
    shutil.rmtree(space.path / ".webspace")
    assert last_answer(store, url) == first
    site.serve("/a", article())
    space.fetch(url, force=True)
    assert last_answer(store, url) is None


def test_a_failed_download_is_the_links_answer_too(space, site):
    url = site.serve("/a.pdf", "no", 410)
    with fails_with("http_error"):
        space.download(url, section="source")
    assert last_answer(space._context.store, url).status == 410
