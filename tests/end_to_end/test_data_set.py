import json

import pyarrow.parquet as pq
from mlflow import MlflowClient

from tests.data_sets.workers import dask_cluster
from wordpin.storage import sha256_of

ROWS = "data/tiny/data_set/train.parquet"
SETTINGS = "    data_set: {total: 40, request: {length: 6-14, seed: 3}, embedding: null, real_sentences: [50, 99999]}\n"


def test_the_stage_is_off_until_asked_for_and_its_rows_are_versioned_tracked_and_audited(project, wordpin, tmp_path):
    import datasets

    assert not (project.folder / "data/tiny/data_set").exists()
    project.edit("params.yaml", "    retraining:\n", f"{SETTINGS}    retraining:\n")
    project.upgrade()
    assert project.repro() == {"plan", "data_set@tiny"}

    opened = datasets.load_dataset("data/tiny/data_set", cache_dir=str(tmp_path / "datasets"))
    assert (list(opened), len(opened["train"]), set(opened["train"]["model"])) == (["train"], 40, {project.digest})
    assert wordpin("generate", "--total", 40, "--length", "6-14", "--seed", 3, "--output", "own.parquet").status == 0
    assert pq.read_table("own.parquet") == pq.read_table(ROWS)
    assert "40 of 40 sentences replayed" in wordpin("replay", ROWS).out

    few, every = project.json("data/tiny/data_set/figures.json")["usefulness"]
    assert few["further_labels_seen"] == every["real_sentences"] - 50 and not every["further_labels_seen"]
    card = (project.folder / "data/tiny/data_set/README.md").read_text()
    assert f"no: {few['further_labels_seen']:,} further labels" in card and "best predict each label" in card

    client = MlflowClient(f"sqlite:///{project.folder}/mlflow.db")
    [run] = client.search_runs([client.get_experiment_by_name("tiny").experiment_id], "run_name = 'data_set'")
    assert run.data.metrics == project.json("metrics/tiny/data_set.json") and run.data.metrics["gain"] == every["gain"]
    assert run.data.tags["sha256.data_set"] == sha256_of(project.folder / ROWS)
    assert {"bundle@tiny", "fetch@tiny"} < json.loads(wordpin("lineage", ROWS, "--json").out)["stages"].keys()
    assert wordpin("verify").status == 0

    before = project.hashes()
    with dask_cluster(tmp_path, 1) as (address, _):
        project.edit("params.yaml", "machine: {", f"machine: {{scheduler: '{address}', ")
        assert project.repro() == {"plan"}
        project.run("dvc", "repro", "--force", "--single-item", "data_set@tiny")
    assert "Loaded" in (tmp_path / "worker0.log").read_text()
    assert project.hashes() == before

    (project.folder / ROWS).unlink()
    assert f"{ROWS} is missing" in wordpin("verify").out
