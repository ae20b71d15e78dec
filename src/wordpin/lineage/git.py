"""The commit that a result came from."""

import getpass
import subprocess
from pathlib import Path
from typing import Any


def git_state(folder: Path = Path()) -> dict[str, Any]:
    """Empty before the first commit."""
    commit = _git("rev-parse", "--verify", "--quiet", "HEAD", folder=folder)
    # The pipeline itself rewrites the lock and the metrics.
    changes = _git("status", "--porcelain", "--untracked-files=no", "--", ".", ":!dvc.lock", ":!metrics", folder=folder)
    return {"commit": commit, "modified": bool(changes)} if commit else {}


def has_commit(commit: str) -> bool:
    return _git("cat-file", "-t", "--end-of-options", commit) == "commit"


def committed(paths: list[Path]) -> list[str]:
    """Those of the paths, relative to the current folder, that git tracks."""
    tracked = set(_git("ls-files", "-z").split("\0"))
    return [path.as_posix() for path in paths if path.as_posix() in tracked]


def git_user() -> str:
    return _git("config", "user.name") or getpass.getuser()


def _git(*arguments: str, folder: Path = Path()) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True).stdout.strip()
