import json
from collections import Counter

import polars as pl
import pytest
import tokenizers
import torch
import transformers

from wordpin.corpus.prepare.checks import Expected, run_checks
from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.corpus.prepare.personal import Findings, personal_kinds
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import SPLITS, CheckSettings, ReadSettings, SentenceSettings
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.names import NameRecogniser

PERSONAL = {
    "Call (504) 555-0142 today.": "phone",
    "It is 555-123-4567.": "phone",
    "Try 504.555.0142 or not.": "phone",
    "Text 5045550142 24 hours a day.": "phone",
    "Call 555-0142.": "phone",
    "It is 415 -- 555 -- 2671.": "phone",
    "Try 415 555 2671 5 times a day.": "phone",
    "Tel.07911123456 is hers.": "phone",
    "Es ist 030/12345678.": "phone",
    "It is 0044 7911 123456.": "phone",
    "Ask jo@example.org- he answers.": "mail",
    "It was 4111.1111.1111.1111.": "card",
    "Her SSN is 536 22 1234.": "account",
    "See account #: 12345678.": "account",
    "She is on +44 20 7946 0958.": "phone",
    "She is on 020 7946 0958.": "phone",
    "Il est au 06 12 34 56 78.": "phone",
    "Write to...jo.doe@example.org.": "mail",
    "It was 4111 1111 1111 1111 04/27.": "card",
    "On day 3 4111-1111-1111-1111 failed.": "card",
    "Amex 3782 822463 10005 failed.": "card",
    "Pay DE89 3704 0044 0532 0130 00 by Friday.": "account",
    "Pay gb82west12345698765432 now.": "account",
    "My account number is 12345678.": "account",
    "It says 536-90-4399 there.": "account",
    "It says 536 90 4399 there.": "account",
    "Write to name@corp.local or not.": "mail",
    "Write to name@hq.internal or root@localhost.": "mail",
    "See mailto:jo%40example.org now.": "mail",
    "See https://example.org/leave?email=a%40b.com&id=7 now.": "mail",
    "See https://example.org/?next=%2Fleave%3Femail%3Da%2540b.com now.": "mail",
    "Try 5062345678, in Canada.": "phone",
    "It is 011 44 20 7946 0958.": "phone",
    "Try 020 7946 0958 (2 lines).": "phone",
    "Try 0551 23 45 67/0551 23 45 68.": "phone",
    "My number is 555-0142.": "phone",
    "Call me on 6123 4567.": "phone",
    "Call 555-0142 times vary.": "phone",
    "Order 12345678 020 7946 0958 is it.": "phone",
    "My order number is 0412345678, so try 415-555-2671.": "phone",
    "The order number is lost and mine is 4155552671.": "phone",
    "Call to place your order: 020 7946 0958.": "phone",
    "Their reservation number is 415-555-2671.": "phone",
    "Booking: 020 7946 0958.": "phone",
    "I lost the receipt. 415-555-2671 is the shop.": "phone",
    "Order #0412345678 went on 4111 1111 1111 1111.": "card",
    "In 2019 4111-1111-1111-1111 worked.": "card",
    "It was 3782 822463 10005 -- 24 hours ago.": "card",
    "Use reference DE89 3704 0044 0532 0130 00 for it.": "account",
}
HARMLESS = [
    "It cost $1,250,000.00 in all.",
    "Prices were 12.95 14.50 18.25 and up.",
    "Rooms cost 199 299 1299.",
    "It was 05.06.19 1830.",
    "I opened my account 12-03-15.",
    "We came on 2014-07-14 at 19:30.",
    "We came on 07/14/2014 and 01.02.2015.",
    "They are open 0900-1700 and 11:30-14:00.",
    "Call them, they are open 930-1030.",
    "It ran from 1998-2004 and 2008-2012.",
    "It is at 1234 Canal St, 70112-1234.",
    "The card 4111 1111 1111 1112 has a wrong checksum.",
    "Its ISBN is 978-0-306-40615-7, or ISBN 0-306-40615-2.",
    "My account was $250000 short.",
    "We ate @ 7.30 and met @joes.",
    "I opened my account 12-05-2019.",
    "By his account, 1914-1918 was bad.",
    "My account was 150 000.",
    "We came 01.02.2019 1930.",
    "Sizes 6 7 8 9 10 11 12 are sold.",
    "It cost 4.155.552.671 rupiah.",
    "Yum 1000000000 times.",
    "Call ahead, as it is 250-1250 dollars.",
    "Call for a room at 250-1275 a night.",
    "The winning numbers were 04 11 23 35 41.",
    "It was 04 11 23 35 41 49.",
    "I am waiting for 402-4111111-1111114 and 9400 4111 1111 1111 1111 00.",
    "I am waiting for AB-0412345678 and #4155552671.",
    "Order numbers 0412345678, 0412345679 and 4155552671 came.",
    "My order (0412345678) is late.",
    "It was 08/10/2011 -- 08:57 pm.",
    "It ran 01/02/2019-05/02/2019.",
    "It sold 61234567 copies.",
    "We had lunch@noon and tea@4.30pm.",
]
VALUES = ("555", "0142", "jo@")


