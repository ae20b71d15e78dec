"""One run of `wordpin generate`: its requests are answered together, and written out in their order."""

import csv
import itertools
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from wordpin.console import progress_bar, say
from wordpin.corpus.former_reading import former_pin
from wordpin.corpus.word_lists import Entry
from wordpin.data_sets.cluster import Cluster
from wordpin.data_sets.requests import DataSet
from wordpin.data_sets.selection import Selection
from wordpin.data_sets.table import Columns, Row, model_of, write_parquet
from wordpin.errors import UserError
from wordpin.generator.receipts import ListsOnce
from wordpin.generator.request import Request
from wordpin.generator.service import Service
from wordpin.lineage.manifest import digest_of
from wordpin.serving import rivals
from wordpin.serving.exercise import Group
from wordpin.serving.exports import byte_order_mark, lines_of, whole_file
from wordpin.serving.output import Output, opened
from wordpin.storage import write_bytes

PATIENCE = 50  # turns in a row that add nothing to a data set
UNFIT = "The sentences were repeats, or too doubtful in their sense or their labels."
SENTENCES_A_ROW = 5  # about. Workers are asked for so many at once, or they would idle towards the end
WHOLE_FILES = ("cloze", "anki")
LOGGED_EVERY_SECONDS = 60


class Asked(NamedTuple):
    request: Request
    where: str = ""  # its place in a list, for messages
    entry: Entry | None = None  # if it is a line of a word list

    def formerly(self) -> Request:
        """As release 0.2.0 read it, which knew no parts of speech and little notation."""
        values = {key: value for key, value in self.request.values.items() if key not in ("pos", "gaps")}
        if self.entry:
            with suppress(UserError):  # it refused such a line
                own = Request.of({"words": former_pin(self.entry.typed)}).values["words"]
                values["words"] = values["words"][: -len(self.entry.reading.pins)] + own
        return replace(self.request, values=values)

    def group(self, rows: list[Row]) -> Group:
        words = [text for text, _ in self.request.values.get("words", ())]
        if not self.entry:
            return Group(self.request.heading, rows, words)
        of_flags = [word.replace("|", "/") for word in words[: -len(self.entry.reading.pins)]]
        heading, name = (", ".join([*of_flags, own]) for own in (self.entry.reading.heading, self.entry.name))
        return Group(heading, rows, words, self.entry.hint, name)


