"""A generator's folder: all that it needs to write, and none of its training text."""

import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pyarrow import ArrowInvalid
from safetensors import SafetensorError

from wordpin.constraints.base import Scope
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.rare import RareSpans, rare_words
from wordpin.corpus.removed import Removed
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.lineage.ancestor import ancestors_in
from wordpin.lineage.manifest import Manifest, Origin
from wordpin.paths import CorpusPaths
from wordpin.sampling.settings import WritingSettings
from wordpin.storage import read_json, sha256_of
from wordpin.text.forms import is_english
from wordpin.text.rules import TOKENS_VERSION
from wordpin.training.settings import Device
from wordpin.writers.base import Stored, Writer
from wordpin.writers.learned import LEARNED, load_learned
from wordpin.writers.registry import FIRST_WRITER, writer_named
from wordpin.writers.rules import SearchRules
from wordpin.writers.texts import split_rows


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    writer: Writer

    @classmethod
    def load(cls, folder: Path, device: Device = "auto") -> Self:
        manifest = Manifest.load(folder)
        if changed := manifest.changed_files(folder):
            if changed[0].relative_to(folder).as_posix() not in manifest.files:
                raise UserError(f"{changed[0]} was added: the bundle's manifest does not list it. Remove it.")
            raise UserError(f"{changed[0]} is missing or was changed. Restore it, or run `dvc repro`.")
        try:
            return cls(manifest, writer_named(manifest.writer).function("load")(_stored(folder, manifest, device)))
        except (SafetensorError, ArrowInvalid) as error:  # the manifest was changed with the file
            raise UserError(f"A file in {folder} is damaged ({error}). Restore it, or run `dvc repro`.") from error


def _stored(folder: Path, manifest: Manifest, device: Device) -> Stored:
    settings = WritingSettings(**manifest.writing)
    vocabulary = Vocabulary.load(folder / "vocabulary.parquet")
    rules = manifest.rules if manifest.format_version >= 3 else {}
    scope = Scope(
        tokeniser=manifest.tokeniser,
        attributes=manifest.attributes,
        threshold=settings.threshold,
        length_limits=manifest.lengths,
        usual_lengths=(settings.shortest, settings.longest),
        spare_tokens=rules.get("spare_tokens", SearchRules.spare_tokens),
        vocabulary=vocabulary,
        is_english=is_english(vocabulary.ids),
        end_marks=tuple(vocabulary.decode(manifest.end_marks)),
        holds_removed=Removed.load(folder).is_in,
        holds_rare_span=RareSpans.load(folder, vocabulary).is_in,
    )
    return Stored(
        folder=folder,
        files=manifest.files,
        scope=scope,
        end_marks=manifest.end_marks,
        writing=settings,
        parameters=manifest.parameters,
        rules=rules,
        base=dict(manifest.base or {}),
        device=device,
    )


def write_bundle(paths: CorpusPaths, folder: Path, origin: Origin, rules: SearchRules | None = None) -> Manifest:
    """Without `rules`, it gets its writer's usual ones."""
    train, vocabulary = Sentences.load(paths.encoded("train")), Vocabulary.load(paths.vocabulary)
    attributes, limits = read_json(paths.attributes)["attributes"], origin.parameters["sentences"]
    writer = origin.parameters.get("writer", FIRST_WRITER)
    kind = writer_named(writer)
    folder.mkdir()
    shutil.copyfile(paths.vocabulary, folder / "vocabulary.parquet")
    Removed.save(folder, set(Removed.load(paths.splits).keys.tolist()))
    base = kind.function("pack")(paths, folder, train, origin.parameters)
    _save_rare_spans(paths, folder, vocabulary, kind.knows_only_vocabulary)
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    manifest = Manifest(
        **dict(origin),
        corpus=paths.name,
        attributes=attributes,
        label_counts=label_counts(train, attributes),
        lengths=(limits["min_tokens"], limits["max_tokens"]),
        end_marks=train.end_marks(vocabulary),
        writing=origin.parameters["writing"],
        rules=asdict(rules or kind.function("rules")()),
        writer=writer,
        base=base,
        learned={part: int(rows.sum()) for part, rows in load_learned(folder / LEARNED).items()},
        ancestors=ancestors_in(folder / "writer"),
        tokens_version=TOKENS_VERSION,
        files={name: sha256_of(folder / name) for name in files},
    )
    manifest.save(folder)
    return manifest


def _save_rare_spans(paths: CorpusPaths, folder: Path, vocabulary: Vocabulary, knows_only_vocabulary: bool) -> None:
    """A hash confirms a guess, so the bundle gets only those of the spans that its writer may have learned."""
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
