from loopback import article
from reviewed import PAGE


def test_the_reader_and_the_report_give_a_copys_date(space, wayback, shown_everywhere):
    url = wayback.add("http://maker.example/cell", "20190304100000", article("K2", *PAGE))
    shown_everywhere(space.fetch(url, archived=True), "archived copy of 2019-03-04")
