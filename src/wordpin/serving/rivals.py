"""Chooses sentences whose gap has one answer among a sheet's words. The masked model says how well each word fits."""

from collections.abc import Sequence

import torch

from wordpin.critic.critic import Critic
from wordpin.critic.masked import tokens_in
from wordpin.data_sets.table import Row
from wordpin.text.forms import own_forms_of

SPARE = 7  # sentences beyond those that are wanted, to choose from
CLEAR = 4.0  # nats ahead of all rivals together. Beyond that, the writer's own order decides


@torch.inference_mode()
def clearest_first(rows: Sequence[Row], rivals: Sequence[str], critic: Critic | None) -> list[int]:
    """The rows' places, real ones first. `rivals` are the sheet's other pins. Each goes by its first subword token."""
    if not critic or not rivals or not rows or not all(row["pins"] for row in rows):
        return list(range(len(rows)))
    masked, hidden, places, own = critic.masked, list[list[int]](), [], []
    for row in rows:
        encoding = masked.tokenizer.encode(row["text"])
        columns = tokens_in(encoding, (row["pins"][0]["start"], row["pins"][0]["end"])) or [1]
        places.append((len(hidden), columns[0]))
        own.append(encoding.ids[columns[0]])
        hidden.append([*encoding.ids[: columns[0]], masked.mask, *encoding.ids[columns[-1] + 1 :]])
    firsts = {option.lower().split(" ")[0] for pin in rivals for option in pin.split("|")}
    forms = {form for word in firsts if word for form in own_forms_of(word)}
    spellings = [spelling for form in forms for spelling in (f" {form}", form.capitalize())]
    tokens = {each.ids[0] for each in masked.tokenizer.encode_batch(spellings, add_special_tokens=False)}
    leads = [
        (guess[token] - guess[sorted(tokens - {token})].logsumexp(0)).item()
        for guess, token in zip(masked.encoder.guesses(hidden, places).cpu(), own, strict=True)
    ]
    return sorted(range(len(rows)), key=lambda at: (not rows[at]["real"], -min(leads[at], CLEAR)))
