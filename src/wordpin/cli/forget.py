"""The commands `forget` and `sign`."""

import argparse
import os
import sys
from pathlib import Path

from wordpin.cli.common import AddCommand, add_model_options
from wordpin.errors import TransientError, UserError
from wordpin.paths import find_project, project_root, served_model

SHOWN_DOCUMENTS, LONGEST_TARGET = 20, 10_000


def add_commands(add_command: AddCommand) -> None:
    forget = add_command("forget", "Exclude every document that has some text, and show where copies remain.")
    forget.add_argument(
        "target", metavar="TEXT_ID_OR_FILE", help="a sentence, doc-..., a file of the corpus, or FILE:LINE"
    )
    forget.add_argument("--corpus", metavar="NAME", help="if the project has several")
    how = forget.add_mutually_exclusive_group()
    how.add_argument("--dry-run", action="store_true", help="change nothing")
    how.add_argument("--purge", action="store_true", help="show the copies that can be deleted, and ask before it does")
    forget.add_argument(
        "--yes", action="store_true", help="do not ask before a purge, or stop at text that many documents have"
    )
    forget.set_defaults(run=run_forget)

    sign = add_command("sign", "Sign the served bundle, and with it the hashes of the data behind it.")
    sign.add_argument("--key", required=True, metavar="PRIVATE.pem", help="a P-256 key")
    add_model_options(sign)
    sign.set_defaults(run=run_sign)


def run_forget(arguments: argparse.Namespace) -> int:
    if not 0 < len(target := arguments.target.strip()) <= LONGEST_TARGET:
        raise UserError(f"Give a sentence, a document's id or a file, of {LONGEST_TARGET:,} characters at most.")
    from wordpin.audit.archive import fetch_records
    from wordpin.audit.forget import Holders, exclude
    from wordpin.audit.removal_targets import find_target
    from wordpin.console import say
    from wordpin.lineage.models import bundle_folders, known_models
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.params import load_params

    target = str(Path(target).resolve()) if len(target.encode()) < 255 and Path(target).is_file() else target
    os.chdir(project_root())
    with project_lock():
        params, status = load_params(Path("params.yaml")), 0
        corpus = params.corpora[name := params.choose_corpus(arguments.corpus)]
        try:
            fetch_records(Path(), [name])
            in_use = _champion_in_registry(name)
        except TransientError as error:
            if arguments.purge:
                raise
            say(f"Versions that only other clones know are left out. {error}")
            in_use, status = set(), 1
        models = known_models(Path())
        wanted = find_target(target, name, corpus, [model for model in models if model.manifest.corpus == name])
        if wanted.is_by_text and len(wanted.places) > SHOWN_DOCUMENTS and not (arguments.yes or arguments.dry_run):
            raise UserError(f"{len(wanted.places):,} documents have that text. See them with --dry-run, or add --yes.")
        added, verb = wanted.places.keys() - set(corpus.exclude), "Would be added" if arguments.dry_run else "Added"
        if arguments.dry_run:
            print("This is a dry run, which changes nothing.")
        else:
            exclude(name, wanted, corpus.exclude)
        print(f"Documents that have it: {len(wanted.places):,}. {verb} to `exclude` in params.yaml: {len(added):,}.")
        for document, places in sorted(wanted.places.items())[:SHOWN_DOCUMENTS]:
            print(f"  {document}  {', '.join(sorted(places)[:5]) or 'only in an earlier version'}")
        holders = Holders(name, wanted, models, in_use | set(map(_digest_in, bundle_folders(Path()))))
        print("It is still in:", *holders.lines(), sep="\n  ")
        if any(holders.splits.get(model.name) for model in models if model.manifest.digest in holders.in_use):
            print("The champion holds it until it is retrained: run `wordpin retrain`. What it needs is not purged.")
        print("Delete it from the source's own files yourself. Not searched: zips, git's history and other clones.")
        if arguments.purge and _is_confirmed(holders.to_delete(), arguments.yes):
            print(f"Deleted. The record is {holders.purge()}: commit it.")
    return max(status, int(not holders.is_complete))


def _digest_in(folder: Path) -> str:
    from wordpin.lineage.manifest import Manifest

    return Manifest.load(folder).digest


def _champion_in_registry(corpus: str) -> set[str]:
    from wordpin.pipeline.tracking.registry import DIGEST_TAG, Registry
    from wordpin.pipeline.tracking.store import has_store

    champion = Registry(corpus).aliased() if has_store() else None
    return {champion.tags[DIGEST_TAG]} if champion else set()


def _is_confirmed(doomed: list[str], is_agreed: bool) -> bool:
    print("To be deleted for good:" if doomed else "Nothing can be deleted now.", *doomed, sep="\n  ", flush=True)
    if not doomed or is_agreed:
        return bool(doomed)
    if not sys.stdin.isatty():
        raise UserError("Nothing was deleted. To delete these, add --yes.")
    print("Type yes to delete these: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() == "yes"


def run_sign(arguments: argparse.Namespace) -> int:
    from wordpin.console import say
    from wordpin.generation.writers.registry import is_standalone
    from wordpin.lineage.signing import Signer

    signer, model, root = Signer(arguments.key), str(arguments.model or served_model(arguments.corpus)), find_project()
    if is_standalone(model):
        raise UserError("Only a bundle can be signed. A receipt names any other model by its own hashes.")
    is_folder = not model.startswith("models:")
    if is_folder and not (root and Path(model).resolve().is_relative_to(root.resolve())):
        say(f"Wrote {signer.sign(Path(model).expanduser())}.")
        return 0
    from wordpin.audit.archive import model_named
    from wordpin.lineage.manifest import Manifest
    from wordpin.pipeline.flows.signatures import sign_local_copies, sign_version
    from wordpin.pipeline.tracking.registry import Registry
    from wordpin.pipeline.tracking.store import has_store

    manifest = Manifest.load(Path(model)) if is_folder else model_named(project_root(), model).manifest
    if is_folder:
        signer.sign(Path(model))
    sign_local_copies(signer, manifest.digest, project_root())
    if has_store() and (version := (registry := Registry(manifest.corpus)).with_digest(manifest.digest)):
        sign_version(signer, registry, version)
    say(f"Signed the model {manifest.digest:.16}.")
    return 0
