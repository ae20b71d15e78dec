"""wordpin generate"""

import argparse
from dataclasses import asdict, replace
from typing import Any

from wordpin.cli.common import AddCommand, add_model_options, json_object, numbered_lines, print_json
from wordpin.errors import UserError
from wordpin.generator.request import MAX_SENTENCES, MAX_WORDS, Request
from wordpin.paths import served_model

MAX_REQUESTS = 100_000


def add_commands(add_command: AddCommand) -> None:
    parser = add_command("generate", "Write sentences that meet every constraint.")
    parser.epilog = "Positions and lengths count tokens from 1, and a punctuation mark is a token."
    add = parser.add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--word", metavar="W[@POS]", help=f"a word, a phrase or run|runs|ran; up to {MAX_WORDS} times", **many)
    add("--length", metavar="N|MIN-MAX", help="in tokens")
    add("--label", metavar="ATTR=VALUE", help="such as sentiment=positive", **many)
    add("--ban", metavar="W", help="a word or phrase that must not appear", **many)
    add("--allow", metavar="FILE", help="use only these words, besides the pinned ones and punctuation")
    add("--allow-copies", action="store_true", help="do not leave out training sentences")
    add("--requests", metavar="FILE", help="a word, or a JSON request, on each line; - is standard input")
    add("-n", type=int, default=Request.n, help=f"sentences for each request, up to {MAX_SENTENCES} (%(default)s)")
    add("--seed", type=int, default=Request.seed, metavar="S", help="(%(default)s)")
    add_model_options(parser)
    add("--reranker", metavar="NAME", help="a Hugging Face causal LM; needs wordpin[pretrained]")
    add("--json", action="store_true", help="JSON Lines, with tokens, label probabilities and receipts")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    shared = _request_of_flags(arguments)
    lines = numbered_lines(arguments.requests) if arguments.requests else []
    if arguments.requests and not 0 < len(lines) <= MAX_REQUESTS:
        raise UserError(f"{arguments.requests} has {len(lines):,} requests. Give 1 to {MAX_REQUESTS:,}.")
    model = arguments.model or served_model(arguments.corpus)

    from wordpin.console import progress_bar, say
    from wordpin.generator.generator import Service

    service = Service.load(model, arguments.reranker)
    service.check(shared)
    requests, status = {} if lines else {"": shared}, 0
    for number, line in lines:
        where = f"{arguments.requests}, line {number}: "
        try:
            request = _request_of_line(line, shared)
            service.check(request)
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
    labels: dict[str, str] = {}
    for label in arguments.label:
        attribute, equals, value = label.partition("=")
        if not equals:
            raise UserError(f"--label takes ATTR=VALUE, such as sentiment=positive, not {label!r}.")
        if labels.setdefault(attribute, value) != value:
            raise UserError(f"{attribute} is given two values.")
    if arguments.allow == arguments.requests == "-":
        raise UserError("Only one of --allow and --requests can read standard input.")
    allow = [word for _, line in numbered_lines(arguments.allow) for word in line.split()] if arguments.allow else None
    plain = {key: getattr(arguments, key) for key in ("length", "ban", "allow_copies", "n", "seed")}
    return Request.of({"words": arguments.word, "labels": labels, "allow": allow, **plain})


def _request_of_line(line: str, shared: Request) -> Request:
    """The flags' words, bans and labels are added to the line's. For the other keys they are defaults."""
    given = json_object(line) if line.startswith(("{", "[")) else {"words": _cell(line)}
    own = Request.of(given)
    merged = replace(shared, **{key: getattr(own, key) for key, value in given.items() if value is not None})
    words = Request.of({"words": shared.words + own.words}).words
    return replace(merged, words=words, ban=shared.ban + own.ban, labels=shared.labels | own.labels)


def _cell(line: str) -> str:
    """Without the quotes and empty cells that a spreadsheet adds to a list."""
    word = line.rstrip(",; \t") or line
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] == '"' else word
