"""The command `wordpin generate`: writes sentences for one request, for a word list, or as a data set."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from wordpin.cli.common import (
    AddCommand,
    add_device_option,
    add_key_option,
    add_model_options,
    default_model,
    json_object,
)
from wordpin.cli.outputs import checked_output
from wordpin.cli.request_flags import add_request_flags, request_of_flags
from wordpin.cli.word_lists import add_list_flags, list_files, listed
from wordpin.data_sets.quotas import Size
from wordpin.data_sets.settings import MAX_TOTAL
from wordpin.errors import UserError
from wordpin.generation.constraints.options import MAX_SENTENCES
from wordpin.generation.request import Request
from wordpin.paths import served_model
from wordpin.worksheets.list_files import is_json
from wordpin.worksheets.word_lists import Entry

if TYPE_CHECKING:
    from wordpin.data_sets.jobs import ListedRequest
    from wordpin.generation.service import Service

MAX_REQUESTS = 100_000
FORMATS = ["text", "jsonl", "csv", "parquet", "cloze", "anki"]
HANDOUTS = ("cloze", "anki")  # these formats go to learners, so their defaults are stricter
FORMATS_BY_SUFFIX = {".jsonl": "jsonl", ".csv": "csv", ".parquet": "parquet", ".apkg": "anki"}


def add_commands(add_command: AddCommand) -> None:
    parser = add_command("generate", "Write sentences that meet every constraint.")
    parser.epilog = "Positions and lengths count tokens from 1, and a punctuation mark is a token."
    add_request_flags(parser)
    add_list_flags(parser)
    add = parser.add_argument
    add("-n", type=int, default=Request.n, help=f"sentences for each request, up to {MAX_SENTENCES} (%(default)s)")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--total", type=int, metavar="N", help="a data set of so many sentences, with varied words and no repeats")
    size("--top-up", type=int, metavar="N", help="a data set that brings each value up to N, with its real sentences")
    add("--balance", metavar="ATTR", help="in a data set, its values take turns (the first attribute)")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, whose workers write the sentences")
    add("--seed", type=int, default=Request.seed, metavar="S", help="(%(default)s)")
    add_model_options(parser)
    add_key_option(parser)
    add_device_option(parser)
    add("--reranker", metavar="NAME", help="a Hugging Face causal LM, whose score joins the ranking")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--format", choices=FORMATS, help="text has headings, and cloze is a gap-fill exercise (by --output's ending)")
    form("--json", action="store_true", help="JSON Lines, with tokens, label probabilities and receipts")
    add("--output", type=Path, metavar="FILE", help="after an interruption, the same command carries on")
    add("--title", metavar="TEXT", help="of a gap-fill exercise; or of an Anki deck, whose cards then are its own")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    """Runs the command, and returns its exit status."""
    if arguments.n > MAX_SENTENCES:
        raise UserError(f"-n may be {MAX_SENTENCES:,} at most. For a data set, give --total.")
    form = _format_of(arguments)
    if form in HANDOUTS and arguments.safe is None and not arguments.safe_list:
        arguments.safe = True
    shared, lines = request_of_flags(arguments), listed(arguments, "requests") or []
    if form in ("text", *HANDOUTS):  # a repeated line would give the same sentences twice on the sheet
        firsts = {entry.reading: entry for entry in reversed(lines)}
        lines = [entry for entry in lines if firsts[entry.reading] is entry]
    if len(lines) > MAX_REQUESTS:
        raise UserError(f"{arguments.requests} has {len(lines):,} requests. Give 1 to {MAX_REQUESTS:,}.")
    for flag, number in {"--total": arguments.total, "--top-up": arguments.top_up}.items():
        if number is not None and not 0 < number <= MAX_TOTAL:
            raise UserError(f"{flag} takes a number from 1 to {MAX_TOTAL:,}.")
    if arguments.balance and not _is_data_set(arguments):
        raise UserError("--balance goes with --total or --top-up.")
    model = arguments.model or default_model(arguments) or served_model(arguments.corpus)
    inputs = [*list_files(arguments), str(model).removeprefix("hf:"), arguments.reranker, arguments.key]
    output = arguments.output and checked_output(arguments.output, inputs)

    from wordpin.data_sets.cluster import connected
    from wordpin.data_sets.jobs import GenerateJob
    from wordpin.data_sets.requests import DataSet
    from wordpin.data_sets.selection import GOOD_SENSE
    from wordpin.generation.sentence import POOR_SENSE
    from wordpin.loading import opened_service

    with ExitStack() as stack:
        service = stack.enter_context(opened_service(model, arguments.reranker, arguments.key, arguments.device))
        if _is_data_set(arguments) or form in HANDOUTS:
            service.require_critic()
        service.prepare()
        if form in HANDOUTS and service.critic and "min_sense" not in shared.values:
            shared = shared.with_line({"min_sense": GOOD_SENSE if _is_data_set(arguments) else POOR_SENSE})
        requests, status = _checked(service, shared, lines, arguments.requests)
        if not requests:
            return status
        own = [each.request for each in requests] if lines else []
        size = Size(arguments.total, arguments.top_up)
        data_set = DataSet(service, shared, own, arguments.balance, size) if any(size) else None
        cluster = None
        if arguments.scheduler is not None:
            cluster = stack.enter_context(connected(arguments.scheduler, service, str(model), arguments.device))
        job = GenerateJob(service, requests, data_set, cluster, (arguments.title or "").strip())
        return job.run(form, output, status)


def _is_data_set(arguments: argparse.Namespace) -> bool:
    return bool(arguments.total or arguments.top_up)


def _checked(
    service: "Service", shared: Request, lines: Sequence[Entry], name: str
) -> tuple[list["ListedRequest"], int]:
    """Returns the requests that can be met and the exit status so far. Prints a message for each refused line."""
    from wordpin.console import say
    from wordpin.data_sets.jobs import ListedRequest

    # With a list, these flags may name words that only its lines pin.
    notes = {key: shared.values.pop(key, {}) for key in ("pos", "meaning") if lines}
    for warning in (known := service.check(shared)):
        say(f"wordpin: {warning}")
    requests, status = [] if lines else [ListedRequest(shared)], 0
    for entry in lines:
        where, is_plain = f"{name}, {entry.place}: ", not is_json(entry.typed)
        try:
            request = shared.with_line(entry.request if is_plain else json_object(entry.typed))
            for key, own in notes.items():
                request = request.with_notes(key, own)
            for warning in service.check(request):
                if warning not in known:
                    say(f"wordpin: {where}{warning}")
            requests.append(ListedRequest(request, where, entry if is_plain else None))
        except UserError as error:  # one unknown word must not cost the rest of a list
            say(f"wordpin: {where}{error}")
            status = error.exit_status
    for key, own in notes.items():
        for word in own.keys() - {word for request, *_ in requests for word in request.values.get(key, ())}:
            say(f"wordpin: --{key} names {word!r}, which no line of the list pins.")
    return requests, status


def _format_of(arguments: argparse.Namespace) -> str:
    """Returns the output format that the flags ask for, and refuses flags that do not suit it."""
    output, usual = arguments.output, "spaced" if arguments.requests and not _is_data_set(arguments) else "plain"
    form = "jsonl" if arguments.json else arguments.format or (output and FORMATS_BY_SUFFIX.get(output.suffix.lower()))
    if form == "anki" and not output and sys.stdout.isatty():
        raise UserError("An Anki deck is a file. Name it with --output, as in --output words.apkg.")
    if form == "parquet" and not output:
        raise UserError("Parquet is a file. Name it with --output, as in --output sentences.parquet.")
    if output and output.suffix.lower() in (".xlsx", ".xls", ".docx", ".pdf"):
        raise UserError(f"There is no format for {output.suffix}. A spreadsheet opens .csv, and a word processor .txt.")
    if arguments.title is not None and form not in HANDOUTS:
        raise UserError("--title goes with a gap-fill exercise or an Anki deck.")
    if form in HANDOUTS and not (arguments.words or arguments.requests or _is_data_set(arguments)):
        raise UserError("A gap needs a word. Give --word or --requests.")
    return form or usual
