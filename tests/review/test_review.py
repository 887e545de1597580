"""`report --since`, and what `diff` and the report say of changes that are not the page's."""

import json
import re

import lxml.html
from markdown_it import MarkdownIt

import webspace
from spaces import fails_with, git, rows
from webspace import clock


def sections(report):
    return dict(re.findall(r"^### (.*?) \(.*\n((?s:.*?))(?=^### |\Z)", report.text, re.MULTILINE))


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Work")
    return git(folder, "rev-parse", "HEAD").strip()


def blame_the_extractor(space):
    ledger = rows(space.path)
    ledger[-1]["reason"] = "extractor"
    (space.path / "source/index.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in ledger))


def test_the_review_of_a_pull_request(space, capture_markdown, cli):
    fare, dropped, steady = (
        capture_markdown(f"/{name}", f"# {name}\n\nThe {name} fare is 12 euros.\n")
        for name in ("Ferry", "Tram", "Bus")
    )
    note = f'{space.cite(fare.id, "The Ferry fare is 12 euros.")}\n\n"An old mistake" [bus]({steady.url})\n'
    (space.path / "notes.md").write_text(note)
    base, moment = commit(space.path), clock.timestamp()
    assert list(sections(space.report(since=base, format="markdown"))) == [
        "Claims that already needed a look"
    ]
    capture_markdown("/Ferry", "# Ferry\n\nThe Ferry fare is 14 euros.\n")
    added = capture_markdown("/Cab", "# Cab\n\nCabs are dear.\n")
    space.remove(dropped.id)
    (space.path / added.file).write_text("Edited")
    (space.path / "notes.md").write_text(f'{note}\n"A new mistake" [bus]({steady.url})\n')
    report = space.report(since=base, format="markdown")
    found = sections(report)
    assert "[Cab]" in found["Sources added"] and "[Tram]" in found["Sources removed"]
    assert "[-12-]{+14+}" in found["Sources changed"] and "edited file" in found["Damage"]
    assert re.findall(r"\*\*(\w+)\*\*", found["Claims broken"]) == ["misquoted", "outdated"]
    assert "An old mistake" in found["Claims that already needed a look"]
    assert "1 added, 1 changed, 1 removed" in space.report(since=moment, format="markdown").text
    assert cli("report", "--since", base, "--format", "markdown", cwd=space.path).out == report.text
    assert not (space.path / "report.html").exists()
    assert space.report(since=base).changes == 1
    review = lxml.html.parse(space.path / "report.html").getroot().get_element_by_id("review").text_content()
    assert all(words in review for words in ("2 claims broken", "edited file", "Cab", "Tram"))
    for since in ("yesterweek", "--output=x"):
        with fails_with("unknown_version"):
            space.report(since=since)


def test_a_space_inside_a_repository_goes_by_that_repositorys_branches(tmp_path, capture_markdown):
    git(tmp_path, "init", "-b", "main", "project")
    with webspace.Space.create(tmp_path / "project/research") as nested:
        capture_markdown("/old", "# Old\n\nIt was on main.\n", into=nested)
        commit(tmp_path / "project")
        git(tmp_path / "project", "switch", "-c", "work")
        capture_markdown("/new", "# New\n\nIt is on the branch.\n", into=nested)
        added = sections(nested.report(since="main", format="markdown"))["Sources added"]
        assert "[New]" in added and "[Old]" not in added


def test_page_text_stays_text_and_the_review_fits_a_comment(space, capture_markdown):
    markup = "\\<img src=x> ``` @someone \\[a](b)"
    capture_markdown("/a", "# A\n\nOne.\n")
    base = commit(space.path)
    capture_markdown("/a", f"# {markup}\n\n````\n```\n<img src=x>\n````\n\n{'More words. ' * 9000}\n")
    claims = (f'"Quote {n} <img src=x>" [a](https://example.com/{n})\n\n' for n in range(600))
    (space.path / "notes.md").write_text("".join(claims))
    text = space.report(since=base, format="markdown").text
    assert len(text) < 60_000 and " more. `webspace audit`" in text and "This is cut" in text
    page = lxml.html.fromstring(MarkdownIt().render(text))
    assert not page.cssselect("img, a[href=b]") and len(page.cssselect("pre")) == 1
    assert not any("@someone" in link.text for link in page.cssselect("a"))


def test_unchecked_claims_do_not_crowd_out_a_wrong_one(space, capture_markdown):
    page = capture_markdown("/a", "# A\n\nThe fare is 12 euros.\n")
    unchecked = "".join(
        f"Pier {n} is made of granite ([a](https://example.com/{n})).\n\n" for n in range(200)
    )
    (space.path / "notes.md").write_text(f"{unchecked}The fare is 15 euros ([a]({page.url})).\n")
    assert sections(space.report(format="markdown"))["Claims broken"].startswith("\n- **doubtful**")


def test_a_new_extractor_is_not_news(space, capture_markdown, reader):
    page = capture_markdown("/a", "# A\n\nMenu. The fare is 12 euros.\n")
    base = commit(space.path)
    capture_markdown("/a", "# A\n\nThe fare is 12 euros.\n")
    blame_the_extractor(space)
    for changes in (space.diff(), space.diff(since=base), space.diff(page.id)):
        assert [(change.status, change.cause) for change in changes.sources] == [("reextracted", "extractor")]
        assert "The page did not change" in str(changes)
    assert "Menu" not in str(space.diff()) and "[-Menu. -]" in str(space.diff(page.id))
    assert space.report().changes == 0 and "extracted again" in (space.path / "report.html").read_text()
    review = space.report(since=base, format="markdown")
    assert "0 changed" in review.text and "only the extractor changed" in review.text
    assert (
        "Nothing matches" in reader.get("?state=changed").text and "No page has" in reader.get("changes").text
    )
    assert "The page did not change" in reader.get(f"sources/{page.id}/diff?old=1&new=2").text
    capture_markdown("/a", "# A\n\nThe fare is 14 euros.\n")
    assert [space.diff(since=since).sources[0].cause for since in (None, base)] == ["page", "both"]


def test_an_edit_by_hand_is_named(space, capture_markdown):
    page = capture_markdown("/a", "# A\n\nThe fare is 12 euros.\n")
    path = space.path / page.file
    path.write_text(path.read_text().replace("12", "99"))
    for changes in (space.diff(), space.diff(page.id), space.diff(since="HEAD")):
        assert [(change.status, change.edited) for change in changes.sources] == [("edited", True)]
        assert "edited by hand" in str(changes) and "[-12-]{+99+}" in str(changes)
    assert space.report(texts="all").changes == 0
    report = lxml.html.parse(space.path / "report.html").getroot()
    assert "Edited by hand" in report.cssselect("#sources li")[0].text_content()
    assert "12 euros" in report.cssselect("#texts .text")[0].text_content()


def test_a_note_that_cannot_be_read_is_not_passed_in_silence(space):
    (space.path / "notes.md").write_bytes(b"%PDF-1.4")
    ((title, lines),) = sections(space.report(format="markdown")).items()
    assert title == "Notes not checked" and lines.startswith("\n- notes.md is not a text file")
    space.report()
    assert "Not checked: notes.md is not a text file" in (space.path / "report.html").read_text()
