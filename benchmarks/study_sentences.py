"""Writes the sentences of a corpus's studies as one file for each variant and sampler, for sense.py to shuffle.

A variant's are sampled ones for recorded pairs of word and position, so all variants have the same words. A sampler's
have no pinned word. Each study's real sentences stand beside them.

    python benchmarks/study_sentences.py coupled yelp sheets
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK, Vocabulary
from wordpin.models.settings import VARIANTS
from wordpin.paths import CorpusPaths
from wordpin.text.detokenise import detokenise

Rows = list[tuple[int | None, list[int]]]  # a pinned word, and a sentence


def coupled(paths: CorpusPaths, vocabulary: Vocabulary) -> Iterator[tuple[str, Rows]]:
    for variant in VARIANTS:
        rows = pl.read_parquet(paths.coupled_samples(variant)).filter(pairs="record", decoding="sampled")
        yield variant, [row for row in rows.select("word", "tokens").rows() if vocabulary.is_word[row[0]]]
    test = (list(tokens) for tokens in Sentences.load(paths.encoded("test")))
    yield "real", [(max(tokens), tokens) for tokens in test if UNK not in tokens]


def gibbs(paths: CorpusPaths, vocabulary: Vocabulary) -> Iterator[tuple[str, Rows]]:
    for method, result in json.loads(paths.gibbs_samples.read_bytes())["methods"].items():
        yield method, [(None, each["tokens"]) for each in result["sentences"] if UNK not in each["tokens"]]


def main() -> None:
    studies = {"coupled": coupled, "gibbs": gibbs}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("study", choices=studies)
    parser.add_argument("corpus")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sentences", type=int, default=80, help="of each system, at most")
    arguments = parser.parse_args()
    paths = CorpusPaths(arguments.corpus)
    vocabulary = Vocabulary.load(paths.vocabulary)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for system, rows in studies[arguments.study](paths, vocabulary):
        with (arguments.folder / f"{system}.jsonl").open("w", encoding="utf-8") as file:
            for word, tokens in random.Random(0).sample(rows, min(arguments.sentences, len(rows))):
                text = detokenise([vocabulary.usual_case(token) for token in vocabulary.decode(tokens)])
                words = ["-"] if word is None else vocabulary.decode([word])
                print(json.dumps({"words": words, "text": text}), file=file)


if __name__ == "__main__":
    main()