@dataclass(frozen=True)
class Job:
    service: Service
    requests: list[Asked]
    data_set: DataSet | None
    total: int | None  # of a data set's sentences
    cluster: Cluster | None = None
    title: str = ""

    def run(self, form: str, path: Path | None) -> int:
        """Returns the exit status."""
        if form in WHOLE_FILES:
            return self._write_whole(form, path)
        job, former = (self._digest(form), self._digest(form, as_formerly=True)) if path else ("", "")
        spool = path.with_name(f"{path.name}.rows") if path and form == "parquet" else None
        with opened(path, job, former, spool) as output:
            columns = self._columns(path if form == "csv" and output.requests else None)
            lines = lines_of(form, columns, ListsOnce(output.is_new))
            assert lines
            if not output.requests:
                output.write((byte_order_mark(form) if path else "") + lines.opening)
            for group in self._groups(output):
                output.finish_request(lines.of_group(group), len(group.rows))
            if path and spool:
                output.save()
                write_parquet(path, spool, columns)
        if spool:
            spool.unlink()
        return output.status

    @property
    def _attributes(self) -> list[str]:
        return list(self.service.writer.scope.attributes)

    @property
    def _answerer(self) -> Service | Cluster:
        return self.cluster or self.service

    def _columns(self, begun: Path | None) -> Columns:
        """A CSV file that release 0.2.0 began keeps the columns of its header."""
        columns, released = (Columns(self._attributes, of_data_set) for of_data_set in (bool(self.data_set), False))
        if not begun:
            return columns
        with begun.open(encoding="utf-8-sig", newline="") as file:
            return columns if len(next(csv.reader(file))) == len(columns.types) else released

    def _write_whole(self, form: str, path: Path | None) -> int:
        with opened(None, "") as output:
            groups = self._collected(output, chooses=form == "cloze")
            content = whole_file(form, groups, self._attributes, self.title, path.stem if path else "wordpin")
        write_bytes(path, content) if path else sys.stdout.buffer.write(content)
        return output.status

    def _collected(self, output: Output, chooses: bool) -> Iterator[Group]:
        for group in self._groups(output, chooses):
            output.finish_request("", len(group.rows))
            yield group

    def _groups(self, output: Output, chooses: bool = False) -> Iterator[Group]:
        size, logged = self.total or len(self.requests), time.monotonic()
        with progress_bar(shown=size > 1, beside_results=True) as bar:
            task = bar.add_task(unit := "sentences" if self.total else "requests", total=size)
            groups = self._of_data_set(self.data_set, output) if self.data_set else self._of_requests(output, chooses)
            for group in groups:
                yield group
                bar.update(task, completed=(done := output.sentences if self.total else output.requests))
                if bar.disable and time.monotonic() - logged > LOGGED_EVERY_SECONDS:
                    say(f"{done:,} of {size:,} {unit}")
                    logged = time.monotonic()

    def _of_requests(self, output: Output, chooses: bool) -> Iterator[Group]:
        """With `chooses`, more sentences are written, and those whose gap has one answer are kept."""
        left, critic = self.requests[output.requests :], self.service.critic
        pins = {each.group([]).words[0] for each in left if each.request.values.get("words")} if chooses else set()
        spare = rivals.SPARE if critic and len(pins) > 1 else 0
        answers = self._answerer.answers(replace(each.request, n=each.request.n + spare) for each in left)
        for asked, answer in zip(left, answers, strict=True):
            rows, others = list(map(vars, answer.sentences)), sorted(pins.difference(asked.group([]).words))
            kept = rivals.clearest_first(rows, others, critic)[: asked.request.n]
            if warning := answer._replace(sentences=[answer.sentences[at] for at in kept]).warning:
                say(f"wordpin: {asked.where}{warning}")
            if answer.shortfall and len(kept) < asked.request.n:
                shortfall = answer.shortfall.replace(f" of {asked.request.n + spare} ", f" of {asked.request.n} ", 1)
                say(f"wordpin: {asked.where}{shortfall}")
                output.status = max(output.status, answer.refusal.exit_status if answer.refusal else 1)
            yield asked.group([rows[at] for at in kept])

    def _of_data_set(self, data_set: DataSet, output: Output) -> Iterator[Group]:
        """A group for each turn."""
        total, idle, selection = self.total or 0, 0, Selection(data_set, output.counts, output.is_new)
        if not selection.turns:  # release 0.2.0 counted only requests, of which a turn has one for each value
            output.counts["turns"] = output.requests // max(len(data_set.values), 1)
        while output.sentences < total:
            # Requests are read ahead of their answers, so the turns are needed twice.
            wanted = (total - output.sentences) * (SENTENCES_A_ROW if self.cluster else 1)
            turns, asked = itertools.tee(self._enough(data_set, selection.turns, wanted))
            with closing(self._answerer.answers(itertools.chain.from_iterable(asked))) as answers:
                for turn in turns:
                    own = list(itertools.islice(answers, len(turn)))
                    rows = list(map(vars, selection.rows(turn, own, total - output.sentences)))
                    yield Group(turn[0].heading, [row | {"model": model_of(row)} for row in rows])
                    if output.sentences >= total:
                        break
                    idle = 0 if rows else idle + 1
                    cause = next(filter(None, (answer.shortfall for answer in own)), UNFIT)
                    if not rows and selection.turns <= len(data_set.listed):
                        say(f"wordpin: No row for {turn[0].heading!r} so far. {cause}")
                    if idle >= PATIENCE:
                        found = f"Found {output.sentences:,} sentences, and then no new one for {idle} words."
                        say(f"wordpin: {found} {cause}")
                        output.status = 1
                        return
        for warning in selection.warnings():
            say(f"wordpin: {warning}")

    @staticmethod
    def _enough(data_set: DataSet, first: int, missing: int) -> Iterator[list[Request]]:
        """The next turns, as many as ask for so many sentences."""
        for turn in map(data_set.turn, itertools.count(first)):
            yield turn
            if (missing := missing - sum(request.n for request in turn)) <= 0:
                return

    def _digest(self, form: str, as_formerly: bool = False) -> str:
        requests = (each.formerly() if as_formerly else each.request for each in self.requests)
        asked = [digest_of([request.values, request.n, request.seed]) for request in requests]
        return digest_of(
            [
                self.service.digest,
                self.service.reranker_facts,
                form,
                self.total,
                self.data_set and self.data_set.attribute,
                asked,
            ]
        )
