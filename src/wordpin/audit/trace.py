"""Finds the training sentences that are most like a given one, and its longest copied span."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.exclusion import excluded_rows, place_of
from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.exclusions import exclusions_since
from wordpin.generation.writers.model_info import TOKENISER
from wordpin.lineage.models import Model
from wordpin.starter import files as starter_files
from wordpin.starter.text import SENTENCES, lines
from wordpin.storage import sha256_of
from wordpin.text.tokens import Tokeniser

NEAREST = 3
REMOVED = "[removed from the corpus]"


@dataclass(frozen=True)
class TrainingText:
    index: TextIndex
    vocabulary: Vocabulary
    place: Callable[[int], dict[str, Any]]  # a row's text, file, line and document, and which parts learned it

    def matches(self, tokens: list[str]) -> dict[str, Any]:
        words = self.vocabulary.encode(tokens)
        copied: dict[str, Any] = {"length": 0, "tokens": []}
        if span := self.index.longest_span(words):
            copied = {"length": span.length, "tokens": tokens[span.start :][: span.length], **self.place(span.row)}
        nearest = [
            self.place(row) | {"similarity": round(share, 3)} for row, share in self.index.nearest(words, NEAREST)
        ]
        return {"nearest": nearest, "longest_copied_span": copied}


class Tracer:
    """Traces the sentences of a project's model to its corpus and, if it was tuned from it, to the starter's text."""

    def __init__(self, model: Model) -> None:
        self._model, self.tokeniser = model, model.manifest.tokeniser
        self.vocabulary = Vocabulary.load(model.file("generator/vocabulary.parquet"))
        self._learned = model.learned()
        encoded = model.file("encoded/train.parquet")
        self.corpus = TrainingText(
            TextIndex(Sentences.load(encoded), len(self.vocabulary)), self.vocabulary, self._place
        )
        places = pl.scan_parquet(model.file("splits/train.parquet"), glob=False).drop("cased").collect()
        is_removed = excluded_rows(places, exclusions_since(model.root, model.manifest).excluded)
        places = places.with_columns(text=pl.when(is_removed).then(pl.lit(REMOVED)).otherwise("text"))
        self._places = pl.read_parquet(encoded, columns=["id"], glob=False).join(
            places, "id", "left", maintain_order="left"
        )

    def trace(self, tokens: list[str]) -> dict[str, Any]:
        manifest = self._model.manifest
        terms = {"licence": manifest.sources.licence, "credit": manifest.sources.credit}
        found = {
            "model": {"digest": manifest.digest, "name": self._model.name, "corpus": manifest.corpus},
            "sources": [{"file": name, "sha256": digest, **terms} for name, digest in manifest.sources.sha256.items()],
            **self.corpus.matches(tokens),
        }
        if manifest.starter:
            # Only the release that shipped a starter has its sentences.
            is_here = manifest.starter == starter_files.starter_digest()
            found["starter"] = {"digest": manifest.starter, **(starter_text().matches(tokens) if is_here else {})}
        return found

    def _place(self, row: int) -> dict[str, Any]:
        learned_by = None if self._learned is None else [part for part, rows in self._learned.items() if rows[row]]
        return place_of(self._places.row(row, named=True)) | {"learned_by": learned_by}


class StarterTracer:
    """Traces the sentences of the starter itself, which needs no project."""

    tokeniser = Tokeniser(**TOKENISER)

    def __init__(self, digest: str) -> None:
        self._model = {"digest": digest, "name": starter_files.STARTER, "corpus": None}
        terms = {"licence": None, "credit": starter_files.CREDIT}
        paths = sorted(SENTENCES.glob("*.txt"))
        self._sources = [{"file": _starter_file(path.name), "sha256": sha256_of(path), **terms} for path in paths]

    def trace(self, tokens: list[str]) -> dict[str, Any]:
        return {"model": self._model, "sources": self._sources, **starter_text().matches(tokens)}


@cache
def starter_text() -> TrainingText:
    every, vocabulary = list(lines()), Vocabulary.load(starter_files.MODEL / "vocabulary.parquet")
    sentences = Sentences.of([vocabulary.encode(StarterTracer.tokeniser(line.text)) for line in every])

    def place(row: int) -> dict[str, Any]:
        line = every[row]
        where = {"file": _starter_file(line.file), "line": line.number, "document": None}
        return {"text": line.text, **where, "learned_by": ["starter"]}

    return TrainingText(TextIndex(sentences, len(vocabulary)), vocabulary, place)


def _starter_file(name: str) -> str:
    return f"starter/sentences/{name}"
