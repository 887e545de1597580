"""Finding a source by its title, its tags or its note, and after its removal."""

import pytest


@pytest.fixture
def titles(space):
    return lambda query, **options: [hit.title for hit in space.find(query, **options)]


def test_a_sources_own_title_finds_it_first(space, capture_markdown, titles):
    for n in range(12):
        capture_markdown(f"/{n}", f"# Known issues {n}\n\n## Issues\n\nIssues beget issues, {n} issues.\n")
    for title in ("Issues", "Issue", "Issues | Tracker", "The Who", "How to be", "时区"):
        capture_markdown(f"/t{len(space.list())}", f"# {title}\n\n{title[::-1]} " + "Boards list work. " * 40)
    assert titles("Issues")[:3] == ["Issues", "Issues | Tracker", "Issue"]
    for title in ("Issue", "Issues | Tracker", "The Who", "How to be", "时区"):
        assert titles(title.lower())[0] == title
    paged = [hit for offset in range(0, 40, 4) for hit in space.find("issues", limit=4, offset=offset)]
    assert paged == space.find("issues", limit=40)
    assert len({(hit.id, hit.offset) for hit in paged}) == len(paged)


def test_the_start_of_a_word_finds_titles(space, capture_markdown, titles):
    page = capture_markdown("/a", "# PostgreSQL configuration\n\nSet the timeout.\n")
    capture_markdown("/b", "# Mail\n\nThe post comes daily.\n")
    for typed in ("postg", "Configurat", "postgres conf"):
        hits = space.find(typed)
        assert ([hit.id for hit in hits], hits.missing) == ([page.id], [])
    assert titles("post") == ["Mail", "PostgreSQL configuration"]
    assert titles("greSQL") == titles('"postg"') == []
    space.edit(page.id, title="Database tuning")
    assert titles("Database tuning") == titles("datab") == ["Database tuning"]


def test_own_tags_and_notes_are_searched_and_not_passed_off_as_text(space, capture_markdown, titles):
    page = capture_markdown("/a", "# Tides\n\nThe sea rises twice a day.\n")
    capture_markdown("/b", "# Rivers\n\nWinter floods are recommended reading.\n")
    assert space.find("thesis").missing == ["thesis"]
    space.tag(page.id, ["thesis-ch2", "other"], note="Maria recommended it. 很有用")
    (tagged,) = space.find("thesis")
    assert (tagged.tags, tagged.note, space.find("thesis").missing) == (["thesis-ch2"], "", [])
    noted = space.find("what did Maria recommend for winter?")[0]
    assert noted.id == page.id and "your note: Maria" in str(noted) and "Maria" not in noted.snippet
    assert titles("有用") == titles('"Maria recommended"') == ["Tides"]
    assert titles('"recommended Maria"') == titles("thesis", tags=["absent"]) == []
    space.tag(page.id, note="")
    assert titles("Maria") == []


def test_removed_sources_are_searched_only_when_asked_for(space, capture_markdown, titles, cli):
    gone = capture_markdown("/tram", "# The tram\n\nIts fare was two crowns.\n")
    kept = capture_markdown("/bus", "# The bus\n\nIts fare is low.\n")
    assert len(titles("fare")) == 2
    space.remove(gone.id)
    assert titles("fare") == ["The bus"] and titles("the tram") == []
    assert titles("fare", removed=True) == titles("tra", removed=True) == ["The tram"]
    assert "two crowns" in cli("find", "fare", "--removed", cwd=space.path).out
    assert kept.url in cli("find", "fare", cwd=space.path).out
