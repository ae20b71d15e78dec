"""The choice of stand-ins, with scripted models in place of the writer and the masked model."""

import math

import pyarrow as pa
import torch

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.stand_ins import StandInFinder
from wordpin.storage import write_table

# What a word costs the writer by itself, and how badly it lets the writer predict the rest of its sentences.
COSTS = {"table": (0, 0), "tent": (0, 1), "door": (0, 4), "sarnift": (20, 9), "cotija": (20, 0), "pesto": (3, 9)}
COSTS |= {"hidzen": (20, 9)}


class Writer:
    vocabulary = Vocabulary(words := ["sarnift", "cotija", "pesto", "hidzen"], [30] * 4, words)

    def plain(self, tokens):
        return COSTS[tokens[4]][0]

    def draw(self, sentence, random):
        return COSTS[sentence.pins[0].lemma][1]

    def nll(self, examples):
        return torch.tensor(examples, dtype=torch.float32)


class Masked:
    def offers(self, sentences, hidden, count):
        assert all(tokens[at] in COSTS for tokens, [at] in zip(sentences, hidden, strict=True))
        return [[("it", math.log(0.5)), ("door", math.log(0.3)), ("tent", math.log(0.1))] for _ in sentences]


def test_only_a_common_term_that_the_writer_does_not_know_gets_the_noun_that_helps_most(tmp_path):
    cased = [f"We like the {term} ." for term in ("sarnift", "cotija", "pesto") for _ in range(30)]
    cased += ["We like the hidzen ."] * 4
    write_table(tmp_path / "train.parquet", pa.table({"document": range(len(cased)), "cased": cased}))
    assert StandInFinder(Writer(), Writer(), Masked()).find(tmp_path / "train.parquet") == {"sarnift": "tent"}
