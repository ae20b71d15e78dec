"""What a project has left out since a model was built. It is never written, shown or sent, even before retraining."""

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


class Withdrawal(NamedTuple):
    """What a corpus's settings leave out."""

    excluded: tuple[str, ...] = ()  # the entries of `exclude`
    personal: bool = False
    names: bool = False

    def beyond(self, earlier: "Withdrawal") -> "Withdrawal":
        added = tuple(entry for entry in self.excluded if entry not in earlier.excluded)
        return Withdrawal(added, self.personal > earlier.personal, self.names > earlier.names)


class Stated(NamedTuple):
    """What a project leaves out of a corpus now, by its params.yaml and the record of `wordpin forget`."""

    withdrawal: Withdrawal
    forgotten: frozenset[str] = frozenset()  # the entries of `exclude` whose text the record has hashes of
    keys: frozenset[int] = frozenset()  # those hashes


def stated_in(root: Path, corpus: str) -> Stated:
    """It is asked for every sentence, so the files are read again only when they have changed."""
    states = tuple(map(_state_of, (root / "params.yaml", record_path(corpus, root))))
    return _stated(root.absolute(), corpus, states) if states[0] else Stated(Withdrawal())


def withdrawal_since(root: Path, manifest: Manifest) -> Withdrawal:
    return stated_in(root, manifest.corpus).withdrawal.beyond(withdrawal_of(manifest))


def withdrawal_of(manifest: Manifest) -> Withdrawal:
    """A manifest that does not name `read.personal` is from a release that kept personal data."""
    return _withdrawal_in(manifest.parameters, "keep")


def _withdrawal_in(settings: dict[str, Any], personal_by_default: str) -> Withdrawal:
    read = settings.get("read") or {}
    personal = read.get("personal", personal_by_default) != "keep"
    return Withdrawal(
        tuple(map(str, settings.get("exclude") or [])), personal, personal and bool(read.get("personal_names"))
    )


def _state_of(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@lru_cache(4)
def _stated(root: Path, corpus: str, states: Hashable) -> Stated:
    path = root / "params.yaml"
    try:
        settings = (YAML(typ="safe").load(path) or {}).get("corpora", {}).get(corpus)  # it may be any DVC project's
        withdrawal = _withdrawal_in(settings, ReadSettings.personal) if settings else Withdrawal()
    except (YAMLError, TypeError, AttributeError) as error:
        raise SetupError(f"{path} cannot be read, so it is not known which documents are excluded.") from error
    record = in_force(corpus, withdrawal.excluded, root)
    keys = frozenset(int(key, 16) for key in record.get("keys", ()))
    return Stated(withdrawal, frozenset(record.get("documents", ())), keys)
