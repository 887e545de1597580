"""Files that say where they came from, and mail whose text is in several parts."""

from email.message import EmailMessage

import pytest

from webspace.extract.files import read_file
from webspace.extract.files.model import SavedPage

ADDRESS = "https://example.org/rivers/weirs"


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_file(tmp_path / name)


def test_a_page_saved_by_monolith_names_its_address(tmp_path):
    comment = f"<!-- Saved from {ADDRESS} at 2025-03-04T09:15:00Z using monolith v2.8.3 -->\n"
    page = read(tmp_path, "a.html", comment + "<!DOCTYPE html><title>Weirs</title><p>They stop salmon.")
    assert (page.title, page.saved_from, page.saved_at) == ("Weirs", ADDRESS, "2025-03-04T09:15:00Z")


@pytest.mark.parametrize(
    "fields",
    [
        f'title: "Weirs: why"\nsource: "{ADDRESS}"\nauthor:\n  - "[[Colm Wray]]"\npublished: 2021-09-14',
        f"Title: Weirs: why\nURL: <{ADDRESS}>\nauthor: Colm Wray\ndate: Sep 14, 2021\ntags: [a, 'b",
        f"source: Pocket\ntitle: >\n  Weirs:\n  why\nlink: {ADDRESS}\nauthors: [Colm Wray]\n"
        "date: 2021-09-14T10:00",
    ],
)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_clipping_keeps_what_its_front_matter_says(tmp_path, fields, mark, line_end):
    page = read(tmp_path, "a.md", f"{mark}---\n{fields}\n---\nThey stop salmon.\n".replace("\n", line_end))
    assert (page.title, page.saved_from) == ("Weirs: why", ADDRESS)
    assert (page.authors, page.published) == (("Colm Wray",), "2021-09-14")
    assert page.markdown.endswith("They stop salmon.\n")


def test_front_matter_without_a_web_address_claims_none(tmp_path):
    page = read(tmp_path, "a.md", "---\nsource: file:///etc/hosts\n---\n# Mine\n\nText.\n")
    assert page.title == "Mine" and not isinstance(page, SavedPage)


def with_picture(subtype):
    message = EmailMessage()
    message.set_content("Before the chart.", subtype=subtype)
    message.add_attachment(b"\x89PNG", "image", "png", disposition="inline", filename="chart.png")
    message.add_attachment("After the chart.", subtype=subtype, disposition="inline")
    message.add_attachment("Attached words.", filename="more.txt")
    return message


@pytest.mark.parametrize("form", ["plain", "html", "alternative"])
def test_the_text_after_an_inline_picture_is_kept(tmp_path, form):
    if form == "alternative":
        message = EmailMessage()
        message.set_content("Before the chart. After the chart.")
        message.make_alternative()
        message.attach(with_picture("html"))
    else:
        message = with_picture(form)
    message["Subject"], message["From"] = "Tides", "ann@example.org"
    mail = read(tmp_path, "a.eml", message.as_bytes())
    assert mail.markdown.endswith("Before the chart.\n\nAfter the chart.\n")
    assert mail.markdown.count("Before") == 1 and mail.notes == ("attachments are not read: more.txt",)
