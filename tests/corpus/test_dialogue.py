import json

import pytest

from wordpin.corpus.readers import json_records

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


def texts_of(wordpin, path, content):
    path.write_bytes(content.encode())
    return [row["text"] for row in wordpin("preview", path, "-n", 0, "--json").rows]


@pytest.mark.parametrize("name", FILES)
def test_only_what_is_said_is_read(name, wordpin, tmp_path):
    assert texts_of(wordpin, tmp_path / name, FILES[name]) == SPOKEN


def test_a_word_before_a_colon_is_not_always_a_speaker(wordpin, tmp_path):
    lines = ["Note: it is far.", "Update: it is not."]
    assert texts_of(wordpin, tmp_path / "notes.txt", "\n".join(lines)) == lines
    review = json.dumps({"text": "FOOD: very good\nSERVICE: rather slow"})
    assert "SERVICE" in " ".join(texts_of(wordpin, tmp_path / "reviews.jsonl", review))


@pytest.mark.parametrize("piece", [1, 2, 3, 7, 1000])
def test_nan_in_an_array_is_an_empty_cell_and_in_a_string_is_text(piece, wordpin, tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "PIECE", piece)
    text = 'She said "NaN" and -Infinity too.'
    rows = [{"path": "C:\\", "text": float("nan")}, {"text": text, "score": float("-inf")}]
    assert texts_of(wordpin, tmp_path / "rows.json", json.dumps(rows)) == [text]
