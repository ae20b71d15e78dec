"""Decides which English words take a capital, for word lists whose own capitals cannot be trusted."""

import re
from functools import cache

from wordpin.text.forms import is_in_dictionary, parts_of

# LemmInflect's dictionary has only nouns, verbs, adjectives and adverbs. These are the other common words.
FUNCTION_WORDS = (
    "a about above according across after against along although among an and anybody anyone anything around as at "
    "because before behind below beneath beside besides between beyond both but by despite during each either every "
    "everybody everyone everything except for from he her hers him his how however if in inside instead into it its me "
    "my neither no nobody none nor nothing of off on onto or our ours over per she since so somebody someone something "
    "than that the their them these they this those though through throughout to toward towards under unless unlike "
    "until upon us via we what whatever when whenever where whereas whether which while who whom whose why with within "
    "without you your"
)
LONGEST_INITIALS = 6


@cache
def _names() -> dict[str, str]:
    """Maps the names of months, days, countries, languages and large cities from lower case to their usual case.

    The names come from the Unicode Consortium's data.
    """
    from babel import Locale
    from babel.core import get_global

    english = Locale("en")
    names = [*english.months["format"]["wide"].values(), *english.days["format"]["wide"].values()]
    names += [*english.territories.values(), *(name for code, name in english.languages.items() if len(code) == 2)]
    cities = (zone.rpartition("/")[2].replace("_", " ") for zone in get_global("zone_territories"))
    names += [city for city in cities if not is_common(city.lower()) and city != "Phoenix"]
    return {name.lower(): name for name in names if name[0].isupper()}


def is_common(word: str) -> bool:
    """Returns whether a lower-case word is an ordinary English word, as opposed to only a name."""
    return bool(parts_of(word)) or word in FUNCTION_WORDS.split()


def is_name(phrase: str) -> bool:
    return _names().get(phrase.lower()) == phrase


def have_own_capitals(phrases: list[str]) -> bool:
    """Returns whether the list is one of names or of initials, in which "Turkey" and "WHO" keep their capitals."""
    are_short = all(phrase.isupper() and len(phrase) <= LONGEST_INITIALS for phrase in phrases)
    are_initials = are_short and not all(is_in_dictionary(phrase.lower()) for phrase in phrases)
    return are_initials or 3 * sum(map(is_name, phrases)) >= 2 * len(phrases)


def without_capitals(phrase: str, is_title_case: bool, is_usual: bool) -> str:
    """Removes the capitals that a word processor adds, as in "Borrow" or, with `is_title_case`, "Ice Cream".

    A name keeps its capitals. `is_usual` says that most entries of the list start with a capital. A capital is then no
    sign of a name, so every word of the dictionary loses it, and not only the common ones.
    """
    first, *rest = words = phrase.split(" ")
    is_mixed = any(word[1:] != word[1:].lower() and not word.isupper() for word in re.split("[ -]", phrase))  # "iPhone"
    if phrase.lower() in _names() or is_mixed or first.partition("'")[0] == "I":
        return phrase
    if any(word[:1].isupper() and word.lower() not in _names() and word != "I" for word in rest):
        is_plain = is_title_case and all(is_in_dictionary(word.lower()) or word.islower() for word in words)
        return phrase.lower() if is_plain else phrase
    is_initials = first.isupper() and 1 < len(first) < 4 and not is_title_case
    is_known = is_in_dictionary if is_usual else is_common
    is_plain = all(is_known(part) or "'" in part for part in first.lower().rstrip(",").split("-"))
    return " ".join([first.lower(), *rest]) if is_plain and not is_initials else phrase


def with_capitals(phrase: str) -> str:
    """Capitalises the names in a phrase, so that "in april" becomes "in April".

    A name that is also a common word, such as "may" or "turkey", stays as it is.
    """
    if phrase in _names() and " " in phrase:
        return _names()[phrase]
    return " ".join(_names()[word] if word in _names() and not is_common(word) else word for word in phrase.split(" "))
