"""The run that renews dvc.yaml, under the real DVC, with a graph that gains a stage and changes another."""

import pytest

from tests.end_to_end.project import ROOT, Project

SCRIPT = """\
import sys
from pathlib import Path
from wordpin.pipeline.project import template
from wordpin.pipeline import upgrade

if sys.argv[1] == "plan":
    template.TEMPLATE = Path("../release")
    template.follow_upgrade(Path())
    Path("data/.plan").mkdir(parents=True, exist_ok=True)
    Path("data/.plan/plan.json").write_text(Path("../release/dvc.yaml").read_text())
else:
    upgrade.catch_up()
    needed = "added" if sys.argv[1] == "last" and "added" in Path("dvc.yaml").read_text() else "dvc.yaml"
    Path(sys.argv[1]).write_text(Path(needed).read_text())
"""
PLAN = "stages:\n  plan: {cmd: python run.py plan, always_changed: true, outs: [data/.plan]}\n"
FORMER = """\
  first: {cmd: python run.py first, deps: [data/.plan/plan.json], outs: [first]}
  last: {cmd: python run.py last, deps: [data/.plan/plan.json, first], outs: [last]}
"""
TODAY = """\
  first: {cmd: python run.py first --new, deps: [data/.plan/plan.json, run.py], outs: [first]}
  added: {cmd: python run.py added, deps: [data/.plan/plan.json, first], outs: [added]}
  last: {cmd: python run.py last, deps: [data/.plan/plan.json, added], outs: [last]}
"""


@pytest.fixture
def project(tmp_path):
    for name in ("project", "release"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "dvc.yaml").write_text(PLAN + FORMER)
    project = Project(tmp_path / "project", ROOT / "src")
    (project.folder / "run.py").write_text(SCRIPT)
    project.run("dvc", "init", "--no-scm")
    remember = "from pathlib import Path; from wordpin.pipeline.project.template import remember_origin as r\n"
    project.run("python", "-c", remember + "r(Path(), {'dvc.yaml': Path('dvc.yaml').read_bytes()})")
    project.repro()
    return project


def test_the_first_run_after_an_upgrade_builds_all_and_the_second_repeats_only_its_last_stage(project, tmp_path):
    (tmp_path / "release/dvc.yaml").write_text(PLAN + TODAY)
    project.repro()
    assert (project.folder / "last").read_text() == PLAN + TODAY
    assert project.repro() == {"plan", "last"}
    assert project.repro() == {"plan"}
