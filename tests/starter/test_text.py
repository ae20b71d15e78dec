"""The sentences and the adapters that the package ships."""

import re
from pathlib import Path

from ruamel.yaml import YAML

from wordpin.generation.writers.model_info import novelty_check
from wordpin.generation.writers.pretrained.starter import starter_record
from wordpin.generation.writers.pretrained.starter_text import training_sentences
from wordpin.starter.files import BASE, MODEL
from wordpin.starter.text import lines
from wordpin.text.forms import forms_of
from wordpin.worksheets.word_lists import ColumnChoice, WordList

ROOT, LINES = Path(__file__).parents[2], list(lines())
RESERVED = set((ROOT / "starter/reserved.txt").read_text().splitlines())


def test_every_line_is_one_plain_sentence_that_has_its_words():
    assert len({line.text for line in LINES}) == len(LINES) > 20_000
    for line, sentence in zip(LINES, training_sentences(LINES), strict=True):
        assert re.fullmatch(r"[A-Z][A-Za-zé,' -]+[.?!]", line.text), line
        assert len(sentence.pins) >= len(line.words), line


def test_no_sentence_was_written_for_a_word_of_the_test():
    assert not {word for line in LINES for word in line.words} & set().union(*map(forms_of, RESERVED))
    for path in (ROOT / "benchmarks/requests").glob("meanings_*.txt"):
        entries = WordList.of(path.name, path.read_bytes()).listing(ColumnChoice("--requests"), True).entries
        assert {entry.text for entry in entries} <= RESERVED


def test_the_shipped_adapters_are_small_and_belong_to_this_text_and_base():
    assert sum(path.stat().st_size for path in MODEL.parent.rglob("*") if path.is_file()) < 20 * 2**20
    tokens = [[token.lower() for token in each.tokens] for each in training_sentences(LINES)]
    assert all(novelty_check(MODEL)(tokens))
    tuned_on = "{name}@{revision}".format(**starter_record()["base"])
    assert tuned_on == BASE == YAML(typ="safe").load(ROOT / "starter/params.yaml")["base"]
