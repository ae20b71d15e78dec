"""Made the files in this folder. It runs only at commit b68365a: `python -m tests.released.version_2.make FOLDER`.

MLflow stores the project's absolute path, so FOLDER should say nothing of the machine, as /srv/project does.
"""

import io
import json
import lzma
import os
import re
import sqlite3
import sys
import tarfile
import tempfile
import warnings
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from ruamel.yaml import YAML

from tests.bundles import build_base
from tests.end_to_end.project import ROOT, Project
from tests.helpers import write_keys, write_reviews
from tests.released import test_interface
from tests.released.conftest import unpacked
from tests.released.make_receipts import ALLOWED
from wordpin import Generator
from wordpin.serving.app import Queue, create_app

HERE = Path(__file__).parent
FORGOTTEN = "The cast hid the blue key under the piano."
PARAMS = """\
active: [tiny]
device: cpu
machine: {cores: 2, retries: 1, retry_seconds: 0}
corpora:
  tiny:
    source: {path: corpus, credit: Made up for the tests}
    studies: false
    exclude: []
    read:
      labels:
        sentiment: {column: label, values: {negative: [0], positive: [1]}}
    sentences: {max_tokens: 20}
    vocabulary: {min_count: 2}
    checks: {min_sentences: 500}
    gibbs:
      model: {hidden_size: 4}
      training: {epochs: 1, batch_size: 64}
      discriminators: {model: {hidden_size: 8}, training: {epochs: 3, learning_rate: 0.02}}
    generator:
      writer: pretrained
      base: base
      pretrained:
        model: {rank: 8}
        training: {sentences: 600, epochs: 2, learning_rate: 0.02, dev_sentences: 12}
        label_sentences: 120
        writing: {drafts: 16, temperature: 1, min_p: 0.01}
      evaluation: {words: 3, sentences: 2}
    retraining:
      gate: {min_sentences: 20, requests: 6, max_removal_loss: 1, max_met_loss: 1, max_fluency_loss: 1,
             max_variety_loss: 1, max_label_loss: 1}
"""
ANY_MODEL = [
    {},
    {"n": 8, "seed": 1},  # past the first round
    {"words": ["music"]},
    {"words": {"music": 3}},
    {"words": ["superb@6"], "length": 6},
    {"words": ["the plot@2", "plot@3"]},
    {"words": ["hero|villain|cast"]},
    {"words": ["dull", "dull"], "length": 12},
    {"words": ["PLOT@2"]},
    {"words": ["didn’t"]},
    {"words": ["("]},
    {"length": [8, 12]},
    {"words": {"dull,": 4, "the": 6}, "length": 9, "count": "words"},
    {"words": ["be"], "inflect": True},
    {"ban": ["the music", "was"], "words": ["music"]},
    {"ban": ["."]},
    {"allow": ALLOWED, "words": ["hero"]},
    {"safe": ["villain", "dull"], "words": ["hero"]},
    {"safe": True, "n": 1},
    {"allow_copies": True, "length": 5},
]
# Readings that a later release may correct. Their receipts must still replay.
PRETRAINED = [
    {"words": ["zebra"]},
    {"words": ["C++"]},
    {"words": [".NET"]},
    {"words": ["20°C@3"]},
    {"words": ["me@example.org@2"]},
    {"words": ["cafe"], "ban": ["café"]},
    {"words": ["email"], "ban": ["e-mail"]},
    {"words": ["a"], "length": 4},
]
LABELLED = [
    {"labels": {"sentiment": "positive"}},
    {"labels": {"Sentiment": "NEGATIVE"}, "words": ["plot"]},
    {"labels": {"sentiment": "negative"}, "words": ["hero@2"], "seed": 2},
]
REAL = [{"words": ["music", "dull"], "real": "only"}, {"words": ["music@2"], "length": 5, "real": "first", "n": 12}]
PLATFORMS = [
    {"ATEN_CPU_CAPABILITY": "default", "OMP_NUM_THREADS": "1", "MKL_CBWR": "COMPATIBLE"},
    {"ATEN_CPU_CAPABILITY": "avx2", "OMP_NUM_THREADS": "2", "MKL_CBWR": "AVX2", "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2"},
]
LEFT_OUT = (".git", ".dvc/tmp", "timings", ".wordpin/checkpoints", ".wordpin/prefect")


