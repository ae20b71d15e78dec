"""Leaves two data sets unfinished, as a kill would. Run it at commit b68365a, on the bundle of 0.1.0's project.

python make_unfinished.py BUNDLE unfinished.tar.xz
"""

import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

from wordpin.cli.main import main
from wordpin.serving import output

finish = output.Output.finish_request


def interrupted(self, text, sentences):
    if self.requests == 6:
        self.write(text[:9])
        raise KeyboardInterrupt
    finish(self, text, sentences)


if __name__ == "__main__":
    output.SAVED_EVERY_SECONDS, output.Output.finish_request = 0, interrupted
    with tempfile.TemporaryDirectory() as folder, tarfile.open(sys.argv[2], "w:xz") as archive:
        for name in ("set.csv", "set.jsonl"):
            with suppress(SystemExit):
                main(["generate", "--model", sys.argv[1], "--total", "60", "--output", f"{folder}/{name}"])
        for path in sorted(Path(folder).iterdir()):
            archive.add(path, path.name)
