import json

SETTINGS = """\
    studies: false
    generator:
      writer: pretrained
      base: {base}
      pretrained:
        training: {{sentences: 600, learning_rate: 0.02, dev_sentences: 12}}
        label_sentences: 120
        writing: {{temperature: 1}}
"""


def test_a_project_switches_writer_and_the_result_is_registered_traced_and_verified(project, base_model, wordpin):
    word_level = project.json("metrics/tiny/generator.json")["writer"]
    project.edit("params.yaml", "    generator:\n", SETTINGS.format(base=base_model))
    ran = project.repro("register")
    assert "train_writer@tiny" in ran and not ran & {"encode@tiny", "train_discriminators@tiny"}

    metrics = project.json("metrics/tiny/generator.json")
    assert metrics["generated"]["constraints_met"] == metrics["generated_sentiment"]["constraints_met"] == 1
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
