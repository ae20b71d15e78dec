"""What has been left out since a model was built. It is neither shown nor sent anywhere, even before retraining."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from wordpin.errors import UserError
from wordpin.lineage.manifest import Manifest


class Withdrawal(NamedTuple):
    """What a corpus's settings leave out."""

    excluded: tuple[str, ...] = ()  # the entries of `exclude`
    personal: bool = False
    names: bool = False

    def beyond(self, earlier: "Withdrawal") -> "Withdrawal":
        added = tuple(entry for entry in self.excluded if entry not in earlier.excluded)
        return Withdrawal(added, self.personal > earlier.personal, self.names > earlier.names)


def withdrawal_since(root: Path, manifest: Manifest) -> Withdrawal:
    """By params.yaml as it is now."""
    if not (path := root / "params.yaml").exists():
        return Withdrawal()
    return _stated(path.resolve(), path.stat().st_mtime_ns, manifest.corpus).beyond(withdrawal_in(manifest.parameters))


def withdrawal_in(settings: dict[str, Any]) -> Withdrawal:
    read = settings.get("read") or {}
    personal = read.get("personal", "keep") != "keep"
    return Withdrawal(
        tuple(map(str, settings.get("exclude") or [])), personal, personal and bool(read.get("personal_names"))
    )


@lru_cache(4)
def _stated(path: Path, changed: int, corpus: str) -> Withdrawal:
    try:
        return withdrawal_in(YAML(typ="safe").load(path)["corpora"].get(corpus, {}))
    except (YAMLError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} cannot be read, so it is not known which documents are excluded.") from error
