"""A dictionary's notation, as word lists use it.

    entry   = ["to"] (choice | gap)+
    choice  = word ("/" word)* | phrase ("/" phrase)+ | "one's" | "oneself"
    gap     = ["do" | "doing"] ("sb" | "sth" | "sb/sth" | ...) | "..."
    note    = "(" text ")" | "[" text "]" | "/" sounds "/" | part of speech [level]

A note may stand anywhere, and gives at most a part of speech. So optional words, as in "agree (with sb)", are left out.
"""

import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from wordpin.text.capitals import FUNCTION_WORDS
from wordpin.text.forms import forms_by_part, is_in_dictionary

PARTS = {  # as notes spell them. A pin cannot ask for those that have None
    **dict.fromkeys(["n", "noun"], "noun"),
    **dict.fromkeys(["v", "vb", "vt", "vi", "verb"], "verb"),
    **dict.fromkeys(["adj", "adjective"], "adjective"),
    **dict.fromkeys(["adv", "adverb"], "adverb"),
    **dict.fromkeys(["prep", "preposition", "pron", "pronoun", "conj", "conjunction", "det", "determiner"]),
}
LEVEL = r"[ABC][12]\+?"
SHORT_PART = r"(?:n|v|vt|vi|adj|adv|prep|pron|conj|det|exclam|phr|modal v|auxiliary v)\."
BRACKETED = r"\([^()]*\)|\[[^][]*\]"
NOTE = re.compile(
    rf"(?:^|\s+|(?<=\w)(?=\())(?:{BRACKETED}|/[^/\s][^/]*/|(?<=\s){SHORT_PART}(?:[,/] ?{SHORT_PART})*)"
    rf"(?:,? {LEVEL})?,?(?=\s|$)"
)
GRAMMAR_WORD = re.compile(rf"{'|'.join(PARTS)}|and|or|[abc][12]|[cuti]|pl|plural|phr|phrasal|(?:un)?countable")
OPTIONAL_LETTERS = re.compile(r"(\w+)\((u|e|l|s|es|me|ue|st|al)\)(\w*)")  # "colo(u)r", "toward(s)"
POSITION = re.compile(r"\s*@\s*\d+$")
SLASH = re.compile(r"(?<=[^\W\d]|[.']) ?/ ?(?=[^\W\d])")

SHORT_SLOT = r"(?:sb|sth|smb|smth|swh|s\.o|s\.th)\.?"
SLOT = rf"(?:{SHORT_SLOT}|somebody|someone|something)"
OWNER = re.compile(rf"(?i)\b(?:one|{SLOT})'s(?:/(?:one|{SLOT})'s)*")
# "Something" alone is a word, as in "something else", so it is a gap only beside its partner or inside a phrase.
GAP = re.compile(
    rf"(?i)\s*(?:\.{{2,}}|…|(?:(?<=\w )(?:do|doing)(?:/doing)? )?\b(?:{SLOT}(?:/{SLOT})+|{SHORT_SLOT})(?![\w'])"
    rf"|(?<=\w )(?:(?:do|doing) something|(?:somebody|someone|something)(?= (?!else)\w)))\s*"
)
OWNERS, SELVES = "my/your/his/her/our/their", "myself/yourself/himself/herself/ourselves/themselves"
KEEP_THEIR_TO = re.compile(r"to (?:be (?:honest|fair|sure)|(?:begin|start) with|sum up|date|tell the|say the|put it)\b")
PARTICLES = frozenset({*FUNCTION_WORDS.split(), "up", "down", "out", "away", "back", "myself", "yourself"})
MOST_CHOICES = 20


class Reading(NamedTuple):
    heading: str  # for people: the entry without its notes
    pins: tuple[str, ...]  # the parts between its gaps, each with its choices between |
    gaps: tuple[bool, ...] = ()  # whether words must come before each pin, and after the last; empty if none must
    part_of_speech: str | None = None

    def __str__(self) -> str:
        marks = ["…" * has for has in self.gaps or (False, False)]
        shown = (pin.replace("|", " / ") for pin in self.pins)
        parts = [part for pair in itertools.zip_longest(marks, shown) for part in pair if part]
        return " ".join(parts) + (f" ({self.part_of_speech})" if self.part_of_speech else "")


