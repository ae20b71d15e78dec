import json

import pytest

from tests.corpus.samples import texts

SPOKEN = ["Is it far?", "I don't know the way."]
TIMES = "00:00:01,000 --> 00:00:02,000"
SRT = f"1\r\n{TIMES}\r\n- Is it far?\r\n- [sighs] I don't\r\n\r\n2\r\n{TIMES}\r\n"
FILES = {
    "turns.txt": "Is it far ? __eou__ I don ’ t know the way . __eou__\n",
    "play.txt": "ANNA: Is it far?\nOLD BEN (yawning): I don't know the way.\n",
    "chat.jsonl": json.dumps({"text": "Anna: Is it far?\nBen: I don't know the way.\nAnna: Oh."}),
    "film.srt": f"{SRT}<i>know the way.</i>\r\n",
    "film.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nIs it far?\n\n00:03.000 --> 00:04.000\nI don't know the way.\n",
}


@pytest.mark.parametrize("name", FILES)
def test_only_what_is_said_is_read(name, preview):
    assert texts(preview(name, FILES[name])) == SPOKEN


def test_a_word_before_a_colon_is_not_always_a_speaker(preview):
    lines = ["Note: it is far.", "Update: it is not."]
    assert texts(preview("notes.txt", "\n".join(lines))) == lines
    review = json.dumps({"text": "FOOD: very good\nSERVICE: rather slow"})
    assert "SERVICE" in " ".join(texts(preview("reviews.jsonl", review)))
