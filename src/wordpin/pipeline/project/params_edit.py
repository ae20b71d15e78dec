"""Edits the text of params.yaml, and keeps its comments."""

import io
from typing import Any

from ruamel.yaml import YAML

from wordpin.corpus.settings import ReadSettings


def with_exclusions(params: bytes, corpus: str, entries: list[str]) -> bytes:
    """Adds entries to a corpus's `exclude`."""
    content = _yaml().load(params)
    return _dumped(content) if _exclude(content["corpora"][corpus], entries) else params


def with_removals_of(present: bytes, earlier: bytes) -> bytes:
    """Returns the earlier settings, changed so that they leave out all the text that the present ones do."""
    content, is_changed = _yaml().load(earlier), False
    for corpus, now in YAML(typ="safe").load(present)["corpora"].items():
        if corpus in content["corpora"]:
            block = content["corpora"][corpus]
            is_changed |= _exclude(block, now.get("exclude") or [])
            is_changed |= _screen(block, now.get("read") or {})
        elif now.get("exclude"):  # its models are still in the project
            content["corpora"][corpus], is_changed = now, True
    return _dumped(content) if is_changed else earlier


def _exclude(block: Any, entries: list[str]) -> bool:
    """Returns whether any entry was new."""
    own: Any = block.get("exclude") or []
    if not (added := [entry for entry in entries if entry not in own]):
        return False
    # A list that another corpus shares must stay as it is.
    if own and not own.anchor.value and "exclude" in dict(block.non_merged_items()):
        own.extend(added)
    else:
        block["exclude"] = [*own, *added]
    return True


def _screen(block: Any, wanted: dict[str, Any]) -> bool:
    """Makes a corpus leave out the personal data that the `wanted` reading does. Returns whether that was a change."""
    own, rule = block.get("read") or {}, wanted.get("personal", ReadSettings.personal)
    changes = {key: wanted[key] for key in ("personal_names", "region") if wanted.get(key) and not own.get(key)}
    if own.get("personal") == "keep":
        changes["personal"] = rule
    if rule == "keep" or not changes:
        return False
    block["read"] = {**own, **changes}
    return True


def _yaml() -> YAML:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 2**16, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null"))
    return yaml


def _dumped(content: Any) -> bytes:
    _yaml().dump(content, text := io.BytesIO())
    return text.getvalue()
