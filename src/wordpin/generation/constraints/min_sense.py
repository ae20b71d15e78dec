"""Requires a minimum sense score, which is the critic's probability that a reader finds the sentence usable."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field

from wordpin.errors import UserError
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints


@dataclass(frozen=True)
class MinSense(Constraint):
    key, expects = "min_sense", "a number from 0 to 1"
    value_type = Annotated[float, Field(strict=True, ge=0, le=1)]

    least: float

    @classmethod
    def parse(cls, value: float | None, earlier: Constraints) -> Self:
        if value and not earlier.info.is_english:
            raise UserError("min_sense needs the critic, which reads only English.")
        if value and not earlier.info.critic:
            raise UserError("min_sense needs the critic, which is switched off or could not be downloaded.")
        return cls(value or 0)

    def fault(self, candidate: Candidate) -> str | None:
        """A draft that the critic has not read yet passes. It is checked again once it has a score."""
        is_below = candidate.sense is not None and candidate.sense < self.least
        return f"had a sense below {self.least}" if is_below else None
