"""Makes a project's folder. It checks everything first, and overwrites nothing."""

import json
import re
import subprocess
from dataclasses import asdict, replace
from pathlib import Path

from wordpin.console import say
from wordpin.corpus.prepare.survey import Survey
from wordpin.corpus.readers.documents import own_splits
from wordpin.corpus.settings import CheckSettings, Location, ReadSettings, SentenceSettings, SplitSettings
from wordpin.errors import UserError, WordpinError
from wordpin.inference.hub.files import find_model
from wordpin.lineage.git import is_in_repository
from wordpin.paths import GRAPH, PARAMS, TEMPLATE, CorpusPaths
from wordpin.pipeline.graph import template, yaml_text
from wordpin.pipeline.graph.dvc_yaml import updated_graph, watched_folders
from wordpin.pipeline.graph.template import ORIGIN, SUPPORT_FILES
from wordpin.pipeline.params import load_params
from wordpin.pipeline.project.params_edit import with_critic_choice
from wordpin.pipeline.project.sizing import SURVEYED_SENTENCES, require_usable, sized_settings, vocabulary_outlook
from wordpin.starter.files import BASE, BASE_NAME
from wordpin.storage import json_bytes, write_bytes
from wordpin.text.forms import is_english
from wordpin.text.spelling import plain_name

HEADER = """\
# Sized for this corpus by `wordpin init`. wordpin's docs/reference/settings.md has every key and its default.
# A label's values are its column's cells. To merge them, write for example
#   sentiment: {column: stars, values: {negative: [1, 2], positive: [4, 5]}, unlabelled: [3]}
# and look at the result with `wordpin preview`. A threshold of null follows the number of values.
"""

SHORT_MESSAGE = 2  # sentences, on average

README = """\
# {name}

A wordpin project. It trains a sentence generator on the corpus `{name}`, with the settings in `params.yaml`.

```sh
dvc repro                       # builds what is stale
wordpin generate --word WORD    # writes sentences with that word
dvc metrics show                # prints the generator's figures
wordpin retrain                 # after new text, serves a new model if it is better
wordpin upgrade                 # after installing another release, or changing which stages are wanted
```

Commit `dvc.lock`, `metrics/`, `versions/` and `removals/` after a run. Keep the corpus itself out of git.
"""


def create_project(
    folder: Path,
    source: Location | None,
    read: ReadSettings,
    sentences: SentenceSettings,
    studies: bool,
    writer: str | None,
) -> None:
    """Makes a project for a local source or, without one, for the default corpus."""
    names = [*map(Path, template.scripts()), PARAMS, GRAPH, ORIGIN]
    in_the_way = [str(name) for name in names if (folder / name).exists() or (folder / name).is_symlink()]
    in_the_way += [str(up) for name in names for up in (folder / name).parents if up.is_file()]
    if in_the_way:
        raise UserError(f"Nothing was written, since {folder} already has: {', '.join(sorted(set(in_the_way))[:5])}.")
    typed = _params(folder, source, read, sentences, studies, writer) if source else _default_params(studies, writer)
    params = load_params(PARAMS, typed := with_critic_choice(typed))
    files = template.scripts() | {
        PARAMS.name: typed,
        GRAPH.name: updated_graph(folder, params, typed=typed),
        ORIGIN.as_posix(): json_bytes(template.origin()),
        "README.md": README.format(name=params.active[0]).encode(),
        **{f"{watched}/.gitkeep": b"" for watched in watched_folders(params)},
        **{name: (TEMPLATE / name).read_bytes() for name in SUPPORT_FILES},
    }
    folder.mkdir(parents=True, exist_ok=True)
    _put_under_git(folder)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(content)
        except FileExistsError:
            if name in SUPPORT_FILES:
                advice = (
                    "It gains the rules that it lacks" if name == ".gitignore" else f"Add what {TEMPLATE / name} has"
                )
                say(f"Kept your {name}. {advice}.")
    _keep_out_of_git(folder, params.corpora[params.active[0]].source)


def _put_under_git(folder: Path) -> None:
    """A project in a subfolder of a repository belongs to that repository."""
    try:
        if not is_in_repository(folder):
            subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        raise UserError(f"A project needs git, which failed here: {error}") from error


