"""The record that is kept of each registered version, in the project and, as a mirror, with its MLflow run.

It holds the version's manifest, `dvc.lock`, `params.yaml` and metrics, and a sample of its held-out sentences.
Reading it needs neither MLflow nor torch.
"""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wordpin.project import VERSIONS
from wordpin.serving.manifest import MANIFEST, Manifest
from wordpin.storage import atomically, read_table, write_table

HELD_OUT, HELD_OUT_SENTENCES = "held_out.parquet", 5000
DECISION = "decision.json"


@dataclass(frozen=True)
class Record:
    corpus: str
    number: int
    root: Path = Path()

    @property
    def folder(self) -> Path:
        return self.root / VERSIONS / self.corpus / str(self.number)

    @property
    def uri(self) -> str:
        return f"models:/{self.corpus}/{self.number}"

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.load(self.folder)

    def held_out(self) -> list[list[str]]:
        return [cased.lower().split(" ") for cased in read_table(self.folder / HELD_OUT)["cased"].to_pylist()]

    def write(self) -> None:
        """From the project as it stands."""
        data, metrics = self.root / "data" / self.corpus, Path("metrics", self.corpus)
        with atomically(self.folder) as partial:
            write_table(partial / HELD_OUT, read_table(data / "splits/dev.parquet", ["cased"])[:HELD_OUT_SENTENCES])
            for source in (data / "generator" / MANIFEST, self.root / "dvc.lock", self.root / "params.yaml"):
                shutil.copyfile(source, partial / source.name)
            if (self.root / metrics).is_dir():
                shutil.copytree(self.root / metrics, partial / metrics)


def local_records(root: Path) -> list[Record]:
    folders = [folder for folder in (root / VERSIONS).glob("*/*") if folder.name.isdecimal()]
    return [Record(corpus, number, root) for corpus, number in sorted((f.parent.name, int(f.name)) for f in folders)]
