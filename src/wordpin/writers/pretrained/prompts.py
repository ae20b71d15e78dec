"""How a request is put to the model: its words, its labels and a colon, after which the sentence follows."""

from collections.abc import Iterable, Sequence

# Every piece of a prompt costs as much as a piece of a sentence, so a tuned model's is short.
TUNED_OPENING = "Example sentences\n"
# A model that was not tuned learns the task from examples. They are computed once.
PLAIN_OPENING = """Each line has words, and then one natural, complete sentence that uses all of them.

 ladder: My uncle climbed the ladder to fix the leaking roof.
 quiet, library: Please be quiet, because people are studying in the library.
 refuse*: She refused to pay for a meal that she had not ordered.
 storm, boats, harbour: During the storm, all the fishing boats stayed in the harbour.
 honest: It is hard to be honest when the truth will hurt someone.
 throw, child, ball*: A child throws a red ball across the garden.
 suddenly, after: After an hour of waiting, the train suddenly began to move.
 knowledge: Our guide had a deep knowledge of the local birds.
"""


def prompt_for(words: Sequence[str], labels: Iterable[str], inflect: bool) -> str:
    """Words with positions come first, in order. A star says that the words may change their form."""
    wanted = ", ".join(label.replace("_", " ") for label in labels)
    return ",".join(f" {word}" for word in words) + (f" ({wanted})" if wanted else "") + ("*:" if inflect else ":")
