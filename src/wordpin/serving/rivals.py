"""Chooses sentences whose gap has one answer among a sheet's words. The masked model says how well each word fits."""

from collections.abc import Sequence

import torch

from wordpin.critic.critic import Critic
from wordpin.critic.masked import MaskedModel, Span, tokens_in
from wordpin.data_sets.table import Row
from wordpin.text.forms import own_forms_of

SPARE = 11  # sentences beyond those that are wanted, to choose from


@torch.inference_mode()
def clearest_first(rows: Sequence[Row], rivals: Sequence[str], critic: Critic | None) -> list[int]:
    """The rows' places, real ones first. `rivals` are the sheet's other pins."""
    if not critic or not rivals or not rows or not all(row["pins"] for row in rows):
        return list(range(len(rows)))
    texts = [row["text"] for row in rows]
    gaps = [(row["pins"][0]["start"], row["pins"][0]["end"]) for row in rows]
    # A lead is not enough: a word also leads where it fits badly, and the others worse.
    fits, leads = critic.masked.recovery(texts, gaps), _leads(texts, gaps, rivals, critic.masked)
    return sorted(range(len(rows)), key=lambda at: (not rows[at]["real"], -fits[at] - leads[at]))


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
