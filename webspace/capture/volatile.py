"""Tell a page that changed from one that only rotated its tokens, aged its stamps or moved a counter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

_ADDRESS = re.compile(r"(?<=\]\()<?(?:[^\s()<>\[\]]|\([^\s()]*+\)|\[[^\s\[\]()]*+\])++|<https?://[^\s<>]++")
_ROTATING_NAME = re.compile(
    r"x-(?:amz|goog|oss)-.*|utm_.*|_nc_.*|__cf_.*|_hs.*|__hs.*|.*nonce|.*[cx]srf.*|aspsessionid.*"
    r"|(?:php|j|os)?[_-]?sess(?:ion)?[_-]?(?:id|key|token)|oscsid|zenid|cfid|cftoken"
    r"|(?:no)?cache[_-]?(?:bust|buster|breaker)|nocache|cb|_|rand|rnd"
    r"|sig|signature|hmac|expires|key-pair-id|awsaccesskeyid|googleaccessid|jwt|itok|hdnts|hdnea"
    r"|(?:access|auth|authenticity|form|security)[_-]?(?:token|key)|fbclid|gclid|msclkid|_ga|_gl"
)
# These names also address content (`?t=42` is a forum topic, `?v=` a video), so the value decides.
_CLOCK_NAMES = frozenset({"", "t", "ts", "_t", "_ts", "timestamp", "v", "ver", "exp", "cache", "r"})
_CLOCK = re.compile(r"[12]\d{9}(?:\d{3}|\.\d+)?|0\.\d{8,}")
_SECRET_NAMES = frozenset({"sid", "session", "token", "auth", "policy"})
_SECRET = re.compile(r"(?!\d+$)(?=.*\d)[\w.~%=+/-]{6,}")
_IMAGE_NAMES = _CLOCK_NAMES | _SECRET_NAMES | {"version", "rev", "hash", "s", "oh", "oe"}
_IMAGE_PATH = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico)$", re.IGNORECASE)
_AZURE_SIGNATURE_NAMES = frozenset({"se", "st", "sv", "skt", "ske", "skoid", "sktid"})
_TOKEN_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid|sid)=[^/?#]*|/\(S\(\w+\)\)|(?<=/cdn-cgi/l/email-protection)#\w+", re.IGNORECASE
)

_COUNT = r"(?<![\d.,])\d{1,3}"
_CJK_COUNT = (
    r"(?:(?<![\d.,])\d{1,3}|(?<![百千万萬億亿一二两三四五六七八九十])[一二两三四五六七八九十半几数]{1,3})"
)
_SHORT_UNITS = (
    r"s|m|h|(?:sec(?:ond)?|min(?:ute)?|hour|hr|moment)s?|sekunden?|minuten?|stunden?|std\.|min\.|secondes?"
    r"|heures?|segundos?|minut[oi]s?|horas?|second[oi]|or[ae]|uur|seconden|секунд[уы]?|минут[уы]?"
    r"|час(?:а|ов)?"
)
_LONG_UNITS = (
    r"d|w|y|(?:day|week|wk|month|mo|year|yr)s?|tag(?:en)?|wochen?|monat(?:en)?|jahr(?:en)?|jours?|semaines?"
    r"|mois|ans?|d[ií]as?|semanas?|m[eê]s(?:es)?|a[ñn]os?|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]|dag(?:en)?"
    r"|weken|maand(?:en)?|jaar|день|дн(?:я|ей)|недел[юиь]|месяц(?:а|ев)?|года?|лет"
)
_AMOUNT = rf"(?:{_COUNT} ?|(?:a few|an?|one|eine[rm]|wenigen|un[ae]?|uma?|quelques|een) )"
_ABOUT = r"(?:(?:about|over|almost|less than|etwa|environ) )?"


def _ago(units: str, cjk_units: str) -> str:
    span = rf"{_ABOUT}{_AMOUNT}(?:{units})"
    return (
        rf"\b{span}(?:,? {_COUNT} ?(?:{_SHORT_UNITS}|{_LONG_UNITS}))? (?:ago|fa|geleden|atrás|назад)\b"
        rf"|\b(?:vor|il y a|hace|há) {span}(?!\w)"
        rf"|{_CJK_COUNT} ?(?:{cjk_units}) ?(?:[之以]?前|전)"
    )


_RELATIVE_TIME = (
    _ago(
        f"{_SHORT_UNITS}|{_LONG_UNITS}",
        "秒[钟鐘]?|分[钟鐘]?|[个個]?小[时時]|時間|초|분|시간"
        "|天|日|[周週]間?|[个個]?星期|[个個かヶカヵ]月|年|일|주|개월|년",
    )
    + r"|just now|moments ago|gerade eben|à l['’]instant|только что|刚刚|剛剛|たった今|방금 전"
    + r"|yesterday|last (?:week|month|year)|gestern|昨天|前天|昨日|어제"
)
_STAMP_WORD = (
    r"(?:(?:last|zuletzt) )?(?:posted|updated|edited|published|modified|asked|answered|commented"
    r"|submitted|replied"
    r"|active|reviewed|aktualisiert|veröffentlicht|mis à jour|publié|actualizado|publicado)"
    r"|(?:最[后後終终])?(?:更新|发布|發布|发表|發表|投稿)(?:[于於日]|[时時][间間])?"
)
# A user name, or up to three capitalised words.
_NAME = r"(?:[\w@./-]{1,30}|(?-i:[A-Z][\w.'-]*(?: [A-Z][\w.'-]*){1,2}))"
_STAMP = re.compile(
    rf"(?:(?:{_NAME} )?(?P<said>{_STAMP_WORD})(?: by {_NAME})?[:：,]? ?|(?:(?:\d+ points )?by )?{_NAME},? )?"
    rf"\(?(?P<noise>{_RELATIVE_TIME})\)?(?: by {_NAME})?(?(said)\.?)",
    re.IGNORECASE,
)
_COUNTED = (
    r"(?:page ?)?views?|reads?|visits?|visitors?|likes?|comments?|aufrufe|vues|visitas|vistas"
    r"|просмотр(?:ов|а)?|(?:[浏瀏][览覽]|[阅閱][读讀覧]|[点點][击擊赞讚]|[访訪][问問]|[评評][论論])(?:[量数數]|次[数數]?)?|조회수?"
)
_NUMBER = r"\d[\d., ]{0,12}?[kKmM万萬]?\+?"
_COUNTERS = [
    re.compile(rf"(?P<noise>{_NUMBER}) ?[次人回]?(?:{_COUNTED})", re.IGNORECASE),
    re.compile(
        rf"(?:{_COUNTED}|viewed)[:：]? ?[(（]?(?P<noise>{_NUMBER})(?: ?次|[)）]| times)?", re.IGNORECASE
    ),
]
_FIELD_EDGE = re.compile(r"\s*(?:[|·•｜]|\s[—–-]\s|\s\s)\s*")
_MARKUP = re.compile(r"^[>#\s]*(?:[-*] )?|\]\([^)\s]*\)|[\[*\\]|(?<!\w)_|_(?!\w)")
_LONGEST_FIELD = 120
_LINK_ALONE = re.compile(r"(?:[-*] |#+ )?\[[^\]]*\]\(\S*\)")


def same_text(old: str, new: str) -> bool:
    """Whether two Markdown texts differ only by noise.

    That is a token in an address, a relative time or a counter that stands by itself, or the order of an
    unnumbered list of links. A figure in a sentence, in a table or in code is never noise.
    """
    if old == new:
        return True
    if old.count("\n") != new.count("\n"):
        return False
    pairs = zip(_lines(old), _lines(new), strict=False)
    return all(a == b or (not in_code and _steady(a) == _steady(b)) for (a, in_code), (b, _) in pairs)


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is code. Links that follow each other are sorted."""
    in_code = False
    for are_links, group in groupby(text.split("\n"), lambda line: bool(_LINK_ALONE.fullmatch(line))):
        for line in sorted(group, key=_steady) if are_links and not in_code else group:
            in_code ^= line.lstrip("> ").startswith(("```", "~~~"))
            yield line, in_code