def _keep_out_of_git(folder: Path, source: Location) -> None:
    """Adds the rules that .gitignore lacks. `wordpin forget` cannot reach text that has been committed."""
    rules, path = [], folder / ".gitignore"
    if source.path and not Path(source.path).is_absolute():
        rules.append("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", source.path))
        say(f"{source.path} is in .gitignore, since `wordpin forget` cannot take text out of git's history.")
    write_bytes(path, template.with_rules(path.read_bytes(), path.name, rules))


def _available_writer(wanted: str | None, survey: Survey | None = None, language: str = "en") -> str:
    """Chooses the writer. It fetches the base model now, so that a failed download does not stop a run later."""
    if wanted:
        return wanted
    ranks = survey and {word: rank for rank, (word, _) in enumerate(survey.words.most_common())}
    if language != "en" or (ranks and not is_english(ranks)):
        say("The text does not look English, as the default base model is. So it gets the word-level writer.")
        return "gru"
    say(f"Fetching the base model, {BASE_NAME}, unless it is here already.")
    try:
        find_model(BASE)
    except WordpinError as error:
        raise UserError(
            f"Nothing was written, since {BASE_NAME} is not on this machine and could not be downloaded. Run "
            "this again where the Hugging Face hub can be reached, or give --writer pretrained to fetch it later. "
            "--writer gru needs no download, but few of its sentences make sense."
        ) from error
    return "pretrained"


def _default_params(studies: bool, writer: str | None) -> bytes:
    text = (TEMPLATE / "params.yaml").read_bytes()
    text = text.replace(b"writer: pretrained", f"writer: {_available_writer(writer)}".encode(), 1)
    return text if studies else text.replace(b"studies: true", b"studies: false", 1)


def _params(
    folder: Path, source: Location, read: ReadSettings, sentences: SentenceSettings, studies: bool, writer: str | None
) -> bytes:
    corpus, project = Path(source.path or "").expanduser().resolve(), folder.resolve()
    if project.is_relative_to(corpus):
        raise UserError("The project would lie inside its corpus, and be read as text. Choose a folder beside it.")
    if split_files := own_splits(corpus, source.files):
        read = replace(read, split_files=split_files)
        say(f"The corpus has its own {' and '.join(split_files)} files, so read.split_files keeps them apart.")
    survey = Survey(read, sentences)  # it seeks no names, which is slow
    for _ in survey.tables(corpus, source.files, SURVEYED_SENTENCES):
        pass
    require_usable(survey)
    say(survey.summary())
    if survey.labels and survey.documents < survey.kept + survey.dropped.total() < SHORT_MESSAGE * survey.documents:
        say(
            "These look like short labelled messages. Each of a message's sentences gets its label, even a greeting. "
            "To keep every message whole, make the project again with --one-per-document."
        )
    if fault := survey.prose_fault(CheckSettings.max_not_prose):
        say(f"The data checks will stop this project. {fault}")

    name = plain_name(corpus.name.split(".")[0], "corpus")
    while CorpusPaths(name, project).data.exists():  # the pipeline owns that folder
        name += "_corpus"
    path = corpus.relative_to(project) if corpus.is_relative_to(project) else corpus
    chosen = {key: value for key, value in asdict(read).items() if value != getattr(ReadSettings(), key)}
    chosen["personal"] = read.personal
    kinds = {key: {"column": own.column} if own.column else {"from_folder": True} for key, own in read.labels.items()}
    sized = sized_settings(survey, _available_writer(writer, survey, read.language))
    say(vocabulary_outlook(survey, sized["vocabulary"]["min_count"]))
    given = {key: value for key, value in asdict(source).items() if value} | {"path": path.as_posix()}
    block = {"source": given, "studies": studies, "exclude": [], "read": chosen | {"labels": kinds}}
    block |= {"sentences": asdict(sentences), "split": asdict(SplitSettings()), **sized}
    content = {"format_version": 1, "active": [name], "device": "auto", "corpora": {name: block}}
    return HEADER.encode() + yaml_text.dumped(json.loads(json.dumps(content)))  # as copies, so YAML writes no aliases
