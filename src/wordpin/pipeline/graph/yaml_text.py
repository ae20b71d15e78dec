"""Reads and writes the YAML files that users edit, with their comments and quotes."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from wordpin.errors import UserError


def plain(text: bytes) -> Any:
    """Returns the content as dicts and lists."""
    return _loaded(YAML(typ="safe"), text)


def editable(text: bytes) -> Any:
    """Returns the content in a form that `dumped` writes back with its comments."""
    return _loaded(_round_trip(), text)


def dumped(content: Any, *, is_lock: bool = False) -> bytes:
    """Returns the text. DVC does not indent the lists of its lock, so neither does this."""
    yaml = _round_trip()
    if is_lock:
        yaml.indent(mapping=2, sequence=2, offset=0)
    yaml.dump(content, text := io.BytesIO())
    return text.getvalue()


def on_one_line(content: list[Any] | dict[str, Any]) -> Any:
    """Marks a list or a mapping to be written in brackets."""
    marked = CommentedSeq(content) if isinstance(content, list) else CommentedMap(content)
    marked.fa.set_flow_style()
    return marked


def _loaded(yaml: YAML, text: bytes) -> Any:
    try:
        return yaml.load(text)
    except YAMLError as error:
        raise UserError(f"A YAML file of the project cannot be read: {error}") from error


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 2**16, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null"))
    return yaml
