"""The commit that a result came from."""

import subprocess
from pathlib import Path
from typing import Any


def git_state(folder: Path = Path()) -> dict[str, Any]:
    """Empty before the first commit."""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True).stdout.strip()

    commit = git("rev-parse", "--verify", "--quiet", "HEAD")
    # The pipeline itself rewrites the lock and the metrics.
    changes = git("status", "--porcelain", "--untracked-files=no", "--", ".", ":!dvc.lock", ":!metrics")
    return {"commit": commit, "modified": bool(changes)} if commit else {}
