"""What `wordpin serve` gives many clients, against what it gives one.

    python benchmarks/serve.py BUNDLE

Each call asks for five sentences with one word, and a client that is turned away waits as long as it is told.
The phases are one client, 32 clients, ten changes of champion under four clients, and 32 clients at a time limit of
8 seconds, which is past the server's capacity. Afterwards Python answers some of the requests, to check the sentences.
"""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from generate import WORDPIN, words_of

from wordpin import Generator
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CHAMPIONS
from wordpin.storage import atomically

CLIENTS, SHORT_LIMIT, SWAPS, CHECKED = 32, 8, 10, 24
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Call(NamedTuple):
    request: dict[str, Any]
    status: int
    seconds: float
    texts: list[str]


class Server(NamedTuple):
    address: str
    process: psutil.Process
    champion: Path
    words: list[str]

    def call(self, number: int) -> Call:
        request, started = {"words": self.words[number % len(self.words)], "seed": number}, time.perf_counter()
        body = json.dumps({"requests": [request]}).encode()
        message = urllib.request.Request(f"{self.address}/v1/generate", body, {"Content-Type": "application/json"})
        try:
            with OPENER.open(message) as reply:
                texts = [sentence["text"] for sentence in json.load(reply)["results"][0]["sentences"]]
            return Call(request, 200, time.perf_counter() - started, texts)
        except urllib.error.HTTPError as error:
            refused = Call(request, error.code, time.perf_counter() - started, [])
            time.sleep(int(error.headers.get("Retry-After", 1)))
            return refused

    def load(self, clients: int, meanwhile: Callable[[], object]) -> tuple[list[Call], dict[str, Any]]:
        """The rate counts every call that was begun, and the time until the last has its answer."""
        numbers, stopped, started, ends = itertools.count(), threading.Event(), time.perf_counter(), list[float]()

        def client(_: int) -> list[Call]:
            calls = []
            while not stopped.is_set():
                calls.append(self.call(next(numbers)))
                if calls[-1].status == 200:
                    ends.append(time.perf_counter())
            return calls

        with ThreadPoolExecutor(clients) as pool:
            results = pool.map(client, range(clients))
            try:
                meanwhile()
            finally:
                stopped.set()
            calls = [call for own in results for call in own]
        answered = [call for call in calls if call.status == 200]
        median, slowest = np.percentile([call.seconds for call in answered], [50, 99]).round(1).tolist()
        return answered, {
            "rate": round(sum(len(call.texts) for call in calls) / (max(ends) - started), 2),
            "answered": len(answered),
            "short": sum(len(call.texts) < 5 for call in answered),
            "refused": {status: sum(call.status == status for call in calls) for status in (429, 503)},
            "failed": sum(call.status not in (200, 429, 503) for call in calls),
            "median_seconds": median,
            "p99_seconds": slowest,
        }

    def swap(self, bundle: Path, number: int) -> int:
        """To a copy with another digest. Returns the server's megabytes, once calls on the old model have ended."""
        with atomically(self.champion) as partial:
            manifest = Manifest.load(shutil.copytree(bundle, partial))
            stored = manifest.model_dump(exclude_unset=True)  # so that it keeps its format's version
            manifest = Manifest.model_validate(stored | {"parameters": manifest.parameters | {"copy": number}})
            manifest.save(partial)
        while json.load(OPENER.open(f"{self.address}/healthz"))["model"] != manifest.digest:
            time.sleep(0.2)
        time.sleep(5)
        return round(self.process.memory_info().rss / 1e6)


@contextmanager
def serving(bundle: Path, *flags: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(bundle, champion := Path(folder, CHAMPIONS, "corpus"))
        command = [*WORDPIN, "serve", "--port", "0", *flags]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(
                    found[0] for line in server.stderr or () if (found := re.search(r"http://[\d.:]+", line))
                )
                yield Server(address, psutil.Process(server.pid), champion, words_of(bundle))
            finally:
                server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundle", type=lambda name: Path(name).resolve())
    parser.add_argument("--seconds", type=float, default=30, help="of each phase (%(default)s)")
    arguments = parser.parse_args()
    found: dict[str, Any] = {}

    def wait() -> None:
        time.sleep(arguments.seconds)

    def swap() -> None:
        found["megabytes_after_swaps"] = [server.swap(arguments.bundle, number) for number in range(SWAPS)]

    with serving(arguments.bundle) as server:
        _, found["one"] = server.load(1, wait)
        crowded, found["many"] = server.load(CLIENTS, wait)
        found["megabytes_before_swaps"] = round(server.process.memory_info().rss / 1e6)
        _, found["swapping"] = server.load(4, swap)
    with serving(arguments.bundle, "--time-limit", str(SHORT_LIMIT)) as server:
        _, found["past_capacity"] = server.load(CLIENTS, wait)
    checked = crowded[:CHECKED]
    expected = Generator.load(arguments.bundle).answer(call.request for call in checked)
    found["same_as_python"] = [call.texts for call in checked] == [
        [s["text"] for s in e["sentences"]] for e in expected
    ]
    ours, baseline = found["many"]["rate"], found["one"]["rate"]
    print(
        json.dumps(
            {**found, "ours": ours, "baseline": baseline, "ratio": round(ours / baseline, 2), "unit": "sentences/s"}
        )
    )
    sys.exit(not found["same_as_python"] or any(found[phase]["failed"] for phase in ("one", "many", "swapping")))


if __name__ == "__main__":
    main()
