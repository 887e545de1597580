"""The English words that say how sure, how wide and which way a statement is."""

from __future__ import annotations

import re


def _any_of(words: str) -> re.Pattern[str]:
    """Words and phrases with commas between them. A `*` stands for any ending."""
    choices = (re.escape(word.strip()).replace(r"\*", r"\w*") for word in words.split(","))
    return re.compile(rf"\b(?:{'|'.join(choices)})\b", re.IGNORECASE)


#: These leave open whether a thing is so.
HEDGE = _any_of(
    """may, might, could, possibl*, perhaps, potentially, probabl*, likely, appear to, appears to,
    appeared to, seem*, alleged*, reportedly, apparently, suspected, accused of, thought to, believed to,
    expected to, projected to, forecast to, plans to, plan to, planned to, planning to, aims to, aim to,
    hopes to, hope to, intends to, proposed to, considering, whether, hypothesi*, speculat*"""
)
#: A claim that has one of these has kept its source's doubt in some form.
ANY_DOUBT = _any_of(
    """can, would, should, if, suggest*, potential, risk*, chance*, believ*, think*, thought, expect*,
    estimat*, project*, forecast*, predict*, plan*, aim*, hop*, intend*, propos*, claim*, accus*, charge*,
    consider*, want*, indicat*, appear*, sometimes, often, tend*, option*"""
)
PROOF = _any_of(
    """prove, proves, proved, proven, confirm*, establishes, established, conclusive*, definit*, certain,
    certainly"""
)
HINT = _any_of("suggest*, hint*, indicat*, preliminary, tentative*")
PART = _any_of(
    """some, several, a few, few, many, most, certain, a minority, a handful, a subset, a number, half,
    part of, parts of, partly, partial*, sometimes, often, usually, occasionally, rarely, generally,
    typically, mostly, largely, nearly all, almost all, almost every, almost always"""
)
WHOLE = _any_of(
    """all, every, everyone, everybody, everywhere, always, entire*, whole, complete*, fully, total*,
    universal*, invariably, unanimous*, throughout"""
)
MOST = _any_of("most, majority, mostly, usually, typically, generally, mainly, largely, common*")
FEW = _any_of("some, several, few, minority, handful, subset, sometimes, occasionally, rarely")
MINORITY = _any_of("some, a few, few, a minority of, a handful of, a subset of")
ONLY = _any_of("only, sole*, exclusive*, alone, just, unique*")
CAUSE = _any_of(
    """cause, causes, caused, causing, lead to, leads to, led to, leading to, result in, results in,
    resulted in, resulting in, due to, because, responsible for, trigger*, induc*, drives, drove, driven by,
    prevent*, protects, thanks to, as a result of, owing to"""
)
#: With one of these, a sentence may give a cause in other words.
REASON = _any_of(
    """as, since, so, thus, hence, therefore, consequen*, result*, reason*, why, by, from, for, through,
    owing, effect*, affect*, attribut*, contribut*, blam*, help*, mak*, produc*, creat*, if, when"""
)
#: As verbs, these say that one thing changes another.
EFFECT = _any_of(
    """reduces, reduced, reduce, lowers, lowered, raises, raised, raise, increases, increased, improves,
    improved, improve, boosts, boosted, cuts, cut, worsens, worsened, decreases, decreased, makes, made,
    harms, damages"""
)
LINK = _any_of(
    """associat*, correlat*, link*, related to, relationship, coincid*, tied to, more likely, less likely,
    accompan*"""
)
#: With one of these, a sentence can say "not" without the word.
IMPLIED_NO = _any_of(
    """lack*, absen*, fail*, refus*, reject*, declined to, free, avoid*, prevent*, ban, bans, banned,
    prohibit*, forbid*, exclud*, except, instead, rather than, unless, until, only, yet to, little, few,
    rare*, non*, dismiss*, oppos*, against, stop*, missing, unknown, unclear, unchanged, unaffected,
    impossible, ruled out, false*, myth, doubt*, difficult*, outlaw*, regardless, independent*,
    insufficient, similar, same, zero"""
)

#: Each is the two ends of one scale.
OPPOSITES = [
    (_any_of(one), _any_of(other))
    for one, other in (
        (
            """rise, rises, rose, risen, rising, rais*, increas*, grow*, grew, gain*, climb*, jump*, surg*,
            up, higher, more, greater, larger, bigger, boost*, expand*, enhanc*, elevat*, upregulat*,
            promot*, doubl*""",
            """fall*, fell, drop*, decreas*, declin*, reduc*, shrink*, shrank, plung*, down, lower*, less,
            fewer, smaller, cut, cuts, diminish*, downregulat*, inhibit*, suppress*, halv*""",
        ),
        (
            "high, highest, largest, biggest, large, maximum, most",
            "low, lowest, smallest, small, minimum, least",
        ),
        ("above, over, exceed*, at least, more than", "below, under, at most, less than, fewer than"),
        (
            "better, best, improv*, outperform*, benefi*",
            "worse*, worst, deteriorat*, impair*, harm*, underperform*",
        ),
        ("before, earlier, prior, preced*", "after, later, following"),
        ("first, earliest, oldest, older", "last, latest, youngest, younger, newest"),
        ("faster, fastest, quick*, accelerat*, sped, rapid*", "slow*, decelerat*"),
        ("longer, longest, lengthen*, prolong*, extend*", "short*"),
        ("strong*, strengthen*, tighten*", "weak*, loosen*"),
        ("cheap*, inexpensive", "expensive, costlier, dearer"),
        ("warm*, hot, hotter, hottest", "cool*, cold*"),
        ("heav*", "lighter, lightest"),
        ("positive*", "negative*"),
        ("win, wins, won, winning, victor*, profit*, surplus", "lose, loses, lost, losing, loss*, deficit"),
        (
            "approv*, accept*, allow*, permit*, support*, back, backed, upheld, passed, legal, in favo*",
            "reject*, ban, bans, banned, prohibit*, forbid*, oppos*, block*, overturn*, illegal, against",
        ),
        ("succe*", "fail*, unsuccessful*"),
        ("open*, start*, began, begin*", "clos*, ended, shut"),
        ("includ*", "exclud*"),
        ("import, imports, imported, importer*", "export*"),
        ("buy, buys, buying, bought, acquir*", "sell, sells, selling, sold"),
        ("convict*, guilty", "acquit*, innocent"),
        ("mandatory, required, compulsory, must", "optional, voluntary"),
        ("north*", "south*"),
        ("east, eastern", "west, western"),
        ("men, male*, boys", "women, female*, girls"),
    )
]
