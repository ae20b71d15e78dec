"""Reads an endpoint's address, key and limits from the environment."""

import os
import re
from contextlib import suppress

from wordpin.errors import SetupError

ADDRESS, KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"
CONCURRENCY, TIMEOUT = "WORDPIN_ENDPOINT_CONCURRENCY", "WORDPIN_ENDPOINT_TIMEOUT"


def address() -> str:
    """Returns the server's address. There is no default, so that no text leaves the machine by accident."""
    import httpx2

    given = os.environ.get(ADDRESS, "").strip()
    with suppress(httpx2.InvalidURL):
        if (url := httpx2.URL(given)).scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return given
    raise SetupError(f"Set {ADDRESS} to the endpoint's address, such as http://127.0.0.1:8080/v1. Nothing was sent.")


def api_key() -> str:
    key = os.environ.get(KEY, "").strip()
    if not re.fullmatch("[ -~]*", key):
        raise SetupError(f"{KEY} holds a character that no key has.")
    return key


def redacted(text: str) -> str:
    """Redacts the API key. A short placeholder such as "ollama" stays, since it may be part of a model's name."""
    return text.replace(key, "[key]") if len(key := api_key()) >= 8 else text


def number_in(variable: str, default: float) -> float:
    with suppress(ValueError):
        if 1 <= (number := float(os.environ.get(variable) or default)) <= 10_000:
            return number
    raise SetupError(f"{variable} must be a number from 1 to 10,000.")
