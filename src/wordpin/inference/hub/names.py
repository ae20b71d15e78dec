"""Finds people's names with a pretrained named-entity recogniser. It is slow, so its answers are cached on disk."""

import re
import threading
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch

from wordpin.console import progress_bar
from wordpin.corpus.hashing import hash_texts
from wordpin.errors import UserError
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.hub.loading import load_model, load_tokenizer
from wordpin.storage import read_table, write_table

BATCH, LONGEST = 32, 256  # sentences, and subword tokens of each
PERSON = re.compile(r"(?i)(?:[BIESLU]-)?PER(?:SON)?")
# Common first words. A sentence that has no other capital is skipped, since it can hardly hold a name.
OPENERS = re.compile(
    r"^\W*(?:A|After|All|Also|An|And|As|At|But|Every\w*|For|Good|Great|He|However|If|In|It|Its|Just|My|No|Not|On|One"
    r"|Our|Overall|She|So|That|The|Their|Then|There|These|They|This|Very|We|What|When|While|You)\b|\bI\b"
)


class NameRecogniser:
    def __init__(self, files: ModelFiles, folder: Path | None = None) -> None:
        """`folder` caches earlier answers, keyed by the hashes of the sentences."""
        self._files, self._lock = files, threading.Lock()
        self._path = folder and folder / f"{min(files.weights.values())}.parquet"
        self._known: dict[int, bool] = {}
        if self._path and self._path.exists():
            table = read_table(self._path)
            self._known = dict(zip(table["key"].to_pylist(), table["has_name"].to_pylist(), strict=True))

    def __call__(self, texts: list[str]) -> list[bool]:
        keys = hash_texts(texts).tolist()
        with self._lock, progress_bar() as bar:
            unread = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
            waiting = sorted((key for key in unread if _may_name(unread[key])), key=lambda key: len(unread[key]))
            for first in bar.track(range(0, len(waiting), BATCH), description="looking for names"):
                batch = waiting[first : first + BATCH]
                self._known.update(zip(batch, self._read([unread[key] for key in batch]), strict=True))
            if waiting and self._path:
                columns = {"key": pa.array(list(self._known), pa.uint64()), "has_name": list(self._known.values())}
                write_table(self._path, pa.table(columns))
        return [self._known.get(key, False) for key in keys]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_tokenizer(self._files), load_model(self._files, "AutoModelForTokenClassification")

    @torch.inference_mode()
    def _read(self, texts: list[str]) -> list[bool]:
        tokenizer, model = self._loaded
        inputs = tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=LONGEST,
            return_special_tokens_mask=True,
            return_tensors="pt",
        )
        is_text = inputs.pop("special_tokens_mask") == 0
        if not (persons := [index for index, label in model.config.id2label.items() if PERSON.fullmatch(label)]):
            raise UserError(f"{self._files.name} has no label PER or PERSON, so it cannot find people's names.")
        is_person = torch.isin(model(**inputs).logits.argmax(2), torch.tensor(persons))
        return list((is_person & is_text).any(1).tolist())


def _may_name(text: str) -> bool:
    rest = OPENERS.sub("", text)
    return rest != rest.lower()
