"""Finds, fetches and deletes single files on DVC's remotes, by their MD5."""

from pathlib import Path

from wordpin.errors import TransientError
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import LockedFile
from wordpin.paths import POINTERS


def added_by_hand(cache: DvcCache) -> set[str]:
    """Returns the MD5s that the user's own .dvc files name."""
    from dvc.repo import Repo

    with Repo() as repo:
        outs = [
            LockedFile(o.def_path, o.hash_info.value, None)
            for o in repo.index.outs
            if o.stage.is_data_source and o.hash_info and not Path(o.stage.relpath).is_relative_to(POINTERS)
        ]
    return {md5 for out in outs for md5 in (out.md5, *(cache.files_of(out) or {}).values())}


def held_by_remotes(md5s: set[str]) -> dict[str, set[str] | None]:
    """Returns, for each remote, the given objects that it has, or None if it cannot be reached."""
    from dvc.repo import Repo

    held: dict[str, set[str] | None] = {}
    with Repo() as repo:
        for name in repo.config["remote"]:
            try:
                held[name] = set(repo.cloud.get_remote_odb(name).list_oids_exists(md5s))
            except Exception:  # each kind of remote has errors of its own
                held[name] = None
    return held


def delete_from_remote(name: str, md5s: set[str]) -> None:
    from dvc.repo import Repo
    from dvc_data.hashfile.db import get_index

    if not md5s:
        return
    try:
        with Repo() as repo:
            remote = repo.cloud.get_remote_odb(name)
            remote.fs.remove([remote.oid_to_path(md5) for md5 in sorted(md5s)])
            get_index(remote).clear()  # or DVC would go on believing that the remote has them
    except Exception as error:
        raise TransientError(f"Files cannot be deleted from DVC's remote {name}: {error!s:.300}") from error


def fetch_from_remote(out: LockedFile) -> None:
    """Copies one output, with all its files, from the default remote into DVC's cache."""
    from dvc.repo import Repo
    from dvc_data.hashfile.hash_info import HashInfo

    try:
        with Repo() as repo:
            remote = repo.cloud.get_remote_odb()
            repo.cloud.transfer(remote, repo.cache.local, [HashInfo("md5", out.md5)], shallow=False)
    except Exception as error:
        raise TransientError(f"{out.path} cannot be fetched from DVC's remote: {error!s:.300}") from error
