"""Tells a failure of one prompt, which costs one round, from one that ends a job. No message contains the API key."""

import re
from typing import TYPE_CHECKING, Any

from wordpin.errors import SetupError, TransientError
from wordpin.generation.writers.endpoint.environment import ADDRESS, CONCURRENCY, KEY, TIMEOUT, redacted

if TYPE_CHECKING:  # it takes a second to import, and `replay` sends nothing
    import openai

BAD_REQUEST = (400, 413, 422)
FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")  # Azure's and OpenAI's codes
OUT_OF_TOKENS = re.compile("(?i)limit was reached")  # OpenAI's 400 for a reasoning model that has not finished


class LostRoundError(Exception):
    """The server has failed for one prompt, and may well answer the next. The message is the server's own."""

    @property
    def is_out_of_tokens(self) -> bool:
        return bool(OUT_OF_TOKENS.search(str(self)))


def is_about_the_prompt(refusal: "openai.APIStatusError") -> bool:
    """Returns whether a refusal says itself that the set-up is not at fault."""
    return refusal.status_code in BAD_REQUEST and (
        refusal.code in FILTERED or bool(OUT_OF_TOKENS.search(refusal.message))
    )


def quoted(error: Any) -> str:
    """Returns the message of an error in the API's form, short, on one line and in quotes."""
    said = error.get("message", error) if isinstance(error, dict) else error
    return f"{redacted(' '.join(str(said).split()))!r:.300}"


def explained(error: "openai.OpenAIError", model: str) -> SetupError | TransientError:
    import openai

    if isinstance(error, openai.APITimeoutError):
        return TransientError(f"The endpoint did not answer in time. Raise {TIMEOUT}, or lower {CONCURRENCY}.")
    if not isinstance(error, openai.APIStatusError):
        return TransientError(f"The endpoint cannot be reached. Check {ADDRESS}, and that its server is running.")
    if error.status_code == 401:  # its message may quote a part of the key
        return SetupError(f"The endpoint refuses the key (status 401). Check {KEY}.")
    cause = f"status {error.status_code}: {quoted(error.body)}"
    if error.status_code == 429:
        return TransientError(f"The endpoint's rate limit or quota is used up ({cause}). Wait, or lower {CONCURRENCY}.")
    if error.status_code >= 500 or error.status_code in (408, 409):
        return TransientError(f"The endpoint keeps failing ({cause}).")
    return SetupError(f"The endpoint refuses to write with {model!r} ({cause}). Check that name, and {ADDRESS}.")
