"""Defines what a token is, as tables of regular expressions.

`corpus.prepare.cleaning` runs the tables over columns with polars, and `text.tokens` runs them over single strings.
CLEANING must never change: documents' ids are hashes of its result, and released bundles read requests through it.

Text that is already tokenised is first joined again as a person would have typed it, so one set of rules serves both
kinds of text. Polars' regex engine has no look-around, so an abbreviation's dot is replaced by DOT, a private-use
character, to keep it from being taken for a full stop.
"""

import html
import html.entities
import re
import unicodedata

from wordpin.text.repairs import HIDDEN
from wordpin.text.spelling import CLITICS, ELIDED

# Each bundle records the version that it was trained with. Version 2 added `text.repairs` and `later_rules`,
# and version 3 `elisions`.
TOKENS_VERSION = 3
DOT = "\ue000"
EDGE = r"(?-u:\b)"  # This is an ASCII word boundary. A Unicode one would make polars' engine slow.
BEFORE_WORD = r"""(^|[\s("\[/-])"""

TITLES = "mr|mrs|ms|messrs|mme|mlle|dr|prof|rev|st|mt|lt|col|capt|sgt|gen|gov|sen|vs|cf|approx"
MAY_END_SENTENCE = "etc|jr|sr|esq|inc|ltd|co|corp|bros|ave|blvd|vol|dept|ft|oz|lbs?|feb|aug|sept|oct|nov|dec"
BEFORE_NUMBER = "jan|mar|apr|jun|jul|sep|figs?|pp|eq|ch|sec|nos"
BULLET = "[•⁃‣▪◦●·]"
LIST_MARKER = rf"(?:(?:{BULLET} ?)?(?:[0-9][0-9]?(?:\.\)?|\))|\([0-9][0-9]?\)|[a-z]\)|\([a-z]\)) |{BULLET} ?|[*+-] )"

# An HTML entity counts only with its semicolon, because "R&B" and "this&not that" are ordinary text.
ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")

Rules = list[tuple[str, str]]

MARKUP: Rules = [
    (r"\x1b\[[0-9;]*m", ""),  # ANSI colour codes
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

# This joins the words that Treebank tokenisation splits, such as "gon na". It is not applied to requests, since a user
# who types "can not" means those two words.
TREEBANK_WORDS = (rf"(?i){EDGE}(?:(gon|wan) (na)|(got) (ta)|(can) (not)){EDGE}", "${1}${2}${3}${4}${5}${6}")
REJOIN: Rules = [
    # A rule is listed twice where two of its matches can overlap.
    *[(rf"(?i) ({CLITICS}){EDGE}([^'-]|$)", "${1}${2}")] * 2,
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


# Treebank quotes show whether they open or close, so their inner spaces are removed before they are made straight.
TREEBANK_QUOTES: Rules = [(r"`` ?| ''|''", '"')]
CLEANING = LAYOUT + REJOIN + ABBREVIATIONS
CONTRACTIONS: Rules = [(rf"(?i)(\pL|\pN)({CLITICS})( |$)", "${1} ${2}${3}")] * 2
READABLE = {DOT: ".", "…": "...", "\n": " ", **HIDDEN}
_EMOJI = r"\p{So}(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d\p{So})+"
TOKEN_V2 = rf"(?:[A-Z][a-z]{{0,3}}{DOT}){{2}}(?:[A-Z]{DOT})*|{_EMOJI}|{TOKEN}"


def later_rules(language: str) -> Rules:
    """Returns the rules that version 2 added. They apply to a single sentence, after CLEANING."""
    if language != "en":  # The abbreviations are English. In French, "vol." is a word and a full stop.
        return [(rf"( \pL+|'\pL){DOT}$", "${1}.")]
    return [
        (rf"{EDGE}(Ph|Ed|[BDM])[.{DOT}](D|Sc|Ed|Phil)\.", f"${{1}}{DOT}${{2}}{DOT}"),
        (rf"(?i){EDGE}(?:(et al)\.|({BEFORE_NUMBER})\.( [0-9]))", f"${{1}}${{2}}{DOT}${{3}}"),
        (rf"( [A-Za-z]){DOT}$", "${1}."),  # "plan B."
    ]


def elisions(language: str) -> Rules:
    """Returns the rule that splits an elided word from the next, as in "l'eau", among tokens joined by spaces."""
    return [(rf"(?i)(^| )({ELIDED[language]})'(\pL)", "${1}${2}' ${3}")] * 2 if language in ELIDED else []


def plain_characters(text: str) -> str:
    """Decodes HTML entities and composes accents (NFC).

    This runs in Python because, unlike polars, Python skips text that is already composed.
    """
    return unicodedata.normalize("NFC", ENTITY.sub(_entity, text) if "&" in text else text)


def _entity(match: re.Match[str]) -> str:
    entity = f"&{match[1]}"
    return html.unescape(entity) if match[1][0] == "#" or match[1] in html.entities.html5 else match[0]
