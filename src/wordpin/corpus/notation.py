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

from wordpin.text.capitals import FUNCTION_WORDS, is_common
from wordpin.text.forms import article_before, forms_by_part, is_in_dictionary, parts_of

PARTS = {  # as notes spell them. A pin cannot ask for those that have None
    **dict.fromkeys(["n", "noun"], "noun"),
    **dict.fromkeys(["v", "vb", "vt", "vi", "verb"], "verb"),
    **dict.fromkeys(["adj", "adjective"], "adjective"),
    **dict.fromkeys(["adv", "adverb"], "adverb"),
    **dict.fromkeys(["prep", "preposition", "pron", "pronoun", "conj", "conjunction", "det", "determiner"]),
}
LEVEL = r"[ABC][12]\+?"
BRACKETED = r"\([^()]*\)|\[[^][]*\]"
NOTE = re.compile(rf"(?:(?:^|\s+|(?<=\w))(?:{BRACKETED})|(?:^|\s+)/[^/\s][^/]*/),?(?=[\s/…,.]|$)")
# Without brackets, parts of speech and their levels stand last. "A phrasal verb" is a phrase.
PART = (
    r"(?:(?:phr|modal|auxiliary) ?v|n|v|vt|vi|adj|adv|prep|pron|conj|det|exclam|phr)\b\.?"
    rf"|(?<!proper )(?<!phrasal )(?<!modal )(?<!\+ )(?:noun|verb|adjective|adverb)\b|number(?= {LEVEL})"
)
LAST_NOTES = re.compile(rf"(?:[,/]? ?(?<=[ ,/])(?:{PART})(?:,? {LEVEL})?)+$")
PICTURES = r"\u2460-\u24ff\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff\ufe0f\u200d"  # and numbers in circles
# Syllables, stress, and a footnote's mark or a picture at the end.
DECORATION = re.compile(rf"(?<=\w)[·‧•](?=\w)|[ˈˌ]|(?<=\w) ?[*†‡{PICTURES}]+$")
HOMOGRAPH = re.compile(r"^([a-z]{2,})[12¹²³]$")  # "lie²"
GRAMMAR_WORD = re.compile(rf"{'|'.join(PARTS)}|and|or|[abc][12]|[cuti]|pl|plural|phr|phrasal|(?:un)?countable")
OPTIONAL_LETTERS = re.compile(r"\b(\w+)\((\w{1,2}(?=\)\w)|s|es|me|ue|st|al|e)\)(\w*)")  # "colo(u)r", "toward(s)"
POSITION = re.compile(r"\s*@\s*\d+$")
SLASH = re.compile(r"(?<=[^\W\d]|[.']) ?/ ?(?=[^\W\d])")

SHORT_SLOT = r"(?:sb|sthg?|smb|smth|swh|s\.b|s\.th|s[./][ot])\.?"
LONG_SLOT = "somebody|someone|something"
SLOT = rf"(?:{SHORT_SLOT}|{LONG_SLOT})"
OTHER_SLOT = rf"/(?:(?:do|doing) )?{SLOT}|/(?:your|one)self"
OWNER = re.compile(rf"(?i)(?<!\bno )(?!^\S+$)\b(?:one|{SLOT})'s(?:/(?:one|{SLOT})'s)*")
AFTER_PARTICLE = "|".join(
    f"(?<= {word} )" for word in ("about", "after", "at", "for", "from", "in", "of", "on", "to", "with")
)
# "Something" alone is a word, as in "something else", so it is a gap only beside its partner or inside a phrase.
SLOTS = (
    rf"(?:(?<=\w )(?:do|doing)(?:/doing)? )?\b(?:{SLOT}(?:{OTHER_SLOT})+|{SHORT_SLOT})(?![\w'])"
    rf"|(?<=\w )(?:(?:do|doing) something|(?:{LONG_SLOT})(?= (?!else)\w))|(?:{AFTER_PARTICLE})(?:{LONG_SLOT})$"
    r"|(?<= )~|\+ ?(?:(?:v|verb)?-?ing|gerund|inf(?:initive)?|noun|verb|adj(?:ective)?|object|clause)\b\.?"
)
GAP = re.compile(rf"(?i)\s*(\.{{2,}}|…|(?:{SLOTS})(?: (?:{SLOTS}))*)\s*")
SLOT_WIDTH, DOTS_WIDTH = 3, 8  # words, at most. Dots may stand for a whole clause
ADDED_TO = re.compile(r"\+ ?to(?: ?\+ ?|[ -])(?=inf|verb)")  # "want + to-infinitive"
ARTICLES = ("a", "an", "the")
OWNERS, SELVES = "my/your/his/her/our/their", "myself/yourself/himself/herself/ourselves/themselves"
KEEP_THEIR_TO = re.compile(
    r"to (?:be (?:honest|fair|sure)|(?:begin|start) with|sum up|date|tell the truth|say the least|put it mildly)\b"
)
PARTICLES = frozenset({*FUNCTION_WORDS.split(), "up", "down", "out", "away", "back", "myself", "yourself"})
RARE_FORMS = ("lay", "lain", "gotten", "borne", "learnt", "dreamt", "burnt", "spelt", "smelt", "spoilt")
MOST_CHOICES = 20


