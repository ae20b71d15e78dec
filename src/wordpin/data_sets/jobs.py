"""Runs one `wordpin generate` command: answers its requests in batches, and writes the results in their order."""

import itertools
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from wordpin.console import progress_bar, say
from wordpin.data_sets.cluster import Cluster
from wordpin.data_sets.formats import byte_order_mark, lines_of, whole_file
from wordpin.data_sets.output import ResumableOutput, destination, opened
from wordpin.data_sets.requests import DataSet
from wordpin.data_sets.selection import Selection
from wordpin.data_sets.table import Columns, model_of, write_parquet
from wordpin.generation.receipts import RULES_VERSION, ListsOnce
from wordpin.generation.request import Request
from wordpin.generation.sentence import Row
from wordpin.generation.service import Service
from wordpin.lineage.manifest import digest_of
from wordpin.storage import write_bytes
from wordpin.worksheets import distractors
from wordpin.worksheets.exercise import WordGroup
from wordpin.worksheets.word_lists import Entry

REJECTED_MESSAGE = "The sentences were repeats, or too doubtful in their sense or their labels."
WHOLE_FILES = ("cloze", "anki")
LOGGED_EVERY_SECONDS = 60


class ListedRequest(NamedTuple):
    """A request, with where it came from."""

    request: Request
    where: str = ""  # its place in a list, for messages
    entry: Entry | None = None  # if it is a line of a word list

    def group(self, rows: list[Row]) -> WordGroup:
        """Returns the request's sentences under their heading."""
        words = [text for text, _ in self.request.values.get("words", ())]
        if not self.entry:
            return WordGroup(self.request.heading, rows, words)
        flag_words = [word.replace("|", "/") for word in words[: -len(self.entry.reading.pins)]]
        heading, name = (", ".join([*flag_words, own]) for own in (self.entry.reading.heading, self.entry.name))
        return WordGroup(heading, rows, words, self.entry.hint, name)


