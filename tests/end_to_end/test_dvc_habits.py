"""Ways of using DVC beyond `dvc repro`."""

import shutil

from tests.end_to_end.project import served
from wordpin.pipeline.flows.push import push_versions
from wordpin.pipeline.tracking.registry import Registry


def test_an_experiment_is_neither_registered_nor_served_until_it_is_kept_also_with_a_linked_cache(project, wordpin):
    first = project.digest
    project.run("dvc", "config", "cache.type", "symlink")
    project.run("dvc", "exp", "run", "--set-param", "corpora.tiny.generator.writing.drafts=25", "register@tiny")
    assert (served(wordpin), len(Registry("tiny").versions())) == (first, 1) and project.digest != first
    assert (project.folder / "data/tiny/generator/manifest.json").is_symlink()
    assert project.repro("register@tiny") == {"plan", "register@tiny"}
    assert served(wordpin) == served(wordpin, "--model", "models:/tiny/2") == project.digest


def test_a_new_address_of_the_remote_gets_the_data_and_a_gap_is_not_called_pushed(project, tmp_path, capsys):
    registry = Registry("tiny")

    def push_to(name):
        project.run("dvc", "remote", "add", "--default", "--force", "shared", str(tmp_path / name))
        push_versions(registry)
        return registry.aliased().tags["pushed_to"], {path.name for path in tmp_path.glob(f"{name}/files/md5/*/*")}

    (old, sent), (new, sent_again) = push_to("old"), push_to("new")
    assert old != new and sent == sent_again != set()

    shutil.rmtree(".dvc/cache/files")
    assert push_to("third")[0] == new
    assert "version 1 cannot be restored" in capsys.readouterr().err
