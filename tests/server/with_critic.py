"""Runs `wordpin` with a critic that rates sentences with "plot" or "was" just below 0.5, and all others just above."""

import sys
from unittest.mock import patch

from tests.inference.critic.stand_in import StandIn
from wordpin.cli.main import main

if __name__ == "__main__":
    critic = StandIn(lambda text: -0.1 if "plot" in text.lower() or "was" in text.lower() else 0.1)
    with (
        patch("wordpin.generation.service.load_critic", lambda device: critic),
        # The stand-in has no encoder, which the margins need.
        patch("wordpin.worksheets.distractors._margins", lambda texts, *_: [0.0] * len(texts)),
    ):
        sys.exit(main())
