"""Decides what a slash in a phrase stands between.

It may separate whole phrases, as in "bank card/credit card", or only the words next to it, as in "turn on/off".
Often only the meaning tells which: "living room/lounge" and "birthday party/cake" have the same form.
"""

import difflib
import itertools
import re
import string
from enum import Enum, auto

from wordpin.text.capitals import FUNCTION_WORDS, is_common
from wordpin.text.forms import article_before, is_verb_form, parts_of

SLASH = re.compile(r"(?<=[^\W\d]|[.']) ?/ ?(?=[^\W\d])")
MOST_CHOICES = 20
ARTICLES = ("a", "an", "the")
PARTICLES = frozenset({*FUNCTION_WORDS.split(), "up", "down", "out", "away", "back", "myself", "yourself"})
DETERMINERS = frozenset(
    [*ARTICLES, "my", "your", "his", "her", "its", "our", "their", "this", "that", "these", "those", "some", "any"]
)
# Any word of a group can take the place of another in a phrase.
INTERCHANGEABLE = [
    DETERMINERS,
    frozenset(string.ascii_lowercase),
    *(
        frozenset(group.split())
        for group in (
            "i you he she it we they",
            "me you him her it us them",
            "oneself myself yourself himself herself itself ourselves themselves",
            "about after against around at away back by down for from in into of off on onto out over through to up "
            "upon with",
            "above below over under",
            "before after during",
            "inside outside",
            "with without",
            "for since",
            "much many",
            "make do take have get give catch pay",
            "be get feel become",
            "go come",
            "turn switch",
        )
    ),
]
# These act as one word, so "next to/beside" does not offer "next beside".
COMPOUND_PREPOSITION = re.compile(
    r"(?:(?:in|on|at|by)(?: the)? \w+|because|instead|ahead|out|a lot|lots|plenty) of"
    r"|(?:next|close|due|according|thanks|owing|prior|up|in addition) to|(?:apart|far|away) from"
)
SPELLING_SIMILARITY = 0.75  # Two spellings of a word, such as "grey" and "gray", are at least this similar.

Words = list[str]


class Between(Enum):
    PHRASES = auto()
    WORDS = auto()


def readings_of(text: str, trusts_grammar: bool = True) -> list[list[str]]:
    """Returns the list of choices that the text's slashes offer, or two such lists if the text is ambiguous.

    Parts of speech show only what is likely, so a list that must miss nothing turns `trusts_grammar` off.
    """
    phrases = SLASH.split(text)
    if len(phrases) == 1 or not any(" " in phrase for phrase in phrases):
        return [phrases]
    between = between_in(text, trusts_grammar)
    if between is Between.PHRASES:
        return [phrases]
    shared = with_shared_words(text)
    return [shared] if between is Between.WORDS or shared == phrases else [phrases, shared]


def between_in(text: str, trusts_grammar: bool = True) -> Between | None:
    """Returns whether all the text's slashes separate whole phrases or single words, or None if that is unclear."""
    sides = itertools.pairwise(phrase.lower().split() for phrase in SLASH.split(text))
    found = {_by_form(*pair) or (_by_grammar(*pair) if trusts_grammar else None) for pair in sides}
    if found == {Between.WORDS}:
        return Between.WORDS
    return Between.PHRASES if found - {None} == {Between.PHRASES} else None


def _by_form(before: Words, after: Words) -> Between | None:
    """Judges a slash by the spelling of the words on each side, and by the function words among them."""
    left, right = before[-1], after[0]
    if left != right and {left, right} <= DETERMINERS:
        return Between.WORDS
    if _shared_start(before, after):
        return Between.WORDS
    if _are_whole_phrases(before, after):
        return Between.PHRASES
    if any(left in group and right in group for group in INTERCHANGEABLE):
        return Between.WORDS
    return Between.WORDS if _are_spellings(left, right) and not _differ_in_part_of_speech(left, right) else None


