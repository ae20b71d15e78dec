"""Where things are in a project's folder."""

from pathlib import Path

from wordpin.errors import UserError

STATE = Path(".wordpin")  # what a project keeps outside git and DVC
CHAMPIONS, CHECKPOINTS, VERSIONS = (STATE / name for name in ("champions", "checkpoints", "versions"))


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
