import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest
from openlineage.client.event_v2 import Job, Run, RunEvent

from tests.browser import chromium
from tests.end_to_end.project import PLANTED
from tests.helpers import NOUNS
from wordpin.lineage.cache import DvcCache
from wordpin.storage import md5_of, sha256_of


def flip_a_byte(path, place=None):
    """It keeps the size and the time, which are all that `dvc status` looks at."""
    content, before = bytearray(path.read_bytes()), path.stat()
    content[len(content) // 2 if place is None else place] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_verify_names_every_artifact_in_which_a_byte_was_flipped(project, wordpin):
    assert wordpin("verify").status == 0
    files = [name for name in project.hashes() if name.startswith(("data/tiny/", "metrics/"))]
    kinds = {re.sub(r"(models|samples)/\w+", "", name): name for name in files}
    assert len(kinds) > 45
    for name in kinds.values():
        flip_a_byte(Path(name))
    result = wordpin("verify")
    assert result.status == 1
    assert set(re.findall(r"^(\S+) was changed", result.out, re.MULTILINE)) == set(kinds.values())


def test_verify_names_what_is_missing_added_or_stale(project, wordpin, finished):
    def verdict(name, change):
        change(Path(name))
        result = wordpin("verify")
        shutil.copy(finished.folder / name, name) if (finished.folder / name).exists() else Path(name).unlink()
        assert result.status == 1
        return result.out

    def replace(old, new):
        return lambda path: project.edit(path, old, new)

    def in_lock(path):
        flip_a_byte(path, path.read_text().index(md5_of(Path("metrics/tiny/gibbs.json"))))

    assert "splits/dev.parquet is missing" in verdict("data/tiny/splits/dev.parquet", Path.unlink)
    assert "generator/extra was added" in verdict("data/tiny/generator/extra", Path.touch)
    assert "source file reviews.csv was changed" in verdict("corpus/reviews.csv", flip_a_byte)
    assert "vocabulary.min_count has changed in params.yaml" in verdict("params.yaml", replace("count: 2", "count: 3"))
    assert "code of stages/split.py has" in verdict("stages/split.py", replace("def ", "print()\ndef "))
    assert "metrics/tiny/gibbs.json was changed: it does not match dvc.lock" in verdict("dvc.lock", in_lock)
    assert "data/.plan/tiny/split.json was changed" in verdict("data/.plan/tiny/split.json", flip_a_byte)

    project.take_own_source()
    project.edit("src/wordpin/corpus/prepare/split.py", "def ", "print()\ndef ")
    assert "code of wordpin.corpus.prepare.split has" in project.run("wordpin", "verify", check=False).stdout


def test_a_version_is_verified_in_the_cache_and_the_registry_without_the_workspace(project, wordpin):
    names = ["source/reviews.csv", "splits/test.parquet", "writer/weights.safetensors"]
    cached = [DvcCache(Path()).path_of(md5_of(Path("data/tiny", name))) for name in names]
    shutil.rmtree("data")
    assert wordpin("verify", "models:/tiny@champion").status == 0
    [registered] = Path("mlruns").rglob("habits.safetensors")
    for path in (*cached, registered, Path(".wordpin/versions/tiny/1/metrics/tiny/generator.json")):
        flip_a_byte(path)
    result = wordpin("verify", "models:/tiny/1")
    assert result.status == 1
    for name in (*names, "habits.safetensors", "metrics/tiny/generator.json"):
        assert f"{name} of models:/tiny/1 was changed" in result.out


def test_the_manifest_holds_the_origin(finished):
    manifest, data = finished.json("data/tiny/generator/manifest.json"), finished.folder / "data/tiny"
    facts = manifest["hashed"]
    assert facts["sources"]["sha256"]["reviews.csv"] == sha256_of(finished.folder / "corpus/reviews.csv")
    assert facts["splits"]["splits/train.parquet"] == sha256_of(data / "splits/train.parquet")
    assert facts["parameters"]["model"]["hidden_size"] == 32 and all(check["passed"] for check in facts["checks"])
    assert manifest["build"]["commit"] == finished.run("git", "rev-parse", "HEAD~").stdout.strip()
    assert manifest["build"]["modified"] is False
    card = (data / "generator/README.md").read_text()
    assert manifest["digest"] in card and "\\<script\\>" in card and "<script>" not in card


def test_1000_receipts_replay_in_a_new_process_at_another_path(finished, project, wordpin, tmp_path):
    draw = random.Random(0)
    options = [{}, {"length": [9, 14]}, {"labels": {"sentiment": "negative"}}, {"ban": ["was"]}, {"allow_copies": True}]
    requests = [
        {"words": [f"{draw.choice(NOUNS)}{draw.choice(['', '@2', '|the cast'])}"], "seed": seed, **draw.choice(options)}
        for seed in range(50)
    ]
    (tmp_path / "requests").write_text("\n".join(map(json.dumps, requests)))
    model = finished.folder / "data/tiny/generator"
    lines = wordpin(
        "generate", "--requests", tmp_path / "requests", "-n", 20, "--json", "--model", model
    ).out.splitlines()
    draw.shuffle(lines)
    (tmp_path / "receipts").write_text("\n".join(lines))
    assert project.run("wordpin", "replay", tmp_path / "receipts").stdout.startswith("1,000 of 1,000 ")

    forged, moved = json.loads(lines[0]), json.loads(lines[1])
    forged["text"] = "Something else."
    moved["receipt"]["platform"]["torch"] = "1.0"
    (tmp_path / "receipts").write_text(f"{json.dumps(forged)}\n{json.dumps(moved)}")
    result = wordpin("replay", tmp_path / "receipts")
    assert result.status == 1 and "line 1: text is 'Something else.'" in result.out and "1 of 2" in result.out
    assert "torch was 1.0 and is now" in result.err
    for receipt, message in [
        ({"format_version": 99}, "Upgrade"),
        ({"seed": "1"}, "no whole receipt"),
        ({"model": "0" * 64}, "no model with the digest"),
        ({"reranker": "someone/model"}, "Allow it with --reranker"),
    ]:
        (tmp_path / "receipts").write_text(json.dumps(forged | {"receipt": forged["receipt"] | receipt}))
        result = wordpin("replay", tmp_path / "receipts")
        assert result.status == 2 and message in result.err


def test_a_planted_sentence_is_traced_to_its_file_and_line(project, wordpin, tmp_path):
    generated = wordpin("generate", "--word", "plot", "--json", "-n", 1).out
    planted = wordpin("preview", "corpus/planted.csv", "--json").rows[1]
    (tmp_path / "lines").write_text(f"{json.dumps(planted)}\n{generated}Zebras graze")
    shutil.rmtree("data/tiny/splits")  # DVC's cache has them
    found, own, alien = wordpin("trace", tmp_path / "lines", "--json").rows
    assert [found["nearest"][0][key] for key in ("text", "file", "line")] == [PLANTED, "planted.csv", 3]
    assert own["model"] == {"digest": project.digest, "name": "models:/tiny/1", "corpus": "tiny"}
    assert own["sources"][0]["sha256"] == sha256_of(Path("corpus/planted.csv"))
    span = own["longest_copied_span"]
    source_line = Path("corpus", span["file"]).read_text().splitlines()[span["line"] - 1]
    assert span["length"] >= 3 and span["text"].replace('"', '""') in source_line
    assert (alien["nearest"], alien["longest_copied_span"]["length"]) == ([], 0)
    assert "planted.csv:3  doc-" in wordpin("trace", tmp_path / "lines").out


def test_lineage_runs_from_a_metric_or_a_version_to_the_raw_bytes(project, wordpin):
    raw = sha256_of(Path("corpus/reviews.csv"))
    tree = wordpin("lineage", "metrics/tiny/gibbs.json").out
    assert f"reviews.csv  sha256 {raw}" in tree and "train_discriminators@tiny" in tree and "coupled" not in tree
    [chain] = wordpin("lineage", "models:/tiny/1", "--json").rows
    assert (chain["digest"], chain["sources"]["tiny"]["sha256"]["reviews.csv"]) == (project.digest, raw)
    assert wordpin("lineage", "params.yaml").status == 2

    Path("corpus/planted.csv").unlink()
    project.repro("split")  # as if the checks had then failed
    stale = wordpin("lineage", "metrics/tiny/gibbs.json")
    assert stale.status == 1 and "read an earlier data/tiny/splits" in stale.err
    assert "planted.csv" in wordpin("lineage", "data/tiny/generator").out

    written = set()
    events = wordpin("lineage", "models:/tiny/1", "--openlineage").rows
    assert events == wordpin("lineage", "models:/tiny/1", "--openlineage").rows
    for event in events:
        assert {dataset["namespace"] for dataset in event["inputs"] + event["outputs"]} == {"file"}
        # The client's classes are generated from the schema, and check what they are given.
        RunEvent(eventTime=event["eventTime"], run=Run(runId=event["run"]["runId"]), job=Job(**event["job"]))
        assert event["schemaURL"].endswith("/RunEvent") and event["eventType"] in ("START", "COMPLETE")
        facets = [dataset["facets"]["version"] for dataset in event["inputs"] + event["outputs"]]
        assert facets and event["producer"] and all(facet["_producer"] and facet["_schemaURL"] for facet in facets)
        assert event["job"]["name"] in ("plan", "fetch@tiny") or written & {
            dataset["name"] for dataset in event["inputs"]
        }
        written |= {dataset["name"] for dataset in event["outputs"]}
    assert str(project.folder.resolve() / "data/tiny/generator") in written


def test_the_report_is_whole_and_loads_nothing(project, wordpin):
    assert wordpin("report").status == 0
    page = Path("report.html").read_text()
    for part in (project.digest, "<mark>", "not comparable", "paper 64.92", "Table 6: ratings", "none is stale"):
        assert part in page
    assert "&lt;script&gt;" in page and not re.search(r"<script|https?:|src=|url\(", page)
    flip_a_byte(Path("metrics/tiny/gibbs.md"))
    wordpin("report")
    assert "metrics/tiny/gibbs.md was changed" in Path("report.html").read_text()


def test_the_reports_counts_add_up_and_it_says_what_each_study_ran_with(project, wordpin):
    wordpin("report")
    page = Path("report.html").read_text()
    counts = [int(each.replace(",", "")) for each in re.findall(r"<b>([\d,]+)</b><i ", page)]
    assert sum(counts) == project.json("metrics/tiny/data.json")["sentences"]
    assert f"train {counts[0]:,}," in page and "FacebookAI/roberta-base at revision" in page
    assert "Settings of Coupled-RNN" in page and "Settings of Gibbs sampling" in page and "not tested" in page
    assert len(re.findall("</h4>", page)) == len(re.findall('</h4>\n<p class="faint">', page)) > 15


@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("screen", 920), ("print", 688)])  # A4 less its margins
def test_in_a_browser_the_corpus_stays_text_and_no_table_loses_a_column(project, wordpin, media, width):
    samples = project.json("data/tiny/generated.json")
    samples["sets"]["generated"][0]["text"] = PLANTED + "<img src=x>"
    Path("data/tiny/generated.json").write_text(json.dumps(samples))
    wordpin("report")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.emulate_media(media=media)
        # Without the page's own policy, which would hide a fault in its escaping.
        page.set_content(re.sub(r"<meta http-equiv.*", "", Path("report.html").read_text()))
        assert (page.title(), page.locator("script, img").count()) == ("wordpin report", 0)
        assert "<img src=x>" in page.inner_text("body")
        edges = page.evaluate(
            "[...document.querySelectorAll('td, th')].map(cell => cell.getBoundingClientRect().right)"
        )
        assert len(edges) > 500 and max(edges) <= width >= page.evaluate("document.documentElement.scrollWidth")
