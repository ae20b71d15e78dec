"""A removal from `forget` to a purge, and signatures through the registry."""

import gzip
import re
from pathlib import Path

import polars as pl

from tests.end_to_end.project import served
from tests.helpers import write_keys
from wordpin.lineage.manifest import Manifest
from wordpin.lineage.registry import Registry
from wordpin.operations.pending import sync_champion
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


def test_forgotten_text_is_never_written_and_is_only_where_forget_says(project, wordpin, prefect, tmp_path):
    (private, public), remote = write_keys(tmp_path, "ours"), tmp_path / "remote"
    rows = ["text,label", "The cast was warm.,1", f"{SECRET},1", f"The plot was tired. {SECRET.upper()},0"]
    (source := Path("corpus/late.csv.gz")).write_bytes(gzip.compress("\n".join(rows).encode()))
    project.run("dvc", "remote", "add", "--default", "shared", str(remote))
    project.run("wordpin", "retrain", check=False, **prefect)
    wordpin("promote", 2, "--why", "It has the new text.")
    pinned = ["--word", SECRET, "--length", 10, "--allow-copies", "-n", 1]
    assert wordpin("generate", *pinned).out.strip() == SECRET

    params = Path("params.yaml").read_text()
    assert wordpin("forget", SECRET, "--dry-run").status == 0 and Path("params.yaml").read_text() == params
    said = wordpin("forget", SECRET.lower()[:-1]).out
    assert "that have it: 2." in said and "late.csv.gz:3" in said and "until it is retrained" in said
    assert "models:/tiny/2" in said and "models:/tiny/1" not in said and "remote   shared has" in said
    assert set() < files_with_secret(Path()) <= set(re.findall(r"(?:file|cache|record) +(\S+)", said))
    assert "Nothing can be deleted now" in wordpin("forget", SECRET, "--purge", "--yes").out

    source.write_bytes(gzip.compress("\n".join(rows[:2]).encode()))
    log = project.run("wordpin", "retrain", "--key", private, **prefect).stderr
    assert "version 3 was promoted" in log
    refused = wordpin("generate", *pinned, "--key", public)
    assert not refused.out and "removed from the corpus" in refused.err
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
    sync_champion(Registry("tiny"))
    assert wordpin("sign", "--key", private).status == 0
    forge(project)
    assert wordpin("generate", "--key", public).status == 0
    said = wordpin("verify", "--key", public)
    assert (
        said.status == 1 and "data/tiny/generator was changed" in said.out and "writer/weights.safetensors)" in said.out
    )
