"""The commands `init` and `preview`."""

import argparse
import re
import shlex
import sys
from pathlib import Path
from typing import Any, get_args

from wordpin.cli.common import AddCommand, print_json
from wordpin.corpus.settings import (
    NAME_RECOGNISER,
    CheckSettings,
    Format,
    LabelSettings,
    Location,
    Personal,
    ReadSettings,
    SentenceSettings,
)
from wordpin.errors import UserError
from wordpin.generation.writers.registry import WRITERS
from wordpin.paths import CorpusPaths, project_root
from wordpin.text.spelling import fold, plain_name

PREVIEWED_SENTENCES = 20_000
READING_FLAGS = (
    "text_column",
    "encoding",
    "format",
    "document",
    "skip_bad_records",
    "language",
    "region",
    "personal",
    "personal_names",
)


def add_commands(add_command: AddCommand) -> None:
    init = add_command("init", "Make a project that is ready for `dvc repro`. Nothing is overwritten.")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--corpus", type=Path, metavar="PATH", help="a file, folder or archive; by default movie reviews")
    _add_reading_options(init)
    init.add_argument("--licence", metavar="TEXT", help="the corpus's licence, for model cards and real sentences")
    init.add_argument("--credit", metavar="TEXT", help="whom to credit for the corpus, in the same places")
    init.add_argument("--writer", choices=list(WRITERS), help="(pretrained for English, and else gru)")
    init.add_argument("--no-studies", action="store_true", help="build only the generator, not the papers' experiments")
    init.set_defaults(run=run_init)

    preview = add_command("preview", "Show how a source will be read, and what will be dropped.")
    which = preview.add_mutually_exclusive_group()
    which.add_argument("path", type=Path, nargs="?", metavar="PATH", help="without it, this project's corpus")
    which.add_argument("--corpus", metavar="NAME", help="one of this project's corpora, with its settings")
    _add_reading_options(preview)
    preview.add_argument("-n", type=int, default=10, help="sentences to show; 0 reads and shows all (%(default)s)")
    preview.add_argument("--dropped", action="store_true", help="show the dropped sentences, not the kept ones")
    preview.add_argument("--personal-data", action="store_true", help="show where personal data is, and its kind")
    preview.add_argument("--json", action="store_true", help="JSON Lines")
    preview.set_defaults(run=run_preview)


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--text-column", metavar="C", help="a name, a number from 1, or a path such as review.body (text)")
    add("--no-header", action="store_true", help="a table's first row is data, so its columns go by number")
    add("--label-column", metavar="C", action="append", default=[], help="one for each attribute")
    add("--label-from-folder", metavar="ATTR", help="each file's folder names its value, as pos/ and neg/ do")
    add("--language", metavar="CODE", type=_language, help="such as fr or hi; it decides where sentences end (en)")
    add("--region", metavar="CODE", type=str.upper, help="the country of phone numbers, such as MX (by the language)")
    add("--encoding", metavar="E", help="(utf-8)")
    add("--files", metavar="GLOB", help="which files of a folder or archive to read (all)")
    add("--format", choices=get_args(Format), help="(by each file's ending)")
    add(
        "--document",
        choices=["paragraph", "line", "file"],
        help="in plain text (paragraph if it is wrapped, else line)",
    )
    add("--one-per-document", action="store_true", help="keep each document whole, as suits short labelled messages")
    add("--skip-bad-records", action="store_true", help="count them, and do not stop")
    add("--personal", choices=get_args(Personal), help="sentences with personal data (drop)")
    add("--personal-names", nargs="?", const=NAME_RECOGNISER, metavar="MODEL", help="count people's names as personal")


def _language(code: str) -> str:
    return re.split("[-_]", code.strip().lower())[0]  # "pt-BR"


def _read_settings(arguments: argparse.Namespace, has_path: bool) -> ReadSettings:
    given = {key: value for key in READING_FLAGS if (value := getattr(arguments, key))}
    given |= {"header": False} if arguments.no_header else {}
    others = arguments.label_column, arguments.label_from_folder, arguments.files, arguments.one_per_document
    if not has_path and (given or any(others)):
        raise UserError("Options for reading need the path of a corpus. A project's own are in params.yaml.")
    labels: dict[str, LabelSettings] = {}
    for number, column in enumerate({fold(column): column for column in arguments.label_column}.values(), start=1):
        name = plain_name(column, f"label_{number}")
        labels[f"{name}_{number}" if name in labels else name] = LabelSettings(column=column)
    if arguments.label_from_folder is not None:
        if (name := plain_name(arguments.label_from_folder, "folder")) in labels:
            raise UserError(f"--label-column and --label-from-folder both name the attribute {name}.")
        labels[name] = LabelSettings(from_folder=True)
    try:
        return ReadSettings(labels=labels, **given)
    except ValueError as error:
        raise UserError(f"The {error}.") from error


