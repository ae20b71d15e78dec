"""The `wordpin` command."""

import argparse
import io
import sys
from collections.abc import Sequence

from wordpin.cli import audit, corpus, forget, generate, retraining, serve, upgrade
from wordpin.errors import plain_errors
from wordpin.startup import freeze_gc
from wordpin.version import __version__


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="wordpin",
        description="Turns a text corpus into a sentence generator that obeys hard constraints.",
        epilog="Exit status: 0 done, 1 a check failed or too few sentences were found, 2 a mistake in the input.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"wordpin {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        # An abbreviated flag would stop working when a later release adds one like it.
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    for module in (corpus, upgrade, generate, serve, retraining, audit, forget):
        module.add_commands(add_command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    freeze_gc()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = build_parser().parse_args(argv)
    with plain_errors():
        status = arguments.run(arguments)
        sys.stdout.flush()
    return status
