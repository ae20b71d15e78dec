"""wordpin turns a text corpus into a sentence generator that obeys hard constraints.

Only the names in `__all__` are public; every submodule is private to the pipeline.
"""

from wordpin.telemetry import switch_off_telemetry

switch_off_telemetry()

__all__: list[str] = []
