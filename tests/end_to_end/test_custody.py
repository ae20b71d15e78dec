"""A removal from `forget` to a purge, and signatures through the registry."""

import gzip
import re
from pathlib import Path

import polars as pl
import pytest

from tests.end_to_end.project import served
from tests.helpers import write_keys
from tests.servers import mlflow_server
from wordpin import Generator
from wordpin.evaluation.settings import Retraining
from wordpin.lineage.manifest import Manifest
from wordpin.pipeline.flows.pending import sync_champion
from wordpin.pipeline.flows.restore import fetched_held_out
from wordpin.pipeline.params import load_params
from wordpin.pipeline.tracking.registry import Registry
from wordpin.storage import sha256_of

SECRET = "The hero was lovely and the villain was dull."


def files_with_secret(*folders):
    """By a search that shares no code with `forget`."""

    def text_of(content):
        if content.startswith(b"PAR1"):
            return pl.read_parquet(content).select(pl.col(pl.String)).write_csv()
        return (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).decode(errors="ignore")

    files = (path for folder in folders for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path) for path in files if SECRET[:-1].lower() in text_of(path.read_bytes()).lower()}


@pytest.mark.filterwarnings("ignore::wordpin.ShortfallWarning")
def test_forgotten_text_is_never_written_and_is_only_where_forget_says(project, wordpin, prefect, tmp_path):
    (private, public), remote = write_keys(tmp_path, "ours"), tmp_path / "remote"
    rows = ["text,label", "The cast was warm.,1", f"{SECRET},1", f"The plot was tired. {SECRET.upper()},0"]
    (source := Path("corpus/late.csv.gz")).write_bytes(gzip.compress("\n".join(rows).encode()))
    project.run("dvc", "remote", "add", "--default", "shared", str(remote))
    project.run("wordpin", "retrain", check=False, **prefect)
    wordpin("promote", 2, "--why", "It has the new text.")
    pinned = ["--word", SECRET, "--length", 10, "--allow-copies", "-n", 1]
    assert wordpin("generate", *pinned).out.strip() == SECRET

    running, params = Generator.load(".wordpin/champions/tiny"), Path("params.yaml").read_text()
    assert wordpin("forget", SECRET, "--dry-run").status == 0 and Path("params.yaml").read_text() == params
    said = wordpin("forget", SECRET.lower()[:-1]).out
    assert "that have it: 2." in said and "late.csv.gz:3" in said and "until it is retrained" in said
    assert "models:/tiny/2" in said and "models:/tiny/1" not in said and "remote   shared has" in said
    assert not running.generate(SECRET, length=10, allow_copies=True, n=1)
    assert set() < files_with_secret(Path()) <= set(re.findall(r"(?:file|cache|record) +(\S+)", said))
    assert "Nothing can be deleted now" in wordpin("forget", SECRET, "--purge", "--yes").out

    source.write_bytes(gzip.compress("\n".join(rows[:2]).encode()))
    log = project.run("wordpin", "retrain", "--key", private, **prefect).stderr
    assert "version 3 was promoted" in log
    refused = wordpin("generate", *pinned, "--key", public)
    assert not refused.out and "removed from the corpus" in refused.err
    assert_the_removal_survives_going_back(project, wordpin, pinned)
    unasked = wordpin("forget", SECRET, "--purge")
    assert unasked.status == 2 and "models:/tiny/2: its record" in unasked.out and files_with_secret(remote)
    assert wordpin("forget", SECRET, "--purge", "--yes").status == 0
    assert not files_with_secret(Path(), remote)
    assert [int(version.version) for version in Registry("tiny").versions()] == [1, 3]
    assert len(list(Path("mlruns").rglob("habits.safetensors"))) == 2
    assert [entry["action"] for entry in project.json("removals/tiny.json")["entries"]] == ["excluded", "purged"]
    assert (
        wordpin("verify", "models:/tiny/1").status == wordpin("verify", "models:/tiny/3", "--key", public).status == 0
    )
    assert served(wordpin, "--model", "models:/tiny@champion", "--key", public) == project.digest

    secret, homes = private.read_text().split("\n")[1].encode(), (Path(), Path(prefect["PREFECT_HOME"]))
    stored = [path.read_bytes() for home in homes for path in home.rglob("*") if path.is_file()]
    assert stored and not any(secret in content or bytes(private) in content for content in [*stored, log.encode()])


