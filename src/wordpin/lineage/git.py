"""Asks git about the project: its commit, its files' history and its user."""

import getpass
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def git_state(folder: Path = Path()) -> dict[str, Any]:
    """Returns the commit, and whether tracked files differ from it. The result is empty before the first commit."""
    commit = _git("rev-parse", "--verify", "--quiet", "HEAD", folder=folder)
    results = (":!dvc.lock", ":!metrics", ":!versions")  # the pipeline itself rewrites these
    changes = _git("status", "--porcelain", "--untracked-files=no", "--", ".", *results, folder=folder)
    return {"commit": commit, "modified": bool(changes)} if commit else {}


def has_commit(commit: str) -> bool:
    return _git("cat-file", "-t", "--end-of-options", commit) == "commit"


def committed(paths: list[Path]) -> list[str]:
    """Those of the paths, relative to the current folder, that git tracks."""
    tracked = set(_git("ls-files", "-z").split("\0"))
    return [path.as_posix() for path in paths if path.as_posix() in tracked]


def earlier_contents(path: Path) -> Iterator[bytes]:
    """Yields a file's content in each commit that changed it, latest first."""
    for commit in _git("log", "--format=%H", "--", str(path)).split():
        yield subprocess.run(["git", "show", f"{commit}:./{path.as_posix()}"], capture_output=True).stdout


def folder_in_repository() -> str:
    """Returns the current folder's path from its repository's root, with a closing slash, or nothing at the root."""
    return _git("rev-parse", "--show-prefix")


def is_in_repository(folder: Path) -> bool:
    """Whether git would track the files of this folder, in a repository at it or above it."""
    is_inside = _git("rev-parse", "--is-inside-work-tree", folder=folder) == "true"
    return is_inside and not _git("check-ignore", "dvc.yaml", folder=folder)


def git_user() -> str:
    return _git("config", "user.name") or getpass.getuser()


def _git(*arguments: str, folder: Path = Path()) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True).stdout.strip()
