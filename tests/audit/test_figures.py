import random

import pytest

from webspace.audit.figures import agrees, figures_in


def borne_out(claim, source):
    claimed = figures_in(claim)
    assert claimed, claim
    return all(any(agrees(ours, theirs) for theirs in figures_in(source)) for ours in claimed)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("4,000 cycles", "4000 cycles"),
        ("4000 cycles", "4\u202f000 cycles"),
        ("2,000 people", "2000 people"),
        ("4,000 cycles", "4.000 Zyklen"),
        ("3.5%", "3,5 Prozent"),
        ("3.2 million users", "用户达320万人"),
        ("用户达三百二十万", "3,200,000 users"),
        ("120 million", "1億2000万人"),
        ("35,000", "３万５千"),
        ("1.05万亿美元", "$1.05 trillion"),
        ("9578亿美元", "US$957.8bn"),
        ("$3.2M", "3.2 million dollars"),
        ("3.2 million", "3,214,567"),
        ("3 million", "3.2 million"),
        ("320万", "3,214,567"),
        ("80%", "79.6 per cent"),
        ("百分之八十", "80%"),
        ("8割", "80%"),
        ("4,000 cycles", "4,012 cycles"),
        ("about 80%", "83%"),
        ("over 300 homes", "342 homes"),
        ("300多家", "342 firms"),
        ("nearly 5,000", "4,870"),
        ("12 songs", "a dozen songs"),
        ("25 years", "twenty-five years"),
        ("500,000", "half a million"),
        ("the 3rd album", "their third album"),
        ("4 GW", "4,000 megawatts"),
        ("100 miles", "161 km"),
        ("-4 °F", "−20℃"),
        ("18 months", "1.5 years"),
        ("fell 5%", "a change of -5%"),
        ("3 million to 5 million", "3–5 million"),
        ("300万", "300至500万"),
        ("10%", "10 to 20 percent"),
        ("3,000,000", "3 × 10⁶"),
        ("March 5, 2024", "2024-03-05"),
        ("5 March 2024", "2024年3月5日"),
        ("2024年3月", "on Mar. 5th, 2024"),
        ("March 5, 2024", "05/03/2024"),
        ("in 2023", "令和5年"),
        ("二〇二四年三月五日", "5. März 2024"),
        ("in the 1990s", "in 1994"),
        ("in 2020", "the 2019–20 season"),
        ("June 7, 2019", "June 5-7, 2019"),
    ],
)
def test_the_same_figure_in_other_words(claim, source):
    assert borne_out(claim, source)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("4,000 cycles", "4 cycles"),
        ("4,000 cycles", "40,000 cycles"),
        ("4,000 cycles", "4,400 cycles"),
        ("3.2 million", "3.2 billion"),
        ("3.2 million", "32万"),
        ("3.2亿", "3.2 billion"),
        ("3,214,567", "3.2 million"),
        ("3.3 million", "3,214,567"),
        ("80%", "83%"),
        ("about 80%", "60%"),
        ("over 300", "290"),
        ("under 300", "320"),
        ("5 km", "5 miles"),
        ("4 GW", "4 MW"),
        ("4 MW", "4 MWh"),
        ("$40", "€40"),
        ("80%", "80 kg"),
        ("20 °C", "-20 °C"),
        ("in 2020", "in 2021"),
        ("in 2000", "in 2003"),
        ("March 5, 2024", "March 6, 2024"),
        ("March 5, 2024", "May 5, 2024"),
        ("March 5, 2024", "March 2024"),
        ("5 people", "on March 5"),
        ("2 cells", "the K2 cell"),
        ("the F-100", "the F-104"),
        ("Python 3.11.7", "Python 3.12.7"),
    ],
)
def test_another_figure(claim, source):
    assert not borne_out(claim, source)


def test_any_text_gives_figures_inside_it():
    rng = random.Random(5)
    pieces = [
        *"0123456789.,-–/:% $万亿十三点年月日〇٣²",
        "May ",
        " million",
        "令和",
        "twenty",
        "9" * 400,
        "x10^",
    ]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=12))
        figures = figures_in(text)
        assert all(0 <= figure.start < figure.end <= len(text) for figure in figures), text
        assert all(agrees(figure, figure) for figure in figures), text
