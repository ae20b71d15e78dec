"""16 clients call `wordpin serve` for a minute, and the champion changes halfway.

    python benchmarks/serve.py OLD_BUNDLE NEW_BUNDLE

Each call asks for three sentences with one word. Afterwards `wordpin generate` answers the same requests with the same
models. That checks the server's sentences, and is the baseline: one process, with no HTTP and no waiting.
"""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.paths import CHAMPIONS
from wordpin.storage import atomically

WORDPIN = [sys.executable, "-c", "from wordpin.cli.main import main; raise SystemExit(main())"]
WORDS = slice(200, 1200)  # by frequency


class Call(NamedTuple):
    request: dict[str, Any]
    seconds: float
    sentences: list[dict[str, Any]] | None  # None for a failure


def called(address: str, request: dict[str, Any]) -> Call:
    body, started = json.dumps({"requests": [request]}).encode(), time.perf_counter()
    try:
        message = urllib.request.Request(f"{address}/v1/generate", body, {"Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(message) as reply:
            sentences = json.load(reply)["results"][0]["sentences"]
    except OSError:
        sentences = None
    return Call(request, time.perf_counter() - started, sentences)


def by_command(bundle: Path, calls: list[Call]) -> tuple[list[list[str]], float]:
    lines, started = "\n".join(json.dumps(call.request) for call in calls), time.perf_counter()
    command = [*WORDPIN, "generate", "--model", str(bundle), "--requests", "-"]
    output = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True).stdout
    return [block.splitlines() for block in output.split("\n\n")[:-1]], time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundles", type=lambda name: Path(name).resolve(), nargs=2)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    arguments, numbers = parser.parse_args(), itertools.count()
    old, new = (Vocabulary.load(bundle / "vocabulary.parquet") for bundle in arguments.bundles)
    words = [word for word in old.words[WORDS] if word.isalpha() and word in new.ids]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(arguments.bundles[0], champion := Path(folder, CHAMPIONS, "corpus"))
        with subprocess.Popen(
            [*WORDPIN, "serve", "--port", "0"], cwd=folder, stderr=subprocess.PIPE, text=True
        ) as server:
            address = next(found[0] for line in server.stderr or () if (found := re.search(r"http://[\d.:]+", line)))
            started = time.perf_counter()

            def client(_: int) -> list[Call]:
                going = itertools.takewhile(lambda _: time.perf_counter() < started + arguments.seconds, numbers)
                return [called(address, {"words": words[n % len(words)], "n": 3, "seed": n}) for n in going]

            with ThreadPoolExecutor(arguments.clients) as pool:
                results = pool.map(client, range(arguments.clients))
                time.sleep(arguments.seconds / 2)
                with atomically(champion) as partial:
                    shutil.copytree(arguments.bundles[1], partial)
                calls = [call for own in results for call in own]
            elapsed = time.perf_counter() - started
            server.terminate()
    answered: list[int] = []
    same, spent = 0, 0.0
    for bundle in arguments.bundles:
        digest = json.loads((bundle / "manifest.json").read_bytes())["digest"]
        own = [call for call in calls if call.sentences and call.sentences[0]["receipt"]["model"] == digest]
        expected, seconds = by_command(bundle, own) if own else ([], 0)
        same += sum(
            [s["text"] for s in call.sentences or ()] == texts for call, texts in zip(own, expected, strict=True)
        )
        answered, spent = [*answered, len(own)], spent + seconds
    median, slowest = np.percentile([call.seconds for call in calls], [50, 99]).round(2).tolist()
    ours, baseline = sum(answered) / elapsed, sum(answered) / spent
    counts = {"calls": len(calls), "failed": sum(call.sentences is None for call in calls), "by_model": answered}
    rates = {
        "ours": round(ours, 2),
        "baseline": round(baseline, 2),
        "ratio": round(ours / baseline, 2),
        "unit": "calls/s",
    }
    print(json.dumps({**counts, "same_as_command": same, "median_seconds": median, "p99_seconds": slowest, **rates}))
    sys.exit(same != len(calls) or not all(answered))


if __name__ == "__main__":
    main()
