"""The entry point of stages/run.py in the projects of releases 0.2.0 and 0.3.0. It only says to upgrade."""

from wordpin.errors import UserError, plain_errors
from wordpin.pipeline.graph.template import UPGRADE


def main() -> None:
    with plain_errors():
        raise UserError(UPGRADE)
