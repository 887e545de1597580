import datetime
import random

import pytest

from webspace.text.dates import MONTH_NAMES, find_date, is_ambiguous, read_date


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2021-03-14T10:00:00Z", "2021-03-14"),
        ("Sun, 14 Mar 2021 10:00:00 +0000", "2021-03-14"),
        ("Sun Mar 14 10:00:00 UTC 2021", "2021-03-14"),
        ("14 de marzo de 2021", "2021-03-14"),
        ("2021年3月14日", "2021-03-14"),
        ("March 14-16, 2021", "2021-03-14"),
        ("1615716000", "2021-03-14"),
        ("03-14-2021", "2021-03-14"),
        ("3/3/2021", "2021-03-03"),
        ("2021 Mar-Apr", "2021-03"),
        ("Mar-Apr 2021", "2021-03"),
        ("2021/03//", "2021-03"),
        ("2021-02-30", "2021-02"),
        ("3/4/2021", "2021"),
        ("2021 Spring", "2021"),
        ("2019.0", "2019"),
        ("2019-2020", "2019"),
        ("in press", ""),
    ],
)
def test_a_date_is_read_as_far_as_it_is_certain(text, date):
    assert read_date(text) == date


def test_only_a_date_that_could_be_either_way_round_is_ambiguous():
    texts = ("3/4/2021", "03-04-2021", "3.4.2021", "3/3/2021", "3/14/2021", "2021-03-04")
    assert [text for text in texts if is_ambiguous(text)] == ["3/4/2021", "03-04-2021"]


def test_any_day_is_read_back_in_any_language():
    chance = random.Random(7)
    for _ in range(300):
        day = datetime.date(1900, 1, 1) + datetime.timedelta(chance.randrange(70_000))
        month = chance.choice(MONTH_NAMES[day.month - 1]).title()
        written = chance.choice(
            [f"{day.day} {month} {day.year}", f"{month} {day.day}, {day.year}", f"{day:%d.%m.%Y}"]
        )
        assert find_date(f"Posted on {written} by Ann").value == day.isoformat()
