"""Joins tokens into text, with the spaces and capitals that a person would write."""

import re
from collections.abc import Sequence

from wordpin.text.marks import END_MARKS, PAIRS, is_word
from wordpin.text.spelling import CLITICS, ELIDED

CLITIC = re.compile(CLITICS)
ELISION = re.compile(rf"(?i)(?:{'|'.join(ELIDED.values())})'")
QUOTES = "'", '"'
NO_SPACE_BEFORE = {*END_MARKS, *PAIRS.values(), *",;:%/'，、،", "..."}
NO_SPACE_AFTER = {*PAIRS, *"$£€#/¿¡"}


def detokenise(written: Sequence[str], *, inside: bool = False) -> str:
    """Joins tokens, given in their usual case, into text.

    With `inside`, they are a part of a sentence, so the first word is not capitalised.
    """
    text, glued, starts_sentence, open_quotes = "", True, not inside, set[str]()
    for token, after in zip(written, [*written[1:], ""], strict=True):
        opens = token in NO_SPACE_AFTER or bool(ELISION.fullmatch(token))
        closes = token in NO_SPACE_BEFORE or bool(CLITIC.fullmatch(token))
        if token in QUOTES:
            # A lone apostrophe ends "actors'", and begins "'80s".
            is_possessive = token == "'" and text.endswith("s") and not after[:1].isdigit() and written.count("'") % 2
            closes = token in open_quotes or bool(is_possessive)
            opens = not closes
            (open_quotes.add if opens else open_quotes.discard)(token)
        if token == "." and text.endswith("."):  # An abbreviation's dot also ends the sentence.
            continue
        if (starts_sentence and token.islower()) or token == "i" or token.startswith("i'"):
            token = token[0].title() + token[1:]
        text += ("" if glued or closes else " ") + ("—" if token == "--" else token)
        glued, starts_sentence = opens, token in END_MARKS or (starts_sentence and not is_word(token))
    return text


def typeset(text: str, language: str) -> str:
    """Applies a language's typographic conventions to a detokenised sentence, such as Spanish's opening ¿."""
    if language == "en":
        return text
    text = re.sub(r"(?<=\w )I\b|(?<=, )I\b", "i", text)  # In Italian, Polish and Swedish, "i" is a lower-case word.
    if language == "fr":
        return re.sub(r"(?<=\S)([;:!?])(?= |$)", "\u00a0\\1", text)
    opening = {"?": "¿", "!": "¡"}.get(text[-1:], "") if language == "es" else ""
    return text if opening in text else opening + text
