"""The stages that a corpus wants, each with its parameters, inputs and outputs.

This is the one definition of the graph. The module `dvc_yaml` writes it into dvc.yaml, and a stage's script gets its
settings from here. Paths are written for any corpus and model, so that dvc.yaml can describe a stage once.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from wordpin.corpus.readers.local_files import hash_files
from wordpin.corpus.settings import Location
from wordpin.generation.writers.registry import WRITERS
from wordpin.inference.critic.files import OFF, critic_digest
from wordpin.lineage.removals import in_force
from wordpin.models.settings import LANGUAGE_MODELS, VARIANTS
from wordpin.paths import RATINGS, CorpusPaths
from wordpin.pipeline.params import Corpus, Params
from wordpin.pipeline.tracking.ancestor import named_ancestor
from wordpin.studies.settings import RATED_VARIANTS

CORPUS, MODEL = "<corpus>", "<model>"  # they stand for the names in paths and keys
PATHS = CorpusPaths(CORPUS)
TOP_LEVEL_KEYS = ("device", "critic")
DATA_KEYS = ("source", "exclude", "read", "sentences", "split", "vocabulary", "checks")
TRAINING_DATA = (PATHS.attributes.parent, PATHS.vocabulary.parent)
TRAINING_KEYS = {
    "gru": ["generator.model", "generator.training"],
    "pretrained": [
        "critic",
        "generator.base",
        "generator.embedding",
        *(f"generator.pretrained.{key}" for key in ("model", "training", "label_sentences", "starter", "warm_start")),
    ],
    "endpoint": ["critic", "generator.embedding", "generator.endpoint.sentences"],
}


@dataclass(frozen=True, kw_only=True)
class Step:
    """One stage, for one corpus."""

    script: str
    corpus: str
    model: str = ""  # where one script serves several
    keys: Sequence[str] = ()  # of params.yaml, within the corpus's block unless they are top-level keys
    settings: Callable[[], dict[str, Any]] = dict  # what the script is given, with the defaults filled in
    deps: Sequence[Path] = ()
    optional_deps: dict[str, str] = field(default_factory=dict)  # those that another corpus may lack, each by a name
    outs: Sequence[Path] = ()
    metrics: Sequence[Path] = ()

    @property
    def item(self) -> str:
        return f"{self.corpus}-{self.model}" if self.model else self.corpus

    @property
    def name(self) -> str:
        """The name that DVC gives it."""
        return f"{self.script}@{self.item}"

    @property
    def script_path(self) -> Path:
        return Path("stages", f"{self.script}.py")

    @property
    def command(self) -> str:
        return f"python {self.script_path.as_posix()} {CORPUS} {MODEL * bool(self.model)}".rstrip()

    @property
    def plan(self) -> Path:
        return PATHS.plans / (f"{self.script}.{MODEL}.json" if self.model else f"{self.script}.json")

    def filled(self, template: str | Path) -> str:
        """Returns a path, key or command with this step's corpus and model in it."""
        text = template.as_posix() if isinstance(template, Path) else template
        return text.replace(CORPUS, self.corpus).replace(MODEL, self.model)

    def plain_settings(self) -> dict[str, Any]:
        return json.loads(json.dumps(self.settings(), default=asdict))


def wanted_steps(params: Params) -> Iterator[Step]:
    """Yields the steps of the active corpora. Each comes after those whose outputs it reads."""
    for name in params.active:
        yield from CorpusSteps(params, name).wanted()


