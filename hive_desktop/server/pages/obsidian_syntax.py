"""Obsidian's additions to Markdown, rewritten as HTML. Nothing here is trusted: the sanitiser runs last."""

import html
import itertools
import re
import zlib
from urllib.parse import quote

from hive_desktop.features.files.viewing import image_type
from hive_desktop.notes.markdown import currency_signs, outline

TAG_SCHEME = "tag:"
_INLINE_FOOTNOTE = re.compile(
    r"\\.|%%(?s:.*?)%%"
    r"|\^\[(?!\[[^\[\]\n]*+\]\])(?P<text>(?:[^\[\]\n]|\[\[[^\[\]\n]*+\]\]|\[[^\[\]\n]*+\])++)\]"
)
_SYNTAX = re.compile(
    r"(?P<escaped>\\[^\n])"
    r"|(?P<comment>%%(?s:.*?)%%)"
    r"|(?P<embed>!?)\[\[(?P<wikilink>[^\[\]\n]++)\]\]"
    r"|(?P<destination>\]\([^()\n]*+\))"
    r"|(?P<mark>(?<![=\s])==(?![=\w])|(?<![=\w])==(?![=\s]))"
    r"|(?<!\S)#(?P<tag>(?!\d+(?![\w/-]))[\w/-]++)"
    r"|(?<!\S)\^(?P<block>[A-Za-z0-9-]++)$"
    r"|(?<=[-*+.] )\[(?P<task>[^\]\[ xX\n])\](?= )"
    r"|(?<![^\s(])(?P<address>(?:https?|file|obsidian|zotero)://[^\s<>\0\]|]*[^\s<>\0\]|.,;:!?)'\"*_])"
    r"|(?<=\S)(?P<end> ?\n)",
    re.MULTILINE,
)
_CALLOUT = re.compile(
    r"<blockquote>\n<(?P<block>p|h[12])>\[!(?P<kind>[\w-]++)[^\]\n]*+\](?P<fold>[+-]?) *+(?P<title>[^\n]*?)"
    r"(?P<after></(?P=block)>|(?:<br />)?\n)|<blockquote\b[^<>]*>|</blockquote>"
)
_CALLOUT_TONES = {
    "good": ("tip", "hint", "important", "success", "check", "done", "abstract", "summary", "tldr"),
    "warning": ("question", "help", "faq", "warning", "caution", "attention"),
    "error": ("failure", "fail", "missing", "danger", "error", "bug"),
    "plain": ("quote", "cite", "example"),
}
CALLOUT_CLASSES = {"callout", "callout-title", "info", *_CALLOUT_TONES}


def as_commonmark(body: str, *, strict_breaks: bool = False) -> str:
    """Code and maths are left as they are. Each line break shows, unless Obsidian is set to `strict_breaks`."""
    body = _with_footnotes_defined(_with_prices_escaped(body))
    prose = outline(body).prose
    pieces, position, is_marking = [], 0, False
    for hit in _SYNTAX.finditer(prose):
        written = body[hit.start() : hit.end()]
        if hit["mark"]:
            line_rest = prose[hit.end() : hit.end() + 2000].partition("\n\n")[0]
            if is_marking or "==" in line_rest:
                written, is_marking = "</mark>" if is_marking else "<mark>", not is_marking
        elif hit["end"]:
            written = written if strict_breaks or body[hit.start() - 1] == "\\" else "  \n"
        else:
            written = _rewritten(hit, written)
        pieces += [body[position : hit.start()], written]
        position = hit.end()
    return "".join([*pieces, body[position:]])


def _with_prices_escaped(body: str) -> str:
    cuts = [0, *currency_signs(body), len(body)]
    return "\\".join(body[start:end] for start, end in itertools.pairwise(cuts))


def _with_footnotes_defined(body: str) -> str:
    """Each `^[text]` becomes an ordinary footnote. Its label comes from its text, so an embed's never clashes."""
    if "^[" not in body:
        return body
    pieces, definitions, position = [], {}, 0
    for hit in _INLINE_FOOTNOTE.finditer(outline(body).prose):
        if hit["text"]:
            text = body[hit.start("text") : hit.end("text")]
            label = f"[^inline{zlib.crc32(text.encode(errors='replace')):x}]"
            definitions[label] = f"\n\n{label}: {text}"
            pieces += [body[position : hit.start()], label]
            position = hit.end()
    return "".join([*pieces, body[position:], *definitions.values()])


def _rewritten(hit: re.Match[str], written: str) -> str:
    if hit["comment"]:
        return ""
    if hit["wikilink"]:
        return _wikilink(written.removeprefix("!")[2:-2], embed=bool(hit["embed"]))
    if hit["tag"]:
        return f'<a href="{TAG_SCHEME}{quote(hit["tag"])}">{_literal(written)}</a>'
    if hit["block"]:
        return f'<span id="^{hit["block"]}"></span>'
    if hit["address"]:
        return f"<{written}>"
    return "[x]" if hit["task"] else written


def _wikilink(inside: str, *, embed: bool) -> str:
    target, _, label = inside.replace("\\|", "|").replace("\\$", "$").partition("|")
    address = quote(target.strip(), safe="#")
    if embed and image_type(target.partition("#")[0].strip()):
        # The span keeps a picture that stands alone on its line from starting a block of raw HTML.
        return f'<span><img src="{address}" alt="{html.escape(label).replace("|", "&#124;")}" /></span>'
    shown = _literal(label.strip() or " › ".join(filter(None, target.split("#"))))
    link = f'<a href="{address}">{shown}</a>'
    return f'<span class="embed">{link}</span>' if embed else link


def _literal(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", text)


def with_callouts(rendered: str) -> str:
    closers: list[str] = []

    def rewrite(hit: re.Match[str]) -> str:
        if hit[0] == "</blockquote>":
            return closers.pop() if closers else ""
        if not hit["kind"]:
            closers.append("</blockquote>")
            return hit[0]
        kind = hit["kind"].lower()
        tone = next((tone for tone, kinds in _CALLOUT_TONES.items() if kind in kinds), "info")
        box, head = ("details", "summary") if hit["fold"] else ("div", "div")
        closers.append(f"</{box}>")
        return (
            f'<{box} class="callout {tone}"{" open" * (hit["fold"] == "+")}>'
            f'<{head} class="callout-title">{hit["title"] or kind.capitalize()}</{head}>'
            + ("" if hit["after"].startswith("</") else "<p>")
        )

    return _CALLOUT.sub(rewrite, rendered)
