"""Pages that stand in for the real one: challenges, error pages and empty shells."""

from __future__ import annotations

import re

from webspace.errors import WebspaceError
from webspace.extract.document import Document
from webspace.hints import Command, Hint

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
    if len(text) > _STAND_IN_CHARS:
        return None
    titled = bool(_CHALLENGE_TITLE.fullmatch(document.title.strip()))
    worded = bool(_CHALLENGE_WORDS.search(text))
    is_notice = len(text) < _NOTICE_CHARS
    unquoted = _CHALLENGE_WORDS.search(re.sub(r"[\"“「][^\"”」\n]*[\"”」]", "", text))
    if (
        _CHALLENGE_MARKUP.search(html)
        or (titled and (worded or len(text) < THIN_CHARS))
        or (is_notice and unquoted)
    ):
        return challenge_error()
    if is_notice and _ERROR_TITLE.fullmatch(document.title.strip()):
        return WebspaceError(
            "error_page",
            f"The server sent an error page: {document.title!r}.",
            "Check the address, or try again later.",
        )
    body = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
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