def build(folder, scratch):
    """Version 1 holds a sentence that is then forgotten. Version 2 is signed, and is the champion."""
    Project(folder.parent, ROOT / "src").run("wordpin", "init", folder, "--writer", "gru")
    project = Project(folder, ROOT / "src")
    (folder / "params.yaml").write_text(PARAMS)
    build_base(scratch / "base").rename(folder / "base")
    (folder / "corpus").mkdir()
    write_reviews(folder / "corpus/reviews.csv")
    (folder / "corpus/more.csv").write_text(f"text,label\n{FORGOTTEN},1\n")
    private, public = write_keys(scratch, "key")
    public.rename(folder / "public.pem")
    project.commit()
    project.run("git", "config", "user.name", "test")
    project.run("git", "config", "user.email", "test@example.invalid")
    project.repro()
    project.run("wordpin", "forget", FORGOTTEN)
    project.commit()
    project.run("wordpin", "retrain", "--key", private)
    project.run("wordpin", "verify", "--key", "public.pem")
    return project


def write_receipts(name, project, model, requests):
    os.chdir(project.folder)
    generator = Generator.load(model)
    answers = [generator.generate(**{"n": 2, **request}) for request in requests]
    print(name, "found nothing for", [request for request, answer in zip(requests, answers, strict=True) if not answer])
    lines = [json.dumps(asdict(sentence), ensure_ascii=False) + "\n" for answer in answers for sentence in answer]
    (path := HERE / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
    unstable = set()
    for variables in PLATFORMS:
        said = project.run("wordpin", "replay", path, "--model", model, check=False, **variables).stdout
        assert "replayed exactly" in said
        unstable |= {lines[int(number) - 1] for number in re.findall(r", line (\d+):", said)}
    path.write_text("".join(line for line in lines if line not in unstable), encoding="utf-8")
    print(f"{len(lines)} receipts, of which {len(unstable)} were unstable and left out.")


def write_interface(folder):
    os.chdir(folder)  # its base is a relative path
    generator = Generator.load(folder / "data/tiny/generator")
    first = json.loads((HERE.parent / "interface.json").read_text(encoding="utf-8"))
    request = first["request"] | {"inflect": True, "count": "words", "safe": True, "real": "first"}
    [answer] = generator.answer([request])
    routes = create_app(None, Queue(1, 1), None).openapi()["paths"]

    def signatures(paths):
        found = {path: test_interface.parameters_of(test_interface.named(path)) for path in paths}
        for parameter in (each for own in found.values() for each in own):
            if repr(parameter.get("default")) == "<factory>":  # JSON has no form for it
                del parameter["default"]
        return found

    interface = first | {
        "commands": test_interface.commands(),
        "params": test_interface.params_keys(),
        "request": request,
        "sentence_fields": list(answer["sentences"][0]),
        "signatures": signatures(first["signatures"]),
        "entry_points": signatures([*first["entry_points"], "wordpin.pipeline.launch:main"]),
        "params_files": {
            "default": YAML(typ="safe").load(ROOT / "params.yaml"),
            "project": YAML(typ="safe").load(folder / "params.yaml"),
        },
        "routes": {path: list(methods) for path, methods in routes.items()},
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in interface.items())
    (HERE / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def pack(folder):
    """Equal files lie side by side, so that the copies in DVC's cache and in MLflow's store cost nothing."""
    with closing(sqlite3.connect(folder / "mlflow.db", isolation_level=None)) as database:
        for table, column in (("tags", "value"), ("logged_model_tags", "tag_value")):
            for place in (ROOT, sys.prefix):
                database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, '')", [str(place)])
        database.execute("VACUUM")
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not any(path.is_relative_to(folder / name) for name in LEFT_OUT)
    }
    files = {name: content for name, content in files.items() if content or not name.endswith(".lock")}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in sorted(files.items(), key=lambda file: file[::-1]):
            if "__pycache__" in name:
                continue
            if name.endswith("/MLmodel"):
                content = content.replace(os.fsencode(f"{ROOT}/"), b"")
            assert not any(os.fsencode(place) in content for place in (ROOT, sys.prefix)), name
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), 1577836800
            archive.addfile(member, io.BytesIO(content))
    (HERE / "project.tar.xz").write_bytes(lzma.compress(packed.getvalue()))


def main(folder, scratch):
    project = Project(folder, ROOT / "src") if folder.exists() else build(folder, scratch)
    pack(folder)
    write_interface(folder)
    write_receipts("tuned", project, "data/tiny/generator", [*ANY_MODEL, *PRETRAINED, *LABELLED, *REAL])
    write_receipts("untuned", project, "hf:base", [*ANY_MODEL, *PRETRAINED])
    first_release = Project(unpacked(scratch / "first"), ROOT / "src")
    write_receipts("word_level", first_release, "data/tiny/generator", [*ANY_MODEL, *LABELLED])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.environ.setdefault("PYTHONPATH", "")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
