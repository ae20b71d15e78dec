import json
import re

import polars as pl

SETTINGS = """\
    studies: false
    generator:
      writer: pretrained
      base: {base}
      embedding: {embedding}
      pretrained:
        training: {{sentences: 600, learning_rate: 0.02, dev_sentences: 12, checks_per_epoch: 1}}
        label_sentences: 120
        writing: {{temperature: 1}}
"""


def test_a_project_switches_writer_and_the_result_is_registered_traced_and_verified(
    project, base_model, embedding_model, wordpin
):
    word_level = project.json("metrics/tiny/generator.json")["writer"]
    project.edit(
        "params.yaml",
        "    generator:\n      writer: gru\n",
        SETTINGS.format(base=base_model, embedding=embedding_model),
    )
    project.edit("params.yaml", "critic: false", "critic: true")
    project.upgrade()
    for switch in ("", "off"):  # its encoder cannot be fetched here, and DVC would not see the variable
        refused = project.run("dvc", "repro", "train_writer", check=False, WORDPIN_CRITIC=switch)
        assert refused.returncode and "critic: false" in refused.stderr
    project.edit("params.yaml", "critic: true", "critic: false")
    ran = project.repro("register")
    assert "train_writer@tiny" in ran and "encode@tiny" not in ran
    graph = (project.folder / "dvc.yaml").read_text()
    assert "train_language" not in graph and "train_discriminators" not in graph  # this writer has no use for them

    metrics = project.json("metrics/tiny/generator.json")
    assert metrics["generated"]["constraints_met"] == 1 and "generated_sentiment" in metrics
    scores = project.json("metrics/tiny/labels.json")["sentiment"]
    assert scores.keys() == {"negative", "positive"} and all(own["real_precision"] > 0.9 for own in scores.values())
    # Adapters on an untrained base are a far worse model, and the figure of quality must say so.
    assert 0 < metrics["writer"]["quality_high"] < word_level["quality_low"]
    sample = project.json("data/tiny/generated.json")["sets"]["generated"][0]
    assert sample["text"] in (project.folder / "metrics/tiny/generator.md").read_text()
    weights = project.json("data/tiny/generator/manifest.json")["hashed"]["base"]["sha256"]["model.safetensors"]
    assert weights in (project.folder / "data/tiny/generator/README.md").read_text()

    result = wordpin("generate", "--model", "models:/tiny/2", "--word", "zebra@2", "-n", 2, "--json")
    assert [row["tokens"][1] for row in result.rows] == ["zebra"] * 2
    (project.folder / "out.jsonl").write_text(result.out)
    assert "2 of 2 sentences replayed" in wordpin("replay", "out.jsonl").out
    assert json.loads(wordpin("trace", "out.jsonl", "--json").out.splitlines()[0])["nearest"]
    assert wordpin("verify", "models:/tiny/2").status == 0

    card = (project.folder / "data/tiny/generator/README.md").read_text()
    assert re.search(r"\| Sentences learned from \| writer 600, discriminators 12[01] \|", card)
    assert "| Licence of the base model | cc0-1.0 |" in card
    assert 0 < metrics["writer"]["reference_quality"] < metrics["writer"]["quality"]
    assert_learned_sentences_are_told_from_the_rest(project, wordpin)
    assert_the_report_names_each_version(project, wordpin)


def assert_learned_sentences_are_told_from_the_rest(project, wordpin):
    by_file = [row for row in wordpin("lineage", "--file", "*.csv", "--json").rows if row["model"].endswith("/2")]
    assert 600 <= sum(row["learned"] for row in by_file) <= 721 < sum(row["sentences"] for row in by_file)
    texts = pl.read_parquet(project.folder / "data/tiny/splits/train.parquet")["text"]
    (project.folder / "train.txt").write_text("\n".join(texts))
    traced = wordpin("trace", "train.txt", "--model", "models:/tiny/2", "--json").rows
    learned_by = {row["nearest"][0]["text"]: row["nearest"][0]["learned_by"] for row in traced}
    assert sum("writer" in parts for parts in learned_by.values()) == 600
    unlearned = next(text for text, parts in learned_by.items() if not parts)
    result = wordpin("lineage", "--sentence", unlearned)
    assert "in train, but not learned" in result.out and "1 of 2 models trained on it" in result.err


def assert_the_report_names_each_version(project, wordpin):
    """Version 1 is served, and version 2 is built but not judged."""
    project.run("wordpin", "rollback", "--to", "1")
    assert wordpin("report").status == 0
    served, _, built = (project.folder / "report.html").read_text().partition("<h2>The last run")
    assert "Serving tiny: models:/tiny/1" in served and re.search(r"Written on 20\d\d-", served)
    headings = re.findall("<h3.*?>(.*?)</h3>", built)
    assert len(headings) >= 6 and all("models:/tiny/2" in heading for heading in headings)
    for part in ("not the model that is served", "No gate has judged it", "cc0-1.0", "the untuned base", "sample size"):
        assert part in built
    assert "Served model" not in built
