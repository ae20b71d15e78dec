"""Where things are in a project's folder. No other module builds a path under data/ or metrics/."""

from dataclasses import dataclass
from pathlib import Path

from wordpin.errors import UserError

PACKAGE = Path(__file__).resolve().parent
# The files that a new project gets are the repository's own. A wheel carries a copy of them.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]

PARAMS, GRAPH, LOCK = Path("params.yaml"), Path("dvc.yaml"), Path("dvc.lock")
DATA = Path("data")
METRICS = Path("metrics")
RATINGS = Path("ratings")
REMOVALS = Path("removals")
POINTERS = Path("versions")  # they keep each version's data visible to DVC
TIMINGS = Path("timings")
PLANS = DATA / ".plan"
PLAN = "plan"  # the stage that writes them
STATE = Path(".wordpin")  # what a project keeps outside git and DVC
CHAMPIONS = STATE / "champions"
CHECKPOINTS = STATE / "checkpoints"
NAMES = STATE / "names"  # which sentences name a person, by their hashes
VERSIONS = STATE / "versions"
BEFORE_EXPERIMENT = STATE / "before-experiment"  # copies of the generators that `dvc exp run` has replaced
EXPORTED = STATE / "openlineage.json"  # when each run was first exported
WORKER = STATE / "worker"  # marks a worker's clone, and holds the name that a deployment's workers share
# What the pipeline, git, DVC and MLflow keep in a project's folder.
PROJECT_FILES: tuple[Path | str, ...] = (
    *(DATA, METRICS, RATINGS, REMOVALS, POINTERS, TIMINGS, STATE, PARAMS, GRAPH, LOCK, "stages", "flows"),
    *(".dvcignore", ".gitignore", ".gitattributes", "mlruns", "mlflow.db"),
    *(f"mlflow.db-{journal}" for journal in ("journal", "wal", "shm")),
)


@dataclass(frozen=True)
class CorpusPaths:
    """One corpus's files."""

    name: str
    root: Path = Path()

    @property
    def data(self) -> Path:
        return self.root / DATA / self.name

    @property
    def metrics(self) -> Path:
        return self.root / METRICS / self.name

    def metric(self, file: str) -> Path:
        return self.metrics / file

    @property
    def ancestor(self) -> Path:
        return self.metrics / "ancestor.json"

    @property
    def plans(self) -> Path:
        return self.root / PLANS / self.name

    @property
    def timings(self) -> Path:
        return self.root / TIMINGS / self.name

    @property
    def source(self) -> Path:
        return self.data / "source"

    @property
    def source_record(self) -> Path:
        return self.data / "source.json"

    @property
    def glove(self) -> Path:
        return self.data / "glove/files"

    @property
    def glove_record(self) -> Path:
        return self.data / "glove/source.json"

    @property
    def sentences(self) -> Path:
        return self.data / "sentences/sentences.parquet"

    @property
    def sentence_counts(self) -> Path:
        return self.data / "sentences/counts.json"

    @property
    def splits(self) -> Path:
        return self.data / "splits"

    def split(self, name: str) -> Path:
        return self.splits / f"{name}.parquet"

    @property
    def split_counts(self) -> Path:
        return self.splits / "counts.json"

    @property
    def vocabulary(self) -> Path:
        return self.data / "vocabulary/vocabulary.parquet"

    @property
    def vocabulary_summary(self) -> Path:
        return self.data / "vocabulary/summary.json"

    @property
    def vectors(self) -> Path:
        return self.data / "vocabulary/vectors.safetensors"

    @property
    def checks(self) -> Path:
        return self.data / "checks.json"

    def encoded(self, split: str) -> Path:
        return self.data / f"encoded/{split}.parquet"

    @property
    def attributes(self) -> Path:
        return self.data / "encoded/attributes.json"

    def coupled_model(self, variant: str) -> Path:
        return self.data / "coupled/models" / variant

    def coupled_scores(self, variant: str) -> Path:
        return self.data / "coupled/samples" / variant / "scores.parquet"

    def coupled_samples(self, variant: str) -> Path:
        return self.data / "coupled/samples" / variant / "sentences.parquet"

    @property
    def coupled_examples(self) -> Path:
        return self.data / "coupled/examples.json"

    @property
    def rating_sheet(self) -> Path:
        return self.data / "ratings/sheet.csv"

    @property
    def rating_key(self) -> Path:
        return self.data / "ratings/key.json"

    @property
    def gibbs_models(self) -> Path:
        return self.data / "gibbs/models"

    def gibbs_model(self, component: str) -> Path:
        return self.gibbs_models / component

    @property
    def gibbs_samples(self) -> Path:
        return self.data / "gibbs/samples.json"

    @property
    def writer(self) -> Path:
        return self.data / "writer"

    @property
    def generator(self) -> Path:
        return self.data / "generator"

    @property
    def data_set(self) -> Path:
        return self.data / "data_set"

    @property
    def generated(self) -> Path:
        return self.data / "generated.json"

    @property
    def registered(self) -> Path:
        return self.data / "registered.json"


def is_source(path: Path) -> bool:
    """Whether a path, relative to its project, is the folder of a corpus's raw files."""
    return path == CorpusPaths(path.parent.name).source


def corpora_in(root: Path) -> list[CorpusPaths]:
    """Returns each corpus that has a folder under data/, active or not."""
    return [CorpusPaths(folder.name, root) for folder in sorted((root / DATA).glob("[!.]*"))]


def built_generators(root: Path) -> dict[str, Path]:
    return {paths.name: paths.generator for paths in corpora_in(root) if paths.generator.exists()}


def champions(root: Path) -> dict[str, Path]:
    return {folder.name: folder for folder in sorted((root / CHAMPIONS).glob("[!.]*"))}


def find_project(start: Path | None = None) -> Path | None:
    """The folder `start`, by default the current one, or the nearest above it, that holds a pipeline."""
    start = start or Path.cwd()
    folders = (start, *start.parents)
    return next((folder for folder in folders if (folder / "dvc.yaml").is_file()), None)


def project_of(model: Path, corpus: str) -> Path | None:
    """Returns the project that holds a bundle's corpus: the one that the bundle lies in, or else the current one."""
    folders = model.resolve().parents if model.is_dir() else []
    # DVC deletes the splits while it makes them again, so the champion's copy is a sign too.
    holders = (up for up in folders if CorpusPaths(corpus, up).splits.is_dir() or (up / CHAMPIONS / corpus).is_dir())
    return next(holders, None) or find_project()


def project_root() -> Path:
    if root := find_project():
        return root
    raise UserError("This folder is not in a wordpin project. Change to one, or make one with `wordpin init`.")


def has_generator() -> bool:
    """Whether this is a project, or a folder to which a project's models have been copied."""
    return bool(find_project() or built_generators(Path()) or champions(Path()))


def served_model(corpus: str | None) -> Path:
    """Returns the folder of the corpus's champion or, until retraining has chosen one, of the pipeline's last build."""
    root = find_project() or Path.cwd()
    kept = {folder.name: folder for folder in (root / BEFORE_EXPERIMENT).glob("[!.]*")}
    models = built_generators(root) | kept | champions(root)
    if not models:
        raise UserError("There is no generator here yet. Run `dvc repro` in a project, or give --model.")
    if corpus is None and len(models) == 1:
        return next(iter(models.values()))
    if corpus not in models:
        problem = f"There is no generator for {corpus!r}" if corpus else "This project has several generators"
        raise UserError(f"{problem}. Give --corpus with one of: {', '.join(models)}.")
    return models[corpus]