def run_init(arguments: argparse.Namespace) -> int:
    read = _read_settings(arguments, arguments.corpus is not None)
    from wordpin.pipeline.project.create import create_project

    terms = {"licence": arguments.licence, "credit": arguments.credit}
    if not arguments.corpus and any(terms.values()):
        raise UserError("--licence and --credit describe your own corpus. Give that with --corpus.")
    source = arguments.corpus and Location(path=str(arguments.corpus), files=arguments.files or "*", **terms)
    sentences = SentenceSettings(one_per_document=arguments.one_per_document)
    create_project(arguments.folder.expanduser(), source, read, sentences, not arguments.no_studies, arguments.writer)
    commit = 'git add --all && git commit -m "Start the project"  # so that each model can name its commit'
    steps = [f"cd {shlex.quote(str(arguments.folder))}", commit, "dvc repro", "wordpin generate"]
    print("Next:", *steps, sep="\n  ", file=sys.stderr)
    return 0


def run_preview(arguments: argparse.Namespace) -> int:
    if arguments.n < 0:
        raise UserError("-n must be 0 or more.")
    read = _read_settings(arguments, arguments.path is not None)
    from wordpin.corpus.encoded import LABEL_PREFIX
    from wordpin.corpus.prepare.survey import Survey

    path, pattern, exclude = arguments.path, arguments.files or "*", []
    sentences, checks = SentenceSettings(one_per_document=arguments.one_per_document), CheckSettings()
    if not path:
        path, pattern, read, sentences, exclude, checks = _project_corpus(arguments.corpus)
    survey, shown = Survey(read, sentences, exclude, _name_finder(read)), 0
    for table in survey.tables(path, pattern, max(PREVIEWED_SENTENCES, 2 * arguments.n) if arguments.n else None):
        is_personal, is_dropped = table["personal"].is_not_null(), table["dropped"].is_not_null()
        table = table.filter(is_personal if arguments.personal_data else is_dropped == arguments.dropped)
        for row in table.head(arguments.n - shown if arguments.n else table.height).iter_rows(named=True):
            if row["personal"] and (arguments.personal_data or read.personal != "keep"):
                row |= {"text": f"[personal data: {row['personal']}]", "tokens": []}
            _show(row, {attribute: row[LABEL_PREFIX + attribute] for attribute in survey.labels}, arguments.json)
            shown += 1
    if not survey.kept:
        raise UserError(f"No sentence is usable.\n{survey.summary()}")
    sys.stdout.flush()
    print(survey.summary(), file=sys.stderr)
    if fault := survey.prose_fault(checks.max_not_prose):
        raise UserError(fault)
    return 0


def _name_finder(read: ReadSettings) -> Any:
    if not read.personal_names:
        return None
    from wordpin.inference.hub.files import find_model
    from wordpin.inference.hub.names import NameRecogniser

    return NameRecogniser(find_model(read.personal_names))


def _project_corpus(name: str | None) -> tuple[Any, ...]:
    from wordpin.pipeline.params import load_params

    root = project_root()
    params = load_params(root / "params.yaml")
    name = params.choose_corpus(name)
    corpus = params.corpora[name]
    path = root / Path(corpus.source.path).expanduser() if corpus.source.path else CorpusPaths(name, root).source
    if not corpus.source.path and not path.exists():
        raise UserError(f"{name} has not been downloaded. Run `dvc repro fetch` first.")
    return path, corpus.source.files, corpus.read, corpus.sentences, corpus.exclude, corpus.checks


def _show(row: dict[str, Any], labels: dict[str, str | None], as_json: bool) -> None:
    if as_json:
        place = {"file": row["file"], "line": row["line"], "own_line": row["own_line"]}
        fate = {"dropped": row["dropped"], "personal": row["personal"]}
        print_json({"text": row["text"], "tokens": row["tokens"], "labels": labels, **place, **fate})
        return
    notes = [f"{name}={value}" for name, value in labels.items() if value] + [row["dropped"] or ""]
    print(
        f"{row['file']}:{row['own_line']}  {' '.join(notes)}".rstrip(), row["text"], " ".join(row["tokens"]), sep="\n  "
    )
