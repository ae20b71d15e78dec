import csv
import json

from mlflow import MlflowClient

from tests.end_to_end.project import stages_run
from wordpin.models.settings import VARIANTS
from wordpin.storage import sha256_of

ONE_VARIANT = {"plan", "train_coupled@tiny-pos", "sample_coupled@tiny-pos", "coupled_metrics@tiny"}


def test_all_seven_variants_learn_and_are_measured(finished):
    metrics = finished.json("metrics/tiny/coupled.json")
    assert list(metrics) == list(VARIANTS) and len(metrics) == 7
    for row in metrics.values():
        assert row["ppl_test_low"] < row["ppl_test"] < row["ppl_test_high"] < 6
    assert metrics["pos_hidden"]["position_accuracy_record_sampled"] > 0.45  # it is near 0.8
    assert metrics["pos_hidden"]["gain_low"] > 0


def test_gibbs_and_its_baselines_are_measured(finished):
    metrics, components = (finished.json(f"metrics/tiny/{name}.json") for name in ("gibbs", "gibbs_components"))
    assert list(metrics) == ["gibbs", "gibbs_exact", "beam", "beam_same_length", "rejection", "random"]
    assert all(row["bleu"] > 0 for row in metrics.values())
    assert metrics["gibbs"]["valid_ratio"] > 0.25  # it is near 0.7. Twelve sentences cannot rank the methods
    assert metrics["gibbs"]["samples"] == 12 * (8 - 3) * 5
    assert max(components[name]["ppl_test"] for name in ("lm", "conditional_lm")) < 5  # they are near 2.4
    assert components["discriminator_sentiment"]["accuracy"] > 0.8


def test_the_generator_meets_its_constraints_and_copies_nothing(finished):
    metrics = finished.json("metrics/tiny/generator.json")
    assert metrics.pop("writer")["quality"] > 1
    assert list(metrics) == ["real", "generated", "generated_sentiment"]
    assert {(row["sentences"], row["constraints_met"], row["copied"]) for row in metrics.values()} == {(12, 1, 0)}
    assert 3 < metrics["generated"]["longest_copied_span"] < metrics["generated"]["length"]


def test_every_sentence_is_accounted_for(finished):
    funnel = finished.json("metrics/tiny/data.json")
    assert funnel["dropped"]["duplicate"] > 0
    assert funnel["sentences"] == sum(funnel["dropped"].values()) + sum(funnel["kept"].values())


def test_an_experiment_on_one_variant_reruns_only_what_follows_from_it(project):
    result = project.run("dvc", "exp", "run", "-S", "corpora.tiny.coupled.variants.pos.training.epochs=1")
    assert stages_run(result) == ONE_VARIANT
    assert "corpora.tiny.coupled.variants.pos.training.epochs" in project.run("dvc", "params", "diff").stdout
    changed = json.loads(project.run("dvc", "metrics", "diff", "--json").stdout)["metrics/tiny/coupled_summary.json"]
    assert changed["ppl_test.pos"]["diff"] > 0
    assert changed.keys() == {"ppl_test.pos"}


def test_dvc_shows_metrics_and_plots(project):
    assert "ppl_test.pos_hidden" in project.run("dvc", "metrics", "show").stdout
    project.run("dvc", "plots", "show")
    page = (project.folder / "dvc_plots/index.html").read_text()
    assert "The writer of tiny" in page and '"series": "pos_weighted"' in page and '"series": "gibbs_exact"' in page


def test_a_wrong_key_stops_the_run_before_any_work(project):
    project.edit("params.yaml", "min_count: 2", "min_count: 3")
    project.edit("params.yaml", "generated_sentences", "generated_sentence")
    result = project.run("dvc", "repro", check=False)
    assert (result.returncode != 0, stages_run(result)) == (True, {"plan"})
    assert "corpora.tiny.coupled.evaluation.generated_sentence: unknown key" in result.stderr
    assert "Traceback" not in result.stderr


def test_changed_data_is_noticed_and_a_failed_check_stops_training(project):
    reviews = project.folder / "corpus/reviews.csv"
    reviews.write_text("".join(reviews.read_text().splitlines(keepends=True)[:100]))
    result = project.run("dvc", "repro", check=False)
    assert result.returncode != 0
    assert stages_run(result) == {
        *(f"{s}@tiny" for s in ("fetch", "sentences", "split", "vocabulary", "checks")),
    }
    assert "lower checks.min_sentences" in result.stderr
    assert "Traceback" not in result.stderr


def test_filled_rating_sheets_are_scored(project):
    header, *rows = csv.reader((project.folder / "data/tiny/ratings/sheet.csv").read_text("utf-8-sig").splitlines())
    (project.folder / "ratings/tiny").mkdir(parents=True)
    for rater in ("a", "b"):
        with (project.folder / f"ratings/tiny/{rater}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *([*row[:2], f"C{n % 3 + 1}"] for n, row in enumerate(rows))])
    assert project.repro() == {"plan", "ratings@tiny"}
    assert project.json("metrics/tiny/ratings.json")["kappa"] == 1


def test_mlflow_has_each_training_run(finished):
    client = MlflowClient(f"sqlite:///{finished.folder}/mlflow.db")
    runs = {run.info.run_name: run for run in client.search_runs([client.get_experiment_by_name("tiny").experiment_id])}
    assert set(runs) >= {f"coupled/{variant}" for variant in VARIANTS}
    run, data = runs["coupled/pos_hidden"], finished.folder / "data/tiny"
    checks = finished.json("data/tiny/coupled/models/pos_hidden/history.json")["checks"]
    curve = client.get_metric_history(run.info.run_id, "dev_loss")
    assert len(checks) == 4
    assert [(point.step, point.value) for point in curve] == [(check["step"], check["dev_loss"]) for check in checks]
    assert run.data.metrics["best_dev_loss"] == min(check["dev_loss"] for check in checks)
    assert (run.info.status, run.data.params["model.hidden_size"]) == ("FINISHED", "24")
    assert run.data.tags["mlflow.source.git.commit"] == finished.run("git", "rev-parse", "HEAD~").stdout.strip()
    assert run.data.tags["sha256.train"] == sha256_of(data / "encoded/train.parquet")
