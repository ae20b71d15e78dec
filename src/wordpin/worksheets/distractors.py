"""Ranks sentences by how clearly their gap has only one answer among a sheet's words.

The sheet's other words are the distractors. The critic's masked language model says how well each word fits the gap.
"""

import re
from collections.abc import Sequence

import torch

from wordpin.generation.sentence import Row
from wordpin.inference.critic.critic import Critic
from wordpin.inference.critic.masked import MaskedModel, Span, tokens_in
from wordpin.text.capitals import FUNCTION_WORDS
from wordpin.text.forms import lemmas_of, own_forms_of

SPARE = 7  # This many extra sentences are requested, so that there are some to choose from.
# A sentence loses this many nats for each content word that it shares with an earlier choice.
SHARED_WORD_PENALTY = 3.0
STOP_WORDS = frozenset({*FUNCTION_WORDS.split(), "be", "have", "do", "not", "very"})


@torch.inference_mode()
def clearest_first(rows: Sequence[Row], distractors: Sequence[str], critic: Critic | None) -> list[int]:
    """Returns the indices of the rows, with real sentences first and then the clearest.

    `distractors` are the pins of the sheet's other words.
    """
    if not critic or not distractors or not rows or not all(row["pins"] for row in rows):
        return list(range(len(rows)))
    texts = [row["text"] for row in rows]
    gaps = [(row["pins"][0]["start"], row["pins"][0]["end"]) for row in rows]
    # The margin alone is not enough: it is also large where the word fits badly and the distractors fit worse.
    fits, margins = critic.masked.cloze_scores(texts, gaps), _margins(texts, gaps, distractors, critic.masked)
    return varied_order(rows, [fit + margin for fit, margin in zip(fits, margins, strict=True)])


def varied_order(rows: Sequence[Row], scores: Sequence[float]) -> list[int]:
    """Orders the rows by score, with a penalty for content words that earlier rows have used.

    A word's clearest sentences tend to share one clue, and a sheet should not repeat it.
    """
    words = [_content_lemmas(row["text"]) for row in rows]
    waiting, order, used = list(range(len(rows))), list[int](), set[str]()
    while waiting:
        best = max(waiting, key=lambda at: (rows[at]["real"], scores[at] - SHARED_WORD_PENALTY * len(words[at] & used)))
        waiting.remove(best)
        order.append(best)
        used |= words[best]
    return order


def _content_lemmas(text: str) -> set[str]:
    return {min(lemmas_of(word), default=word) for word in re.findall(r"\w\w+", text.lower())} - STOP_WORDS


def _margins(texts: list[str], gaps: list[Span], distractors: Sequence[str], masked: MaskedModel) -> list[float]:
    """Returns the log-odds of each gap's own word against all the distractors together.

    Each word is represented by its first subword token.
    """
    hidden, places, own = list[list[int]](), [], []
    for text, gap in zip(texts, gaps, strict=True):
        encoding = masked.tokenizer.encode(text)
        columns = tokens_in(encoding, gap) or [1]
        places.append((len(hidden), columns[0]))
        own.append(encoding.ids[columns[0]])
        hidden.append([*encoding.ids[: columns[0]], masked.mask, *encoding.ids[columns[-1] + 1 :]])
    firsts = {option.lower().split(" ")[0] for pin in distractors for option in pin.split("|")}
    forms = {form for word in firsts if word for form in own_forms_of(word)}
    spellings = [spelling for form in forms for spelling in (f" {form}", form.capitalize())]
    tokens = {each.ids[0] for each in masked.tokenizer.encode_batch(spellings, add_special_tokens=False)}
    return [
        (guess[token] - guess[sorted(tokens - {token})].logsumexp(0)).item()
        for guess, token in zip(masked.encoder.guesses(hidden, places).cpu(), own, strict=True)
    ]
