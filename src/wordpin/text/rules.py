"""The one definition of a sentence and a token, as tables of regular expressions.

`corpus.text` runs them over columns with polars, and `text.tokens` over single strings.

Text that is already tokenised is first put back together as a person would have typed it, so one set of
rules serves both kinds. Polars' regex engine runs in linear time and has no look-around: an abbreviation's dot
is swapped for a private-use character while sentence ends are found.
"""

import html
import html.entities
import re
import unicodedata

from wordpin.text.spelling import CLITICS

DOT = "\ue000"
EDGE = r"(?-u:\b)"  # a Unicode word boundary would put the engine on its slow path
BEFORE_WORD = r"""(^|[\s("\[/-])"""

TITLES = "mr|mrs|ms|messrs|mme|mlle|dr|prof|rev|st|mt|lt|col|capt|sgt|gen|gov|sen|vs|cf|approx"
MAY_END_SENTENCE = "etc|jr|sr|esq|inc|ltd|co|corp|bros|ave|blvd|vol|dept|ft|oz|lbs?|feb|aug|sept|oct|nov|dec"
OPENERS = "The|This|That|These|There|It|I|He|She|They|We|You|But|And|If|In|My|His|Her|What|When|So|However"

# Only with its semicolon: "R&B" and "this&not that" are text.
ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")

Rules = list[tuple[str, str]]

LAYOUT: Rules = [
    (r"\x1b\[[0-9;]*m", ""),  # a terminal's colours
    (r"(?i)</?(?:br|p|div|li|ul|ol|hr|h[1-6])(?: [^<>]{0,200})?/?>", "\n\n"),
    (r"(?i)</?(?:i|b|u|em|strong|span|font|a)(?: [^<>=]{1,20}=[^<>]{0,400})?>", ""),
    (r"[\p{Cc}\p{Co}\p{Z}_&&[^\n ]]", " "),
    # A blank line ends a paragraph; any other line break is wrapping.
    (r"\n *\n[ \n]*", "\r"),
    (r"\n", " "),
    (r" {2,}", " "),
    (r" ?\r ?", "\n"),
    (r"^ | $", ""),
]

# A repair of corpora that were tokenised before. Whoever types "can not" into a request means those two words.
TREEBANK_WORDS = (rf"(?i){EDGE}(?:(gon|wan) (na)|(got) (ta)|(can) (not)){EDGE}", "${1}${2}${3}${4}${5}${6}")
REJOIN: Rules = [
    *[(rf"(?i) ({CLITICS}){EDGE}([^'-]|$)", "${1}${2}")] * 2,  # a rule repeats where its matches can touch
    TREEBANK_WORDS,
    (r"(\pL\.) \.( [^.]|$)", "${1}${2}"),
    (r"\.(?: ?\.)+", "…"),
    (r"-{2,}", "--"),
    (r" - ", " -- "),
    (r"([!?])(?: ?[!?])+", "${1}"),
    (r'(^|\s)" ([^"\n]+) "', '${1}"${2}"'),
    (r"([0-9]) \. ([0-9])", "${1}.${2}"),
    *[(r" ([.,;:!?)\]])( |$)", "${1}${2}")] * 2,
    (r"([(\[]) ", "${1}"),
]

ABBREVIATIONS: Rules = [
    (rf"(?i){BEFORE_WORD}({TITLES}|{MAY_END_SENTENCE}|[a-hj-z])\.", f"${{1}}${{2}}{DOT}"),
    (rf"(?i){BEFORE_WORD}(i|no)\.( ?[a-z]\.| ?[a-z]{DOT}| ?[0-9])", f"${{1}}${{2}}{DOT}${{3}}"),
    *[(rf"{DOT} ?([A-Za-z])\.", f"{DOT}${{1}}{DOT}")] * 4,
    *[(rf"{EDGE}([A-Za-z]{DOT}) ([A-Za-z]{DOT})", "${1}${2}")] * 2,
    (rf"{DOT}\.", DOT),
]

_START = r"""["'(\[]*"""
BOUNDARIES: Rules = [
    (rf"([.!?]) ({_START}[\pL\pN])", "${1}\n${2}"),
    # After a closing quote or bracket a small letter carries the sentence on: "Why?" she asked.
    (rf"""([.!?…]["')\]]+) ({_START}[\p{{Lu}}\p{{Lo}}])""", "${1}\n${2}"),
    (r'(\.") (\p{Ll})', "${1}\n${2}"),
    (rf"(…) ({_START}\p{{Lu}}\p{{Ll}})", "${1}\n${2}"),
    # Glued: "good.The"
    (r"""((?:\p{Ll}{2}|[)"0-9])[.!?])(\p{Lu}\p{Ll}|I[ ']|A )""", "${1}\n${2}"),
    (rf"((?:{DOT}[A-Za-z]|{EDGE}(?i:{MAY_END_SENTENCE})){DOT}) ((?:{OPENERS})[ ',])", "${1}\n${2}"),
]

_PART = r"[\pL\pN][\pL\pN\pM\u200c\u200d]*"
TOKEN = "|".join(
    [
        rf"(?:[A-Za-z]{DOT}){{2,}}",
        rf"(?:[A-Za-z0-9-]+\.)+(?:com|org|net|edu|gov){EDGE}",
        rf"(?:[0-9]+(?:[.,:][0-9]+)+\pL*|{_PART})(?:['&-]{_PART})*{DOT}?",
        r"--",
        r"\S",
    ]
)


TREEBANK_QUOTES: Rules = [(r"`` ?| ''|''", '"')]  # they say which side they belong to, until they are made straight
CLEANING = LAYOUT + REJOIN + ABBREVIATIONS
CONTRACTIONS: Rules = [(rf"(?i)(\pL|\pN)({CLITICS})( |$)", "${1} ${2}${3}")] * 2
READABLE = {DOT: ".", "…": "...", "\n": " "}


def plain_characters(text: str) -> str:
    """Entities decoded and accents composed. Unlike polars, Python passes over text that is composed already."""
    return unicodedata.normalize("NFC", ENTITY.sub(_entity, text) if "&" in text else text)


def _entity(match: re.Match[str]) -> str:
    entity = f"&{match[1]}"
    return html.unescape(entity) if match[1][0] == "#" or match[1] in html.entities.html5 else match[0]
