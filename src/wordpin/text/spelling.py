"""One spelling for each mark. Corpora and requests are both read through it."""

import re
import unicodedata

UNKNOWN = "<unk>"
RESERVED = (UNKNOWN, "<sos>", "<eos>")  # tokens that no writer writes
CLITICS = "n't|'s|'re|'ve|'ll|'d|'m"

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
    """For names of columns and labels, which match whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def plain_name(text: str, otherwise: str) -> str:
    """A name for a corpus or an attribute, which goes into paths and commands."""
    letters = unicodedata.normalize("NFKD", fold(text)).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "_", letters).lstrip("0123456789_").rstrip("_")[:40] or otherwise
