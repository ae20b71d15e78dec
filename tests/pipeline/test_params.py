import re
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from wordpin.errors import UserError
from wordpin.pipeline.params import Params, load_params
from wordpin.storage import flattened

ROOT = Path(__file__).parents[2]


@pytest.fixture
def load(tmp_path):
    def load(block="", top="active: [a]", source="{path: a.txt}", encoding="utf-8"):
        text = f"{top}\ncorpora:\n  a:\n    source: {source}\n    {block}\n"
        (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
        return load_params(tmp_path / "params.yaml")

    return load


def test_the_projects_own_file_holds_the_papers_settings():
    books = load_params(ROOT / "params.yaml").corpora["books"]
    recipe = books.coupled.recipe_of("pos_hidden")
    assert (books.split.max_sentences, books.vocabulary.min_count, books.sentences.max_tokens) == (1_500_000, 11, 50)
    assert (recipe.model.hidden_size, recipe.training.batch_size, recipe.training.learning_rate) == (300, 32, 0.001)


def test_the_paper_scale_runs_train_every_variant_alike_at_the_papers_size():
    params = load_params(ROOT / "benchmarks/paper.yaml")
    books, yelp = (dict(flattened(asdict(params.corpora[name].coupled))) for name in params.active)
    assert books["model.hidden_size"] == 300 and books["training.sentences"] is None
    assert {key for key in books if books[key] != yelp[key]} == {"training.batch_size", "evaluation.example_words"}
    assert params.corpora["books"].split.max_sentences == 1_500_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"block": "split: {max_sentence: 5}"},
            "corpora.a.split.max_sentence: unknown key; did you mean max_sentences?",
        ),
        ({"top": "active: [a]\ndevise: cpu"}, "devise: unknown key; did you mean device?"),
        ({"block": "split: {max_sentences: '5'}"}, "corpora.a.split.max_sentences: should be a valid integer, not '5'"),
        ({"block": "split: {max_sentences: true}"}, "max_sentences: should be a valid integer"),
        ({"block": "sentences: {one_per_document: no}"}, "one_per_document: should be a valid boolean, not 'no'"),
        ({"block": "coupled: {training: {epochs: 0}}"}, "training.epochs: should be greater than or equal to 1"),
        ({"block": "coupled: {training: {learning_rate: .inf}}"}, "learning_rate: should be a finite number"),
        ({"block": "coupled: {model: {output: fast}}"}, "model.output: should be 'adaptive' or 'full', not 'fast'"),
        ({"block": "coupled: {variants: {poss: {}}}"}, "variants.poss: unknown key; did you mean pos?"),
        ({"block": "coupled: {variants: {pos: {training: {epoch: 2}}}}"}, "variants.pos.training.epoch: unknown key"),
        ({"block": "read: {labels: {m: {colum: x}}}"}, "read.labels.m.colum: unknown key; did you mean column?"),
        ({"block": "read: {labels: {'a b': {column: x}}}"}, "read.labels.a b: a name starts with a letter"),
        ({"block": "read: {encoding: utf-9}"}, "corpora.a.read: encoding 'utf-9'"),
        ({"block": "vocabulary: {glove: {pth: x}}"}, "glove.pth: unknown key; did you mean path?"),
        ({"block": "source: {path: b}"}, 'duplicate key "source"'),
        ({"source": "{url: 'https://example.org/a'}"}, "corpora.a.source: a url or a wheel needs its sha256"),
        ({"source": "{wheel: '--help==1', sha256: x}"}, "source.wheel: String should match"),
        ({"top": "active: [b]"}, "active: 'b' is not under corpora"),
        ({"top": "format_version: 2\nactive: [a]"}, "format_version: should be 1"),
    ],
)
def test_a_wrong_key_or_value_is_refused_by_name(load, options, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(**options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_variant_overrides_only_what_it_names(load, encoding):
    block = "coupled: {training: {epochs: 7}, variants: {pos: {training: {learning_rate: 1e-3}}}}"
    coupled = load(block, encoding=encoding).corpora["a"].coupled
    assert (coupled.recipe_of("pos").training.epochs, coupled.recipe_of("pos").training.learning_rate) == (7, 0.001)
    assert coupled.recipe_of("sep").training == coupled.training


def test_every_key_is_documented():
    def keys(kind):
        if is_dataclass(kind):
            yield from (field.name for field in fields(kind))
        for inner in get_type_hints(kind).values() if is_dataclass(kind) else get_args(kind):
            yield from keys(inner)

    manual = (ROOT / "docs/reference/settings.md").read_text()
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    assert "hidden_size" in keys(Params)
    assert set(keys(Params)) - documented == set()
