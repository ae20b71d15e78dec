"""The pretrained writer's prompt: the pinned words, the labels and a colon, after which the model writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wordpin.inference.runtime.tree import Signals


@dataclass(frozen=True, kw_only=True)
class InputFormat:
    """The prompt and position signals that adapters were trained on. It is stored with them, field by field.

    Adapters of release 0.2.0 store no format and get these defaults, so never change a default or rename a field.
    """

    opening: str = "Example sentences\n"  # short, since a prompt's token costs as much as a sentence's
    separator: str = ","
    gap: str = ","  # stands between the parts of a phrase with gaps
    labels: str = " ({})"
    inflect_mark: str = "*"  # says that the words may change their form
    end: str = ":"
    joins_line_end: bool = False  # whether one token stands for the closing mark and the newline, if there is one
    far: int = 12  # distances in the position signals are clipped to this
    read_at: float = 2 / 3  # the depth, as a share of the layers, of the states that the probes read

    def prompt(self, words: Sequence[str], labels: Iterable[str], inflect: bool) -> str:
        """Returns the prompt. `words` has the pins with positions first, and then the others in the wanted order."""
        text = self.separator.join(f" {word}" for word in words)
        if wanted := ", ".join(label.replace("_", " ").lower() for label in labels):
            text += self.labels.format(wanted)
        if inflect:
            text += self.inflect_mark
        return text + self.end

    def with_gaps(self, parts: Sequence[str]) -> str:
        return f"{self.gap} ".join(parts)

    def with_meaning(self, word: str, meaning: str) -> str:
        return f"{word} ({meaning})" if meaning else word

    @property
    def signal_rows(self) -> int:
        return self.far + 2

    def signals(self, to_pin: int | None, to_end: int | None, unwritten: int) -> Signals:
        """Returns embedding rows for the distance to the next positioned pin, the tokens left and the pins left."""
        return self._row(to_pin), self._row(to_end), self._row(unwritten)

    def _row(self, count: int | None) -> int:
        return 0 if count is None else min(max(count, 0), self.far) + 1


TUNED = InputFormat(joins_line_end=True)  # for adapters that are tuned from a base model
STARTER_FORMAT = InputFormat(joins_line_end=True, gap=" ...")  # the starter has phrases with gaps in its text
# An untuned model learns the task from few-shot examples, which are computed once for all requests.
UNTUNED = InputFormat(
    joins_line_end=True,
    opening="""Each line has words, and then one clear, natural sentence that uses all of them in that order.

 ladder: My uncle climbed the ladder to fix the leaking roof.
 girl, throw, stick, dog*: A girl throws a stick into the lake for her dog.
 refuse*: She refused to pay for a meal that she had not ordered.
 storm, boats, harbour: During the storm, all the fishing boats stayed in the harbour.
 cook, slice, onion, knife, board*: The cook slices an onion with a knife on a wooden board.
 thirsty: After running in the hot sun, we were thirsty and asked for water.
 wear, helmet, ride*: The boy wears a helmet when he rides his bicycle.
 after, train, suddenly: After an hour of waiting, the train suddenly began to move.
 sit, bench, read, newspaper*: An old man sits on a bench and reads a newspaper.
 whisper: He had to whisper, because talking is not allowed in the library.
""",
)
