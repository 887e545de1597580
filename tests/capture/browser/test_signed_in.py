"""A login is used only for addresses that the user gave, and what it shows stays on this machine."""

import pytest
from loopback import HTML, article

from spaces import git

WORD = "zanzibar"


@pytest.fixture
def inbox(space, site, tmp_path, pdf_of):
    def for_members(content):
        return lambda handler: (
            (200, *content) if "session=abc" in handler.headers.get("Cookie", "") else (403, HTML, "no")
        )

    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tabc\n")
    space.login(cookies=tmp_path / "cookies.txt")
    site.serve(
        "/mail/letter.pdf", for_members(({"Content-Type": "application/pdf"}, pdf_of(f"We sail to {WORD}.")))
    )
    return site.serve("/mail/", for_members((HTML, article(f"Off to {WORD}", f"We sail to {WORD} in May."))))


def is_in_git(space):
    git(space.path, "add", "--all")
    return any(
        word in git(space.path, "log", "--all", "-p") + git(space.path, "diff", "--cached")
        for word in (WORD, "/mail")
    )


def test_links_from_a_file_or_a_page_get_no_cookies(space, site, inbox):
    report = f"They [sail]({inbox}) in May, as [the letter]({inbox}letter.pdf) says."
    assert len(space.audit(text=report, fetch=True).dead_links) == 2
    with pytest.raises(Exception, match="403"):
        space.crawl(inbox)
    assert any("Chrome" in hit.headers["user-agent"] for hit in site.hits)
    assert not any("cookie" in hit.headers for hit in site.hits)


def test_on_request_they_do_and_the_source_is_private(space, inbox):
    assert space.crawl(inbox, signed_in=True, depth=0).pages[0].status == "new"
    assert [revisit.status for revisit in space.refresh().sources] == ["same"]
    assert WORD in space.read(inbox).text and not is_in_git(space)


def test_an_address_that_the_user_gave_does(space, inbox):
    assert space.fetch(inbox).private and space.download(inbox + "letter.pdf", section="source").private
    assert [revisit.status for revisit in space.refresh().sources] == ["same", "same"]
    assert not is_in_git(space)


def test_once_shared_it_is_in_the_report(space, inbox):
    page = space.fetch(inbox)
    assert WORD not in space.report(format="markdown").text
    space.share(page.id)
    assert WORD in space.report(format="markdown").text
    (claim,) = space.audit(text=f"They sail in May ([mail]({inbox})).").claims
    assert not claim.is_private


def test_a_download_is_still_private_when_it_is_added(space, inbox):
    (added,) = space.add(space.download(inbox + "letter.pdf").path)
    assert added.private and not is_in_git(space)
