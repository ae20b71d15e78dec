"""Makes a project's folder. It checks everything first, and overwrites nothing."""

import io
import json
import os
import re
import subprocess
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from wordpin.console import say
from wordpin.corpus.prepare.survey import Survey
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.errors import UserError, WordpinError
from wordpin.generation.writers.pretrained.settings import DEFAULT_BASE, DEFAULT_BASE_NAME
from wordpin.inference.hub.files import find_model
from wordpin.paths import CorpusPaths
from wordpin.pipeline.project.sizing import SURVEYED_SENTENCES, require_usable, sized_settings, vocabulary_outlook
from wordpin.pipeline.project.template import ORIGIN, SUPPORT_FILES, TEMPLATE, pipeline_files, remember_origin
from wordpin.text.forms import is_english
from wordpin.text.spelling import plain_name

HEADER = """\
# Sized for this corpus by `wordpin init`. Every key and its default: docs/params.md in wordpin's repository.
# A label's values are its column's cells. To merge them, write for example
#   sentiment: {column: stars, values: {negative: [1, 2], positive: [4, 5]}, unlabelled: [3]}
# and look at the result with `wordpin preview`. A threshold of null follows the number of values.
"""


def create_project(
    folder: Path, corpus: Path | None, pattern: str, read: ReadSettings, studies: bool = True, writer: str | None = None
) -> None:
    files = pipeline_files()
    names = [*files, "params.yaml", ORIGIN]
    in_the_way = [name for name in names if (folder / name).exists() or (folder / name).is_symlink()]
    in_the_way += [str(up) for name in names for up in (folder / name).parents if up.is_file()]
    if in_the_way:
        raise UserError(f"Nothing was written, since {folder} already has: {', '.join(sorted(set(in_the_way))[:5])}.")
    params = _params(folder, corpus, pattern, read, studies, writer) if corpus else _default_params(studies, writer)

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        try:
            subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
        except (FileNotFoundError, subprocess.CalledProcessError) as error:
            raise UserError(f"A project needs git, which failed here: {error}") from error
    support = {name: (TEMPLATE / name).read_bytes() for name in SUPPORT_FILES}
    for name, content in {**files, "params.yaml": params, **support}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(content)
        except FileExistsError:
            advice = "It gains the rules that it lacks" if name == ".gitignore" else f"Add what {TEMPLATE / name} has"
            say(f"Kept your {name}. {advice}.")
    _keep_out_of_git(folder, corpus)
    remember_origin(folder, files)


def _keep_out_of_git(folder: Path, corpus: Path | None) -> None:
    """Adds the rules that .gitignore lacks. `wordpin forget` cannot reach text that has been committed."""
    rules = [line for line in (TEMPLATE / ".gitignore").read_text().splitlines() if line and not line.startswith("#")]
    place, project = corpus and corpus.expanduser().resolve(), folder.resolve()
    if place and place.is_relative_to(project):
        name = place.relative_to(project).as_posix()
        rules.append("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name))
        say(f"{name} is in .gitignore, since `wordpin forget` cannot take text out of git's history.")
    present = (folder / ".gitignore").read_bytes()
    if missing := [rule for rule in map(os.fsencode, rules) if rule not in present.splitlines()]:
        with (folder / ".gitignore").open("ab") as file:
            file.write(b"\n".join([b"", *missing, b""]))


def _available_writer(wanted: str | None, survey: Survey | None = None, language: str = "en") -> str:
    """Fetches the base model now, so that a machine that cannot get it is not found out in the middle of a run."""
    if wanted:
        return wanted
    ranks = survey and {word: rank for rank, (word, _) in enumerate(survey.words.most_common())}
    if language != "en" or (ranks and not is_english(ranks)):
        say("The text does not look English, as the default base model is. So it gets the word-level writer.")
        return "gru"
    say(f"Fetching the base model, {DEFAULT_BASE_NAME}, unless it is here already.")
    try:
        find_model(DEFAULT_BASE)
    except WordpinError as error:
        raise UserError(
            f"Nothing was written, since {DEFAULT_BASE_NAME} is not on this machine and could not be downloaded. Run "
            "this again where the Hugging Face hub can be reached, or give --writer pretrained to fetch it later. "
            "--writer gru needs no download, but few of its sentences make sense."
        ) from error
    return "pretrained"


def _default_params(studies: bool, writer: str | None) -> bytes:
    text = (TEMPLATE / "params.yaml").read_bytes()
    text = text.replace(b"writer: pretrained", f"writer: {_available_writer(writer)}".encode(), 1)
    return text if studies else text.replace(b"studies: true", b"studies: false", 1)


def _params(folder: Path, corpus: Path, pattern: str, read: ReadSettings, studies: bool, writer: str | None) -> bytes:
    corpus, project = corpus.expanduser().resolve(), folder.resolve()
    if project.is_relative_to(corpus):
        raise UserError("The project would lie inside its corpus, and be read as text. Choose a folder beside it.")
    survey = Survey(read, SentenceSettings())  # it seeks no names, which is slow
    for _ in survey.tables(corpus, pattern, SURVEYED_SENTENCES):
        pass
    require_usable(survey)
    say(survey.summary())

    name = plain_name(corpus.name.split(".")[0], "corpus")
    while CorpusPaths(name, project).data.exists():  # the pipeline owns that folder
        name += "_corpus"
    path = corpus.relative_to(project) if corpus.is_relative_to(project) else corpus
    chosen = {key: value for key, value in asdict(read).items() if value != getattr(ReadSettings(), key)}
    chosen["personal"] = read.personal
    kinds = {key: {"column": own.column} if own.column else {"from_folder": True} for key, own in read.labels.items()}
    sized = sized_settings(survey, _available_writer(writer, survey, read.language))
    say(vocabulary_outlook(survey, sized["vocabulary"]["min_count"]))
    source = {"path": path.as_posix(), "files": pattern}
    block = {"source": source, "studies": studies, "read": chosen | {"labels": kinds}, **sized}
    return HEADER.encode() + _as_yaml(
        {"format_version": 1, "active": [name], "device": "auto", "corpora": {name: block}}
    )


def _as_yaml(content: dict[str, Any]) -> bytes:
    text, yaml = io.BytesIO(), YAML()
    yaml.width = 2**16
    yaml.dump(json.loads(json.dumps(content)), text)  # as separate objects, so that YAML writes no aliases
    return text.getvalue()
