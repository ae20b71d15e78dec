"""Normalises punctuation and names to one spelling each. Corpora and requests are both read through these tables."""

import re
import unicodedata

UNKNOWN = "<unk>"
RESERVED = (UNKNOWN, "<sos>", "<eos>")  # No writer ever outputs these tokens.
CLITICS = "n't|'s|'re|'ve|'ll|'d|'m"
# In each language, these words lose their last vowel before another.
ELIDED = {"fr": "[cdjlmnst]|(?:jus|lors|puis|quoi)?qu", "it": "[cdlmstv]|un|(?:a|da|de|ne|su|que)ll|quest"}

_SPELLINGS = {
    # The \x8x and \x9x characters are Windows punctuation, as it survives in scraped text.
    "'": ["’", "‘", "‚", "‛", "ʼ", "´", "`", "\x91", "\x92"],
    '"': ["“", "”", "„", "‟", "«", "»", "\x84", "\x93", "\x94"],
    " -- ": ["—", "–", "―", "\x96", "\x97"],
    "-": ["\u2010", "\u2011", "\u2212"],
    "...": ["…", "\x85"],
    "": ["\u00ad", "\u200b", "\u200e", "\u200f", "\u2060", "\ufeff"],
    "(": ["-LRB-", "-lrb-"],
    ")": ["-RRB-", "-rrb-"],
    "[": ["-LSB-", "-lsb-"],
    "]": ["-RSB-", "-rsb-"],
    "{": ["-LCB-", "-lcb-"],
    "}": ["-RCB-", "-rcb-"],
    "/": ["\\/"],
    "*": ["\\*"],
}
PLAIN_SPELLING = {odd: plain for plain, spellings in _SPELLINGS.items() for odd in spellings}


def fold(name: str) -> str:
    """Normalises the case and spacing of a column's name or a label, so that they can be compared."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def plain_name(text: str, otherwise: str) -> str:
    """Turns a text into an ASCII name that is safe in paths and commands. Returns `otherwise` if nothing is left."""
    letters = unicodedata.normalize("NFKD", fold(text)).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "_", letters).lstrip("0123456789_").rstrip("_")[:40] or otherwise
