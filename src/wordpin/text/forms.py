"""Looks up English words: their inflected forms, their parts of speech, their article and their spelling."""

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
# This maps parts of British spellings to their American counterparts.
AMERICAN = {"our": "or", "ise": "ize", "isi": "izi", "isa": "iza", "yse": "yze", "tre": "ter", "ence": "ense"}
AMERICAN |= {"lled": "led", "lling": "ling", "ller": "ler", "llor": "lor", "llous": "lous", "mme": "m"}
# The values are LemmInflect's tags.
PARTS_OF_SPEECH = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ", "adverb": "ADV"}
COMMON = 50  # In English text, "the" is always among this many commonest words.
# These endings show that a sentence is unfinished. A preposition alone does not: "That is what I was thinking of."
CUT_OFF = re.compile(
    r"(?:^| )(?:a|an|[Tt]he|and|or|but|nor|my|your|our|their|its|every|whose|than|because|if|unless"
    r"|although|whether|I'm|(?:it|there|that|he|she)'s|(?:I|you|we|they)'(?:re|ve|ll|d)"
    r"|(?:[Oo]ne|some|most|none|many|much|all|each|both|lots?|plenty|couple|number|because|instead) of|such as)$"
)


def is_cut_off(tokens: Sequence[str]) -> bool:
    """Returns whether a sentence ends unfinished. The tokens must keep their case, since "plan A" is complete."""
    return bool(CUT_OFF.search(" ".join(tokens[-2:])))


def article_before(word: str) -> str:
    if SPELT_OUT.match(word):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    return "an" if VOWEL_SOUND.match(word.lower()) else "a"


def is_wrong_article(token: str, following: str) -> bool:
    return token in ("a", "an") and following[:1].isalnum() and token != article_before(following)


def is_english(ranks: Mapping[str, int]) -> bool:
    """Returns whether a corpus is English, given the frequency rank of each of its words.

    Articles are corrected only in English: in Spanish, "a" must never become "an".
    """
    return ranks.get("the", COMMON) < COMMON


@lru_cache(2**16)
def lemmas_of(word: str) -> tuple[str, ...]:
    import lemminflect  # The import is delayed because its tables are slow to load.

    return tuple(sorted({lemma for lemmas in lemminflect.getAllLemmas(word).values() for lemma in lemmas}))


@lru_cache(2**16)
def forms_of(word: str) -> frozenset[str]:
    """Returns the word and its other inflected forms, in lower case: "ran" also gives run, runs and running."""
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
    """Returns the inflected forms of a word, for each part of speech that it has.

    A word that is itself a lemma gets only its own forms, so "rose" gets none of "rise". Any other word, such as "ran",
    gets the forms of its lemmas.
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
    """Returns the word and all its forms by `forms_by_part`, whatever their part of speech."""
    return frozenset({word}).union(*forms_by_part(word).values())


@lru_cache(2**16)
def parts_of(word: str) -> frozenset[str]:
    """Returns the parts of speech that this spelling can have. The set is empty if the dictionary lacks the word."""
    import lemminflect

    kinds = lemminflect.getAllLemmas(word)
    return frozenset(part for part, kind in PARTS_OF_SPEECH.items() if kind in kinds)


@cache
def dictionary() -> Collection[str]:
    """Returns pyspellchecker's English words.

    The file is read directly, because the library's class takes half a second longer to load it.
    """
    return json.loads(gzip.decompress(resources.files("spellchecker").joinpath("resources/en.json.gz").read_bytes()))


@cache
def _lexicon() -> Lexicon:
    return Lexicon(dictionary())


def starts_a_word(letters: str) -> bool:
    return any(map(_lexicon().has_prefix, _spellings(letters)))


def is_in_dictionary(word: str) -> bool:
    return any(spelling in dictionary() for spelling in _spellings(word))


def _spellings(word: str) -> list[str]:
    """Returns the word and its possible American spellings, since the dictionary is American."""
    return [word, *(word.replace(british, american) for british, american in AMERICAN.items() if british in word)]


def nearest_words(word: str, known: Collection[str]) -> str:
    """Returns a sentence for an error message that suggests known words in place of a misspelt one."""
    alike = [other for other in known if abs(len(other) - len(word)) < 3 and other[0] == word[0]]
    near = difflib.get_close_matches(word, alike, 5, 0.7) or difflib.get_close_matches(
        word, list(known)[:30_000], 3, 0.3
    )
    return f"Nearest known words: {', '.join(near)}." if near else "No known word is like it."
