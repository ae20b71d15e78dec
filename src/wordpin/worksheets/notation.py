"""Parses the dictionary notation that word lists use, such as "put sth off" or "book (v.)".

    entry   = ["to"] (choice | gap)+
    choice  = word ("/" word)* | phrase ("/" phrase)+ | "one's" | "oneself"
    gap     = ["do" | "doing"] ("sb" | "sth" | "sb/sth" | ...) | "..."
    note    = "(" text ")" | "[" text "]" | "/" sounds "/" | part of speech [level]

A note may stand anywhere. It gives a part of speech or a meaning (see `glosses`), and any other note is left out, as
the optional words of "agree (with sb)" are.
"""

import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from wordpin.text.capitals import is_common
from wordpin.text.forms import forms_by_part, is_in_dictionary, is_verb_form, lemmas_of, parts_of
from wordpin.worksheets.slashes import PARTICLES, SLASH, Between, between_in, readings_of, with_shared_words

PARTS = {  # This maps each spelling in a note to its part of speech, or to None if a pin cannot ask for that part.
    **dict.fromkeys(["n", "noun"], "noun"),
    **dict.fromkeys(["v", "vb", "vt", "vi", "verb"], "verb"),
    **dict.fromkeys(["adj", "adjective"], "adjective"),
    **dict.fromkeys(["adv", "adverb"], "adverb"),
    **dict.fromkeys(["prep", "preposition", "pron", "pronoun", "conj", "conjunction", "det", "determiner"]),
}
LEVEL = r"[ABC][12]\+?"
BRACKETED = r"\([^()]*\)|\[[^][]*\]"
NOTE = re.compile(rf"(?:(?:^|\s+|(?<=\w))(?:{BRACKETED})|(?:^|\s+)/[^/\s][^/]*/),?(?=[\s/…,.]|$)")
# Without brackets, parts of speech and their levels count only at the end of an entry. In "phrasal verb", the last word
# is a part of the phrase.
PART = (
    r"(?:(?:phr|modal|auxiliary) ?v|n|v|vt|vi|adj|adv|prep|pron|conj|det|exclam|phr)\b\.?"
    rf"|(?<!proper )(?<!phrasal )(?<!modal )(?<!\+ )(?:noun|verb|adjective|adverb)\b|number(?= {LEVEL})"
)
LAST_NOTES = re.compile(rf"(?:[,/]? ?(?<=[ ,/])(?:{PART})(?:,? {LEVEL})?)+$")
# These ranges hold symbols, emoji and numbers in circles.
PICTURES = r"\u2460-\u24ff\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff\ufe0f\u200d"
# This matches syllable dots, stress marks, and a footnote's mark or an emoji at the end.
DECORATION = re.compile(rf"(?<=\w)[·‧•](?=\w)|[ˈˌ]|(?<=\w) ?[*†‡{PICTURES}]+$")
HOMOGRAPH = re.compile(r"^([a-z]{2,})[12¹²³]$")  # "lie²"
GRAMMAR_WORD = re.compile(rf"{'|'.join(PARTS)}|and|or|[abc][12]|[cuti]|pl|plural|phr|phrasal|(?:un)?countable")
OPTIONAL_LETTERS = re.compile(r"\b(\w+)\((\w{1,2}(?=\)\w)|s|es|me|ue|st|al|e)\)(\w*)")  # "colo(u)r", "toward(s)"
POSITION = re.compile(r"\s*@\s*\d+$")

SHORT_SLOT = r"(?:sb|sthg?|smb|smth|swh|s\.b|s\.th|s[./][ot])\.?"
LONG_SLOT = "somebody|someone|something"
SLOT = rf"(?:{SHORT_SLOT}|{LONG_SLOT})"
OTHER_SLOT = rf"/(?:(?:do|doing) )?{SLOT}|/(?:your|one)self"
POSSESSIVE = re.compile(rf"(?i)(?<!\bno )(?!^\S+$)\b(?:one|{SLOT})'s(?:/(?:one|{SLOT})'s)*")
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
SLOT_WIDTH, DOTS_WIDTH = 3, 8  # A gap holds at most this many words. Dots may stand for a whole clause.
ADDED_TO = re.compile(r"\+ ?to(?: ?\+ ?|[ -])(?=inf|verb)")  # "want + to-infinitive"
POSSESSIVES, REFLEXIVES = "my/your/his/her/our/their", "myself/yourself/himself/herself/ourselves/themselves"
INFINITIVE_MARK = re.compile(r"^to |(?<=[/|])to (?=\w)|(?<=/ )to (?=\w)")
KEEP_THEIR_TO = re.compile(
    r"to (?:be (?:honest|fair|sure)|(?:begin|start) with|sum up|date|tell the truth|say the least|put it mildly)\b"
)
MIN_SEPARATE_WORDS = 5  # This many lemmas in a row, with no function word among them, are seldom a phrase.
RARE_FORMS = ("lay", "lain", "gotten", "borne", "learnt", "dreamt", "burnt", "spelt", "smelt", "spoilt")


