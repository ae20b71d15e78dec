"""Makes an Anki deck with a gap-fill note for each sentence."""

import html
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from wordpin.generation.sentence import credit_note
from wordpin.worksheets.exercise import GAP, WordGroup, parts_of

ANKI_MODEL = 1_730_412_905  # Anki identifies a note type by this number.


def deck_of(groups: Iterable[WordGroup], deck_name: str) -> bytes:
    import genanki

    def escaped(text: str) -> str:
        """Escapes HTML, and also the marks that start Anki's own syntax for sounds, fields and MathJax."""
        return re.sub(r"[\[{\\\x00-\x1f]", lambda mark: f"&#{ord(mark[0])};", html.escape(text))

    card = {"name": "Gap", "qfmt": "{{Gap}}", "afmt": "{{Sentence}}<hr id=answer>{{Word}}<p><small>{{Source}}</small>"}
    fields = [{"name": name} for name in ("Gap", "Sentence", "Word", "Source")]
    model = genanki.Model(ANKI_MODEL, "wordpin", fields, [card], ".card { font-size: 22px; text-align: center }")
    deck, counts = genanki.Deck(2**30 + zlib.crc32(deck_name.encode()) % 2**30, deck_name), Counter[str]()
    for group, row in ((own, row) for own in groups for row in own.rows):
        parts, name = list(map(escaped, parts_of(row, group.words))), group.name or group.heading
        marked = "".join(f"<b>{part}</b>" if at % 2 else part for at, part in enumerate(parts))
        # The hint has no field of its own, since Anki would not update a note whose note type has changed.
        front = GAP.join(parts[::2]) + (f"<p><small>{escaped(group.hint)}</small>" if group.hint else "")
        counts[name] += 1
        # The id leaves out the sentence, so a deck that is made again updates its notes and keeps their history.
        # Users' collections hold these ids, so their parts and the order of those must not change.
        guid = genanki.guid_for("wordpin", name, row.get("number") or counts[name], deck_name)
        if len(parts) > 1:
            deck.add_note(
                genanki.Note(model, [front, marked, escaped(group.heading), escaped(credit_note(row))], guid=guid)
            )
    with tempfile.TemporaryDirectory() as folder:
        genanki.Package(deck).write_to_file(path := Path(folder, "deck.apkg"))
        return path.read_bytes()
