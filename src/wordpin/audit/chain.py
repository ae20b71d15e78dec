"""Lists the stages that made an artifact and, in reverse, the models that learned from a file or a sentence."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from wordpin.corpus.prepare.exclusion import place_of
from wordpin.corpus.prepare.sentences import sentence_table
from wordpin.corpus.readers.archives import matches
from wordpin.corpus.readers.documents import Document
from wordpin.corpus.settings import SPLITS, SentenceSettings
from wordpin.errors import CheckError, UserError
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock
from wordpin.lineage.models import Model
from wordpin.storage import sha256_of

Node = dict[str, Any]


def chain_of(lock: Lock, cache: DvcCache, path: str, sources: dict[str, Any]) -> Node:
    """Describes the stages that made `path`, latest first. `sources` has each corpus's raw files."""
    if not (makers := lock.makers(path)):
        raise UserError(f"No stage in {lock.path.name} wrote {path}. Give a path under data/ or metrics/.")
    if broken := cache.broken_links(lock, lock.upstream(makers)):
        raise CheckError(f"{path} is older than the data now in {lock.path.name}: {broken[0]}. Run `dvc repro`.")
    stages = {}
    for name in reversed(lock.upstream(makers)):
        stage = lock.stages[name]
        stages[name] = {
            "command": stage.command,
            "inputs": [{"path": dep.path, "md5": dep.md5, "from": lock.makers(dep.path)} for dep in stage.deps],
            "outputs": [{"path": out.path, "md5": out.md5} for out in stage.outs],
        }
    used = {corpus: files for corpus, files in sources.items() if f"fetch@{corpus}" in stages}
    return {"artifact": path, "from": makers, "stages": stages, "sources": used}


def tree_lines(chain: Node) -> Iterator[str]:
    shown = {"plan"}  # every stage reads its plan

    def branch(name: str, indent: str) -> Iterator[str]:
        shown.add(name)
        inputs = [entry for entry in chain["stages"][name]["inputs"] if set(entry["from"]) - {"plan"}]
        lines = [(f"{e['path']}  {e['md5'][:8]}  from {maker}", maker) for e in inputs for maker in e["from"]]
        if source := chain["sources"].get(name.removeprefix("fetch@")):
            lines += [(f"{file}  sha256 {digest}", "") for file, digest in source["sha256"].items()]
        for number, (line, maker) in enumerate(lines, start=1):
            corner, bar = ("└─ ", "   ") if number == len(lines) else ("├─ ", "│  ")
            yield indent + corner + line + (" (above)" if maker in shown else "")
            if maker and maker not in shown:
                yield from branch(maker, indent + bar)

    for maker in chain["from"]:
        yield f"{chain['artifact']}  from {maker}"
        yield from branch(maker, "")


def uses_of_sentence(model: Model, text: str) -> list[Node]:
    """Finds where a model's splits hold a text, which may be several sentences.

    The text is read as the model's corpus was, so case and spacing do not matter.
    """
    settings = SentenceSettings(**model.manifest.parameters["sentences"])
    keys = sentence_table([Document("", 1, text, None, ())], [], settings, None, model.manifest.tokeniser.language)[
        "cased"
    ].str.to_lowercase()
    words = keys.str.strip_chars_end(" .!?").implode()  # people leave the full stop off
    wanted = pl.col("cased").str.to_lowercase().str.strip_chars_end(" .!?").is_in(words)
    learned, uses = _learned_ids(model), []
    for name in SPLITS:
        for row in _split(model, name).filter(wanted).collect().to_dicts():
            learned_by = None if learned is None else [part for part, ids in learned.items() if row["id"] in ids]
            uses.append(place_of(row) | {"split": name, "learned_by": learned_by if name == "train" else []})
    return uses


def uses_of_file(model: Model, name: str) -> list[Node]:
    """Counts the sentences that a model learned from a source file.

    A file on disk is matched by its content, whatever it was called then. Anything else is matched by name.
    """
    ids, learned = _learned_ids(model), pl.lit(None)
    if ids is not None:
        learned = pl.col("id").is_in(pl.concat(ids.values()).implode()).sum()
    by_file = _split(model, "train").group_by("file").agg(sentences=pl.len(), learned=learned)
    counts = by_file.sort("file").collect().to_dicts()
    digest = sha256_of(Path(name)) if Path(name).is_file() else None
    sources: dict[str, str] = model.manifest.sources.sha256
    found = []
    for row in counts:
        source = next(source for source in sources if f"{row['file']}/".startswith(f"{source}/"))
        is_named = (
            matches(row["file"], name) or matches(source, name) or f"/{Path(name).as_posix()}".endswith(f"/{source}")
        )
        if sources[source] == digest or is_named:
            found.append(
                row | {"sha256": sources[source], "same_content": sources[source] == digest if digest else None}
            )
    return found


def _learned_ids(model: Model) -> dict[str, pl.Series] | None:
    if (learned := model.learned()) is None:
        return None
    ids = pl.read_parquet(model.file("encoded/train.parquet"), columns=["id"], glob=False)["id"]
    return {part: ids.filter(rows) for part, rows in learned.items()}


def _split(model: Model, name: str) -> pl.LazyFrame:
    return pl.scan_parquet(model.file(f"splits/{name}.parquet"), glob=False)
