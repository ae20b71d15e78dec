"""The share of a whole run that is not the stages' own work: process starts, imports, tracking and DVC.

It reruns every stage of the project in this folder. A training stage's work is its training loop alone, and
registering is all tracking, so the share is an upper bound.
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from wordpin.storage import read_json

TIMINGS = Path("timings")


def work_of(path: Path) -> float:
    timings = read_json(path)
    if "training" in timings:
        return sum(model["seconds"] for model in timings["training"].values())
    return 0 if path.stem == "register" else timings["seconds"]


def main() -> None:
    shutil.rmtree(TIMINGS, ignore_errors=True)
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "dvc", "repro", "--force"], stdout=sys.stderr, check=True)
    total = time.perf_counter() - started
    work = sum(map(work_of, TIMINGS.glob("*/*.json")))
    print(json.dumps({"seconds": round(total), "work": round(work), "overhead": round(1 - work / total, 3)}))


if __name__ == "__main__":
    main()
