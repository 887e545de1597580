"""Tell by its wording and markup whether a short page is a bot check, an error or an empty shell."""

from __future__ import annotations

import re

_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|checking (?:your browser|if the site.*)"
    r"|access (?:to this page has been )?denied|pardon our interruption|are you a (?:robot|human)|robot check"
    r"|robot or human|human verification|bot verification|(?:vercel )?security check(?:point)?"
    r"|client challenge|ddos-guard"
    r"|preparing (?:to|your) download"  # PMC, in place of a PDF
    r"|(?:radware|shieldsquare) (?:bot manager )?(?:captcha|block|page)(?: page)?"
    r"|verify(?:ing)? your (?:browser|connection)|browser (?:check|verification)"  # OpenReview
    r"|making sure you.re not a bot|(?:please )?verify(?:ing)? (?:that )?you are (?:a )?human|one more step"
    r"|un instant|un momento|um momento|nur einen moment|einen moment bitte"
    r"|请稍候|請稍候|しばらくお待ちください|安全验证|人机验证|captcha)\W*(?:[|–—-].{0,60})?",
    re.IGNORECASE,
)
_CHALLENGE_WORDS = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?you(?: are|.re) (?:a |not a )?(?:human|robot|bot)"
    r"|checking (?:your browser|if the site connection is secure)|enable javascript and cookies to continue"
    r"|needs to review the security of your connection|unusual traffic from your computer"
    r"|complete the security check|press (?:&|and) hold|request unsuccessful\. incapsula"
    r"|enable js and disable any ad blocker|sorry, you have been blocked|performing security verification"
    r"|made us think (?:that )?you (?:are|were) a bot|enter the characters you see"
    r"|verifying your browser|complete the (?:check|verification|captcha) (?:below |above )?to continue"
    r"|preparing to download|solve this captcha",
    re.IGNORECASE,
)
# Only what interstitials carry. Ordinary pages embed captcha widgets and bot-scoring scripts too.
_CHALLENGE_MARKUP = re.compile(
    rb"window\._cf_chl_opt|id=[\"']?(?:challenge-(?:form|running|stage|error-text)|cf-challenge-running|px-captcha"
    rb"|anubis_challenge|sec-if-cpt-container)|class=[\"']cf-browser-verification|src=[\"'][^\"'<>]{0,60}"
    rb"(?:captcha-delivery\.com|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI))|window\.awsWafCookieDomainList"
    rb"|POW_CHALLENGE\s*=|(?:captcha|validate)\.perfdrive\.com/"  # PMC's proof of work, and Radware's captcha
)
_ERROR_TITLE = re.compile(
    r"(?:(?:http )?(?:error )?[45]\d\d(?: error)?\W*)?(?:(?:page |file )?not found|forbidden|bad gateway"
    r"|service (?:temporarily )?unavailable|internal server error|gateway time-?out|too many requests)"
    r"(?:\W*[45]\d\d)?\W*(?:[|–—-].{0,60})?|(?:error )?(?:40[34]|50[023])",
    re.IGNORECASE,
)
# Said in the title or the first heading. Such a page may be long, because it lists recent posts.
_MISSING_PAGE = re.compile(
    r"(?:(?:oops|whoops|sorry|uh.oh|error|404)\W+)*(?:(?:that|this|the) )?(?:requested )?"
    r"(?:page (?:you.{0,25}(?:for|requested) )?(?:(?:can.?t|cannot|could ?n.?t|could not) be found"
    r"|(?:was )?not found"
    r"|does(?: not|n.t) exist)|we (?:can.?t|cannot|could ?n.?t) find (?:that|this|the) page.{0,30}"
    r"|nothing (?:was )?found"
    r"|seite nicht gefunden|page (?:non trouvée|introuvable)|página n[oã]o? encontrada|pagina non trovata"
    r"|[页頁]面(?:不存在|未找到)|找不到[页頁网網][面页頁]|ページが見つかりません(?:でした)?)"
    r"(?:\W*404)?\W*(?:[|–—-].{0,60})?",
    re.IGNORECASE,
)
_OUT_OF_SERVICE = re.compile(
    r"(?:(?:this |our |the )?(?:web ?)?site (?:is )?|we(?: are|.re) )?(?:currently |temporarily |briefly )?"
    r"(?:(?:down|closed|offline|unavailable) for|under(?:going)?) (?:scheduled |planned )?maintenance.{0,40}"
    r"|(?:scheduled |site )?maintenance (?:mode|in progress)|we(?:.ll"
    r"| will) be (?:right )?back(?: soon| shortly)?"
    r"|(?:this |the )?domain(?: name)? (?:\S+ )?(?:is |may be )?(?:for sale|parked|has expired)"
    r"|\S+\.\w+ is for sale"
    r"|buy this domain|[网網]站[维維][护護]中|系[统統][维維][护護]中"
    r"|(?:ただいま)?メンテナンス中(?:です)?|wartungsarbeiten",
    re.IGNORECASE,
)
_SHELL_WORDS = re.compile(
    r"^\W*(?:loading|please wait|redirecting|読み込み中|加载中|載入中)(?:\W+\w+){0,2}\W*(?:\.\.\.|…)\W*$"
    r"|^\W*loading\W*$|(?:enable|turn on|activate|requires?|need) javascript|javascript (?:is|must be|to be) "
    r"(?:required|disabled|enabled|not available|turned off)|without javascript enabled",
    re.IGNORECASE | re.MULTILINE,
)
_TITLE_TAG = re.compile(rb"<title>([^<]{1,200})</title>", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“「][^\"”」\n]*[\"”」]")
_HEADING_LINE = re.compile(r"^#.*", re.MULTILINE)
_END_OF_OPENING = re.compile(r"[|–—!。]|\.(?: |$)| - ")


def says_page_is_missing(title: str, text: str) -> bool:
    return any(map(_MISSING_PAGE.fullmatch, _headlines(title, text)))


def says_out_of_service(title: str, text: str) -> bool:
    """Whether it opens with a notice of maintenance, or says that the domain is for sale."""
    openings = [_END_OF_OPENING.split(line)[0].strip() for line in (*_headlines(title, text), _body(text))]
    return any(map(_OUT_OF_SERVICE.fullmatch, openings))


def is_error_title(title: str) -> bool:
    return bool(_ERROR_TITLE.fullmatch(title))


def is_challenge(title: str, text: str, html: bytes, *, is_thin: bool, is_very_short: bool) -> bool:
    # Radware's page has the heading "We apologize for the inconvenience...", which extraction takes as title.
    titles = [title, *(found.decode(errors="replace").strip() for found in _TITLE_TAG.findall(html)[:1])]
    is_titled = any(map(_CHALLENGE_TITLE.fullmatch, titles)) and (is_thin or _CHALLENGE_WORDS.search(text))
    # An article about bot checks quotes their words.
    is_worded = is_very_short and _CHALLENGE_WORDS.search(_QUOTED.sub("", text))
    return bool(is_titled or is_worded or _CHALLENGE_MARKUP.search(html))


def waits_for_scripts(text: str, html: bytes) -> bool:
    return bool(re.search(rb"(?i)<(?:no)?script", html) and _SHELL_WORDS.search(_body(text) or text))


def _headlines(title: str, text: str) -> tuple[str, str]:
    heading = re.match(r"#+ +(.*)", text)
    return title, heading[1].replace("\\", "") if heading else ""


def _body(text: str) -> str:
    return _HEADING_LINE.sub("", text).strip()
