"""A space that the first release wrote opens whole: as it was left, cloned, or with its caches gone."""

import shutil
import tarfile
from pathlib import Path

import pytest
from loopback import article

import webspace
from spaces import git


@pytest.fixture(params=["as it was left", "without caches", "cloned"])
def harbour(request, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "harbour"
    if request.param == "without caches":
        shutil.rmtree(root / ".webspace")
    elif request.param == "cloned":
        git(tmp_path, "clone", root, "clone")
        root = Path(shutil.copy(root / "notes.md", tmp_path / "clone")).parent
    with webspace.Space.open(root) as space:
        yield space


def test_every_source_and_version_is_there(harbour):
    (fares,) = harbour.list(tags=["money"])
    assert (fares.title, fares.note) == ("Fares", "Check each spring.")
    assert "5 pounds" in harbour.read(fares.url.replace("/fares", "/prices")).text
    assert "4 pounds" in harbour.read(fares.id, at="1").text
    assert len(harbour.list()) == 5
    (removed,) = (source for source in harbour.list(removed=True) if source.title == "Old timetable")
    assert "Old timetable" in harbour.read(removed.id, at="1").text
    assert [len(harbour.find(words)) for words in ("満潮", "North quay", '"low water"')] == [1, 1, 2]
    assert [citation.status for citation in harbour.verify().citations] == ["outdated", "ok"]
    assert not harbour.check().failed
    assert git(harbour.path, "status", "--porcelain", "--", "source") == ""


def test_it_takes_new_sources(harbour, site):
    assert harbour.fetch(site.serve("/new", article("Night sailings"))).status == "new"
    assert not harbour.check().failed
    assert git(harbour.path, "log", "-1", "--format=%s").startswith('Add "Night sailings"')
