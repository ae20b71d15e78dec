"""Keeps each version's data visible to DVC, so that `dvc gc` does not delete it.

A version's lock is not in git, so DVC does not know that its files are wanted. Its *pointer* is an ordinary .dvc file
that names them. They stand beside it as hard links into DVC's cache, which cost no space and keep `dvc status` clean.
"""

import io
import shutil
from pathlib import Path

from ruamel.yaml import YAML

from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock
from wordpin.lineage.versions import VersionRecord
from wordpin.paths import LOCK, POINTERS, CorpusPaths, is_source
from wordpin.storage import atomically, write_bytes


def pointer_of(record: VersionRecord) -> Path:
    """The digest is in its name, since a new registry counts its versions from 1 again."""
    return record.root / POINTERS / record.corpus / f"{record.name}-{record.manifest.digest:.8}.dvc"


def write_pointer(record: VersionRecord) -> None:
    """Points to those outputs of a version that DVC's cache has."""
    cache, pointer, data = DvcCache(record.root), pointer_of(record), CorpusPaths(record.corpus).data
    held = list(filter(cache.holds, Lock.load(record.folder / LOCK).version_outputs(record.corpus)))
    if not held:
        remove_pointer(record)
        return
    with atomically(pointer.with_suffix("")) as folder:
        for name, md5 in (pair for out in held for pair in (cache.files_of(out) or {}).items()):
            _link(cache.path_of(md5), folder / Path(name).relative_to(data))
    outs = [
        {"path": Path(pointer.stem, Path(out.path).relative_to(data)).as_posix(), "hash": "md5", "md5": out.md5}
        | ({"push": False} if is_source(Path(out.path)) else {})
        for out in held
    ]
    YAML().dump({"outs": outs}, text := io.BytesIO())
    write_bytes(pointer, text.getvalue())


def remove_pointer(record: VersionRecord) -> None:
    shutil.rmtree(pointer_of(record).with_suffix(""), ignore_errors=True)
    pointer_of(record).unlink(missing_ok=True)


def _link(cached: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.hardlink_to(cached)
    except OSError:  # the cache is on another disk, or is another user's
        shutil.copyfile(cached, path)
