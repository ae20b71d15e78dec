"""A project made by `wordpin init`, on a tiny corpus, run by the real DVC."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers import SEED, write_reviews
from wordpin.storage import sha256_of

ROOT = Path(__file__).parents[2]
PLANTED = "The villain was <script>document.title='run'</script> and warm."
PARAMS = """\
active: [tiny]
device: cpu
critic: false
machine: {cores: 2, retries: 1, retry_seconds: 0}
corpora:
  tiny:
    source: {path: corpus, credit: "<script>document.title='run'</script>"}
    exclude: []
    read:
      labels:
        sentiment: {column: label, values: {negative: [0], positive: [1]}}
    sentences: {max_tokens: 20}
    vocabulary: {min_count: 2}
    checks: {min_sentences: 500}
    coupled:
      model: {hidden_size: 24}
      training: {epochs: 4, batch_size: 32, learning_rate: 0.02, checks_per_epoch: 1}
      variants:
        pos: {training: {epochs: 4}}
      evaluation: {generated_sentences: 60, example_words: [music], example_positions: [2, 4]}
    gibbs:
      model: {hidden_size: 24}
      training: {epochs: 3, batch_size: 32, learning_rate: 0.02}
      discriminators: {model: {hidden_size: 16}, training: {epochs: 3, learning_rate: 0.02}}
      sampling: {length: 5, sweeps: 8, burn_in: 3, beam_size: 20, rejection_samples: 20}
      evaluation: {generated_sentences: 12, example_lengths: [5, 9]}
    generator:
      writer: gru
      model: {hidden_size: 32, dropout: 0.1}
      training: {epochs: 3, batch_size: 32, learning_rate: 0.02}
      writing: {drafts: 24, temperature: 1, min_p: 0.002}
      evaluation: {words: 4, sentences: 3}
    retraining:
      studies: false
      gate: {min_sentences: 20, requests: 12, max_variety_loss: 1}  # seven frames make variety a matter of chance
"""


class Project:
    def __init__(self, folder, package=ROOT / "src"):
        """It runs the wordpin that is in the folder `package`."""
        self.folder, self.package = folder, package

    @classmethod
    def create(cls, folder, package=ROOT / "src"):
        Project(folder.parent, package).run("wordpin", "init", folder, "--writer", "gru")
        (folder / "params.yaml").write_text(PARAMS)
        (folder / "corpus").mkdir()
        write_reviews(folder / "corpus/reviews.csv", seed=2 * SEED)  # tests add text of seed 1
        (folder / "corpus/planted.csv").write_text(f"text,label\nThe plot was dull.,0\n{PLANTED},1\n")
        project = cls(folder, package)
        project.upgrade()
        project.commit()
        return project

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns("site")))

    def take_own_source(self):
        """Gives it a copy of wordpin's source to edit, as in a checkout."""
        self.package = shutil.copytree(ROOT / "src", self.folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
        (self.folder / "stages/.origin.json").unlink()
        self.upgrade()
        assert self.repro() == {"plan"}

    def environment(self, **variables):
        environment = os.environ | variables
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment["PYTHONPATH"] = os.pathsep.join([str(self.package), os.environ["PYTHONPATH"]])
        environment["DVC_SITE_CACHE_DIR"] = str(self.folder / ".dvc/tmp/site")
        for role in ("AUTHOR", "COMMITTER"):  # the same for every project, so that equal ones have one commit
            who = {"NAME": "test", "EMAIL": "test@example.invalid", "DATE": "1577836800 +0000"}
            environment |= {f"GIT_{role}_{key}": value for key, value in who.items()}
        return environment

    def run(self, *command, check=True, merged=False, **variables):
        errors, environment = subprocess.STDOUT if merged else subprocess.PIPE, self.environment(**variables)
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

    def upgrade(self):
        return self.run("wordpin", "upgrade").stdout

    def stale(self):
        """Returns the stages that `dvc status` names."""
        return set(json.loads(self.run("dvc", "status", "--json").stdout))

    def changes(self):
        """Returns the paths that `git status` names."""
        return {line[3:] for line in self.run("git", "status", "--porcelain", "-uall").stdout.splitlines()}

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))

    def json(self, name):
        return json.loads((self.folder / name).read_text())

    def hashes(self):
        files = [*self.folder.glob("data/**/*"), *self.folder.glob("metrics/**/*")]
        return {file.relative_to(self.folder).as_posix(): sha256_of(file) for file in files if file.is_file()}

    @property
    def digest(self):
        return self.json("data/tiny/generator/manifest.json")["digest"]


def served(wordpin, *flags):
    return wordpin("generate", "--json", "-n", "1", *flags).rows[0]["receipt"]["model"]


def stages_run(result):
    return set(re.findall(r"Running stage '(.+?)'", result.stdout))