@dataclass(frozen=True)
class GenerateJob:
    """One run of `wordpin generate`. It answers a list of requests or, given `data_set`, writes that."""

    service: Service
    requests: list[ListedRequest]
    data_set: DataSet | None
    cluster: Cluster | None = None
    title: str = ""

    def run(self, form: str, path: Path | None, status: int = 0) -> int:
        """Writes the sentences to `path` or to standard output. Returns the exit status, which is at least `status`."""
        if form in WHOLE_FILES:
            return self._write_whole(form, path, status)
        has_hints = (
            form == "csv" and not self.data_set and any(each.entry and each.entry.hint for each in self.requests)
        )
        columns = Columns(self._attributes, bool(self.data_set), has_hints)
        with opened(path, self._digest(form) if path else "", is_converted=form == "parquet") as output:
            lines = lines_of(form, columns, ListsOnce(output.is_new))
            assert lines
            if not output.requests:
                output.write((byte_order_mark(form) if path else "") + lines.opening)
            for group in self._groups(output):
                output.finish_request(lines.of_group(group), len(group.rows))
            status = max(status, output.status)
            output.save()
            if path and output.spool and form == "parquet":
                requests = Selection(self.data_set, output.counts, output).requests() if self.data_set else {}
                write_parquet(destination(path, is_whole=not status), output.spool, columns, requests)
            elif path and output.spool:
                output.spool.replace(destination(path, is_whole=not status))
        return status

    @property
    def total(self) -> int | None:
        return self.data_set.quotas.total if self.data_set else None

    @property
    def _attributes(self) -> list[str]:
        return list(self.service.writer.info.attributes)

    @property
    def _answerer(self) -> Service | Cluster:
        return self.cluster or self.service

    def _write_whole(self, form: str, path: Path | None, status: int) -> int:
        # Anki identifies an untitled deck by this name: the file's, or a hash of the words if there is no file.
        name = path.stem if path else f"wordpin-{digest_of([each.request.heading for each in self.requests]):.8}"
        with opened(None, "") as output:
            groups = self._collected(output, for_cloze=form == "cloze")
            content = whole_file(form, groups, self._attributes, self.title, name)
        status = max(status, output.status)
        if path:
            write_bytes(destination(path, is_whole=not status), content)
        else:
            sys.stdout.buffer.write(content)
        return status

    def _collected(self, output: ResumableOutput, for_cloze: bool) -> Iterator[WordGroup]:
        for group in self._groups(output, for_cloze):
            output.finish_request("", len(group.rows))
            yield group

    def _groups(self, output: ResumableOutput, for_cloze: bool = False) -> Iterator[WordGroup]:
        """Yields the groups of sentences that `output` still lacks, and shows the progress."""
        size, logged = self.total or len(self.requests), time.monotonic()
        with progress_bar(shown=size > 1, beside_results=True) as bar:
            task = bar.add_task(unit := "sentences" if self.total else "requests", total=size)
            groups = (
                self._data_set_groups(self.data_set, output)
                if self.data_set
                else self._request_groups(output, for_cloze)
            )
            for group in groups:
                yield group
                bar.update(task, completed=(done := output.sentences if self.total else output.requests))
                if bar.disable and time.monotonic() - logged > LOGGED_EVERY_SECONDS:
                    say(f"{done:,} of {size:,} {unit}")
                    logged = time.monotonic()

    def _request_groups(self, output: ResumableOutput, for_cloze: bool) -> Iterator[WordGroup]:
        """Yields a group for each remaining request, and reports shortfalls.

        With `for_cloze` it asks for spare sentences, and keeps those whose gap the other words fit least.
        """
        remaining, critic = self.requests[output.requests :], self.service.critic
        pins = (
            {each.group([]).words[0] for each in remaining if each.request.values.get("words")} if for_cloze else set()
        )
        spare = distractors.SPARE if critic and len(pins) > 1 else 0
        answers = self._answerer.answers(replace(each.request, n=each.request.n + spare) for each in remaining)
        for asked, answer in zip(remaining, answers, strict=True):
            rows, others = list(map(vars, answer.sentences)), sorted(pins.difference(asked.group([]).words))
            kept = distractors.clearest_first(rows, others, critic)[: asked.request.n]
            if warning := answer._replace(sentences=[answer.sentences[at] for at in kept]).warning:
                say(f"wordpin: {asked.where}{warning}")
            if answer.shortfall and len(kept) < asked.request.n:
                shortfall = answer.shortfall.replace(f" of {asked.request.n + spare} ", f" of {asked.request.n} ", 1)
                say(f"wordpin: {asked.where}{shortfall}")
                output.status = max(output.status, answer.refusal.exit_status if answer.refusal else 1)
            yield asked.group([rows[at] for at in kept])

    def _data_set_groups(self, data_set: DataSet, output: ResumableOutput) -> Iterator[WordGroup]:
        """Yields the selected rows of each turn, until the data set is full or stops growing."""
        total, selection, cause = data_set.quotas.total, Selection(data_set, output.counts, output), REJECTED_MESSAGE
        while output.sentences < total and not selection.is_stuck and (planned := selection.next_pass()):
            turns, asked = itertools.tee(planned)  # requests are read ahead of their answers
            with closing(self._answerer.answers(request for turn in asked for _, request in turn)) as answers:
                for turn in turns:
                    own, heading = list(itertools.islice(answers, len(turn))), turn[0][1].heading
                    rows = list(map(vars, selection.rows(turn, own, total - output.sentences)))
                    yield WordGroup(heading, [row | {"model": model_of(row)} for row in rows])
                    if not rows:
                        cause = next(filter(None, (answer.shortfall for answer in own)), REJECTED_MESSAGE)
                        if selection.turns <= len(data_set.listed):
                            say(f"wordpin: No row for {heading!r} so far. {cause}")
                    if output.sentences >= total or selection.is_stuck or selection.is_pass_cancelled:
                        break
        if output.sentences < total:
            say(f"wordpin: Found {output.sentences:,} of {total:,} sentences, and then no new one. {cause}")
            output.status = 1
        for warning in selection.warnings():
            say(f"wordpin: {warning}")

    def _digest(self, form: str) -> str:
        """Hashes everything that the output depends on, so that only an identical run can resume it."""
        service, attribute = self.service, self.data_set and self.data_set.attribute
        top_up = self.data_set and self.data_set.quotas.top_up
        judges = [service.critic and service.critic.digest, service.reranker_facts]
        asked = [digest_of([request.values, request.n, request.seed]) for request, *_ in self.requests]
        return digest_of([RULES_VERSION, service.digest, judges, form, self.total, top_up, attribute, asked])
