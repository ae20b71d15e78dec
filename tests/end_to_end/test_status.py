"""`dvc status` is clean after a run and not after an edit, and `dvc repro` reruns only what the edit touches."""

import json
import re

from tests.end_to_end.project import stages_run
from tests.helpers import write_reviews

DATA_STAGES = ["fetch", "sentences", "split", "vocabulary", "checks", "encode"]
GENERATOR_STAGES = ["train_discriminators", "train_writer", "bundle", "generator_metrics", "register"]


def test_after_a_run_all_is_up_to_date_and_a_second_run_does_nothing(project):
    assert "up to date" in project.run("dvc", "status").stdout
    assert project.repro() == project.changes() == set()


def test_an_edit_of_a_key_shows_at_the_stage_that_names_it(project):
    project.edit("params.yaml", "generated_sentences: 12", "generated_sentences: 11")
    status = project.run("dvc", "status").stdout
    assert project.stale() == {"plan", "sample_gibbs@tiny"} and "corpora.tiny.gibbs.evaluation" in status
    assert project.repro() == {"plan", "sample_gibbs@tiny", "gibbs_metrics@tiny"}
    assert project.stale() == set()
    assert all(path.startswith(("params.yaml", "dvc.lock", "metrics/")) for path in project.changes())


def test_a_key_that_was_left_at_its_default_is_noticed_too(project):
    project.edit("params.yaml", "    checks:", "    split: {seed: 1}\n    checks:")
    assert project.stale() == {"plan"}
    assert project.repro("split") == {"plan", "split@tiny"}


def test_an_edit_of_the_corpus_shows_at_fetch(project):
    write_reviews(project.folder / "corpus/more.csv", count=20, seed=1)
    assert project.stale() == {"fetch@tiny"}
    assert project.repro("sentences") == {"fetch@tiny", "sentences@tiny"}
    assert project.stale() == {"split@tiny", "encode@tiny", "bundle@tiny"}


def test_an_edit_of_code_reruns_the_stages_that_use_it_and_a_comment_reruns_none(project):
    project.take_own_source()
    project.edit("stages/train_writer.py", "def main", "# edited\ndef main")
    project.edit("src/wordpin/models/gru.py", "import torch", "# edited\nimport torch")
    project.edit("params.yaml", "active:", "# edited\nactive:")
    assert project.repro() == {"plan"} and project.stale() == set()

    project.edit("src/wordpin/studies/coupled/overlap.py", "import numpy", "print()\nimport numpy")
    assert project.stale() == {"plan"}
    assert project.repro() == {"plan", "coupled_metrics@tiny"} and project.stale() == set()


def test_without_the_studies_the_graph_has_only_the_generators_stages(project, wordpin):
    before = project.hashes()
    project.edit("params.yaml", "exclude: []", "exclude: []\n    studies: false")
    refused = project.run("dvc", "repro", check=False)
    assert stages_run(refused) == {"plan"} and "Run `wordpin upgrade`" in refused.stderr
    project.upgrade()
    assert project.repro() == {"plan"} and project.stale() == set()

    drawn = set(re.findall(r'"([\w@-]+)"', project.run("dvc", "dag", "--dot").stdout))
    wanted = {f"{name}@tiny" for name in (*DATA_STAGES, *GENERATOR_STAGES)}
    assert drawn == wanted | {"plan", "train_language@tiny-lm", "train_language@tiny-candidates"}
    metrics, plots = project.run("dvc", "metrics", "show"), project.run("dvc", "plots", "show", "--json")
    header, row = metrics.stdout.strip().splitlines()
    assert "constraints_met" in header and "-" not in row.split() and metrics.stderr == plots.stderr == ""
    assert list(json.loads(plots.stdout)["data"]) == ["data/tiny/writer/history.json"]
    assert wordpin("verify").status == wordpin("report").status == 0
    page = (project.folder / "report.html").read_text()
    assert "none is stale" in page and "train_writer" in page and not re.search("(?i)coupled|sample_gibbs", page)

    project.edit("params.yaml", "studies: false", "studies: true")
    project.upgrade()
    assert not project.repro() & wanted
    assert project.hashes() == before
