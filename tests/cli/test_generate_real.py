"""`wordpin generate --real`: sentences from the corpus, and their receipts."""

import json
import shutil
from pathlib import Path


def test_real_sentences_come_first_with_their_place_and_the_writer_fills_the_rest(generate, wordpin):
    flags = ["--word", "music", "--word", "dull", "--word", "plot", "--length", "8-12", "--json"]
    real = generate(*flags, "--real", "only", "-n", 50)
    count, lines = len(real.rows), Path("data/tiny/reviews.csv").read_text().splitlines()
    assert real.status == 1 and 0 < count < 50
    assert all(row["real"] and row["text"] in lines[row["source"]["line"] - 1].replace('""', '"') for row in real.rows)
    both = generate(*flags, "--real", "first", "-n", count + 2)
    assert [row["text"] for row in both.rows] == [row["text"] for row in real.rows + generate(*flags, "-n", 2).rows]
    Path("out.jsonl").write_text(both.out)
    assert wordpin("replay", "out.jsonl", "--model", "data/tiny/generator").status == 0
    Path("out.jsonl").write_text(json.dumps(real.rows[0] | {"text": "The music was dull, the plot too."}))
    assert "no such sentence" in wordpin("replay", "out.jsonl", "--model", "data/tiny/generator").out

    receipt = real.rows[0]["receipt"] | {"request": {"words": ["hero@1"], "real": "only"}}
    for forged, message in (({"pins": []}, "pins is []"), ({"receipt": receipt}, "does not meet its request")):
        Path("out.jsonl").write_text(json.dumps(real.rows[0] | forged))
        assert message in wordpin("replay", "out.jsonl", "--model", "data/tiny/generator").out

    gone = real.rows[0]["source"]["document"]
    Path("params.yaml").write_text(json.dumps({"corpora": {"tiny": {"exclude": [gone]}}}))
    left = generate(*flags, "--real", "only", "-n", 50).rows
    assert {row["text"] for row in left} == {row["text"] for row in real.rows if row["source"]["document"] != gone}


def test_a_real_sentence_is_unchecked_where_its_corpus_is_not(generate, wordpin, tmp_path_factory, monkeypatch):
    [row] = generate("--word", "music", "--real", "only", "-n", 1, "--json").rows
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.copytree("data/tiny/generator", elsewhere / "bundle")
    monkeypatch.chdir(elsewhere)
    Path("out.jsonl").write_text(json.dumps(row | {"text": "The music was invented."}))
    result = wordpin("replay", "out.jsonl", "--model", "bundle")
    assert result.status == 1
    assert "line 1: unchecked" in result.out and "0 of 1 sentences replayed exactly. 1 could not" in result.out


def test_real_sentences_need_the_corpus(generate):
    shutil.rmtree("data/tiny/splits")
    result = generate("--real", "first")
    assert result.status == 2 and "corpus" in result.err
