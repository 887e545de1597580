import pytest
from loopback import HTML
from searches import CHALLENGE

from webspace import WebspaceError


@pytest.fixture
def wary(chromium, engines):
    """Turns a plain request away, and builds its results by script."""
    results = " ".join(engines.page(("Tide tables", "https://tides.example/")).split())
    scripted = f"<body><script>document.body.innerHTML = `{results}`</script>"
    engines.site.serve(
        "/html/", lambda h: (202, HTML, CHALLENGE) if h.command == "POST" else (200, HTML, scripted)
    )
    return engines


def methods(engines):
    return [hit.method for hit in engines.site.hits if hit.path.startswith("/html/")]


def test_a_202_turns_the_browser_on_and_it_stays_on(wary, open_space):
    space = open_space()
    found = space.search("tide", time_range="7d")
    assert ([result.title for result in found.web], len(found.news), found.warnings) == (
        ["Tide tables"],
        1,
        [],
    )
    assert wary.asked("/html/")[1] == {"q": "tide", "kl": "us-en", "df": "w"}
    assert space.search("another").web
    assert methods(wary) == ["POST", "GET", "GET"]


@pytest.mark.parametrize("flag", ["--browser", "--cdp"])
def test_the_flag_forces_the_browser(wary, cli, flag):
    assert cli("search", "tide", flag, "--json").json["web"][0]["title"] == "Tide tables"
    assert methods(wary) == ["GET"]


def test_a_challenge_in_the_browser_too_is_an_error(chromium, engines, open_space):
    engines.site.serve("/html/", CHALLENGE, 202)
    with pytest.raises(WebspaceError, match=r"challenge.*a plain request, the browser.*brave_key"):
        open_space().search("tide", source="web")


def test_a_202_with_no_browser_says_both(wary, open_space, tmp_path):
    with pytest.raises(WebspaceError, match=r"challenge.*browser.path is .*lets browsers in"):
        open_space({"browser.path": str(tmp_path / "absent")}).search("tide", source="web")
