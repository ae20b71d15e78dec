"""Lists and hashes the files of a source that is on disk."""

from pathlib import Path, PurePosixPath

from wordpin.errors import UserError
from wordpin.storage import sha256_of


def local_files(path: Path) -> dict[str, Path]:
    """Returns the file at this path, or all the files under this folder, by relative name."""
    path = path.expanduser()
    if path.is_file():
        return {path.name: path}
    if not path.is_dir():
        raise UserError(f"{path.absolute()} does not exist.")
    files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
    return {name: files[name] for name in sorted(files) if not is_clutter(name)}


def hash_files(path: Path) -> dict[str, str]:
    return {name: sha256_of(file) for name, file in local_files(path).items()}


def is_clutter(name: str) -> bool:
    """Returns whether a file is hidden, or is one that operating systems and office programs leave behind."""
    return any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "Thumbs.db", "desktop.ini")
        for part in PurePosixPath(name).parts
        if part != ".."
    )