class CorpusSteps:
    def __init__(self, params: Params, name: str) -> None:
        self._name, self._corpus, self._params = name, params.corpora[name], params
        self._device = {"device": params.device}

    def wanted(self) -> Iterator[Step]:
        corpus = self._corpus
        yield from self._data()
        needed = WRITERS[corpus.writer].gibbs_models
        yield from (self._train_language(name) for name in LANGUAGE_MODELS if name in needed)
        needs_discriminators = WRITERS[corpus.writer].needs_discriminators
        if needs_discriminators:
            yield self._train_discriminators()
        yield from self._generator()
        if corpus.studies:
            yield from (self._train_language(name) for name in LANGUAGE_MODELS if name not in needed)
            if not needs_discriminators:
                yield self._train_discriminators()
            yield from self._coupled_study()
            yield from self._gibbs_study()

    def _step(self, script: str, **details: Any) -> Step:
        return Step(script=script, corpus=self._name, **details)

    def _critic(self) -> dict[str, str]:
        return {"critic": critic_digest() if self._params.critic else OFF}

    def _users_path(self, key: str, path: str) -> str:
        """DVC reads the path from its key, so an edit of that key is followed. It cannot expand a ~ itself."""
        return Path(path).expanduser().as_posix() if path.startswith("~") else f"${{corpora.{self._name}.{key}}}"

    def _source_dep(self, key: str, location: Location) -> dict[str, str]:
        """A source that is pinned by its hash need not be at hand once it has been fetched."""
        return (
            {"source": self._users_path(f"{key}.path", location.path)} if location.path and not location.sha256 else {}
        )

    def _data(self) -> Iterator[Step]:
        corpus, glove = self._corpus, self._corpus.vocabulary.glove
        yield self._step(
            "fetch",
            keys=["source"],
            settings=lambda: {"source": corpus.source},
            optional_deps=self._source_dep("source", corpus.source),
            outs=[PATHS.source, PATHS.source_record],
        )
        if glove:
            yield self._step(
                "fetch_glove",
                keys=["vocabulary.glove"],
                settings=lambda: {"glove": glove},
                optional_deps=self._source_dep("vocabulary.glove", glove),
                outs=[PATHS.glove.parent],
            )
        reading = {"files": corpus.source.files, "read": corpus.read, "sentences": corpus.sentences}
        yield self._step(
            "sentences",
            keys=["source.files", "read", "sentences", "exclude"],
            settings=lambda: reading | {"exclude": corpus.exclude, "forgotten": in_force(self._name, corpus.exclude)},
            deps=[PATHS.source],
            outs=[PATHS.sentences.parent],
        )
        yield self._step(
            "split",
            keys=["split"],
            settings=lambda: {"split": corpus.split},
            deps=[PATHS.sentences.parent],
            outs=[PATHS.splits],
        )
        yield self._step(
            "vocabulary",
            keys=["vocabulary"],
            settings=lambda: {"vocabulary": corpus.vocabulary},
            deps=[PATHS.split("train")],
            optional_deps=self._glove_dep(),
            outs=[PATHS.vocabulary.parent],
        )
        expected = {"checks": corpus.checks, "sentences": corpus.sentences, "split": corpus.split}
        label_values = {attribute: list(label.values) for attribute, label in corpus.read.labels.items()}
        yield self._step(
            "checks",
            keys=["checks", "sentences", "split", "read.labels", "read.personal"],
            settings=lambda: expected | {"label_values": label_values, "personal": corpus.read.personal},
            deps=[PATHS.splits, PATHS.vocabulary],
            outs=[PATHS.checks],
        )
        yield self._step(
            "encode",
            deps=[PATHS.checks, PATHS.sentence_counts, PATHS.splits, PATHS.vocabulary.parent],
            outs=[PATHS.attributes.parent, PATHS.metric("data.json")],
        )

    def _glove_dep(self) -> dict[str, str]:
        return {"glove": PATHS.glove.parent.as_posix()} if self._corpus.vocabulary.glove else {}

    def _train_language(self, component: str) -> Step:
        gibbs = self._corpus.gibbs
        labels = {"label_size": gibbs.label_size} if component == "conditional_lm" else {}
        return self._step(
            "train_language",
            model=component,
            keys=["device", "gibbs.model", "gibbs.training", f"gibbs.components.{MODEL}"],
            settings=lambda: asdict(gibbs.recipe_of(component)) | labels | self._device,
            deps=TRAINING_DATA,
            outs=[PATHS.gibbs_model(MODEL)],
        )

    def _train_discriminators(self) -> Step:
        settings = self._corpus.gibbs.discriminators
        return self._step(
            "train_discriminators",
            keys=["device", "gibbs.discriminators"],
            settings=lambda: asdict(settings) | self._device,
            deps=TRAINING_DATA,
            optional_deps=_models(["candidates"] * settings.start_from_candidates),
            outs=[PATHS.gibbs_model("discriminators")],
        )

    def _local_models(self) -> dict[str, str]:
        """Returns the writer's pretrained models that are folders, and not names on the hub."""
        generator, keys = self._corpus.generator, WRITERS[self._corpus.writer].settings
        names = {key: getattr(generator, key) for key in ("base", "embedding") if key in keys}
        folders = {key: name for key, name in names.items() if name and Path(name).expanduser().is_dir()}
        return {key: self._users_path(f"generator.{key}", name) for key, name in folders.items()}

    def _generator(self) -> Iterator[Step]:
        corpus, generator, kind = self._corpus, self._corpus.generator, WRITERS[self._corpus.writer]
        discriminators = _models(["discriminators"] * kind.needs_discriminators)
        yield self._step(
            "train_writer",
            keys=["device", "checks.min_label_gain", "generator.writer", *TRAINING_KEYS[corpus.writer]],
            settings=self._writer_settings,
            deps=[PATHS.splits, *TRAINING_DATA],
            optional_deps=self._local_models() | discriminators,
            outs=[PATHS.writer],
        )
        data = [PATHS.splits, PATHS.attributes.parent, PATHS.vocabulary]
        yield self._step(
            "bundle",
            keys=[*DATA_KEYS, *(f"generator.{key}" for key in kind.settings)],
            settings=lambda: {"parameters": _manifest_parameters(corpus)},
            deps=[PATHS.source_record, PATHS.checks, *data, PATHS.writer],
            optional_deps=self._glove_dep() | _models(kind.gibbs_models) | discriminators,
            outs=[PATHS.generator],
        )
        yield self._step(
            "generator_metrics",
            keys=["device", "critic", "generator.evaluation"],
            settings=lambda: {"evaluation": generator.evaluation} | self._critic() | self._device,
            deps=[*data, PATHS.generator],
            outs=[PATHS.generated, *map(PATHS.metric, ("generator.md", "generator.json", "labels.json"))],
            metrics=[PATHS.metric("summary.json")],
        )
        yield self._step(
            "register", deps=[PATHS.split("dev"), PATHS.generated, PATHS.generator], outs=[PATHS.registered]
        )
        if generator.judges.language_model or generator.judges.classifiers:
            yield self._step(
                "judge",
                keys=["generator.judges"],
                settings=lambda: {"judges": generator.judges},
                deps=[PATHS.generated],
                metrics=[PATHS.metric("judges.json")],
            )
        if corpus.data_set:
            yield self._step(
                "data_set",
                keys=["device", "critic", "data_set"],
                settings=lambda: {"data_set": corpus.data_set} | self._critic() | self._device,
                deps=[*data, PATHS.generator],
                outs=[PATHS.data_set],
                metrics=[PATHS.metric("data_set.json")],
            )

    def _writer_settings(self) -> dict[str, Any]:
        corpus, paths = self._corpus, CorpusPaths(self._name)
        recipe = WRITERS[corpus.writer].recipe(corpus.generator, paths.writer)
        if corpus.writer == "pretrained":
            ancestor = recipe["warm_start"] and named_ancestor(paths, corpus.exclude)
            recipe |= {"ancestor": ancestor, "expects_english": not corpus.generator.writer}
        if "embedding" in WRITERS[corpus.writer].settings:
            recipe |= {"embedding": corpus.generator.embedding} | self._critic()
        return {"writer": corpus.writer, "min_label_gain": corpus.checks.min_label_gain} | recipe | self._device

    def _variant(self, variant: str) -> Iterator[Step]:
        coupled = self._corpus.coupled
        recipe, max_tokens = coupled.recipe_of(variant), self._corpus.sentences.max_tokens
        yield self._step(
            "train_coupled",
            model=variant,
            keys=["device", "sentences.max_tokens", "coupled.model", "coupled.training", f"coupled.variants.{MODEL}"],
            settings=lambda: asdict(recipe) | {"max_tokens": max_tokens} | self._device,
            deps=TRAINING_DATA,
            outs=[PATHS.coupled_model(MODEL)],
        )
        yield self._step(
            "sample_coupled",
            model=variant,
            keys=["device", "coupled.evaluation"],
            settings=lambda: {"evaluation": coupled.evaluation, "trained_on": recipe.training.sentences} | self._device,
            deps=[PATHS.attributes.parent, PATHS.vocabulary, PATHS.coupled_model(MODEL)],
            outs=[PATHS.coupled_samples(MODEL).parent],
        )

    def _coupled_study(self) -> Iterator[Step]:
        corpus, sheets = self._corpus, RATINGS / self._name
        for variant in VARIANTS:
            yield from self._variant(variant)
        results = [PATHS.coupled_model(MODEL).parent, PATHS.coupled_samples(MODEL).parents[1]]
        yield self._step(
            "coupled_metrics",
            keys=["sentences.max_tokens"],
            settings=lambda: {"max_tokens": corpus.sentences.max_tokens},
            deps=[PATHS.attributes.parent, PATHS.vocabulary, *results],
            outs=[PATHS.coupled_examples, *map(PATHS.metric, ("coupled.md", "coupled.json", "coupled_curves.csv"))],
            metrics=[PATHS.metric("coupled_summary.json")],
        )
        rating = {"count": corpus.coupled.evaluation.rated_sentences, "folder": sheets.as_posix()}
        yield self._step(
            "ratings",
            keys=["coupled.evaluation.rated_sentences"],
            settings=lambda: rating | {"sheets": hash_files(sheets) if sheets.is_dir() else {}},
            deps=[PATHS.vocabulary, *(PATHS.coupled_samples(variant).parent for variant in RATED_VARIANTS)],
            outs=[PATHS.rating_sheet.parent, PATHS.metric("ratings.md"), PATHS.metric("ratings.json")],
        )

    def _gibbs_study(self) -> Iterator[Step]:
        gibbs, max_tokens = self._corpus.gibbs, self._corpus.sentences.max_tokens
        study = {"sampling": gibbs.sampling, "evaluation": gibbs.evaluation, "max_tokens": max_tokens}
        yield self._step(
            "sample_gibbs",
            keys=["device", "sentences.max_tokens", "gibbs.sampling", "gibbs.evaluation"],
            settings=lambda: study | self._device,
            deps=[PATHS.attributes.parent, PATHS.gibbs_models],
            outs=[PATHS.gibbs_samples],
        )
        files = ("gibbs.md", "gibbs.json", "gibbs_components.json", "gibbs_valid_ratio.csv", "gibbs_log_likelihood.csv")
        yield self._step(
            "gibbs_metrics",
            deps=[PATHS.attributes.parent, PATHS.vocabulary, PATHS.gibbs_samples],
            outs=list(map(PATHS.metric, files)),
            metrics=[PATHS.metric("gibbs_summary.json")],
        )


def _models(names: Sequence[str]) -> dict[str, str]:
    return {name: PATHS.gibbs_model(name).as_posix() for name in names}


def _manifest_parameters(corpus: Corpus) -> dict[str, Any]:
    """Returns the settings that shaped the bundle."""
    kind, generator = WRITERS[corpus.writer], replace(corpus.generator, writer=corpus.writer)
    shared = {key: getattr(corpus, key) for key in DATA_KEYS}
    shared |= {"discriminators": corpus.gibbs.discriminators} if kind.needs_discriminators else {}
    gibbs = {component: corpus.gibbs.recipe_of(component) for component in kind.gibbs_models}
    return shared | gibbs | {key: getattr(generator, key) for key in kind.settings}
