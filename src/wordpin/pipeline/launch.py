"""Starts a stage's script, or skips a stage that params.yaml does not want.

DVC cannot leave a stage out of its graph, and requires every output. So a skipped stage writes placeholders.
This module imports no library, which keeps that quick.
"""

import json
import runpy
import sys
from pathlib import Path

from wordpin.errors import plain_errors
from wordpin.paths import METRICS, script_of
from wordpin.pipeline.upgrade import catch_up

NOTE = "This stage was skipped: params.yaml does not ask for it."
MARKER = "skipped.txt"  # the one file in a skipped stage's folder


def main() -> None:
    plan = Path(sys.argv[1])
    with plain_errors():
        is_wanted = prepare(plan)
    if is_wanted:
        runpy.run_path(str(script_of(plan)), run_name="__main__")


def prepare(plan: Path) -> bool:
    """Whether the stage is wanted. If it is not, this has written its placeholders."""
    catch_up()
    outputs = json.loads(plan.read_bytes()).get("placeholders")
    for path in map(_file_for, outputs or ()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_placeholder(path))
    return outputs is None


def is_placeholder(output: str) -> bool:
    """False for a metrics file, whose placeholder is as empty as a real one may be."""
    path = _file_for(output)
    return path.is_file() and path.stat().st_size < 100 and NOTE.encode() in path.read_bytes()


def _file_for(output: str) -> Path:
    return Path(output) if Path(output).suffix else Path(output, MARKER)


def _placeholder(path: Path) -> bytes:
    as_json = json.dumps({} if path.is_relative_to(METRICS) else {"skipped": NOTE})
    return f"{as_json if path.suffix == '.json' else NOTE}\n".encode()
