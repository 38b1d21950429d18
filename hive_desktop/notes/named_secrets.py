"""Secrets that their name gives away: `password: x`, `"token": "x"`, `--api-key x`, `<secret>x</secret>`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hive_desktop.notes.secret_span import LOOK, REDACTED, Span, is_reference, is_stand_in, looks_generated

_SURE_NAMES = (
    r"pass(?:word|wd|phrase)|pwd|token|secret|contrase(?:ñ|n\u0303?)a|role[_-]?id"
    r"|(?:api|private|access|account|signing|encryption|master|license)[ _.-]?key"
)
# These also name harmless things, so the value has to look like a secret.
_DOUBTFUL_NAMES = r"authorization|credential|cookie|(?<![a-z])(?:pass|auth|clave)|(?<=[_-])key"
_NAME_AND_SEPARATOR = r"""
    (?P<suffix> (?:[_.-]?[a-z0-9]){0,40}+ )
    (?P<closer> (?:\\?["'`”]\]?|\*{1,2}|__)? )
    (?: [ \t]{0,40}+ (?P<sign> :=|=>|[!=]==?|[:：=](?!:|//) ) (?:\*\*(?=[ \t]))? (?P<gap> [ \t\xa0]*+ )
      | (?P<tag> > ) (?=[^<>\n]{1,500}</)
      | [ \t]{1,40}+ (?P<verb> (?:is|was|es)[ \t]{1,8} )?
    )"""
_SURE_SUFFIX = re.compile(
    r"(?:[_.-]?(?:access|key|id|base|value|hash|prod|dev|test|old|new|confirm(?:ation)?|\d))*", re.IGNORECASE
)
_HARMLESS_SUFFIX = re.compile(
    r"^(?:or|ary|iz|is|age|ed|ing|ive|ent)"
    r"|(?:file|path|dir|ur[il]|endpoint|name|type|count|len(?:gth)?|limit|ttl|expir[a-z]*|[_-]at|env|stdin"
    r"|algo(?:rithm)?|version|field|header|policy)$",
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
        | [A-Za-z_][\w.]{{0,80}} (?: \(\) (?:{_ENDS}|\.) | [(\[]["'] )
        | [a-z_][A-Za-z_.]{{1,80}} [(\[]
          (?: [A-Za-z_][\w.=]{{0,60}} (?: [)\]]{_ENDS} | ,[ ] ) | \d{{1,4}}[)\]]{_ENDS} | $ )
    """,
    re.VERBOSE | re.MULTILINE,
)
_PATH = re.compile(r"""["']?(?:[/~]|[A-Za-z]:[\\/])""")
_AFTER_FLAG = re.compile(r"-|(?:flag|option|argument|parameter|switch|is|to|and|or|in|for|with)s?\b(?![\w-])")

_OPENING_QUOTE = re.compile(r"""(?:Secret\w{0,6}\(|[bru](?=["']))?(\"\"\"|'''|\\"|["'`“‘«]|\[(?=["']))""")
_CLOSING_QUOTES = {"“": "”", "‘": "’", "«": "»", "[": "]"}
_QUOTE_ON_NEXT_LINE = re.compile(r"""\r?\n[ \t]{0,80}(?=["'][^\n"']{1,500}["'](?!:))""")
_BLOCK_SCALAR = re.compile(r"[|>][+-]?[ \t]*\r?\n([ \t]+)(\S[^\r\n]*(?:\r?\n\1[^\r\n]*)*)")
_RUN = re.compile(r"\S*")
_RUN_IN = {
    "?": re.compile(r"""[^\s&#"'<>)]*"""),
    "&": re.compile(r"""[^\s&#"'<>)]*"""),
    ";": re.compile(r"[^\s;]*"),
    '"': re.compile(r"[^\s,}]*"),
    "<": re.compile(r"[^<\n]*"),
    "line": re.compile(r"[^\r\n]*"),
}


def find(text: str, keywords: tuple[str, ...]) -> Iterator[Span]:
    names = _names(keywords)
    position = 0
    while name := names.search(text, position):
        span = _value_of(name)
        position = span.end if span else name.start() + 1
        if span:
            yield span


@lru_cache(maxsize=16)
def _names(keywords: tuple[str, ...]) -> re.Pattern[str]:
    sure = "|".join([*map(re.escape, sorted(keywords, key=len, reverse=True)), _SURE_NAMES])
    return re.compile(
        f"(?:(?P<sure>{sure})|{_DOUBTFUL_NAMES}){_NAME_AND_SEPARATOR}", re.IGNORECASE | re.VERBOSE
    )


def _value_of(name: re.Match[str]) -> Span | None:
    text, start = name.string, name.end()
    prefix = _run(_NAME_START, text[max(0, name.start() - 64) : name.start()][::-1], 0)[::-1]
    name_start = name.start() - len(prefix)
    before = text[max(0, name_start - 1) : name_start]
    is_flag = prefix.startswith("-") and not name["closer"] and not _AFTER_FLAG.match(text, start)
    if not (name["sign"] or name["verb"] or is_flag or (name["tag"] and before == "<")):
        return None
    if _HARMLESS_SUFFIX.search(name["suffix"]):
        return None
    word = text[name.start() : name.start("suffix")].lower()
    if word == "pwd" and prefix.lower() in ("", "old") and _PATH.match(text, start):
        return None

    sure = bool(name["sure"] and _SURE_SUFFIX.fullmatch(name["suffix"]) and not name["verb"])
    skipped = _ANNOTATION.match(text, start) or (name["closer"] and _QUOTE_ON_NEXT_LINE.match(text, start))
    start = skipped.end() if skipped else start
    quote = _OPENING_QUOTE.match(text, start)
    if quote and _closes_a_string(quote):
        return None
    if not quote and (_CODE.match(text, start) or (name["sign"] or "").endswith(("==", "!="))):
        return None
    start = quote.end() if quote else start
    context = '"' if name["closer"].endswith('"') else before
    if (sure or word == "authorization") and (scheme := _SCHEME.match(text, start)):
        start, sure = scheme.end(), True
        context = "line" if scheme[0].lower().startswith("digest") else context
    if not sure and not _plausible(_run(_RUN, text[start : start + LOOK], 0).strip("\"'`,;.")):
        return None

    if quote:
        end = _end_of_quoted(text, start, quote[1])
    elif block := _BLOCK_SCALAR.match(text, start):
        start, end = block.span(2)
    else:
        end = start + len(_without_punctuation(_run(_RUN_IN.get(context, _RUN), text, start)))
    value = text[start:end]
    if not value or is_reference(value):
        return None
    is_literal = bool(quote) or (name["sign"] == "=" and not name["gap"])
    likely = (looks_generated(value) or (is_literal and sure and len(value) >= 8)) and not is_stand_in(value)
    return Span(start, end, _kind(word), likely and value.isascii())


def _run(pattern: re.Pattern[str], text: str, start: int) -> str:
    match = pattern.match(text, start)
    return match[0] if match else ""


def _plausible(value: str) -> bool:
    """Under a doubtful name, `sha256`, `utf-8` and `user:42` are ordinary values."""
    return looks_generated(value) and not re.fullmatch(
        r"(?i)(?:sha|aes|rsa|[hre]s|oauth|base|utf|ed)-?\d+", value
    )


def _closes_a_string(quote: re.Match[str]) -> bool:
    """In `input("Password: ")` the quote after the name ends a string, and no value follows."""
    line = quote.string[max(0, quote.start() - LOOK) : quote.start()].rpartition("\n")[2]
    return line.count(quote[1]) % 2 == 1 and quote.string[quote.end() : quote.end() + 1] in " \r\n),;.+"


def _end_of_quoted(text: str, start: int, opening: str) -> int:
    """An unclosed quote runs to the end of its line, or of the text if it is a triple one."""
    closing = re.escape(_CLOSING_QUOTES.get(opening, opening))
    character = r"[\s\S]" if len(opening) == 3 else r"[^\r\n]"
    return start + len(_run(re.compile(rf"(?:(?!{closing})\\?{character})*+"), text, start))


def _without_punctuation(run: str) -> str:
    """What closes the sentence, bracket or code span around a bare value is not part of it."""
    value = run.rstrip(",;.)]}\"'`")
    return value + "]" if run.startswith(REDACTED, len(value) - len(REDACTED) + 1) else value


def _kind(word: str) -> str:
    if word.startswith(("pass", "pwd", "contrase", "clave")):
        return "password"
    return "token" if word == "token" else "key" if word.endswith("key") else "secret"
