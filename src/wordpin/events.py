"""Lets a stage send messages and errors to the flow that runs it, through DVC's output.

An event is one line of JSON after a record separator (RFC 7464), so that no decision rests on a message's wording.
"""

import json
import os
import sys

VARIABLE, SEPARATOR = "WORDPIN_EVENTS", "\x1e"


def emit(kind: str, text: str = "") -> bool:
    """Writes an event if a flow is listening, and returns whether one is."""
    if is_heard := VARIABLE in os.environ:
        print(f"{SEPARATOR}{json.dumps([kind, text])}\n", end="", file=sys.stderr, flush=True)
    return is_heard


def parse(line: str) -> tuple[str, str]:
    """Returns the kind and the text of a line. A line that holds no event has the kind "output"."""
    try:
        kind, text = json.loads(line.partition(SEPARATOR)[2])
    except (ValueError, TypeError):
        return "output", line
    return kind, text
