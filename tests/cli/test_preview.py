def test_preview_shows_sentences_and_accounts_for_the_rest(wordpin, tmp_path):
    (path := tmp_path / "a.csv").write_text('Body;Star Rating\n"I didn’t go. Hi. It rained!";5\nIt rained!;\n')
    flags = ["--text-column", "body", "--label-column", "star rating"]
    result = wordpin("preview", path, *flags, "--json", "-n", "0")
    assert [(row["text"], row["tokens"], row["labels"]) for row in result.rows] == [
        ("I didn't go.", ["i", "didn't", "go", "."], {"star_rating": "5"}),
        ("It rained!", ["it", "rained", "!"], {"star_rating": "5"}),
    ]
    assert "2 documents, 2 usable sentences" in result.err and "too_short (1), duplicate (1)" in result.err
    assert "a.csv:3  duplicate\n  It rained!" in wordpin("preview", path, *flags, "--dropped").out
    assert len(wordpin("preview", path, *flags, "--json", "-n", "1").rows) == 1
