"""Defines the keys of params.yaml, and refuses a wrong key or value by name."""

import difflib
import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from wordpin.corpus.settings import (
    CheckSettings,
    Location,
    ReadSettings,
    SentenceSettings,
    SplitSettings,
    VocabularySettings,
)
from wordpin.data_sets.settings import DataSetSettings
from wordpin.errors import UserError
from wordpin.evaluation.settings import GeneratorEvaluation, Judges, Retraining
from wordpin.generation.writers.registry import WriterSettings
from wordpin.inference.critic.files import OFF, SWITCH, is_switched_off
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.settings import LANGUAGE_MODELS, VARIANTS, DiscriminatorModel, ModelSettings
from wordpin.models.training.settings import Device, DiscriminatorTraining, TrainingSettings
from wordpin.settings import Settings, bounded
from wordpin.studies.settings import CoupledEvaluation, GibbsEvaluation

T = TypeVar("T")
Overrides = dict[str, dict[str, Any]]  # for each of the models that share a recipe, what it does differently
# Names go into paths, shell commands and metric keys.
PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    model: ModelSettings = field(default_factory=ModelSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)

    def changed_by(self, overrides: dict[str, Any], where: str = "") -> "Recipe":
        shared = {"model": asdict(self.model), "training": asdict(self.training)}
        return _checked(Recipe, _merged(shared, overrides), where)


@dataclass(frozen=True, kw_only=True)
class CoupledSettings(Recipe):
    variants: Overrides = field(default_factory=dict)
    evaluation: CoupledEvaluation = field(default_factory=CoupledEvaluation)

    def recipe_of(self, variant: str) -> Recipe:
        return self.changed_by(self.variants.get(variant, {}))


@dataclass(frozen=True, kw_only=True)
class DiscriminatorRecipe(Settings):
    model: DiscriminatorModel = field(default_factory=DiscriminatorModel)
    training: DiscriminatorTraining = field(default_factory=DiscriminatorTraining)
    start_from_candidates: bool = False


@dataclass(frozen=True, kw_only=True)
class GibbsSettings(Recipe):
    components: Overrides = field(default_factory=dict)
    label_size: int = bounded(10, ge=1)
    discriminators: DiscriminatorRecipe = field(default_factory=DiscriminatorRecipe)
    sampling: SamplingSettings = field(default_factory=SamplingSettings)
    evaluation: GibbsEvaluation = field(default_factory=GibbsEvaluation)

    def recipe_of(self, component: str) -> Recipe:
        return self.changed_by(self.components.get(component, {}))


@dataclass(frozen=True, kw_only=True)
class GeneratorSettings(WriterSettings):
    evaluation: GeneratorEvaluation = field(default_factory=GeneratorEvaluation)
    judges: Judges = field(default_factory=Judges)


@dataclass(frozen=True, kw_only=True)
class Corpus(Settings):
    source: Location
    studies: bool = True
    exclude: list[str] = field(default_factory=list)
    read: ReadSettings = field(default_factory=ReadSettings)
    sentences: SentenceSettings = field(default_factory=SentenceSettings)
    split: SplitSettings = field(default_factory=SplitSettings)
    vocabulary: VocabularySettings = field(default_factory=VocabularySettings)
    checks: CheckSettings = field(default_factory=CheckSettings)
    coupled: CoupledSettings = field(default_factory=CoupledSettings)
    gibbs: GibbsSettings = field(default_factory=GibbsSettings)
    generator: GeneratorSettings = field(default_factory=GeneratorSettings)
    data_set: DataSetSettings | None = None
    retraining: Retraining = field(default_factory=Retraining)

    @property
    def writer(self) -> str:
        """The writer that the settings name or, if they name none, the best one for the corpus's language."""
        return self.generator.writer or ("pretrained" if self.read.language == "en" else "gru")


@dataclass(frozen=True, kw_only=True)
class Machine(Settings):
    """The settings that say how work is spread over the machine. Changing them reruns nothing."""

    threads: int = bounded(4, ge=1)  # of one stage, at most
    cores: int | None = bounded(None, ge=1)  # of a whole flow; None takes all
    gpus: int | None = bounded(None, ge=1)
    retries: int = bounded(2, ge=0)
    retry_seconds: float = bounded(30.0, ge=0)
    checkpoint_seconds: float = bounded(60.0, ge=0)
    scheduler: str | None = bounded(None, pattern=r"\S")  # Dask's, whose workers write the data set


@dataclass(frozen=True, kw_only=True)
class Params(Settings):
    format_version: Literal[1] = 1
    active: list[str]
    device: Device = "auto"
    critic: bool = True
    machine: Machine = field(default_factory=Machine)
    corpora: dict[str, Corpus]

    def choose_critic(self, corpus: str) -> None:
        """Makes this process follow the key `critic`. The variable alone is refused, since DVC cannot see it."""
        if not self.critic:
            os.environ[SWITCH] = OFF
        elif is_switched_off() and self.corpora[corpus].read.language == "en":
            raise UserError(
                f"{SWITCH} is {OFF}, which DVC cannot see. To go without a critic, set `critic: false` in params.yaml."
            )

    def choose_corpus(self, name: str | None) -> str:
        if name is None and len(self.active) > 1:
            raise UserError(f"This project has several corpora. Give --corpus with one of: {', '.join(self.active)}.")
        if name is not None and name not in self.corpora:
            raise UserError(f"params.yaml has no corpus {name!r}{_hint(name, list(self.corpora))}")
        return name or self.active[0]


