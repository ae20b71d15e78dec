"""A copy of this repository's pipeline and code, on a tiny corpus, run by the real DVC."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers import write_reviews
from wordpin.storage import sha256_of

ROOT = Path(__file__).parents[2]
COPIED = ["dvc.yaml", "stages", "src", ".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"]
PARAMS = """\
active: [tiny]
device: cpu
corpora:
  tiny:
    source: {path: reviews.csv}
    read:
      labels:
        sentiment: {column: label, values: {negative: [0], positive: [1]}}
    sentences: {max_tokens: 20}
    vocabulary: {min_count: 2}
    checks: {min_sentences: 500}
    coupled:
      model: {hidden_size: 24}
      training: {epochs: 4, batch_size: 32, learning_rate: 0.02}
      variants:
        pos: {training: {epochs: 4}}
      evaluation: {generated_sentences: 60, example_words: [music], example_positions: [2, 4]}
    gibbs:
      model: {hidden_size: 24}
      training: {epochs: 4, batch_size: 32, learning_rate: 0.02}
      discriminators: {model: {hidden_size: 16}, training: {epochs: 4, learning_rate: 0.02}}
      sampling: {length: 5, sweeps: 8, burn_in: 3, beam_size: 20, rejection_samples: 20}
      evaluation: {generated_sentences: 12, example_lengths: [5, 9]}
"""


class Project:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls, folder):
        (folder / ".dvc").mkdir(parents=True)
        for name in COPIED:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
        (folder / "params.yaml").write_text(PARAMS)
        write_reviews(folder / "reviews.csv")
        project = cls(folder)
        project.run("git", "init", "--quiet")
        project.commit()
        return project

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def run(self, *command, check=True, merged=False, **variables):
        environment = os.environ | variables
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment["PYTHONPATH"] = os.pathsep.join([str(self.folder / "src"), os.environ["PYTHONPATH"]])
        environment["DVC_SITE_CACHE_DIR"] = str(self.folder / ".dvc/tmp/site")
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
        errors = subprocess.STDOUT if merged else subprocess.PIPE
        result = subprocess.run(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
        )
        assert not check or result.returncode == 0, result.stdout[-3000:] + (result.stderr or "")[-3000:]
        return result

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "-c", "commit.gpgsign=false", "commit", "--quiet", "--message", "test")

    def repro(self, *targets):
        return stages_run(self.run("dvc", "repro", *targets))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))

    def json(self, name):
        return json.loads((self.folder / name).read_text())

    def hashes(self):
        files = [self.folder / "dvc.lock", *self.folder.glob("data/**/*"), *self.folder.glob("metrics/**/*")]
        return {file.relative_to(self.folder): sha256_of(file) for file in files if file.is_file()}


def stages_run(result):
    return set(re.findall(r"Running stage '(.+?)'", result.stdout))
