"""An alias is a claim that can expire."""

import json

import pytest
from loopback import article, long_article

from spaces import rows, subjects

OLD, NEW = "The limit is 100 requests a minute", "The limit is 500 requests a minute"


def api(sentence):
    return article("The API", f"{sentence}.")


def statuses(space, url):
    return [space.verify(text=f'"{quote}" ([API]({url}))').citations[0].status for quote in (OLD, NEW)]


@pytest.fixture
def pair(site, space):
    latest, first = site.serve("/latest/api", api(OLD)), site.serve("/v1/api", api(OLD))
    assert [space.fetch(url).status for url in (latest, first)] == ["new", "duplicate"]
    return latest, first


def test_a_link_is_verified_only_against_what_its_own_address_served(site, space, pair):
    latest, first = pair
    space.fetch(site.serve("/latest/api", api(NEW)), force=True)
    assert statuses(space, first) == ["ok", "not_found"]
    assert statuses(space, latest) == ["outdated", "ok"]


@pytest.mark.parametrize("as_released", [False, True])
def test_an_alias_gets_its_own_source_when_the_two_part(site, space, pair, as_released):
    latest, first = pair
    if as_released:
        bare = [
            {k: v for k, v in row.items() if row["event"] != "aliased" or k not in ("content", "final_url")}
            for row in rows(space.path)
        ]
        (space.path / "source/index.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in bare))
    site.serve("/latest/api", api(NEW))
    assert [(r.url, r.status) for r in space.refresh().sources] == [(latest, "changed"), (first, "new")]
    assert {source.url: source.aliases for source in space.list()} == {latest: [], first: []}
    assert statuses(space, first) == ["ok", "not_found"]
    assert [revisit.status for revisit in space.refresh().sources] == ["same", "same"]


def test_what_an_alias_said_before_it_changed_is_outdated(site, space, pair):
    latest, first = pair
    site.serve("/v1/api", api(NEW))
    space.refresh()
    assert (statuses(space, first), statuses(space, latest)) == (["outdated", "ok"], ["ok", "not_found"])


def test_two_that_change_alike_stay_one_source(site, space, pair):
    for path in ("/latest/api", "/v1/api"):
        site.serve(path, api(NEW))
    space.refresh()
    assert len(space.list()) == 1
    assert statuses(space, pair[1]) == ["outdated", "ok"]


def test_revisiting_an_unchanged_alias_writes_nothing(site, space, pair):
    before = rows(space.path), subjects(space.path)
    space.refresh()
    assert (rows(space.path), subjects(space.path), site.count("/v1/api")) == (*before, 2)


def test_a_stand_in_at_an_alias_does_not_become_a_source(site, space):
    space.fetch_many([site.serve(path, long_article()) for path in ("/a", "/b")])
    site.serve("/b", article("Members only"))
    assert [revisit.status for revisit in space.refresh().sources] == ["same", "held"]


def test_a_redirect_follows_its_source_and_is_revisited_only_when_that_changes(site, space):
    space.fetch(site.serve("/api", api(OLD)))
    short = site.serve("/short", "", 301, {"Location": "/api"})
    space.fetch(short)
    space.refresh()
    site.serve("/api", api(NEW))
    assert [revisit.status for revisit in space.refresh().sources] == ["changed"]
    assert (statuses(space, short), site.count("/short")) == (["outdated", "ok"], 2)


def test_a_redirect_that_now_leads_elsewhere_does_not_answer_for_its_old_target(site, space):
    space.fetch(site.serve("/v1/api", api("The limit is unknown")))
    latest = site.serve("/latest", "", 302, {"Location": "/v1/api"})
    space.fetch(latest)
    site.serve("/latest", "", 302, {"Location": site.serve("/v2/api", api(NEW))})
    site.serve("/v1/api", api(OLD))
    assert [revisit.status for revisit in space.refresh().sources] == ["changed", "new"]
    assert statuses(space, latest) == ["not_found", "ok"]


def test_where_a_redirect_once_ended_does_not_answer_for_where_it_ends_now(site, space):
    first, second = site.serve("/v1/api", api(OLD)), site.serve("/v2/api", api(NEW))
    space.fetch(site.serve("/latest", "", 302, {"Location": first}))
    space.fetch(site.serve("/latest", "", 302, {"Location": second}), force=True)
    assert (statuses(space, first), statuses(space, second)) == (["ok", "not_found"], ["not_found", "ok"])


def test_where_a_redirect_once_ended_is_still_refreshed(site, space):
    first, second = site.serve("/v1/api", api(OLD)), site.serve("/v2/api", api("There is no limit"))
    space.fetch(site.serve("/latest", "", 302, {"Location": first}))
    site.serve("/latest", "", 302, {"Location": second})
    space.refresh()
    site.serve("/v1/api", api(NEW))
    space.refresh()
    assert statuses(space, first) == ["outdated", "ok"]
