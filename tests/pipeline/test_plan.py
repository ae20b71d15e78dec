import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from wordpin.data_sets.settings import DataSetSettings
from wordpin.generation.writers.pretrained.settings import base_facts
from wordpin.paths import PACKAGE
from wordpin.pipeline import plan
from wordpin.pipeline.graph.fingerprint import Fingerprints
from wordpin.pipeline.params import load_params
from wordpin.starter.files import BASE, BASE_NAME, BASE_REVISION
from wordpin.storage import write_json, write_text

ROOT = Path(__file__).parents[2]
PARAMS = load_params(ROOT / "params.yaml")


def plans_of(params):
    return {step.name.replace("@movies", "").replace("-", "."): content for step, content in plan.plans(params)}


def with_generator(**changes):
    movies = PARAMS.corpora["movies"]
    return replace(PARAMS, corpora={"movies": replace(movies, generator=replace(movies.generator, **changes))})


def test_only_a_change_to_code_that_a_stage_uses_changes_its_plan(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "stages", tmp_path / "stages")
    package = shutil.copytree(PACKAGE, tmp_path / "wordpin", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plan, "Fingerprints", lambda: Fingerprints(package))
    before = plans_of(PARAMS)

    def append(text, *paths):
        for path in paths:
            path.write_bytes(path.read_bytes() + text.encode())
        return {name.partition(".")[0] for name, content in plans_of(PARAMS).items() if content != before[name]}

    assert append("# A comment.\ndef unused(): ...\n", *tmp_path.rglob("*.py")) == set()
    assert append("print()\n", package / "errors.py", package / "pipeline/tracking/store.py") == set()
    assert append("print()\n", package / "studies/coupled/decoding.py") == {"sample_coupled"}
    assert append("print()\n", tmp_path / "stages/split.py") == {"sample_coupled", "split"}
    assert {"train_language", "train_coupled"} < append("print()\n", package / "models/gru.py")


@pytest.mark.parametrize(("writer", "other"), [("pretrained", "gru"), ("gru", "pretrained")])
def test_a_plan_hashes_the_chosen_writers_network_and_not_the_others(writer, other, monkeypatch):
    monkeypatch.chdir(ROOT)
    found = plans_of(with_generator(writer=writer))
    assert f"wordpin.generation.writers.{writer}.network" in found["train_writer"]["code"]
    assert f"wordpin.generation.writers.{writer}.drafting" in found["generator_metrics"]["code"]
    assert not [name for name, own in found.items() if f"wordpin.generation.writers.{other}.network" in own["code"]]


def test_a_base_models_revision_is_in_the_plan_and_follows_the_cache(tmp_path, monkeypatch):
    def revision(base):
        return plans_of(with_generator(base=base))["train_writer"]["settings"]["revision"]

    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert PARAMS.corpora["movies"].generator.base == BASE
    assert revision(BASE) == revision(BASE_NAME) == BASE_REVISION
    for commit in ("a" * 40, "b" * 40):
        write_text(tmp_path / "models--some--model/snapshots" / commit / "config.json", "{}")
        write_text(tmp_path / "models--some--model/refs/main", commit)
        assert revision("some/model") == commit


def test_a_new_tag_is_never_taken_for_the_revision_that_was_last_tuned(tmp_path):
    write_json(tmp_path / "model.json", {"base": {"name": "some/model", "revision": "a" * 40}})
    assert [base_facts(base, tmp_path)["revision"] for base in ("some/model", "some/model@v2")] == ["a" * 40, None]


def test_without_the_studies_the_other_plans_stay_as_they_are(monkeypatch):
    monkeypatch.chdir(ROOT)
    before = plans_of(PARAMS)
    after = plans_of(replace(PARAMS, corpora={"movies": replace(PARAMS.corpora["movies"], studies=False)}))
    assert len(after) == 10 and after.items() < before.items()


def test_a_missing_source_leaves_the_other_corpora_their_plans(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert plans_of(replace(PARAMS, active=["yelp", "movies"])).items() > plans_of(PARAMS).items()


def test_going_without_the_critic_makes_the_stages_that_use_it_stale(monkeypatch):
    monkeypatch.chdir(ROOT)
    params = replace(PARAMS, corpora={"movies": replace(PARAMS.corpora["movies"], data_set=DataSetSettings())})
    without = plans_of(replace(params, critic=False))
    changed = {name for name, own in plans_of(params).items() if own != without[name]}
    assert changed == {"train_writer", "generator_metrics", "data_set"}


@pytest.mark.parametrize(("language", "writer"), [("en", "pretrained"), ("fr", "gru")])
def test_settings_that_name_no_writer_get_the_best_for_their_language(language, writer, monkeypatch):
    monkeypatch.chdir(ROOT)
    movies = with_generator(writer=None).corpora["movies"]
    found = plans_of(replace(PARAMS, corpora={"movies": replace(movies, read=replace(movies.read, language=language))}))
    assert found["train_writer"]["settings"]["writer"] == writer
    assert found["bundle"]["settings"]["parameters"].get("writer", "gru") == writer
