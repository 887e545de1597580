"""Tell a credential in an address from a parameter that only chooses the page, by its name and its value."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Literal
from urllib.parse import unquote

#: `login` says only who is asking, so an address is the same page without it.
#: `secret` may also choose the page, as the token of a shared document does.
Kind = Literal["login", "secret"]

# Stored ids were made with these two patterns, so neither may change.
_LOGIN_NAME = re.compile(
    r"""(?:access|auth|id|refresh|private|oauth|api)[_-]?token
      | (?:api|access|secret)[_-]?key
      | passw(?:or)?d | pwd | client[_-]?secret
      | x-(?:amz|goog)-(?:signature|credential|security-token)   # signed links to S3 and Google Cloud
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BARE_SECRET_NAME = re.compile(r"token|secret|sig|signature|jwt", re.IGNORECASE)

# The patterns below are searched in a name that is in lower case, with its words joined by "_".
_SESSION_OR_PASSWORD = re.compile(
    r"""^(?:j|php|asp|asp_net)_?sess(?:ion)?_?id   # jsessionid, PHPSESSID, ASPSESSIONIDQQ
      | pass_?(?:word|wd|phrase|code)$ | (?:^|_)pwd?$
    """,
    re.VERBOSE,
)
_SAYS_SECRET = re.compile(
    r"""(?:token|secret|signature|credentials?|jwt|hmac|bearer)(?:_?\d*|_id|_key|_value)$   # feed_token
      | (?:^|_)(?:o?auth[nz]?|authori[sz]ation|authentication|sig|otp|sso|pass)$            # auth, not author
      | (?:auth|api|access|secret|private|licen[cs]e|subscription)_?(?:key|code|hash)$      # authkey
      | (?:feed|rss|app|client|consumer|share|user)_?key$
      | sess(?:ion)?_?(?:id|key)    # it may choose the page: a conference has a sessionId for each talk
    """,
    re.VERBOSE,
)
_MAY_BE_SECRET = re.compile(
    r"""(?:key|code|ticket|nonce|session|sess)$    # Dropbox's rlkey, OAuth's code, a CAS ticket
      | (?:^|_)(?:sid|sk|k|tk|tok|pin)$
      | auth(?!or) | access(?!ion) | login | share | invit | gift | unlock | magic | verif | confirm | reset
      | secur | priv | sign(?:ed)?(?:_|$) | cred(?!it) | token | secret | [cx]srf
    """,
    re.VERBOSE,
)
# Google's pageToken and Amazon's NextToken are places in a list.
_PLACE_IN_A_LIST = re.compile(r"page|paging|pagination|next|prev|cursor|continu|resumption|scroll")
_NAMES_A_THING = re.compile(
    r"""(?:ids?|list|hash|sha\d*|commit|rev|ref|doi|slug|name|title|file|path|doc|document|article|item)$
      | ^(?:v|q|p|u|query|search|term|user|channel|video|after|before|from|to|version|type|view|url)$
    """,
    re.VERBOSE,
)
_ISSUED_TOKEN = re.compile(
    r"""eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*           # a JSON Web Token
      | (?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|ya29\.)[\w.-]{16,}
      | AKIA[A-Z0-9]{16} | AIza[\w-]{35}          # keys of Amazon and Google
    """,
    re.VERBOSE | re.ASCII,
)
# `auth=1`, `sessionid=42` and `session_id=2023-24` are switches and numbers of a site's own.
_PLAIN_VALUE = re.compile(r"\d{1,5}|\d{4}-\d{2,4}|true|false|yes|no|on|off|none|null", re.IGNORECASE)
# A long run of letters and digits. A parliament's or a conference's session is `2023R1` or `spring-2024`.
_SESSION_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z\d]{12,}", re.IGNORECASE)
_TOKEN_CHARACTERS = re.compile(r"[\w+/=.~-]+", re.ASCII)
_INNER_PAIR = re.compile(r"[?&;#]([\w.-]{1,60})=([^&;#]*)")
_INNER_LOGIN = re.compile(r"://[^/@\s:]*:[^/@\s]+@")

_SUSPECT_NAME_CHARS = 10
_ANY_NAME_CHARS = 20
# Random base62 changes between digit, capital and small letter at 6 places in 10; CamelCase at about 3.
_RANDOM_CHANGE_SHARE = 0.4
_WORDS_CHANGE_SHARE = 0.25


def kind_of(name: str, value: str) -> Kind | None:
    """What the parameter `name=value` is, as it stands in an address. None for an ordinary one."""
    if _LOGIN_NAME.fullmatch(unquote(name)):
        return "login"
    if value and _BARE_SECRET_NAME.fullmatch(name):
        return "secret"
    value = unquote(value)
    if kind := _by_looks(unquote(name), value):
        return kind
    # The value may be an address itself, as in `?next=/inbox?feed_token=…`.
    is_nested = any(_LOGIN_NAME.fullmatch(n) or _by_looks(n, v) for n, v in _INNER_PAIR.findall(value))
    return "secret" if is_nested or _INNER_LOGIN.search(value) else None


def is_issued_token(text: str) -> bool:
    """Whether this has the form in which a well-known issuer writes its tokens."""
    return bool(_ISSUED_TOKEN.fullmatch(text))


def _by_looks(name: str, value: str) -> Kind | None:
    if not value or _PLAIN_VALUE.fullmatch(value):
        return None
    words = "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).lower()
    if _SESSION_OR_PASSWORD.search(words):
        return "login"
    if is_issued_token(value):
        return "secret"
    if _PLACE_IN_A_LIST.search(words):
        return None
    if _SAYS_SECRET.search(words):
        return "secret"
    if not _TOKEN_CHARACTERS.fullmatch(value):
        return None
    if _MAY_BE_SECRET.search(words) and len(value) >= _SUSPECT_NAME_CHARS and _is_made_by_machine(value):
        return "secret"
    if words == "session" and _SESSION_TOKEN.fullmatch(value):
        return "secret"
    # Under a name that says nothing, hexadecimal is taken for a hash or a UUID, which name things.
    is_random = len(value) >= _ANY_NAME_CHARS and _is_random_base62(value)
    return "secret" if is_random and not _NAMES_A_THING.search(words) else None


def _is_made_by_machine(value: str) -> bool:
    """Letters and digits that are not words with a number, as `smith2020tides` is."""
    is_hexadecimal = re.fullmatch(r"(?=.*\d)(?=.*[a-f])[\da-f-]{16,}", value, re.IGNORECASE)
    digit_runs = len(re.findall(r"\d+", value))
    has_mixed_digits = digit_runs > 1 and _change_share(value) >= _WORDS_CHANGE_SHARE
    return bool(is_hexadecimal) or has_mixed_digits or _change_share(value) >= _RANDOM_CHANGE_SHARE


def _is_random_base62(value: str) -> bool:
    has_all_classes = all(re.search(pattern, value) for pattern in (r"\d", "[a-z]", "[A-Z]"))
    is_file_or_path = re.search(r"\.[a-z]{2,4}$|^/|^10\.\d{4}", value)
    return has_all_classes and not is_file_or_path and _change_share(value) >= _RANDOM_CHANGE_SHARE


def _change_share(value: str) -> float:
    """How often a digit, a capital or a small letter is followed by one of the other two."""
    classes = [(c.isdigit(), c.isupper()) for c in value if c.isalnum()]
    return sum(one != other for one, other in pairwise(classes)) / max(len(classes) - 1, 1)
