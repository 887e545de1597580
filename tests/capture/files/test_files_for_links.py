"""Files that stand for a link, or claim to be from one, and pages that come in place of a file."""

import pytest
from loopback import article

from spaces import fails_with

TRUE, INVENTED = (
    "The quay is forty metres long and built of granite",
    "The quay was sold to a circus in the spring",
)
PMC = """<html><head><title>Preparing to download ...</title></head><body>
<h1>Preparing to download ...</h1>
<a href="https://www.hhs.gov/">HHS Vulnerability Disclosure</a>
<script>const POW_DIFFICULTY = "4"</script></body></html>"""
RADWARE = """<title>Radware Bot Manager Captcha</title><h1>We apologize for the inconvenience...</h1>
<p>To ensure we keep this website safe,
please can you confirm you are a human by ticking the box below.</p>"""
RADWARE_AT_LENGTH = f"""<title>Radware Captcha Page</title><h1>We apologize for the inconvenience...</h1>
<p>...but your activity and behavior on this site made us think that you are a bot.</p>
<p>{"If you use an anonymous proxy, please turn that off and try the site again. " * 5}</p>"""
OPENREVIEW = "<title>Verifying your browser | OpenReview</title><p>Complete the check below to continue.</p>"


def status(space, words, cited, **options):
    return space.audit(text=f'It says "{words}" {cited}.', **options).claims[0].status


def test_a_file_stands_for_a_link(space, site, tmp_path, pdf_of):
    url = site.serve("/paper", "no", 403)
    (tmp_path / "paper.pdf").write_bytes(pdf_of(TRUE))
    space.add(tmp_path / "paper.pdf")
    (saved,) = space.add(tmp_path / "paper.pdf", stands_for=url)
    assert (saved.url, "stands for" in str(saved)) == (url, True)
    assert (
        status(space, TRUE, f"[here]({url})", fetch=True)
        == "quoted"
        != status(space, INVENTED, f"[here]({url})")
    )
    assert (space.refresh().sources, site.hits) == ([], [])
    assert space.add(tmp_path / "paper.pdf", stands_for=url)[0].status == "same"


@pytest.mark.parametrize("field", ["", "url={http://journal.invalid/a},", "doi={10.1234/quay},"])
def test_a_file_stands_for_a_key(space, tmp_path, pdf_of, field):
    (tmp_path / "a.bib").write_text(
        f"@article{{lind2020, {field} title={{The quay}}, author={{Lind, A}}, year=2020}}"
    )
    space.import_sources(tmp_path / "a.bib")
    (tmp_path / "paper.pdf").write_bytes(pdf_of(TRUE))
    space.add(tmp_path / "paper.pdf", stands_for="lind2020")
    assert status(space, TRUE, "[@lind2020]") == "quoted"
    with fails_with("unknown_source"):
        space.add(tmp_path / "paper.pdf", stands_for="lind2021")


@pytest.mark.parametrize("saved_first", [True, False])
def test_a_saved_page_never_outranks_a_capture(space, site, tmp_path, saved_first):
    url = site.serve("/quay", article("The quay", TRUE + "."))
    (tmp_path / "quay.html").write_text(
        f"<!-- saved from url=(0030){url} -->\n" + article("The quay", INVENTED + ".")
    )
    steps = [lambda: space.add(tmp_path / "quay.html"), lambda: space.fetch(url, documents=True)]
    for step in steps if saved_first else reversed(steps):
        step()
    assert TRUE in space.read(url).text
    assert status(space, TRUE, f"[here]({url})") == "quoted" != status(space, INVENTED, f"[here]({url})")
    assert "claims to be saved from" in str(space.add(tmp_path / "quay.html")[0])


@pytest.mark.parametrize("page", [PMC, RADWARE, RADWARE_AT_LENGTH, OPENREVIEW])
def test_a_bot_check_is_neither_a_page_nor_the_pdf(space, site, page):
    url = site.serve("/articles/main.pdf", page)
    for call in (space.fetch, space.download, lambda url: space.download(url, section="source")):
        with fails_with("challenge"):
            call(url)
    assert space.list() == []


def test_no_web_page_is_stored_as_a_pdf(space, site):
    with fails_with("challenge"):
        space.download(site.serve("/main.pdf", article("Hold on while we fetch that")), section="source")


@pytest.mark.parametrize(
    "call", ["To keep reading, become a subscriber.", "Lesen Sie mit einem Abo weiter.", ""]
)
@pytest.mark.parametrize("length", [2, 20])
def test_a_teaser_never_replaces_the_article(space, site, call, length):
    paragraphs = [
        f"Part {n} says that the tide rose again over the old stone quay. " * length for n in range(12)
    ]
    url = site.serve("/a", article("Tides", *paragraphs))
    space.fetch(url), space.download(url, section="source")
    site.serve("/a", article("Tides", *paragraphs[:5], call))
    assert [revisit.status for revisit in space.refresh().sources] == ["held", "held"]


@pytest.mark.parametrize(
    ("ending", "status"),
    [("Unlock this story for £1 a week.", "held"), ("Members of the board met in May.", "changed")],
)
def test_an_offer_in_place_of_the_last_paragraph_is_held_and_an_edit_is_not(space, site, ending, status):
    paragraphs = [f"Part {n} says that the tide rose again over the old stone quay. " * 2 for n in range(12)]
    space.fetch(site.serve("/a", article("Tides", *paragraphs)))
    site.serve("/a", article("Tides", *paragraphs[:11], ending))
    assert [revisit.status for revisit in space.refresh().sources] == [status]
