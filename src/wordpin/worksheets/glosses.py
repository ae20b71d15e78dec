"""Finds the bracket in a word list's entry that says which meaning is wanted, as in "bank (river)".

Brackets also hold grammar, optional words, a verb's forms, labels of usage and translations. None of those is a gloss.
"""

import re
from collections.abc import Sequence

from wordpin.generation.constraints.meanings import MAX_GLOSS
from wordpin.text.forms import forms_of, is_in_dictionary
from wordpin.worksheets.notation import GRAMMAR_WORD, RARE_FORMS, SLOT, without_notes
from wordpin.worksheets.slashes import PARTICLES

ROUND_NOTE = re.compile(rf"(?<=[\w.)])\s{{0,4}}\((?:=\s?)?([^()]{{3,{MAX_GLOSS}}})\)(?!\w)")
WORD = re.compile(r"[^\W\d]+(?:'s)?")
# A bracket with one of these words is a remark about the entry.
REMARK = re.compile(
    r"(?:in)?formal|slang|fig(?:urative)?|lit(?:erary)?|dated|old-fashioned|br(?:e|itish)?|am(?:e|erican)?|uk|us|usa"
    r"|(?:ir)?reg(?:ular)?|(?:in)?transitive|(?:in)?separable|sing(?:ular)?|plural|pl|past|participle|pp|idiom|phrase"
    r"|noun|verb|adjective|adverb|opp(?:osite)?|ant(?:onym)?|abbr|not|also|see|usually|often"
)
NO_CLUE = re.compile(rf"{GRAMMAR_WORD.pattern}|{SLOT}|be|do|doing|get|have|one's|oneself|\w")


def glosses_of(entries: Sequence[str]) -> list[str]:
    """Returns each entry's gloss, or "". If many of a list's brackets are not English, all count as translations."""
    notes = list(map(_note_of, entries))
    foreign = sum(not all(map(is_in_dictionary, WORD.findall(note.lower()))) for note in notes)
    return [""] * len(notes) if 3 * foreign > sum(map(bool, notes)) else notes


def _note_of(entry: str) -> str:
    """Returns the entry's first bracket that adds a word of content, or ""."""
    for note in ROUND_NOTE.findall(entry):
        bare = without_notes(entry)[0].lower()
        words, own = WORD.findall(note.lower()), set(RARE_FORMS).union(*map(forms_of, WORD.findall(bare)))
        clues = [word for word in words if word not in PARTICLES | own and not NO_CLUE.fullmatch(word)]
        is_remark = re.search(r"[\d+]", note) or note.isupper() != entry.isupper() or any(map(REMARK.fullmatch, words))
        if clues and not is_remark and not bare.endswith(note.lower()):  # "toward(s)" has optional letters
            return " ".join(note.lower().split() if entry.isupper() else note.split())
    return ""
