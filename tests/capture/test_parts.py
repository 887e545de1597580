"""Text that goes on elsewhere: on an article's next pages, in a frame, or in a document."""

import pytest
from loopback import HTML, article

import webspace
from spaces import fails_with, rows, subjects

PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 75>> stream
BT /F 12 Tf 70 700 Td (Herons nest in the reeds along the creek.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>"""


def page(number, last):
    text = (
        f"Part {number} of the survey counted {number * 7} herons along the creek, and says so at length. "
        * 4
    )
    pager = f'<nav class=pagination><a rel=next href="/survey?page={number + 1}">Next page</a></nav>'
    return article("The survey", text, pager if number < last else "The end.")


@pytest.fixture
def survey(site):
    for number in (2, 3):
        site.serve(f"/survey?page={number}", page(number, 3))
    return site.serve("/survey", page(1, 3), headers=HTML | {"ETag": "first"})


def test_an_articles_pages_become_one_source(space, survey):
    fetched = space.fetch(survey)
    assert [f"Part {number} of" in fetched.text for number in (1, 2, 3)] == [True] * 3
    assert (fetched.text.count("# The survey"), "Next page" in fetched.text, fetched.notes) == (1, False, [])
    assert [revisit.status for revisit in space.refresh(offline=True).sources] == ["same"]
    assert len(rows(space.path)) == 1


def test_a_change_on_a_later_page_is_seen(site, space, survey):
    space.fetch(survey)
    site.serve("/survey?page=3", page(3, 3).replace("21 herons", "22 herons"))
    assert [revisit.status for revisit in space.refresh().sources] == ["changed"]
    assert not any("if-none-match" in hit.headers for hit in site.hits)


def test_past_the_limit_the_link_stays_and_the_view_says_so(tmp_path, survey):
    with webspace.Space.create(tmp_path / "s", settings={"fetch.max_pages": 2}) as space:
        for fetched in (space.fetch(survey), space.fetch(survey)):
            assert f"[Next page]({survey}?page=3)" in fetched.text
            assert any("a part of the article" in note for note in fetched.notes)


def test_a_page_that_fails_costs_no_stored_text(site, space, survey):
    space.fetch(survey)
    site.serve("/survey?page=3", "", 500)
    with fails_with("held_back"):
        space.fetch(survey, force=True)


def test_a_sign_in_form_is_not_joined_in_as_the_next_page(site, space, survey):
    site.serve(
        "/survey?page=2", "<html><title>Sign in</title><p>Members only.<form><input type=password></form>"
    )
    fetched = space.fetch(survey)
    assert "Members only" not in fetched.text
    assert any("sign-in form" in note for note in fetched.notes)


def test_a_server_that_ignores_the_page_number_gives_one_page(site, space):
    assert space.fetch(site.serve("/survey", page(1, 3))).text.count("Part 1 of") == 4


def test_the_text_of_a_frame_is_captured(site, space):
    site.serve("/inner", article("Minutes", "The trust voted to extend the fences along the northern creek."))
    outer = "<html><body><h1>Minutes</h1><iframe src=/inner width=900 height=900></iframe></html>"
    assert "voted to extend" in space.fetch(site.serve("/", outer)).text


def test_a_site_that_refuses_to_be_asked_for_markdown_is_asked_for_html(site, tmp_path):
    url = site.serve(
        "/a", lambda hit: (406, {}, "") if "markdown" in hit.headers["Accept"] else (200, HTML, article())
    )
    with webspace.Space.create(tmp_path / "s", settings={"fetch.llms_txt": True}) as space:
        assert space.fetch(url).status == "new"


def test_a_cookie_outlives_a_meta_refresh(site, space):
    site.serve(
        "/b", lambda hit: (200, HTML, article()) if hit.headers["Cookie"] == "seen=1" else (403, {}, "")
    )
    forward = '<html><meta http-equiv=refresh content="0; url=/b"></html>'
    assert space.fetch(site.serve("/a", forward, headers=HTML | {"Set-Cookie": "seen=1"})).status == "new"


def test_a_mixed_list_is_one_command_and_one_commit(site, space, cli):
    paper = site.serve("/paper.pdf", PDF, headers={"Content-Type": "application/pdf"})
    listed = [site.serve("/a", article()), paper]
    with fails_with("pdf_blocked"):
        space.fetch(paper)
    run = cli("--json", "fetch", "--documents", *listed, cwd=space.path)
    assert (run.code, [record["status"] for record in run.records]) == (0, ["new", "new"])
    assert len(subjects(space.path)) == 2
    asked = site.count("/paper.pdf")
    assert "Herons nest" in space.fetch(paper, documents=True).text
    assert site.count("/paper.pdf") == asked
