import json

import pytest
from loopback import article

ONLINE = ["page", "search", "news", "catalog", "model"]


@pytest.fixture
def services(engines, as_json, monkeypatch, tmp_path):
    site = engines.site
    catalog = site.serve("/README.md", "### Sea\n| [Tides](https://a.example) | Times | No | Yes | No |\n")
    site.routes["/v1/systemone"] = as_json({"answers": {"q1": 0.9, "q2": 0.1}})
    monkeypatch.setenv("WEBSPACE_DOCTOR_PAGE_URL", site.serve("/page", article()))
    monkeypatch.setenv("WEBSPACE_APIS_CATALOG_URL", catalog)
    monkeypatch.setenv("WEBSPACE_ARCHIVE_URL", "")
    monkeypatch.setenv("WEBSPACE_RESOLVERS_CROSSREF_URL", "")
    monkeypatch.setenv("WEBSPACE_RESOLVERS_OPEN_COPIES", "0")
    monkeypatch.setenv("WEBSPACE_DECISION_URL", site.base)
    monkeypatch.setenv("WEBSPACE_BROWSER_PATH", str(tmp_path / "absent"))
    return site


def statuses(diagnosis):
    return {check.name: check.status for check in diagnosis.checks if check.name in ONLINE}


def test_only_online_connects_and_it_stores_nothing(services, space, cli):
    assert (statuses(space.doctor()), services.hits) == ({}, [])
    run = cli("doctor", "--online", "--json", cwd=space.path)
    assert [(c["name"], c["status"]) for c in run.json["checks"][-5:]] == [(name, "ok") for name in ONLINE]
    assert (run.code, space.list()) == (0, [])


@pytest.mark.parametrize(
    ("name", "path"),
    list(zip(ONLINE, ["/page", "/html/", "/rss/search", "/README.md", "/v1/systemone"], strict=True)),
)
def test_a_service_that_has_stopped_working_is_named_whatever_is_cached(services, open_space, name, path):
    space = open_space()
    space.fetch(services.base + "/page"), space.search("weather"), space.apis()
    services.serve(path, "no", 404)
    diagnosis = space.doctor(online=True)
    assert statuses(diagnosis) == dict.fromkeys(ONLINE, "ok") | {name: "error"} and diagnosis.failed


def test_an_answer_is_not_enough(services, engines, open_space):
    services.serve("/page", "<title>Just a moment...</title><p>Verifying you are human.</p>")
    services.serve("/v1/systemone", json.dumps({"answers": {"q1": 0, "q2": 0}}))
    engines.web()
    found = statuses(open_space().doctor(online=True))
    assert [name for name in ONLINE if found[name] == "error"] == ["page", "search", "model"]


def test_no_model_is_no_failure(services, open_space):
    diagnosis = open_space({"decision.url": ""}).doctor(online=True)
    assert (statuses(diagnosis)["model"], diagnosis.failed) == ("missing", False)