def load_params(path: Path, text: bytes | None = None) -> Params:
    """Reads and checks a params.yaml, or the `text` that it is about to have."""
    try:
        # YAML 1.2, as DVC reads it: 1e-3 is a number and `no` is text.
        content = YAML(typ="safe", pure=True).load(text or path)
    except (OSError, YAMLError) as error:
        raise UserError(f"{path} cannot be read: {error}") from error
    params = _checked(Params, content, "")
    if problems := _problems_across_keys(params):
        raise _refusal(problems)
    for name, corpus in params.corpora.items():
        _check_overrides(corpus.coupled, corpus.coupled.variants, [*VARIANTS], f"corpora.{name}.coupled.variants")
        _check_overrides(corpus.gibbs, corpus.gibbs.components, [*LANGUAGE_MODELS], f"corpora.{name}.gibbs.components")
        _check_shapes(corpus.gibbs, f"corpora.{name}.gibbs.discriminators")
    return params


def _check_shapes(gibbs: GibbsSettings, where: str) -> None:
    models = gibbs.discriminators.model, gibbs.recipe_of("candidates").model
    shapes = {(model.hidden_size, model.embedding_size or model.hidden_size) for model in models}
    if gibbs.discriminators.start_from_candidates and len(shapes) > 1:
        raise _refusal(
            [f"{where}: start_from_candidates needs the candidate generator's hidden_size and embedding_size"]
        )


def _check_overrides(recipe: Recipe, overrides: Overrides, known: list[str], where: str) -> None:
    for name, changes in overrides.items():
        if name not in known:
            raise _refusal([f"{where}.{name}: unknown key{_hint(name, known)}"])
        recipe.changed_by(changes, f"{where}.{name}")


def _problems_across_keys(params: Params) -> list[str]:
    problems = [
        f"active: {name!r} is not under corpora{_hint(name, list(params.corpora))}"
        for name in params.active
        if name not in params.corpora
    ]
    if not params.active or len(set(params.active)) < len(params.active):
        problems.append("active: list one or more corpora, each once")
    for name, corpus in params.corpora.items():
        problems += [
            f"corpora.{name}.generator.judges.classifiers.{attribute}: there is no such attribute under read.labels"
            for attribute in corpus.generator.judges.classifiers
            if attribute not in corpus.read.labels
        ]
        names = {f"corpora.{name}": name} | {f"corpora.{name}.read.labels.{a}": a for a in corpus.read.labels}
        problems += [
            f"{key}: a name starts with a letter and holds only a-z, A-Z, 0-9, _ and -"
            for key, value in names.items()
            if not PLAIN_NAME.fullmatch(value)
        ]
    return problems


def _checked(kind: type[T], content: Any, where: str) -> T:
    adapter = TypeAdapter(kind)
    try:
        # Through JSON, since only there does strict mode build dataclasses from mappings.
        return adapter.validate_json(json.dumps(content, default=str))
    except ValidationError as error:
        schema = adapter.json_schema()
        raise _refusal([_described(problem, where, schema) for problem in error.errors()]) from None
    except (TypeError, ValueError) as error:
        raise _refusal([f"it must hold only plain keys and values ({error})"]) from None


def _described(problem: Any, where: str, schema: dict[str, Any]) -> str:
    key = ".".join(str(part) for part in (where, *problem["loc"]) if part != "") or "the file"
    match problem["type"]:
        case "unexpected_keyword_argument":
            return f"{key}: unknown key{_hint(problem['loc'][-1], _keys_at(schema, problem['loc'][:-1]))}"
        case "missing":
            return f"{key}: is required"
        case "value_error":
            return f"{key}: {problem['ctx']['error']}"
    return f"{key}: {problem['msg'].replace('Input should', 'should')}, not {problem['input']!r}"


def _keys_at(schema: dict[str, Any], location: tuple[str, ...]) -> list[str]:
    def resolved(node: dict[str, Any]) -> dict[str, Any]:
        node = node.get("anyOf", [node])[0]
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    node = schema
    for key in location:
        node = resolved(node["properties"][key] if "properties" in node else node["additionalProperties"])
    return list(node["properties"])


def _hint(name: str, known: list[str]) -> str:
    near = difflib.get_close_matches(name, known, n=1)
    return f"; did you mean {near[0]}?" if near else f"; known here: {', '.join(known)}"


def _refusal(problems: list[str]) -> UserError:
    return UserError("\n".join(["params.yaml was refused:", *(f"- {problem}" for problem in problems)]))


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
