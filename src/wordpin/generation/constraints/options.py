"""The keys of a request that are plain values. Unlike a constraint, an option checks nothing about a sentence."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from wordpin.generation.constraints.decoding_plan import EffortLevel
from wordpin.generation.constraints.values import Whole

MAX_SENTENCES = 1000


class Option(NamedTuple):
    """Describes one key of a request. The fields mean what the class variables of `Constraint` mean."""

    key: str
    value_type: Any
    expects: str
    json_type: Any = None


# What positions and lengths count: every token, or only the words, without the punctuation.
COUNT = Option("count", Literal["tokens", "words"], "tokens or words")
# Whether the corpus's own sentences come before the written ones, or replace them. `generation.real` finds them.
REAL = Option("real", Literal["first", "only"], "first or only")
# How many drafts the search writes and has the critic read.
EFFORT = Option("effort", EffortLevel, "quick, normal or careful")

# These two are fields of `Request`, and are not in a receipt's `request`.
N = Option("n", Annotated[Whole, Field(ge=1, le=MAX_SENTENCES)], f"a whole number from 1 to {MAX_SENTENCES:,}", int)
SEED = Option("seed", Annotated[Whole, Field(ge=0, lt=2**63)], "a whole number from 0 to 2^63 - 1", int)
