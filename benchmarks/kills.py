"""Stops `wordpin retrain` again and again, and checks that the champion can be served after each stop.

    python benchmarks/kills.py PROJECT

PROJECT has a champion, and new data that will be promoted. It is copied twice and left as it is. One copy retrains
undisturbed. In the other, whole runs are killed at seeded random moments, and some meet a full disk. Swaps of the
champion take too little of a run for chance to find them, so further kills are aimed at those. Linux only.
"""

import argparse
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path

from wordpin import Generator
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CHAMPIONS, served_model
from wordpin.pipeline.flows.champion import choose_version, make_champion
from wordpin.pipeline.flows.server import prefect_server
from wordpin.pipeline.tracking.registry import Registry

RETRAIN = [sys.executable, "-c", "from wordpin.cli.main import main; raise SystemExit(main(['retrain']))"]
FULL_DISK_EVERY = 10


def served() -> str:
    """The digest of the model that writes a sentence now. Loading checks every file's hash."""
    [sentence] = Generator.load(served_model(None)).generate(n=1)
    return sentence.receipt["model"]


def stopped_run(seconds: float, file_limit: int | None) -> str:
    """A limit on the size of files stands in for a full disk."""
    limit = file_limit and partial(resource.setrlimit, resource.RLIMIT_FSIZE, (file_limit, file_limit))
    with subprocess.Popen(RETRAIN, stderr=subprocess.DEVNULL, start_new_session=True, preexec_fn=limit or None) as run:
        with suppress(subprocess.TimeoutExpired):
            status = run.wait(None if file_limit else seconds)
            return "ended first" if not status else "full disk" if file_limit else "failed"
        os.killpg(run.pid, signal.SIGKILL)
    return "killed in a run"


def stopped_swaps(corpus: str, seconds: float) -> str:
    """A child swaps the last two versions back and forth, and is killed `seconds` after its first swap."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        registry = Registry(corpus)
        while True:
            for version in registry.versions()[-2:]:
                make_champion(registry, version, None)
                os.write(writer, b".")
    os.read(reader, 1)
    time.sleep(seconds)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(reader)
    os.close(writer)
    return "killed in a swap"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--runs", type=int, default=60, help="whole runs to stop")
    parser.add_argument("--swaps", type=int, default=40, help="swaps to stop")
    parser.add_argument("--seconds", type=float, default=30, help="a run is killed within so many")
    arguments, draw, stops = parser.parse_args(), random.Random(0), Counter[str]()
    project, ends = arguments.project.resolve(), Counter[str]()
    with tempfile.TemporaryDirectory() as folder, chdir(folder), prefect_server():
        with chdir(shutil.copytree(project, "calm")):
            old = served()
            subprocess.run(RETRAIN, check=True)
            new, corpus = served(), served_model(None).name
        if old == new:
            sys.exit("The project has nothing to promote.")

        def check(stop: str) -> None:
            stops[stop] += 1
            print(stop, "serving", {old: "the old champion", new: "the new one"}[served()], flush=True)

        while stops["killed in a run"] + stops["full disk"] < arguments.runs:
            # Each copy is stopped until a run gets through.
            with chdir(shutil.copytree(project, f"stopped-{ends.total()}")):
                while served() != new and stops["killed in a run"] + stops["full disk"] < arguments.runs:
                    is_full = stops.total() % FULL_DISK_EVERY == FULL_DISK_EVERY // 2
                    check(stopped_run(draw.uniform(2, arguments.seconds), draw.randint(1000, 300_000) * is_full))
                subprocess.run(RETRAIN, check=True, stderr=subprocess.DEVNULL)
                ends[served()] += 1
        with chdir("calm"):
            for _ in range(arguments.swaps):
                check(stopped_swaps(corpus, draw.uniform(0, 0.5)))
            subprocess.run(RETRAIN, check=True)
            agree = choose_version(Registry(corpus), None).tags["digest"] == Manifest.load(CHAMPIONS / corpus).digest
    is_same = set(ends) == {new}
    print(json.dumps({**stops, "retrainings": ends.total(), "same_weights": is_same, "registry_agrees": agree}))
    sys.exit(not (is_same and agree and not stops["failed"]))


if __name__ == "__main__":
    main()
