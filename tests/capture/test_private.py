"""`private` on each way of capturing."""

import pytest
from loopback import article

from spaces import git

WORD = "zanzibar"


@pytest.mark.parametrize("way", ["fetch", "fetch_many", "documents", "download", "add", "crawl"])
def test_nothing_reaches_git_or_the_report(space, site, tmp_path, pdf_of, way):
    page = site.serve(f"/{WORD}", article(f"Off to {WORD}"))
    pdf = site.serve(f"/{WORD}.pdf", pdf_of(f"We sail to {WORD}."), headers={})
    (tmp_path / f"{WORD}.txt").write_text(f"We sail to {WORD}.")
    result = {
        "fetch": lambda: space.fetch(page, private=True),
        "fetch_many": lambda: space.fetch_many([page, page + "-missing"], private=True)[0],
        "documents": lambda: space.fetch(pdf, documents=True, private=True),
        "download": lambda: space.download(pdf, section="source", private=True),
        "add": lambda: space.add([tmp_path / f"{WORD}.txt", f"{WORD}.doc"], private=True)[0],
        "crawl": lambda: space.crawl(page, private=True).pages[0],
    }[way]()
    assert result.private and WORD in space.read(result.id).text
    git(space.path, "add", "--all")
    assert WORD not in git(space.path, "log", "--all", "-p") + git(space.path, "diff", "--cached")
    assert WORD not in str(list(space._context.public().store.logs.calls()))


def test_a_text_that_is_committed_already_is_not_called_private(space, site):
    url = site.serve("/a", article())
    space.fetch(url)
    again = space.fetch(url, private=True)
    assert (again.private, "NOT private" in str(again)) == (False, True)


def test_a_private_address_does_not_become_a_public_alias(space, site):
    space.fetch(site.serve("/a", article()))
    assert space.fetch(site.serve(f"/{WORD}", article()), private=True).private
    assert WORD not in git(space.path, "log", "--all", "-p")


def test_a_request_with_a_cookie_stays_out_of_reports(space, site):
    space.request(site.serve(f"/{WORD}", "{}"), headers={"Cookie": "session=abc"})
    assert WORD not in str(list(space._context.public().store.logs.calls()))


@pytest.mark.parametrize("way", ["renamed", "for a link", "in a folder", "stored file", "download"])
def test_a_copy_of_a_private_file_is_private(space, site, tmp_path, way):
    (tmp_path / "inbox").mkdir()
    memo, copy = tmp_path / "memo.txt", tmp_path / "inbox/copy.txt"
    for file in (memo, copy):
        file.write_text(f"We sail to {WORD}.")
    if way == "download":
        space.download(site.serve("/memo.txt", memo.read_text(), headers={}), private=True)
    else:
        (first,) = space.add(memo, private=True)
    if way == "in a folder":
        space.import_sources(copy.parent)
    elif way == "for a link":
        space.add(memo, stands_for="https://ferries.example/memo")
    else:
        space.add(first.path if way == "stored file" else copy)
    assert {source.private for source in space.list()} == {True}
    git(space.path, "add", "--all")
    assert WORD not in git(space.path, "log", "--all", "-p") + git(space.path, "diff", "--cached")
    assert space.check().problems == []