class Reading(NamedTuple):
    """Holds what an entry of a word list means: its pins, the gaps between them, and its part of speech."""

    heading: str  # This is shown to people. It is the entry without its notes.
    pins: tuple[str, ...]  # These are the parts between the gaps. A | separates the choices within one.
    # These are the widths of the gap before each pin and after the last. It is empty if the entry has no gap.
    gaps: tuple[int, ...] = ()
    part_of_speech: str | None = None
    doubt: str = ""  # If the entry is ambiguous, this message gives both readings, and the entry must not be pinned.
    meaning: str = ""

    def __str__(self) -> str:
        marks = ["…" if width else "" for width in self.gaps or (0, 0)]
        shown = (pin.replace("|", " / ") for pin in self.pins)
        parts = [part for pair in itertools.zip_longest(marks, shown) for part in pair if part]
        noted = " ".join(parts) + (f" ({self.part_of_speech})" if self.part_of_speech else "")
        return f"{noted}, meaning {self.meaning!r}" if self.meaning else noted


def without_notes(text: str) -> tuple[str, str | None]:
    """Strips the notes.

    Returns the word, and its part of speech or None. The part of speech is None unless the notes name exactly one. A
    remark, such as "(not a verb)", names none.
    """
    text = OPTIONAL_LETTERS.sub(r"\1\3/\1\2\3", re.sub(r"(?<=\w)’(?=\w)", "'", text).replace(" ↔", ""))
    text = ADDED_TO.sub("to + ", re.sub(r"^to \(be\)", "to be", text))
    bare = NOTE.sub("", text).strip() or text
    notes = (re.findall(r"[^\W\d]+\d?", note.lower()) for note in (*NOTE.findall(text), *LAST_NOTES.findall(bare)))
    parts = {PARTS[word] for own in notes if all(map(GRAMMAR_WORD.fullmatch, own)) for word in own if word in PARTS}
    word = _unquoted(LAST_NOTES.sub("", bare) or bare)
    numbered = HOMOGRAPH.match(word)
    return numbered[1] if numbered and is_common(numbered[1]) else word, parts.pop() if len(parts) == 1 else None


def reading_of(text: str, part: str | None = None, cased: Callable[[str], str] = str) -> Reading:
    """Parses an entry, whose notes are already stripped, as words to pin.

    `cased` corrects the capitals of each of its choices.
    """
    position = found[0] if (found := POSITION.search(text)) else ""
    text = re.sub(rf"(?i)\b{SHORT_SLOT}(?!\w)", lambda slot: slot[0].lower(), text.removesuffix(position))
    text = _first_phrase("/".join(map(cased, _undecorated(text).split("/"))))
    if _is_infinitive(text):
        text, part = INFINITIVE_MARK.sub("", text), "verb"
    cut = GAP.split(plain := POSSESSIVE.sub("one's", text))
    pieces, gaps = list[str](), [0]
    for piece, mark in itertools.zip_longest(cut[::2], cut[1::2]):
        if re.search(r"\w", piece):
            pieces.append(piece.strip(" ,") if cut[1:] else piece)
            gaps.append(0)
        if mark:
            gaps[-1] = max(gaps[-1], DOTS_WIDTH if mark[0] in ".…" else SLOT_WIDTH)
    if not pieces:
        return Reading(text, (text + position,))
    if doubt := _ambiguity_message(plain, has_gaps=any(gaps), has_inner_gap=len(pieces) > 1):
        return Reading(text, (text + position,), doubt=doubt)
    first, *others = map(_choices_in, pieces)
    heading = first.replace("|", "/") if cut == [text] and _with_pronouns(text) == [text] else text
    return Reading(heading, (first + position, *others), tuple(gaps) if any(gaps) else (), part)


def listed_reading(text: str) -> Reading:
    """Parses an entry of a list of words to allow or to ban.

    Such a list takes every reading of a slash, and ignores gaps. "to die", "tell someone off" and "bull****" mean just
    those words there.
    """
    if _looks_like_several_words(text):
        return Reading(text, ("|".join(text.split()),))
    if not re.search(rf"(?i)\b{SHORT_SLOT}(?!\w)|\.\.|…", text):
        return Reading(text, ("|".join(_every_choice(text)) if SLASH.search(text) else text,))
    plain = _without_gaps(POSSESSIVE.sub("one's", INFINITIVE_MARK.sub("", text) if _is_infinitive(text) else text))
    return Reading(text, ("|".join(own for choice in _every_choice(plain) for own in _with_pronouns(choice)),))


