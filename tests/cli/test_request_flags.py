"""The request that the flags make."""

import argparse

import pytest

from wordpin.cli import generate
from wordpin.cli.request_flags import request_of_flags
from wordpin.errors import UserError
from wordpin.generation.constraints.safe import UNSAFE


def arguments_of(*flags):
    parser = argparse.ArgumentParser()
    generate.add_commands(lambda name, meaning: parser)
    return parser.parse_args(flags)


def test_the_flag_has_three_states():
    given = [arguments_of(*flags) for flags in ([], ["--safe"], ["--no-safe"])]
    assert [arguments.safe for arguments in given] == [None, True, False]
    assert [bool(request_of_flags(arguments).values.get("safe")) for arguments in given] == [False, True, False]
    with pytest.raises(UserError, match=r"--no-safe .* --safe-list"):
        request_of_flags(arguments_of("--no-safe", "--safe-list", "mine.txt"))


def test_a_copy_of_the_list_reads_as_the_list_does():
    own, usual = (request_of_flags(arguments_of(*flags)) for flags in (["--safe-list", str(UNSAFE)], ["--safe"]))
    assert own == usual


def test_a_safe_list_may_be_a_table(tmp_path):
    (path := tmp_path / "mine.csv").write_text("word,reason\nbeer,drink\npoker,game\n")
    with pytest.raises(UserError, match="--safe-column"):
        request_of_flags(arguments_of("--safe-list", str(path)))
    assert request_of_flags(arguments_of("--safe-list", str(path), "--safe-column", "word")).values["safe"] == (
        "beer",
        "poker",
    )
