"""The shape of params.yaml, and the check that refuses a wrong key or value by name."""

import difflib
import json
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
from wordpin.errors import UserError
from wordpin.evaluation.settings import CoupledEvaluation
from wordpin.models.settings import VARIANTS, ModelSettings
from wordpin.settings import Settings
from wordpin.training.settings import Device, TrainingSettings

T = TypeVar("T")
# Names go into paths, shell commands and metric keys.
PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    model: ModelSettings = field(default_factory=ModelSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)


@dataclass(frozen=True, kw_only=True)
class CoupledSettings(Recipe):
    variants: dict[str, dict[str, Any]] = field(default_factory=dict)  # each overrides parts of the recipe
    evaluation: CoupledEvaluation = field(default_factory=CoupledEvaluation)

    def recipe_of(self, variant: str, where: str = "") -> Recipe:
        shared = {"model": asdict(self.model), "training": asdict(self.training)}
        return _checked(Recipe, _merged(shared, self.variants.get(variant, {})), where)


@dataclass(frozen=True, kw_only=True)
class Corpus(Settings):
    source: Location
    read: ReadSettings = field(default_factory=ReadSettings)
    sentences: SentenceSettings = field(default_factory=SentenceSettings)
    split: SplitSettings = field(default_factory=SplitSettings)
    vocabulary: VocabularySettings = field(default_factory=VocabularySettings)
    checks: CheckSettings = field(default_factory=CheckSettings)
    coupled: CoupledSettings = field(default_factory=CoupledSettings)


@dataclass(frozen=True, kw_only=True)
class Params(Settings):
    format_version: Literal[1] = 1
    active: list[str]
    device: Device = "auto"
    corpora: dict[str, Corpus]


def load_params(path: Path) -> Params:
    try:
        # YAML 1.2, as DVC reads it: 1e-3 is a number and `no` is text.
        content = YAML(typ="safe", pure=True).load(path)
    except (OSError, YAMLError) as error:
        raise UserError(f"{path} cannot be read: {error}") from error
    params = _checked(Params, content, "")
    if problems := _problems_across_keys(params):
        raise _refusal(problems)
    for name, corpus in params.corpora.items():
        for variant in corpus.coupled.variants:
            corpus.coupled.recipe_of(variant, f"corpora.{name}.coupled.variants.{variant}")
    return params


def _problems_across_keys(params: Params) -> list[str]:
    problems = [
        f"active: {name!r} is not under corpora{_hint(name, list(params.corpora))}"
        for name in params.active
        if name not in params.corpora
    ]
    if not params.active or len(set(params.active)) < len(params.active):
        problems.append("active: list one or more corpora, each once")
    for name, corpus in params.corpora.items():
        names = {f"corpora.{name}": name} | {f"corpora.{name}.read.labels.{a}": a for a in corpus.read.labels}
        problems += [
            f"{key}: a name starts with a letter and holds only a-z, A-Z, 0-9, _ and -"
            for key, value in names.items()
            if not PLAIN_NAME.fullmatch(value)
        ]
        problems += [
            f"corpora.{name}.coupled.variants.{variant}: unknown key{_hint(variant, list(VARIANTS))}"
            for variant in corpus.coupled.variants
            if variant not in VARIANTS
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