def are_forms_of_a_verb(words: list[str]) -> bool:
    """Returns whether the words are the principal forms of one verb, as "go", "went" and "gone" are."""
    if not 3 <= len(words) <= 4:
        return False
    first, *others = (word.strip().lower().removeprefix("to ") for word in words)
    forms = forms_by_part(first).get("verb", ()) if first.isalpha() else ()
    known = [any(way.strip() in forms for way in other.split("/")) for other in others]
    return bool(forms) and all(is_known or other in RARE_FORMS for is_known, other in zip(known, others, strict=True))


def _every_choice(text: str) -> list[str]:
    readings = (reading for option in text.split("|") for reading in readings_of(option, trusts_grammar=False))
    return list(dict.fromkeys(itertools.chain.from_iterable(readings)))


def _with_pronouns(phrase: str) -> list[str]:
    """Returns the phrase once for each pronoun that its "one's" or "oneself" stands for."""
    varied = re.sub(r"(?<=\w )oneself\b", REFLEXIVES, POSSESSIVE.sub(POSSESSIVES, phrase))
    return [phrase] if varied == phrase else with_shared_words(varied)


def _without_gaps(text: str) -> str:
    pieces = [piece.strip(" ,") for piece in GAP.split(text)[::2]]
    return " ".join(filter(None, pieces)).strip("/ ") if any(re.search(r"\w", piece) for piece in pieces) else text


def _choices_in(text: str) -> str:
    """Returns the choices of an unambiguous entry, joined by |."""
    choices = (choice for option in text.split("|") for choice in readings_of(option)[-1])
    return "|".join(own for choice in choices for own in _with_pronouns(choice))


def _ambiguity_message(text: str, has_gaps: bool, has_inner_gap: bool) -> str:
    """Returns a message that gives both readings of an ambiguous entry, or "" if its meaning is clear."""
    if _looks_like_several_words(text):
        return f"{text!r} may be several words or one phrase. Put commas between words, or give a phrase with --word."
    start = f"The slash in {text!r} can be read in two ways."
    for option in (_without_gaps(text) if has_gaps else text).split("|"):
        # A request has one order of its parts, so "put sth off/postpone" cannot be one.
        if has_inner_gap and SLASH.search(option) and between_in(option) is not Between.WORDS:
            cut = enumerate(GAP.split(text))  # Every second part is a gap.
            shared = " ".join(part if at % 2 else "|".join(with_shared_words(part)) for at, part in cut if part)
            return (
                f"{start} If it stands between whole phrases, put each on a line of its own. "
                f"If it stands between the words next to it, write {shared!r}."
            )
        if len(readings := readings_of(option)) > 1:
            return " ".join([start, *(f"For {' or '.join(own)}, write {'|'.join(own)!r}." for own in readings)])
    return ""


def _looks_like_several_words(text: str) -> bool:
    """Returns whether the text looks like the words of a list with only spaces between them."""
    words = text.lower().split()
    return len(words) >= MIN_SEPARATE_WORDS and all(word not in PARTICLES and word in lemmas_of(word) for word in words)


def _first_phrase(text: str) -> str:
    """Keeps only the first phrase of an entry such as "hand sth in/hand in sth".

    A request can have only one order of its parts.
    """
    for slash in SLASH.finditer(text):
        before, after = text[: slash.start()], text[slash.end() :]
        goes_on = re.match(f"(?i){OTHER_SLOT}", f"/{after}") or after.split(" ")[0] in PARTICLES
        if GAP.search(before) and GAP.search(after) and not goes_on:
            return before
    return text


def _is_infinitive(text: str) -> bool:
    """Returns whether the entry starts with the "to" of an infinitive.

    That excludes "to school", whose word is seldom a verb, and set phrases such as "to be honest".
    """
    if not (found := re.match(r"to ([a-z]+)\b", text)):
        return False
    verb = found[1]
    is_verb = is_verb_form(verb) or (text == f"to {verb}" and is_in_dictionary(f"{verb}ing"))
    return is_verb and not KEEP_THEIR_TO.match(text) and verb not in ("school", "bed", "hospital", "church", "town")


def _undecorated(text: str) -> str:
    """Removes syllable dots, stress marks and footnote marks, but only if English words remain.

    In "f**" and in Catalan's "col·legi", the marks are a part of the word.
    """
    plain = DECORATION.sub("", text)
    return plain if plain != text and len(plain) > 2 and all(map(is_in_dictionary, plain.lower().split())) else text


def _unquoted(text: str) -> str:
    """Strips the quotes and punctuation that come along when a word is highlighted in a book."""
    word = text.strip('"“”„«»‘’,;:—– ') or text
    word = word.strip("'") if word[0] == "'" == word[-1] else word
    core = word.strip("()") if word.count("(") != word.count(")") else word
    if core.islower() and core[:-1].isalpha() and core[-1] in ".?!" and parts_of(core[:-1]) and len(core) > 3:
        return core[:-1]
    return core or text
