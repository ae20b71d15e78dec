"""Tells whether the versions under a corpus's name on a shared MLflow server are this project's or another's."""

import hashlib
from pathlib import Path

from wordpin.lineage.git import has_commit
from wordpin.lineage.lock import Lock
from wordpin.lineage.manifest import MANIFEST, Manifest
from wordpin.lineage.versions import local_records
from wordpin.paths import CHAMPIONS, LOCK, CorpusPaths
from wordpin.storage import json_bytes


def knows_any(corpus: str, digests: set[str]) -> bool:
    """Whether this project knows one of these models, from its files or, in a clone, from its dvc.lock."""
    folders = [CHAMPIONS / corpus, CorpusPaths(corpus).generator, *(record.folder for record in local_records(Path()))]
    if any(Manifest.load(folder).digest in digests for folder in folders if (folder / MANIFEST).exists()):
        return True
    stage = Lock.load(LOCK).stages.get(f"register@{corpus}") if LOCK.exists() else None
    outputs = {hashlib.md5(json_bytes({"digest": digest}), usedforsecurity=False).hexdigest() for digest in digests}
    return bool(stage and any(out.md5 in outputs for out in stage.outs))


def shares_history(commits: set[str]) -> bool:
    return any(map(has_commit, commits))
