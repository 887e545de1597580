import pytest

from webspace.audit.support import SentenceIndex, weigh

TRIAL = "The trial enrolled 240 adults and 85 children."
SALES = "Revenue was $4.1 billion in 2022, rising to $5.2 billion in 2023."
SHARES = "CATL held 37% of the market against 17% for BYD."
CITIES = "1990年时，该国的城市人口占比为6%，到2006年提高到了16.6%，到2011年时又跌到了14.8%。"
LIBRARY = "図書館は1998年に開館し、蔵書は82万冊、職員は140人である。"
PACKS = "Half of all packs used LFP."
PRICE = "Packs cost $115 per kilowatt-hour."
BAY = "青湾岛是该省的第二大岛，面积为727.2平方英里。"


def weighed(claim, *sentences):
    return weigh(claim, [SentenceIndex(enumerate(sentences, 1))])


@pytest.mark.parametrize(
    ("source", "claim", "wrong"),
    [
        (TRIAL, "The trial enrolled 85 adults and 240 children.", {"85": "240", "240": "85"}),
        (TRIAL, "85 children and 240 adults were enrolled in the trial.", {}),
        (SHARES, "CATL held 17% of the market against 37% for BYD.", {"17%": "37%", "37%": "17%"}),
        (SHARES, "BYD held 17% of the market against 37% for CATL.", {}),
        (SHARES, "BYD had 17% of the market and CATL had 37%.", {}),
        (SALES, "Revenue was $4.1 billion in 2023.", {"$4.1 billion": "$5.2 billion"}),
        (SALES, "In 2022, revenue was $5.2 billion.", {"$5.2 billion": "$4.1 billion"}),
        (SALES, "Revenue was $5.2 billion in 2023, up from $4.1 billion in 2022.", {}),
        (SALES, "From 2022 to 2023, revenue went from $4.1 billion to $5.2 billion.", {}),
        (SALES, "In 2023 revenue was $5.2 billion, against $4.1 billion before.", {}),
        (CITIES, "城市人口占比在2006年升至14.8%。", {"14.8%": "16.6%"}),
        (CITIES, "城市人口占比由1990年的6%上升到2006年的16.6%。", {}),
        (LIBRARY, "図書館の蔵書は140冊、職員は82万人である。", {"140": "82万", "82万": "140"}),
        (LIBRARY, "図書館には140人の職員がおり、82万冊を所蔵する。", {}),
        ("Envoys reached Rome in 667, 701 and 719 by land.", "Envoys came to Rome by land in 701.", {}),
        ("在667年、701年和719年，均有使者经中亚抵达罗马。", "使者曾在701年经中亚到达罗马。", {}),
        (PACKS, "Two thirds of packs used LFP.", {"Two thirds": "Half"}),
        (PACKS, "50% of packs used LFP.", {}),
        ("About one in five cars was electric.", "Roughly 20% of cars were electric.", {}),
        ("Of all cars, 32% were electric.", "A third of cars were electric.", {}),
        ("Of all cars, 25% were electric.", "A third of cars were electric.", {"A third": "25%"}),
        ("Sales grew 9% in the first half of the year.", "Sales grew in the first half of the year.", {}),
        ("全国有三分之一的汽车是电动车。", "全国有33%的汽车是电动车。", {}),
        ("住民の40%が高齢者である。", "住民の3分の2が高齢者である。", {"3分の2": "40%"}),
        (PRICE, "Packs cost $115/kWh.", {}),
        (PRICE, "Packs cost $115,000/MWh.", {}),
        (PRICE, "Packs cost $115/MWh.", {"$115/MWh": "$115 per kilowatt-hour"}),
        (PRICE, "Packs cost $115 per kg.", {"$115 per kg": "$115 per kilowatt-hour"}),
        (BAY, "青湾岛是该省第三大岛。", {"三": "二"}),
        (BAY, "青湾岛是该省第一大岛。", {"一": "二"}),
        (BAY, "青湾岛是该省第2大岛，面积约1883平方公里。", {}),
        ("被判充军者千余人。", "有一千多人被判充军。", {}),
        ("球队曾夺得2届联赛冠军。", "球队曾夺得四届联赛冠军。", {"四": "2"}),
        ("量子化学出现于20世纪30年代。", "量子化学出现于1930年代。", {}),
        ("量子化学出现于20世纪30年代。", "量子化学出现于1950年代。", {"1950年代": "20世纪30年代"}),
        ("専業作家は1960年代から1970年代に登場した。", "専業作家の登場は1960〜70年代である。", {}),
        ("サケの遡上は10月から12月である。", "サケの遡上は10〜12月である。", {}),
        ("サケの遡上は10月から12月である。水温は8度だ。", "サケの遡上は8〜12月である。", {"8": "10月"}),
    ],
)
def test_a_figure_must_be_where_the_claim_has_it(source, claim, wrong):
    support = weighed(claim, source)
    assert {figure.claimed: figure.instead for figure in support.missing} == wrong
    assert support.is_found == (not wrong)


def test_a_chinese_paraphrase_may_join_its_words_differently():
    source = "當地政府提供1500美元的稅務優惠，所以混合動力車輛大量增加。"
    assert weighed("由于当地政府的1500美元税务优惠，混合动力车大量增加了。", source).is_found


def test_one_long_loanword_does_not_make_a_passage_close():
    claim = "ノンフィクションの専業作家は週刊誌から現れた。"
    assert not weighed(claim, "彼はノンフィクションを読む。").is_close
    assert weighed(claim, "週刊誌がノンフィクションの専業作家を育てた。").is_found


def test_shared_names_do_not_hide_that_the_languages_differ():
    support = weighed(
        "Skarvik Energy收购了Nordcell Holding", "The board of Skarvik Energy sued Nordcell Holding."
    )
    assert support.other_language
