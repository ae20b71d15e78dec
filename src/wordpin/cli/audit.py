"""The commands `trace`, `replay`, `lineage`, `verify` and `report`."""

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from wordpin.cli.common import (
    AddCommand,
    add_device_option,
    add_key_option,
    add_model_options,
    at_line,
    json_object,
    print_json,
)
from wordpin.cli.outputs import checked_output
from wordpin.errors import CheckError, UserError
from wordpin.lines import numbered_lines
from wordpin.paths import find_project, project_root, served_model
from wordpin.starter.files import STARTER

MAX_TRACED_CHARACTERS = 2000
LINES = "lines of `generate --json`, or its Parquet file; - is standard input"


def add_commands(add_command: AddCommand) -> None:
    trace = add_command("trace", "Show each sentence's model, its sources, and the training text most like it.")
    trace.add_argument("file", metavar="FILE", help=f"plain sentences, or {LINES}")
    add_model_options(trace)
    trace.set_defaults(run=run_trace)

    replay = add_command("replay", "Write the sentences of receipts again, and fail on any difference.")
    replay.add_argument("file", metavar="FILE", help=LINES)
    replay.add_argument("--model", metavar="PATH_OR_URI", help="needed only outside the project that built it")
    replay.add_argument("--reranker", metavar="NAME", help="needed if the receipts name one")
    add_device_option(replay)
    replay.set_defaults(run=run_replay)

    lineage = add_command("lineage", "Show the chain behind an artifact, or the models that learned from some text.")
    which = lineage.add_mutually_exclusive_group()
    which.add_argument("target", nargs="?", metavar="PATH_OR_URI", help="by default the served generator")
    which.add_argument("--corpus", metavar="NAME", help="this corpus's served generator")
    which.add_argument("--file", metavar="FILE", help="list the versions that trained on this file")
    which.add_argument("--sentence", metavar="TEXT", help="list the versions whose splits have this sentence")
    form = lineage.add_mutually_exclusive_group()
    form.add_argument("--openlineage", action="store_true", help="the chain as OpenLineage events, one on each line")
    for parser in (trace, form):
        parser.add_argument("--json", action="store_true", help="JSON Lines")
    lineage.set_defaults(run=run_lineage)

    verify = add_command("verify", "Hash every artifact again, and fail if one was changed, is missing or is stale.")
    verify.add_argument("target", nargs="?", metavar="URI", help="models:/NAME/VERSION; by default the workspace")
    add_key_option(verify)
    verify.set_defaults(run=run_verify)

    report = add_command("report", "Write one self-contained HTML page about the last run.")
    report.add_argument("--output", type=Path, metavar="FILE", help="(report.html, in the project)")
    report.set_defaults(run=run_report)


def _lines_of(name: str) -> list[tuple[int, str]]:
    if name.lower().endswith(".parquet") and Path(name).is_file():
        from wordpin.data_sets.table import rows_in

        lines = list(enumerate(map(json.dumps, rows_in(Path(name))), start=1))
    else:
        lines = numbered_lines(name)
    if not lines:
        raise UserError(f"{name} is empty.")
    return lines


def run_trace(arguments: argparse.Namespace) -> int:
    from wordpin.audit.archive import model_named, model_with_digest
    from wordpin.audit.trace import StarterTracer, Tracer
    from wordpin.generation.writers.pretrained.starter import starter_facts
    from wordpin.lineage.manifest import digest_of

    starter = digest_of(starter_facts())

    @lru_cache(4)
    def tracer_of(digest: str | None) -> Tracer | StarterTracer:
        if digest == starter or (not digest and arguments.model == STARTER):
            return StarterTracer(starter)
        if digest:
            return Tracer(model_with_digest(project_root(), digest))
        return Tracer(model_named(project_root(), str(arguments.model or served_model(arguments.corpus))))

    for number, line in _lines_of(arguments.file):
        with at_line(arguments.file, number):
            given = json_object(line) if line.startswith("{") else {"text": line}
            text, tokens, receipt = given.get("text"), given.get("tokens"), given.get("receipt")
            if not isinstance(text, str) or len(text) > MAX_TRACED_CHARACTERS:
                raise UserError(
                    f"Give one sentence, or JSON with a text, of at most {MAX_TRACED_CHARACTERS} characters."
                )
            tracer = tracer_of(str(receipt.get("model")) if isinstance(receipt, dict) else None)
        tokens = [str(token) for token in tokens[:MAX_TRACED_CHARACTERS]] if isinstance(tokens, list) else None
        found = {"text": text, **tracer.trace(tokens or tracer.tokeniser(text))}
        if arguments.json:
            print_json(found)
        else:
            _print_trace(found)
    return 0


