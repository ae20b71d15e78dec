"""wordpin as its users have it: from a wheel, outside this checkout."""

import csv
import json
import re
import shutil
import textwrap
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.end_to_end.project import Project
from tests.helpers import write_reviews
from wordpin.lineage.lock import Lock

TARGETS = ["register@tiny", "sample_coupled@tiny-pos_weighted"]


def test_init_repro_and_generate_on_a_novel_then_an_upgrade(wheel, tmp_path):
    write_reviews(tmp_path / "reviews.csv")
    paragraphs = [textwrap.fill(row[0], 60) for row in csv.reader((tmp_path / "reviews.csv").read_text().splitlines())]
    (tmp_path / "Él libro.txt").write_bytes("\n\n".join(paragraphs[1:]).replace("\n", "\r\n").encode("utf-8-sig"))
    Project(tmp_path, wheel).run("wordpin", "init", "my café", "--corpus", "Él libro.txt", "--writer", "gru")
    project = Project(tmp_path / "my café", wheel)
    assert project.run("python", "-c", "import wordpin; print(wordpin.__file__)").stdout.startswith(str(wheel))
    project.repro("bundle")
    lines = project.run("wordpin", "generate", "--word", "music@2", "--length", "9-14").stdout.splitlines()
    assert [line.split()[1].rstrip(",") for line in lines] == ["music"] * 5

    project.package = Path(shutil.copytree(wheel, tmp_path / "newer"))
    with (project.package / "wordpin/template/stages/encode.py").open("a") as file:
        file.write("print('newer')\n")
    with (project.package / "wordpin/corpus/prepare/counting.py").open("a") as file:
        file.write("print('newer')\n")
    assert "Wrote stages/encode.py" in project.upgrade()
    assert project.repro("bundle") == {"plan", "vocabulary@el_libro", "encode@el_libro"}


@pytest.mark.slow
def test_two_parallel_flows_at_once_give_the_bytes_of_plain_dvc(wheel, prefect, tmp_path, request):
    project = Project.create(tmp_path / "second, café 100%", wheel)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: project.run("python", "flows/pipeline.py", *TARGETS, **prefect), range(2)))
    idle, busy = sorted(int(re.search(r"Stages run: (\d+)", run.stderr)[1]) for run in runs)
    assert (idle, busy) == (0, len(Lock.load(project.folder / "dvc.lock").stages) - 1)

    plain, ours = request.getfixturevalue("finished"), project.hashes()
    assert sum(name.endswith("weights.safetensors") for name in ours) == 9
    assert ours == {name: digest for name, digest in plain.hashes().items() if name in ours}
    assert Lock.load(project.folder / "dvc.lock").stages.items() <= Lock.load(plain.folder / "dvc.lock").stages.items()
    assert (project.folder / "mlflow.db").exists()
    with urllib.request.urlopen(f"{prefect['PREFECT_API_URL']}/artifacts/metrics/latest") as reply:
        assert "generated.constraints_met" in json.load(reply)["data"]
