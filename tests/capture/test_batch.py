import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from loopback import HTML, article, long_article

import webspace
from spaces import assert_sound, rows, subjects


def pages(site, count):
    return [site.serve(f"/{n}", article(f"Page {n}")) for n in range(count)]


def test_one_commit_and_one_failure_stops_nothing(site, space):
    urls = pages(site, 6)
    results = space.fetch_many([*urls[:3], site.base + "/missing", "not a url", *urls[3:], urls[0]])
    assert [r.error.code if r.failed else r.status for r in results] == [
        *["new"] * 3,
        *("http_error", "invalid_url"),
        *["new"] * 3,
        "same",
    ]
    assert subjects(space.path)[:-1] == ["Add 6 sources from 127.0.0.1"]
    assert_sound(space.path)


def test_pages_run_together_up_to_the_limit_for_a_host(site, space):
    together, inside, most = threading.Barrier(3, timeout=60), [], []

    def page(handler):
        inside.append(handler)
        most.append(len(inside))
        together.wait()
        inside.remove(handler)
        return 200, HTML, article(handler.path)

    urls = [site.serve(f"/{n}", page) for n in range(12)]
    with webspace.Space(space.path, settings={"network.per_host": 3}) as limited:
        assert {result.status for result in limited.fetch_many(urls, jobs=8)} == {"new"}
    assert max(most) == 3


def test_a_long_list_from_the_command_uses_worker_processes(site, space, cli):
    run = cli("fetch", "--from", "-", stdin="\n".join(pages(site, 25)), cwd=space.path)
    assert (run.code, run.err) == (0, "25 URLs: 25 new\n")
    again = cli("fetch", "--from", "-", "--force", stdin="\n".join(pages(site, 25)), cwd=space.path)
    assert again.err == "25 URLs: 25 same\n"
    assert (len(rows(space.path)), len(subjects(space.path))) == (25, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_as_people_write_it(site, space, cli, tmp_path, encoding):
    a, b, c, d, e = pages(site, 5)
    lines = ["# Reading list", "", f"- {a}  # the first", f"2. [Second]({b})", c.removeprefix("http://")]
    lines += [f"  * <{d}>,", "ask Kim about the rest", f'"{e}"']
    (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode(encoding))
    run = cli("fetch", "--from", tmp_path / "list.txt", "--json", cwd=space.path)
    assert sorted(record["url"] for record in run.records) == [a, b, c, d, e]
    assert "no address on line 7" in run.err


def test_one_space_serves_many_threads_and_asyncio(site, space):
    urls = pages(site, 6)

    async def gather():
        return await asyncio.gather(*(asyncio.to_thread(space.fetch, url) for url in urls * 2))

    assert sorted(page.status for page in asyncio.run(gather())) == ["new"] * 6 + ["same"] * 6
    assert_sound(space.path)


def test_any_executor_does_the_downloading(site, space):
    submitted = []

    class Counting(ThreadPoolExecutor):
        def submit(self, *arguments):
            submitted.append(arguments)
            return super().submit(*arguments)

    with Counting(2) as executor:
        results = space.fetch_many([*pages(site, 3), "http://localhost:1/"], executor=executor)
    assert [r.error.code if r.failed else r.status for r in results] == ["new"] * 3 + ["ssrf_blocked"]
    assert len(submitted) == 4


def test_a_batch_reads_on_in_the_stored_version_as_one_fetch_does(site, tmp_path):
    url = site.serve("/", long_article())
    with webspace.Space.create(tmp_path / "s", settings={"fetch.fresh_minutes": 0}) as space:
        first = space.fetch(url, max_chars=2000)
        site.serve("/", long_article("Rewritten"))
        (rest,) = space.fetch_many([url], offset=first.next_offset)
        assert (rest.title, rest.cached, site.count("/")) == ("A long read", True, 1)


def test_a_batch_takes_no_option_that_one_fetch_lacks(site, space):
    with pytest.raises(TypeError, match="keep"):
        space.fetch_many([site.serve("/", article())], keep=False)
