"""Secrets recognised by their format: vendors' keys, JWTs, PEM blocks and HTTP credentials."""

import base64
import binascii
import re
from collections.abc import Iterator

from hive_desktop.privacy.secret_span import Span, is_placeholder, is_reference

_VENDORS = {
    "AWS access key": r"A[KS]IA[0-9A-Z]{16,}",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    "GitLab token": r"gl(?:pat|rt|dt)-[\w-]{20,}",
    "model API key": r"sk-(?:(?:proj|ant|or|svcacct|admin|live|test)-[\w-]{16,}|[A-Za-z0-9]{20}[\w-]*)"
    r"|(?:hf_|gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{30,}",
    "Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    "Slack token": r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
    "Google key": r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
    "package registry token": r"npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|dckr_pat_[\w-]{20,}",
    "HashiCorp Vault token": r"hv[sbr]\.[\w-]{20,}",
    "SendGrid key": r"SG\.[\w-]{20,30}\.[\w-]{20,}",
    "DigitalOcean token": r"do[opr]_v1_[a-f0-9]{40,}",
    "Shopify token": r"shp(?:at|ss|ca)_[a-fA-F0-9]{32,}",
    "age key": r"AGE-SECRET-KEY-1[0-9A-Z]{40,}",
    "Hive Desktop token": r"hive_(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])",
    "Telegram bot token": r"\d{8,10}:AA[\w-]{30,}",
    # The dots are optional here, so that a long near miss is scanned only once. `_vendor_keys` requires one.
    "JWT": r"eyJ[\w-]{7,}(?:\.[\w-]+){0,4}",
}
_KINDS = list(_VENDORS)
VENDOR_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:" + "|".join(f"({shape})" for shape in _VENDORS.values()) + ")", re.ASCII
)

_PEM_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PEM_BEGIN = re.compile(f"-----BEGIN {_PEM_LABEL}")
_PEM_END = re.compile(f"-----END {_PEM_LABEL}")
_PEM_BODY = re.compile(
    r"(?:(?:[\s>]|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z-]{1,20}: [^\n]*+|[A-Za-z0-9+/]++=++))*+"
)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{16}")

_URL_PASSWORD = re.compile(r"://[^\s:/?#\[\]]{0,200}:(?!\d{1,5}[/?#])([^\s/]{1,300}|[^\s@]{1,100})@[\w\[]")
_URL_TOKEN = re.compile(r"://([A-Za-z0-9_-]{24,300})@\w")
_WEBHOOK = re.compile(r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})")
_CURL_USER = re.compile(r"""\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])["']?[^\s:]{1,100}:([^\s"']+)""")
_URL_SIGNATURE = re.compile(r"[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature)=([\w%+/=-]{16,})")
_MYSQL_FLAG = re.compile(r"""\bmysql\w{0,6} (?:[^\n|;]{0,200}? )?-p["']?([^\s"'`]+)""")
_LOGIN_FLAG = re.compile(r"""\b(?:sshpass|(?:docker|podman) login[^\n|;]{0,200}?) -p ?["']?([^\s"'`]+)""")
_SQL_PASSWORD = re.compile(
    r"\b(?:PASSWORD|(?i:with password|identified (?:with \w{1,40} )?by)) '([^'\n]{1,200})'"
)
_NETRC_PASSWORD = re.compile(r"\bmachine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password (\S+)")
# Each pattern, its kind, and a substring without which it need not be tried.
_CREDENTIALS = (
    (_URL_PASSWORD, "password in a URL", "@"),
    (_URL_TOKEN, "token in a URL", "@"),
    (_WEBHOOK, "webhook URL", "hooks"),
    (_CURL_USER, "password", "curl"),
    (_URL_SIGNATURE, "signed URL", "sig="),
    (_URL_SIGNATURE, "signed URL", "Signature="),
    (_MYSQL_FLAG, "password", "mysql"),
    (_LOGIN_FLAG, "password", " -p"),
    (_SQL_PASSWORD, "password", " '"),
    (_NETRC_PASSWORD, "password", "machine "),
)

_BEARER = re.compile(r"\b(?i:(bearer))[ \t]{1,8}(?!(?i:bearer)\b)([\w~+/-]+(?:\.[\w~+/-]+)*=*)", re.ASCII)
_AFTER_BEARER = re.compile(
    r"of|and|or|is|in|to|for|with|the|tokens?|auth\w*|schemes?|headers?|prefix|credentials?|jwts?|realm=",
    re.IGNORECASE,
)
_BASIC = re.compile(r"\b(?i:basic)[ \t]{1,8}([A-Za-z0-9+/]{8,}={0,2})")


def find(text: str) -> Iterator[Span]:
    yield from _vendor_keys(text)
    yield from _pem_blocks(text)
    for pattern, kind, clue in _CREDENTIALS:
        for match in pattern.finditer(text) if clue in text else ():
            if not is_reference(match[1]):
                yield Span(*match.span(1), kind, not is_placeholder(match[1]))
    for match in _BEARER.finditer(text):
        if not _is_prose(match[1], match[2]):
            yield Span(*match.span(2), "bearer token", len(match[2]) >= 16 and not is_placeholder(match[2]))
    for match in _BASIC.finditer(text):
        if _encodes_a_login(match[1]):
            yield Span(*match.span(1), "Basic credentials", True)


def _vendor_keys(text: str) -> Iterator[Span]:
    for match in VENDOR_KEY.finditer(text):
        kind = _KINDS[(match.lastindex or 1) - 1]
        if kind != "JWT" or "." in match[0]:
            yield Span(*match.span(), kind, not is_placeholder(match[0]))


def _pem_blocks(text: str) -> Iterator[Span]:
    position = 0
    may_close = True
    while begin := _PEM_BEGIN.search(text, position):
        end = _PEM_END.search(text, begin.end()) if may_close else None
        may_close = end is not None
        position = (end or _PEM_BODY.match(text, begin.end()) or begin).end()
        has_key = _KEY_MATERIAL.search(text, begin.end(), position) is not None
        if end or has_key:
            yield Span(begin.start(), position, "private key", has_key)


def _is_prose(bearer: str, following: str) -> bool:
    """Tells "bearer of news" and "Bearer tokens expire" from a credential."""
    if _AFTER_BEARER.fullmatch(following):
        return True
    return bearer.islower() and following.isalpha() and following[1:].islower() and len(following) < 16


def _encodes_a_login(encoded: str) -> bool:
    try:
        login = base64.b64decode(encoded + "==").decode("ascii")
    except (binascii.Error, UnicodeDecodeError):
        return False
    return ":" in login[1:] and login.isprintable()
