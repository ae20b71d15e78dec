"""Ways of using DVC beyond `dvc repro`."""

import shutil
from pathlib import Path

from tests.end_to_end.project import served
from tests.helpers import write_reviews
from tests.servers import running, wait_until
from wordpin.pipeline.flows.push import push_versions
from wordpin.pipeline.tracking.registry import Registry


def test_an_experiment_is_neither_registered_nor_served_until_it_is_kept_also_with_a_linked_cache(project, wordpin):
    first = project.digest
    project.run("dvc", "config", "cache.type", "symlink")
    project.run("dvc", "exp", "run", "--set-param", "corpora.tiny.generator.writing.drafts=25", "register@tiny")
    assert (served(wordpin), len(Registry("tiny").versions())) == (first, 1) and project.digest != first
    assert (project.folder / "data/tiny/generator/manifest.json").is_symlink()
    assert project.repro("--force", "--single-item", "register@tiny") == {"register@tiny"}
    assert served(wordpin) == served(wordpin, "--model", "models:/tiny/2") == project.digest


def test_a_new_address_of_the_remote_gets_the_data_and_a_gap_is_not_called_pushed(project, tmp_path, capsys):
    registry = Registry("tiny")

    def push_to(name):
        project.run("dvc", "remote", "add", "--default", "--force", "shared", str(tmp_path / name))
        push_versions(registry, with_source=False)
        return registry.aliased().tags["pushed_to"], {path.name for path in tmp_path.glob(f"{name}/files/md5/*/*")}

    (old, sent), (new, sent_again) = push_to("old"), push_to("new")
    assert old != new and sent == sent_again != set()

    shutil.rmtree(".dvc/cache/files")
    assert push_to("third")[0] == new
    assert "version 1 cannot be restored" in capsys.readouterr().err


def test_garbage_collection_keeps_each_version_until_its_pointer_is_removed(project, wordpin):
    write_reviews(project.folder / "corpus/more.csv", count=100, seed=1)
    project.repro("split")
    project.run("dvc", "gc", "--workspace", "--force")
    assert wordpin("verify", "models:/tiny@champion").status == 0

    [pointer] = Path("versions/tiny").glob("1-*.dvc")
    project.run("dvc", "remove", "--outs", str(pointer))
    project.run("dvc", "gc", "--workspace", "--force")
    assert "splits" in wordpin("verify", "models:/tiny@champion").out


def test_a_retraining_waits_for_a_running_repro(project, tmp_path):
    started, release, log = tmp_path / "started", tmp_path / "release", tmp_path / "log"
    hold = f"touch {started}; while [ ! -e {release} ]; do sleep 0.1; done"
    project.edit("dvc.yaml", "stages:\n", f"stages:\n  slow: {{cmd: '{hold}', deps: [data/.plan]}}\n")
    with running(["dvc", "repro", "slow"], tmp_path / "repro.log", project.folder, project.environment()) as repro:
        wait_until(started.exists, "the stage")
        with running(["wordpin", "retrain"], log, project.folder, project.environment()) as retraining:
            wait_until(lambda: "Waiting for another run" in log.read_text() or retraining.poll() is not None, "it")
            release.touch()
            assert (repro.wait(60), retraining.wait(120)) == (0, 0), log.read_text()
    assert "Waiting for another run" in log.read_text() and "nothing new" in log.read_text()


def test_the_empty_lock_file_that_a_kill_leaves_is_cleared(project):
    Path(".dvc/tmp/rwlock").write_text("")
    assert "nothing new" in project.run("wordpin", "retrain").stderr
    Path(".dvc/tmp/rwlock").write_text("")
    project.upgrade()
    assert project.repro() == set()