def without_notes(text: str) -> tuple[str, str | None]:
    """And the part of speech, if they name exactly one. A remark, such as "(not a verb)", names none."""
    text = OPTIONAL_LETTERS.sub(r"\1\3/\1\2\3", text.replace("’", "'"))
    notes = (re.findall(r"[^\W\d]+\d?", note.lower()) for note in NOTE.findall(text))
    parts = {PARTS[word] for own in notes if all(map(GRAMMAR_WORD.fullmatch, own)) for word in own if word in PARTS}
    return _unquoted(NOTE.sub("", text).strip() or text), parts.pop() if len(parts) == 1 else None


def reading_of(text: str, part: str | None = None, cased: Callable[[str], str] = str) -> Reading:
    """Of an entry without notes. `cased` mends the capitals of each of its choices."""
    position = found[0] if (found := POSITION.search(text)) else ""
    text = "/".join(map(cased, text.removesuffix(position).split("/")))
    verb = re.match(r"to ([a-z]+)\b", text)
    if verb and verb[1] in forms_by_part(verb[1]).get("verb", ()) and _is_infinitive(text, verb[1]):
        text, part = text.removeprefix("to "), "verb"
    between = GAP.split(re.sub(r"\boneself\b", SELVES, OWNER.sub(OWNERS, text)))
    pieces = [piece for piece in between if re.search(r"\w", piece)] if len(between) > 1 else between
    if not pieces:
        return Reading(text, (text,))
    pins = tuple("|".join(choices_in(piece.strip(" ,") if len(between) > 1 else piece)) for piece in pieces)
    ends = [not re.search(r"\w", piece) for piece in (between[0], between[-1])]
    gaps = (ends[0], *[True] * (len(pins) - 1), ends[1]) if len(between) > 1 else ()
    heading = text if gaps or OWNER.search(text) or "oneself" in text else pins[0].replace("|", "/")
    return Reading(heading, (pins[0] + position, *pins[1:]), gaps, part)


def choices_in(text: str) -> list[str]:
    """ "turn on/off" is two phrases, and so is "bank card/credit card"."""
    segments = SLASH.split(text)
    if len(segments) == 1 or _are_whole(segments):
        return segments
    ways = itertools.product(*(SLASH.split(word) for word in SLASH.sub("/", text).split(" ")))
    return [" ".join(way) for way in itertools.islice(ways, MOST_CHOICES + 1)]


def are_forms_of_a_verb(words: list[str]) -> bool:
    """As "go", "went" and "gone" are."""
    first, *others = (word.strip().lower().removeprefix("to ") for word in words)
    if not 2 <= len(others) <= 3 or not first.isalpha():
        return False
    forms = forms_by_part(first).get("verb", ())
    return all(any(way.strip() in forms for way in other.split("/")) for other in others)


def _is_infinitive(text: str, verb: str) -> bool:
    """Not "to school", whose word is seldom a verb, or a set phrase such as "to be honest"."""
    return not KEEP_THEIR_TO.match(text) and verb not in ("school", "bed", "hospital", "church", "town", "sea")


def _are_whole(segments: list[str]) -> bool:
    """Whether each side of a slash is a phrase of its own, and not just the word next to it."""
    for before, after in itertools.pairwise(segment.lower().split(" ") for segment in segments):
        left, right = before[-1], after[0]
        joined = ["".join(words).replace("-", "") for words in (before, after)]
        repeats = any(a[:4] == b[:4] for a, b in itertools.product(before, after) if (a, b) != (left, right))
        is_respelt = joined[0] == joined[1] or (len(after) == 1 and len(left) > 3 and right.endswith(left))
        if repeats or is_respelt or (len(after) == 1 and (left in PARTICLES) > (right in PARTICLES) and before[1:]):
            return True
    return False


def _unquoted(text: str) -> str:
    """Without the marks that come along when a word is highlighted in a book."""
    word = text.strip('"“”„«»‘,;: ') or text
    word = word.strip("'") if word[0] == "'" == word[-1] else word
    is_one_word = word[:-1].isalpha() and len(word) > 4 and is_in_dictionary(word[:-1].lower())
    return word[:-1] if word.endswith(".") and is_one_word else word or text
