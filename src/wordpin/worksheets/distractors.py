"""Chooses sentences whose gap has one answer among a sheet's words. The masked model says how well each word fits."""

import re
from collections.abc import Sequence

import torch

from wordpin.generation.sentence import Row
from wordpin.inference.critic.critic import Critic
from wordpin.inference.critic.masked import MaskedModel, Span, tokens_in
from wordpin.text.capitals import FUNCTION_WORDS
from wordpin.text.forms import lemmas_of, own_forms_of

SPARE = 11  # sentences beyond those that are wanted, to choose from
SHARED_WORD = 3.0  # the charge, in nats, for each word of meaning that an earlier choice has too
EMPTY_WORDS = frozenset({*FUNCTION_WORDS.split(), "be", "have", "do", "not", "very"})


@torch.inference_mode()
def clearest_first(rows: Sequence[Row], rivals: Sequence[str], critic: Critic | None) -> list[int]:
    """The rows' places, real ones first. `rivals` are the sheet's other pins."""
    if not critic or not rivals or not rows or not all(row["pins"] for row in rows):
        return list(range(len(rows)))
    texts = [row["text"] for row in rows]
    gaps = [(row["pins"][0]["start"], row["pins"][0]["end"]) for row in rows]
    # A lead is not enough: a word also leads where it fits badly, and the others worse.
    fits, leads = critic.masked.recovery(texts, gaps), _leads(texts, gaps, rivals, critic.masked)
    return varied_order(rows, [fit + lead for fit, lead in zip(fits, leads, strict=True)])


def varied_order(rows: Sequence[Row], scores: Sequence[float]) -> list[int]:
    """A word's clearest sentences tend to share one clue, and a sheet should not repeat it."""
    words = [_words_of_meaning(row["text"]) for row in rows]
    waiting, order, used = list(range(len(rows))), list[int](), set[str]()
    while waiting:
        best = max(waiting, key=lambda at: (rows[at]["real"], scores[at] - SHARED_WORD * len(words[at] & used)))
        waiting.remove(best)
        order.append(best)
        used |= words[best]
    return order


def _words_of_meaning(text: str) -> set[str]:
    return {min(lemmas_of(word), default=word) for word in re.findall(r"\w\w+", text.lower())} - EMPTY_WORDS


def _leads(texts: list[str], gaps: list[Span], rivals: Sequence[str], masked: MaskedModel) -> list[float]:
    """The log-odds of each gap's own word against all rivals together. A word goes by its first subword token."""
    hidden, places, own = list[list[int]](), [], []
    for text, gap in zip(texts, gaps, strict=True):
        encoding = masked.tokenizer.encode(text)
        columns = tokens_in(encoding, gap) or [1]
        places.append((len(hidden), columns[0]))
        own.append(encoding.ids[columns[0]])
        hidden.append([*encoding.ids[: columns[0]], masked.mask, *encoding.ids[columns[-1] + 1 :]])
    firsts = {option.lower().split(" ")[0] for pin in rivals for option in pin.split("|")}
    forms = {form for word in firsts if word for form in own_forms_of(word)}
    spellings = [spelling for form in forms for spelling in (f" {form}", form.capitalize())]
    tokens = {each.ids[0] for each in masked.tokenizer.encode_batch(spellings, add_special_tokens=False)}
    return [
        (guess[token] - guess[sorted(tokens - {token})].logsumexp(0)).item()
        for guess, token in zip(masked.encoder.guesses(hidden, places).cpu(), own, strict=True)
    ]