def _are_whole_phrases(before: Words, after: Words) -> bool:
    left, right = before[-1], after[0]
    is_respelt = "".join(before).replace("-", "") == "".join(after).replace("-", "")
    repeats = any(a[:4] == b[:4] for a, b in itertools.product(before, after) if (a, b) != (left, right))
    is_closed_up = len(before) > len(after) == 1 and len(left) > 3 and right.endswith(left)  # "mobile phone/cellphone"
    is_preposition = any(COMPOUND_PREPOSITION.fullmatch(" ".join(side)) for side in (before, after))
    # "give up/quit" and "slow down/speed up", but not "on/near the coast".
    ends_phrasal_verb = len(before) > 1 and left in PARTICLES - DETERMINERS and right not in PARTICLES
    is_phrasal = ends_phrasal_verb and before[0] not in PARTICLES and (len(after) == 1 or after[-1] in PARTICLES)
    starts_again = len(before) > 1 and len(after) > 1 and _shared_start(before, after) == []  # "by bus/on foot"
    return is_respelt or repeats or is_closed_up or is_preposition or is_phrasal or starts_again


def _by_grammar(before: Words, after: Words) -> Between | None:
    """Judges a slash by the parts of speech of the two words next to it."""
    left, right = before[-1], after[0]
    if before[1:] and before[-2] != "to" and len(after) == 1 and _differ_in_part_of_speech(left, right):
        return Between.PHRASES  # "make a decision/decide"
    has_object = len(before) == 3 and is_verb_form(before[0]) and before[1] in DETERMINERS
    if has_object and len(after) == 1 and parts_of(right) == {"noun"}:
        return Between.WORDS  # "make a mistake/error"
    are_compounds = len(before) == len(after) == 2 and PARTICLES.isdisjoint([*before, *after])
    if are_compounds and "noun" in parts_of(left) and "adjective" not in parts_of(left):
        return Between.PHRASES  # "rubbish bin/trash can"
    return None


def _differ_in_part_of_speech(one: str, other: str) -> bool:
    return bool(parts_of(one) and parts_of(other)) and parts_of(one).isdisjoint(parts_of(other))


def _are_spellings(one: str, other: str) -> bool:
    """Returns whether these are two spellings of one word, such as "centre" and "center", or "toward" and "towards"."""
    shorter, longer = sorted((one, other), key=len)
    has_ending = longer in (f"{shorter}s", f"{shorter}es")
    return has_ending or (
        one[0] == other[0] and difflib.SequenceMatcher(None, one, other).ratio() >= SPELLING_SIMILARITY
    )


def _shared_start(before: Words, after: Words) -> Words | None:
    """Returns the first words of `before` that also belong to `after`: ["make"] in "make a mistake/an error".

    They end at the article or particle that corresponds to the first word of `after`. Returns None if there is no such
    word.
    """
    if len(after) < 2 or after[0] not in PARTICLES or before[-1] in PARTICLES:
        return None
    alike = [at for at, word in enumerate(before) if word in PARTICLES and (word in ARTICLES) == (after[0] in ARTICLES)]
    if not alike or (alike[-1] and (before[0] in PARTICLES or not is_verb_form(before[0].lower()))):
        return None
    return before[: alike[-1]]


def with_shared_words(text: str) -> list[str]:
    """Returns the choices if each slash separates single words, and the rest of the phrase goes with all of them."""
    first, *others = SLASH.split(text)
    starts = [_shared_start(first.split(), other.split()) for other in others]
    if all(starts):
        return [first, *(" ".join([*(start or []), other]) for start, other in zip(starts, others, strict=True))]
    ways = itertools.product(*(SLASH.split(word) for word in SLASH.sub("/", text).split()))
    typed, *varied = itertools.islice(ways, MOST_CHOICES + 1)
    as_typed = _with_correct_articles(typed) if re.search(r"\ba/an\b", text) else " ".join(typed)
    return list(dict.fromkeys([as_typed, *map(_with_correct_articles, varied)]))


def _with_correct_articles(words: tuple[str, ...]) -> str:
    """Joins the words and corrects "a" or "an", so that "make a mistake/error" gives "make an error"."""
    return " ".join(
        article_before(after) if word in ("a", "an") and is_common(after) else word
        for word, after in itertools.pairwise([*words, ""])
    )
