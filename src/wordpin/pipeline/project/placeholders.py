"""Recognises the files that releases 0.2.0 and 0.3.0 wrote for the outputs of a stage that was not wanted."""

from pathlib import Path

NOTE = b"This stage was skipped: params.yaml does not ask for it."


def placeholder_file(output: str) -> Path:
    """Returns where an output's placeholder would be. A folder's is a file inside it."""
    return Path(output) if Path(output).suffix else Path(output, "skipped.txt")


def is_placeholder(output: str) -> bool:
    path = placeholder_file(output)
    if not path.is_file() or path.stat().st_size > 100:
        return False
    return NOTE in path.read_bytes() or path.read_bytes().strip() == b"{}"
