import subprocess
import sys

import pytest

from wordpin.errors import CheckError, TransientError, UserError
from wordpin.pipeline.flows.dvc import named, read_graph, run_stage

# Each says what another kind of failure might say.
SCRIPT = """
import sys
from wordpin.console import say
from wordpin.errors import CheckError, UserError, plain_errors

print("data checks failed: exited with 2", end="", flush=True)
with plain_errors():
    say("Half way.")
    raise {"check": CheckError, "mistake": UserError, "crash": KeyError}[sys.argv[1]]("two\\nlines")
"""


def test_a_failure_keeps_its_kind_whatever_is_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    subprocess.run([sys.executable, "-m", "dvc", "init", "--no-scm", "--quiet"], check=True)
    expected = {
        "check": (CheckError, "^check failed: two\nlines$"),
        "mistake": (UserError, "^mistake failed: two\nlines$"),
        "crash": (TransientError, "KeyError"),
    }
    (tmp_path / "fail.py").write_text(SCRIPT)
    (tmp_path / "dvc.yaml").write_text("stages:\n" + "".join(f"  {n}: {{cmd: python fail.py {n}}}\n" for n in expected))
    for name, (kind, message) in expected.items():
        with pytest.raises(kind, match=message):
            run_stage(name)
        assert capsys.readouterr().err == "Half way.\n"


def test_a_target_is_one_stage_or_a_whole_matrix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    subprocess.run([sys.executable, "-m", "dvc", "init", "--no-scm", "--quiet"], check=True)
    (tmp_path / "dvc.yaml").write_text(
        "stages:\n  train: {matrix: {corpus: [books, yelp]}, cmd: date}\n  train_more: {cmd: date}\n"
    )
    graph = read_graph()
    assert sorted(named(graph, "train")) == ["train@books", "train@yelp"]
    assert named(graph, "train@yelp") == ["train@yelp"]
    assert named(graph, "train_more") == ["train_more"]
    with pytest.raises(UserError, match="There is no stage 'train@movies'"):
        named(graph, "train@movies")
