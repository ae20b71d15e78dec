"""The one definition of a token, as tables of regular expressions.

`corpus.text` runs them over columns with polars, and `text.tokens` over single strings. CLEANING must never change:
documents' ids are hashes of its result, and released bundles read requests through it.

Text that is already tokenised is first put back together as a person would have typed it, so one set of
rules serves both kinds. Polars' regex engine runs in linear time and has no look-around: an abbreviation's dot
is swapped for a private-use character, so that it is not taken for a full stop.
"""

import html
import html.entities
import re
import unicodedata

from wordpin.text.repairs import HIDDEN
from wordpin.text.spelling import CLITICS

TOKENS_VERSION = 2  # it added `text.repairs` and `later_rules`. A bundle names the one that it was trained with
DOT = "\ue000"
EDGE = r"(?-u:\b)"  # a Unicode word boundary would put the engine on its slow path
BEFORE_WORD = r"""(^|[\s("\[/-])"""

TITLES = "mr|mrs|ms|messrs|mme|mlle|dr|prof|rev|st|mt|lt|col|capt|sgt|gen|gov|sen|vs|cf|approx"
MAY_END_SENTENCE = "etc|jr|sr|esq|inc|ltd|co|corp|bros|ave|blvd|vol|dept|ft|oz|lbs?|feb|aug|sept|oct|nov|dec"
BEFORE_NUMBER = "jan|mar|apr|jun|jul|sep|figs?|pp|eq|ch|sec|nos"
BULLET = "[•⁃‣▪◦●·]"
LIST_MARKER = rf"(?:(?:{BULLET} ?)?(?:[0-9][0-9]?(?:\.\)?|\))|\([0-9][0-9]?\)|[a-z]\)|\([a-z]\)) |{BULLET} ?|[*+-] )"

# Only with its semicolon: "R&B" and "this&not that" are text.
ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")

Rules = list[tuple[str, str]]

MARKUP: Rules = [
    (r"\x1b\[[0-9;]*m", ""),  # a terminal's colours
    (r"(?i)</?(?:br|p|div|li|ul|ol|hr|h[1-6])(?: [^<>]{0,200})?/?>", "\n\n"),
    (r"(?i)</?(?:i|b|u|em|strong|span|font|a)(?: [^<>=]{1,20}=[^<>]{0,400})?>", ""),
]
LAYOUT: Rules = [
    *MARKUP,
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
READABLE = {DOT: ".", "…": "...", "\n": " ", **HIDDEN}
_EMOJI = r"\p{So}(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d\p{So})+"
TOKEN_V2 = rf"(?:[A-Z][a-z]{{0,3}}{DOT}){{2}}(?:[A-Z]{DOT})*|{_EMOJI}|{TOKEN}"


def later_rules(language: str) -> Rules:
    """For one sentence, after CLEANING."""
    if language != "en":  # the abbreviations are English: "vol" is a French word
        return [(rf"( \pL+|'\pL){DOT}$", "${1}.")]
    return [
        (rf"{EDGE}(Ph|Ed|[BDM])[.{DOT}](D|Sc|Ed|Phil)\.", f"${{1}}{DOT}${{2}}{DOT}"),
        (rf"(?i){EDGE}(?:(et al)\.|({BEFORE_NUMBER})\.( [0-9]))", f"${{1}}${{2}}{DOT}${{3}}"),
        (rf"( [A-Za-z]){DOT}$", "${1}."),  # "plan B."
    ]


def plain_characters(text: str) -> str:
    """Entities decoded and accents composed. Unlike polars, Python passes over text that is composed already."""
    return unicodedata.normalize("NFC", ENTITY.sub(_entity, text) if "&" in text else text)


def _entity(match: re.Match[str]) -> str:
    entity = f"&{match[1]}"
    return html.unescape(entity) if match[1][0] == "#" or match[1] in html.entities.html5 else match[0]