class Reading(NamedTuple):
    heading: str  # for people: the entry without its notes
    pins: tuple[str, ...]  # the parts between its gaps, each with its choices between |
    gaps: tuple[int, ...] = ()  # the width of that before each pin, and after the last; empty if it has none
    part_of_speech: str | None = None

    def __str__(self) -> str:
        marks = ["…" if width else "" for width in self.gaps or (0, 0)]
        shown = (pin.replace("|", " / ") for pin in self.pins)
        parts = [part for pair in itertools.zip_longest(marks, shown) for part in pair if part]
        return " ".join(parts) + (f" ({self.part_of_speech})" if self.part_of_speech else "")


def without_notes(text: str) -> tuple[str, str | None]:
    """And the part of speech, if they name exactly one. A remark, such as "(not a verb)", names none."""
    text = OPTIONAL_LETTERS.sub(r"\1\3/\1\2\3", re.sub(r"(?<=\w)’(?=\w)", "'", text).replace(" ↔", ""))
    text = ADDED_TO.sub("to + ", re.sub(r"^to \(be\)", "to be", text))
    bare = NOTE.sub("", text).strip() or text
    notes = (re.findall(r"[^\W\d]+\d?", note.lower()) for note in (*NOTE.findall(text), *LAST_NOTES.findall(bare)))
    parts = {PARTS[word] for own in notes if all(map(GRAMMAR_WORD.fullmatch, own)) for word in own if word in PARTS}
    word = _unquoted(LAST_NOTES.sub("", bare) or bare)
    numbered = HOMOGRAPH.match(word)
    return numbered[1] if numbered and is_common(numbered[1]) else word, parts.pop() if len(parts) == 1 else None


def reading_of(text: str, part: str | None = None, cased: Callable[[str], str] = str) -> Reading:
    """Of an entry without notes. `cased` mends the capitals of each of its choices."""
    position = found[0] if (found := POSITION.search(text)) else ""
    text = re.sub(rf"(?i)\b{SHORT_SLOT}(?!\w)", lambda slot: slot[0].lower(), text.removesuffix(position))
    text = _first_phrase("/".join(map(cased, _undecorated(text).split("/"))))
    verb = re.match(r"to ([a-z]+)\b", text)
    if verb and _is_infinitive(text, verb[1]):
        text, part = text.removeprefix("to "), "verb"
    cut = GAP.split(re.sub(r"(?<=\w )oneself\b", SELVES, OWNER.sub(OWNERS, text)))
    pieces, gaps = list[str](), [0]
    for piece, mark in itertools.zip_longest(cut[::2], cut[1::2]):
        if re.search(r"\w", piece):
            pieces.append(piece.strip(" ,") if cut[1:] else piece)
            gaps.append(0)
        if mark:
            gaps[-1] = max(gaps[-1], DOTS_WIDTH if mark[0] in ".…" else SLOT_WIDTH)
    if not pieces:
        return Reading(text, (text + position,))
    first, *others = ("|".join(choices_in(piece)) for piece in pieces)
    heading = first.replace("|", "/") if cut == [text] else text
    return Reading(heading, (first + position, *others), tuple(gaps) if any(gaps) else (), part)


def listed_reading(text: str) -> Reading:
    """Of an entry to allow or to ban. There "to die", "tell someone off" and "bull****" are just those words."""
    if re.search(rf"(?i)\b{SHORT_SLOT}(?!\w)|\.\.|…", text):
        return reading_of(text)
    return Reading(text, ("|".join(choices_in(text)),))


