"""The record that is kept of each registered version, in the project and, as a mirror, with its MLflow run.

It holds the version's manifest, `dvc.lock`, `params.yaml` and metrics. The project's own copy also has a sample of its
held-out sentences, which is never sent to MLflow.
Reading it needs neither MLflow nor torch.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordpin.errors import UserError
from wordpin.lineage.manifest import MANIFEST, Manifest
from wordpin.paths import VERSIONS, CorpusPaths
from wordpin.storage import atomically, read_json, read_table, sha256_of, write_bytes, write_json, write_table

HELD_OUT, HELD_OUT_SENTENCES = "held_out.parquet", 5000
DECISION, OVERRULED, HASHES = "decision.json", "overruled.json", "sha256.json"


@dataclass(frozen=True)
class VersionRecord:
    corpus: str
    name: str  # the version's number; "former-" and a digest for a version of a registry that was replaced
    root: Path = Path()

    @property
    def folder(self) -> Path:
        return self.root / VERSIONS / self.corpus / self.name

    @property
    def uri(self) -> str:
        return f"models:/{self.corpus}/{self.name}"

    @property
    def manifest(self) -> Manifest:
        return Manifest.load(self.folder)

    @property
    def decision(self) -> dict[str, Any]:
        """Returns the gate's decision, which is empty until the gate has judged this version."""
        return read_json(self.folder / DECISION) if (self.folder / DECISION).exists() else {}

    def restore_ancestor(self) -> None:
        """Makes the workspace name the same warm-start ancestor as this version did, or none if it had none."""
        kept, named = (CorpusPaths(self.corpus, root).ancestor for root in (self.folder, self.root))
        if kept.exists():
            write_bytes(named, kept.read_bytes())
        else:
            named.unlink(missing_ok=True)

    def changed_files(self) -> list[Path]:
        hashes = read_json(self.folder / HASHES)["sha256"] if (self.folder / HASHES).exists() else {HASHES: None}
        found = _hashes(self.folder)
        names = [name for name in hashes | found if name != HELD_OUT or (name in hashes and name in found)]
        return [self.folder / name for name in names if hashes.get(name, "") != found.get(name, "absent")]

    def write(self, decision: dict[str, Any] | None = None) -> None:
        """Copies the record's files from the workspace."""
        paths = CorpusPaths(self.corpus, self.root)
        with self.replaced(Manifest.load(paths.generator).digest) as partial:
            write_table(partial / HELD_OUT, read_table(paths.split("dev"), ["cased"])[:HELD_OUT_SENTENCES])
            for source in (paths.generator / MANIFEST, self.root / "dvc.lock", self.root / "params.yaml"):
                shutil.copyfile(source, partial / source.name)
            if paths.metrics.is_dir():
                shutil.copytree(paths.metrics, CorpusPaths(self.corpus, partial).metrics)
            if decision:
                write_json(partial / DECISION, decision)
            write_json(partial / HASHES, {"sha256": _hashes(partial)})

    def add_overruling(self, entry: dict[str, Any]) -> None:
        """Records that someone served this version in spite of the gate. The gate's decision is kept."""
        if changed := self.changed_files():  # new hashes must not cover up an edit
            raise UserError(f"{changed[0]} was changed. Delete {self.folder}, to fetch it again from MLflow.")
        with atomically(self.folder) as partial:
            path = shutil.copytree(self.folder, partial) / OVERRULED
            write_json(path, {"entries": [*(read_json(path)["entries"] if path.exists() else []), entry]})
            write_json(partial / HASHES, {"sha256": _hashes(partial)})

    @contextmanager
    def replaced(self, digest: str) -> Iterator[Path]:
        """Keeps another model's record with this number under a new name: a new registry counts from 1 again."""
        with atomically(self.folder) as partial:
            yield partial
            if self.folder.exists() and (other := self.manifest.digest) != digest:
                with atomically(self.folder.with_name(f"former-{other[:16]}")) as former:
                    shutil.copytree(self.folder, former)
            elif (self.folder / HELD_OUT).exists() and not (partial / HELD_OUT).exists():
                shutil.copyfile(self.folder / HELD_OUT, partial / HELD_OUT)


def held_out_of(path: Path) -> list[list[str]]:
    """Returns the tokens of the held-out sample in a record's file, or of the same sample of a split."""
    return [cased.split(" ") for cased in read_table(path, ["cased"])["cased"][:HELD_OUT_SENTENCES].to_pylist()]


def local_records(root: Path) -> list[VersionRecord]:
    """Returns the project's records: the numbered ones first, from the oldest."""
    folders = sorted((root / VERSIONS).glob("*/[!.]*"), key=lambda f: (f.parent.name, len(f.name), f.name))
    return [VersionRecord(folder.parent.name, folder.name, root) for folder in folders]


def _hashes(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != HASHES)
    return {path.relative_to(folder).as_posix(): sha256_of(path) for path in files}
