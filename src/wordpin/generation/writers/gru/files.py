"""Packs the word-level writer into a bundle, and loads it from one."""

from pathlib import Path
from typing import Any

import numpy as np

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.base import BundleContents, copy_model
from wordpin.generation.writers.gru.drafting import GruParts
from wordpin.generation.writers.gru.names import find_names
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.statistics import CorpusStatistics
from wordpin.generation.writers.gru.writer import GruWriter
from wordpin.generation.writers.rules import GruRules
from wordpin.lineage.learned import LEARNED, discriminators_rows, save_learned
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.sampling.components import GibbsModels, load_discriminators
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json, read_table, write_json

STATISTICS = "habits.safetensors"


def pack(paths: CorpusPaths, folder: Path, train: Sentences, parameters: dict[str, Any]) -> None:
    copy_model(paths.writer, folder / "writer")
    for name in ("lm", "candidates", "discriminators"):
        copy_model(paths.gibbs_model(name), folder / name)
    vocabulary = Vocabulary.load(paths.vocabulary)
    CorpusStatistics.of(train, vocabulary.is_word, parameters["sentences"]["max_tokens"]).save(folder / STATISTICS)
    cased = read_table(paths.split("train"), ["cased"])["cased"].to_pylist()
    write_json(folder / "names.json", {"names": find_names(cased, train, vocabulary)})
    save_learned(folder / LEARNED, _learned(train, parameters), len(train))


def _learned(train: Sentences, parameters: dict[str, Any]) -> dict[str, Ints]:
    """Returns the rows of the train split that each network was trained on, which are always its first rows."""

    def limit(recipe: dict[str, Any]) -> int | None:
        return recipe.get("training", {}).get("sentences")

    rows = {"writer": np.arange(len(train))[: limit(parameters)]}
    for name in ("lm", "candidates"):
        rows[name] = np.arange(len(train))[: limit(parameters.get(name, {}))]
    return rows | discriminators_rows(train, parameters)


def load(contents: BundleContents) -> GruWriter:
    """Loads the writer. It always runs on the CPU, whatever device is asked for."""
    folder = contents.folder
    gibbs = GibbsModels(
        LanguageModel.load(folder / "lm"),
        CandidateGenerator.load(folder / "candidates"),
        load_discriminators(folder / "discriminators"),
    )
    parts = GruParts(
        WriterNetwork.load(folder / "writer"),
        gibbs,
        contents.info.vocabulary,
        CorpusStatistics.load(folder / STATISTICS),
        read_json(folder / "names.json")["names"],
        contents.end_marks,
        contents.writing,
        GruRules(**contents.rules),
    )
    return GruWriter(parts, contents.info)
