"""The commands of docs/guides/first-steps.md, as they stand there."""

import re

import pytest

from tests.end_to_end.project import ROOT, Project
from tests.helpers import write_reviews


@pytest.mark.slow
def test_each_kind_of_user_gets_their_result(wheel, tmp_path):
    walks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/guides/first-steps.md").read_text(), re.S)
    walks[0] = walks[0].replace("--no-studies", "--no-studies --writer gru")  # the tests download no model
    (tmp_path / "reviews").mkdir()
    write_reviews(tmp_path / "reviews/first.csv", count=550)
    write_reviews(tmp_path / "more.csv", count=900, seed=1)
    folders = [tmp_path, *[tmp_path / "shop"] * 3]
    team, teacher, operator, auditor = (
        Project(folder, wheel).run("bash", "-ec", walk, merged=True).stdout
        for folder, walk in zip(folders, walks, strict=True)
    )
    assert len(re.findall(r"(?m)^\w+ music\b.*[.!?]$", team.rpartition("dvc push")[2])) == 3 and "quality" in team
    assert teacher.count("____") >= 9
    assert "promoted" in operator.lower() and "version 1" in operator
    assert "first.csv" in auditor and "2 of 2 sentences replayed" in auditor
    assert "models:/reviews/1" in (tmp_path / "shop/report.html").read_text()
