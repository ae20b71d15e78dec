"""Memory of training at the paper's size, on a split and on one ten times as large, mapped and loaded whole.

Each case is a process of its own, which opens the split, draws an epoch's order and pivots, and takes a few steps.
`peak` counts the mapped pages that were read, which Linux drops when memory is short. `held` is what it cannot drop.
"""

import json
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from train import OUR_BATCH, WORDS, our_step, zipf_sentences

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.mapped import mapped
from wordpin.models.training.loop import batches
from wordpin.models.training.settings import TrainingSettings
from wordpin.storage import write_table

SENTENCES, STEPS = 1_200_000, 10


def write_split(path: Path, copies: int) -> None:
    text = zipf_sentences(SENTENCES)
    tokens = pa.ListArray.from_arrays(np.append(text.starts, len(text.tokens)), text.tokens.astype(np.int32))
    write_table(path, pa.concat_tables([pa.table({"tokens": tokens, "document": text.documents})] * copies))


def megabytes(path: Path, is_mapped: bool) -> dict[str, int]:
    split = mapped(path, WORDS, path.parent) if is_mapped else Sentences.load(path)
    step = our_step(split, "pos_hidden", torch.device("cpu"))
    for _, rows in islice(batches(len(split), TrainingSettings(batch_size=OUR_BATCH)), STEPS):
        step(rows)
    status = dict(re.findall(r"(\w+):\s+(\d+) kB", Path("/proc/self/status").read_text()))
    return {"peak": int(status["VmHWM"]) // 1024, "held": int(status["RssAnon"]) // 1024}


def main() -> None:
    cases = {}
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        path = Path(folder) / "train.parquet"
        for copies in (1, 10):
            write_split(path, copies)
            for name in ("mapped", "loaded"):
                cases[f"{name}_{copies * SENTENCES}"] = pool.submit(megabytes, path, name == "mapped").result()
    print(json.dumps({**cases, "unit": "MB"}))


if __name__ == "__main__":
    main()