def test_each_kind_is_found_and_prices_dates_and_times_stay():
    texts = [*PERSONAL, *HARMLESS]
    assert dict(zip(texts, personal_kinds(pl.Series(texts)), strict=True)) == PERSONAL | dict.fromkeys(HARMLESS)


@pytest.mark.parametrize(("rule", "kept", "passes"), [("drop", 2, True), ("keep", 4, True), ("refuse", 4, False)])
def test_the_rule_decides_and_the_check_gives_places_without_values(source, rule, kept, passes):
    documents, path = read_documents(source, "*", ReadSettings()), source.with_name("sentences.parquet")
    counts = write_sentences(documents, [], SentenceSettings(), path, personal=rule)
    assert counts["personal"] == {"kinds": {"mail": 1, "phone": 1}, "places": ["a.txt:2 (phone)", "a.txt:4 (mail)"]}
    table = pl.scan_parquet(path)
    assert (table.collect().height, counts["dropped"]["personal"]) == (kept, 4 - kept)
    settings = {"checks": CheckSettings(), "sentences": SentenceSettings(), "split": None, "label_values": {}}
    expected = Expected(**settings, personal=rule, findings=Findings.of(counts["personal"]))
    results = run_checks(dict.fromkeys(SPLITS, table), build_vocabulary(table, 1), expected)
    [check] = [each for each in results if each["name"] == "personal_data"]
    assert check["passed"] == passes and "a.txt:2 (phone)" in check["found"]
    assert not any(value in json.dumps([counts, results]) for value in VALUES)


def test_preview_counts_it_and_withholds_what_would_be_left_out(source, wordpin):
    assert [row["own_line"] for row in wordpin("preview", source, "--json").rows] == [1, 3]
    kept = wordpin("preview", source, "--json", "--personal", "keep")
    assert len(kept.rows) == 4 and "2 sentences (phone 1, mail 1), at a.txt:2" in kept.err and "is kept" in kept.err
    for flags in (["--dropped"], ["--personal-data"], ["--personal", "keep", "--personal-data"]):
        result = wordpin("preview", source, "--json", *flags)
        assert [(row["own_line"], row["personal"]) for row in result.rows] == [(2, "phone"), (4, "mail")]
        assert not any(value in result.out + result.err for value in VALUES)


@pytest.fixture
def recogniser(tmp_path):
    """A real network of the usual kind, whose weights are set so that it takes Maria alone for a name."""
    words = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "Maria"])}
    cutter = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "[UNK]"))
    cutter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=cutter, pad_token="[PAD]").save_pretrained(tmp_path / "ner")
    sizes = {"hidden_size": 2, "num_hidden_layers": 0, "num_attention_heads": 1, "vocab_size": 3}
    model = transformers.BertForTokenClassification(transformers.BertConfig(**sizes, id2label={0: "O", 1: "B-PER"}))
    model.bert.embeddings.word_embeddings.weight.data = torch.tensor([[0.0, 9], [9, 0], [0, 9]])
    model.classifier.weight.data = torch.eye(2)
    model.save_pretrained(tmp_path / "ner")
    return tmp_path / "ner"


def test_names_are_an_option_and_are_not_sought_twice(source, recogniser, wordpin, tmp_path):
    source.write_text(
        "We asked for Maria again.\nMaria came.\nMaria brought it.\nWe ate in New Orleans all week long.\n"
    )
    rows = wordpin("preview", source, "--json", "--personal", "drop", "--personal-names", recogniser).rows
    assert [row["own_line"] for row in rows] == [4]
    texts, files = ["We saw Maria.", "We saw Paris."], find_model(str(recogniser))
    assert NameRecogniser(files, tmp_path / "known")(texts) == [True, False]
    (recogniser / "config.json").unlink()
    assert NameRecogniser(files, tmp_path / "known")(texts) == [True, False]


def test_a_file_is_named_once_with_its_lines():
    places = ["a:b.csv:2 (mail)", "a:b.csv:2 (mail)", "a:b.csv:9 (phone)", "c.csv:1 (mail)", "a:b.csv:12 (mail)"]
    summary = Findings(Counter(mail=4, phone=1), places).summary()
    assert summary.endswith("at a:b.csv:2, 12 (mail), 9 (phone); c.csv:1 (mail)")
