"""wordpin turns a text corpus into a sentence generator that obeys hard constraints.

Only the names in `__all__` are public; every submodule is private to the pipeline.
"""

from typing import TYPE_CHECKING, Any

from wordpin.errors import ShortfallWarning
from wordpin.telemetry import switch_off_telemetry
from wordpin.version import __version__

switch_off_telemetry()

if TYPE_CHECKING:
    from wordpin.generator import Generator, Sentence

__all__ = ["Generator", "Sentence", "ShortfallWarning", "__version__"]


def __getattr__(name: str) -> Any:
    """Imports the generator on first use, so that `import wordpin` does not load torch."""
    if name not in __all__:
        raise AttributeError(f"module 'wordpin' has no attribute {name!r}")
    from wordpin import generator

    return getattr(generator, name)
