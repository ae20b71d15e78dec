"""Splits text into sentences with sentencex, which knows each language's abbreviations, and corrects its mistakes."""

import itertools
import re

import polars as pl
import sentencex

from wordpin.corpus.prepare.cleaning import apply
from wordpin.text.rules import BULLET, DOT, EDGE, LIST_MARKER, TITLES, Rules

LISTED_LINE = rf"\n[ \t]*{LIST_MARKER}"
# A list marker at the start of a sentence stays in its text, but is not one of its tokens.
FIRST_MARKER = rf"^(?:{LIST_MARKER}|[a-d]{DOT} )"
# This matches a list item. A following line that starts in lower case continues the item.
ITEM = re.compile(rf"(?m)^[ \t]*{LIST_MARKER}.*(?:\n[ \t]*[a-zß-ÿ](?!\)).*)*")
LIST_START = re.compile(rf"(?:\A|[:.!?] *\n|\n *\n|\A.{{0,40}}\n)[ \t]*{LIST_MARKER}")
NUMBER = re.compile(rf"(?<!\S)({BULLET} ?)?(\d\d?|[a-z])([.{DOT}]\)?|\))\s+")
CLOSER, OPENER = r"""["')\]]""", r"""["'(\[¿¡]"""
EMOJI = r"(?:(?:\p{Emoji_Presentation}|[☀-➿])[\ufe0f\u200d]*|[:;=]-?[)(DP]+)"

# sentencex is shown the text with spaces for quotes and brackets, or it would take a whole speech for one sentence.
MASKS: Rules = [(DOT, "."), (r'["()\[\]]', " "), (r"(^| )'|'( |$)", "${1} ${2}")]
BOUNDARIES: Rules = [
    (rf" ({OPENER}+)\n", "\n${1}"),
    (r" ?\n[\n ]*", "\n"),
    (rf"\n({CLOSER}*[,;:]|-- \p{{Ll}})", " ${1}"),
    (r"([.!?]\S*) ([,;:])", "${1}${2}"),
    (rf"([!?]{CLOSER}+|\.['\])]+|\p{{Lu}}[^\n\r]*\.\x22)\n(\p{{Ll}})", "${1} ${2}"),  # "Why?" she asked.
    (rf"(…{CLOSER}*) ([\x22']?\p{{Lu}}\p{{Ll}})", "${1}\n${2}"),
    (r"""((?:\p{Ll}{2}|[)"0-9])[.!?])(\p{Lu}\p{Ll}|I[ ']|A )""", "${1}\n${2}"),  # "good.The" lacks its space.
    # An emoji ends its sentence, but not in "I ❤ Rome".
    (rf"\n((?:{EMOJI} ?)+)( |$)", " ${1}\n"),
    (rf"(\p{{Ll}}{{2}} ?(?:{EMOJI} ?)+)(\p{{Lu}}[\p{{Ll}} '])", "${1}\n${2}"),
    (rf" ({BULLET})", "\n${1}"),
    (r"^\n|\n$", ""),
]
OWN_BOUNDARIES: dict[str, Rules] = {
    "en": [
        # sentencex takes these words for abbreviations.
        (r"( (?:no|me|may|art|ok|miss|ill|con|fed|arc|ark|ma|pa|btw|id)\.) (\pL)", "${1}\n${2}"),
        (r"( (?:Mon|Tues?|Wed|Thu(?:rs)?|Fri|Sat|Sun)\.)\n([\p{Ll}0-9])", "${1} ${2}"),
        (rf"([ap]{DOT}m{DOT})\n((?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)", "${1} ${2}"),
    ],
    "hi": [(r"((?:^|\s)(?:डॉ|प्रो|श्री|पं)\.)\n", "${1} ")],
    "de": [
        (r"(\p{Ll}{5}\.) ([0-9])|( ok\.) (\pL)", "${1}${3}\n${2}${4}"),
        (r"((?:^|\s)(?i:am|im|vom|zum|zur|beim|de[mnrs]|die|das) [0-9][0-9]?\.)\n", "${1} "),  # "im 6. Stock"
    ],
}
PARAGRAPH = "\r"  # This marks a paragraph's end, so that BOUNDARIES cannot join sentences across it.


def with_lists_apart(text: str) -> str:
    """Makes each item of a list a paragraph of its own.

    A single marker is not a list, since a wrapped line may also start with a dash or a number.
    """
    listed, count = ITEM.subn("\n\\g<0>\n", text)
    return listed if count > 1 and LIST_START.search(text) else text


def split_sentences(cleaned: pl.Series, language: str) -> pl.Series:
    """Returns the list of sentences of each cleaned text."""
    never_last = rf"(?i:{TITLES})" if language == "en" else r"(?i:mr|mrs|mme|mlle|dr|prof|st)|[A-Z]"
    shown = apply(pl.col("text"), [(rf"{EDGE}({never_last}){DOT}", "${1}_"), *MASKS])
    views = pl.DataFrame({"text": cleaned}).select(shown)["text"]
    cut = [
        PARAGRAPH.join([_cut(*pair, language) for pair in zip(text.split("\n"), view.split("\n"), strict=True)])
        for text, view in zip(cleaned.to_list(), views.to_list(), strict=True)
    ]
    ended = apply(pl.col("text"), [*BOUNDARIES, *OWN_BOUNDARIES.get(language, []), (f"\n?{PARAGRAPH}\n?", "\n")])
    return pl.DataFrame({"text": cut}, {"text": pl.String}).select(ended.str.split("\n"))["text"]


def _cut(paragraph: str, view: str, language: str) -> str:
    """Puts a line break after each sentence. `view` is the paragraph as sentencex sees it, with the same length."""
    ends = list(itertools.accumulate(map(len, sentencex.segment(language, view))))[:-1]
    if NUMBER.match(paragraph) or (": 1" in paragraph):
        ends = _ends_with_list_items(paragraph, ends)
    if not ends:
        return paragraph
    return "\n".join([paragraph[start:end] for start, end in zip([0, *ends], [*ends, len(paragraph)], strict=True)])


def _ends_with_list_items(paragraph: str, ends: list[int]) -> list[int]:
    """Corrects the sentence ends for a list inside a paragraph, such as "1.

    Wash 2. Boil". Each marker that continues the sequence starts a sentence, and its dot does not end one.
    """
    items: list[re.Match[str]] = []
    for found in NUMBER.finditer(paragraph):
        if not items or (found[3] == items[-1][3] and _ordinal(found[2]) == _ordinal(items[-1][2]) + 1):
            items.append(found)
    if not items or (len(items) == 1 and items[0].start()):
        return ends
    return sorted({*ends, *(item.start() for item in items)} - {0, *(item.end() for item in items)})


def _ordinal(marker: str) -> int:
    return int(marker) if marker.isdigit() else ord(marker)
