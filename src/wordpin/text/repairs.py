"""Undoes what exports and research corpora do to text, before it is split into sentences and tokens.

No repair adds or removes a line, so each sentence can still be traced to its line in the file.
"""

import re
import string
import unicodedata

from wordpin.text.spelling import UNKNOWN

# A text needs repair only if it matches SIGNS. That pattern is valid in both Python and polars.
_DOMAINS = "com|org|net|edu|gov|io|info|uk|de|fr|ca|au|COM|ORG|NET"
SIGNS = (
    r"""[@ﬀ-ﬆ]|\\[nrt"]|://|www\.|WWW\.|\.[a-z][a-z]/|<[/|]?\w+\|?>|\[[\w ]+\]|_[A-Za-z]{3,6}_|UNK"""
    r"|XX|_x000|\{\{|\[\*\*|<[!#]"
    rf"|\.(?:{_DOMAINS})"
)
BREAK = "\u2028"  # This stands for a line break that the file itself does not have.

# Each punctuation mark inside a web or mail address is replaced by a letter, so that no other rule splits the address.
# The letters are Tangut components, which no corpus uses. HIDDEN maps them back.
_HIDE = {mark: chr(0x18800 + ord(mark)) for mark in string.punctuation}
HIDDEN = {letter: mark for mark, letter in _HIDE.items()}

_REST = r"""[^\s<>"“”\\]{0,2000}[^\s<>"“”\\.,;:!?)\]'’…]"""
ADDRESS = re.compile(
    rf"(?<![\w-])(?:(?i:(?:https?|ftp)://|www\.){_REST}|[\w+-][\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)+"
    rf"|(?:[A-Za-z0-9-]{{1,63}}\.){{1,5}}(?:(?:{_DOMAINS})\b(?:/{_REST})?|[a-z][a-z]/{_REST}))"
)
_NAMES = "unk|oov|num|number|url|link|user|email|name|date|time|mask"
_PERSONAL = (
    "PERSON|PER|NAME|LOCATION|LOC|ADDRESS|CITY|ORGANI[SZ]ATION|ORG|COMPANY|PHONE|EMAIL|MAIL|DATE|TIME|URL|IP|ID|SSN|IBAN"
    "|CARD|ACCOUNT|NUMBER|AGE|NRP|PII|REDACTED"
)
# An anonymiser's tag, such as <PHONE_NUMBER> or [PERSON 2].
_TAG = rf"(?:[A-Z]+[_ ]){{0,3}}(?:{_PERSONAL})(?:[_ ][A-Z]+){{0,3}}[_ ]?\d*"
# These match a corpus's placeholders, such as <url>. Most names count between underscores only in capitals, because
# "_name_" is an ordinary word in italics.
PLACEHOLDER = re.compile(
    rf"(?i:<(?:{_NAMES})>|\[(?:deleted|removed|redacted)\]|\b_+(?:unk|num|url)_+\b|(?<!\w)@user\b)"
    rf"|\[(?:{_NAMES.upper()})\]|\b_+(?:{_NAMES.upper()})_+\b|\bUNK\b"
    rf"|<{_TAG}>|\[{_TAG}\]|\{{\{{ ?(?i:{_TAG}) ?\}}\}}|\[\*\*[^][\n]{{1,60}}\*\*\]|<(?:@[UW]\w+|#C\w+|![a-z]+)>"
    r"|\b(?:XX/XX/(?:XX|XXXX|\d{4})|X{4,}(?:[ -]X{2,})*)\b"
)
SENTENCE_MARKER = re.compile(r"(?i)</?s>|<(?:[bes]os|pad|\|endoftext\|)>|\[(?:cls|sep|pad)\]")
# This matches an escape sequence such as a literal \n. It also matches a Windows path, so that the path is left alone.
ESCAPE = re.compile(r'\b[A-Za-z]:\\[\w\\]+|\\r\\n|\\\\n|\\[nrt"]|_x000[9AD]_')

ESCAPES = {r"\\n": BREAK, r"\r\n": BREAK, r"\n": BREAK, r"\r": BREAK, r"\t": " ", r"\"": '"'}
ESCAPES |= {"_x000D_": "", "_x000A_": BREAK, "_x0009_": " "}  # Excel's
WIKITEXT_JOINT = re.compile(r" @([-,.])@ ")
LIGATURE = re.compile("[ﬀ-ﬆ]")


def repaired(text: str) -> str:
    """Decodes escapes and ligatures, protects addresses from being split, and replaces placeholders by <unk>."""
    text = ESCAPE.sub(lambda found: ESCAPES.get(found[0], found[0]), text)
    text = LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), WIKITEXT_JOINT.sub(r"\1", text))
    text = ADDRESS.sub(lambda found: _hidden(found[0]), text)
    return PLACEHOLDER.sub(f" {_hidden(UNKNOWN)} ", SENTENCE_MARKER.sub(2 * BREAK, text))


def is_address(token: str) -> bool:
    return "." in token and bool(ADDRESS.fullmatch(token))


def _hidden(text: str) -> str:
    return "".join(_HIDE.get(character, character) for character in text)