def assert_the_removal_survives_going_back(project, wordpin, pinned):
    excluded = load_params(Path("params.yaml")).corpora["tiny"].exclude
    Path("sentence.txt").write_text("The plot was tired.")  # of a removed document
    for command in (["rollback"], ["restore", 2]):
        assert (
            wordpin(*command).status == 0 and served(wordpin) == Manifest.load(Path(".wordpin/versions/tiny/2")).digest
        )
        assert load_params(Path("params.yaml")).corpora["tiny"].exclude == excluded
        for flags in (pinned, [*pinned, "--real", "only"]):
            assert wordpin("generate", *flags)[:2] == (1, "")
        traced = wordpin("trace", "sentence.txt").out
        assert "[removed from the corpus]" in traced and SECRET not in traced
    assert wordpin("rollback", "--to", 3).status == wordpin("restore").status == 0


def test_raw_text_stays_in_its_project_and_a_clone_does_without_it(project, wordpin, prefect, tmp_path, monkeypatch):
    remote, phone = tmp_path / "remote", "415-555-0134"
    Path("corpus/late.csv").write_text(f"text,label\nCall me on {phone} today.,1\n{SECRET},1\n")
    project.run("dvc", "remote", "add", "--default", "shared", str(remote))
    project.run("git", "rm", "-r", "--cached", "--quiet", "corpus")
    Path(".git/info/exclude").write_text("/corpus/\n")
    project.run("wordpin", "retrain", check=False, **prefect)
    project.run("dvc", "push")
    project.commit()

    def has_raw_text():
        return any(phone.encode() in path.read_bytes() for path in remote.rglob("*") if path.is_file())

    assert files_with_secret(remote) and not has_raw_text()
    assert list(Path(".wordpin").rglob("held_out.parquet")) and not list(Path("mlruns").rglob("held_out.parquet"))

    project.run("git", "clone", "--quiet", ".", tmp_path / "clone")
    with mlflow_server(project.folder / "mlflow.db", tmp_path) as uri, monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", uri)
        patch.chdir(tmp_path / "clone")
        assert wordpin("restore", 2).status == 0 and not Path("data/tiny/source").exists()
        verified = wordpin("verify", "models:/tiny/2")
        assert verified.status == 0 and "were not checked" in verified.err
        registry = Registry("tiny")
        assert fetched_held_out(registry.record_of(registry.versions()[0]))
        assert "Documents that have it: 1." in wordpin("forget", SECRET).out

    project.edit("params.yaml", "    retraining:\n", "    retraining:\n      push_source: true\n")
    assert "nothing new" in project.run("wordpin", "retrain").stderr and has_raw_text()


def forge(project):
    """Rewrites the weights, the manifest and dvc.lock so that they agree."""
    folder, name = Path("data/tiny/generator"), "writer/weights.safetensors"
    (folder / name).write_bytes(
        (content := (folder / name).read_bytes())[:-4] + bytes([content[-4] ^ 1]) + content[-3:]
    )
    manifest = Manifest.load(folder)
    Manifest(**dict(manifest) | {"files": manifest.files | {name: sha256_of(folder / name)}}).save(folder)
    project.run("dvc", "commit", "--force")


def test_a_consistent_forgery_passes_only_without_a_key(project, wordpin, tmp_path):
    private, public = write_keys(tmp_path, "ours")
    assert "is not signed" in wordpin("verify", "--key", public).out
    assert wordpin("sign", "--key", private).status == 0
    assert wordpin("verify", "--key", public).status == wordpin("verify", "models:/tiny/1", "--key", public).status == 0
    assert "bundle@tiny" not in project.run("dvc", "status").stdout

    forge(project)
    assert wordpin("verify").status == wordpin("generate").status == 0
    assert wordpin("verify", "--key", public).status == wordpin("generate", "--key", public).status == 1


def test_a_forged_build_is_reported_while_the_champions_own_copy_is_served(project, wordpin, tmp_path):
    private, public = write_keys(tmp_path, "ours")
    sync_champion(Registry("tiny"), Retraining())
    assert wordpin("sign", "--key", private).status == 0
    forge(project)
    assert wordpin("generate", "--key", public).status == 0
    said = wordpin("verify", "--key", public)
    assert (
        said.status == 1 and "data/tiny/generator was changed" in said.out and "writer/weights.safetensors)" in said.out
    )
