"""Computes hashes that stay the same across machines and library versions, unlike those of Python and polars."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def hash_texts(texts: Iterable[str]) -> NDArray[np.uint64]:
    digests = b"".join([hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return np.frombuffer(digests, dtype="<u8")


def uniform_from(ids: NDArray[np.uint64], purpose: str) -> NDArray[np.float64]:
    """Maps each id to a pseudo-random number in [0, 1), with SplitMix64's mixer.

    Different purposes give independent numbers.
    """
    mixed = ids ^ hash_texts([purpose])
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


def among(keys: NDArray[Any], known: NDArray[Any]) -> NDArray[np.bool_]:
    """Returns whether each key is in `known`, which must be sorted."""
    if not len(known):
        return np.zeros(len(keys), dtype=bool)
    return known.take(known.searchsorted(keys), mode="clip") == keys
