"""A generator's folder: all that it needs to write, and none of its training text."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from wordpin.constraints.base import Scope
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.lineage.manifest import Manifest, Origin
from wordpin.paths import CorpusPaths
from wordpin.sampling.settings import WritingSettings
from wordpin.storage import read_json, sha256_of
from wordpin.text.marks import END_MARKS
from wordpin.writers.base import Writer
from wordpin.writers.gru.writer import GruWriter
from wordpin.writers.rules import GruRules, SearchRules

ENDING_IN_MARKS = 0.3  # with a smaller share, as in headlines, a corpus's sentences are taken to end in words


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    writer: Writer
    rules: SearchRules

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = Manifest.load(folder)
        if changed := manifest.changed_files(folder):
            raise UserError(f"{changed[0]} is missing or was changed. Restore it, or run `dvc repro`.")
        settings, rules = WritingSettings(**manifest.writing), GruRules(**manifest.rules)
        scope = Scope(
            tokeniser=manifest.tokeniser,
            attributes=manifest.attributes,
            threshold=settings.threshold,
            length_limits=manifest.lengths,
            usual_lengths=(settings.shortest, settings.longest),
            spare_tokens=rules.spare_tokens,
        )
        return cls(manifest, GruWriter.load(folder, scope, manifest.end_marks, settings, rules), rules)


def write_bundle(paths: CorpusPaths, folder: Path, origin: Origin) -> Manifest:
    train, vocabulary = Sentences.load(paths.encoded("train")), Vocabulary.load(paths.vocabulary)
    attributes, limits = read_json(paths.attributes)["attributes"], origin.parameters["sentences"]
    folder.mkdir()
    shutil.copyfile(paths.vocabulary, folder / "vocabulary.parquet")
    GruWriter.pack(paths, folder, train, limits["max_tokens"])
    end_marks = vocabulary.known(END_MARKS)
    ends_in_marks = np.isin(train.tokens[train.starts + train.lengths - 1], end_marks).mean() > ENDING_IN_MARKS
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    manifest = Manifest(
        **dict(origin),
        corpus=paths.name,
        attributes=attributes,
        label_counts=label_counts(train, attributes),
        lengths=(limits["min_tokens"], limits["max_tokens"]),
        end_marks=end_marks if ends_in_marks else [],
        writing=origin.parameters["writing"],
        rules=asdict(GruRules()),
        files={name: sha256_of(folder / name) for name in files},
    )
    manifest.save(folder)
    return manifest


def label_counts(sentences: Sentences, attributes: dict[str, list[str]]) -> dict[str, dict[str, int]]:
    return {
        attribute: {value: int((sentences.labels[attribute] == index).sum()) for index, value in enumerate(values)}
        for attribute, values in attributes.items()
    }
