"""Judging a report's claims in the reader, in Chromium."""

import subprocess
import threading

import pytest
from looking import PHONE, at_both_widths, fits, is_seen, select
from loopback import HTML, article
from playwright.sync_api import expect
from programs import need
from reviewed import EVIDENCE, FOUND, MISQUOTED, PAGE, WRONG

from spaces import fails_with


@pytest.fixture
def report(capture, tmp_path):
    """Three claims, from best to worst, in a file outside the space."""
    url = capture("/cell", "K2 cell", *PAGE).url
    path = tmp_path / "sent.md"
    path.write_text("".join(f"{claim} ([maker]({url})).\n\n" for claim in (FOUND, WRONG, MISQUOTED)))
    return path


def verdicts(space, path):
    return [claim.verdict and claim.verdict.value for claim in space.audit(path).claims]


def test_forty_claims_of_a_word_file_are_judged_by_keys_alone(space, capture, serve, visit, tmp_path):
    facts = [f"Lighthouse number {n} stands {100 + n} metres above the sea" for n in range(40)]
    url = capture("/lights", "Lighthouses", *(f"{fact}." for fact in facts)).url
    text, path = "".join(f"{fact} ([list]({url})).\n\n" for fact in facts), tmp_path / "their report.docx"
    subprocess.run([need("pandoc"), "-o", path], input=text.encode(), check=True)
    page = visit(serve(path).url)
    expect(page.locator("#left")).to_contain_text("40 left")
    assert {"j", "s", "u"} <= set(page.locator("main kbd").all_inner_texts())
    # The keys come faster than the pages do.
    page.keyboard.type("j" + "sssu" * 10)
    expect(page.locator("#left b")).to_have_text("0 left", timeout=240_000)
    assert verdicts(space, path) == ["supported", "supported", "supported", "unsupported"] * 10


def test_selected_words_are_the_evidence(space, serve, visit, report):
    page = visit(serve(report).url)
    page.keyboard.type("jj")
    expect(page.locator("#pane .claim-text .unsupported")).to_contain_text("90%")
    expect(page.locator("#pane .claim-text + .reason")).to_contain_text("90%")
    expect(page.locator(".whose")).to_contain_text("The passage is from K2 cell")
    select(page, "keeps", "cycles", within="#pane .text")
    expect(page.locator("#pane output")).to_contain_text(EVIDENCE)
    page.keyboard.type("cIt is 80\n")
    expect(page.locator("#pane")).to_be_focused()
    page.keyboard.press("u")
    expect(page.locator("#note .badge").nth(1)).to_contain_text("judged unsupported")
    verdict = space.audit(report).claims[1].verdict
    assert (verdict.evidence, verdict.comment, verdict.agent) == (EVIDENCE, "It is 80", False)

    page.keyboard.press("s")
    expect(page.locator(".verdict [role=alert]")).to_contain_text("cannot clear a misquotation")
    page.keyboard.type("kkes")
    expect(page.locator("#left b")).to_have_text("1 left")
    assert space.audit(report).claims[0].verdict.evidence == f"{FOUND}."


def test_a_comment_begun_while_the_next_claim_loads_gives_no_verdict(space, serve, visit, report):
    page, held = visit(serve(report).url), []
    page.keyboard.press("j")
    expect(page.locator(".steps .place")).to_have_text("1 of 3")
    page.route("**/verdict/*", lambda route: held.append(route), times=1)
    page.keyboard.type("scI am ")
    while not held:
        page.evaluate("0")
    held[0].continue_()
    expect(page.locator(".steps .place")).to_have_text("2 of 3")
    page.keyboard.type("unsure")
    expect(page.locator("[name=comment]")).to_have_value("I am unsure")
    assert verdicts(space, report) == ["supported", None, None]


def test_worst_first_and_the_verdicts_of_others(space, serve, visit, report):
    page = visit(serve(report).url)
    assert [text.split()[1] for text in page.locator(".worst li").all_text_contents()] == [
        "Misquoted",
        "Doubtful",
    ]
    for key, place in (("w", 3), ("u", 2), ("u", 1)):
        page.keyboard.press(key)
        expect(page.locator(".steps .place")).to_have_text(f"{place} of 3")
    space.verdict(space.audit(report).claims[1], "supported", evidence=EVIDENCE, by="agent")
    page.reload()
    page.keyboard.press("j")
    expect(page.locator("#note .badge").nth(1)).to_contain_text("disputed")
    expect(page.locator("#pane .judged b")).to_have_text(
        ["Verdict: unsupported", "An agent’s verdict: supported"]
    )


def test_a_comment_outlasts_a_look_at_another_claim(serve, visit, report):
    page = visit(serve(report).url)
    page.keyboard.press("j")
    page.fill("[name=comment]", "Ask Maria")
    for label, comment in (("Next claim", ""), ("Previous claim", "Ask Maria")):
        page.get_by_label(label).click()
        expect(page.locator("[name=comment]")).to_have_value(comment)


