"""Writes one small file for each DVC stage, with all that its result depends on besides other stages.

That is its settings with the defaults filled in, the hashes of its code, and the hashes of files from outside the
pipeline. A stage depends on its plan, so DVC reruns it exactly when one of those changes. The plan of a stage that
is not wanted lists only the outputs that `launch` fills with placeholders.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from wordpin.console import heartbeat
from wordpin.corpus.readers.archives import selected_files
from wordpin.corpus.readers.local_files import hash_files
from wordpin.corpus.settings import Location
from wordpin.errors import UserError, plain_errors
from wordpin.generation.writers.registry import WRITERS
from wordpin.inference.critic.files import chosen_critic
from wordpin.lineage.removals import in_force
from wordpin.models.settings import LANGUAGE_MODELS, VARIANTS
from wordpin.models.training.settings import Device
from wordpin.paths import MACHINE, RATINGS, CorpusPaths, script_of
from wordpin.pipeline.experiments import is_experiment, keep_served
from wordpin.pipeline.fingerprint import Fingerprints
from wordpin.pipeline.params import Corpus, Params, load_params
from wordpin.pipeline.project.template import follow_upgrade
from wordpin.pipeline.training.ancestor import named_ancestor
from wordpin.storage import sha256_of, write_json

STUDY_STEPS = {"train_coupled", "sample_coupled", "coupled_metrics", "ratings", "sample_gibbs", "gibbs_metrics"}
# The script, the model it is for where it serves several, and its settings.
Step = tuple[str, str | None, dict[str, Any]]


def main() -> None:
    """Projects made by every release call this, before their scripts are renewed. It must keep its name."""
    with plain_errors(), heartbeat("plan"):
        follow_upgrade(Path())
        write_plans(params := load_params(Path("params.yaml")))
        for corpus in params.active if is_experiment() else ():
            keep_served(CorpusPaths(corpus))


def write_plans(params: Params) -> None:
    write_json(MACHINE, asdict(params.machine))
    for path, plan in plans(params):
        write_json(path, plan)


def plans(params: Params) -> Iterator[tuple[Path, dict[str, Any]]]:
    fingerprints, stages = Fingerprints(), None
    for name in params.active:
        corpus = params.corpora[name]
        for script, model, settings in _steps(name, corpus, params.device):
            path = CorpusPaths(name).plans / (f"{script}.{model}.json" if model else f"{script}.json")
            plan: dict[str, Any] = {"corpus": name, "model": model, "settings": {}, "code": {}}
            if is_wanted(corpus, script, model):
                plan["settings"] = json.loads(json.dumps(settings, default=asdict))
                plan["code"] = fingerprints.of(script_of(path), _other_writers(corpus))
            else:
                stages = stages or YAML(typ="safe").load(Path("dvc.yaml"))["stages"]
                plan["placeholders"] = _outputs(stages.get(script, {}), name, model)
            yield path, plan


def is_wanted(corpus: Corpus, script: str, model: str | None) -> bool:
    """A wanted stage may depend on one that is not, but must not read its placeholders."""
    if script == "data_set":
        return corpus.data_set is not None
    if corpus.studies:
        return True
    if script == "train_language":
        starts_discriminators = model == "candidates" and corpus.gibbs.discriminators.start_from_candidates
        return starts_discriminators or model in WRITERS[corpus.writer].gibbs_models
    return script not in STUDY_STEPS


def _other_writers(corpus: Corpus) -> frozenset[str]:
    """The modules of the writers that a corpus does not use. A change to them reruns none of its stages."""
    packages = ("wordpin.generation.writers", "wordpin.pipeline.training")
    return frozenset(f"{package}.{name}" for package in packages for name in WRITERS if name != corpus.writer)


def _outputs(stage: dict[str, Any], corpus: str, model: str | None) -> list[str]:
    """Of a stage in dvc.yaml, whose matrix has the corpus and at most one other key."""
    entries = [entry for key in ("outs", "metrics", "plots") for entry in stage.get(key, [])]
    paths = [entry if isinstance(entry, str) else next(iter(entry)) for entry in entries]
    return [re.sub(r"\$\{item\.\w+\}", model or "", path.replace("${item.corpus}", corpus)) for path in paths]


def _steps(name: str, corpus: Corpus, device: Device) -> Iterator[Step]:
    yield from _data_steps(name, corpus)
    yield from _coupled_steps(name, corpus, device)
    yield from _gibbs_steps(corpus, device)
    yield from _generator_steps(name, corpus, device)


def _data_steps(name: str, corpus: Corpus) -> Iterator[Step]:
    glove = corpus.vocabulary.glove
    label_values = {attribute: list(label.values) for attribute, label in corpus.read.labels.items()}
    yield "fetch", None, {"source": corpus.source, "local_files": _local_hashes(corpus.source)}
    yield "fetch_glove", None, {"glove": glove, "local_files": _local_hashes(glove)}
    reading = {"files": corpus.source.files, "read": corpus.read, "sentences": corpus.sentences}
    yield "sentences", None, {**reading, "exclude": corpus.exclude, "forgotten": in_force(name, corpus.exclude)}
    yield "split", None, {"split": corpus.split}
    yield "vocabulary", None, {"vocabulary": corpus.vocabulary}
    expected = {"checks": corpus.checks, "sentences": corpus.sentences, "split": corpus.split}
    yield "checks", None, {**expected, "label_values": label_values, "personal": corpus.read.personal}
    yield "encode", None, {}


def _coupled_steps(name: str, corpus: Corpus, device: Device) -> Iterator[Step]:
    evaluation, max_tokens = corpus.coupled.evaluation, corpus.sentences.max_tokens
    for variant in VARIANTS:
        recipe = corpus.coupled.recipe_of(variant)
        yield "train_coupled", variant, {**asdict(recipe), "max_tokens": max_tokens, "device": device}
        scoring = {"evaluation": evaluation, "trained_on": recipe.training.sentences, "device": device}
        yield "sample_coupled", variant, scoring
    yield "coupled_metrics", None, {"max_tokens": max_tokens}
    sheets = hash_files(RATINGS / name) if (RATINGS / name).is_dir() else {}
    yield (
        "ratings",
        None,
        {"count": evaluation.rated_sentences, "folder": (RATINGS / name).as_posix(), "sheets": sheets},
    )


def _gibbs_steps(corpus: Corpus, device: Device) -> Iterator[Step]:
    gibbs = corpus.gibbs
    for component in LANGUAGE_MODELS:
        labels = {"label_size": gibbs.label_size} if component == "conditional_lm" else {}
        yield "train_language", component, {**asdict(gibbs.recipe_of(component)), **labels, "device": device}
    yield "train_discriminators", None, {**asdict(gibbs.discriminators), "device": device}
    study = {"sampling": gibbs.sampling, "evaluation": gibbs.evaluation, "max_tokens": corpus.sentences.max_tokens}
    yield "sample_gibbs", None, {**study, "device": device}
    yield "gibbs_metrics", None, {}


def _generator_steps(name: str, corpus: Corpus, device: Device) -> Iterator[Step]:
    generator = corpus.generator
    recipe = WRITERS[corpus.writer].recipe(generator, CorpusPaths(name).writer)
    if "base" in recipe and (folder := Path(recipe["base"]).expanduser()).is_dir():
        recipe["local_files"] = hash_files(folder)
    if corpus.writer == "pretrained" and not generator.writer:
        recipe["expects_english"] = True
    if "warm_start" in recipe:
        recipe["ancestor"] = recipe["warm_start"] and named_ancestor(CorpusPaths(name), corpus.exclude)
    yield "train_writer", None, {"writer": corpus.writer, **recipe, "device": device}
    yield "bundle", None, {"parameters": _behind_generator(corpus)}
    yield "generator_metrics", None, {"evaluation": generator.evaluation, "critic": chosen_critic(), "device": device}
    yield "judge", None, {"judges": generator.judges}
    yield "data_set", None, {"data_set": corpus.data_set, "critic": chosen_critic(), "device": device}
    yield "register", None, {"experiment": True} if is_experiment() else {}


def _behind_generator(corpus: Corpus) -> dict[str, Any]:
    """The settings that shaped the bundle, for its manifest."""
    data = ("source", "exclude", "read", "sentences", "split", "vocabulary", "checks")
    shared = {**{key: getattr(corpus, key) for key in data}, "discriminators": corpus.gibbs.discriminators}
    kind = WRITERS[corpus.writer]
    gibbs = {component: corpus.gibbs.recipe_of(component) for component in kind.gibbs_models}
    generator = replace(corpus.generator, writer=corpus.writer)
    return shared | gibbs | {key: getattr(generator, key) for key in kind.settings}


def _local_hashes(location: Location | None) -> dict[str, str]:
    """A source that params.yaml pins by its hash need not be here once it has been fetched."""
    if not location or not location.path or location.sha256:
        return {}
    try:
        return {name: sha256_of(file) for name, file in selected_files(Path(location.path), location.files).items()}
    except (UserError, OSError):  # `fetch` will say so, and fail for this corpus alone
        return {location.path: "unreadable"}
