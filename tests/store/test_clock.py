import json
import random
import shutil

import pytest
from fake_clock import FakeClock
from loopback import article

import webspace
from spaces import fails_with, rows
from webspace import clock
from webspace.clock import Deadline
from webspace.store import ledger


def test_a_sleep_ends_with_its_deadline(monkeypatch):
    fake = FakeClock(monkeypatch)
    with fails_with("timeout"):
        Deadline(60).sleep(3600)
    assert 30 < sum(fake.sleeps) <= 60


def test_a_wrong_date_does_not_move_a_deadline(monkeypatch):
    fake = FakeClock(monkeypatch)
    deadline = Deadline(3600)
    fake.skew(86_400)
    assert deadline.check() > 3000


@pytest.mark.parametrize("date", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59.999999-14:00", "ahead"])
def test_a_row_with_a_wrong_date_stands_in_nobodys_way(site, space, tmp_path, date):
    page = space.fetch(url := site.serve("/", article("Fares", "The first fare.")))
    root = shutil.copytree(space.path, tmp_path / "copy", ignore=shutil.ignore_patterns(".git", ".webspace"))
    wrong = clock.timestamp(clock.now() + 2 * 86_400) if date == "ahead" else date
    (root / "source/index.jsonl").write_text(json.dumps(rows(root)[0] | {"fetched_at": wrong}) + "\n")
    with webspace.Space.open(root) as copy:
        shown = [
            copy.status(),
            *copy.list(),
            copy.read(url),
            *copy.find("fare"),
            copy.cite(url, "first fare"),
        ]
        assert all(map(str, [*shown, copy.export(), copy.fetch(url)]))
        for text in ("The second fare.", "The third fare."):
            site.serve("/", article("Fares", text))
            copy.refresh([url])
            assert text in copy.read(page.id).text
            assert abs(clock.seconds_of(rows(root)[-1]["fetched_at"]) - clock.now()) < 600
        assert all(map(str, [copy.diff(), copy.report(), *copy.log(url)]))
        checked = copy.check()
        assert (checked.ok, checked.future_rows) == (True, 0 if date.startswith("0001") else 1)


@pytest.mark.parametrize("seed", range(20))
def test_rows_keep_the_order_of_their_writing_whatever_the_clock_does(seed):
    rng, written = random.Random(seed), []
    for number in range(30):
        now = 1.8e9 + rng.choice([0, 0, 1e-6, 1, 59, 61, 3600, 10**7]) * rng.choice([-1, 1])
        written.append({"number": number, **ledger.dating(now, written)})
        assert 0 <= round(clock.seconds_of(written[-1]["fetched_at"]) - now, 3) <= clock.DRIFT_SECONDS + 1
    assert ledger.in_time_order(rng.sample(written, len(written))) == written
