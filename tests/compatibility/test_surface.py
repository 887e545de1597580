from surface import PINNED, surface


def test_nothing_that_was_released_is_gone_or_changed():
    assert set(PINNED.read_text().splitlines()) - surface() == set()


def test_additions_are_deliberate():
    assert surface() - set(PINNED.read_text().splitlines()) == set(), "run tests/surface.py to pin these"
