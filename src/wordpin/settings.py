"""The base of every group of settings in params.yaml.

Groups are plain dataclasses, so that the models need no validation library. `pipeline.params` checks them
with pydantic, which reads `__pydantic_config__` and the bounds in a field's metadata.
"""

from dataclasses import field
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")


class Settings:
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "strict": True, "allow_inf_nan": False}


def bounded(default: T, **bounds: float | str) -> T:
    """Returns a dataclass field with a default, bounded by pydantic's `ge`, `gt`, `le`, `lt` or `pattern`."""
    return field(default=default, metadata=bounds)
