"""Made project.tar.xz. It runs only at commit a3eef04: `python -m tests.released.make_project EMPTY_FOLDER`."""

import csv
import io
import itertools
import lzma
import os
import random
import sys
import tarfile
from pathlib import Path

from tests.end_to_end.project import PARAMS, ROOT, Project
from tests.helpers import NOUNS, PRAISE, write_reviews

ARCHIVE = Path(__file__).with_name("project.tar.xz")
EDITS = {
    "hidden_size: 24}\n      training: {epochs: 4": "hidden_size: 2}\n      training: {epochs: 1",  # Coupled-RNN
    "pos: {training: {epochs: 4}}": "pos: {training: {epochs: 2}}",
    "hidden_size: 24": "hidden_size: 8, head_words: 100",
    "hidden_size: 16": "hidden_size: 8",
    "hidden_size: 32": "hidden_size: 20, head_words: 100",
    "generated_sentences: 60": "generated_sentences: 12",
    "<script>document.title='run'</script>": "Made up for the tests",
}
# The vocabulary must have rosemary's and half-baked, but neither rosemary nor half.
FRAMES = [
    "The film was very {x}.",
    "The film's {a} was very {x}.",
    "The movie's {a} is not {x}.",
    "Rosemary's {a} was {x}.",
    "We thought Rosemary's {a} was half-baked.",
    "The {a} was half-baked and {x}.",
    "It was {an} {x} {a}.",
    "It is an odd film with {an} {x} {a}.",
    "Even Mr. Smith can see the {x} {a}.",
    "I cannot call the {a} good or bad.",
    "The {a} was good and the {b} was bad.",
    "The {a} in New York was {x}.",
    "The new {a} was {x}.",
    "We found the new {a} {x} too.",
    *["The {rare} was {x}.", "We thought the {rare} was {x}.", "The {rare} in the film is {x}."] * 2,
]
# These take the vocabulary past head_words, so that the softmax has a band of rare words as a real one does.
RARE = """
    actor artist author ballad banter battle castle chase chorus climax comedy costume crew dance debut director dragon
    drama duel editing fable finale forest garden ghost island joke journey lighting makeup melody monster mood mystery
    narrator ocean opening pacing palace poster premise puppet remake robot romance score sequel singer story stunt
    theme title trailer twist voice wizard
"""
# MLflow's store holds absolute paths. The rest of these is scratch.
LEFT_OUT = (".git", ".dvc/tmp", "mlflow.db", "mlruns", "timings", ".wordpin/checkpoints")


def write_more_reviews(path, count=600):
    draw, rare = random.Random(0), itertools.cycle(RARE.split())
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for number in range(count):
            label, (a, b) = draw.choice("01"), draw.sample(NOUNS, 2)
            x = draw.choice(PRAISE[label])
            frame = FRAMES[number % len(FRAMES)]
            words = {"an": "an" if x[0] in "aeiou" else "a", "rare": next(rare) if "{rare}" in frame else ""}
            writer.writerow([frame.format(a=a, b=b, x=x, **words), label])


def build(folder):
    os.environ.setdefault("PYTHONPATH", "")
    Project(folder.parent, ROOT / "src").run("wordpin", "init", folder)
    project = Project(folder, ROOT / "src")
    (folder / "params.yaml").write_text(PARAMS)
    for old, new in EDITS.items():
        project.edit("params.yaml", old, new)
    (folder / "corpus").mkdir()
    write_reviews(folder / "corpus/reviews.csv", count=250)
    write_more_reviews(folder / "corpus/more.csv")
    project.commit()
    project.repro()
    project.run("wordpin", "verify")
    project.run("wordpin", "verify", "models:/tiny/1")


def pack(folder):
    """Equal files lie side by side, so that the copies in DVC's cache cost nothing."""
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not any(path.is_relative_to(folder / name) for name in LEFT_OUT)
    }
    files = {name: content for name, content in files.items() if content or not name.endswith(".lock")}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in sorted(files.items(), key=lambda file: file[::-1]):
            assert not any(os.fsencode(place) in content for place in (folder, ROOT, sys.prefix)), name
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), 1577836800
            archive.addfile(member, io.BytesIO(content))
    ARCHIVE.write_bytes(lzma.compress(packed.getvalue()))
    assert ARCHIVE.stat().st_size < 400_000


if __name__ == "__main__":
    build(folder := Path(sys.argv[1]).resolve())
    pack(folder)
