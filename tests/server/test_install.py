"""Tests the serve-only install, in an environment that has only what requirements-serve.txt brings."""

import subprocess
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from tests.server.conftest import serving

ROOT = Path(__file__).parents[2]


def closure(lines, extras=("",), found=None):
    found = {} if found is None else found
    for wanted in map(Requirement, lines):
        is_needed = not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in extras)
        if is_needed and (key := (wanted.name.lower(), *sorted(wanted.extras))) not in found:
            found[key] = distribution(wanted.name)
            closure(found[key].requires or [], ("", *wanted.extras), found)
    return found


def test_it_generates_and_serves_without_the_pipelines_tools(tuned_bundle, tmp_path):
    lines = [line for line in (ROOT / "requirements-serve.txt").read_text().splitlines() if not line.startswith("#")]
    packages = closure(lines)
    assert not {name for name, *_ in packages} & {"dvc", "prefect", "mlflow", "great-expectations"}
    venv.create(tmp_path / "env", symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "env"}))
    for package in [*packages.values(), distribution("wordpin")]:
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(package.locate_file(name))
    command = [tmp_path / "env/bin/python", "-c", "from wordpin.cli.main import main; raise SystemExit(main())"]
    with serving(tuned_bundle, tmp_path, command=command) as server:
        [result] = server.generate(words="music", safe=True, real="first", n=1)[1]["results"]
        assert result["sentences"][0]["real"]
        sentences = server.generate(words="musik", inflect=True, n=1)[1]["results"][0]["sentences"]
        traced = {"model": sentences[0]["receipt"]["model"], "tokens": sentences[0]["tokens"]}
        assert server.call("/page/trace", traced)[1]["nearest"]
    (tmp_path / "dvc.yaml").touch()
    refused = subprocess.run([*command, "retrain"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 2 and "serve-only install" in refused.stderr
