"""Sends each version's data to DVC's remote, even a rejected one's, so that any version can be restored."""

import hashlib
from pathlib import Path

from wordpin.console import say
from wordpin.errors import TransientError
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock
from wordpin.lineage.manifest import MANIFEST, Manifest
from wordpin.lineage.versions import local_records
from wordpin.paths import LOCK, CorpusPaths
from wordpin.pipeline.flows.dvc import default_remote, dvc
from wordpin.pipeline.flows.restore import locked_stages, needed_outputs
from wordpin.pipeline.tracking.registry import DIGEST_TAG, Registry

PUSHED_TAG, UNPUSHED_TAG = "pushed_to", "not_pushed"


def push_versions(registry: Registry, *, with_source: bool) -> None:
    """Pushes those that this project made or fetched, and that the remote's present address does not have yet.

    The raw files go only `with_source`, since they have all the text that was dropped or excluded.
    """
    if not (url := default_remote()):
        return
    place = hashlib.sha256(url.encode()).hexdigest()[:16]  # a URL may hold a password
    place += "" if with_source else " without the source"
    locks = {record.manifest.digest: record.folder / LOCK for record in local_records(Path())}
    if ((built := CorpusPaths(registry.corpus).generator) / MANIFEST).exists():
        locks[Manifest.load(built).digest] = LOCK
    for version in registry.versions():
        if version.tags.get(PUSHED_TAG) == place or not (lock := locks.get(version.tags.get(DIGEST_TAG))):
            continue
        if lock == LOCK:
            dvc("push", *(name for name in locked_stages() if not name.startswith("fetch@")))
        if not (missing := _push(Lock.load(lock), registry.corpus, with_source)):
            registry.tag(version, {PUSHED_TAG: place})
        elif version.tags.get(UNPUSHED_TAG) != (problem := f"{missing[0]} is in neither DVC's cache nor its remote"):
            say(f"{registry.corpus}: version {version.version} cannot be restored, since {problem}.")
            registry.tag(version, {UNPUSHED_TAG: problem})


def _push(lock: Lock, corpus: str, with_source: bool) -> list[str]:
    """Pushes a version's data, and returns the paths that the remote still lacks. `dvc push` skips those silently."""
    from dvc.repo import Repo
    from dvc_data.hashfile.hash_info import HashInfo

    cache, paths = DvcCache(Path()), dict[str, str]()
    for out in needed_outputs(lock, corpus, with_source=with_source):
        paths |= {md5: path for path, md5 in (cache.files_of(out) or {}).items()} | {out.md5: out.path}
    try:
        with Repo() as repo:
            remote = repo.cloud.get_remote_odb()
            absent = set(paths) - set(remote.list_oids_exists(paths))
            if held := [HashInfo("md5", md5) for md5 in absent if cache.path_of(md5).is_file()]:
                repo.cloud.transfer(repo.cache.local, remote, held)
            return sorted(paths[md5] for md5 in absent - set(remote.list_oids_exists(absent)))
    except Exception as error:  # each kind of remote has errors of its own
        raise TransientError(f"DVC's remote cannot be used: {error!s:.300}") from error