def _steady(line: str) -> tuple[list[str], list[str]]:
    """What a line links to and what it says, without the parts that move by themselves."""
    addresses = [_steady_address(match[0]) for match in _ADDRESS.finditer(line)]
    line = _ADDRESS.sub("", line).replace("\xa0", " ")
    # A count in a table is data.
    patterns = [_STAMP] if line.startswith("|") else [_STAMP, *_COUNTERS]
    fields = _FIELD_EDGE.split(_MARKUP.sub("", line).strip())
    steady = [_without_noise(field, patterns) for field in fields]
    return addresses, [line] if steady == fields else steady


def _without_noise(field: str, patterns: list[re.Pattern[str]]) -> str:
    for pattern in patterns if len(field) <= _LONGEST_FIELD else ():
        if match := pattern.fullmatch(field):
            return f"{field[: match.start('noise')]}\0{field[match.end('noise') :]}"
    return field


def _steady_address(address: str) -> str:
    address, _, fragment = _TOKEN_IN_PATH.sub("", address).partition("#")
    path, _, query = address.partition("?")
    fields = [field.partition("=") for field in query.replace("\\", "").split("&") if field]
    pairs = [(name.lower(), value) if equals else ("", name) for name, equals, value in fields]
    if any(name == "sig" for name, _ in pairs):
        pairs = [pair for pair in pairs if pair[0] not in _AZURE_SIGNATURE_NAMES]
    is_image = bool(_IMAGE_PATH.search(path))
    kept = "&".join(f"{name}={value}" for name, value in pairs if not _rotates(name, value, is_image))
    return f"{path}?{kept}#{fragment}"


def _rotates(name: str, value: str, is_image: bool) -> bool:
    return bool(
        _ROTATING_NAME.fullmatch(name[:64])
        or (is_image and name in _IMAGE_NAMES)
        or (name in _CLOCK_NAMES and _CLOCK.fullmatch(value))
        or (name in _SECRET_NAMES and _SECRET.fullmatch(value))
    )
