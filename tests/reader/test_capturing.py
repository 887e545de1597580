"""Capturing and refreshing from the reader, in Chromium."""

import pytest
from loopback import HTML, article, long_article
from playwright.sync_api import expect

from spaces import git


@pytest.fixture
def paste(reader, visit):
    def run(url):
        page = visit(reader.url)
        page.fill(".capture input", url)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert "--" not in page.inner_text("main")
        return page

    return run


def test_a_paste_always_visits_and_so_does_refresh(site, paste):
    url = site.serve("/a", article("Fares", "The fare is 12 euros."))
    paste(url)
    page = paste(url)
    expect(page.locator(".notice.good")).to_have_text("Checked, unchanged.")
    assert site.count("/a") == 2
    site.serve("/a", article("Fares", "The fare is 14 euros."))
    page.click("text=Refresh")
    page.click("text=See what changed")
    expect(page.locator(".diff ins")).to_have_text("14")
    site.serve("/a", article("Fares", "The fare is 16 euros."))
    expect(paste(url).locator(".notice a")).to_have_text("See what changed")


def test_a_failure_can_be_tried_again_at_once(site, paste):
    page = paste(site.serve("/a", "no", 404))
    expect(page.locator("main button")).to_have_text(["Try again", "Take an archived copy"])
    site.serve("/a", article())
    page.click("text=Try again")
    expect(page.locator(".notice.good")).to_have_text("Captured.")


@pytest.mark.parametrize("way", ["paste", "refresh"])
def test_a_page_that_shrank_is_stored_by_a_button(space, site, paste, way):
    url = site.serve("/a", long_article("Tides"))
    page = paste(url)
    site.serve("/a", article("Tides"))
    if way == "paste":
        page = paste(url)
    else:
        page.click("text=Refresh")
    expect(page.locator("h1")).to_have_text("That did not work")
    assert "--" not in page.inner_text("main") and space.list()[0].versions == 1
    page.click("text=Store it anyway")
    expect(page.locator("#versions h2")).to_have_text("2 versions")


def test_a_private_source_stays_private_when_it_is_pasted_again(space, site, paste):
    url = site.serve("/a", article("Plans", "We sail to zanzibar."))
    space.fetch(url, private=True)
    site.serve("/a", article("Plans", "We fly to zanzibar."))
    expect(paste(url).locator("header .badge")).to_contain_text(["Private"])
    assert "zanzibar" not in git(space.path, "log", "--all", "-p")


class TestWithALogin:
    @pytest.fixture(autouse=True)
    def inbox(self, isolated, monkeypatch, space, site, tmp_path):
        def for_members(handler):
            if "session=abc" in handler.headers.get("Cookie", ""):
                return 200, HTML, article("Inbox", "We sail to zanzibar.")
            return 403, HTML, "no"

        monkeypatch.delenv("WEBSPACE_FETCH_BROWSER")
        (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tabc\n")
        space.login(cookies=tmp_path / "cookies.txt")
        space.close()
        return site.serve("/mail", for_members)

    def test_it_is_used_only_when_asked_for(self, space, site, reader, inbox):
        (space.path / "n.md").write_text(f"They sail ([a]({inbox})).")
        assert "HTTP 403" in reader.post("capture-links/n.md", follow_redirects=True).text
        assert "Capture with my login" in reader.post("capture", data={"url": inbox}).text
        assert site.hits and not any("cookie" in hit.headers for hit in site.hits)
        asked = reader.post("capture", data={"url": inbox, "signed_in": "1"}, follow_redirects=True)
        assert "zanzibar" in asked.text and "zanzibar" not in git(space.path, "log", "--all", "-p")
