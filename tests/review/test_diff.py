import webspace
from spaces import fails_with, git
from webspace import clock


def edits(changes):
    return [(c.status, [(edit.removed, edit.added) for edit in c.edits]) for c in changes.sources]


def test_the_latest_change_by_word_and_by_character(space, capture_markdown, cli):
    page = capture_markdown("/a", "# A\n\nThe fare is 2.5 euros.\n\n电池寿命很长。\n")
    assert str(space.diff()) == str(space.diff(page.id)) == "No changes."
    capture_markdown("/a", "# A\n\nThe fare is 2.7 euros.\n\n电池寿命很短。\n")
    out = cli("diff", cwd=space.path).out
    assert "The fare is [-2.5-]{+2.7+} euros." in out and "电池寿命很[-长-]{+短+}。" in out
    line = cli("diff", page.id, "--json", cwd=space.path).json["edits"][0]["line"]
    assert "2.7" in (space.path / page.file).read_text().split("\n")[line - 1]


def test_a_new_paragraph_and_a_new_title(space, capture_markdown):
    capture_markdown("/a", "# A\n\nOne.\n\nThree.\n")
    page = capture_markdown("/a", "# B\n\nOne.\n\nTwo.\n\nThree.\n")
    title, _, paragraph = space.diff().sources[0].edits
    assert (title.text, paragraph.text) == ("title: [-A-]{+B+}", "{+Two.+}")
    assert (space.path / page.file).read_text().split("\n")[paragraph.line - 1] == "Two."


def test_plain_git_log_shows_the_text_and_keeps_the_ledger_brief(space, capture_markdown):
    capture_markdown("/a", "# A\n\nFare one.\n")
    page = capture_markdown("/a", "# A\n\nFare two.\n")
    shown = git(space.path, "log", "-p", "-1")
    assert "-Fare one.\n+Fare two.\n" in shown and f" updated {page.id} {page.url}\n" in shown
    assert "sha256" not in shown and "sha256" in git(space.path, "log", "-p", "-1", "--no-textconv")


def test_since_a_version_a_commit_or_a_time(space, capture_markdown):
    dropped = capture_markdown("/dropped", "# D\n\nSoon removed.\n")
    capture_markdown("/steady", "# S\n\nNever changed.\n")
    page = capture_markdown("/a", "# A\n\nFare one.\n")
    commit, moment = space.log()[0].id, clock.timestamp()
    capture_markdown("/a", "# A\n\nFare two.\n")
    capture_markdown("/a", "# A\n\nFare three.\n")
    added = capture_markdown("/new", "# N\n\nJust added.\n")
    space.remove(dropped.id)
    whole = ("changed", [(["one"], ["three"])])
    assert edits(space.diff(page.id)) == [("changed", [(["two"], ["three"])])]
    for since in (commit[:8], moment, "HEAD~4"):
        assert edits(space.diff(since=since)) == [("added", []), whole, ("removed", [])]
        assert edits(space.diff(page.id, since=since)) == [whole]
        assert edits(space.diff(added.id, since=since)) == [("added", [])]
    assert edits(space.diff(page.id, since="1")) == [whole]
    assert edits(space.diff(page.id, since="7d")) == [("added", whole[1])]
    assert space.diff(since="HEAD").sources == space.diff(since=clock.timestamp()).sources == []
    for since in ("yesterweek", "--output=x", "99"):
        for source in (None, page.id):
            with fails_with("unknown_version"):
                space.diff(source, since=since)


def test_it_is_bounded_and_its_pages_add_up(space, capture_markdown):
    for fare in (12, 14):
        capture_markdown(
            "/a", "# A\n\n" + "".join(f"Route {n} costs {fare} euros.\n\n" for n in range(100, 400))
        )
    seen, offset = [], 0
    while offset is not None:
        page = space.diff(offset=offset, max_chars=2000)
        assert len(str(page)) < 2200 and (page.next_offset is None or "--offset" in str(page))
        seen, offset = seen + page.sources[0].edits, page.next_offset
    assert seen == space.diff(all=True).sources[0].edits and len(seen) == 300
    capture_markdown("/a", "# A\n\n" + "Something else altogether; " * 5000)
    assert space.diff(max_chars=2000).truncated and len(str(space.diff(max_chars=2000))) < 3200


def test_a_clone_without_the_old_version_says_so(space, capture_markdown, tmp_path):
    capture_markdown("/a", "# A\n\nFare one.\n")
    capture_markdown("/a", "# A\n\nFare two.\n")
    git(tmp_path, "clone", "--depth=1", space.path.as_uri(), "shallow")
    with webspace.Space.open(tmp_path / "shallow") as shallow:
        assert edits(shallow.diff()) == [("unavailable", [])]
        assert shallow.report().changes == 1
