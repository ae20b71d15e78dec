"""The reading of a word list's entry that names its Anki notes.

Users' collections store ids that are hashes of these names, so this reading must never change.
"""

import re

NOTE = re.compile(
    r"(?:\s+|(?<=\w)(?=\())(?:\([^()]*\)|\[[^][]*\]|/[^/\s][^/]*/|(?:n|v|adj|adv|prep|pron|conj|det)\.|[ABC][12]\b)"
    r",?(?=\s|$)"
)
SPELLINGS = re.compile(r"(?<=[^\W\d]|\.) ?/ ?(?=[^\W\d])")


def former_pin(typed: str) -> str:
    first, *others = SPELLINGS.split(NOTE.sub("", typed).strip())
    if len(others) != 1 or (" " in first) == (" " in others[0]):
        return "|".join([first, *others])
    before, _, one = first.rpartition(" ")
    other, _, after = others[0].partition(" ")
    if other.replace("-", "") == first.replace(" ", "") or one.replace("-", "") == others[0].replace(" ", ""):
        return f"{first}|{others[0]}"
    return "|".join(f"{before} {word} {after}".strip() for word in (one, other))
