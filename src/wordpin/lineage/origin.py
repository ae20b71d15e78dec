"""Gathers where a generator came from, for its manifest, and renders the manifest as a model card."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wordpin.corpus.settings import SPLITS
from wordpin.lineage.git import git_state
from wordpin.lineage.manifest import Manifest
from wordpin.storage import read_json, sha256_of
from wordpin.tables import Table, page

LIBRARIES = ("wordpin", "torch", "numpy", "polars", "pyarrow", "safetensors", "great-expectations", "dvc")
CARD = "README.md"


def origin_of(data: Path, parameters: dict[str, Any]) -> Manifest:
    splits = [f"{folder}/{name}.parquet" for folder in ("splits", "encoded") for name in SPLITS]
    checks = read_json(data / "checks.json")["checks"]
    hashed = {
        "sources": read_json(data / "source.json"),
        "word_vectors": read_json(data / "glove/source.json"),
        "splits": {name: sha256_of(data / name) for name in splits},
        "sentences": read_json(data / "splits/counts.json")["splits"],
        "checks": [{key: check[key] for key in ("name", "passed", "rule", "found")} for check in checks],
        "parameters": parameters,
    }
    libraries = {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}
    return Manifest(hashed, {"commit": None, "modified": None, **git_state(), "libraries": libraries})


def model_card(manifest: Manifest) -> str:
    facts, build, sources = manifest.hashed, manifest.build, manifest.hashed["sources"]

    commit = (
        f"{build['commit']}{', with uncommitted changes' if build['modified'] else ''}" if build["commit"] else "none"
    )
    summary = {
        "Digest": manifest.digest,
        "Sentences": ", ".join(f"{count:,} in {name}" for name, count in facts["sentences"].items()),
        "Lengths": "{} to {} tokens".format(*facts["lengths"]),
        **{f"Label {attribute}": ", ".join(values) for attribute, values in facts["attributes"].items()},
        "Licence of the text": sources["licence"] or "not stated",
        "Credit": sources["credit"] or "not stated",
        "Commit": commit,
        "Libraries": ", ".join(f"{name} {number}" for name, number in build["libraries"].items()),
    }
    hashes = {
        **{f"source/{name}": digest for name, digest in sources["sha256"].items()},
        **facts["splits"],
        **facts["files"],
    }
    checks = [[check["name"], check["rule"], check["found"], check["passed"]] for check in facts["checks"]]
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
