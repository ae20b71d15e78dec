"""Derives the name of an entry's Anki notes from the entry as it was typed.

Users' collections store ids that are hashes of these names, so these rules must never change. That is why they
do not use `notation` or `slashes`.
"""

import re

NOTE = re.compile(
    r"(?:\s+|(?<=\w)(?=\())(?:\([^()]*\)|\[[^][]*\]|/[^/\s][^/]*/|(?:n|v|adj|adv|prep|pron|conj|det)\.|[ABC][12]\b)"
    r",?(?=\s|$)"
)
SPELLINGS = re.compile(r"(?<=[^\W\d]|\.) ?/ ?(?=[^\W\d])")


def former_pin(typed: str) -> str:
    """Strips an entry's notes, and joins the choices around its slashes by |."""
    first, *others = SPELLINGS.split(NOTE.sub("", typed).strip())
    if len(others) != 1 or (" " in first) == (" " in others[0]):
        return "|".join([first, *others])
    before, _, one = first.rpartition(" ")
    other, _, after = others[0].partition(" ")
    if other.replace("-", "") == first.replace(" ", "") or one.replace("-", "") == others[0].replace(" ", ""):
        return f"{first}|{others[0]}"
    return "|".join(f"{before} {word} {after}".strip() for word in (one, other))