def _place(sentence: dict[str, Any]) -> str:
    return f"{sentence['file']}:{sentence['line']}  {sentence['document'] or 'model-written'}"


def _use(sentence: dict[str, Any]) -> str:
    """Says which parts of a model learned a sentence of its train split."""
    if sentence["learned_by"] is None:
        return "in train; whether it was learned is not recorded"
    return f"learned by {', '.join(sentence['learned_by'])}" if sentence["learned_by"] else "in train, but not learned"


def _print_trace(found: dict[str, Any]) -> None:
    sources = found["sources"]
    print(f"{found['text']}\n  model    {found['model']['name']}  {found['model']['digest'][:16]}")
    for source in sources[:3]:
        print(f"  source   {source['file']}  {source['sha256'][:16]}")
    if len(sources) > 3:
        print(f"  source   and {len(sources) - 3:,} more")
    _print_matches(found)
    if starter := found.get("starter"):
        print(f"  starter  {starter['digest'][:16]}")
        if "nearest" in starter:
            _print_matches(starter | {"nearest": starter["nearest"][:1]})
        else:
            print("           This release has another starter, so its sentences were not searched.")
    print()


def _print_matches(found: dict[str, Any]) -> None:
    span = found["longest_copied_span"]
    for near in found["nearest"]:
        print(f"  nearest  {near['text']}\n           {_place(near)}  {near['similarity']:.0%} alike  {_use(near)}")
    if span["length"]:
        print(
            f"  copied   {' '.join(span['tokens'])}\n           {_place(span)}  {span['length']} tokens  {_use(span)}"
        )


def run_replay(arguments: argparse.Namespace) -> int:
    lines = _lines_of(arguments.file)
    from wordpin.audit.archive import bundle_of, model_with_digest
    from wordpin.audit.replay import Claim, Outcome, replay
    from wordpin.console import progress_bar
    from wordpin.generation.receipts import lists_in, with_lists
    from wordpin.generation.service import Service
    from wordpin.loading import opened_service

    claims, lists, rows = [], dict[str, list[str]](), []
    for number, line in lines:
        with at_line(arguments.file, number):
            rows.append(json_object(line))
            lists |= lists_in(rows[-1])
    for (number, _), row in zip(lines, rows, strict=True):
        with at_line(arguments.file, number) as where:
            claims.append(Claim.of(with_lists(row, lists), where))
            # A file from elsewhere must not be able to make us download and run a model.
            if claims[-1].reranker not in (None, arguments.reranker):
                raise UserError(f"The receipt names the reranker {claims[-1].reranker!r}. Allow it with --reranker.")

    @contextmanager
    def opened(digest: str, reranker: str | None) -> Iterator[Service]:
        named = arguments.model or next((claim.standalone_model for claim in claims if claim.digest == digest), None)
        if not named and not find_project():
            raise UserError("Outside a project, give --model: the generator's folder, or hf:NAME@REVISION.")
        with ExitStack() as stack:
            model = named or stack.enter_context(bundle_of(model_with_digest(project_root(), digest)))
            yield stack.enter_context(opened_service(model, reranker, device=arguments.device))

    counts = Counter[Outcome]()
    with progress_bar(beside_results=True) as bar:
        for claim, finding in bar.track(replay(claims, opened), total=len(claims), description="receipts"):
            counts[finding.outcome] += 1
            if finding.message:
                print(f"{claim.where}: {finding.message}")
    summary = [f"{counts[Outcome.REPLAYED]:,} of {len(claims):,} sentences replayed exactly."]
    if count := counts[Outcome.NOT_REGENERATED]:
        summary.append(f"{count:,} were not regenerated, and meet their constraints.")
    if count := counts[Outcome.UNCHECKED]:
        summary.append(f"{count:,} could not be checked.")
    print(*summary)
    return int(counts[Outcome.REPLAYED] < len(claims))


