"""The reader and the report say where a text came from, and show its pictures with no network."""

import base64
from urllib.parse import quote

from loopback import article
from playwright.sync_api import expect
from reviewed import FOUND, PAGE

from webspace.review.reporting import html as report_html
from webspace.store import files

PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
LINK = "https://maker.example/cell"


def append_row(space, source, **row):
    with (space.path / "source/index.jsonl").open("ab") as ledger:
        ledger.write(files.json_line({"v": 1, "id": source.id, "url": source.url, **row}))


def test_a_file_that_stands_for_a_link(space, tmp_path, shown_everywhere):
    (tmp_path / "mine.txt").write_text("\n\n".join(PAGE))
    (source,) = space.add(tmp_path / "mine.txt", stands_for=LINK)
    shown_everywhere(source, "your file mine.txt, which stands for this link")


def test_a_files_word_about_its_origin_is_a_claim(space, tmp_path, shown_everywhere):
    saved = f"<!DOCTYPE html> <html><!--\n Page saved with SingleFile\n url: {LINK}\n-->"
    (tmp_path / "saved.html").write_text(saved + article("K2", *PAGE))
    shown_everywhere(space.add(tmp_path / "saved.html")[0], "claims to be saved from this address")


def test_a_retraction_a_correction_and_an_open_copy(space, capture, shown_everywhere):
    source = capture("/cell", "K2", *PAGE)
    notices = [
        {"kind": kind, "label": kind.title(), "doi": f"10.5555/{kind}", "date": "2023-06-02"}
        for kind in ("retraction", "correction")
    ]
    fields = {"notices": notices, "copy-from": "arXiv", "copy-version": "submitted"}
    append_row(space, source, event="described", by="registry", fields=fields, fetched_at="2099-01-01")
    shown_everywhere(source, "retracted", "10.5555/retraction of 2023-06-02", "correction", "a preprint")


def test_kept_pictures_are_shown_offline(space, site, reader, visit, monkeypatch):
    names = ("/chart_(1).gif", "/größe 2.gif")
    for name in names:
        site.serve(quote(name, safe="/()"), PIXEL, headers={})
    figures = (
        f'<figure><img src="{src}" alt="Chart" width="600" height="400"></figure>'
        for src in (*names, "/no.gif")
    )
    source = space.fetch(site.serve("/a", article("K2", *PAGE, *figures)), images=True)
    (space.path / "n.md").write_text(f"{FOUND} ([maker]({source.url})).")
    asked = len(site.hits)
    space.report()
    report, note = visit((space.path / "report.html").as_uri()), visit(f"{reader.url}notes/n.md")
    note.keyboard.press("j")
    for page in (report, note, visit(f"{reader.url}sources/{source.id}")):
        expect(page.locator(".text img")).to_have_count(2)
        expect(page.locator(".text .image")).to_have_count(1)
        for picture in page.locator(".text img").all():
            expect(picture).to_have_js_property("naturalWidth", 1)
    assert len(site.hits) == asked
    monkeypatch.setattr(report_html, "MAX_PICTURE_BYTES", len(PIXEL))
    space.report()
    assert "no room for 1 picture" in (space.path / "report.html").read_text()
