"""Writes and loads a bundle: the folder that holds a generator's weights, its vocabulary and its manifest."""

import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from pyarrow import ArrowInvalid
from safetensors import SafetensorError

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.label_words import LabelWords, save_label_words
from wordpin.corpus.rare import RareSpans, rare_words
from wordpin.corpus.removed import Removed
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.generation.constraints.base import ModelInfo
from wordpin.generation.origin import CRITIC
from wordpin.generation.writers.base import BundleContents, Writer
from wordpin.generation.writers.bundling import load_writer, pack_writer
from wordpin.generation.writers.registry import writer_named
from wordpin.generation.writers.rules import STARTER_RULES, SearchRules
from wordpin.generation.writers.texts import split_rows
from wordpin.inference.labels.classifier import facts_in
from wordpin.lineage.descent import ancestors_in, starter_in
from wordpin.lineage.learned import LEARNED, load_learned
from wordpin.lineage.manifest import FIRST_WRITER, Base, DataCheck, Manifest, Origin
from wordpin.models.sampling.settings import WritingSettings
from wordpin.models.training.label_scores import least_accuracy
from wordpin.models.training.settings import Device
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json, sha256_of
from wordpin.text.forms import is_english
from wordpin.text.rules import TOKENS_VERSION


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    writer: Writer

    @classmethod
    def load(cls, folder: Path, device: Device = "auto") -> Self:
        """Loads a bundle after checking its files against the manifest. Raises UserError if any has changed."""
        manifest = Manifest.load(folder)
        if changed := manifest.changed_files(folder):
            if changed[0].relative_to(folder).as_posix() not in manifest.files:
                raise UserError(f"{changed[0]} was added: the bundle's manifest does not list it. Remove it.")
            raise UserError(f"{changed[0]} is missing or was changed. Restore it, or run `dvc repro`.")
        writer_named(manifest.writer)  # raises UserError for a writer that only a later release has
        try:
            return cls(manifest, load_writer(manifest.writer, _contents(folder, manifest, device)))
        except (SafetensorError, ArrowInvalid) as error:  # the manifest was changed with the file
            raise UserError(f"A file in {folder} is damaged ({error}). Restore it, or run `dvc repro`.") from error


def _contents(folder: Path, manifest: Manifest, device: Device) -> BundleContents:
    settings = WritingSettings(**manifest.writing)
    vocabulary = Vocabulary.load(folder / "vocabulary.parquet")
    rules = manifest.rules if manifest.format_version >= 3 else {}
    info = ModelInfo(
        tokeniser=manifest.tokeniser,
        attributes=manifest.attributes,
        threshold=settings.threshold,
        label_words=LabelWords.load(folder, manifest.attributes),
        length_limits=manifest.lengths,
        usual_lengths=(settings.shortest, settings.longest),
        spare_tokens=rules.get("spare_tokens", SearchRules.spare_tokens),
        vocabulary=vocabulary,
        is_english=is_english(vocabulary.ids),
        end_marks=tuple(vocabulary.decode(manifest.end_marks)),
        holds_removed=Removed.load(folder).is_in,
        holds_rare_span=RareSpans.load(folder, vocabulary).is_in,
    )
    return BundleContents(
        folder=folder,
        files=manifest.files,
        info=info,
        end_marks=manifest.end_marks,
        writing=settings,
        parameters=manifest.parameters,
        rules=rules,
        base=dict(manifest.base or {}),
        device=device,
    )


def write_bundle(paths: CorpusPaths, folder: Path, origin: Origin, rules: SearchRules | None = None) -> Manifest:
    """Packs a corpus's trained writer into a new folder, and returns its manifest. `rules` defaults to the writer's."""
    train, vocabulary = Sentences.load(paths.encoded("train")), Vocabulary.load(paths.vocabulary)
    attributes, limits = read_json(paths.attributes)["attributes"], origin.parameters["sentences"]
    writer = origin.parameters.get("writer", FIRST_WRITER)
    kind = writer_named(writer)
    folder.mkdir()
    shutil.copyfile(paths.vocabulary, folder / "vocabulary.parquet")
    Removed.save(folder, set(Removed.load(paths.splits).keys.tolist()))
    base = pack_writer(writer, paths, folder, train, origin.parameters)
    _save_rare_spans(paths, folder, vocabulary, kind.knows_only_vocabulary)
    save_label_words(folder, paths.writer, train, vocabulary)
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    starter = starter_in(folder / "writer")
    named: dict[str, Any] = {"starter": starter} if starter else {}
    if facts := facts_in(folder / "writer"):
        min_gain = origin.parameters.get("checks", {}).get("min_label_gain", 0)
        checks = [_label_check(name, scores, min_gain) for name, scores in facts["attributes"].items()]
        named |= {"embedding": Base(**facts["embedding"]), "checks": [*origin.checks, *checks]}
    if (selection := folder / "writer/selection.json").exists() and read_json(selection)["critic"]:
        named["critic"] = CRITIC
    manifest = Manifest(
        **dict(origin) | named,
        corpus=paths.name,
        attributes=attributes,
        label_counts=label_counts(train, attributes),
        lengths=(limits["min_tokens"], limits["max_tokens"]),
        end_marks=train.end_marks(vocabulary),
        writing=origin.parameters["writing"],
        rules=asdict(rules or (STARTER_RULES if starter else kind.rules)),
        writer=writer,
        base=Base(**base) if base else None,
        learned={part: int(rows.sum()) for part, rows in load_learned(folder / LEARNED).items()},
        ancestors=ancestors_in(folder / "writer"),
        tokens_version=TOKENS_VERSION,
        files={name: sha256_of(folder / name) for name in files},
    )
    manifest.save(folder)
    return manifest


def _label_check(attribute: str, scores: dict[str, Any], min_gain: float) -> DataCheck:
    least = least_accuracy(len(scores["values"]), min_gain)
    return DataCheck(
        name=f"{attribute}_predictable",
        passed=not min_gain or scores["accuracy"] >= least,
        rule=f"a balanced accuracy of at least {least:.3g} from the classifier of {attribute}",
        found=f"{scores['accuracy']:.3g}, in cross-validation on {scores['sentences']:,} sentences",
    )


def _save_rare_spans(paths: CorpusPaths, folder: Path, vocabulary: Vocabulary, knows_only_vocabulary: bool) -> None:
    """Saves hashes of the rare spans that the writer may have learned.

    Other spans are left out, since anyone who has the bundle can use a hash to confirm a guess.
    """
    parts = [rows for part, rows in load_learned(folder / LEARNED).items() if part != "discriminators"]
    cased = split_rows(paths, "train", "cased", len(parts[0])).filter(np.any(parts, axis=0))
    sentences: Iterable[list[str]] = (text.lower().split(" ") for text in cased.to_pylist())
    if knows_only_vocabulary:
        sentences = (vocabulary.decode(vocabulary.encode(tokens)) for tokens in sentences)
    RareSpans.save(folder, sentences, rare_words(paths.split("train")), vocabulary)


def label_counts(sentences: Sentences, attributes: dict[str, list[str]]) -> dict[str, dict[str, int]]:
    return {
        attribute: {value: int((sentences.labels[attribute] == index).sum()) for index, value in enumerate(values)}
        for attribute, values in attributes.items()
    }
