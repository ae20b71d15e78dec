"""Finds the training sentences that are most like a given one, and its longest copied span."""

from typing import Any

import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.exclusion import excluded_rows, place_of
from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.exclusions import exclusions_since
from wordpin.lineage.models import Model

NEAREST = 3
REMOVED = "[removed from the corpus]"


class Tracer:
    def __init__(self, model: Model) -> None:
        self._model, self.tokeniser = model, model.manifest.tokeniser
        self.vocabulary = Vocabulary.load(model.file("generator/vocabulary.parquet"))
        self._learned = model.learned()
        encoded = model.file("encoded/train.parquet")
        self._index = TextIndex(Sentences.load(encoded), len(self.vocabulary))
        places = pl.scan_parquet(model.file("splits/train.parquet"), glob=False).drop("cased").collect()
        is_removed = excluded_rows(places, exclusions_since(model.root, model.manifest).excluded)
        places = places.with_columns(text=pl.when(is_removed).then(pl.lit(REMOVED)).otherwise("text"))
        self._places = pl.read_parquet(encoded, columns=["id"], glob=False).join(
            places, "id", "left", maintain_order="left"
        )

    def trace(self, tokens: list[str]) -> dict[str, Any]:
        manifest, words = self._model.manifest, self.vocabulary.encode(tokens)
        sources, span = manifest.sources, self._index.longest_span(words)
        copied = {"length": 0, "tokens": []}
        if span:
            copied = {
                "length": span.length,
                "tokens": tokens[span.start : span.start + span.length],
                **self._place(span.row),
            }
        terms = {"licence": sources.licence, "credit": sources.credit}
        return {
            "model": {"digest": manifest.digest, "name": self._model.name, "corpus": manifest.corpus},
            "sources": [{"file": name, "sha256": digest, **terms} for name, digest in sources.sha256.items()],
            "nearest": [
                self._place(row) | {"similarity": round(share, 3)} for row, share in self._index.nearest(words, NEAREST)
            ],
            "longest_copied_span": copied,
        }

    def _place(self, row: int) -> dict[str, Any]:
        learned_by = None if self._learned is None else [part for part, rows in self._learned.items() if rows[row]]
        return place_of(self._places.row(row, named=True)) | {"learned_by": learned_by}
