"""The flags and helpers that several commands share."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from wordpin.errors import UserError
from wordpin.paths import has_generator
from wordpin.starter.files import BASE_NAME, BASE_SIZE, STARTER

AddCommand = Callable[[str, str], argparse.ArgumentParser]


def add_model_options(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--corpus", metavar="NAME", help="needed only if the project has several")
    which.add_argument(
        "--model",
        metavar="PATH_OR_URI",
        help=f"a generator's folder, models:/NAME@champion, {STARTER}, hf:NAME or openai:NAME",
    )


def default_model(arguments: argparse.Namespace) -> str | None:
    """Returns the starter if there is no project and no model is named, and says what it will download."""
    if arguments.model or arguments.corpus or has_generator():
        return None
    from wordpin.console import say

    say(
        f"This is no project, so the model is {STARTER}. Its first use downloads {BASE_NAME} ({BASE_SIZE}) from the "
        "Hugging Face hub."
    )
    return STARTER


def add_key_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--key", metavar="PUBLIC.pem", help="refuse a bundle that this key has not signed as it is")


def add_device_option(parser: argparse.ArgumentParser) -> None:
    meaning = "where a pretrained model runs; auto takes a card if there is one (%(default)s)"
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto", help=meaning)


@contextmanager
def at_line(name: str, number: int) -> Iterator[str]:
    """Adds a file's name and line number to the message of a UserError."""
    where = f"{name}, line {number}"
    try:
        yield where
    except UserError as error:
        raise UserError(f"{where}: {error}") from error


def json_object(line: str) -> dict[str, Any]:
    try:
        content = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UserError(f"This is not whole JSON on one line ({error}).") from error
    if not isinstance(content, dict):
        raise UserError("Each line must hold one JSON object.")
    return content


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False))
