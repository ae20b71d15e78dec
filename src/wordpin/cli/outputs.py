"""The one guard for every command's --output. It refuses a path whose file the user could not get back."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from wordpin.errors import UserError
from wordpin.paths import PROJECT_FILES, find_project

TOOLS_FOLDERS = {".git", ".dvc"}
BUNDLE_SIGNS = ("manifest.json", "vocabulary.parquet")


def checked_output(output: Path, inputs: Iterable[str | Path | None] = ()) -> Path:
    """Returns the path to write to, with its links followed. `inputs` are the files and folders that the command reads.

    It protects the current project, and any other that the output or an input lies in.
    """
    path = output.expanduser().resolve()
    if path.exists() and not path.is_file():
        raise UserError(f"--output takes the name of a file, and {output} is none.")
    read = [Path(name).expanduser().resolve() for name in inputs if name and name != "-"]
    projects = {root for start in (Path.cwd(), path, *read) if (root := find_project(start))}
    kept = [(place, "a file that this command reads") for place in read]
    kept += [(folder, "a model's bundle") for folder in path.parents if _is_bundle(folder)]
    kept += [(folder, f"the folder {folder.name}") for folder in path.parents if folder.name in TOOLS_FOLDERS]
    for root in projects:
        kept += [(root / name, f"the project's {name}") for name in PROJECT_FILES]
        kept += _named_in_params(root, path)
    for place, what in kept:
        if _covers(place.resolve(), path):
            raise UserError(f"--output would write over, or into, {what}: {output}. Choose another name.")
    return path


def _is_bundle(folder: Path) -> bool:
    return all((folder / name).is_file() for name in BUNDLE_SIGNS)


def _covers(place: Path, path: Path) -> bool:
    """`samefile` sees through links, and through letter case where the file system ignores it."""
    if path.is_relative_to(place):
        return True
    return place.exists() and any(each.exists() and each.samefile(place) for each in (path, *path.parents))


def _named_in_params(root: Path, output: Path) -> Iterator[tuple[Path, str]]:
    """The corpora, word vectors and models that a project reads from disk."""
    try:
        params = YAML(typ="safe").load(root / "params.yaml")
    except FileNotFoundError:
        return
    except YAMLError as error:
        raise UserError(f"{root / 'params.yaml'} cannot be read, so {output.name} may be part of a corpus.") from error
    for name in _paths_in(params.get("corpora") if isinstance(params, dict) else None):
        place = root / Path(name).expanduser()
        links = filter(Path.is_symlink, place.rglob("*")) if output.exists() else ()
        yield from ((each, f"{name}, which params.yaml names") for each in (place, *links))


def _paths_in(settings: Any) -> Iterator[str]:
    for key, value in settings.items() if isinstance(settings, dict) else ():
        if key in ("path", "base") and isinstance(value, str):
            yield value
        yield from _paths_in(value)
