"""A generator's folder: all that it needs to write, and none of its training text."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.writer import Writer
from wordpin.sampling.components import GibbsModels, load_discriminators
from wordpin.sampling.habits import Habits
from wordpin.sampling.marks import end_marks_of, word_mask
from wordpin.sampling.search import Author
from wordpin.sampling.settings import WritingSettings
from wordpin.serving.description import DESCRIPTION, changed_files, digest_of, read_description
from wordpin.storage import read_json, sha256_of, write_json


@dataclass(frozen=True)
class Bundle:
    corpus: str
    digest: str
    attributes: dict[str, list[str]]
    author: Author

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = read_description(folder)
        if changed := changed_files(folder, description):
            raise UserError(f"{folder / changed[0]} is missing or was changed. Restore it, or run `dvc repro`.")
        gibbs = GibbsModels(
            LanguageModel.load(folder / "lm"),
            CandidateGenerator.load(folder / "candidates"),
            load_discriminators(folder / "discriminators"),
        )
        author = Author(
            Writer.load(folder / "writer"),
            gibbs,
            Vocabulary.load(folder / "vocabulary.parquet"),
            Habits.load(folder / "habits.safetensors"),
            description["end_marks"],
            (description["min_tokens"], description["max_tokens"]),
            WritingSettings(**description["writing"]),
        )
        return cls(description["corpus"], digest_of(folder), description["attributes"], author)


def write_bundle(data: Path, folder: Path, settings: WritingSettings, min_tokens: int, max_tokens: int) -> None:
    """From a corpus's folder under data/. The description lists each file's hash, so its own hash names the model."""
    models = {"writer": data / "writer"} | {
        n: data / "gibbs/models" / n for n in ("lm", "candidates", "discriminators")
    }
    shutil.rmtree(folder, ignore_errors=True)
    for name, source in models.items():
        shutil.copytree(
            source, folder / name, ignore=shutil.ignore_patterns("history.json"), copy_function=shutil.copyfile
        )
    shutil.copyfile(data / "vocabulary/vocabulary.parquet", folder / "vocabulary.parquet")
    train, vocabulary = Sentences.load(data / "encoded/train.parquet"), Vocabulary.load(folder / "vocabulary.parquet")
    Habits.of(train, word_mask(vocabulary), max_tokens).save(folder / "habits.safetensors")
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    description = {
        "corpus": data.name,
        "attributes": read_json(data / "encoded/attributes.json")["attributes"],
        "min_tokens": min_tokens,
        "max_tokens": max_tokens,
        "end_marks": end_marks_of(train, vocabulary),
        "writing": asdict(settings),
        "files": {name: sha256_of(folder / name) for name in files},
    }
    write_json(folder / DESCRIPTION, description)
