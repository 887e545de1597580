"""Tell a page that changed from one that only rotated its tokens or aged its time stamps."""

from __future__ import annotations

import re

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
    r"|heures?|segundos?|minut[oi]s?|horas?|second[oi]|or[ae]|uur|seconden|секунд[уы]?|минут[уы]?|час(?:а|ов)?"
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


_RELATIVE_TIME = re.compile(
    "(?P<recent>"
    + _ago(_SHORT_UNITS, "秒[钟鐘]?|分[钟鐘]?|[个個]?小[时時]|時間|초|분|시간")
    + r"|\b(?:just now|moments ago|gerade eben|à l['’]instant|только что)\b|刚刚|剛剛|たった今|방금 전)|"
    + _ago(_LONG_UNITS, "天|日|[周週]間?|[个個]?星期|[个個かヶカヵ]月|年|일|주|개월|년")
    + r"|\b(?:yesterday|last (?:week|month|year)|gestern)\b|昨天|前天|昨日|어제",
    re.IGNORECASE,
)
_STAMP_WORD = re.compile(
    r"(?:posted|updated|edited|published|modified|asked|answered|commented|submitted|replied|active|reviewed"
    r"|aktualisiert|veröffentlicht|mis à jour|publié|actualizado|publicado|更新|发布|發布|发表|投稿)"
    r"(?: by [\w .]{1,30}|[于於])?\W{0,4}$",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]")
_FIELD_EDGE = re.compile(r"[|·•\[\]()]")
_MAX_STAMP_WORDS = 4


def same_text(old: str, new: str) -> bool:
    """Whether two Markdown texts differ only by rotating tokens in addresses or by relative times."""
    if old == new:
        return True
    old_lines, new_lines = old.split("\n"), new.split("\n")
    return len(old_lines) == len(new_lines) and all(
        a == b or _steady(a) == _steady(b) for a, b in zip(old_lines, new_lines, strict=True)
    )


def _steady(line: str) -> str:
    line = _ADDRESS.sub(lambda match: _steady_address(match[0]), line).replace("\xa0", " ")
    return _RELATIVE_TIME.sub(lambda match: "\0" if _is_time_stamp(match) else match[0], line)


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


def _is_time_stamp(match: re.Match[str]) -> bool:
    """A byline ages by itself, but in "The dam failed 3 years ago." the figure is a claim."""
    before = match.string[max(0, match.start() - 60) : match.start()]
    if match["recent"] or _STAMP_WORD.search(before):
        return True
    before = _FIELD_EDGE.split(before)[-1]
    after = _FIELD_EDGE.split(match.string[match.end() : match.end() + 60])[0]
    words = re.findall(r"[\u3040-\u9fff]{1,2}|\w+", f"{before} {after}")
    return len(words) <= _MAX_STAMP_WORDS and not _SENTENCE_END.search(after)
