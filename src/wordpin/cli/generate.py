"""wordpin generate"""

import argparse
from dataclasses import asdict

from wordpin.cli.common import AddCommand, add_model_options, json_object, print_json
from wordpin.constraints.registry import CONSTRAINTS
from wordpin.errors import UserError
from wordpin.generator.request import MAX_SENTENCES, Request
from wordpin.lines import numbered_lines
from wordpin.paths import served_model

MAX_REQUESTS = 100_000


def add_commands(add_command: AddCommand) -> None:
    parser = add_command("generate", "Write sentences that meet every constraint.")
    parser.epilog = "Positions and lengths count tokens from 1, and a punctuation mark is a token."
    for kind in CONSTRAINTS:
        kind.add_flags(parser)
    add = parser.add_argument
    add("--requests", metavar="FILE", help="a word, or a JSON request, on each line; - is standard input")
    add("-n", type=int, default=Request.n, help=f"sentences for each request, up to {MAX_SENTENCES} (%(default)s)")
    add("--seed", type=int, default=Request.seed, metavar="S", help="(%(default)s)")
    add_model_options(parser)
    add("--reranker", metavar="NAME", help="a Hugging Face causal LM, whose score joins the ranking")
    add("--json", action="store_true", help="JSON Lines, with tokens, label probabilities and receipts")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    shared = _request_of_flags(arguments)
    lines = numbered_lines(arguments.requests) if arguments.requests else []
    if arguments.requests and not 0 < len(lines) <= MAX_REQUESTS:
        raise UserError(f"{arguments.requests} has {len(lines):,} requests. Give 1 to {MAX_REQUESTS:,}.")
    model = arguments.model or served_model(arguments.corpus)

    from wordpin.console import progress_bar, say
    from wordpin.generator.service import Service

    service = Service.load(model, arguments.reranker)
    for warning in (known := service.check(shared)):
        say(f"wordpin: {warning}")
    requests, status = {} if lines else {"": shared}, 0
    for number, line in lines:
        where = f"{arguments.requests}, line {number}: "
        try:
            request = shared.with_line(json_object(line) if line.startswith(("{", "[")) else {"words": _cell(line)})
            for warning in service.check(request):
                if warning not in known:
                    say(f"wordpin: {where}{warning}")
            requests[where] = request
        except UserError as error:  # one unknown word must not cost the rest of a list
            say(f"wordpin: {where}{error}")
            status = error.exit_status

    with progress_bar(shown=bool(lines), beside_results=True) as bar:
        for where, request in bar.track(requests.items(), description="requests"):
            answer = service.answer(request)
            for sentence in answer.sentences:
                if arguments.json:
                    print_json(asdict(sentence))
                else:
                    print(sentence.text)
            if lines and not arguments.json:
                print()
            if answer.shortfall:
                say(f"wordpin: {where}{answer.shortfall}")
                status = max(status, 1)
    return status


def _request_of_flags(arguments: argparse.Namespace) -> Request:
    if arguments.allow == arguments.requests == "-":
        raise UserError("Only one of --allow and --requests can read standard input.")
    given = {
        kind.key: kind.from_flag(value) for kind in CONSTRAINTS if (value := getattr(arguments, kind.key)) is not None
    }
    return Request.of({**given, "n": arguments.n, "seed": arguments.seed})


def _cell(line: str) -> str:
    """Without the quotes and empty cells that a spreadsheet adds to a list."""
    word = line.rstrip(",; \t") or line
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] == '"' else word