def choices_in(text: str) -> list[str]:
    """ "turn on/off" is two phrases, and so is "bank card/credit card"."""
    segments = SLASH.split(text)
    if len(segments) == 1 or _are_whole(segments):
        return segments
    if len(segments) == 2 and (shared := _shared_start(*(segment.split(" ") for segment in segments))) is not None:
        return [segments[0], " ".join([*shared, segments[1]])]
    ways = itertools.product(*(SLASH.split(word) for word in SLASH.sub("/", text).split(" ")))
    typed, *others = itertools.islice(ways, MOST_CHOICES + 1)
    return [" ".join(typed), *map(_with_its_articles, others)]


def are_forms_of_a_verb(words: list[str]) -> bool:
    """As "go", "went" and "gone" are."""
    if not 3 <= len(words) <= 4:
        return False
    first, *others = (word.strip().lower().removeprefix("to ") for word in words)
    forms = forms_by_part(first).get("verb", ()) if first.isalpha() else ()
    known = [any(way.strip() in forms for way in other.split("/")) for other in others]
    return bool(forms) and all(is_known or other in RARE_FORMS for is_known, other in zip(known, others, strict=True))


def _with_its_articles(words: tuple[str, ...]) -> str:
    """Of "make a mistake/error", the second choice is "make an error"."""
    return " ".join(
        article_before(after) if word in ("a", "an") and is_common(after) else word
        for word, after in itertools.pairwise([*words, ""])
    )


def _first_phrase(text: str) -> str:
    """Of "hand sth in/hand in sth". A request has one order of its parts."""
    for slash in SLASH.finditer(text):
        before, after = text[: slash.start()], text[slash.end() :]
        goes_on = re.match(f"(?i){OTHER_SLOT}", f"/{after}") or after.split(" ")[0] in PARTICLES
        if GAP.search(before) and GAP.search(after) and not goes_on:
            return before
    return text


def _is_infinitive(text: str, verb: str) -> bool:
    """Not "to school", whose word is seldom a verb, or a set phrase such as "to be honest"."""
    is_verb = verb in forms_by_part(verb).get("verb", ()) or (text == f"to {verb}" and is_in_dictionary(f"{verb}ing"))
    return is_verb and not KEEP_THEIR_TO.match(text) and verb not in ("school", "bed", "hospital", "church", "town")


def _shared_start(before: list[str], after: list[str]) -> list[str] | None:
    """In "make a mistake/an error", the second choice goes back to the word that matches its first."""
    if len(after) < 2 or after[0] not in PARTICLES or before[-1] in PARTICLES:
        return None
    alike = [at for at, word in enumerate(before) if word in PARTICLES and (word in ARTICLES) == (after[0] in ARTICLES)]
    return before[: alike[-1]] if alike else None


def _are_whole(segments: list[str]) -> bool:
    """Whether each side of a slash is a phrase of its own, and not just the word next to it."""
    for before, after in itertools.pairwise(segment.lower().split(" ") for segment in segments):
        left, right = before[-1], after[0]
        joined = ["".join(words).replace("-", "") for words in (before, after)]
        repeats = any(a[:4] == b[:4] for a, b in itertools.product(before, after) if (a, b) != (left, right))
        is_respelt = joined[0] == joined[1] or (len(after) == 1 and len(left) > 3 and right.endswith(left))
        repeats |= len(before) == len(after) == 2 and len(left) > 3 and right.startswith(left)  # "car park/parking lot"
        if repeats or is_respelt or (len(after) == 1 and (left in PARTICLES) > (right in PARTICLES) and before[1:]):
            return True
    return False


def _undecorated(text: str) -> str:
    """Only where English words remain. In "f**" and in Catalan's "col·legi" the marks belong."""
    plain = DECORATION.sub("", text)
    return plain if plain != text and len(plain) > 2 and all(map(is_in_dictionary, plain.lower().split())) else text


def _unquoted(text: str) -> str:
    """Without the marks that come along when a word is highlighted in a book."""
    word = text.strip('"“”„«»‘’,;:—– ') or text
    word = word.strip("'") if word[0] == "'" == word[-1] else word
    core = word.strip("()") if word.count("(") != word.count(")") else word
    if core.islower() and core[:-1].isalpha() and core[-1] in ".?!" and parts_of(core[:-1]) and len(core) > 3:
        return core[:-1]
    return core or text
