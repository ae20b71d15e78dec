"""Where things are in a project's folder. No other module builds a path under data/ or metrics/."""

from dataclasses import dataclass
from pathlib import Path

from wordpin.errors import UserError

STATE = Path(".wordpin")  # what a project keeps outside git and DVC
CHAMPIONS, CHECKPOINTS, VERSIONS = (STATE / name for name in ("champions", "checkpoints", "versions"))


@dataclass(frozen=True)
class CorpusPaths:
    """One corpus's files. dvc.yaml names the same paths."""

    name: str
    root: Path = Path()

    @property
    def data(self) -> Path:
        return self.root / "data" / self.name

    @property
    def metrics(self) -> Path:
        return self.root / "metrics" / self.name

    @property
    def source_record(self) -> Path:
        return self.data / "source.json"

    @property
    def glove_record(self) -> Path:
        return self.data / "glove/source.json"

    def split(self, name: str) -> Path:
        return self.data / f"splits/{name}.parquet"

    @property
    def split_counts(self) -> Path:
        return self.data / "splits/counts.json"

    @property
    def vocabulary(self) -> Path:
        return self.data / "vocabulary/vocabulary.parquet"

    @property
    def checks(self) -> Path:
        return self.data / "checks.json"

    def encoded(self, split: str) -> Path:
        return self.data / f"encoded/{split}.parquet"

    @property
    def attributes(self) -> Path:
        return self.data / "encoded/attributes.json"

    def gibbs_model(self, component: str) -> Path:
        return self.data / "gibbs/models" / component

    @property
    def writer(self) -> Path:
        return self.data / "writer"

    @property
    def generator(self) -> Path:
        return self.data / "generator"

    @property
    def generated(self) -> Path:
        return self.data / "generated.json"


def find_project() -> Path | None:
    """The current folder, or the nearest above it, that holds a pipeline."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((folder for folder in folders if (folder / "dvc.yaml").is_file()), None)


def project_root() -> Path:
    if root := find_project():
        return root
    raise UserError("This folder is not in a wordpin project. Change to one, or make one with `wordpin init`.")


def served_model(corpus: str | None) -> Path:
    """The corpus's champion once retraining has chosen one, and until then what the pipeline last built."""
    root = find_project() or Path.cwd()
    built = {path.parent.name: path for path in sorted(root.glob("data/*/generator"))}
    champions = {path.name: path for path in sorted((root / CHAMPIONS).glob("[!.]*"))}
    models = built | champions
    if not models:
        raise UserError("There is no generator here yet. Run `dvc repro` in a project, or give --model.")
    if corpus is None and len(models) == 1:
        return next(iter(models.values()))
    if corpus not in models:
        problem = f"There is no generator for {corpus!r}" if corpus else "This project has several generators"
        raise UserError(f"{problem}. Give --corpus with one of: {', '.join(models)}.")
    return models[corpus]
