"""Detects unsafe words that the list does not spell out: derived words, compounds, and masked spellings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from wordpin.text.capitals import is_common
from wordpin.text.forms import is_in_dictionary, lemmas_of

VOWEL_ENDINGS = (
    "ed ing ings in er ers ery ation ations ist ists ism ous ously ic ically al ally ish y ier iest ies ily iness"
)
CONSONANT_ENDINGS = "ly ness ment ry"
DOUBLES_ITS_END = re.compile(r"[^aeiou][aeiou][bcdgklmnprt]$")
# Harmless words that look like derivatives or compounds of unsafe ones.
HARMLESS = (
    "analytics assist assists better booby bulleted bulletin butter buttery buzzkill cocker cockers cockier cockiest "
    "cockily cockiness cocktailing cocky crappies craps cummings dicker dickers dickies dicky goral grenadier gunny "
    "heller hellers junkier meths metrosexual peashoot peashoots photoshoot photoshoots pigment pimply potter pottery "
    "prickly rapier shittake shittakes stably titter titters"
)
SHORTEST_PART = 3  # letters, of each half of a compound
LONGEST_WORD = 40

DIGITS_AS_LETTERS = str.maketrans("01345", "oieas")
STRETCHED = re.compile(r"([a-z])\1{2,}")
# A writer's tokens are joined with spaces, so "sh*t" may come as "sh * t".
MASK = re.compile(r"((?: ?(?:[*#$@%&!_—–]|-{2,}))+ ?)")
LAST_LETTERS, FIRST_LETTERS = re.compile(r"(?<![\w'’])[^\W\d_]+$"), re.compile(r"[^\W\d_]+(?!\w)")
PUNCTUATION = re.compile(r"[!—–-]+|[@%&_]")  # these symbols often just stand between two words
LOOKALIKES = {"$": "s", "@": "a"}


def derived_from(word: str) -> set[str]:
    """Returns the words that English suffixes make of this one, as "stab" gives "stabber". Not all are real words."""
    if word.endswith("e"):
        stems = {word[:-1]}
    elif DOUBLES_ITS_END.search(word):  # "molester" and "kidnapper" differ only in their stress
        stems = {word + word[-1], *([word] if len(re.findall("[aeiou]+", word)) > 1 else [])}
    else:
        stems = {word}
    found = {stem + ending for stem in stems for ending in VOWEL_ENDINGS.split()}
    found |= {word + ending for ending in CONSONANT_ENDINGS.split()}
    if word.endswith("ate"):
        found |= {word[:-1] + ending for ending in ("ion", "ions", "or", "ors")}
    if re.search("[^aeiou]y$", word):
        found |= {word[:-1] + ending for ending in ("ier", "iest", "ies", "ily", "iness")}
    found.add(word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s"))
    return found.difference(HARMLESS.split())


class Disguises:
    """Finds disguised forms of the listed words, which are given in lower case."""

    def __init__(self, words: Iterable[str], parts: Iterable[str]) -> None:
        """`words` has every form. Only `parts` count in compounds, so a list with "shoot" permits "longshot"."""
        self._words, self._parts = frozenset(words), frozenset(parts)
        self.hides_one = lru_cache(2**17)(self._hides_one)

    def _hides_one(self, token: str) -> bool:
        """Returns whether the token is a compound such as "dickbag", or a respelling such as "sh1t" or "fuuuck"."""
        parts = (part for part in re.split("['-]", token) if len(part) <= LONGEST_WORD)
        return any(self._is_respelt(part) or self._is_compound(part) for part in parts)

    def _is_respelt(self, word: str) -> bool:
        plain = word.translate(DIGITS_AS_LETTERS) if sum(map(str.isalpha, word)) >= SHORTEST_PART else word
        spellings = {STRETCHED.sub(r"\1", plain), STRETCHED.sub(r"\1\1", plain)} - {word}
        return not self._words.isdisjoint(spellings)

    def _is_compound(self, word: str) -> bool:
        """Returns whether it joins a listed word to another. Dictionary words, such as "cocktail", do not count."""
        cuts = range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)
        is_first = any(word[:at] in self._parts and is_common(word[at:]) for at in cuts)
        is_last = any(word[at:] in self._parts and word[:at] in lemmas_of(word[:at]) for at in cuts)
        return (is_first or is_last) and word not in HARMLESS.split() and not is_in_dictionary(word)

    def masks_one(self, text: str) -> bool:
        """Returns whether the text has a listed word with symbols for some letters, such as "f**k" or "a$$"."""
        return any(
            re.search(f"(?m)^{pattern}$", self._by_initial.get(pattern[0], "")) for pattern in _patterns(text.lower())
        )

    @cached_property
    def _by_initial(self) -> dict[str, str]:
        groups = defaultdict[str, list[str]](list)
        for word in self._words:
            groups[word[0]].append(word)
        return {initial: "\n".join(words) for initial, words in groups.items()}


def _patterns(text: str) -> Iterator[str]:
    """Yields a regular expression for each word that the symbols in a text may be masking."""
    pieces = MASK.split(text)
    for at in range(1, len(pieces), 2):
        mask, after = pieces[at].replace(" ", ""), _found(FIRST_LETTERS.match(pieces[at + 1]))
        before = _found(LAST_LETTERS.search(pieces[at - 1][-LONGEST_WORD:]))
        if after and mask in LOOKALIKES and not (pieces[at].endswith(" ") and _is_word(after)):
            yield LOOKALIKES[mask] + after
        if not before:
            continue
        is_emphasis = at > 1 and pieces[at - 1] == before and pieces[at - 2].endswith("*")  # "**as**"
        ends_word = not mask.startswith("!") and (not after or pieces[at].endswith((" ", "$$")))
        if ends_word and not is_emphasis and (end := _masked_end(before, mask)):
            yield before + end
        if after and not (PUNCTUATION.fullmatch(mask) and _is_word(before) and _is_word(after)):
            yield (start := before + _masked_middle(mask, len(before + after)) + after)
            if pieces[at + 1] == after and at + 2 < len(pieces):  # "b*st*rd"
                last = _found(FIRST_LETTERS.match(pieces[at + 3]))
                yield start + "." * len(pieces[at + 2].replace(" ", "")) + last


def _masked_middle(mask: str, letters: int) -> str:
    """Returns a pattern for the letters hidden inside a word. It is loose, since people write "f*ing" and "f***k"."""
    if len(mask) == 1 and mask not in "—–" and (mask != "*" or letters < 4):
        return "[aeiou]" if mask == "!" else "."
    fewest = 0 if mask == "*" else 1  # "b*itch" hides none
    return "[aeiou]+" if set(mask) == {"!"} else f".{{{fewest},{len(mask) + 3}}}"


def _masked_end(before: str, mask: str) -> str:
    """Returns a pattern for the hidden end of a word, or "" if the symbols look like a dash, a footnote or a price."""
    if _is_word(before) or not mask.startswith(("#", "@")):  # in "sh#!" the last mark is a letter too
        mask = mask.rstrip("!")
    if set(mask) == {"$"}:
        return "" if mask == "$" and _is_word(before) else "s" * len(mask)
    if len(mask) == 1:
        return "." if mask == "*" and len(before) >= SHORTEST_PART and not is_in_dictionary(before) else ""
    is_dash = mask == "--" or "—" in mask or "–" in mask or (mask.startswith("--") and _is_word(before))
    return "" if is_dash else "." * len(mask)


def _is_word(letters: str) -> bool:
    return letters == "i" or is_common(letters)


def _found(match: re.Match[str] | None) -> str:
    return match[0] if match else ""
