"""Reads what a project excludes from its corpus now, which may be more than when a model was built.

A new exclusion applies at once, before retraining: the text is never written, shown or sent to an endpoint.
"""

from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from wordpin.corpus.settings import ReadSettings
from wordpin.errors import SetupError
from wordpin.lineage.manifest import Manifest
from wordpin.lineage.removals import in_force, record_path


class Exclusions(NamedTuple):
    """What a corpus's settings leave out."""

    excluded: tuple[str, ...] = ()  # the entries of `exclude`
    personal: bool = False
    names: bool = False

    def beyond(self, earlier: "Exclusions") -> "Exclusions":
        """Returns what is excluded here but not in `earlier`."""
        added = tuple(entry for entry in self.excluded if entry not in earlier.excluded)
        return Exclusions(added, self.personal > earlier.personal, self.names > earlier.names)


class CurrentExclusions(NamedTuple):
    """What a project leaves out of a corpus now, by its params.yaml and the record of `wordpin forget`."""

    exclusions: Exclusions
    forgotten: frozenset[str] = frozenset()  # the entries of `exclude` whose text the record has hashes of
    keys: frozenset[int] = frozenset()  # those hashes


def current_exclusions(root: Path, corpus: str) -> CurrentExclusions:
    """Returns the project's exclusions. It is called for every sentence, so it rereads only files that changed."""
    states = tuple(map(_state_of, (root / "params.yaml", record_path(corpus, root))))
    return _read_exclusions(root.absolute(), corpus, states) if states[0] else CurrentExclusions(Exclusions())


def exclusions_since(root: Path, manifest: Manifest) -> Exclusions:
    """Returns what the project has excluded since the model was built."""
    return current_exclusions(root, manifest.corpus).exclusions.beyond(exclusions_of(manifest))


def exclusions_of(manifest: Manifest) -> Exclusions:
    """Returns what was excluded when the model was built. Without `read.personal`, personal data was kept."""
    return _exclusions_in(manifest.parameters, "keep")


def _exclusions_in(settings: dict[str, Any], personal_by_default: str) -> Exclusions:
    read = settings.get("read") or {}
    personal = read.get("personal", personal_by_default) != "keep"
    return Exclusions(
        tuple(map(str, settings.get("exclude") or [])), personal, personal and bool(read.get("personal_names"))
    )


def _state_of(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@lru_cache(4)
def _read_exclusions(root: Path, corpus: str, states: Hashable) -> CurrentExclusions:
    """Reads the exclusions from disk. `states` only serves as the cache's key."""
    path = root / "params.yaml"
    try:
        settings = (YAML(typ="safe").load(path) or {}).get("corpora", {}).get(corpus)  # it may be any DVC project's
        exclusions = _exclusions_in(settings, ReadSettings.personal) if settings else Exclusions()
    except (YAMLError, TypeError, AttributeError) as error:
        raise SetupError(f"{path} cannot be read, so it is not known which documents are excluded.") from error
    record = in_force(corpus, exclusions.excluded, root)
    keys = frozenset(int(key, 16) for key in record.get("keys", ()))
    return CurrentExclusions(exclusions, frozenset(record.get("documents", ())), keys)
