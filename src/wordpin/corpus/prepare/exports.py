"""Takes the prose out of exported text: it mends mojibake, removes markup, and sets quoted mail apart.

Each step is one call of a library, made only for a text that shows its signs, since most texts need none.
"""

import re
from functools import cache
from typing import Any

import ftfy
import nh3
import quotequail

from wordpin.text.repairs import PLACEHOLDER

MOJIBAKE = re.compile(r"[Â-ð][\x80-¿€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")
# `text.rules` removes the plainest tags by itself, and keeps a text's lines as it does.
# A tag that is only opened may be prose about HTML, as in "Add a <style> tag".
HTML = re.compile(r"(?i)<!doctype|<!--[^<>]*-->|<img \w+=|</(?:html|body|style|table|td|blockquote|code|pre|\w:\w+)>")
MARKDOWN = re.compile(
    r"(?m)\]\((?:https?:|mailto:|[/#.])|```|^#{1,6} \w"  # a link, a block of code or a heading
    r"|(?<![\w*])\*\*\w[^*\n]*[^\s*]\*\*(?![\w*])|(?<![\w`])`[^`'\n]+`(?![\w`])"  # but not "f**k", or `quotes'
)
CHAT_LINK = re.compile(r"<(?:[#@!]|https?:|mailto:)[^\s<>|]*\|([^<>\n]+)>")  # Slack shows the part after the bar
SHORTCODE = re.compile(r"(?<![\w:])(?::(?:[a-z][a-z0-9_+-]+|[+-]1):)+(?![\w:])")  # an emoji, such as :tada:
QUOTED = re.compile(
    r"(?m)^(?:>|-{3,} ?\w|_{8}|From: |Von: |De ?: )|(?:wrote|schrieb.{0,80}|écrit |escribió|forwarded message):$"
)
# Any text that one of those matches also matches this, which polars tests for a whole batch at once.
SIGNS = (
    r"[\u00c2-\u00f0][^\x00-\x7f]|<[^b]|<b[^r]|\]\(|`|\*\*|# |:[a-z+-][a-z0-9_+-]+:"
    r"|(?m:^[>_-]|^From: |^Von: |^De ?: |:$)"
)

BLOCKS = {"br", "p", "div", "li", "h1", "h2", "h3", "h4", "h5", "h6"}  # `text.rules` turns these into paragraphs
NO_PROSE = {"head", "title", "style", "script", "pre"}
CELL_END = re.compile(r"(?i)</(?:td|th|blockquote)>")


def prose_of(text: str) -> tuple[str, str]:
    """Returns a document's own prose, and the earlier mail that it quotes. A plain text is returned as it is."""
    if MOJIBAKE.search(text):
        text = ftfy.fix_encoding(text)
    text, quoted = _parted(SHORTCODE.sub("", CHAT_LINK.sub(r"\1", text)))
    is_html = bool(HTML.search(text))
    if is_html or MARKDOWN.search(text):
        text = PLACEHOLDER.sub("[UNK]", text)  # or <PERSON> would be taken for a tag
        marked = CELL_END.sub("<br>", text if is_html else _markdown().render(text))
        text = nh3.clean(marked, tags=BLOCKS, clean_content_tags=NO_PROSE, attributes={"*": set()})
    if is_html and not quoted:
        text, quoted = _parted(re.sub(r"</?(?:br|p|div)>", "\n\n", text))
    return text, quoted


def _parted(text: str) -> tuple[str, str]:
    parts = quotequail.unwrap(text) if QUOTED.search(text) else None
    own = [parts[key] for key in ("text_top", "text_bottom") if key in parts] if parts else []
    if not parts or (not own and parts["type"] != "forward"):
        return text, ""
    if not own:  # a mail that is stored with its headers
        return parts.get("text", ""), ""
    lead = text[: len(text) - len(text.lstrip())]  # so that its lines keep their numbers
    return lead + "\n\n".join(own), parts.get("text", "")


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    # Neither a tag in the text nor an indented paragraph is taken for code.
    return MarkdownIt(options_update={"html": False}).enable(["table", "strikethrough"]).disable("code")
