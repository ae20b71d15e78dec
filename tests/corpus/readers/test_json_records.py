import json

import pytest

from tests.corpus.samples import BY_PATH, NESTED, texts
from wordpin.corpus.readers import json_records


def test_a_missing_key_shows_the_paths_and_a_cut_array_is_refused(preview):
    assert "Found: 'post.Body', 'post.stars'" in preview("a.json", json.dumps(NESTED)).err
    assert "cut off, or is not JSON, after record 2" in preview("a.json", json.dumps(NESTED)[:-9], *BY_PATH).err


def test_the_limit_is_on_an_arrays_record_and_not_on_its_line(preview, monkeypatch):
    monkeypatch.setattr("wordpin.corpus.readers.archives.MAX_RECORD_CHARACTERS", 300)
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 300)
    monkeypatch.setattr(json_records, "PIECE", 50)
    assert len(texts(preview("a.json", json.dumps([{"text": f"It is day {n} now."} for n in range(99)])))) == 99
    assert "longer than the limit" in preview("a.json", json.dumps([{"text": "a " * 300}])).err


def test_half_an_emoji_costs_only_its_sentence(read_sentences):
    assert read_sentences("a.jsonl", r'{"text": "It was fine. So \ud83d very good."}') == [("it was fine .", None)]
    assert read_sentences.survey.dropped == {"damaged_characters": 1}


@pytest.mark.parametrize("piece", [1, 2, 3, 7, 1000])
def test_nan_in_an_array_is_an_empty_cell_and_in_a_string_is_text(piece, preview, monkeypatch):
    monkeypatch.setattr(json_records, "PIECE", piece)
    text = 'She said "NaN" and -Infinity too.'
    rows = [{"path": "C:\\", "text": float("nan")}, {"text": text, "score": float("-inf")}]
    assert texts(preview("rows.json", json.dumps(rows))) == [text]
