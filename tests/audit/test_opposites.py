import pytest

from webspace.audit.support import SentenceIndex, weigh

VISITORS = "年間の来館者数は125万人で、前年より8%増加した。"
STACKS = "地下の書庫は一般には公開されていない。"
SINKING = "调查显示，该线路并未造成沿线房屋沉降。"


@pytest.mark.parametrize(
    ("source", "claim", "is_found"),
    [
        (VISITORS, "来館者数は前年より8%減少した。", False),
        (VISITORS, "来館者数は前年より8%減だった。", False),
        (VISITORS, "来館者数は前年より8%増だった。", True),
        (STACKS, "地下の書庫は一般に公開されている。", False),
        (STACKS, "地下の書庫は一般に公開されていません。", True),
        ("利用者は毎年登録を更新しなければならない。", "利用者は毎年登録を更新する。", True),
        (
            "入札で不正工事を請け負った会社は清水組である。",
            "入札で工事を請け負った会社は清水組である。",
            True,
        ),
        ("鉱物資源が乏しいが、金属工業を確立した。", "鉱物資源に恵まれないが、金属工業を確立した。", True),
        ("この塗料は高温で燃える。", "この塗料は高温で燃えない。", False),
        ("北部的年降水量不足100毫米，气候干旱。", "北部的年降水量低于100毫米，气候干旱。", True),
        (SINKING, "该线路造成了沿线房屋沉降。", False),
        (SINKING, "该线路没有造成沿线房屋沉降。", True),
    ],
)
def test_a_chinese_or_japanese_claim_that_says_the_opposite_is_not_found(source, claim, is_found):
    support = weigh(claim, [SentenceIndex([(1, source)])])
    assert support.is_close and support.is_found == is_found
