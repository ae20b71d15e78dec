"""From tokens to text as a person writes it."""

import re
from collections.abc import Sequence

from wordpin.text.marks import END_MARKS, PAIRS, is_word
from wordpin.text.spelling import CLITICS

CLITIC = re.compile(CLITICS)
QUOTES = "'", '"'
NO_SPACE_BEFORE = {*END_MARKS, *PAIRS.values(), *",;:%/'，、،", "..."}
NO_SPACE_AFTER = {*PAIRS, *"$£€#/¿¡"}


def detokenise(written: Sequence[str], *, inside: bool = False) -> str:
    """Takes tokens in their usual case. `inside` is for a part of a sentence, which gets no capital."""
    text, glued, starts_sentence, open_quotes = "", True, not inside, set[str]()
    for token, after in zip(written, [*written[1:], ""], strict=True):
        opens, closes = token in NO_SPACE_AFTER, token in NO_SPACE_BEFORE or bool(CLITIC.fullmatch(token))
        if token in QUOTES:
            # A lone apostrophe ends "actors'", and begins "'80s".
            is_possessive = token == "'" and text.endswith("s") and not after[:1].isdigit() and written.count("'") % 2
            closes = token in open_quotes or bool(is_possessive)
            opens = not closes
            (open_quotes.add if opens else open_quotes.discard)(token)
        if token == "." and text.endswith("."):  # an abbreviation's dot also ends the sentence
            continue
        if (starts_sentence and token.islower()) or token == "i" or token.startswith("i'"):
            token = token[0].title() + token[1:]
        text += ("" if glued or closes else " ") + ("—" if token == "--" else token)
        glued, starts_sentence = opens, token in END_MARKS or (starts_sentence and not is_word(token))
    return text


def typeset(text: str, language: str) -> str:
    """A detokenised sentence, by the habits of its language."""
    if language == "en":
        return text
    text = re.sub(r"(?<=\w )I\b|(?<=, )I\b", "i", text)  # a word in Italian, Polish and Swedish
    if language == "fr":
        return re.sub(r"(?<=\S)([;:!?])(?= |$)", "\u00a0\\1", text)
    opening = {"?": "¿", "!": "¡"}.get(text[-1:], "") if language == "es" else ""
    return text if opening in text else opening + text
