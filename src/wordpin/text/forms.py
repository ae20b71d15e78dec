"""What English words look like: their inflected forms, their article, and whether a dictionary has them."""

import difflib
import gzip
import json
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from importlib import resources

from wordpin.text.lexicon import Lexicon

VOWEL_SOUND = re.compile(
    r"(?!e[uw]|on(?:e\b|eness|ce)|u[bfkrstv][aeiou]|uni(?![mn]|d[el])|unanim|ukr|u\b)[aeiou]|h(?:our|onest|ono|eir)|8|1[18](?!\d)|[fhlmnrsx]\b"
)
SPELT_OUT = re.compile(r"[A-Z]{2,3}\b|[B-DF-HJ-NP-TV-Z]{2,}|(?:[A-Z]\.)+")
AMERICAN = {"our": "or", "ise": "ize", "isi": "izi", "isa": "iza", "yse": "yze", "tre": "ter", "ence": "ense"}
AMERICAN |= {"lled": "led", "lling": "ling", "ller": "ler", "llor": "lor", "llous": "lous", "mme": "m"}
PARTS_OF_SPEECH = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ", "adverb": "ADV"}  # with LemmInflect's names
COMMON = 50  # in English text, "the" is far above this rank
# Endings that leave a sentence waiting for more. A preposition alone does not: "That is what I was thinking of."
CUT_OFF = re.compile(
    r"(?:^| )(?:a|an|[Tt]he|and|or|but|nor|my|your|our|their|its|every|whose|than|because|if|unless"
    r"|although|whether|I'm|(?:it|there|that|he|she)'s|(?:I|you|we|they)'(?:re|ve|ll|d)"
    r"|(?:[Oo]ne|some|most|none|many|much|all|each|both|lots?|plenty|couple|number|because|instead) of|such as)$"
)


def is_cut_off(tokens: Sequence[str]) -> bool:
    """They have their case, since "plan A." is whole."""
    return bool(CUT_OFF.search(" ".join(tokens[-2:])))


def article_before(word: str) -> str:
    if SPELT_OUT.match(word):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    return "an" if VOWEL_SOUND.match(word.lower()) else "a"


def is_wrong_article(token: str, following: str) -> bool:
    return token in ("a", "an") and following[:1].isalnum() and token != article_before(following)


def is_english(ranks: Mapping[str, int]) -> bool:
    """By a corpus's words and their ranks. In Spanish, "a" must never become "an"."""
    return ranks.get("the", COMMON) < COMMON


@lru_cache(2**16)
def lemmas_of(word: str) -> tuple[str, ...]:
    import lemminflect  # its tables take a moment to load

    return tuple(sorted({lemma for lemmas in lemminflect.getAllLemmas(word).values() for lemma in lemmas}))


@lru_cache(2**16)
def forms_of(word: str) -> frozenset[str]:
    """The word and its other forms, in small letters: "ran" gives run, runs and running too."""
    import lemminflect

    by_tag = (
        lemminflect.getAllInflections(lemma, kind)
        for kind, lemmas in lemminflect.getAllLemmas(word).items()
        for lemma in lemmas
    )
    return frozenset(
        {word, *(form for table in by_tag for forms in table.values() for form in forms if " " not in form)}
    )


@lru_cache(2**16)
def forms_by_part(word: str) -> dict[str, frozenset[str]]:
    """The forms of that very word, for each part of speech that it has.

    A headword stands for itself, so "rose" is no form of "rise". Any other, such as "ran", stands for its own.
    """
    import lemminflect

    lemmas = lemminflect.getAllLemmas(word)
    if own := {kind: (word,) for kind, found in lemmas.items() if word in found}:
        lemmas = own
    tables = {
        part: [lemminflect.getAllInflections(lemma, kind) for lemma in lemmas[kind]]
        for part, kind in PARTS_OF_SPEECH.items()
        if kind in lemmas
    }
    return {
        part: frozenset(form for table in own for forms in table.values() for form in forms if " " not in form)
        for part, own in tables.items()
    }


def is_verb_form(word: str) -> bool:
    """Returns whether the word is a verb by `forms_by_part`: "rise" and "ran" are, but the headword "rose" is not."""
    return word in forms_by_part(word).get("verb", ())


def own_forms_of(word: str) -> frozenset[str]:
    return frozenset({word}).union(*forms_by_part(word).values())


@lru_cache(2**16)
def parts_of(word: str) -> frozenset[str]:
    """The parts of speech that this spelling can be, as a form of any word. Empty if the dictionary lacks it."""
    import lemminflect

    kinds = lemminflect.getAllLemmas(word)
    return frozenset(part for part, kind in PARTS_OF_SPEECH.items() if kind in kinds)


@cache
def dictionary() -> Collection[str]:
    """pyspellchecker's words. Its class takes half a second more to count their letters."""
    return json.loads(gzip.decompress(resources.files("spellchecker").joinpath("resources/en.json.gz").read_bytes()))


@cache
def _lexicon() -> Lexicon:
    return Lexicon(dictionary())


def starts_a_word(letters: str) -> bool:
    return any(map(_lexicon().has_start, _spellings(letters)))


def is_in_dictionary(word: str) -> bool:
    return any(spelling in dictionary() for spelling in _spellings(word))


def _spellings(word: str) -> list[str]:
    """The dictionary is American, so a British spelling is tried in its American form."""
    return [word, *(word.replace(british, american) for british, american in AMERICAN.items() if british in word)]


def nearest_words(word: str, known: Collection[str]) -> str:
    """A hint for a word that may be misspelt."""
    alike = [other for other in known if abs(len(other) - len(word)) < 3 and other[0] == word[0]]
    near = difflib.get_close_matches(word, alike, 5, 0.7) or difflib.get_close_matches(
        word, list(known)[:30_000], 3, 0.3
    )
    return f"Nearest known words: {', '.join(near)}." if near else "No known word is like it."
