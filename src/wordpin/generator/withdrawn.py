"""What has been excluded since a model was built. It is neither shown nor sent anywhere, even before retraining."""

from functools import lru_cache
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from wordpin.errors import UserError
from wordpin.lineage.manifest import Manifest


def newly_excluded(root: Path, manifest: Manifest) -> tuple[str, ...]:
    """The entries of `exclude` that params.yaml has now, and the model had not."""
    if not (path := root / "params.yaml").exists():
        return ()
    entries = _entries(path.resolve(), path.stat().st_mtime_ns, manifest.corpus)
    return tuple(entry for entry in entries if entry not in manifest.parameters.get("exclude", []))


@lru_cache(4)
def _entries(path: Path, changed: int, corpus: str) -> list[str]:
    try:
        return list(map(str, YAML(typ="safe").load(path)["corpora"].get(corpus, {}).get("exclude") or []))
    except (YAMLError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} cannot be read, so it is not known which documents are excluded.") from error
