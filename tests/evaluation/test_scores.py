from evaluation.scores import Score, compare
from evaluation.split import is_set_aside

SITES = [f"site-{number}.example" for number in range(3000)]


def test_a_third_is_set_aside():
    assert 900 < sum(map(is_set_aside, SITES)) < 1100


def test_worse_items_are_named_unless_they_are_set_aside(tmp_path, capsys):
    aside = next(filter(is_set_aside, SITES))
    read = next(site for site in SITES if not is_set_aside(site))
    first = [Score("hidden", aside, 0.9), Score("shown", read, 0.9), Score("other", read, 0.5)]
    compare("set", first, save=True, folder=tmp_path)
    compare("set", [Score("hidden", aside, 0.1), Score("shown", read, 0.2)], save=True, folder=tmp_path)
    assert capsys.readouterr().out.splitlines()[1:] == [
        "set: 0 better, 2 worse, 0 new, of 2",
        "  shown: 0.9 -> 0.2",
    ]
    assert (tmp_path / "set.tsv").read_text() == "hidden\t0.1\nother\t0.5\nshown\t0.2\n"
