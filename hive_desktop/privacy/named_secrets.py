"""Secrets recognised by their name: `password: x`, `"token": "x"`, `--api-key x`, `<secret>x</secret>`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hive_desktop.privacy.secret_span import (
    MAX_VALUE_CHARS,
    REDACTED,
    Span,
    is_placeholder,
    is_reference,
    looks_generated,
)

_SURE_NAMES = (
    r"pass(?:word|wd|phrase)|pwd|token|secret|contrase(?:ñ|n\u0303?)a|role[_-]?id"
    r"|(?:api|private|access|account|signing|encryption|master|license)[ _.-]?key"
)
# These also name harmless things, so the value has to look like a secret.
_DOUBTFUL_NAMES = r"authorization|credential|cookie|(?<![a-z])(?:pass|auth|clave)|(?<=[_-])key"
_ORDINARY_KEY = re.compile(
    r"(?:primary|foreign|cache|sort|partition|idempotency|topic|public)[_-]$", re.IGNORECASE
)
_NAME_AND_SEPARATOR = r"""
    (?P<suffix> (?:[_.-]?[a-z0-9]){0,40}+ )
    (?P<closer> (?:\\?["'`”]\]?|\*{1,2}|__)? )
    (?: [ \t]{0,40}+ (?P<sign> :=|=>|[!=]==?(?=[\s"']) | :(?!:|//) | [：=] ) (?:\*\*(?=[ \t]))? (?P<gap> [ \t\xa0]*+ )
      | (?P<tag> > ) (?=[^<>\n]{1,500}</)
      # After these, only a value that looks generated is a secret.
      | (?P<verb> [ \t]{1,40}+ (?: is|was|es|->|\| | (?:\([\w ]{1,30}\)|for[ ][\w.@-]{1,40})(?::|[ ]is) ) [ \t]{1,40}+
                | \((?=["']) | \r?\n[ \t]{1,40}+value:[ ] )
      | [ \t]{1,40}+
    )"""
_SURE_SUFFIX = re.compile(
    r"(?:[_.-]?(?:access|key|id|base|value|hash|prod|dev|test|old|new|confirm(?:ation)?|\d))*", re.IGNORECASE
)
_HARMLESS_SUFFIX = re.compile(
    r"^(?:or|ary|iz|is|age|ed|ing|ive|ent)"
    r"|(?:file|path|dir|ur[il]|endpoint|name|type|count|len(?:gth)?|limit|ttl|expir[a-z]*|[_-]at|env|stdin"
    r"|algo(?:rithm)?|version|field|header|policy|size|budget|timeout|seconds|days|prefix|enabled)$",
    re.IGNORECASE,
)
_NAME_START = re.compile(r"[\w.-]*")

_SCHEME = re.compile(r"(?:bearer|basic|token|digest|negotiate|ntlm|api-?key)[ \t]+(?=\S)", re.IGNORECASE)
_TYPE = (
    r"(?:&?str|[Ss]tring|int|bytes|bool(?:ean)?|float|number|[Aa]ny|SecretStr|Token|None|null|nil|undefined"
    r"|[Tt]rue|[Ff]alse|(?:Optional|Option|Annotated|[Ll]ist|[Dd]ict|Vec)[\[<][\w\[\]<>, |]{1,60}[\]>])"
)
_ENDS = r"(?=[,;.)\]}`]{0,4}(?:\s|$))"
_ANNOTATION = re.compile(rf"{_TYPE}(?: ?\| ?{_TYPE}){{0,3}} ?= ?")
_CODE = re.compile(
    rf"""(?: {_TYPE}
           | (?:self|this|process|os|settings|config|args|request|req|env)(?:\.[A-Za-z_]{{1,60}}){{1,5}}
           | \$?\{{\{{[\w .|-]{{1,80}}\}}\}} | <[A-Za-z_ -]{{1,60}}> | [{{\[(] ) {_ENDS}
        | (?:await|new)[ ][\w.]{{1,80}}\( | \$\([a-z]{{1,20}}[ )] | \{{["']
        | [A-Za-z_][\w.]{{0,80}} (?: \(\) (?:{_ENDS}|[.\[]) | [(\[]["'] )
        | [a-z_][A-Za-z_.]{{1,80}} [(\[]
          (?: [A-Za-z_][\w.=]{{0,60}} (?: [)\]]{_ENDS} | ,[ ] ) | \d{{1,4}}[)\]]{_ENDS} | $ )
    """,
    re.VERBOSE | re.MULTILINE,
)
_COMPARISONS = ("==", "===", "!=", "!==")
_PATH = re.compile(r"""["']?(?:[/~]|[A-Za-z]:[\\/])""")
_AFTER_FLAG = re.compile(r"-|(?:flag|option|argument|parameter|switch|is|to|and|or|in|for|with)s?\b(?![\w-])")

_OPENING_QUOTE = re.compile(r"""(?:Secret\w{0,6}\(|[bru](?=["']))?(\"\"\"|'''|\\"|["'`“‘«]|\[(?=["']))""")
_CLOSING_QUOTES = {"“": "”", "‘": "’", "«": "»", "[": "]"}
_QUOTE_ON_NEXT_LINE = re.compile(r"""\r?\n[ \t]{0,80}(?=["'][^\n"']{1,500}["'](?!:))""")
_BLOCK_SCALAR = re.compile(r"[|>][+-]?[ \t]*\r?\n([ \t]+)(\S[^\r\n]*(?:\r?\n\1[^\r\n]*)*)")
_ALONE_ON_NEXT_LINE = re.compile(r"\r?\n[ \t]{0,80}(?=\S{6,200}(?<!:)[ \t\r]{0,80}$)", re.MULTILINE)
_RUN = re.compile(r"(?:(?!&[a-z_]{2,30}=)\S)*+")
_RUN_IN = {
    **dict.fromkeys("?&#", re.compile(r"""[^\s&#"'<>)]*""")),
    ";": re.compile(r"[^\s;]*"),
    '"': re.compile(r"[^\s,}]*"),
    "<": re.compile(r"[^<\n]*"),
    "line": re.compile(r"[^\r\n]*"),
}


def find(text: str, keywords: tuple[str, ...]) -> Iterator[Span]:
    names = _names(keywords)
    position = 0
    while match := names.search(text, position):
        name = _read_name(match)
        span = _value_of(match, name) if name else None
        position = span.end if span else match.start() + 1
        if span:
            yield span


@lru_cache(maxsize=16)
def _names(keywords: tuple[str, ...]) -> re.Pattern[str]:
    sure = "|".join([*map(re.escape, sorted(keywords, key=len, reverse=True)), _SURE_NAMES])
    return re.compile(
        f"(?:(?P<sure>{sure})|{_DOUBTFUL_NAMES}){_NAME_AND_SEPARATOR}", re.IGNORECASE | re.VERBOSE
    )


class _Name(NamedTuple):
    keyword: str
    """The part that matched, in lower case."""
    whole: str
    before: str
    """The character before it, which tells a URL's query or an XML tag from prose."""
    is_sure: bool
    """Whether any value is a secret, or only one that looks generated."""


def _read_name(match: re.Match[str]) -> _Name | None:
    """None for a harmless name, and for one that is given no value."""
    text, suffix = match.string, match["suffix"]
    prefix = _match_at(_NAME_START, text[max(0, match.start() - 64) : match.start()][::-1], 0)[::-1]
    start = match.start() - len(prefix)
    keyword, before = text[match.start() : match.start("suffix")].lower(), text[max(0, start - 1) : start]
    is_flag = prefix.startswith("-") and not match["closer"] and not _AFTER_FLAG.match(text, match.end())
    if (
        not (match["sign"] or match["verb"] or is_flag or (match["tag"] and before == "<"))
        or _HARMLESS_SUFFIX.search(suffix)
        or (keyword == "key" and _ORDINARY_KEY.search(prefix))
        or (keyword == "pwd" and prefix.lower() in ("", "old") and _PATH.match(text, match.end()))
    ):
        return None
    whole = text[start : match.start("closer")]
    is_variable = match["sign"] == "=" and whole.isupper() and suffix != "S"
    if match["sure"]:
        is_sure = not match["verb"] and (is_variable or _SURE_SUFFIX.fullmatch(suffix) is not None)
    else:
        is_sure = is_variable and whole.endswith("_PASS")
    return _Name(keyword, whole, before, is_sure)


def _value_of(match: re.Match[str], name: _Name) -> Span | None:
    text, start, is_sure = match.string, match.end(), name.is_sure
    if skipped := _ANNOTATION.match(text, start) or (
        match["closer"] and _QUOTE_ON_NEXT_LINE.match(text, start)
    ):
        start = skipped.end()
    elif skipped := _ALONE_ON_NEXT_LINE.match(text, start):
        start, is_sure = skipped.end(), False
    if quote := _OPENING_QUOTE.match(text, start):
        if _closes_a_string(quote):
            return None
        start = quote.end()
    elif _CODE.match(text, start) or _is_a_variable(text, start, name) or match["sign"] in _COMPARISONS:
        return None

    context = '"' if match["closer"].endswith('"') else name.before
    takes_scheme = name.keyword == "authorization" or (is_sure and not (quote and _kind(name) == "password"))
    if takes_scheme and (scheme := _SCHEME.match(text, start)):
        start, is_sure = scheme.end(), True
        context = "line" if scheme[0].lower().startswith("digest") else context
    if not is_sure and not _could_be_a_secret(
        _match_at(_RUN, text[start : start + MAX_VALUE_CHARS], 0).strip("\"'`,;.")
    ):
        return None

    start, end = (
        (start, _end_of_quoted(text, start, quote[1])) if quote else _bare_value(text, start, context)
    )
    value = text[start:end]
    if not value or is_reference(value):
        return None
    is_literal = bool(quote) or (match["sign"] == "=" and not match["gap"])
    likely = (looks_generated(value) or (is_literal and is_sure and len(value) >= 8)) and not is_placeholder(
        value
    )
    return Span(start, end, _kind(name), likely and value.isascii())


def _is_a_variable(text: str, start: int, name: _Name) -> bool:
    """As in `login(token=token)` and `token = user.token`."""
    variable = _match_at(_NAME_START, text[start : start + MAX_VALUE_CHARS], 0)
    is_argument = variable == name.whole and text.startswith((",", ")"), start + len(variable))
    return is_argument or variable.endswith(f".{name.whole}")


def _bare_value(text: str, start: int, context: str) -> tuple[int, int]:
    if block := _BLOCK_SCALAR.match(text, start):
        return block.span(2)
    return start, start + len(_without_punctuation(_match_at(_RUN_IN.get(context, _RUN), text, start)))


def _match_at(pattern: re.Pattern[str], text: str, start: int) -> str:
    match = pattern.match(text, start)
    return match[0] if match else ""


def _could_be_a_secret(value: str) -> bool:
    """Under a doubtful name, `sha256`, `utf-8` and `user:42` are ordinary values."""
    return looks_generated(value) and not re.fullmatch(
        r"(?i)(?:sha|aes|rsa|[hre]s|oauth|base|utf|ed)-?\d+", value
    )


def _closes_a_string(quote: re.Match[str]) -> bool:
    """In `input("Password: ")` the quote after the name ends a string, and no value follows."""
    line = quote.string[max(0, quote.start() - MAX_VALUE_CHARS) : quote.start()].rpartition("\n")[2]
    return line.count(quote[1]) % 2 == 1 and quote.string[quote.end() : quote.end() + 1] in " \r\n),;.+"


def _end_of_quoted(text: str, start: int, opening: str) -> int:
    """An unclosed quote runs to the end of its line, or of the text if it is a triple one."""
    closing = re.escape(_CLOSING_QUOTES.get(opening, opening))
    character = r"[\s\S]" if len(opening) == 3 else r"[^\r\n]"
    return start + len(_match_at(re.compile(rf"(?:(?!{closing})\\?{character})*+"), text, start))


def _without_punctuation(run: str) -> str:
    """What closes the sentence, bracket or code span around a bare value is not part of it."""
    value = run.rstrip(",;.)]}\"'`")
    return value + "]" if run.startswith(REDACTED, len(value) - len(REDACTED) + 1) else value


def _kind(name: _Name) -> str:
    word = name.keyword
    if word.startswith(("pass", "pwd", "contrase", "clave")):
        return "password"
    return "token" if word == "token" else "key" if word.endswith("key") else "secret"