def test_only_the_named_reports_are_served_and_a_missing_one_is_an_error(serve, report, tmp_path):
    (tmp_path / "beside.md").write_text("Not for the reader.")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/sent.md").write_text("Another of that name.")
    reader = serve(report, tmp_path / "other/sent.md")
    assert "Skarvik" in reader.get("notes/sent.md").text and str(tmp_path) not in reader.get("notes").text
    assert "Another of that name" in reader.get("notes/sent (2).md").text
    assert reader.get("notes/beside.md").status_code == 404
    with fails_with("file_not_found"):
        serve(tmp_path / "absent.docx")


def test_each_link_keeps_its_last_answer_and_can_be_asked_again(space, site, serve, visit, tmp_path):
    links = [site.serve(f"/{status}", "no", status) for status in (404, 403, 500)]
    path = tmp_path / "sent.md"
    path.write_text("".join(f"Granite is hard ([a]({link})).\n\n" for link in links))
    page = visit(serve(path).url)
    expect(page.locator("main .missing")).to_contain_text("0 failed, 3 not tried")
    page.click("text=Capture 3 missing links")
    expect(page.locator("main .missing")).to_contain_text("3 failed, 0 not tried")
    path.write_text(f"{path.read_text()}Slate is grey ([a]({site.base}/new)).")
    page.reload()
    day = space.audit(path).claims[0].links[0].answered_at[:10]
    answers = [*(f"HTTP {status} on {day}:" for status in (404, 403, 500)), "Not tried:"]
    expect(page.locator("main .answer")).to_have_text(answers)
    assert "--" not in page.text_content("body")
    space.report(path)
    written = visit((space.path / "report.html").as_uri())
    expect(written.locator(".answer")).to_have_text(answers)
    expect(written.locator("#citations")).to_contain_text("3 failed, 1 not tried")

    site.serve("/404", article("Rocks", "Granite is hard."))
    page.keyboard.press("j")
    page.click("#pane >> text=Ask again")
    expect(page.locator("#pane mark.current")).to_have_text("Granite is hard.")


def test_a_slow_link_is_named_while_it_is_waited_for(space, site, reader, visit):
    release = threading.Event()
    slow = site.serve("/slow", lambda _: (release.wait(120), (200, HTML, article("Slow")))[1])
    (space.path / "n.md").write_text(f"It is slow ([a]({slow})).")
    page = visit(f"{reader.url}notes/n.md")
    page.click("text=Capture 1 missing link")
    expect(page.locator("main .missing")).to_contain_text(f"Waiting for {slow}")
    release.set()
    expect(page.locator("main .missing")).to_have_count(0)


def test_a_second_link_is_offered_and_an_invented_one_is_pointed_at(space, site, capture, reader, visit):
    first = capture("/a", "Gulls", "Gulls circle the pier at dawn.").url
    second = site.serve("/b", article("K2", *PAGE))
    (space.path / "n.md").write_text(
        f"{FOUND} ([a]({first}), [b]({second})).\n\n"
        f"Gulls circle the pier at dawn ([a]({first}), [b]({site.base}/invented)).\n"
    )
    page = visit(f"{reader.url}notes/n.md")
    page.keyboard.press("j")
    page.click("#pane .missing button")
    expect(page.locator("#note .badge")).to_have_text(["≈ Found", "≈ Found · a link has no source"])
    assert site.count("/invented") == 0
    page.keyboard.press("n")
    expect(page.locator("#pane .missing")).to_contain_text("/invented")


@at_both_widths
def test_a_wide_table_opens_on_the_disputed_cell_under_its_head(
    space, capture_markdown, reader, visit, options
):
    heads = ["Country", *(f"Visitors {year}" for year in range(1990, 2000)), "Ticket price"]
    rows = [[f"Land{n}", *(str(1000 * n + m) for m in range(11))] for n in range(1, 60)]
    rows[40] = ["Norway", *["310"] * 11]
    table = "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * 12, *rows])
    url = capture_markdown("/t", f"# Museums\n\n{'Some words. ' * 300}\n\n{table}\n").url
    (space.path / "n.md").write_text(f"In Norway the ticket price is 450 ([table]({url})).")
    page = visit(f"{reader.url}notes/n.md", **options)
    page.keyboard.press("j")
    cell = page.locator("#pane mark.current .figure")
    expect(cell).to_have_text("310")
    assert cell.evaluate("mark => mark.closest('td').cellIndex") == 11 and is_seen(cell)
    assert is_seen(page.locator("#pane th", has_text="Ticket price"))
    assert is_seen(page.locator("#pane td", has_text="Norway"))


def test_on_a_phone_the_sheet_clips_nothing_and_back_closes_it(serve, visit, report):
    page = visit(serve(report).url, **PHONE)
    page.click("#note a.misquoted")
    expect(page.locator("#pane del")).to_be_visible()
    for selector in (".steps .place", ".reason", ".verdict .good", ".verdict button.bad", "mark.current"):
        assert is_seen(page.locator(f"#pane {selector}").first), selector
    assert fits(page)
    for _ in range(20):
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.closest('main, .bar')") is None
    page.go_back()
    expect(page.locator("#pane")).to_be_hidden()
    expect(page.locator("#note a.misquoted")).to_be_focused()
