import json

from tests.helpers import write_reviews
from wordpin.pipeline.tracking.registry import Registry

SETTINGS = """\
    studies: false
    generator:
      writer: pretrained
      base: {base}
      embedding: {embedding}
      pretrained:
        training: {{sentences: 60, learning_rate: 0.02, dev_sentences: 12, checks_per_epoch: 1}}
        warm_start: {{sentences: 300, rate_factor: 1}}
        label_sentences: 60
        writing: {{temperature: 1, drafts: 10}}
"""
SECRET = "The plot was dull so call (504) 555-0142."


def test_a_warm_start_names_its_ancestor_is_reproduced_and_ends_at_a_removal(
    project, base_model, embedding_model, wordpin, prefect
):
    def manifest():
        return project.json("data/tiny/generator/manifest.json")["hashed"]

    project.edit(
        "params.yaml",
        "    generator:\n      writer: gru\n",
        SETTINGS.format(base=base_model, embedding=embedding_model),
    )
    project.edit("params.yaml", "    read:\n", "    read:\n      personal: drop\n")
    project.upgrade()
    project.repro("register")
    ancestor = project.digest
    assert wordpin("promote", "2", "--why", "Another writer").status == 0
    project.commit()

    write_reviews(project.folder / "corpus/more.csv", count=500, seed=1)
    (project.folder / "corpus/secret.csv").write_text(f"text,label\n{SECRET},0\n")
    log = project.run("wordpin", "retrain", check=False, **prefect).stderr
    assert f"carries on from {ancestor:.12}" in log and "(limit 0.2)" in log and "secret.csv:2 (phone)" in log, log
    assert manifest()["ancestors"] == [ancestor] and manifest()["learned"]["ancestors"] == 60
    card, warm = (project.folder / "data/tiny/generator/README.md").read_text(), project.digest
    assert ancestor[:12] in card and "secret.csv:2 (phone)" in card and "555-0142" not in card + log
    assert "not_comparable_if_changed.held_out_text" in project.run("dvc", "metrics", "diff").stdout

    registry = Registry("tiny")
    assert [each.tags["judged"] for each in registry.versions()] == ["never", "never", "against version 2"]
    metrics = registry.client.get_run(registry.with_digest(warm).run_id).data.metrics
    assert metrics["quality"] == project.json("metrics/tiny/summary.json")["quality"]
    assert {"label_accuracy.sentiment", "champion_held_out.gain"} <= metrics.keys()

    # Whatever the champion is now, the same ancestor is used again.
    project.run("wordpin", "rollback", "--to", "1")
    project.run("dvc", "repro", "--force", "--single-item", "train_writer@tiny")
    assert not project.repro("register") - {"plan"} and project.digest == warm
    assert "nothing new" in project.run("wordpin", "retrain").stderr

    taught = json.loads(wordpin("lineage", "--file", "corpus/reviews.csv", "--json").out.splitlines()[-1])
    assert taught["model"] == "models:/tiny/3" and taught["learned"] >= 60
    project.edit("params.yaml", "exclude: []", "exclude: [planted.csv]")
    project.repro("bundle")
    assert manifest()["ancestors"] == []
    assert wordpin("restore", "2").status == 2  # params.yaml has changes
    project.commit()
    assert wordpin("restore", "2").status == 0 and not (project.folder / "metrics/tiny/ancestor.json").exists()
