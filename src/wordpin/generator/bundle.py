"""A generator's folder: all that it needs to write, and none of its training text."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from pyarrow import ArrowInvalid
from safetensors import SafetensorError

from wordpin.constraints.base import Scope
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.removed import Removed
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.lineage.manifest import Base, Manifest, Origin
from wordpin.paths import CorpusPaths
from wordpin.sampling.settings import WritingSettings
from wordpin.storage import read_json, sha256_of
from wordpin.text.rules import TOKENS_VERSION
from wordpin.writers.base import Writer
from wordpin.writers.gru.writer import GruWriter
from wordpin.writers.pretrained.base_model import BaseFiles, same_base
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.rules import GruRules, PretrainedRules, SearchRules

EMBEDDED_BASE = "base"


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    writer: Writer
    rules: SearchRules
    base_folder: Path | None = None  # of a pretrained writer's base model, as it is

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = Manifest.load(folder)
        if changed := manifest.changed_files(folder):
            raise UserError(f"{changed[0]} is missing or was changed. Restore it, or run `dvc repro`.")
        try:
            return cls._opened(folder, manifest)
        except (SafetensorError, ArrowInvalid) as error:  # the manifest was changed with the file
            raise UserError(f"A file in {folder} is damaged ({error}). Restore it, or run `dvc repro`.") from error

    @classmethod
    def _opened(cls, folder: Path, manifest: Manifest) -> Self:
        settings, rules = WritingSettings(**manifest.writing), _rules_of(manifest.writer, manifest.rules)
        scope = Scope(
            tokeniser=manifest.tokeniser,
            attributes=manifest.attributes,
            threshold=settings.threshold,
            length_limits=manifest.lengths,
            usual_lengths=(settings.shortest, settings.longest),
            spare_tokens=rules.spare_tokens,
            holds_removed=Removed.load(folder).is_in,
        )
        if isinstance(rules, GruRules):
            return cls(manifest, GruWriter.load(folder, scope, manifest.end_marks, settings, rules), rules)
        from wordpin.writers.pretrained.writer import PretrainedWriter  # transformers takes seconds to import

        assert manifest.base
        own, embedded = PretrainedWriting(**manifest.parameters["pretrained"]["writing"]), folder / EMBEDDED_BASE
        base = (
            BaseFiles(**dict(manifest.base), folder=embedded) if embedded.is_dir() else same_base(**dict(manifest.base))
        )
        writer = PretrainedWriter.load(base, folder, scope, bool(manifest.end_marks), settings.kept, own, rules)
        return cls(manifest, writer, rules, base.folder)


def _rules_of(writer: str, stored: dict[str, Any]) -> GruRules | PretrainedRules:
    return GruRules(**stored) if writer == "gru" else PretrainedRules(**stored)


def write_bundle(paths: CorpusPaths, folder: Path, origin: Origin) -> Manifest:
    train, vocabulary = Sentences.load(paths.encoded("train")), Vocabulary.load(paths.vocabulary)
    attributes, limits = read_json(paths.attributes)["attributes"], origin.parameters["sentences"]
    folder.mkdir()
    shutil.copyfile(paths.vocabulary, folder / "vocabulary.parquet")
    Removed.save(folder, set(Removed.load(paths.splits).keys.tolist()))
    base, writer = None, origin.parameters.get("writer", "gru")
    if writer == "gru":
        GruWriter.pack(paths, folder, train, limits["max_tokens"])
    else:
        from wordpin.writers.pretrained.writer import PretrainedWriter

        PretrainedWriter.pack(paths, folder, train)
        base = Base(**read_json(paths.writer / "model.json")["base"])
        if origin.parameters["pretrained"]["embed_base"]:
            same_base(**dict(base)).copy_to(folder / EMBEDDED_BASE)
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    manifest = Manifest(
        **dict(origin),
        corpus=paths.name,
        attributes=attributes,
        label_counts=label_counts(train, attributes),
        lengths=(limits["min_tokens"], limits["max_tokens"]),
        end_marks=train.end_marks(vocabulary),
        writing=origin.parameters["writing"],
        rules=asdict(_rules_of(writer, {})),
        writer=writer,
        base=base,
        tokens_version=TOKENS_VERSION,
        files={name: sha256_of(folder / name) for name in files},
    )
    manifest.save(folder)
    return manifest


def label_counts(sentences: Sentences, attributes: dict[str, list[str]]) -> dict[str, dict[str, int]]:
    return {
        attribute: {value: int((sentences.labels[attribute] == index).sum()) for index, value in enumerate(values)}
        for attribute, values in attributes.items()
    }
