"""Collects a generator's provenance for its manifest, and renders the manifest as a model card."""

import platform
from importlib.metadata import version
from typing import Any

from wordpin.corpus.settings import SPLITS
from wordpin.generation.writers.registry import writer_named
from wordpin.inference.critic import files as critic
from wordpin.lineage.git import git_state
from wordpin.lineage.manifest import Base, Build, DataCheck, Manifest, Origin, Source
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json, sha256_of
from wordpin.tables import Table, page
from wordpin.version import __version__

NO_SOURCE = Source(sha256={}, licence=None, credit=None)
CRITIC = Base(name=critic.ENCODER, revision=critic.REVISION, sha256=critic.ENCODER_FILES, licence=critic.LICENCE)
UNRECORDED, SHOWN_FILES = "not recorded; see its model card", 5
LIBRARIES = (
    "torch",
    "numpy",
    "polars",
    "pyarrow",
    "safetensors",
    "transformers",
    "peft",
    "great-expectations",
    "dvc",
)


def origin_of(paths: CorpusPaths, parameters: dict[str, Any]) -> Origin:
    splits = [path_of(name) for path_of in (paths.split, paths.encoded) for name in SPLITS]
    checks = read_json(paths.checks)["checks"]
    libraries = {"python": platform.python_version(), "wordpin": __version__}
    libraries |= {name: version(name) for name in LIBRARIES}
    return Origin(
        sources=Source(**read_json(paths.source_record)),
        word_vectors=Source(**read_json(paths.glove_record)) if parameters["vocabulary"]["glove"] else NO_SOURCE,
        splits={path.relative_to(paths.data).as_posix(): sha256_of(path) for path in splits},
        sentences=read_json(paths.split_counts)["splits"],
        checks=[DataCheck(**{key: check[key] for key in DataCheck.model_fields}) for check in checks],
        parameters=parameters,
        build=Build(**git_state(), libraries=libraries),
    )


def writer_facts(manifest: Manifest) -> dict[str, str]:
    """Returns the rows about the writer that the model card and the report both show."""
    facts = {"Writer": writer_named(manifest.writer).description}
    facts |= _pretrained_parts(manifest)
    if manifest.ancestors:
        facts["Ancestors, latest first"] = ", ".join(digest[:12] for digest in manifest.ancestors)
    learned = ", ".join(f"{part} {count:,}" for part, count in manifest.learned.items())
    names = [name.rpartition("/")[2] for name in manifest.sources.sha256]
    more = f" and {len(names) - SHOWN_FILES:,} more files" if len(names) > SHOWN_FILES else ""
    return facts | {
        "Corpus": ", ".join(names[:SHOWN_FILES]) + more,
        "Credit for the corpus": manifest.sources.credit or "not stated",
        "Licence of the corpus": manifest.sources.licence or "not stated",
        "Sentences learned from": learned or "not recorded by the release that built it; it may be a part of train",
        "Sentences in the splits": ", ".join(f"{name} {count:,}" for name, count in manifest.sentences.items()),
    }


def _pretrained_parts(manifest: Manifest) -> dict[str, str]:
    """Returns the name, revision and licence of each model that the generator takes from elsewhere."""
    facts, read = dict[str, str](), manifest.parameters.get("read", {})
    if base := manifest.base:
        facts |= {"Base model": _named(base), "Licence of the base model": base.licence or UNRECORDED}
    if manifest.starter:
        facts["Starter"] = (
            f"{manifest.starter[:12]}: adapters that are part of wordpin, tuned on its model-written sentences"
        )
    if own := manifest.embedding:
        facts["Label classifier"] = (
            f"The discriminators below. They read {_named(own)}, licence {own.licence or UNRECORDED}"
        )
    if manifest.critic or read.get("language", "en") == "en":
        own, chose = (
            manifest.critic or CRITIC,
            " It chose the sentences that the writer learned." * bool(manifest.critic),
        )
        facts["Critic"] = (
            f"{_named(own)}, licence {own.licence}, with heads that are part of wordpin and were fitted to "
            "model-labelled grades. Unless it is switched off, it scores every English sentence for sense, and ranks "
            f"and repairs drafts.{chose}"
        )
    if (vectors := manifest.word_vectors).sha256:
        facts["Word vectors"] = f"{', '.join(vectors.sha256)}, licence {vectors.licence or 'not stated'}"
    if name := read.get("personal_names"):
        facts["Name recogniser"] = f"{name}, which screened the corpus. Its licence is {UNRECORDED}"
    return facts


def _named(model: Base) -> str:
    return f"{model.name} at revision {model.revision}" if model.revision else f"the folder {model.name}"


def model_card(manifest: Manifest) -> str:
    build, sources = manifest.build, manifest.sources
    commit = f"{build.commit}{', with uncommitted changes' if build.modified else ''}" if build.commit else "none"
    summary = {
        "Digest": manifest.digest,
        **writer_facts(manifest),
        "Lengths": "{} to {} tokens".format(*manifest.lengths),
        **{f"Label {attribute}": ", ".join(values) for attribute, values in manifest.attributes.items()},
        "Commit": commit,
        "Libraries": ", ".join(f"{name} {number}" for name, number in build.libraries.items()),
    }
    hashes = {
        **{f"source/{name}": digest for name, digest in sources.sha256.items()},
        **{f"base model/{name}": digest for name, digest in (manifest.base.sha256 if manifest.base else {}).items()},
        **manifest.splits,
        **manifest.files,
    }
    checks = [[check.name, check.rule, check.found, check.passed] for check in manifest.checks]
    heading = (
        f"Sentence generator for {manifest.corpus}\n\n"
        "It writes example sentences with given words, positions, length and labels: `wordpin generate --model "
        "FOLDER`. It is a small model. Its sentences can be ungrammatical, untrue or offensive, and can repeat "
        "phrases and names from its training text. manifest.json has every setting."
    )
    tables = [
        Table("Summary", ["", ""], list(summary.items())),
        Table("Data checks", ["check", "expected", "found", "passed"], checks),
        Table("Files", ["file", "SHA-256"], list(hashes.items())),
    ]
    return page(heading, tables)
