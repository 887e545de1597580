"""Batches on a real local Dask cluster."""

import itertools
import os
import signal
import threading
import time

import pytest
from distributed import Client, LocalCluster
from loopback import HTML, article

import webspace
from spaces import assert_sound, snapshot, subjects


@pytest.fixture
def cluster(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with (
        LocalCluster(n_workers=2, threads_per_worker=4, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def texts(space):
    return snapshot(space.path / "source", skip=["index.jsonl"])


def test_a_worker_killed_midway_changes_nothing(site, space, cluster, cli, tmp_path):
    victim = min(cluster.run(os.getpid).values())
    requests = itertools.count(1)

    def page(handler):
        if next(requests) == 12:
            os.kill(victim, signal.SIGKILL)
        time.sleep(0.05)
        return 200, HTML, article(f"Berth {handler.path[6:]}")

    urls = [f"{site.serve('/page', page)}?{number}" for number in range(30)]
    run = cli("fetch", "--json", "--scheduler", cluster.scheduler.address, *urls, cwd=space.path)
    assert [record.get("status") for record in run.records] == ["new"] * 30
    assert victim not in cluster.run(os.getpid).values()
    with webspace.Space.create(tmp_path / "local") as local:
        local.fetch_many(urls)
        assert texts(space) == texts(local)
    assert len(subjects(space.path)) == 2
    assert_sound(space.path)


def test_crawl_and_refresh_keep_the_guard_and_the_limit_for_a_host(
    site, make_site, space, cluster, cli, monkeypatch
):
    forbidden, state, lock = make_site(), {"edition": 1, "now": 0, "most": 0}, threading.Lock()
    monkeypatch.setenv("WEBSPACE_NETWORK_ALLOWED_HOSTS", site.host)
    monkeypatch.setenv("WEBSPACE_NETWORK_PER_HOST", "2")

    def page(handler):
        with lock:
            state["now"] += 1
            state["most"] = max(state["most"], state["now"])
        time.sleep(0.1)
        with lock:
            state["now"] -= 1
        return 200, HTML, article(handler.path, f"The fare is {state['edition']} pounds.")

    for number in range(8):
        site.serve(f"/docs/{number}", page)
    links = "".join(f'<p><a href="/docs/{number}">Page {number}</a></p>' for number in range(8))
    start = site.serve("/docs/", article("Contents", links))
    leads_away = site.serve("/away", "", 302, {"Location": forbidden.serve("/", article())})

    def on_cluster(*arguments):
        return cli(*arguments, "--json", "--scheduler", cluster.scheduler.address, cwd=space.path)

    assert [record["status"] for record in on_cluster("crawl", start).records] == ["new"] * 9
    state["edition"] = 2
    assert on_cluster("refresh").code == 0
    assert sum("fare is 2 pounds" in path.read_text() for path in space.path.glob("source/*.md")) == 8
    assert on_cluster("fetch", leads_away).json["error"]["code"] == "ssrf_blocked"
    assert (forbidden.hits, state["most"]) == ([], 2)
    assert cluster.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) >= 19


def test_an_address_that_is_no_scheduler(site, space, cli):
    run = cli("fetch", "--json", "--scheduler", "nonsense://x", site.serve("/", article()), cwd=space.path)
    assert (run.code, run.json["error"]["code"]) == (1, "worker_error")
