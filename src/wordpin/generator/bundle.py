"""A generator's folder: all that it needs to write, and none of its training text."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.lineage.manifest import Manifest
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.sampling.components import GibbsModels, load_discriminators
from wordpin.sampling.settings import WritingSettings
from wordpin.storage import read_json, read_table, sha256_of, write_json
from wordpin.writers.gru.marks import end_marks_of, word_mask
from wordpin.writers.gru.names import find_names
from wordpin.writers.gru.network import WriterNetwork
from wordpin.writers.gru.search import Author
from wordpin.writers.gru.statistics import CorpusStatistics


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    digest: str
    attributes: dict[str, list[str]]
    author: Author
    names: dict[str, str]

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = Manifest.load(folder)
        if changed := manifest.changed_files(folder):
            raise UserError(f"{changed[0]} is missing or was changed. Restore it, or run `dvc repro`.")
        gibbs = GibbsModels(
            LanguageModel.load(folder / "lm"),
            CandidateGenerator.load(folder / "candidates"),
            load_discriminators(folder / "discriminators"),
        )
        author = Author(
            WriterNetwork.load(folder / "writer"),
            gibbs,
            Vocabulary.load(folder / "vocabulary.parquet"),
            CorpusStatistics.load(folder / "habits.safetensors"),
            manifest.hashed["end_marks"],
            tuple(manifest.hashed["lengths"]),
            WritingSettings(**manifest.hashed["writing"]),
        )
        return cls(
            manifest, manifest.digest, manifest.hashed["attributes"], author, read_json(folder / "names.json")["names"]
        )


def write_bundle(
    data: Path, folder: Path, settings: WritingSettings, lengths: tuple[int, int], origin: Manifest
) -> Manifest:
    """From a corpus's folder under data/. The manifest is `origin` with the bundle's own facts added."""
    models = {name: data / "gibbs/models" / name for name in ("lm", "candidates", "discriminators")}
    for name, source in {"writer": data / "writer", **models}.items():
        without_history = shutil.ignore_patterns("history.json")
        shutil.copytree(source, folder / name, ignore=without_history, copy_function=shutil.copyfile)
    shutil.copyfile(data / "vocabulary/vocabulary.parquet", folder / "vocabulary.parquet")
    train, vocabulary = Sentences.load(data / "encoded/train.parquet"), Vocabulary.load(folder / "vocabulary.parquet")
    CorpusStatistics.of(train, word_mask(vocabulary), lengths[1]).save(folder / "habits.safetensors")
    cased = read_table(data / "splits/train.parquet", ["cased"])["cased"].to_pylist()
    write_json(folder / "names.json", {"names": find_names(cased, train, vocabulary)})
    attributes = read_json(data / "encoded/attributes.json")["attributes"]
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    own = {
        "corpus": data.name,
        "attributes": attributes,
        "label_counts": label_counts(train, attributes),
        "lengths": lengths,
        "end_marks": end_marks_of(train, vocabulary),
        "writing": asdict(settings),
        "files": {name: sha256_of(folder / name) for name in files},
    }
    manifest = Manifest(own | origin.hashed, origin.build)
    manifest.save(folder)
    return manifest


def label_counts(sentences: Sentences, attributes: dict[str, list[str]]) -> dict[str, dict[str, int]]:
    return {
        attribute: {value: int((sentences.labels[attribute] == index).sum()) for index, value in enumerate(values)}
        for attribute, values in attributes.items()
    }
