"""Pages that stand in for the real one: challenges, error pages, empty shells, sign-in forms and teasers."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from webspace.errors import WebspaceError
from webspace.extract.document import Document
from webspace.hints import Command, Hint, Option

#: Below this many characters, a page may be waiting for its scripts.
THIN_CHARS = 200
# Stand-ins are short. Anything longer is at most an article about them.
_STAND_IN_CHARS = 1200
_NOTICE_CHARS = 400

_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|checking (?:your browser|if the site.*)"
    r"|access (?:to this page has been )?denied|pardon our interruption|are you a (?:robot|human)|robot check"
    r"|robot or human|human verification|bot verification|(?:vercel )?security check(?:point)?"
    r"|client challenge|ddos-guard"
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
    r"|made us think you were a bot|enter the characters you see",
    re.IGNORECASE,
)
# Only what interstitials carry. Ordinary pages embed captcha widgets and bot-scoring scripts too.
_CHALLENGE_MARKUP = re.compile(
    rb"window\._cf_chl_opt|id=[\"']?(?:challenge-(?:form|running|stage|error-text)|cf-challenge-running|px-captcha"
    rb"|anubis_challenge|sec-if-cpt-container)|class=[\"']cf-browser-verification|src=[\"'][^\"'<>]{0,60}"
    rb"(?:captcha-delivery\.com|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI))|window\.awsWafCookieDomainList"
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
_NOTICE_WORDS = re.compile(
    r"cookies|consent|your privacy|subscri(?:be|ption)|sign in|log in|maintenance|not available|unavailable"
    r"|for sale|einwilligung|datenschutz|同意|登[录錄]|ログイン",
    re.IGNORECASE,
)
_SIGN_IN = re.compile(
    r"\b(?:(?:sign|log)[ _-]?(?:in|on)|sso|oauth2?|auth(?:orize|enticate)?|anmeld\w+|connexion"
    r"|iniciar sesi.n)\b"
    r"|登[录錄入]|ログイン|로그인",
    re.IGNORECASE,
)
_NAME_FIELD = re.compile(
    rb"(?i)<input\b[^>]{0,400}?\b(?:type|name|id|autocomplete)=[\"']?[\w\[.-]{0,20}(?:e-?mail|user|identifier|login)"
)
_PAYWALL_WORDS = re.compile(
    r"(?:subscribe|subscription|sign (?:in|up)|log ?in|register|become a (?:paid )?(?:member|subscriber))"
    r"[^.<>]{0,40} to (?:(?:continue|keep|go on|finish) reading|read (?:on\b|the (?:full|rest|whole))|unlock)"
    r"|to (?:(?:continue|keep) reading|read the (?:full|rest|whole))[^.<>]{0,40}(?:subscri"
    r"|sign (?:in|up)|log ?in)"
    r"|(?:article|story|post|content) is (?:only |available |reserved )*(?:for|to) (?:paid "
    r"|paying )?(?:subscribers|members)"
    r"|already a subscriber|réservée? aux abonnés|weiterlesen mit|nur für abonnenten|solo para suscriptores"
    r"|有料会員|会員限定|付[费費](?:后|後)?[阅閱][读讀]|[订訂][阅閱].{0,8}[阅閱][读讀]全文",
    re.IGNORECASE,
)
_NOT_FREE = re.compile(rb"(?i)isAccessibleForFree\W{1,8}false")
_TEASER_CHARS = 2500
_SHELL_WORDS = re.compile(
    r"^\W*(?:loading|please wait|redirecting|読み込み中|加载中|載入中)(?:\W+\w+){0,2}\W*(?:\.\.\.|…)\W*$"
    r"|^\W*loading\W*$|(?:enable|turn on|activate|requires?|need) javascript|javascript (?:is|must be|to be) "
    r"(?:required|disabled|enabled|not available|turned off)|without javascript enabled",
    re.IGNORECASE | re.MULTILINE,
)
_ADDRESSES = re.compile(r"!\[[^\]\n]*\]\([^)\n]*\)|\]\([^)\n]*\)")


def prose(markdown: str) -> str:
    """The text without images and link addresses, for judging how much a page says."""
    return _ADDRESSES.sub("", markdown).strip()


def stand_in(document: Document, html: bytes) -> WebspaceError | None:
    """Why this page is not worth storing, if it is not."""
    text = prose(document.markdown[: 20 * _STAND_IN_CHARS])
    heading = re.match(r"#+ +(.*)", text)
    headlines = [document.title.strip(), heading[1].replace("\\", "") if heading else ""]
    if _running_chars(text) < _NOTICE_CHARS and any(map(_MISSING_PAGE.fullmatch, headlines)):
        return _error_page(document)
    if len(text) > _STAND_IN_CHARS:
        return None
    titled = bool(_CHALLENGE_TITLE.fullmatch(document.title.strip()))
    worded = bool(_CHALLENGE_WORDS.search(text))
    is_very_short = len(text) < _NOTICE_CHARS
    unquoted = _CHALLENGE_WORDS.search(re.sub(r"[\"“「][^\"”」\n]*[\"”」]", "", text))
    if (
        _CHALLENGE_MARKUP.search(html)
        or (titled and (worded or len(text) < THIN_CHARS))
        or (is_very_short and unquoted)
    ):
        return challenge_error()
    if is_very_short and _ERROR_TITLE.fullmatch(document.title.strip()):
        return _error_page(document)
    body = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
    openings = [re.split(r"[|–—!。]|\.(?: |$)| - ", line)[0].strip() for line in (*headlines, body.strip())]
    if _running_chars(text) < _NOTICE_CHARS and any(map(_OUT_OF_SERVICE.fullmatch, openings)):
        return _error_page(document)
    has_scripts = re.search(rb"(?i)<(?:no)?script", html)
    if not text or (len(text) < THIN_CHARS and has_scripts and _SHELL_WORDS.search(body.strip() or text)):
        return empty_error()
    return None


def challenge_error() -> WebspaceError:
    return WebspaceError(
        "challenge",
        "The site sent a bot check instead of the page.",
        Hint(
            "Try ",
            Command("browse", "URL", headless=False),
            " to pass it in a window, or use another source.",
        ),
    )


def empty_error() -> WebspaceError:
    return WebspaceError(
        "empty_page",
        "The page has no text of its own.",
        Hint(
            "If scripts build it, try ",
            Command("browse", "URL", wait_for="SELECTOR"),
            "; otherwise use another source.",
        ),
    )


def is_login_form(document: Document) -> bool:
    return document.has_password_field and len(prose(document.markdown)) < _STAND_IN_CHARS


def is_notice(document: Document) -> bool:
    """Whether the page is short and speaks of cookies, signing in or the like. Too weak to act on alone."""
    return _is_short(document) and bool(_NOTICE_WORDS.search(document.markdown))


def has_name_field(document: Document, html: bytes) -> bool:
    """Whether a short page asks for an email address or a user name."""
    return _is_short(document) and bool(_NAME_FIELD.search(html))


def is_sign_in_step(document: Document, asks_for_name: bool, asked: str, reached: str) -> bool:
    """Whether a redirect ended at a sign-in page that asks for the name first and the password later."""
    before, after = urlsplit(asked), urlsplit(reached)
    leads_back = len(before.path) > 1 and before.path in unquote(unquote(after.query))
    says_so = _SIGN_IN.search(f"{after.netloc} {after.path} {document.title}") and not _SIGN_IN.search(
        before.path
    )
    return asks_for_name and bool(leads_back or says_so)


def is_teaser(document: Document, html: bytes) -> bool:
    """Whether this looks like the opening of an article whose rest is for subscribers."""
    text = prose(document.markdown[: 20 * _TEASER_CHARS])
    if _PAYWALL_WORDS.search(text[-_NOTICE_CHARS:]) and len(text) < 2 * _TEASER_CHARS:
        return True
    # Extraction often drops the box that asks for the subscription, so the page itself is searched too.
    return len(text) < _TEASER_CHARS and bool(_NOT_FREE.search(html) or _PAYWALL_WORDS.search(_shown(html)))


def _shown(html: bytes) -> str:
    """The markup without its scripts, which carry the paywall's words on free pages too."""
    return re.sub(rb"(?is)<script\b.*?(?:</script|\Z)", b"", html).decode(errors="ignore")


def _is_short(document: Document) -> bool:
    return len(prose(document.markdown[: 20 * _STAND_IN_CHARS])) < _STAND_IN_CHARS


def _running_chars(text: str) -> int:
    """The length of the text without its headings and lists."""
    return sum(len(line) for line in text.split("\n") if not re.match(r" *(?:#|[-*] |\d+\. |\[)", line))


def _error_page(document: Document) -> WebspaceError:
    return WebspaceError(
        "error_page",
        f"The server sent an error page or a notice: {document.title!r}.",
        Hint("Check the address, or try again later. ", Option("accept", True), " stores it anyway."),
    )
