import pytest
from loopback import HTML, article

import webspace
from spaces import fails_with, git


@pytest.fixture
def wiki(site):
    """Refuses a program whose User-Agent has no URL or email address, as Wikimedia does."""

    def page(request):
        is_known = any(sign in request.headers["User-Agent"] for sign in ("@", "://"))
        return (200, HTML, article()) if is_known else (403, {}, "Please respect our robot policy.")

    return site.serve("/wiki", page)


@pytest.mark.parametrize(
    ("network", "agent"),
    [
        ({"contact": " ada@example.org "}, "Mozilla/5.0 (compatible; webspace/0.1; ada@example.org)"),
        (
            {"contact": "https://example.org/@ada", "user_agent": "Mine/2"},
            "Mine/2 (https://example.org/@ada)",
        ),
    ],
)
def test_the_contact_goes_into_the_user_agent(site, wiki, network, agent):
    with webspace.Space(None, settings={"network": network}) as space:
        assert space.fetch(wiki).title == "Tide tables"
    assert site.hits[0].headers["user-agent"] == agent


def test_without_one_a_refusal_names_the_setting_and_gits_address_is_not_taken(site, wiki, space):
    git(space.path, "config", "--global", "user.email", "ada@example.org")
    with fails_with("http_error") as caught:
        space.fetch(wiki)
    assert "network.contact" in caught.value.hint and "ada" not in str(site.hits)


def test_with_one_a_refusal_does_not(site):
    with (
        webspace.Space(None, settings={"network.contact": "ada@example.org"}) as space,
        fails_with("http_error") as caught,
    ):
        space.fetch(site.serve("/", "no", 403))
    assert "contact" not in caught.value.hint


@pytest.mark.parametrize(
    "contact", ["Ada", "ada@example.org\r\nX-Other: 1", "Ada <ada@example.org>", "a@b.c)"]
)
def test_a_contact_that_is_no_address_is_refused(site, wiki, contact):
    with webspace.Space(None, settings={"network.contact": contact}) as space, fails_with("invalid_config"):
        space.fetch(wiki)
    assert not site.hits


@pytest.mark.parametrize(("contact", "status"), [("", "missing"), ("ada@example.org", "ok")])
def test_doctor_mentions_it(tmp_path, contact, status):
    with webspace.Space(None, settings={"network.contact": contact, "browser.path": str(tmp_path)}) as space:
        (check,) = (check for check in space.doctor().checks if check.name == "contact")
    assert check.status == status and (contact or "network.contact") in str(check)
