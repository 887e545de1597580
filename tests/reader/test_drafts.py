"""Nothing that is typed on a source's page is lost."""

import pytest
from looking import select
from playwright.sync_api import expect


@pytest.fixture
def page(reader, visit, ferry):
    page = visit(f"{reader.url}sources/{ferry.id}")
    page.fill("[name=note]", "Half a thought")
    return page


def test_a_draft_outlasts_citing_and_leaving(space, page):
    note, status = page.locator("[name=note]"), page.locator("#annotate [role=status]")
    select(page, "Gulls", "dawn")
    page.click("#cite-bar [name=add]")
    page.click("#cite .primary")
    expect(page.locator("#toast")).to_contain_text("Added to")
    expect(note).to_have_value("Half a thought")
    page.click("nav >> text=Library")
    page.click(".title > a")
    expect(note).to_have_value("Half a thought")
    expect(status).to_have_text("Not saved yet.")
    page.click("text=Discard")
    expect(status).to_be_empty()
    expect(note).to_have_value("")
    assert space.list()[0].note == ""


@pytest.mark.parametrize("reloads", [False, True])
def test_a_newer_note_is_shown_beside_it_and_not_replaced(space, ferry, page, reloads):
    space.tag(ferry.id, note="From the command line")
    if reloads:
        page.reload()
    page.click("#annotate button >> text=Save")
    expect(page.locator("#annotate [role=alert]")).to_contain_text("From the command line")
    expect(page.locator("[name=note]")).to_have_value("Half a thought")
    if reloads:  # the other note has left the screen, so it is shown once more
        page.reload()
        page.click("#annotate button >> text=Save")
        expect(page.locator("#annotate [role=alert]")).to_contain_text("From the command line")
    assert space.list()[0].note == "From the command line"
    page.fill("[name=note]", "Both")
    page.click("#annotate button >> text=Save")
    expect(page.locator("#annotate [role=status]")).to_have_text("Saved.")
    assert space.list()[0].note == "Both"
