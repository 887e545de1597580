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
_OFFER_WORDS = re.compile(
    r"subscri(?:be|ption)|become a member|members(?: get|[ -]only)|unlock (?:this|the full|all)"
    r"|\babo\b|abonn|suscr[ií]b",
    re.IGNORECASE,
)
_BREAKS_OFF = re.compile(r"(?:continue|keep|finish) reading|read the (?:full|rest|whole)", re.IGNORECASE)
_NOT_FREE = re.compile(rb"(?i)isAccessibleForFree\W{1,8}false")
_SCRIPT_OR_STYLE = re.compile(rb"(?is)<(script|style)\b.*?(?:</\1>|\Z)")
_TAGS = re.compile(rb"<[^<>]*+>(?:\s*+<[^<>]*+>)*+")
_TEASER_CHARS = 2500
_ADDRESSES = re.compile(r"!\[[^\]\n]*\]\([^)\n]*\)|\]\([^)\n]*\)")


def prose(markdown: str) -> str:
    """The text without images and link addresses, for judging how much a page says."""
    return _ADDRESSES.sub("", markdown).strip()


def stand_in(document: Document, html: bytes) -> WebspaceError | None:
    """Why this page is not worth storing, if it is not."""
    text = prose(document.markdown[: 20 * _STAND_IN_CHARS])
    says_little = _running_chars(text) < _NOTICE_CHARS
    if len(text) > _STAND_IN_CHARS and not says_little:
        return None
    from webspace.extract import short_pages  # its patterns are slow to compile, and few pages are short

    title, is_thin, is_very_short = document.title.strip(), len(text) < THIN_CHARS, len(text) < _NOTICE_CHARS
    if says_little and short_pages.says_page_is_missing(title, text):
        return _error_page(document)
    if len(text) > _STAND_IN_CHARS:
        return None
    if short_pages.is_challenge(title, text, html, is_thin=is_thin, is_very_short=is_very_short):
        return challenge_error()
    if is_very_short and short_pages.is_error_title(title):
        return _error_page(document)
    if says_little and short_pages.says_out_of_service(title, text):
        return _error_page(document)
    if not text or (is_thin and short_pages.waits_for_scripts(text, html)):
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
    last_paragraph = prose(document.markdown[-_NOTICE_CHARS:]).rpartition("\n")[2]
    if _BREAKS_OFF.search(last_paragraph) and _PAYWALL_WORDS.search(last_paragraph):
        return True
    # Extraction often drops the box that asks for the subscription, so the page itself is searched too.
    return len(text) < _TEASER_CHARS and bool(_NOT_FREE.search(html) or _PAYWALL_WORDS.search(_shown(html)))


def asks_to_subscribe(text: str) -> bool:
    """For words that have taken the place of an article's end. On a page by itself they show too little."""
    return bool(_PAYWALL_WORDS.search(text) or _OFFER_WORDS.search(text))


def _shown(html: bytes) -> str:
    """The page's words, with "<" for each run of tags. Scripts have the paywall's words on free pages too."""
    return _TAGS.sub(b"<", _SCRIPT_OR_STYLE.sub(b"", html)).decode(errors="ignore")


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