def run_lineage(arguments: argparse.Namespace) -> int:
    if arguments.file is not None or arguments.sentence is not None:
        return _list_uses(arguments)
    from wordpin.audit.archive import model_named
    from wordpin.audit.chain import chain_of, tree_lines
    from wordpin.lineage.cache import DvcCache
    from wordpin.lineage.lock import Lock
    from wordpin.paths import CHAMPIONS, CorpusPaths, corpora_in
    from wordpin.storage import read_json

    root, target = project_root(), arguments.target or str(served_model(arguments.corpus))
    path = Path(os.path.relpath(Path(target).resolve(), root))
    if (
        target.startswith("models:")
        or path.is_relative_to(CHAMPIONS)
        or path == CorpusPaths(path.parent.name).generator
    ):
        model = model_named(root, target)
        corpus, manifest = model.manifest.corpus, model.manifest
        chain = chain_of(
            model.lock,
            DvcCache(root),
            CorpusPaths(corpus).generator.as_posix(),
            {corpus: manifest.sources.model_dump()},
        )
        chain |= {"artifact": model.name, "digest": manifest.digest, "build": manifest.build.model_dump()}
    else:
        sources = {each.name: read_json(each.source_record) for each in corpora_in(root) if each.source_record.exists()}
        chain = chain_of(Lock.load(root / "dvc.lock"), DvcCache(root), path.as_posix(), sources)
    if arguments.openlineage:
        from wordpin.audit.open_lineage import events_of

        print(*events_of(chain, root), sep="\n")
    elif arguments.json:
        print_json(chain)
    else:
        print(*tree_lines(chain), sep="\n")
    return 0


def _list_uses(arguments: argparse.Namespace) -> int:
    from wordpin.audit.archive import active_corpora, fetch_records
    from wordpin.audit.chain import uses_of_file, uses_of_sentence
    from wordpin.errors import TransientError
    from wordpin.lineage.models import known_models

    if arguments.openlineage or not (arguments.file or arguments.sentence or "").strip():
        raise UserError("--file and --sentence need a value, and have no OpenLineage form.")
    root, status, users = project_root(), 0, 0
    try:
        fetch_records(root, active_corpora(root))
    except TransientError as error:
        print(f"Versions that only other clones know are left out. {error}", file=sys.stderr)
        status = 1
    models = known_models(root)
    for model in models:
        try:
            uses = (
                uses_of_file(model, arguments.file) if arguments.file else uses_of_sentence(model, arguments.sentence)
            )
        except CheckError as error:  # missing data must not be reported as "not used"
            print(f"wordpin: {error}", file=sys.stderr)
            uses, status = [], 1
        users += any(_may_be_learned(use) for use in uses)
        for use in uses:
            if arguments.json:
                print_json({"model": model.name, "digest": model.manifest.digest, **use})
            elif arguments.file:
                other = "  (other content then)" if use["same_content"] is False else ""
                learned = "how many were learned is not recorded"
                if use["learned"] is not None:
                    learned = f"{use['learned']:,} learned"
                print(f"{model.name}  {use['file']}  {use['sentences']:,} sentences in train, {learned}{other}")
            else:
                where = _use(use) if use["split"] == "train" else use["split"]
                print(f"{model.name}  {_place(use)}  {where}  {use['text']}")
    print(f"{users} of {len(models)} models trained on it.", file=sys.stderr)
    return status


def _may_be_learned(use: dict[str, Any]) -> bool:
    """Whether a model may have learned this text.

    One that kept no record counts as trained on its whole train split.
    """
    learned = use["learned"] if "learned" in use else use["learned_by"]
    return learned is None or bool(learned)


def run_verify(arguments: argparse.Namespace) -> int:
    from wordpin.audit.archive import model_named
    from wordpin.audit.verify import Verifier

    target = arguments.target
    if target and not target.startswith("models:"):
        raise UserError("Give models:/NAME/VERSION or models:/NAME@ALIAS, or nothing to verify the whole workspace.")
    verifier = Verifier(None if arguments.key is None else Path(arguments.key).expanduser().absolute())
    os.chdir(project_root())
    problems = list(dict.fromkeys(verifier.version(model_named(Path(), target)) if target else verifier.workspace()))
    print(*problems, f"{verifier.files_hashed:,} files hashed, {len(problems) or 'no'} problems.", sep="\n")
    return int(bool(problems))


def run_report(arguments: argparse.Namespace) -> int:
    from wordpin.audit.report import render_report
    from wordpin.storage import write_text

    output = checked_output(arguments.output or project_root() / "report.html")
    os.chdir(project_root())
    write_text(output, render_report())
    print(output)
    return 0
