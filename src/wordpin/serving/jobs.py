"""One run of `wordpin generate`: its requests are answered together, and written out in their order."""

import itertools
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wordpin.console import progress_bar, say
from wordpin.generator.receipts import ListsOnce
from wordpin.generator.request import Request
from wordpin.generator.service import Service
from wordpin.lineage.manifest import digest_of
from wordpin.serving.data_set import DataSet
from wordpin.serving.exports import Group, byte_order_mark, lines_of, whole_file
from wordpin.serving.output import Output, opened
from wordpin.storage import write_bytes
from wordpin.text.marks import is_word

PATIENCE = 50  # requests in a row that add nothing to a data set
LOGGED_EVERY_SECONDS = 60


@dataclass(frozen=True)
class Job:
    service: Service
    requests: list[tuple[str, Request]]  # each with its place, for messages
    data_set: DataSet | None
    total: int | None  # of a data set's sentences

    def run(self, form: str, path: Path | None) -> int:
        """Returns the exit status."""
        attributes = list(self.service.writer.scope.attributes)
        is_streamed = lines_of(form, attributes, ListsOnce()) is not None
        # Release 0.2.0 dropped a list's parts of speech.
        job, former = (self._digest(form), self._digest(form, without="pos")) if path else ("", "")
        with opened(path if is_streamed else None, job, former) as output:
            if not (lines := lines_of(form, attributes, ListsOnce(output.is_new))):
                content = whole_file(form, self._collected(output), attributes, path.stem if path else "wordpin")
                write_bytes(path, content) if path else sys.stdout.buffer.write(content)
                return output.status
            if not output.requests:
                output.write((byte_order_mark(form) if path else "") + lines.opening)
            for group in self._groups(output):
                output.finish_request(lines.of_group(group), len(group.rows))
        return output.status

    def _collected(self, output: Output) -> Iterator[Group]:
        for group in self._groups(output):
            output.finish_request("", len(group.rows))
            yield group

    def _groups(self, output: Output) -> Iterator[Group]:
        size, logged = self.total or len(self.requests), time.monotonic()
        with progress_bar(shown=size > 1, beside_results=True) as bar:
            task = bar.add_task(unit := "sentences" if self.total else "requests", total=size)
            for group in self._of_data_set(self.data_set, output) if self.data_set else self._of_requests(output):
                yield group
                bar.update(task, completed=(done := output.sentences if self.total else output.requests))
                if bar.disable and time.monotonic() - logged > LOGGED_EVERY_SECONDS:
                    say(f"{done:,} of {size:,} {unit}")
                    logged = time.monotonic()

    def _of_requests(self, output: Output) -> Iterator[Group]:
        left = self.requests[output.requests :]
        for (where, request), answer in zip(left, self.service.answers(each for _, each in left), strict=True):
            if answer.warning:
                say(f"wordpin: {where}{answer.warning}")
            if answer.shortfall:
                say(f"wordpin: {where}{answer.shortfall}")
                output.status = max(output.status, answer.refusal.exit_status if answer.refusal else 1)
            yield Group(request.heading, list(map(vars, answer.sentences)))

    def _of_data_set(self, data_set: DataSet, output: Output) -> Iterator[Group]:
        total, idle = self.total or 0, 0
        while output.sentences < total:
            # The service reads ahead of the answers, so the requests are needed twice.
            requests, asked = itertools.tee(self._enough(data_set, output.requests, total - output.sentences))
            for request, answer in zip(requests, self.service.answers(asked), strict=True):
                rows = [
                    vars(each) for each in answer.sentences if output.is_new(" ".join(filter(is_word, each.tokens)))
                ]
                yield Group(request.heading, rows[: total - output.sentences])
                idle = 0 if rows else idle + 1
                if idle >= PATIENCE:
                    found = f"Found {output.sentences:,} sentences, and then no new one in {idle} requests."
                    say(f"wordpin: {found} {answer.shortfall or 'They were repeats.'}")
                    output.status = 1
                    return

    @staticmethod
    def _enough(data_set: DataSet, first: int, missing: int) -> Iterator[Request]:
        """The next requests, as many as would do if each were met in full."""
        for request in map(data_set.request, itertools.count(first)):
            yield request
            if (missing := missing - request.n) <= 0:
                return

    def _digest(self, form: str, without: str | None = None) -> str:
        asked = [_hash_of(request, without) for _, request in self.requests]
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


def _hash_of(request: Request, without: str | None) -> str:
    values = {key: value for key, value in request.values.items() if key != without}
    return digest_of([values, request.n, request.seed])
