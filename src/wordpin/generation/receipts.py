"""Builds receipts. A receipt records everything that decided a sentence, so that `wordpin replay` can repeat it."""

import platform
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from wordpin.errors import UserError
from wordpin.generation.request import Request
from wordpin.generation.sentence import Row
from wordpin.generation.writers.base import Writer
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.int8 import has_int8
from wordpin.lineage.manifest import digest_of
from wordpin.version import __version__

# A receipt's format version also names the rules for writing. Raise it whenever a seed may give other sentences.
RULES_VERSION = 4
LONG_LIST = 50  # words
MAPPINGS = ("labels", "pos", "meaning")  # their keys are the user's, so they must not be taken for a shortened list


def this_platform(gpu: str) -> dict[str, str]:
    """Returns the versions and hardware that can change rounding, and so a sentence."""
    is_int8 = gpu == "none" and has_int8(torch.device("cpu"))
    return _versions() | {"gpu": gpu, "arithmetic": "int8" if is_int8 else "float"}


@cache
def _versions() -> dict[str, str]:
    return {
        "wordpin": __version__,
        "torch": str(torch.__version__),
        "numpy": np.__version__,
        "machine": f"{platform.system()} {platform.machine()} {torch.backends.cpu.get_cpu_capability()}",
        **{name: version(name) for name in ("transformers", "tokenizers", "lemminflect")},
    }


def receipt_of(digest: str, writer: Writer, request: Request, index: int, judges: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the receipt of a request's sentence number `index`, from 0. It omits `n`, which changes no sentence."""
    return {
        "format_version": RULES_VERSION,
        "model": digest,
        **({"base": _named(writer.base)} if writer.base else {}),
        **({"starter": writer.starter} if writer.starter else {}),
        "request": request.constraints_as_json,
        "seed": request.seed,
        "index": index,
        **judges,
        "platform": this_platform(writer.device_name),
    }


def _named(base: ModelFiles) -> dict[str, Any]:
    return {"name": base.name, "revision": base.revision, "sha256": base.weights}


class ListsOnce:
    """Shortens the receipts of one output: the first with a long word list holds it, and later ones only its hash."""

    def __init__(self, is_new: Callable[[str], bool] | None = None) -> None:
        self._is_new, self._seen = is_new or self._remember, set[str]()

    def _remember(self, digest: str) -> bool:
        is_new = digest not in self._seen
        self._seen.add(digest)
        return is_new

    def rows(self, rows: Iterable[Row]) -> list[Row]:
        return [_with_values(row, self._shortened) for row in rows]

    def _shortened(self, value: Any) -> Any:
        if not isinstance(value, list) or len(value) <= LONG_LIST:
            return value
        return {"sha256": (digest := digest_of(value)), **({"words": value} if self._is_new(digest) else {})}


def lists_in(row: Row) -> dict[str, list[str]]:
    """Returns the long word lists that a row's receipt holds in full, by their hash."""
    values = (value for key, value in _request_of(row).items() if key not in MAPPINGS and isinstance(value, dict))
    return {digest_of(value["words"]): value["words"] for value in values if isinstance(value.get("words"), list)}


def with_lists(row: Row, lists: Mapping[str, list[str]]) -> Row:
    """Returns the row with each hash in its receipt replaced by its word list. This undoes `ListsOnce`."""

    def whole(value: Any) -> Any:
        if not isinstance(value, dict) or not isinstance(value.get("sha256"), str):
            return value
        if value["sha256"] not in lists:
            raise UserError(
                "The receipt names a word list that an earlier line of its output held. Give that line too."
            )
        return lists[value["sha256"]]

    return _with_values(row, whole)


def _request_of(row: Row) -> dict[str, Any]:
    request = receipt.get("request") if isinstance(receipt := row.get("receipt"), dict) else None
    return request if isinstance(request, dict) else {}


def _with_values(row: Row, change: Callable[[Any], Any]) -> Row:
    request = {key: value if key in MAPPINGS else change(value) for key, value in _request_of(row).items()}
    return row | ({"receipt": row["receipt"] | {"request": request}} if request else {})
