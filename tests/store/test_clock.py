from fake_clock import FakeClock

from spaces import fails_with
from webspace.clock import Deadline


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
